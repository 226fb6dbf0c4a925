"""The quick fixes for the diagnostics on some lines."""

import contextlib
import functools
import itertools
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glslpack.diagnostics import (
    LINT_CODES,
    WARNING_CODES,
    Code,
    Diagnostic,
    Fix,
    GlslpackError,
    Span,
    close_match,
    is_slip,
    listed,
)
from glslpack.editor.completion import candidates_at
from glslpack.editor.cursor import Cursor
from glslpack.editor.edits import affected_programs, trial_with
from glslpack.editor.includes import NearChunks, can_include_files, unincluded_of_host
from glslpack.editor.marks import related_places, underlined
from glslpack.editor.names import text_at
from glslpack.editor.places import cursors_at, sources_in, written_edits
from glslpack.editor.porting import keeps_branches, port_to_es_300
from glslpack.editor.project import Project
from glslpack.editor.rename_in_code import code_edits
from glslpack.output.results import Stages
from glslpack.project.proof import (
    Program,
    Trial,
    adds_no_error,
    compiled_code,
    refusal,
)
from glslpack.source.code_files import is_code_file
from glslpack.source.files import Source
from glslpack.syntax.origins import Position
from glslpack.validate.policy import silencer

_NOT_NAMES = ("swizzle", "keyword")
_MISSPELT = (Code.UNDECLARED, Code.TYPE_MISMATCH)


class QuickFix(NamedTuple):
    """Edits that mend or silence a diagnostic."""

    title: str
    edits: Sequence[Fix]
    diagnostic: Diagnostic
    is_certain: bool = False
    refusal: str = ""
    """Why edits that would mend the diagnostic are not offered."""


def quick_fixes(project: Project, asked: Span) -> Iterator[QuickFix]:
    """The fixes for some lines of a file that are proved to mend, and to break nothing else."""
    if not (sources_in(project, asked) or project.programs(asked.file)):
        return
    source, lines = project.session.files.read(asked.file), range(asked.line, asked.end_line + 1)
    on_lines = [
        (report, span)
        for report in project.checker.fresh_diagnostics(source.path)
        if (span := underlined(project, source.path, report)).line < lines.stop
        and span.end_line >= lines.start
    ]
    for diagnostic, span in on_lines:
        for fix in _candidates(project, source, diagnostic, span):
            with contextlib.suppress(GlslpackError):
                prove_fixes(project, source.path, [fix])
                yield fix
    errors = (report for report, _ in on_lines if report.is_error)
    ports = filter(None, (_porting(project, source.path, error) for error in errors))
    yield from itertools.islice(ports, 1)


def certain_fix(project: Project, path: str, diagnostic: Diagnostic) -> QuickFix | None:
    """The fix for a diagnostic in a file that needs no one's choice. It is not yet proved."""
    source, span = project.session.files.read(path), underlined(project, path, diagnostic)
    fixes = _candidates(project, source, diagnostic, span)
    return next((fix for fix in fixes if fix.is_certain), None)


def prove_fixes(project: Project, path: str, fixes: Sequence[QuickFix]) -> None:
    """Raises GlslpackError unless, together, they mend a file's faults and break nothing else."""
    trial, others = _mending(project, path, fixes)
    # Mending one error may uncover the next, so a program that fails proves nothing.
    failing = project.checker.failing(path)
    # A lint's fix is right for every shader that has that code.
    are_lints = all(fix.diagnostic.code in LINT_CODES for fix in fixes)
    claim = adds_no_error if are_lints else _leaves_alone
    trial.prove((stages for stages in others if stages not in failing), claim)


def _porting(project: Project, path: str, error: Diagnostic) -> QuickFix | None:
    """The fix that ports a program to ES 3.00, if that mends the error."""
    if not (program := project.checker.program_with(path, error)):
        return None
    try:
        fix = QuickFix("Port to GLSL ES 3.00", port_to_es_300(project, program), error)
        trial, others = _mending(project, path, [fix])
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
    fix = diagnostic.fix
    fix = fix and fix._replace(span=fix.span._replace(file=project.settings.real(fix.span.file)))
    cursor = _cursor(project, source, span[3:], diagnostic)
    if diagnostic.code == Code.UNDECLARED:
        yield from _includes(project, cursor, diagnostic, fix) if cursor else ()
    elif fix and diagnostic.code == Code.UNKNOWN_BINDING:
        edits = code_edits(project, {fix.span}, text_at(source, fix.span), fix.text)
        yield QuickFix(fix.title, edits, diagnostic, is_certain=True)
    elif fix:
        # A chunk with a similar name may well be another chunk.
        stems = (os.path.splitext(name)[0] for name in (text_at(source, fix.span), fix.text))
        is_certain = diagnostic.code != Code.MISSING_CHUNK or is_slip(*stems)
        yield QuickFix(fix.title[0].upper() + fix.title[1:], [fix], diagnostic, is_certain)
    if cursor and (near := _close_match(project, cursor, diagnostic, text_at(source, span))):
        yield QuickFix(f"Change to '{near}'", [Fix("", span, near)], diagnostic)
    # A comment inside the text that a patch searches for would be part of that text.
    if (
        diagnostic.code in WARNING_CODES
        and diagnostic.code != Code.UNMATCHED_PATCH
        and diagnostic.file
    ):
        start = _cursor(project, source, span[1:3], diagnostic) or cursor
        yield from [_silence(start, diagnostic)] if start else ()


