"""Checks the GLSL strings of a module, and bundles those that can safely be replaced.

A string is kept as it is written, or only linked, or optimised too. Each step needs more to be
known about the code that receives the string.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.application.use import Use
from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.bundle import Bundle
from glslpack.npm.edits import fits
from glslpack.npm.importers import unread_importer
from glslpack.npm.problems import BINDING_CODES, LINK_CODES, as_warnings
from glslpack.npm.project import BundlerProject
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.planning import Planner
from glslpack.project.programs import Entry
from glslpack.source.code_files import is_code_file, is_string_name, split_string_name
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.files import Inclusion
from glslpack.source.include_syntax import is_include, lookup_target
from glslpack.syntax.cached import cached_property

_EDITED = "other code edits it, reads it or adds to it, or it differs from call to call"
_SHARED = "its programs need different bundles"
_MOVE = "move the GLSL to a file and import it, since an imported file is always bundled"


class Outcome(NamedTuple):
    """The result of checking or bundling a module's strings."""

    shaders: Sequence[Shader]
    """Every stage of their programs."""
    diagnostics: Sequence[Diagnostic]
    bundles: Sequence[tuple[EmbeddedSource, Bundle]] = ()
    """The strings to replace."""


class ModuleStrings:
    """The strings that have some of their text in one code file."""

    def __init__(self, project: BundlerProject, path: str, *, can_edit: bool) -> None:
        """Without `can_edit`, the bundler cannot take a new text for the file."""
        self._project, self._path, self._can_edit = project, path, can_edit
        self._session = session = project.session
        self._found = session.strings.find([path], with_partners=False)
        self._findings = session.strings.application.read([path])
        self._planner = Planner(session.settings, session.graph)
        uses = (use for use in self._findings.uses if use.is_bundled)
        self._tagged = {path for use in uses for _, path in use.stages}
        """The strings whose tag is that of another tool, which resolves their includes."""

    def checked(self) -> Outcome:
        """Checks the strings as they are written. Every diagnostic is a warning."""
        programs = (
            [_as_written(self._job(entry, is_replaced=False)) for entry in entries]
            for entries in self._programs()
        )
        shaders = [s for jobs in programs for s in self._project.compile(jobs, validate=True)]
        faults = [diagnostic for shader in shaders for diagnostic in _faults(shader)]
        return Outcome(shaders, as_warnings([*faults, *self._other_faults()]))

    def inlined(self) -> Outcome:
        """Bundles the strings that can be replaced, and checks the others as they are written."""
        shaders: list[Shader] = []
        faults = self._other_faults()
        if self._session.settings.validate == "warn":
            faults = as_warnings(faults)
        for entries in self._programs():
            program, diagnostics = self._compile(entries)
            shaders += program
            faults += diagnostics
        by_expression: dict[object, list[Shader]] = {}
        for shader in (shader for shader in shaders if shader.job.is_string):
            source = self._source(shader.job.path)
            if reason := self._why_kept(source):
                faults += self._unbundled_errors(source, reason, shader)
            elif self._is_here(source):
                by_expression.setdefault(source.expression, []).append(shader)
        bundles = []
        for copies in by_expression.values():
            source, bundle = self._source(copies[0].job.path), _common_bundle(copies)
            if not (bundle and fits(source, bundle)):
                reason = "its bundle would end the script tag" if bundle else _SHARED
                for copy in copies:
                    faults += self._unbundled_errors(source, reason, copy)
            elif bundle.text != source.text:
                bundles.append((source, bundle))
        for chunk in self._found.chunks:
            faults += self._unbundled_errors(self._source(chunk.path), "it is not a whole shader")
        stages = [copy for copies in by_expression.values() for copy in copies]
        faults += [*self._unminified_warning(stages), *self._unread_warning()]
        return Outcome(shaders, _deduplicated(faults), bundles)

    def _programs(self) -> list[list[Entry]]:
        programs: dict[Use | None, list[Entry]] = {}
        for entry in self._found.entries:
            programs.setdefault(entry.use, []).append(entry)
        return [entries for entries in programs.values() if any(map(self._has_part_of, entries))]

    def _has_part_of(self, entry: Entry) -> bool:
        """Whether a stage is a string that this file has some text of, or puts together."""
        files = self._source(entry.path).files if is_string_name(entry.path) else ()
        return self._path in (split_string_name(entry.path)[0], *(file.path for file in files))

    def _source(self, path: str) -> EmbeddedSource:
        return self._findings.sources[path]

    def _is_here(self, source: EmbeddedSource) -> bool:
        """Whether the expression that makes a string is in this file."""
        return bool(source.expression and source.expression[0].path == self._path)

    def _job(self, entry: Entry, *, is_replaced: bool) -> Job:
        """An entry's job, which optimises only if that is safe."""
        assert entry.use
        if not is_string_name(entry.path):
            return self._planner.job(entry).unoptimized
        use = entry.use._replace(is_bundled=is_replaced or entry.path in self._tagged)
        job = replace(self._planner.job(entry), use=use)
        is_inlined = is_replaced and self._is_here(self._source(job.path))
        return job if is_inlined and not self._why_unoptimized(job) else job.unoptimized

    def _compile(self, entries: Sequence[Entry]) -> tuple[list[Shader], list[Diagnostic]]:
        """A program's shaders as they are to be written, and what is wrong with it."""
        jobs = [self._job(e, is_replaced=self._is_replaced(e.path)) for e in entries]
        shaders, faults = [], []
        for index, shader in enumerate(self._project.compile(jobs, validate=True)):
            own = _faults(shader)
            if shader.unchecked or not shader.ok:
                # Code that is invalid, or that may be, is never optimised.
                plain = [job.unoptimized for job in jobs]
                shader = self._project.compile(plain, validate=False)[index]
            if not (shader.ok or own) and self._is_replaced(shader.job.path):
                own = [*shader.diagnostics]
            is_waived = shader.ok and self._session.settings.validate == "warn"
            faults += as_warnings(own) if is_waived else own
            shaders.append(shader)
        return shaders, faults

    def _is_replaced(self, path: str) -> bool:
        return is_string_name(path) and not self._why_kept(self._source(path))

    def _why_kept(self, source: EmbeddedSource) -> str:
        """Why a string cannot be replaced; empty if it can."""
        if not source.expression:
            return source.unknown or source.doubt or source.why_it_varies or _EDITED
        is_fixed = self._is_here(source) and not self._can_edit
        return "this bundler lets only one plugin read its file" * is_fixed

    def _why_unoptimized(self, job: Job) -> str:
        """Why unread code may search or edit a string, so that it must not be optimised."""
        assert job.use
        settings = self._session.settings
        if job == job.unoptimized or "host" in settings.configured_for(job.name):
            return ""
        if not job.use.is_complete and self._findings.uses_libraries:
            return "the code that compiles it was not found, and a library may edit its text"
        importer = self._importer_by_alias if job.use.is_complete else self._unread_importer
        return f"{settings.display(importer)} may import it, and edit its text" if importer else ""

    @cached_property
    def _importer_by_alias(self) -> str | None:
        return unread_importer(self._session, self._path, counts_patterns=False)

    @cached_property
    def _unread_importer(self) -> str | None:
        return unread_importer(self._session, self._path, counts_patterns=True)

    def _other_faults(self) -> list[Diagnostic]:
        """The faults that belong to no program: those of chunks, and patches that match nothing."""
        session = self._session
        if not session.validator():
            return []
        faults = [f for chunk in self._found.chunks for f in session.check_snippet(chunk.name)]
        return [*faults, *session.heeded(self._found.warnings)]

    def _unbundled_errors(
        self, source: EmbeddedSource, reason: str, shader: Shader | None = None
    ) -> Iterator[Diagnostic]:
        """An error for each include and override that a string loses by keeping its text.

        The parts that come from shader files lose nothing, since their imports are bundled.
        """
        at, notes = Inclusion(source), (f"{source.name} keeps its text: {reason}",)
        for line in filter(is_include, () if source.path in self._tagged else source.directives):
            target = lookup_target(line) or ""
            is_asked = (
                (target, source.path) in shader.linked.lookups if shader else "<" not in target
            )
            is_in_code = is_code_file(source.written_line(line.line)[0].path)
            if is_asked and is_in_code and self._session.resolver.find(target, source.path).path:
                message = "nothing resolves this include"
                yield at.directive_diagnostic(
                    line, "", Code.NEEDS_BUNDLING, message, notes=notes, help=_MOVE
                )
        for override, span in shader.applied if shader else ():
            file = next((f for f in source.files if span and f.name == span.file), None)
            if file and not is_code_file(file.path):
                continue
            owner = Inclusion(file) if file else at
            help = f'{_MOVE}; or limit the override to other shaders, under [overrides."GLOB"]'
            message = f"cannot set {override.name} in this string"
            place = span if file and span else 1
            yield owner.diagnostic(place, Code.BAD_OVERRIDE, message, notes=notes, help=help)

    def _unminified_warning(self, shaders: Sequence[Shader]) -> list[Diagnostic]:
        """One warning for the strings that are not minified because unread code may edit them."""
        options = self._session.settings.options
        jobs = (replace(shader.job, options=options) for shader in shaders)
        exposed = {job.path: (job, why) for job in jobs if (why := self._why_unoptimized(job))}
        if not (exposed and options.minify) or Code.NOT_MINIFIED in options.ignore:
            return []
        (job, reason), *others = exposed.values()
        glob = self._session.settings.from_root(job.name)
        glob = f"{split_string_name(glob)[0]}#*" if others else glob
        warning = Inclusion(self._source(job.path)).diagnostic(
            1, Code.NOT_MINIFIED, f"{job.name} is not minified: {reason}", severity="warning",
            notes=tuple(f"nor is {other.name}" for other, _ in others),
            help=f'if nothing does, state its host in the config, under [files."{glob}"]',
        )  # fmt: skip
        return [warning]

    def _unread_warning(self) -> Iterator[Diagnostic]:
        if reason := self._findings.unread.get(self._path):
            message = f"some strings may keep their text, and their includes: {reason}"
            name = self._session.settings.display(self._path)
            yield Diagnostic("warning", Code.NOT_VALIDATED, message, name)


def _as_written(job: Job) -> Job:
    """The job without overrides, unless it is a file's, whose import gets them."""
    return replace(job, options=replace(job.options, overrides=())) if job.is_string else job


def _faults(stage: Shader) -> list[Diagnostic]:
    """A stage's diagnostics, less those of a file that its import reports."""
    shared = LINK_CODES | BINDING_CODES
    return [d for d in stage.diagnostics if stage.job.is_string or d.code in shared]


def _deduplicated(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Keeps the last error about each include: the first advises `inline`, which is already on."""
    keys = ((d.file, d.line, d.column) if d.code == Code.NEEDS_BUNDLING else d for d in diagnostics)
    return list(dict(zip(keys, diagnostics, strict=True)).values())


def _common_bundle(copies: Sequence[Shader]) -> Bundle | None:
    """The bundle that suits each program of which a string is a stage, optimised if one is."""
    for bundles in ([copy.bundle for copy in copies], [copy.linked for copy in copies]):
        if len({bundle.text for bundle in bundles}) == 1:
            return bundles[0]
    return None
