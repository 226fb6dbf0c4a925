"""What a quick fix must prove: it mends its fault, and breaks nothing else."""

import functools
from collections import Counter
from collections.abc import Sequence

from glslpack.diagnostics import LINT_CODES, WARNING_CODES, Diagnostic, Fix
from glslpack.editor.edits import QuickFix, affected_programs, trial_with
from glslpack.editor.places import written_edits
from glslpack.editor.project import Project
from glslpack.output.results import Stages
from glslpack.project.proof import Program, Trial, adds_no_error, compiled_code, refusal
from glslpack.source.code_files import is_code_file


def prove_fixes(project: Project, path: str, fixes: Sequence[QuickFix]) -> None:
    """Raises GlslpackError unless the fixes together mend their faults and break nothing else."""
    trial, others = prove_mending(project, path, fixes)
    # Mending one error may uncover the next, so a program that fails proves nothing.
    failing = project.checker.failing(path)
    # A lint's fix is right for every shader that has that code.
    are_lints = all(fix.diagnostic.code in LINT_CODES for fix in fixes)
    claim = adds_no_error if are_lints else _keeps_code
    trial.prove((stages for stages in others if stages not in failing), claim)


def prove_mending(
    project: Project, path: str, fixes: Sequence[QuickFix]
) -> tuple[Trial, list[Stages]]:
    """Proves that fixes mend their programs. Returns the trial, and the other affected programs."""
    if not all(fix.edits for fix in fixes):
        raise refusal("there is nothing to change")
    edits = list(dict.fromkeys(edit for fix in fixes for edit in fix.edits))
    trial = trial_with(project, edits)
    in_file = [edit for edit in written_edits(project, edits) if edit.span.file == path]
    owners: dict[Stages, list[Diagnostic]] = {}
    for fault in (fix.diagnostic for fix in fixes):
        entry = project.settings.real(fault.entry or path) if is_code_file(path) else path
        own = project.checker.program_with(path, fault)
        if not (own := own or next(iter(project.affected_by(entry)), ())):
            raise refusal("the fault is in no program")
        owners.setdefault(own, []).append(fault)
    for own, faults in owners.items():
        if project.programs(entry := own[0].path):
            trial.prove([own], functools.partial(_mends_program, faults, in_file))
        else:
            before, after = (side.check_snippet(entry) for side in (project.session, trial.session))
            _check_mended(faults, in_file, before, after)
    return trial, [stages for stages in affected_programs(project, edits) if stages not in owners]


def _mends_program(
    faults: Sequence[Diagnostic], edits: Sequence[Fix], before: Program, after: Program
) -> None:
    old, new = ([d for shader in side for d in shader.diagnostics] for side in (before, after))
    _check_mended(faults, edits, old, new)


def _check_mended(
    faults: Sequence[Diagnostic],
    edits: Sequence[Fix],
    before: Sequence[Diagnostic],
    after: Sequence[Diagnostic],
) -> None:
    """Raises GlslpackError unless the line of each fault has fewer of its kind after the edits."""
    old, new = (
        Counter((d.code, d.symbol, d.file, d.line) for d in side) for side in (before, after)
    )
    did_compile = all(d.code in WARNING_CODES for d in before)
    if did_compile and not all(d.code in WARNING_CODES for d in after):
        raise refusal("the shader would no longer compile")
    for fault in faults:
        above = (edit for edit in edits if edit.span.end <= (fault.line or 0, fault.column or 1))
        moved = sum(edit.text.count("\n") + edit.span.line - edit.span.end_line for edit in above)
        kind = fault.code, fault.symbol, fault.file
        if new[*kind, fault.line and fault.line + moved] >= max(old[*kind, fault.line], 1):
            raise refusal("the fault would remain")


def _keeps_code(before: Program, after: Program) -> None:
    """The claim that a program which compiled still does, with all the code that it had."""
    if not all(shader.ok and not shader.unchecked for shader in before):
        return
    adds_no_error(before, after)
    for old, new in zip(before, after, strict=True):
        if not {*compiled_code(old)} <= {*compiled_code(new)}:
            raise refusal(f"{old.job.name} would change")
