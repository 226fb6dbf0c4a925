"""Finds what a loader must add to shaders that fail alike, by compiling them with it."""

import functools
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, errors_in
from glslpack.hosts import entry_points
from glslpack.hosts.neighbours import shows_es
from glslpack.hosts.platforms import Platforms, Signs
from glslpack.options import Job
from glslpack.project.search_paths import project_files, search_paths
from glslpack.project.trials import ConfigTrial, Table
from glslpack.semantics.builtins import is_reserved
from glslpack.source.graph import IncludeGraph
from glslpack.source.top_level import declared_in
from glslpack.syntax.tokens import blank_comments

# Each list has the most usual first, and the first that does best is taken.
_ES_VERSIONS = ("300 es", "310 es", "320 es")
_DESKTOP_VERSIONS = ("330 core", "150", "130", "410 core", "430 core", "460 core")
_FIRST_DESKTOP_VERSIONS = ("110", "120")
_UNIFORM_TYPES = (
    "float",
    "vec2",
    "vec3",
    "vec4",
    "mat4",
    "mat3",
    "int",
    "sampler2D",
    "samplerCube",
)
_MACRO_VALUES = (1, 4, 1.0)
_PRECISION = "precision highp float;"

_LATER_SYNTAX = re.compile(
    r"(?:^|;)[ \t]*(?:layout\s*\(|(?:flat\s+)?(?:in|out)\s+\w+\s+\w[^,()]*[;{])", re.MULTILINE
)
_OF_INCLUDES = (Code.MISSING_CHUNK, Code.OUTSIDE_PROJECT)
_OF_LANGUAGE = (Code.SYNTAX, Code.WRONG_VERSION, Code.RESERVED_WORD, Code.FRAGMENT_OUTPUT)
_OF_NAMES = (Code.UNDECLARED, Code.PREPROCESSOR, Code.NO_OVERLOAD)
_SAMPLE_SIZE = 6
_MAX_NAMES = 16
_MAX_HEADERS = 3

_IsMended = Callable[[Job, list[Diagnostic]], bool]
"""Says whether a table has done its part, given the errors that a job has with it."""


