"""Decides what to build: each entry's overrides, and its variants."""

import functools
import itertools
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.application.use import Use
from glslpack.config.globs import matches
from glslpack.config.settings import Settings
from glslpack.config.variants import (
    Axis,
    Choice,
    ShaderKey,
    all_axes,
    file_name,
    label,
    pass_macros,
)
from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.hosts import COMMON_FILE, load_host
from glslpack.hosts.neighbours import Neighbours
from glslpack.link.overrides import Override, combine_overrides
from glslpack.options import Job, Options
from glslpack.output.record import is_output
from glslpack.output.results import Result, Stages
from glslpack.project.programs import Entry, by_program
from glslpack.source.code_files import is_code_file, is_string_name, split_string_name
from glslpack.source.graph import IncludeGraph

_AS_NUMBER = {"false": "0", "true": "1"}


class ProgramVariants(NamedTuple):
    """One program in each of its variants."""

    axes: Sequence[Axis]
    variants: Sequence[tuple[Choice, ...]]
    programs: Sequence[Stages]


class Planner:
    """Turns entries into jobs, each with the overrides that the settings give it."""

    def __init__(self, settings: Settings, graph: IncludeGraph, *, writes: bool = False) -> None:
        """`writes` says that the jobs' bundles are to be written."""
        self._settings, self._graph, self._writes = settings, graph, writes
        self._axes = all_axes(settings.variants, settings.vary)
        self._unmentioned: list[Override] = []
        self._named = functools.cache(Neighbours(graph.resolver).named)

    def job(self, entry: Entry, variant: Sequence[Choice] = ()) -> Job:
        key = ShaderKey(entry.path, entry.stage, pass_macros(variant))
        choices = [choice for choice in variant if choice.is_for(key)]
        settings, options = self._settings, self._options(entry)
        if settings.overrides or variant or self._unmentioned:
            configured = [
                self._unmentioned,
                *(settings.overrides[glob] for glob in self._globs(entry)),
            ]
            configured += [choice.overrides for choice in choices if choice.is_named]
            varied = [choice.overrides for choice in choices if not choice.is_named]
            overrides = combine_overrides(
                self._respell_switches(entry, configured),
                options.overrides,
                self._respell_switches(entry, varied),
            )
            options = replace(options, overrides=overrides)
        return Job(
            entry.name, entry.path, entry.output, options, label(variant), stage=entry.stage,
            program_key=entry.program, alternatives=entry.alternatives,
            use=entry.use, context=entry.context,
            is_written=self._writes and is_string_name(entry.path),
        )  # fmt: skip

    def _options(self, entry: Entry) -> Options:
        """The project's options, with what the config, or else the code, says of this file."""
        options, stated = self._settings.options, self._settings.for_file(entry.name)
        if not (stated or entry.stage_macros or entry.use):
            return options
        use = entry.use or Use((), ())
        version, header = use.header(entry.stage)
        given = {**dict.fromkeys(use.features, ""), **dict(use.defines)}
        defines = {**given, **stated.get("defines", {}), **dict(entry.stage_macros)}
        return replace(
            options,
            host=stated.get("host", options.host),
            target=stated.get("target", options.target or use.target or None),
            loader_version=stated.get("loader_version", options.loader_version or version),
            prepend=stated.get("prepend", ""),
            declare=stated.get("declare", header),
            freeze=options.freeze and not (use.is_complete and use.has_open_macros),
            defines=tuple((name, text) for name, text in defines.items() if text is not None),
            keep=(
                *options.keep,
                *use.kept,
                *use.open_macros,
                *(name for name, _ in entry.stage_macros),
            ),
        )

    def programs(
        self, entries: Sequence[Entry], excluded: Sequence[str] = ()
    ) -> list[ProgramVariants]:
        """Groups entries into programs. Raises GlslpackError for a glob that fits no entry."""
        self._check_globs([*(entry.name for entry in entries), *excluded])
        # A misspelt name is still set: only then does linking list the names to suggest.
        self._unmentioned = [
            Override(name, None)
            for name in sorted(name for axis in self._axes for name in axis.names)
            if not any(self._may_mention(entry, name) for entry in entries)
        ]
        return self.some_programs(entries)

    def some_programs(self, entries: Sequence[Entry]) -> list[ProgramVariants]:
        """Groups some of the project's entries into programs, without checking the globs."""
        return [self.with_variants(stages) for stages in by_program(entries).values()]

    def with_variants(self, stages: Sequence[Entry]) -> ProgramVariants:
        """The stages in each variant that may change one of them."""
        # Only linking tells whether a name can be set; a name that is never mentioned cannot.
        axes = [
            axis
            for axis in self._axes
            if any(self._may_mention(e, name) for e in stages for name in axis.names)
        ]
        variants = list(itertools.product(*(axis.choices for axis in axes)))
        programs = [tuple(self.job(entry, variant) for entry in stages) for variant in variants]
        return ProgramVariants(axes, variants, programs)

    def _may_mention(self, entry: Entry, name: str) -> bool:
        options = self._options(entry)
        # A host's own chunks test macros that the entry itself never mentions.
        host = load_host(options.host or (entry.use and entry.use.host), user_tables=options.hosts)
        files = self._files(entry)
        return host.owns_angle_includes or any(self._graph.mentions(path, name) for path in files)

    def _files(self, entry: Entry) -> list[str]:
        """The entry, and the common file that its host may put above it."""
        common = self._named(os.path.dirname(entry.path), COMMON_FILE)
        return [entry.path, *filter(None, [common, self._options(entry).prepend])]

    def _globs(self, entry: Entry) -> list[str]:
        """The globs of the config's `overrides` that apply to an entry."""
        # A bundle that is previewed or checked has had its overrides already.
        if self._settings.paths and is_output(entry.path):
            return []
        name = self._settings.from_root(entry.name)
        return [glob for glob in self._settings.overrides if matches(name, glob)]

    def _check_globs(self, files: Sequence[str]) -> None:
        settings = self._settings
        tables = {"overrides": settings.overrides, "files": settings.files}
        globs = [(key, glob) for key, table in tables.items() for glob in table if glob]
        if not (globs and settings.covers_all_entries):
            return
        names = list(map(settings.from_root, files))
        for key, glob in globs:
            # Of a code file whose strings are not built, only the file's own name is known.
            own = split_string_name(glob)[0]
            globs_for = (own if is_code_file(name) else glob for name in names)
            if not any(map(matches, names, globs_for)):
                message = f'{key}."{glob}" matches no entry'
                help = f"a glob starts at the config's folder, like {names[0]}" if names else None
                raise GlslpackError(
                    Diagnostic("error", Code.BAD_CONFIG, message, settings.config, help=help)
                )

    def _respell_switches(
        self, entry: Entry, layers: Iterable[Iterable[Override]]
    ) -> list[Override]:
        """The overrides, with 0, false and true spelt to suit the entry's `#ifdef` or `#if`."""
        respelt, graph = [], self._graph
        for override in combine_overrides(*layers):
            files = self._files(entry) if override.value in ("0", *_AS_NUMBER) else []
            is_off = override.value in ("0", "false")
            if is_off and not any(graph.reads_value(path, override.name) for path in files):
                override = override._replace(value=None)
            elif override.value in _AS_NUMBER and any(
                graph.has_in_condition(path, override.name) for path in files
            ):
                override = override._replace(value=_AS_NUMBER[override.value])
            respelt.append(override)
        return respelt


