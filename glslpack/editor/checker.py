"""Checks the programs of the open files in short steps, and keeps their diagnostics."""

import itertools
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from glslpack.config.settings import CONFIG_NAMES
from glslpack.diagnostics import Diagnostic, GlslpackError, has_errors, merge_repeats
from glslpack.editor.index_cache import Unit, files_of
from glslpack.output.results import Stages
from glslpack.pipeline import Shader
from glslpack.project.proof import compile_programs
from glslpack.source.code_files import is_code_file, split_string_name

if TYPE_CHECKING:
    from glslpack.editor.project import Project

BATCH_SIZE = 8
"""How many programs one step checks. A file's first batch also answers requests about the file."""


class _Verdict(NamedTuple):
    """The diagnostics of a program or a snippet, and what they depend on."""

    diagnostics: Sequence[Diagnostic]
    files: frozenset[str]
    string_state: tuple[object, ...]
    """See `ApplicationCode.state_of`. Most edits to a code file leave it as it is."""
    is_stale: bool = False


class Checker:
    """The diagnostics of a project. A stale one is still shown until its program is checked."""

    def __init__(self, project: "Project") -> None:
        self._project = project
        self._verdicts: dict[Unit, _Verdict] = {}
        self._last_programs: dict[str, list[Stages]] = {}
        """The programs that each open file had when it was last checked."""
        self._code_warnings: dict[str, list[Diagnostic]] = {}
        """The warnings about the application's code, by the open file that led to that code."""

    def steps(self) -> Iterator[str | None]:
        """Checks every open file. A step yields a file's path if its diagnostics can be shown."""
        project, wanted = self._project, set[Unit]()
        for path in {*self._last_programs, *self._code_warnings}.difference(project.open_files):
            self._last_programs.pop(path, None)
            self._code_warnings.pop(path, None)
        for path in project.open_files:
            programs = project.programs(path)
            wanted.update([*self._snippets_in(path), path, *programs])
            self._code_warnings[path] = project.code.warnings(path, programs)
            if is_code_file(path):
                # Each string has errors of its own, so the file is shown once all are checked.
                for start in range(0, len(programs) or 1, BATCH_SIZE):
                    if self._check_batch(path, slice(start, start + BATCH_SIZE)):
                        yield None
                wanted.update(*map(project.code.readings, programs))
                yield path
                continue
            # The first batch is one program, which nearly always finds all the file's errors.
            starts = [0, *range(1, len(programs) + BATCH_SIZE, BATCH_SIZE)]
            for start, end in itertools.pairwise(starts):
                if self._check_batch(path, slice(start, end)) or not start:
                    yield path
        self._verdicts = {unit: kept for unit, kept in self._verdicts.items() if unit in wanted}
        project.index_cache.keep_only(wanted)

    def diagnostics(self) -> dict[str, list[Diagnostic]]:
        """The diagnostics found so far, by the real path of the file in which to show them."""
        by_path: dict[str, list[Diagnostic]] = {}
        in_shaders = (d for verdict in self._verdicts.values() for d in verdict.diagnostics)
        in_code = itertools.chain(*self._code_warnings.values())
        for diagnostic in merge_repeats([*self._project.config_errors, *in_shaders, *in_code]):
            by_path.setdefault(self._path_of(diagnostic), []).append(diagnostic)
        return by_path

    def fresh_diagnostics(self, path: str) -> list[Diagnostic]:
        """The diagnostics of one open file, after checking its first few programs if need be."""
        self._check_batch(path, slice(0, None if is_code_file(path) else BATCH_SIZE))
        return self.diagnostics().get(path, [])

    def failing(self, path: str) -> set[Stages]:
        """Checks all the programs of an open file, and returns those with errors."""
        for part in (slice(0, BATCH_SIZE), slice(BATCH_SIZE, None)):
            self._check_batch(path, part)
        programs = self._project.programs(path)
        return {stages for stages in programs if has_errors(self._verdicts[stages].diagnostics)}

    def program_with(self, path: str, diagnostic: Diagnostic) -> Stages:
        """The program of a file that has this diagnostic; empty for a snippet's."""
        checked = (stages for stages in self._project.programs(path) if stages in self._verdicts)
        meant = replace(diagnostic, variant=None, other_entries=())
        for stages in checked:
            if any(replace(d, variant=None) == meant for d in self._verdicts[stages].diagnostics):
                return stages
        return ()

    def forget(self, changed: Set[str], *, is_edit: bool) -> None:
        """Marks as stale what depends on these paths: everything, unless only text was edited."""
        is_code_edit = is_edit and all(map(is_code_file, changed))
        names = set(map(self._project.settings.display, changed))
        for warnings in self._code_warnings.values():
            warnings[:] = [warning for warning in warnings if warning.file not in names]
        for unit, (diagnostics, files, strings, _) in self._verdicts.items():
            is_in_edited_code = is_code_edit and any(d.file in names for d in diagnostics)
            # An error's hints come from files that the entry does not include.
            may_differ = diagnostics and (strings or is_in_edited_code or not is_code_edit)
            if may_differ or not (is_edit and changed.isdisjoint(files)):
                # A diagnostic in an edited file is dropped, since its line may have moved.
                has_moved = bool(strings) or is_in_edited_code or not changed.isdisjoint(files)
                kept = [d for d in diagnostics if not (has_moved and d.file in names)]
                self._verdicts[unit] = _Verdict(kept, files, strings, is_stale=True)

    def _check_batch(self, path: str, part: slice) -> bool:
        """Checks a file's snippets, and a slice of its programs. False if those were up to date."""
        project, session = self._project, self._project.session
        if not part.start:
            self._drop_former_programs(path)
        for snippet in itertools.filterfalse(self._is_current, self._snippets_in(path)):
            found = tuple(session.check_snippet(snippet))
            shader = project.index_cache.snippet(snippet).shader
            self._record(snippet, [replace(shader, diagnostics=found)])
        due = list(itertools.filterfalse(self._is_current, project.programs(path)[part]))
        if not due:
            return False
        try:
            compiled = compile_programs(session, due, validate=bool(project.settings.validate))
        except GlslpackError as error:  # The validator does not work.
            linked = compile_programs(session, due, validate=False)
            compiled = [
                [stage.with_diagnostics(error.diagnostics) for stage in row] for row in linked
            ]
        for stages, shaders in zip(due, compiled, strict=True):
            self._record(stages, shaders)
            # If a string has several readings, validating may have picked any of them.
            has_one_reading = len(list(project.code.readings(stages))) == 1
            if part.start < BATCH_SIZE and has_one_reading:
                project.index_cache.add(stages, shaders)
        return True

    def _snippets_in(self, path: str) -> list[str]:
        """The file if it is in no program or, for a code file, the strings that are in none."""
        if is_code_file(path):
            return self._project.code.chunks(path)
        return [] if self._project.programs(path) else [path]

    def _is_current(self, unit: Unit) -> bool:
        if not (verdict := self._verdicts.get(unit)) or verdict.is_stale:
            return False
        return verdict.string_state == self._project.code.state_of(unit)

    def _drop_former_programs(self, path: str) -> None:
        """Drops the verdicts on what a file is no longer part of, as when its use has changed."""
        programs, earlier = self._project.programs(path), self._last_programs.get(path, [])
        self._last_programs[path] = programs
        if earlier != programs:
            for stages in set(earlier).difference(programs):
                self._verdicts.pop(stages, None)
        if programs:
            self._verdicts.pop(path, None)

    def _record(self, unit: Unit, shaders: Sequence[Shader]) -> None:
        files = frozenset(path for shader in shaders for path in files_of(shader))
        for path in files:
            self._project.session.files.is_file(path)  # So that changes to the host's are seen.
        diagnostics = [d for shader in shaders for d in shader.diagnostics]
        self._verdicts[unit] = _Verdict(diagnostics, files, self._project.code.state_of(unit))

    def _path_of(self, diagnostic: Diagnostic) -> str:
        """A diagnostic's file. If that is no file on disk, its entry, or else the config."""
        settings = self._project.settings
        names = filter(None, (diagnostic.file, diagnostic.entry, settings.config))
        files = (split_string_name(settings.real(name))[0] for name in names)
        paths = filter(self._project.session.files.is_file, files)
        return next(paths, settings.real(CONFIG_NAMES[0]))
