"""The quick fixes for the diagnostics on some lines."""

import contextlib
import functools
import itertools
import os
from collections.abc import Iterator

from glslpack.diagnostics import (
    WARNING_CODES,
    Code,
    Diagnostic,
    Fix,
    GlslpackError,
    Span,
    close_match,
    is_typo,
    listed,
)
from glslpack.editor.completion import candidates_at
from glslpack.editor.cursor import Cursor
from glslpack.editor.edits import QuickFix
from glslpack.editor.fix_proof import prove_fixes, prove_mending
from glslpack.editor.includes import NearChunks, can_include_files, includable_host_names
from glslpack.editor.lines import text_at
from glslpack.editor.marks import related_places, underlined
from glslpack.editor.places import cursors_at, sources_in
from glslpack.editor.porting import keeps_branches, port_to_es_300
from glslpack.editor.project import Project
from glslpack.editor.rename_in_code import code_edits
from glslpack.source.files import Source
from glslpack.syntax.origins import Position
from glslpack.validate.policy import silencer

_NOT_NAME_KINDS = ("swizzle", "keyword")
_MISSPELT = (Code.UNDECLARED, Code.TYPE_MISMATCH)


def quick_fixes(project: Project, asked: Span) -> Iterator[QuickFix]:
    """The fixes for some lines of a file that are proved to mend, and to break nothing else."""
    if not (sources_in(project, asked) or project.programs(asked.file)):
        return
    source, lines = project.session.files.read(asked.file), range(asked.line, asked.end_line + 1)
    on_lines = [
        (diagnostic, span)
        for diagnostic in project.checker.fresh_diagnostics(source.path)
        if (span := underlined(project, source.path, diagnostic)).line < lines.stop
        and span.end_line >= lines.start
    ]
    for diagnostic, span in on_lines:
        for fix in _candidates(project, source, diagnostic, span):
            with contextlib.suppress(GlslpackError):
                prove_fixes(project, source.path, [fix])
                yield fix
    errors = (diagnostic for diagnostic, _ in on_lines if diagnostic.is_error)
    ports = filter(None, (_porting_fix(project, source.path, error) for error in errors))
    yield from itertools.islice(ports, 1)


def certain_fix(project: Project, path: str, diagnostic: Diagnostic) -> QuickFix | None:
    """The fix that `--fix` may apply for a diagnostic, if there is one. It is not yet proved."""
    source, span = project.session.files.read(path), underlined(project, path, diagnostic)
    fixes = _candidates(project, source, diagnostic, span)
    return next((fix for fix in fixes if fix.is_certain), None)


def _porting_fix(project: Project, path: str, error: Diagnostic) -> QuickFix | None:
    """The fix that ports a program to ES 3.00, if that mends the error."""
    if not (program := project.checker.program_with(path, error)):
        return None
    try:
        fix = QuickFix("Port to GLSL ES 3.00", port_to_es_300(project, program), error)
        trial, others = prove_mending(project, path, [fix])
    except GlslpackError:
        return None
    try:
        same_branches = functools.partial(keeps_branches, project)
        trial.prove([program, *others], same_branches, trial.adds_no_error_in_any_branch)
    except GlslpackError as reason:
        return fix._replace(edits=(), refusal=str(reason))
    changed = {edit.span.file for edit in fix.edits} - {job.path for job in program}
    entries = sorted({job.name for stages in others for job in stages if job.path in changed})
    return fix._replace(title=f"{fix.title}, with {listed(entries, 1)}") if entries else fix


