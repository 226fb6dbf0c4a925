"""`check --fix`: applies every quick fix that is certain, and can be proved."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.config.settings import Settings
from glslpack.diagnostics import Diagnostic, Fix, GlslpackError
from glslpack.editor.edits import QuickFix
from glslpack.editor.fix_proof import prove_fixes
from glslpack.editor.fixes import certain_fix
from glslpack.editor.places import written_edits
from glslpack.editor.project import Project
from glslpack.link.rewriting import Rewrite
from glslpack.output.source_edits import FileEdit, read_for_writing, require_writable, write_edits
from glslpack.source.packages import is_packaged

# A fix may uncover further faults, as when a shader compiles at last and its lints run.
_MAX_ROUNDS = 20


class Fixed(NamedTuple):
    """What `--fix` has done."""

    fixes: list[QuickFix]
    refusals: set[str]
    """Why a file that has a fix could not be written."""


def fix_files(settings: Settings) -> Fixed:
    """Mends what `check` would report. All files are written, or none. Raises GlslpackError."""
    options = replace(settings.options.unoptimized, strict=False)
    fixer = _Fixer(Project(settings.base, given=replace(settings, options=options)))
    for _ in range(_MAX_ROUNDS):
        if not fixer.round():
            break
    write_edits([*fixer.edited.values()])
    return fixer.fixed


class _Fixer:
    """Applies fixes to a project's overlays, and collects the edited files."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.edited: dict[str, FileEdit] = {}
        self.fixed = Fixed([], set())

    def round(self) -> bool:
        """Checks the project, and mends each file once. False if nothing could be mended."""
        project, by_file = self._project, dict[str, list[Diagnostic]]()
        for diagnostic in project.session.build(checking=True).diagnostics:
            if diagnostic.fix and diagnostic.file and not self._is_in_package(diagnostic):
                by_file.setdefault(diagnostic.file, []).append(diagnostic)
        touched: set[str] = set()
        for name, diagnostics in by_file.items():
            # The places of its diagnostics have moved if another file's fix has changed it.
            if (path := project.settings.real(name)) in touched or not project.owns(path):
                continue
            project.checker.failing(path)  # So that it is known which program has each diagnostic.
            if fixes := self._proved(path, self._compatible(path, diagnostics)):
                touched |= self._apply(edit for fix in fixes for edit in fix.edits)
                self.fixed.fixes.extend(fixes)
        return bool(touched)

    def _is_in_package(self, diagnostic: Diagnostic) -> bool:
        real, root = self._project.settings.real, self._project.session.resolver.root
        file = real(diagnostic.file or "")
        return is_packaged(file, real(diagnostic.entry or file), root)

    def _compatible(self, path: str, diagnostics: Sequence[Diagnostic]) -> list[QuickFix]:
        """The certain fixes, less any that touches an earlier one and must wait a round."""
        fixes, taken = [], list[Fix]()
        for diagnostic in diagnostics:
            with contextlib.suppress(GlslpackError):
                fix = certain_fix(self._project, path, diagnostic)
                edits = written_edits(self._project, fix.edits) if fix else []
                is_free = not any(_touch(edit, other) for edit in edits for other in taken)
                if (
                    fix
                    and is_free
                    and all(map(self._can_write, {edit.span.file for edit in edits}))
                ):
                    fixes.append(fix)
                    taken += edits
        return fixes

    def _proved(self, path: str, fixes: list[QuickFix]) -> list[QuickFix]:
        """All of the fixes if they can be proved together, and else some that can."""
        with contextlib.suppress(GlslpackError):
            if fixes:
                prove_fixes(self._project, path, fixes)
            return fixes
        if not (half := len(fixes) // 2):
            return []
        return self._proved(path, fixes[:half]) or self._proved(path, fixes[half:])

    def _can_write(self, path: str) -> bool:
        try:
            require_writable(path, self._project.settings.display(path))
        except GlslpackError as error:
            self.fixed.refusals.add(str(error))
            return False
        return True

    def _edited_so_far(self, path: str) -> FileEdit:
        """A file with the edits so far. Raises GlslpackError if it cannot be changed."""
        if path in self.edited:
            return self.edited[path]
        name = self._project.settings.display(path)
        return FileEdit(path, name, data := read_for_writing(path, name), data)

    def _apply(self, edits: Iterable[Fix]) -> set[str]:
        """Makes the edits, and returns the paths of their files."""
        rewrites: dict[str, list[Rewrite]] = {}
        for _, span, text in written_edits(self._project, edits):
            rewrites.setdefault(span.file, []).append(Rewrite(span, text))
        for path, own in rewrites.items():
            self.edited[path] = file = self._edited_so_far(path).rewritten(own)
            self._project.set_text(path, file.text, is_own=True)
        return set(rewrites)


def _touch(first: Fix, second: Fix) -> bool:
    """Whether two edits overlap or touch."""
    one, other = first.span, second.span
    return one.file == other.file and one.start <= other.end and other.start <= one.end
