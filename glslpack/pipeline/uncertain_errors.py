"""Drops the errors that unknown parts of the application's code may explain, and says why."""

import re
from collections.abc import Sequence
from dataclasses import replace

from glslpack.application.use import Use
from glslpack.diagnostics import Code, Diagnostic, errors_in, exit_status, listed
from glslpack.hosts import Host
from glslpack.pipeline.shader import Shader
from glslpack.semantics.builtins import is_builtin_function, is_reserved
from glslpack.semantics.snippets import is_template
from glslpack.source.embedded import UNKNOWN_NAME, EmbeddedSource
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.tokens import blank_comments
from glslpack.validate.glslang import BUILTIN
from glslpack.validate.validator import validate

# The built-in checker gives these only for code whose names and types it knows.
_CERTAIN = frozenset({Code.UNDECLARED, Code.TYPE_MISMATCH, Code.NO_OVERLOAD, Code.SYNTAX})
# Errors that suggest that a loader adds a header, each with what the shader is then missing.
_MISSING_FROM_HEADER = {
    Code.NO_PRECISION: "a precision",
    Code.WRONG_VERSION: "a #version",
    Code.VERSION: "a #version",
    Code.MISSING_MAIN: "a main function",
    Code.MISSING_BODY: "a function's body",
}
_LINKER_ERRORS = frozenset(
    {
        Code.MISSING_CHUNK,
        Code.OUTSIDE_PROJECT,
        Code.GLSLIFY,
        Code.UNREADABLE,
        Code.NOT_UTF8,
        Code.LIMIT,
    }
)
# Errors that a valid ES 1.00 shader may get when it is compiled as 3.00.
_REFUSED_BY_ES_300 = frozenset({Code.HIDDEN_BUILTIN, Code.RESERVED_WORD, Code.NOT_CONSTANT})
_VENDOR_EXTENSION = re.compile(r"GL_(?:NVX?|AMD|ATI|INTEL|APPLE|MESA)_")
_OPEN_INCLUDE = "it has an include that the application may resolve itself"


def without_uncertain_errors(shader: Shader, resolver: IncludeResolver) -> Shader:
    """The shader without the errors that unknown code may explain, and with the reason for that."""
    job, source = shader.job, shader.linked.entry.source
    errors = errors_in(shader.diagnostics)
    if job.is_written or not (use := job.use or job.context) or exit_status(errors) > 1:
        return shader
    string = source if isinstance(source, EmbeddedSource) else None
    # A file's bundle is written, so all of its own text must be there.
    if not string and any(error.code in _LINKER_ERRORS and not error.symbol for error in errors):
        return shader
    if string:
        reason = _why_string_is_unchecked(shader, string, use, errors)
    else:
        reason = _why_file_is_unchecked(shader, use, errors)
    if reason:
        return _unchecked(shader, reason)
    if not errors or not (string or use.is_complete or job.context):
        return shader
    if any(error.symbol and _is_open_include(error, use) for error in errors):
        return _unchecked(shader, _OPEN_INCLUDE)
    undeclared = (
        error.symbol for error in errors if error.code in (Code.UNDECLARED, Code.PREPROCESSOR)
    )
    macros = [
        name for name in undeclared if name and _may_be_macro(name, use) and name != UNKNOWN_NAME
    ]
    if macros:
        reason = f"the application may define {listed(macros, 3)}"
        return _checked_in_part(shader, use, reason, resolver)
    if shader.compiled.bundle.mentions(UNKNOWN_NAME) and _needs_unknown_value(shader):
        unknown = [name for name, text in use.defines if text == UNKNOWN_NAME]
        reason = f"the value of {listed(unknown, 3)} is known only when the code runs"
        reason = (string and string.unknown) or reason
        return _checked_in_part(shader, use, reason, resolver)
    return shader


def _why_string_is_unchecked(
    shader: Shader, source: EmbeddedSource, use: Use, errors: Sequence[Diagnostic]
) -> str:
    """Why a string cannot be judged at all; empty if it can."""
    if package := shader.host.missing_package:
        return f"the {package} package, which has its host's code, is not installed"
    if source.doubt and (errors or source.unknown):
        return source.doubt
    if not errors:
        return ""
    return (
        _other_release(errors, shader.host)
        or _unknown_extension(errors, shader)
        or _missing_added_code(errors, use, "the code that compiles it was not found")
    )


def _why_file_is_unchecked(shader: Shader, use: Use, errors: Sequence[Diagnostic]) -> str:
    """Why a file's errors may be gone once the application has edited its text; else empty."""
    if not (errors and (place := use.unknown_edit)):
        return _other_release(errors, shader.host) if shader.job.use else ""
    text, unseen = shader.linked.entry.source.text, f"what {place} makes of its text is not known"
    if any(error.code == Code.MISSING_CHUNK for error in errors):
        return _OPEN_INCLUDE
    if is_template(text, blank_comments(text)) or any(e.code == Code.PREPROCESSOR for e in errors):
        return f"it is a template, and {unseen}"
    undeclared = (e for e in errors if e.code == Code.UNDECLARED and not (e.fix or e.related))
    if functions := [error.symbol or "" for error in undeclared if _is_call(error)]:
        return f"it does not define {listed(functions, 3)}, and {unseen}"
    return _other_release(errors, shader.host) or _missing_added_code(errors, use, unseen)