def _cursor(project: Project, file: Source, at: Position, fault: Diagnostic) -> Cursor | None:
    """The cursor at a position of a file: in the string that has the fault, if several hold it."""
    cursors = cursors_at(project, file, at)
    return min(cursors, key=lambda cursor: cursor.source.name != fault.entry, default=None)


def _includes(
    project: Project, cursor: Cursor, error: Diagnostic, fix: Fix | None
) -> Iterator[QuickFix]:
    """The includes that declare a name. For a name in a chunk, first those in its entry."""
    index = project.index(cursor.path, cursor.at[0])
    if not (fix and error.related and can_include_files(project, index)):
        for offer, line in unincluded_of_host(project, index, cursor):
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
        if include := above(_cursor(project, entry, place[3:], error)):
            title = f"Add {include.title} to {entry.name}"
            yield QuickFix(title, [include], error, is_certain=True)
    if include := above(_cursor(project, read(fix.span.file), fix.span[1:3], error)):
        yield QuickFix(f"Add {include.title}", [include], error, is_certain=not in_entry)


def _mending(project: Project, path: str, fixes: Sequence[QuickFix]) -> tuple[Trial, list[Stages]]:
    """Proves that fixes mend their programs. Returns the trial, and the others that it reaches."""
    if not all(fix.edits for fix in fixes):
        raise refusal("there is nothing to change")
    edits = list(dict.fromkeys(edit for fix in fixes for edit in fix.edits))
    trial = trial_with(project, edits)
    in_file = [edit for edit in written_edits(project, edits) if edit.span.file == path]
    owners: dict[Stages, list[Diagnostic]] = {}
    for fault in (fix.diagnostic for fix in fixes):
        entry = project.settings.real(fault.entry or path) if is_code_file(path) else path
        own = project.checker.program_with(path, fault) or next(
            iter(project.affected_by(entry)), ()
        )
        if not own:
            raise refusal("the fault is in no program")
        owners.setdefault(own, []).append(fault)
    for own, faults in owners.items():
        if project.programs(entry := own[0].path):
            trial.prove([own], functools.partial(_mends_program, faults, in_file))
        else:
            before, after = (side.check_snippet(entry) for side in (project.session, trial.session))
            _mends(faults, in_file, before, after)
    return trial, [stages for stages in affected_programs(project, edits) if stages not in owners]


def _mends_program(
    faults: Sequence[Diagnostic], edits: Sequence[Fix], before: Program, after: Program
) -> None:
    old, new = ([d for shader in side for d in shader.diagnostics] for side in (before, after))
    _mends(faults, edits, old, new)


def _mends(
    faults: Sequence[Diagnostic],
    edits: Sequence[Fix],
    before: Sequence[Diagnostic],
    after: Sequence[Diagnostic],
) -> None:
    """Raises GlslpackError unless the line of each fault has fewer of its kind after the edits."""
    old, new = (
        Counter((d.code, d.symbol, d.file, d.line) for d in side) for side in (before, after)
    )
    if all(d.code in WARNING_CODES for d in before) and any(
        d.code not in WARNING_CODES for d in after
    ):
        raise refusal("the shader would no longer compile")
    for fault in faults:
        above = (edit for edit in edits if edit.span[3:] <= (fault.line or 0, fault.column or 1))
        moved = sum(edit.text.count("\n") + edit.span.line - edit.span.end_line for edit in above)
        kind = fault.code, fault.symbol, fault.file
        if new[*kind, fault.line and fault.line + moved] >= max(old[*kind, fault.line], 1):
            raise refusal("the fault would remain")


def _leaves_alone(before: Program, after: Program) -> None:
    """The claim that a program which compiled still does, with all the code that it had."""
    if not all(shader.ok and not shader.unchecked for shader in before):
        return
    adds_no_error(before, after)
    for old, new in zip(before, after, strict=True):
        if not {*compiled_code(old)} <= {*compiled_code(new)}:
            raise refusal(f"{old.job.name} would change")


def _close_match(project: Project, cursor: Cursor, error: Diagnostic, word: str) -> str | None:
    """The name in scope, or the member, that an unknown one is likeliest to misspell."""
    if error.code not in _MISSPELT or not word.isidentifier():
        return None
    candidates = candidates_at(project.index(cursor.path, cursor.at[0]), cursor)
    names = {candidate.text for candidate in candidates if candidate.kind not in _NOT_NAMES}
    names |= {"true", "false"}
    return None if word in names else close_match(word, names)


def _silence(cursor: Cursor, warning: Diagnostic) -> QuickFix:
    """A fix that adds a silencing comment above the warning's line, or else at the file's end."""
    source = cursor.source
    line = cursor.at[0] if warning.line else len(source.lines)
    text = source.lines[line - 1]
    comment = silencer(warning.code, is_for_file=not warning.line)
    indent = text[: len(text) - len(text.lstrip())]
    edit = Fix("", Span(source.path, line, 1, line, 1), f"{indent}{comment}\n")
    return QuickFix(f"Silence {warning.code} here", [edit], warning)