class Remedies:
    """Each step adds lines to a trial if at least `many` files are the better for them."""

    def __init__(self, graph: IncludeGraph, many: int) -> None:
        self._graph, self._many = graph, many
        self._platforms = Platforms(graph.resolver)

    def certain(self, trial: ConfigTrial) -> ConfigTrial:
        """The trial with the lines that hold no guess at a type or a value."""
        for step in (
            self._search_paths,
            self._header,
            self._version,
            self._header,
            self._precision,
        ):
            trial = step(trial)
        return trial

    def guessed(self, trial: ConfigTrial) -> ConfigTrial:
        """The trial with macros and uniforms for the shared names, if most shaders then compile."""
        guess, helped = trial, set[Job]()
        for name in self._shared_names(trial)[:_MAX_NAMES]:
            before, guess = guess, self._name(guess, name)
            helped.update(*(jobs for want, jobs in guess.wants.items() if want not in before.wants))
        mended = len(helped.difference(guess.failing))
        # Among many unrelated errors, a few shaders will lack the same name by chance.
        is_proved = mended and 2 * mended >= len(helped) and 4 * mended >= len(trial.failing)
        return replace(guess, is_guess=True) if is_proved else trial

    def _are_many(self, jobs: Iterable[Job]) -> bool:
        return len({job.path for job in jobs}) >= self._many

    def _best(
        self,
        trial: ConfigTrial,
        jobs: Sequence[Job],
        tables: Sequence[Table],
        is_mended: _IsMended,
        want: str,
        *,
        whole_programs: bool = False,
    ) -> ConfigTrial:
        """The trial with the table that mends the most jobs, and leaves the fewest errors."""
        if not (tables and self._are_many(jobs)):
            return trial

        def mended(asked: Sequence[Job], among: Sequence[Table]) -> list[dict[Job, int]]:
            attempts = trial.attempts(
                trial.with_partners(asked) if whole_programs else asked, among
            )
            return [
                {
                    job: len(errors)
                    for job in asked
                    if all(said.code != Code.NOT_VALIDATED for said in found[job])
                    if is_mended(job, errors := errors_in(found[job]))
                }
                for found in attempts
            ]

        # A sample rules most tables out at little cost.
        sample = jobs[:: -(-len(jobs) // _SAMPLE_SIZE)]
        fits = mended(sample, tables)
        most = max(map(len, fits))
        tables = [table for table, fit in zip(tables, fits, strict=True) if len(fit) == most > 0]
        fits = [fit for fit in fits if len(fit) == most]
        if not tables:
            return trial
        if len(sample) < len(jobs):
            fits = mended(jobs, tables)
        table, fit = min(
            zip(tables, fits, strict=True), key=lambda pair: (-len(pair[1]), sum(pair[1].values()))
        )
        return trial.adding(table, list(fit), want) if self._are_many(fit) else trial

    def _search_paths(self, trial: ConfigTrial) -> ConfigTrial:
        def lacking(of: ConfigTrial) -> list[Job]:
            return [j for j in of.failing if any(e.code in _OF_INCLUDES for e in of.errors(j))]

        # One mistake in a chunk that many shaders include is still one mistake.
        files = {e.file for j in trial.failing for e in trial.errors(j) if e.code in _OF_INCLUDES}
        if len(files) < self._many:
            return trial
        jobs, settings = lacking(trial), trial.settings
        folders, aliases = search_paths(settings, self._graph, [job.path for job in jobs])
        if not (folders or aliases):
            return trial
        wider = replace(
            settings,
            include_dirs=(*settings.include_dirs, *map(trial.real, folders)),
            aliases={**settings.aliases, **{key: trial.real(to) for key, to in aliases.items()}},
        )
        found = replace(
            trial,
            resolver=wider.new_resolver(trial.resolver.files),
            keys={"include": list(map(settings.from_root, wider.include_dirs))} if folders else {},
            aliases=aliases,
        )
        found = replace(found, verdicts={**trial.verdicts, **found.attempts(jobs, [{}])[0]})
        left = set(lacking(found))
        helped = [job for job in jobs if job not in left]
        wants = {**trial.wants, "a search path": helped}
        return replace(found, wants=wants) if self._are_many(helped) else trial

    def _version(self, trial: ConfigTrial) -> ConfigTrial:
        groups: dict[tuple[bool, bool], list[Job]] = {}
        for job in filter(functools.partial(self._may_lack_version, trial), trial.failing):
            desktop, es = self._signs(job)
            groups.setdefault((bool(desktop), bool(es)), []).append(job)

        def is_mended(job: Job, errors: list[Diagnostic]) -> bool:
            if _LATER_SYNTAX.search(self._code(job)):
                return not any(map(_is_of_language, errors))
            # Nothing but the errors suggests another version, so all of that kind must go.
            return all(map(_is_of_any_version, errors))

        for signs, jobs in groups.items():
            versions = _versions_for(list(map(self._code, jobs)), *signs)
            tables = [{"loader_version": version} for version in versions]
            trial = self._best(trial, jobs, tables, is_mended, "a #version", whole_programs=True)
        return trial

    def _may_lack_version(self, trial: ConfigTrial, job: Job) -> bool:
        code, errors = self._code(job), trial.errors(job)
        lines = self._graph.resolver.read(job.path).directives if code else ()
        is_settled = job.options.loader_version or any(line.name == "version" for line in lines)
        if is_settled or any(error.code in _OF_INCLUDES for error in errors):
            return False
        if _LATER_SYNTAX.search(code):
            return any(map(_is_of_language, errors))  # Otherwise its host gives it one.
        return not all(map(_is_of_any_version, errors))

    def _precision(self, trial: ConfigTrial) -> ConfigTrial:
        def lacks(errors: Iterable[Diagnostic]) -> bool:
            return any(error.code == Code.NO_PRECISION for error in errors)

        def is_mended(job: Job, errors: list[Diagnostic]) -> bool:
            return not lacks(errors) and not any(map(_is_of_language, errors))

        jobs = [job for job in trial.failing if lacks(trial.errors(job))]
        # Code that is known to add the version adds this too, unless its shaders have their own.
        loaded = [job for job in trial.verdicts if "loader_version" in trial.added(job)]
        is_loaders = {*jobs} <= {*loaded} and not any(shows_es(self._code(j)) for j in loaded)
        remedies = Remedies(self._graph, 1) if is_loaders else self
        trials = [remedies._best(trial, jobs, [{"declare": _PRECISION}], is_mended, "a precision")]
        # In a project for both platforms, these may be its shaders for the desktop.
        if not is_loaders and all(self._signs(job).desktop for job in jobs):
            tables = [{"loader_version": version} for version in _FIRST_DESKTOP_VERSIONS]
            trials.append(
                self._best(trial, jobs, tables, is_mended, "a #version", whole_programs=True)
            )
        return min(trials, key=lambda tried: (tried is trial, len(tried.failing)))

    def _header(self, trial: ConfigTrial) -> ConfigTrial:
        """Tries the files that define the missing names, and that no shader includes."""
        bare = (j for j in trial.failing if not (j.options.prepend or "prepend" in trial.added(j)))
        lacked = {job: self._lacked(trial, job) for job in bare}
        if not self._are_many(job for job in lacked if lacked[job]):
            return trial
        wanted = set[str]().union(*lacked.values())
        entries = {job.path for job in trial.verdicts}
        taken = {*entries, *self._graph.reach(entries)}
        users: dict[str, list[Job]] = {}
        supplied: dict[str, set[str]] = {}
        for name in project_files(trial.settings, (".h", ".inc", ".glslh")):
            text = "" if (path := trial.real(name)) in taken else self._graph.text(path)
            if any(word in text for word in wanted):
                names = {top.name for top in declared_in(self._graph.resolver.read(path))}
                if names.isdisjoint(entry_points()):
                    supplied[name] = names
                    users[name] = [job for job in lacked if lacked[job] & names]
        for name in sorted(users, key=lambda name: -len(users[name]))[:_MAX_HEADERS]:

            def is_mended(job: Job, errors: list[Diagnostic], name: str = name) -> bool:
                own, header = (
                    {*(e.symbol for e in errors)},
                    trial.settings.display(trial.real(name)),
                )
                return own.isdisjoint(supplied[name]) and all(e.file != header for e in errors)

            table = {"prepend": name.removeprefix("./")}
            want = f"the code of {os.path.basename(name)}"
            if (found := self._best(trial, users[name], [table], is_mended, want)) is not trial:
                return found
        return trial

    def _shared_names(self, trial: ConfigTrial) -> list[str]:
        """The names that are missing in many files, and not only in one that many include."""
        unseen = (job for job in trial.failing if not (job.use and job.use.is_complete))
        uses = [use for job in unseen for use in self._uses(trial, job)]
        # Where the project defines a name, or nearly, the error's own help is the better guess.
        defined = {name for name, error in uses if error.related or error.is_typo}
        places = {(name, error.file) for name, error in uses if name not in defined}
        counts = Counter(name for name, _ in places)
        return [name for name in sorted(counts) if counts[name] >= self._many]

    def _name(self, trial: ConfigTrial, name: str) -> ConfigTrial:
        jobs = [job for job in trial.failing if name in self._lacked(trial, job)]
        tables: list[Table] = [{"defines": {name: value}} for value in _MACRO_VALUES]
        # It stands above the shader's `precision`. GLSL 1.10 and 1.20 have no such words.
        tables = tables if name.isupper() else [
            {"declare": f"uniform {precision}{type} {name};"}
            for precision in ("", "highp ")
            for type in _UNIFORM_TYPES
        ]  # fmt: skip

        def is_mended(job: Job, errors: list[Diagnostic]) -> bool:
            # A new error in its place, as for assigning to it, shows that it is something else.
            lines = {(e.file, e.line) for e in trial.errors(job) if e.symbol == name}
            new = (e for e in errors if e.code != Code.UNDECLARED or e.symbol == name)
            return len(errors) < len(trial.errors(job)) and not any(
                (e.file, e.line) in lines or e.code == Code.NO_PRECISION for e in new
            )

        return self._best(trial, jobs, tables, is_mended, f"'{name}'")

    def _lacked(self, trial: ConfigTrial, job: Job) -> set[str]:
        return {name for name, _ in self._uses(trial, job)}

    def _uses(self, trial: ConfigTrial, job: Job) -> Iterator[tuple[str, Diagnostic]]:
        """Each name that the shader wants from elsewhere, with the error that shows it."""
        for error in trial.errors(job):
            if error.symbol and error.code in _OF_NAMES and not is_reserved(error.symbol):
                yield error.symbol, error

    def _code(self, job: Job) -> str:
        return blank_comments(self._graph.text(job.path))

    def _signs(self, job: Job) -> Signs:
        if target := job.options.target:
            return Signs(es=target) if target.startswith(("webgl", "gles")) else Signs(target)
        return self._platforms.around(os.path.dirname(job.path))


def _is_of_any_version(error: Diagnostic) -> bool:
    """Whether the error is about a precision or a name of the user's, which no version brings."""
    is_users = error.code == Code.UNDECLARED and not is_reserved(error.symbol or "")
    return is_users or error.code == Code.NO_PRECISION


def _is_of_language(error: Diagnostic) -> bool:
    """Whether the error shows that the shader is not written in the version that was tried."""
    is_builtin = error.code == Code.UNDECLARED and is_reserved(error.symbol or "")
    return is_builtin or error.code in _OF_LANGUAGE


def _versions_for(codes: Sequence[str], is_desktop: bool, is_es: bool) -> Sequence[str]:
    """The versions to try on some shaders, given the signs of each platform around them."""
    is_later = any(map(_LATER_SYNTAX.search, codes))
    if is_desktop and not is_es:
        return (*(() if is_later else _FIRST_DESKTOP_VERSIONS), *_DESKTOP_VERSIONS, *_ES_VERSIONS)
    # Desktop GLSL forgives much, and would excuse mistakes in shaders for the web.
    if not is_later or (is_es and not is_desktop):
        return _ES_VERSIONS
    if any(map(shows_es, codes)):
        return (*_ES_VERSIONS, *_DESKTOP_VERSIONS)
    return (*_DESKTOP_VERSIONS, *_ES_VERSIONS)
