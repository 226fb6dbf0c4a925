"""Decides each entry's stage, and which entries are linked as one program."""

import functools
import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from glslpack.application.use import Use
from glslpack.config.settings import Settings
from glslpack.options import AlternativeStage, Job
from glslpack.project.one_file import StageFinder
from glslpack.semantics.stage_macros import Selection
from glslpack.semantics.stage_words import stage_of_words, stage_words
from glslpack.source.graph import IncludeGraph
from glslpack.syntax.language import DRAWING_STAGES, INTERMEDIATE_STAGES, STAGES, split_stage

_BEFORE_FRAGMENT = frozenset(DRAWING_STAGES[:-1])


class Entry(NamedTuple):
    """A shader file, or one stage of it: all that the planner needs to make a `Job`."""

    name: str
    """The path to show to the user."""
    path: str
    output: str
    """The bundle's name in the output folder."""
    stage: str | None = None
    """The stage, if known; None leaves it to be detected from the linked code."""
    program: str = ""
    """The key that the stages of one program share."""
    alternatives: tuple[AlternativeStage, ...] = ()
    stage_macros: tuple[tuple[str, str | None], ...] = ()
    """In a file that holds several stages, the macros that select one, and their values here."""
    use: Use | None = None
    context: Use | None = None

    @classmethod
    def of(cls, job: Job) -> "Entry":
        """The entry from which the job can be planned again."""
        program, macros = job.program[0], () if job.use else job.options.defines
        return cls(
            job.name, job.path, job.output, job.stage, program, job.alternatives, macros,
            job.use, job.context,
        )  # fmt: skip


class ProgramFinder:
    """Groups files into programs, by the config and else by their names."""

    def __init__(self, settings: Settings, graph: IncludeGraph) -> None:
        self._settings, self._graph = settings, graph
        self._stage_finder = StageFinder(settings, graph)

    def settle(self, files: Sequence[Entry]) -> list[Entry]:
        """Each stage of each file, with its program."""
        staged = [entry for file in files for entry in self._stages(file)]
        if all(entry.stage == "frag" for entry in staged):
            return staged
        stems = Counter(split_stage(e.name)[0] for e in staged if split_stage(e.name)[1])
        return [entry._replace(program=_program_key(entry, stems)) for entry in staged]

    def with_alternatives(self, entries: Sequence[Entry], taken: Set[str]) -> list[Entry]:
        """The entries at the paths `taken`, each with the other shaders that could feed it."""
        programs = by_program(entries)
        # Shaders that lack a fragment stage, by their folders.
        loose: dict[str, list[Entry]] = {}
        for program, members in programs.items():
            if not is_explicit(program) and all(m.stage in _BEFORE_FRAGMENT for m in members):
                loose.setdefault(posixpath.dirname(program), []).extend(members)
        alternative = functools.cache(self._alternative)
        alternatives = {
            program: tuple(map(alternative, _alternative_entries(members, loose, taken)))
            for program, members in programs.items()
            if len(members) > 1
        }
        return [
            entry._replace(alternatives=alternatives.get(entry.program, entry.alternatives))
            for entry in entries
            if entry.path in taken
        ]

    def _alternative(self, entry: Entry) -> AlternativeStage:
        paths = {entry.path, *self._graph.reach([entry.path])}
        return AlternativeStage(
            entry.name, tuple(sorted(frozenset().union(*map(self._graph.names, paths))))
        )

    def _stages(self, file: Entry) -> list[Entry]:
        stated = self._settings.for_file(file.name)
        stem, stage = split_stage(file.name)
        finder = self._stage_finder
        if shown := finder.by_signature(file.path):
            # The host of such entry points defines the macros that select them.
            stage, selections = shown[0], {name: Selection() for name in shown}
        else:
            selections = finder.selections(file.name, file.path, stated.get("stage", stage))
        if "stage" in stated:
            selections = {stated["stage"]: selections.get(stated["stage"], {})}
        is_one_file = len(selections) > 1 or (selections and not (stage or "stage" in stated))
        key = stated.get("program", file.name if is_one_file else None)
        whole = Entry(file.name, file.path, file.output, None, f"\0{key}" if key else stem)
        if not selections and (words := stage_words(stem)):
            whole = whole._replace(stage=stage_of_words(words, self._graph.names(file.path)))
        return [
            whole._replace(stage=name, stage_macros=tuple(selections[name].items()))
            for name in STAGES
            if name in selections
        ] or [whole]


def by_program(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """The stages of each program, by its key."""
    programs: dict[str, list[Entry]] = {}
    for entry in entries:
        programs.setdefault(entry.program, []).append(entry)
    return programs


def is_explicit(program: str) -> bool:
    """Whether the config or a single file defines the program. Such keys start with NUL."""
    return program.startswith("\0")


def _program_key(entry: Entry, stems: Counter[str]) -> str:
    """The entry's explicit program, or else what its name shares with its other stages' names."""
    if is_explicit(entry.program):
        return entry.program
    stem = split_stage(entry.name)[0]
    # In `geometry_shader.vs` and `geometry_shader.gs`, the suffixes have already made the match.
    words = stage_words(stem) if stems[stem] < 2 else ()
    return next((word.pattern for word in words if word.stage == entry.stage), stem)


def _alternative_entries(
    members: list[Entry], loose: Mapping[str, list[Entry]], taken: Set[str]
) -> list[Entry]:
    """The shaders that could feed a stage of this program, in place of its own previous stage."""
    alternatives = [
        entry for entry in members if entry.stage in INTERMEDIATE_STAGES and entry.path not in taken
    ]
    if is_explicit(members[0].program):
        return alternatives
    stages = Counter(entry.stage for entry in members)
    nearby = loose.get(posixpath.dirname(members[0].program), [])
    others = [e for e in nearby if e not in members] + [e for e in members if stages[e.stage] > 1]
    # `a.vert` is meant for `a.frag`, whatever other vertex shaders there are.
    is_by_suffix = len({split_stage(entry.name)[0] for entry in members}) == 1
    return alternatives + [
        entry for entry in others if entry.stage in INTERMEDIATE_STAGES or not is_by_suffix
    ]
