"""Pairs a fragment shader that has no partner with a vertex shader that it shares."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from glslpack.config.variants import Choice
from glslpack.options import Job
from glslpack.project.entries import EntryFinder
from glslpack.project.planning import Planner
from glslpack.project.programs import Entry, by_program, is_explicit
from glslpack.syntax.language import split_stage

if TYPE_CHECKING:
    from glslpack.pipeline import Shader


class SharedVertices:
    """Suggests pairs by their file names; `writes_inputs` confirms one.

    The pairs are cached, so make a new instance for each build.
    """

    def __init__(self, entries: EntryFinder, planner: Planner) -> None:
        self._entries, self._planner = entries, planner
        self._folders: dict[str, dict[Entry, Entry]] = {}

    def vertex_of(self, fragment: Job, variant: Sequence[Choice] = ()) -> Job | None:
        """The vertex shader that `fragment` is named after, or else its folder's only lone one."""
        pairs = self._pairs_beside(fragment).items()
        vertex = next((vertex for own, vertex in pairs if own.path == fragment.path), None)
        return self._planner.job(vertex, variant) if vertex else None

    def pairs_with(self, job: Job) -> Iterator[tuple[Job, Job]]:
        """Each (vertex, fragment) pair that the job's entry is part of, in every variant."""
        for fragment, vertex in self._pairs_beside(job).items():
            if job.path in (vertex.path, fragment.path):
                planned = self._planner.with_variants([vertex, fragment])
                yield from ((first, second) for first, second in planned.programs)

    def _pairs_beside(self, job: Job) -> dict[Entry, Entry]:
        """The vertex shader of each lone fragment shader in the job's folder."""
        if job.use:
            return {}
        if (folder := posixpath.dirname(job.name)) not in self._folders:
            stages = self._entries.beside(Entry(job.name, job.path, job.output))
            files = Counter(entry.path for entry in stages)
            vertices = [e for e in stages if e.stage == "vert" and files[e.path] == 1]
            programs = by_program(stages).values() if vertices else ()
            lone = [first for first, *others in programs if not others and self._is_lone(first)]
            unpaired = [entry for entry in lone if entry.stage == "vert"]
            pairs = self._folders[folder] = {}
            for fragment in (entry for entry in lone if entry.stage in ("frag", None)):
                matches = [v for v in vertices if _is_named_after(fragment, v)] or unpaired
                if len(matches) == 1:
                    pairs[fragment] = matches[0]
        return self._folders[folder]

    def _is_lone(self, entry: Entry) -> bool:
        """Whether the config gives the entry no partner in another folder."""
        return not is_explicit(entry.program) or len(self._entries.program_of(entry)) == 1


def writes_inputs(vertex: "Shader", fragment: "Shader") -> bool:
    """Whether the fragment shader has inputs, and the vertex shader an output of each name."""
    if not (vertex.ok and fragment.ok and fragment.linked.stage == "frag"):
        return False
    inputs = {variable.name for variable in fragment.interface.inputs}
    return bool(inputs) and inputs <= {output.name for output in vertex.interface.outputs}


def _is_named_after(entry: Entry, other: Entry) -> bool:
    """Whether `entry` is named after `other`, as `wave2` is after `wave`, and `waves` is not."""
    stem, start = (split_stage(file.name)[0] for file in (entry, other))
    return bool(re.match(rf"{re.escape(start)}[\d_. -]", stem))
