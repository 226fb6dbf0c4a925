"""The quick fixes for the diagnostics on some lines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glslpack.diagnostics import WARNING_CODES, Code, Diagnostic, Fix, Span, close_match
from glslpack.editor.completion import candidates_at
from glslpack.editor.cursor import Cursor
from glslpack.editor.includes import unincluded_of_host
from glslpack.editor.marks import underlined
from glslpack.editor.names import text_at
from glslpack.editor.porting import port_to_es_300
from glslpack.editor.project import Project
from glslpack.source.files import Source
from glslpack.validate.policy import silencer

_MISSPELT = (Code.UNDECLARED, Code.TYPE_MISMATCH)


class QuickFix(NamedTuple):
    """Edits that mend or silence a diagnostic."""

    title: str
    edits: Sequence[Fix]
    diagnostic: Diagnostic
    is_certain: bool = False


def quick_fixes(project: Project, source: Source, lines: range) -> Iterator[QuickFix]:
    on_lines = [
        (report, span)
        for report in project.fresh_diagnostics(source.path)
        if (span := underlined(project, source.path, report)).line < lines.stop
        and span.end_line >= lines.start
    ]
    for diagnostic, span in on_lines:
        if fix := diagnostic.fix:
            fix = fix._replace(span=fix.span._replace(file=project.settings.real(fix.span.file)))
            yield QuickFix(fix.title[0].upper() + fix.title[1:], [fix], diagnostic, True)
        elif diagnostic.code == Code.UNDECLARED:
            index, cursor = project.index(source.path, span.line), Cursor(source, span[3:])
            for offer, include in unincluded_of_host(project, index, cursor):
                if offer.name == diagnostic.symbol:
                    yield QuickFix(f"Add {include.title}", [include], diagnostic)
        if near := _close_match(project, source, diagnostic, span):
            yield QuickFix(f"Change to '{near}'", [Fix("", span, near)], diagnostic)
        if diagnostic.code in WARNING_CODES and diagnostic.file:
            yield _silence(source, diagnostic)
    if errors := [report for report, _ in on_lines if report.is_error]:
        edits, mended = port_to_es_300(project, source.path, errors)
        yield from (QuickFix("Port to GLSL ES 3.00", edits, error) for error in mended[:1])


def _close_match(project: Project, source: Source, error: Diagnostic, span: Span) -> str | None:
    """The name in scope, or the member, that an unknown one is likeliest to misspell."""
    word = text_at(source, span)
    if error.code not in _MISSPELT or not word.isidentifier():
        return None
    candidates = candidates_at(project.index(source.path, span.line), Cursor(source, span[3:]))
    names = {candidate.text for candidate in candidates if candidate.kind != "swizzle"}
    return None if word in names else close_match(word, names)


def _silence(source: Source, warning: Diagnostic) -> QuickFix:
    """A fix that adds a silencing comment above the warning's line, or else at the file's end."""
    line = warning.line or len(source.lines)
    text = source.lines[line - 1]
    comment = silencer(warning.code, is_for_file=not warning.line)
    indent = text[: len(text) - len(text.lstrip())]
    edit = Fix("", Span(source.path, line, 1, line, 1), f"{indent}{comment}\n")
    return QuickFix(f"Silence {warning.code} here", [edit], warning)
