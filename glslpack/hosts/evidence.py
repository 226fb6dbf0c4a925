"""Recognises the host that a program was written for."""

import fnmatch
import functools
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.hosts.adapter import LinkedShader
from glslpack.hosts.neighbours import Neighbours
from glslpack.hosts.schema import Evidence
from glslpack.hosts.tables import DEFAULT_HOST, UserHosts, all_evidence, load_candidate
from glslpack.semantics.features import uses_undeclared
from glslpack.semantics.types import declares_float
from glslpack.source.files import Source
from glslpack.syntax.cached import cached_property
from glslpack.syntax.outline import CONDITIONALS, CodeLines
from glslpack.syntax.qualifiers import PRECISIONS
from glslpack.syntax.records import record


@record
class UnhostedStage:
    """One stage of a program, linked as if it had no host."""

    name: str
    entry: Source
    path: str | None
    """None if the shader is not a file, and so has no neighbours."""
    shader: LinkedShader
    missing_includes: Sequence[str] = ()
    """The names in `#include <name>` that lead to no file."""
    injected: Set[str] = frozenset()
    """The names that the config says the project's own code declares."""
    is_one_of_file: bool = False
    """Whether its file holds another stage too."""
    imported: Sequence[str] = ()
    """For a shader in a string, the packages that its code imports."""

    @cached_property
    def own_names(self) -> frozenset[str]:
        """The names in the entry's own code, in any branch."""
        code = (piece for piece in self.entry.pieces if isinstance(piece, CodeLines))
        return frozenset().union(*(piece.names for piece in code))

    @cached_property
    def names(self) -> frozenset[str]:
        """The names in the entry and its chunks, as they are written and as they are compiled."""
        return self.own_names.union(self.shader.code_names, self.shader.unit.names)

    @cached_property
    def own_tests(self) -> list[str]:
        """The macros that the entry itself tests, and leaves to someone else to define."""
        tests = (line.names for line in self.entry.directives if line.name in CONDITIONALS)
        names = frozenset().union(*tests) - self.shader.defined_macros
        return sorted(name for name in names if name not in self.shader.unit.definers)


@dataclass(eq=False, repr=False)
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


class Recognition(NamedTuple):
    """A program's host, with the fields of `Host` that say how it was found."""

    name: str
    reason: str = ""
    unsupported: Mapping[str, str] = {}


class _Kind(NamedTuple):
    """What many shaders have in common, and rules out most evidence."""

    stage: str
    version: str
    is_one_of_file: bool
    has_missing_includes: bool
    has_conditions: bool


def recognise(
    program: Sequence[UnhostedStage], tracked: TrackedLookups, user_tables: UserHosts
) -> Recognition:
    """The host of the strongest evidence, or else the default one."""
    ruled_out = set()
    unsupported: dict[str, str] = {}
    for name, evidence, index, keys in _applicable(tuple(map(_kind, program)), user_tables):
        unhosted = program[index]
        if name in ruled_out or (keys and keys.isdisjoint(unhosted.names)):
            continue
        if (clues := _clues(evidence, unhosted)) is None:
            continue
        if evidence.rules_out:
            ruled_out.add(name)
            continue
        reason = f"{unhosted.name} {' and '.join(clues)}" if clues else ""
        if not evidence.needs_support:
            return Recognition(name, reason or f"of {unhosted.name}")
        if support := _support(name, unhosted, tracked, user_tables):
            return Recognition(name, f"{reason}, and {support}" if reason else support)
        for words in _groups(*evidence.uses, *evidence.declares):
            unsupported.setdefault(words[0], name)
    return Recognition(DEFAULT_HOST, "", unsupported)


def _kind(unhosted: UnhostedStage) -> _Kind:
    shader, lines = unhosted.shader, unhosted.entry.directives
    return _Kind(
        shader.stage,
        str(shader.stated_version or ""),
        unhosted.is_one_of_file,
        bool(unhosted.missing_includes),
        any(line.name in CONDITIONALS for line in lines),
    )


@functools.lru_cache(maxsize=64)
def _applicable(
    kinds: Sequence[_Kind], user_tables: UserHosts
) -> list[tuple[str, Evidence, int, frozenset[str]]]:
    """Each evidence with the index of each stage that may meet it, and with its `_keys`."""
    return [
        (name, evidence, index, _keys(evidence))
        for name, evidence in all_evidence(user_tables)
        for index, kind in enumerate(kinds)
        if (not evidence.stages or kind.stage in evidence.stages)
        and (not evidence.versions or kind.version in evidence.versions)
        and (kind.is_one_of_file or not evidence.one_file)
        and (kind.has_missing_includes or not evidence.includes)
        and (kind.has_conditions or not evidence.tests)
    ]


def _keys(evidence: Evidence) -> frozenset[str]:
    """Names of which a shader that meets the evidence has at least one; empty if there are none."""
    used = [words[0] for words in _groups(*evidence.uses)]
    return frozenset(evidence.has[:1] or evidence.functions or used)