def _candidates(
    project: Project, source: Source, diagnostic: Diagnostic, span: Span
) -> Iterator[QuickFix]:
    """The unproved fixes for a diagnostic that is underlined at `span`."""
    fix = diagnostic.fix
    fix = fix and fix._replace(span=fix.span._replace(file=project.settings.real(fix.span.file)))
    cursor = _cursor(project, source, span.end, diagnostic)
    if diagnostic.code == Code.UNDECLARED:
        yield from _include_fixes(project, cursor, diagnostic, fix) if cursor else ()
    elif fix and diagnostic.code == Code.UNKNOWN_BINDING:
        edits = code_edits(project, {fix.span}, text_at(source, fix.span), fix.text)
        yield QuickFix(fix.title, edits, diagnostic, is_certain=True)
    elif fix:
        # A chunk with a similar name may well be another chunk.
        stems = (os.path.splitext(name)[0] for name in (text_at(source, fix.span), fix.text))
        is_certain = diagnostic.code != Code.MISSING_CHUNK or is_typo(*stems)
        yield QuickFix(fix.title[0].upper() + fix.title[1:], [fix], diagnostic, is_certain)
    if cursor and (near := _close_match(project, cursor, diagnostic, text_at(source, span))):
        yield QuickFix(f"Change to '{near}'", [Fix("", span, near)], diagnostic)
    # A comment inside the text that a patch searches for would be part of that text.
    can_silence = diagnostic.code in WARNING_CODES and diagnostic.code != Code.UNMATCHED_PATCH
    if can_silence and diagnostic.file:
        start = _cursor(project, source, span.start, diagnostic) or cursor
        yield from [_silencing_fix(start, diagnostic)] if start else ()


def _cursor(project: Project, file: Source, at: Position, fault: Diagnostic) -> Cursor | None:
    """The cursor at a position of a file: in the string that has the fault, if several hold it."""
    cursors = cursors_at(project, file, at)
    return min(cursors, key=lambda cursor: cursor.source.name != fault.entry, default=None)


def _include_fixes(
    project: Project, cursor: Cursor, error: Diagnostic, fix: Fix | None
) -> Iterator[QuickFix]:
    """The includes that declare a name. For a name in a chunk, first those in its entry."""
    index = project.index_at(cursor)
    if not (fix and error.related and can_include_files(project, index)):
        for offer, line in includable_host_names(project, index, cursor):
            if offer.name == error.symbol:
                yield QuickFix(f"Add {line.title}", [line], error)
        return
    chunks, read = NearChunks(project, index), project.session.files.read
    chunk = read(project.settings.real(error.related[0].span.file))

    def above(user: Cursor | None) -> Fix | None:
        line = user and Span(user.path, user.at[0], 1, user.at[0], 1)
        return chunks.include(chunk, user.source, line) if user and line else None

    if in_entry := [*related_places(project, error)][-1:] * bool(error.included_from):
        entry, place = read(in_entry[0].span.file), in_entry[0].span
        if include := above(_cursor(project, entry, place.end, error)):
            title = f"Add {include.title} to {entry.name}"
            yield QuickFix(title, [include], error, is_certain=True)
    if include := above(_cursor(project, read(fix.span.file), fix.span.start, error)):
        yield QuickFix(f"Add {include.title}", [include], error, is_certain=not in_entry)


def _close_match(project: Project, cursor: Cursor, error: Diagnostic, word: str) -> str | None:
    """The name in scope, or the member, that an unknown one is likeliest to misspell."""
    if error.code not in _MISSPELT or not word.isidentifier():
        return None
    candidates = candidates_at(project.index_at(cursor), cursor)
    names = {candidate.text for candidate in candidates if candidate.kind not in _NOT_NAME_KINDS}
    names |= {"true", "false"}
    return None if word in names else close_match(word, names)


def _silencing_fix(cursor: Cursor, warning: Diagnostic) -> QuickFix:
    """A fix that adds a silencing comment above the warning's line, or else at the file's end."""
    source = cursor.source
    line = cursor.at[0] if warning.line else len(source.lines)
    text = source.lines[line - 1]
    comment = silencer(warning.code, is_for_file=not warning.line)
    indent = text[: len(text) - len(text.lstrip())]
    edit = Fix("", Span(source.path, line, 1, line, 1), f"{indent}{comment}\n")
    return QuickFix(f"Silence {warning.code} here", [edit], warning)
