"""Shaders that need more of a resource than their target guarantees."""

from glslpack.diagnostics import Code, count, listed
from glslpack.semantics.checks.context import UnitFaults
from glslpack.semantics.checks.lints.context import LintedShader
from glslpack.semantics.guarantees import RESOURCES, guarantees
from glslpack.semantics.reachability import globals_used_by_main
from glslpack.semantics.resources import Usage, count_resources
from glslpack.syntax.faults import Fault, Location


def exceeded(linted: LintedShader) -> UnitFaults:
    shader = linted.shader
    # Count all declarations first: that is cheap, and usually within the limits.
    if not any(usage.is_exceeded for usage in count_resources(shader, linted.limits)):
        return
    for usage in count_resources(shader, linted.limits, globals_used_by_main(shader.unit)):
        # A driver drops the outputs that the next stage does not read, so that stage counts them.
        is_counted_later = linted.next_stage and usage.resource == "varyings"
        if usage.is_exceeded and not is_counted_later:
            yield _fault(usage, linted)


def _fault(usage: Usage, linted: LintedShader) -> Fault[Location]:
    name, shader = usage.resource, linted.shader
    source = f"{guarantees(shader.last_profile)[0]} guarantees only"
    help = f"use fewer; or, if your devices have more, set {name} under [limits] in glslpack.toml"
    if name in linted.limits:
        source, help = "the config allows only", f"use fewer, or raise {name} under [limits]"
    message = (
        f"the shader needs {count(usage.needed, RESOURCES[name])}, and {source} {usage.limit:,}"
    )
    sizes = {found: found.needs(name, shader.last_profile) for found in usage.variables}
    own = [found for found in sizes if sizes[found] and found.item in linted.own]
    largest = max(reversed(own), key=sizes.__getitem__, default=None)
    at = shader.location(largest.symbol) if largest else Location(0)
    others = [found.symbol.name for found in sizes if sizes[found] and found.item not in linted.own]
    notes = (f"that includes what the host and packages use: {listed(others)}",) if others else ()
    return Fault(at, Code.DEVICE_LIMIT, message, help, largest and largest.symbol.name, notes)
