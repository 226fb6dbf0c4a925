"""Faults of one file that pasting it into a bundle would hide."""

from glslpack.diagnostics import Code, Diagnostic, Related
from glslpack.link.bundle import BundlePart
from glslpack.source.files import Inclusion
from glslpack.syntax.language import parse_version
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import names_in


def faults_of_file(at: Inclusion) -> list[Diagnostic]:
    """The faults of one file: a comment that is not UTF-8, or that is never closed."""
    source, faults = at.source, []
    if line := source.undecoded_line:
        message = "a comment is not UTF-8, and its text is lost in the bundle"
        help = f"save {source.name} as UTF-8"
        faults.append(
            at.diagnostic(line, Code.LEGACY_ENCODING, message, severity="warning", help=help)
        )
    last = source.pieces[-1] if source.pieces else None
    if last and (start := last.unclosed_comment) is not None:
        span, message = source.span((start, start + 2), last.line), "this comment is never closed"
        faults.append(at.diagnostic(span, Code.SYNTAX, message, help="end it with */"))
    return faults


def faults_of_late_version(
    line: Directive, at: Inclusion, first: BundlePart | None
) -> list[Diagnostic]:
    """An error for a `#version` that is not first, unless it is a chunk's and agrees.

    `first` is the `#version` that has been stated already, if any.
    """
    stated, related = "100", []
    if first and isinstance(first.piece, Directive):
        stated = first.piece.argument
        stated_at = first.inclusion.source.written(first.span(first.piece.extent))[1]
        related.append(Related("first stated", stated_at))
    loses_profile = "compatibility" in line.names - names_in(stated)
    if at.parent is None and not (first and first.inclusion.parent):
        message, help = "#version must come once, before any code", "move it to the top"
    elif parse_version(line.argument) != parse_version(stated) or loses_profile:
        message = f"this file is #version {line.argument}, but the shader is #version {stated}"
        help = "remove the chunk's #version line, or make the two agree"
    else:
        return []
    return [
        at.directive_diagnostic(line, "", Code.VERSION, message, help=help, related=tuple(related))
    ]
