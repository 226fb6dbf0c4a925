"""`glslpack inspect`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from glslpack.cli.common import make_settings, source_options
from glslpack.cli.drawing import text_or_json_option
from glslpack.cli.formats import publish
from glslpack.cli.help import Command
from glslpack.cli.report import printable
from glslpack.diagnostics import listed

if TYPE_CHECKING:
    from glslpack.commands.inspect import Inspection
    from glslpack.semantics.variables import Variable

_MAX_COLUMN = 44


@click.command("inspect", cls=Command)
@click.argument("arguments", nargs=-1, metavar="FILE [NAME=VALUE]...", type=click.Path())
@text_or_json_option
@source_options
def command(arguments: tuple[str, ...], output_format: str, **flags: Any) -> None:
    """List a shader's includes, constants and uniforms.

    FILE is an entry, a chunk, or a string such as sketch.js#fragSrc. It is bundled but not
    validated.
    """
    from glslpack.commands.inspect import inspect_file

    inspection = inspect_file(make_settings(arguments, flags), validate=bool(flags["validate"]))
    if output_format == "json":
        publish(inspection.diagnostics, output_format, **inspection.as_json())
    else:
        publish(inspection.diagnostics, output_format)
        click.echo("\n".join(_as_lines(inspection)))


def _as_lines(found: "Inspection") -> Iterator[str]:
    shader, interface = found.shader, found.interface
    bundle = shader.compiled.bundle
    title = f"{shader.job.name}: stage {bundle.stage}, #version {bundle.version}"
    target = f", target {shader.compiled.target}" * shader.compiled.is_vulkan
    yield printable(f"{title}, host {shader.host.name}{target}")
    if len(found.files) > 1:
        yield printable(f"Written in {', '.join(found.files)}")
    if (use := shader.job.use) and use.reason:
        macros = listed(map("=".join, use.defines)) if use.defines else ""
        yield printable(use.reason + (macros and f", with {macros}"))
    if found.unknown:
        yield printable(f"Not all of its text is listed: {found.unknown}")
    if size := interface.workgroup_size:
        yield "Workgroup size: " + " x ".join(str(side or "?") for side in size)

    def variables(given: Sequence["Variable"]) -> list[Sequence[str]]:
        return [row for variable in given for row in _variable_rows(variable, found, 0)]

    sections: dict[str, list[Sequence[str]]] = {
        "Includes, in final order": list(_tree_rows(found.includes, 0)),
        "Constants": [
            (
                const.type or "",
                const.name,
                f"= {_cut(const.value)}",
                f"{const.file}:{const.line}",
                const.comment,
            )
            for const in shader.constants
        ],
        "Switches: macros that are tested, and not defined": [
            (switch["name"], f"{switch['file']}:{switch['line']}") for switch in found.switches
        ],
        "Uniforms": variables(interface.uniforms),
        "Blocks": variables(interface.blocks),
        "Push constants": variables(interface.push_constants),
        "Specialisation constants": [
            (constant.type, constant.name, f"= {_cut(constant.default)}", f"id {constant.id}")
            for constant in interface.specialization_constants
        ],
        "Inputs": variables(interface.inputs),
        "Outputs": variables(interface.outputs),
        "Limits": [
            (usage.resource, f"{usage.needed:,} of {usage.limit:,}", "too many" * usage.is_exceeded)
            for usage in found.usages
        ],
    }
    for heading, rows in sections.items():
        if rows:
            yield "\n" + click.style(heading, bold=True)
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            for row in rows:
                yield printable("  " + "  ".join(map(str.ljust, row, widths))).rstrip()


def _cut(text: str) -> str:
    return text if len(text) <= _MAX_COLUMN else text[: _MAX_COLUMN - 3] + "..."


def _tree_rows(nodes: Sequence[dict[str, Any]], depth: int) -> Iterator[Sequence[str]]:
    for node in nodes:
        yield ("  " * depth + node["file"],)
        yield from _tree_rows(node["includes"], depth + 1)


def _note(name: str, value: object) -> str:
    words = name.replace("_stride", " stride")
    return str(value) if name == "packing" else words if value is True else f"{words} {value}"


def _variable_rows(
    variable: "Variable", found: "Inspection", depth: int
) -> Iterator[Sequence[str]]:
    is_fed = not depth and found.is_set_by_host(variable)
    place = found.place(variable) if variable.line and not depth else ""
    notes = [_note(name, value) for name, value in variable.placement.items()]
    notes += ["set by the host"] * is_fed
    yield "  " * depth + variable.type_text, variable.name, place, ", ".join(notes)
    for member in variable.members:
        yield from _variable_rows(member, found, depth + 1)