def _clues(evidence: Evidence, unhosted: UnhostedStage) -> list[str] | None:
    """Describes how the shader meets the evidence's conditions. None unless it meets them all."""
    if not unhosted.own_names.issuperset(evidence.has):
        return None
    if evidence.path and not re.search(evidence.path, (unhosted.path or "").replace(os.sep, "/")):
        return None
    clues = ["has such a name"] if evidence.path else []
    for clue in _findings(evidence, unhosted):
        if clue is None:
            return None
        clues.append(clue)
    if any(map(unhosted.shader.mentions, evidence.lacks)):
        return None
    if any(_compiles(unhosted, name) for name in evidence.lacks_functions):
        return None
    return clues or ([f"has {_quoted(evidence.has)}"] if evidence.has else [])


def _findings(evidence: Evidence, unhosted: UnhostedStage) -> Iterator[str | None]:
    """For each condition that the evidence states, how the shader meets it, or None."""
    shader = unhosted.shader
    if evidence.includes:
        hits = _matching(unhosted.missing_includes, evidence.includes)
        yield next((f"includes <{name}>" for name in hits), None)
    if evidence.functions:
        hits = (name for name in evidence.functions if _defines(unhosted, name))
        yield next((f"defines {name}" for name in hits), None)
    if evidence.tests:
        hits = _matching(unhosted.own_tests, evidence.tests)
        yield next((f"tests {name}" for name in hits), None)
    if evidence.uses:
        groups = (names for names in _groups(*evidence.uses) if shader.unit.names.issuperset(names))
        used = (
            f"uses {_quoted(names)} without declaring {'them' if names[1:] else 'it'}"
            for names in groups
            if unhosted.injected.isdisjoint(names)
            and all(uses_undeclared(shader.unit, name) for name in names)
        )
        yield next(used, None)
    if evidence.declares:
        hits = (hit for words in _groups(*evidence.declares) for hit in _declared(shader, *words))
        yield next((f"declares '{words}'" for words in hits), None)
    if evidence.lacks_precision:
        yield "states no precision" if _lacks_precision(shader) else None
    if evidence.pattern:
        matches = re.search(evidence.pattern, unhosted.entry.text)
        yield evidence.pattern_means if matches else None


def _quoted(names: Sequence[str]) -> str:
    return " and ".join(f"'{name}'" for name in names)


def _matching(names: Sequence[str], globs: Sequence[str]) -> Iterator[str]:
    return (name for glob in globs if names for name in filter(_matcher(glob), names))


@functools.cache
def _matcher(glob: str) -> Callable[[str], object]:
    return re.compile(fnmatch.translate(glob)).match


@functools.cache
def _groups(*phrases: str) -> list[list[str]]:
    return [words for words in map(str.split, phrases) if words]


def _declared(shader: LinkedShader, *words: str) -> Iterator[str]:
    """Each global that matches the last word and has the others as qualifiers, with those."""
    *qualifiers, glob = words
    for item in shader.unit.items_with(words[0]) if qualifiers else shader.unit.items:
        declaration = item.declaration
        if not qualifiers or (not declaration.function and declaration.names >= {*qualifiers}):
            for name in _matching(declaration.defines, [glob]):
                yield " ".join([*qualifiers, name])


def _lacks_precision(shader: LinkedShader) -> bool:
    unit = shader.unit
    if any("float" in item.declaration.names for item in unit.precisions):
        return False
    declarations = (item.declaration for item in unit.items)
    return any(d.names.isdisjoint(PRECISIONS) and declares_float(d.text) for d in declarations)


def _defines(unhosted: UnhostedStage, function: str) -> bool:
    """Whether active code, or any branch of the entry, has a function of this name."""
    shader = unhosted.shader
    if function not in shader.code_names:
        return False
    is_active = any(item.declaration.function for item in shader.unit.definers.get(function, ()))
    return is_active or (function in unhosted.own_names and shader.declares(function, ["function"]))


def _compiles(unhosted: UnhostedStage, function: str) -> bool:
    """Whether the function is in active code, or in a branch that the project may switch on."""
    shader = unhosted.shader
    return _defines(unhosted, function) and (
        function in shader.unit.definers or not unhosted.injected.isdisjoint(shader.tested_names)
    )


def _support(
    name: str, unhosted: UnhostedStage, tracked: TrackedLookups, user_tables: UserHosts
) -> str | None:
    """Support for a host from the shader's siblings or, failing that, from a manifest."""
    if unhosted.path is None:
        return None
    host = load_candidate(name, unhosted.shader.stage, user_tables)
    folder = os.path.dirname(unhosted.path)
    if package := next(filter(unhosted.imported.__contains__, host.packages), None):
        return f"its file loads {package}"
    if host.sibling_names and (path := tracked.ask("user", folder, *host.sibling_names)):
        return f"{os.path.basename(path)} beside it is written for {host.product}"
    dependencies = tracked.neighbours.dependencies(folder, tracked.files) if host.packages else {}
    if package := next(filter(dependencies.__contains__, host.packages), None):
        return f"package.json depends on {package}"
    if path := tracked.neighbours.manifest(folder, host.manifests, tracked.files):
        shows = f"names {host.product}" if all(host.manifests.values()) else "is in its project"
        return f"{os.path.basename(path)} {shows}"
    if host.nearby_files and (path := tracked.ask("nearby", folder, *host.nearby_files)):
        return f"{os.path.basename(path)} is in its project"
    return None
