"""Compiles a project's shaders on trial, with lines that its config does not have yet."""

import functools
import glob
import itertools
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from glslpack.config.file import toml_text
from glslpack.config.globs import matches
from glslpack.config.settings import Settings, merge_tables
from glslpack.diagnostics import Diagnostic, errors_in
from glslpack.options import Job
from glslpack.output.results import BuildRequest
from glslpack.project.runner import run_programs
from glslpack.source.resolver import IncludeResolver

Table = Mapping[str, Any]
"""The keys of a `[files."GLOB"]` table, as the config holds them."""
Verdicts = Mapping[Job, Sequence[Diagnostic]]


@dataclass(frozen=True)
class ConfigTrial:
    """The verdict on each shader, given some more lines of config."""

    settings: Settings
    resolver: IncludeResolver
    request: BuildRequest
    verdicts: Verdicts
    keys: Table = field(default_factory=dict)
    """The added lines above the first table."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    tables: Mapping[str, Table] = field(default_factory=dict)
    """The added `files` tables, by glob."""
    wants: Mapping[str, Sequence[Job]] = field(default_factory=dict)
    """What the lines supply, as in "a #version", with the shaders that failed without it."""
    is_guess: bool = False
    """Whether the lines hold types or values that only happen to compile."""

    def errors(self, job: Job) -> list[Diagnostic]:
        return errors_in(self.verdicts[job])

    @property
    def failing(self) -> list[Job]:
        return [job for job in self.verdicts if self.errors(job)]

    def lines(self, prefix: str = "") -> list[str]:
        """The added lines, as TOML. `prefix` starts the name of each table."""
        lines = [f"{key} = {toml_text(value)}" for key, value in self.keys.items()]
        lines += [f"[{prefix}aliases]"] * bool(self.aliases)
        lines += [f"{toml_text(name)} = {toml_text(path)}" for name, path in self.aliases.items()]
        for pattern, table in self.tables.items():
            lines.append(f"[{prefix}files.{toml_text(pattern)}]")
            lines += [f"{key} = {toml_text(value)}" for key, value in table.items()]
        return lines

    def added(self, job: Job) -> Table:
        """The added tables that match a job, as one."""
        name = self.settings.from_root(job.name)
        tables = (table for pattern, table in self.tables.items() if matches(name, pattern))
        return functools.reduce(_joined, tables, {})

    def with_partners(self, jobs: Iterable[Job]) -> list[Job]:
        programs = {job.program for job in jobs}
        return [job for job in self.verdicts if job.program in programs]

    def attempts(self, jobs: Collection[Job], tables: Sequence[Table]) -> list[Verdicts]:
        """For each table, the verdicts on the programs of `jobs` if those jobs get it too."""
        stages: dict[object, list[Job]] = {}
        for job in self.with_partners(jobs):
            stages.setdefault(job.program, []).append(job)
        given = set(jobs)
        programs = [
            tuple(self._job(job, table if job in given else {}, index) for job in program)
            for index, table in enumerate(tables)
            for program in stages.values()
        ]
        batches = run_programs(programs, self.resolver, self.request) if programs else ()
        results = (result for batch in batches for program in batch for result in program)
        order = [*itertools.chain(*stages.values())]
        return [{job: next(results).diagnostics for job in order} for _ in tables]

    def adding(self, table: Table, jobs: Sequence[Job], want: str) -> "ConfigTrial":
        """The trial with a table for these jobs, under the fewest globs that harm no others."""
        names = {job: self.settings.from_root(job.name) for job in self.verdicts}
        # A version is one for the whole program.
        is_for_program = "loader_version" in table
        needy = {names[job] for job in (self.with_partners(jobs) if is_for_program else jobs)}
        top = posixpath.commonpath(list(map(posixpath.dirname, needy)))
        below = [job for job, name in names.items() if matches(name, glob.escape(top))]
        (tried,) = self.attempts(below, [table])
        harmed = {
            names[job]
            for job in below
            if names[job] not in needy and _places(tried[job]) - _places(self.verdicts[job])
        }
        globs: list[str] = []
        for name in sorted(needy):
            if not any(matches(name, taken) for taken in globs):
                wide = _globs_for(name, top)
                globs.append(next(g for g in wide if not any(matches(h, g) for h in harmed)))
        if harmed:
            covered = [job for job in below if any(matches(names[job], g) for g in globs)]
            (tried,) = self.attempts(covered, [table])
        return replace(
            self,
            verdicts={**self.verdicts, **tried},
            tables={**self.tables, **{g: _joined(self.tables.get(g, {}), table) for g in globs}},
            wants={**self.wants, want: [*self.wants.get(want, ()), *jobs]},
        )

    def _job(self, job: Job, table: Table, attempt: int) -> Job:
        """The job with the added tables that match it, and with one more."""
        added, options = _joined(self.added(job), table), job.options
        defines = ((macro, str(value)) for macro, value in added.get("defines", {}).items())
        options = replace(
            options,
            loader_version=added.get("loader_version", options.loader_version),
            prepend=self.real(added["prepend"]) if "prepend" in added else options.prepend,
            declare="\n".join(filter(None, (options.declare, added.get("declare")))),
            defines=(*options.defines, *defines),
        )
        key = f"{job.program[0]}\0{attempt}"
        return replace(job, options=options.unoptimized, program_key=key)

    def real(self, path: str) -> str:
        """The real path of one that starts at the root."""
        return self.settings.real(os.path.join(self.settings.root, path))


def _places(diagnostics: Iterable[Diagnostic]) -> set[object]:
    return {(error.file, error.line) for error in errors_in(diagnostics)}


def _joined(first: Table, second: Table) -> Table:
    declared = " ".join(table["declare"] for table in (first, second) if "declare" in table)
    return merge_tables(first, second, {"declare": declared} if declared else {})


def _globs_for(name: str, top: str) -> Iterator[str]:
    """The globs that match a file, from the whole of the folder `top` down to the file alone."""
    folders, suffix = name.split("/")[:-1], glob.escape(posixpath.splitext(name)[1])
    for depth in range(len(top.split("/")) if top else 0, len(folders) + 1):
        folder = glob.escape("/".join(folders[:depth]))
        yield folder or "**"
        yield posixpath.join(folder, "**", f"*{suffix}")
    # Names such as blur_gl.frag and blur_es.frag tell kinds apart within one folder.
    for end in (suffix, *map(glob.escape, re.findall(r"[-_.][^-_./]+\.[^./]+$", name))):
        yield posixpath.join(glob.escape("/".join(folders)), f"*{end}")
    yield glob.escape(name)
