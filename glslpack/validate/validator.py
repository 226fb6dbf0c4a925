"""Validates a batch with glslang and with glslpack's own checks.

glslang is the fast path: while it runs, only the checks whose triggers are met parse any code. It
reports only lines, so if it refuses a WebGL shader, all the checks run to say where and why.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from glslpack.diagnostics import Code, Diagnostic
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.parser import deep_recursion
from glslpack.validate import glslang
from glslpack.validate.compiled import CompiledUnit, with_default_version
from glslpack.validate.glslang import BUILTIN, Message
from glslpack.validate.glslang_input import MASK, is_beyond_glslang, text_to_validate

if TYPE_CHECKING:
    from glslpack.validate.spirv import SpirvModule

_Faults = list[Fault[Location]]


class Verdict(NamedTuple):
    """What validation says of one shader."""

    diagnostics: list[Diagnostic]
    spirv: bytes = b""
    """The module, if the shader was validated by compiling it."""


@deep_recursion()
def validate(
    shaders: Sequence[CompiledUnit], validator: str, resolver: IncludeResolver, compiler: str | None
) -> list[Verdict]:
    """The verdict on each shader. Raises GlslpackError if a program does not work.

    `validator` is glslang's path or BUILTIN, which starts no process. `compiler` judges the
    shaders that become SPIR-V.
    """
    shaders = [with_default_version(given) for given in shaders]
    asked = [s for s in shaders if validator != BUILTIN and _is_for_glslang(s)]
    judged_by_others = {*asked, *(s for s in shaders if not s.profile.is_webgl)}
    batches = [[s for s in asked if s.profile.is_webgl == is_webgl] for is_webgl in (True, False)]
    said: dict[CompiledUnit, list[Message]] = {}
    with ExitStack() as stack:
        runs = [(b, stack.enter_context(_start(b, validator))) for b in batches if b]
        # Imported only now, since that too can be done while glslang runs.
        from glslpack.validate.own_faults import own_faults

        # Without glslang, the checks judge all of a WebGL shader.
        own = {s: own_faults(s, only_triggered=s in judged_by_others) for s in shaders}
        for batch, running in runs:
            said.update(zip(batch, running.messages(), strict=True))
    to_compile = [s for s in shaders if s.is_spirv and not _has_wrong_version(own[s])]
    modules = _compile_to_spirv(to_compile, compiler) if compiler and to_compile else {}

    def verdict(shader: CompiledUnit) -> Verdict:
        faults, module = own[shader], modules.get(shader)
        if module:
            faults = _with_compilers_faults(faults, module.messages, shader)
        elif messages := said.get(shader):
            faults = _with_glslangs_faults(faults, messages, shader, validator)
        diagnostics = _explained(faults, shader, resolver) if faults else []
        if not (module or shader in said or shader.profile.is_webgl or _has_wrong_version(faults)):
            diagnostics.insert(0, _not_validated(shader))
        return Verdict(diagnostics, module.data if module else b"")

    return [*map(verdict, shaders)]


def _is_for_glslang(shader: CompiledUnit) -> bool:
    return not (shader.is_spirv or (shader.profile.is_webgl and is_beyond_glslang(shader)))


def _compile_to_spirv(
    shaders: Sequence[CompiledUnit], compiler: str
) -> dict[CompiledUnit, "SpirvModule"]:
    from glslpack.validate import spirv

    def run(batch: Sequence[CompiledUnit], **options: bool) -> dict[CompiledUnit, "SpirvModule"]:
        inputs = [
            spirv.SpirvInput(
                text_to_validate(member, **options),
                member.bundle.stage,
                member.target if member.is_vulkan else "opengl",
            )
            for member in batch
        ]
        return dict(zip(batch, spirv.compile_modules(compiler, inputs), strict=True))

    modules = run(shaders)
    shifted = [s for s in shaders if modules[s].messages and any(s.bundle.directives("line"))]
    for moved, again in run(shifted, follow_line_directives=False).items():
        modules[moved] = modules[moved]._replace(messages=again.messages or modules[moved].messages)
    return modules


def _has_wrong_version(own: _Faults) -> bool:
    return any(fault.code == Code.WRONG_VERSION for fault in own)


def _start(batch: Sequence[CompiledUnit], validator: str, **options: bool) -> glslang.Run:
    inputs = [
        glslang.Input(text_to_validate(shader, **options), shader.bundle.stage) for shader in batch
    ]
    return glslang.Run(validator, inputs, own_limits=batch[0].profile.is_webgl)


# The modules that read messages and give hints are imported late: a valid shader needs neither.


def _with_compilers_faults(own: _Faults, messages: list[Message], shader: CompiledUnit) -> _Faults:
    if not messages:
        return own
    from glslpack.validate.messages import read_spirv_messages

    # The compiler also links, and repeats without a line the errors that the checks have placed.
    has_errors = any(fault.is_error for fault in own)
    placed = [message for message in messages if message.line or not has_errors]
    return _merged(own, read_spirv_messages(placed, shader.bundle))


def _with_glslangs_faults(
    own: _Faults, messages: list[Message], shader: CompiledUnit, validator: str
) -> _Faults:
    from glslpack.validate.differences import trusted_messages
    from glslpack.validate.messages import Complaint, read_messages
    from glslpack.validate.own_faults import own_faults

    if shader.profile.is_webgl and any(message.is_error for message in messages):
        own = own_faults(shader, only_triggered=False)
        if any(fault.is_error for fault in own):
            return own
    messages = _unmasked(messages, shader, validator)
    if shader.profile.is_webgl:
        messages = list(trusted_messages(messages, shader))
    elif not (shader.bundle.version.es or shader.host.uses_glslang):
        # Most desktop drivers accept a stray semicolon.
        stray = Complaint.STRAY_SEMICOLON
        messages = [m._replace(is_error=False) if stray.match(m) else m for m in messages]
    return _merged(own, read_messages(messages, shader.bundle))


def _merged(own: _Faults, glslangs: _Faults) -> _Faults:
    from glslpack.validate.own_faults import has_syntax_error

    if has_syntax_error(glslangs):
        # In code that does not parse, what the checks find is a guess.
        own = [fault for fault in own if fault.code == Code.WRONG_VERSION]
    # Where both find fault with a line, the check has the better message.
    covered = {fault.at.line for fault in own if fault.is_error and fault.at.extent}
    return [fault for fault in glslangs if fault.at.line not in covered] + own


def _explained(
    faults: _Faults, shader: CompiledUnit, resolver: IncludeResolver
) -> list[Diagnostic]:
    """The faults as diagnostics with hints, in source order."""
    from glslpack.validate.hints import with_hints

    errors = list(dict.fromkeys(with_hints(faults, shader, resolver)))
    files = {file: index for index, file in enumerate(dict.fromkeys(d.file for d in errors))}
    return sorted(errors, key=lambda d: (files[d.file], d.line or 0, d.column or 0))


def _not_validated(shader: CompiledUnit) -> Diagnostic:
    message = f"shaders for the target {shader.target} were not validated: that takes glslang"
    is_installed = glslang.find_validator()
    help = f"do not set the validator to '{BUILTIN}'" if is_installed else glslang.install_help()
    return Diagnostic("warning", Code.NOT_VALIDATED, message, help=help)


def _unmasked(messages: list[Message], compiled: CompiledUnit, validator: str) -> list[Message]:
    """The messages with the bundle's own line numbers and names."""
    if messages and any(compiled.bundle.directives("line")):
        # The messages' line numbers followed #line. Run again without it, for the true ones.
        with _start([compiled], validator, follow_line_directives=False) as running:
            (again,) = running.messages()
        if [msg.text for msg in again] == [msg.text for msg in messages]:
            messages = again
    return [
        msg._replace(token=msg.token.replace(MASK, ""), text=msg.text.replace(MASK, ""))
        for msg in dict.fromkeys(messages)
    ]