def _other_release(errors: Sequence[Diagnostic], host: Host) -> str:
    """Why the errors may only mean that the shader is for an older host; else empty."""
    is_of_release = any(
        error.code in _REFUSED_BY_ES_300
        or error.symbol == "gl_FragData"
        or (error.code == Code.REDEFINED and is_builtin_function(error.symbol or ""))
        for error in errors
    )
    reason = f"it may be for an earlier {host.product}, and none is installed to tell"
    return reason if host.uses_stand_in and is_of_release else ""


def _may_be_macro(name: str, use: Use) -> bool:
    return name in (UNKNOWN_NAME, *use.open_macros) or (use.has_open_macros and name.isupper())


def _is_call(error: Diagnostic) -> bool:
    return f"{error.symbol}(" in (error.source_line or "")


def _is_open_include(error: Diagnostic, use: Use) -> bool:
    """Whether the error is about an include that the application may resolve itself."""
    names = ("", error.symbol) if error.symbol else use.open_chunks
    is_missing = error.code in (Code.MISSING_CHUNK, Code.GLSLIFY)
    return is_missing and any(name in use.open_chunks for name in names)


def _needs_unknown_value(shader: Shader) -> bool:
    unit = shader.compiled.unit
    is_in_condition = any(d.code == Code.PREPROCESSOR for d in shader.diagnostics)
    return UNKNOWN_NAME in unit.names or is_in_condition


def _unknown_extension(errors: Sequence[Diagnostic], shader: Shader) -> str:
    """Why a desktop shader cannot be judged, if it needs what only one maker's drivers have."""
    bundle = shader.compiled.bundle
    refused = {f"{error.file}:{error.line}" for error in errors if error.code == Code.PREPROCESSOR}
    for line, part in () if bundle.version.es else bundle.directives("extension"):
        is_refused = part.inclusion.source.place(line.line) in refused
        if is_refused and _VENDOR_EXTENSION.match(line.subject):
            return f"it needs {line.subject}, which glslang does not know"
    return ""


def _missing_added_code(errors: Sequence[Diagnostic], use: Use, unseen: str) -> str:
    """Why the errors look like those of a shader to which unseen code adds text; else empty."""
    codes = {error.code for error in errors}
    if any(_is_open_include(error, use) for error in errors) and not use.is_bundled:
        return _OPEN_INCLUDE
    if use.is_complete:
        return ""
    if any(error.code == Code.REDEFINED and error.symbol == "main" for error in errors):
        return f"it has several main functions, and {unseen}"
    undeclared = [error for error in errors if error.code == Code.UNDECLARED]
    names = {error.symbol or "" for error in undeclared if not error.is_typo}
    missing = [what for code, what in _MISSING_FROM_HEADER.items() if code in codes]
    if use.target == "gl" and (len(undeclared) < len(errors) or any(map(is_reserved, names))):
        missing.append("a #version")
    if missing:
        return f"it lacks {listed(missing)}, and {unseen}"
    # One name may be a typo, but several are more likely a library's. A called macro counts too.
    calls = {e.symbol for e in undeclared if _is_call(e)}
    names = {name for name in names if name in calls or not _may_be_macro(name, use)}
    return f"it does not declare {listed(sorted(names), 3)}, and {unseen}" if len(names) > 1 else ""


def _unchecked(shader: Shader, reason: str) -> Shader:
    return replace(shader, diagnostics=(), unchecked=reason)


def _checked_in_part(shader: Shader, use: Use, reason: str, resolver: IncludeResolver) -> Shader:
    """Keeps the errors that no value of the unknown macros would fix."""
    compiled = shader.compiled
    is_linked = all(d.code != Code.MISSING_CHUNK for d in shader.diagnostics)
    if not (is_linked and compiled.profile.is_webgl):
        return _unchecked(shader, reason)
    (verdict,) = validate([compiled], BUILTIN, resolver, None)
    errors = errors_in(verdict.diagnostics)
    unknown = [error for error in errors if _may_be_macro(error.symbol or "", use)]
    lines = {(error.file, error.line) for error in unknown}
    if any(
        e.code == Code.PREPROCESSOR or (e.code == Code.SYNTAX and (e.file, e.line) in lines)
        for e in errors
    ):
        return _unchecked(shader, reason)
    kept = [e for e in errors if e.code in _CERTAIN and e not in unknown]
    kept += [d for d in shader.diagnostics if d.code in (Code.NEEDS_BUNDLING, Code.VERSION)]
    return replace(_unchecked(shader, reason), is_checked_in_part=True).with_diagnostics(kept)
