"""Recognises the host that a program was written for."""

import fnmatch
import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.hosts.neighbours import Neighbours
from glslpack.hosts.schema import Evidence, LinkedShader
from glslpack.hosts.tables import DEFAULT_HOST, UserHosts, all_evidence, load_host
from glslpack.semantics.types import declares_float
from glslpack.syntax.qualifiers import PRECISIONS
from glslpack.syntax.scopes import global_uses


class UnhostedStage(NamedTuple):
    """One stage of a program, linked as if it had no host."""

    name: str
    path: str | None
    """None if the shader is not a file, and so has no neighbours."""
    shader: LinkedShader
    missing_includes: Sequence[str] = ()
    """The names in `#include <name>` that lead to no file."""
    injected: Set[str] = frozenset()
    """The names that the config says the project's own code declares."""


@dataclass
class TrackedLookups:
    """Looks up one program's surroundings, and records everything that the answers depend on."""

    neighbours: Neighbours
    files: list[str] = field(default_factory=list)
    """The files that were tried or read."""
    answers: dict[tuple[str, ...], str | None] = field(default_factory=dict)
    """Each question put to `Neighbours.answer`, with its answer."""

    def ask(self, *question: str) -> str | None:
        answer = self.answers[question] = self.neighbours.answer(question)
        self.files += [answer] if answer else []
        return answer


def recognise(
    program: Sequence[UnhostedStage], tracked: TrackedLookups, user_tables: UserHosts
) -> tuple[str, str]:
    """The name of the program's host and the reason for it, which is empty for the default host."""
    ruled_out = set()
    kinds = tuple((stage.shader.stage, str(stage.shader.stated_version or "")) for stage in program)
    for name, evidence, indexes in _applicable(kinds, user_tables):
        for unhosted in (program[index] for index in indexes if name not in ruled_out):
            if (clues := _clues(evidence, unhosted)) is None:
                continue
            if evidence.rules_out:
                ruled_out.add(name)
                break
            reason = f"{unhosted.name} {' and '.join(clues)}" if clues else ""
            if not evidence.needs_support:
                return name, reason or f"of {unhosted.name}"
            if support := _support(name, unhosted, tracked, user_tables):
                return name, f"{reason}, and {support}" if reason else support
    return DEFAULT_HOST, ""


def uses_undeclared(shader: LinkedShader, name: str) -> bool:
    """Whether active code uses a name that nothing declares. A member access does not count."""
    unit = shader.unit
    if name not in unit.names or name in unit.definers:
        return False
    return any(name in global_uses(item.declaration.text) for item in unit.items_with(name))


@functools.lru_cache(maxsize=64)
def _applicable(
    kinds: Sequence[tuple[str, str]], user_tables: UserHosts
) -> list[tuple[str, Evidence, list[int]]]:
    """The evidence that applies to any of these (stage, version) pairs, with their indexes."""
    applicable = []
    for name, evidence in all_evidence(user_tables):
        indexes = [
            index
            for index, (stage, version) in enumerate(kinds)
            if (not evidence.stages or stage in evidence.stages)
            and version in (evidence.versions or [version])
        ]
        applicable += [(name, evidence, indexes)] if indexes else []
    return applicable


def _clues(evidence: Evidence, unhosted: UnhostedStage) -> list[str] | None:
    """Describes how the shader meets the evidence's conditions. None unless it meets them all."""
    names = unhosted.shader.code_names
    if not (names.issuperset(evidence.has) and names.isdisjoint(evidence.lacks)):
        return None
    clues = []
    for clue in _findings(evidence, unhosted):
        if clue is None:
            return None
        clues.append(clue)
    if any(_compiles(unhosted, name) for name in evidence.lacks_functions):
        return None
    return clues or [f"has '{name}'" for name in evidence.has]


def _findings(evidence: Evidence, unhosted: UnhostedStage) -> Iterator[str | None]:
    """For each condition that the evidence states, how the shader meets it, or None."""
    shader = unhosted.shader
    if evidence.includes:
        hits = _matching(unhosted.missing_includes, evidence.includes)
        yield next((f"includes <{name}>" for name in hits), None)
    if evidence.functions:
        hits = (name for name in evidence.functions if _defines(shader, name))
        yield next((f"defines {name}" for name in hits), None)
    if evidence.tests:
        hits = _matching(sorted(shader.tested_names), evidence.tests)
        yield next((f"tests {name}" for name in hits), None)
    if evidence.uses:
        names = (n for n in evidence.uses if n in shader.unit.names and n not in unhosted.injected)
        hits = (name for name in names if uses_undeclared(shader, name))
        yield next((f"uses '{name}' without declaring it" for name in hits), None)
    if evidence.declares:
        hits = (name for name in evidence.declares if name in shader.unit.definers)
        yield next((f"declares '{name}'" for name in hits), None)
    if evidence.lacks_precision:
        code = (item.declaration.text for item in shader.unit.items)
        lacks = shader.unit.names.isdisjoint(PRECISIONS) and any(map(declares_float, code))
        yield "states no precision" if lacks else None
    if evidence.pattern:
        matches = re.search(evidence.pattern, shader.text)
        yield evidence.pattern_means if matches else None


def _matching(names: Sequence[str], globs: Sequence[str]) -> Iterator[str]:
    return (name for glob in globs if names for name in filter(_matcher(glob), names))


@functools.cache
def _matcher(glob: str) -> Callable[[str], object]:
    return re.compile(fnmatch.translate(glob)).match


def _defines(shader: LinkedShader, function: str) -> bool:
    """Whether any branch has a function of this name, and not just a variable."""
    if function not in shader.code_names:
        return False
    items = shader.unit.definers.get(function, ())
    is_active = any(item.declaration.function for item in items)
    return is_active or shader.declares(function, ["function"])


def _compiles(unhosted: UnhostedStage, function: str) -> bool:
    """Whether the function is in active code, or in a branch that the project may switch on."""
    shader = unhosted.shader
    return _defines(shader, function) and (
        function in shader.unit.definers or not unhosted.injected.isdisjoint(shader.tested_names)
    )


def _support(
    name: str, unhosted: UnhostedStage, tracked: TrackedLookups, user_tables: UserHosts
) -> str | None:
    """Support for a host from the shader's siblings or, failing that, from a manifest."""
    if unhosted.path is None:
        return None
    host = load_host(name, unhosted.shader.stage, user_tables)
    folder = os.path.dirname(unhosted.path)
    if host.sibling_names and (path := tracked.ask("user", folder, *host.sibling_names)):
        return f"{os.path.basename(path)} beside it is written for {host.product}"
    if path := tracked.neighbours.manifest(folder, host.manifests, tracked.files):
        return f"{os.path.basename(path)} names {host.product}"
    return None
