"""What glslpack itself finds in a shader: the checks' faults, and those of its version and host."""

from collections.abc import Iterator

from glslpack.diagnostics import Code
from glslpack.semantics.checks import shader
from glslpack.semantics.entry_points import misspelt_entry_point
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.language import VERSIONS, split_stage
from glslpack.syntax.tokens import TOKEN
from glslpack.validate.compiled import CompiledUnit
from glslpack.validate.places import in_directive
from glslpack.validate.reporting import WHOLE_SHADER
from glslpack.validate.targets import default_target, takes_version

_Faults = Iterator[Fault[Location]]


def own_faults(compiled: CompiledUnit, *, only_triggered: bool) -> list[Fault[Location]]:
    """The faults that glslpack finds; with `only_triggered`, those that glslang may overlook."""
    try:
        faults = shader.check(compiled.resolved, only_triggered=only_triggered)
    except Exception as error:  # The source can be anything, and no input may end in a traceback.
        return [checker_failure(error)]
    late = compiled.host.help.get(Code.LATE_EXTENSION)
    faults = [
        f._replace(help=late) if late and f.code == Code.LATE_EXTENSION else f for f in faults
    ]
    if not has_syntax_error(faults):
        faults += _incomplete(compiled)
    return [*_wrong_version(compiled), *faults]


def checker_failure(error: Exception) -> Fault[Location]:
    """The fault that stands for an exception in a check."""
    message = "checking this shader failed; the fault is glslpack's, not the shader's"
    help = "--no-validate builds it unchecked; please report the shader"
    notes = (f"{type(error).__name__}: {error}",)
    return Fault(WHOLE_SHADER, Code.VALIDATOR_FAILED, message, help, notes=notes)


def has_syntax_error(faults: list[Fault[Location]]) -> bool:
    return any(f.is_error and f.code in (Code.SYNTAX, Code.PREPROCESSOR) for f in faults)


def _wrong_version(compiled: CompiledUnit) -> _Faults:
    version, target = compiled.bundle.version, compiled.target
    if version not in VERSIONS:
        message, is_es = f"there is no '#version {version}'", version._replace(es=True) in VERSIONS
        help = f"write '#version {version.number} es'" if is_es else "WebGL 2 takes '300 es'"
    elif not takes_version(target, version):
        usual = "460" if compiled.is_vulkan else "100" if target == "webgl1" else "300 es"
        message = f"the target {target} cannot compile '#version {version}'"
        help = f"port it to '#version {usual}', or pass --target {default_target(version)}"
    elif compiled.is_spirv and not compiled.is_vulkan and (version.es or version.number < 330):
        message = f"there is no SPIR-V for '#version {version}' under the target {target}"
        help = "port it to '#version 450', or build it without --emit spv"
    else:
        return
    at = in_directive(1, str(version.number), compiled.bundle)
    yield Fault(at, Code.WRONG_VERSION, message, help)


def _incomplete(compiled: CompiledUnit) -> _Faults:
    """Reports a truncated last declaration or a missing main, both of which glslang overlooks."""
    unit, names = compiled.unit, compiled.host.entry_points
    if unit.items and not (last := unit.items[-1]).declaration.is_complete:
        *_, token = TOKEN.finditer(last.declaration.text)
        message = f"the shader ends in the middle of a declaration, after '{token[0]}'"
        yield Fault(last.location(token.span()), Code.SYNTAX, message, "finish it, or remove it")
    elif not any(
        item.declaration.has_body for name in names for item in unit.definers.get(name, ())
    ):
        yield _missing_main(compiled)


def _missing_main(compiled: CompiledUnit) -> Fault[Location]:
    names = compiled.host.entry_points
    message = f"the shader has no {' or '.join(names)} function"
    for item in compiled.unit.items:
        function = item.declaration.function
        if function and (meant := misspelt_entry_point(item.declaration.text, names)):
            help = f"did you mean '{meant}'?"
            return Fault(item.find(function)[0], Code.MISSING_MAIN, message, help, function)
    has_suffix = split_stage(compiled.bundle.entry.source.name)[1]
    advice = "name it .glsl and include it" if has_suffix else "include it, or exclude it"
    help = f"add one; or, if this file is a chunk, {advice}"
    return Fault(WHOLE_SHADER, Code.MISSING_MAIN, message, help)