def name_variants(program: ProgramVariants, built: Sequence[Sequence[Result]]) -> list[Result]:
    """Each stage once for every variant that affects it, under that variant's file name."""
    if not program.axes:
        return list(built[0])
    named = []
    for results in zip(*built, strict=True):
        known = frozenset().union(*(result.settable for result in results))
        matters = [not axis.names.isdisjoint(known) for axis in program.axes]
        alike: dict[tuple[Choice, ...], list[Result]] = {}
        for variant, result in zip(program.variants, results, strict=True):
            alike.setdefault(tuple(itertools.compress(variant, matters)), []).append(result)
        named += [_as_variant(variant, copies) for variant, copies in alike.items()]
    return named


def _as_variant(variant: tuple[Choice, ...], copies: list[Result]) -> Result:
    """One result for the copies of a stage that differ only in axes which do not affect it."""
    first = copies[0]
    job = replace(first.job, output=file_name(first.job.output, variant), variant=label(variant))
    per_copy = [tuple(replace(d, variant=job.variant) for d in copy.diagnostics) for copy in copies]
    # If the copies differ, the fault is in linking with some variants of another stage.
    diagnostics = (
        per_copy[0]
        if len(set(per_copy)) == 1
        else tuple(diagnostic for copy in copies for diagnostic in copy.diagnostics)
    )
    return first._replace(job=job, diagnostics=diagnostics)
