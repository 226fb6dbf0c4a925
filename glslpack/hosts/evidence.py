"""Recognises the host that a program was written for."""

import fnmatch
import functools
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from glslpack.hosts.adapter import LinkedShader
from glslpack.hosts.neighbours import TrackedLookups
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
    """Whether the shader's file holds another stage too."""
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
        """The macros that the entry itself tests, and that the shader does not define."""
        tests = (line.names for line in self.entry.directives if line.name in CONDITIONALS)
        names = frozenset().union(*tests) - self.shader.defined_macros
        return sorted(name for name in names if name not in self.shader.unit.definers)


class Recognition(NamedTuple):
    """The name of a program's host, with the values for `Host.reason` and `suspected_hosts`."""

    name: str
    reason: str = ""
    suspected_hosts: Mapping[str, str] = {}


class _StageTraits(NamedTuple):
    """The traits of a stage that rule out most evidence. Many shaders share them."""

    stage: str
    version: str
    is_one_of_file: bool
    has_missing_includes: bool
    has_conditions: bool


def recognise(
    program: Sequence[UnhostedStage], tracked: TrackedLookups, user_tables: UserHosts
) -> Recognition:
    """The host with the strongest evidence that the program meets, or else the default host."""
    ruled_out = set()
    suspected_hosts: dict[str, str] = {}
    for name, evidence, index, required in _applicable(tuple(map(_traits, program)), user_tables):
        unhosted = program[index]
        if name in ruled_out or (required and required.isdisjoint(unhosted.names)):
            continue
        if (clues := _clues(evidence, unhosted)) is None:
            continue
        if evidence.rules_out:
            ruled_out.add(name)
            continue
        reason = f"{unhosted.name} {' and '.join(clues)}" if clues else ""
        if not evidence.needs_support:
            return Recognition(name, reason or f"of {unhosted.name}")
        if confirmation := _confirmation(name, unhosted, tracked, user_tables):
            return Recognition(name, f"{reason}, and {confirmation}" if reason else confirmation)
        for words in _split(*evidence.uses, *evidence.declares):
            suspected_hosts.setdefault(words[0], name)
    return Recognition(DEFAULT_HOST, "", suspected_hosts)


def _traits(unhosted: UnhostedStage) -> _StageTraits:
    shader, lines = unhosted.shader, unhosted.entry.directives
    return _StageTraits(
        shader.stage,
        str(shader.stated_version or ""),
        unhosted.is_one_of_file,
        bool(unhosted.missing_includes),
        any(line.name in CONDITIONALS for line in lines),
    )


@functools.lru_cache(maxsize=64)
def _applicable(
    stages: Sequence[_StageTraits], user_tables: UserHosts
) -> list[tuple[str, Evidence, int, frozenset[str]]]:
    """Rows of (host, evidence, stage index, required names) for the stages that may meet it."""
    return [
        (name, evidence, index, _required_names(evidence))
        for name, evidence in all_evidence(user_tables)
        for index, traits in enumerate(stages)
        if (not evidence.stages or traits.stage in evidence.stages)
        and (not evidence.versions or traits.version in evidence.versions)
        and (traits.is_one_of_file or not evidence.one_file)
        and (traits.has_missing_includes or not evidence.includes)
        and (traits.has_conditions or not evidence.tests)
    ]


def _required_names(evidence: Evidence) -> frozenset[str]:
    """Names of which a shader needs at least one to meet the evidence; empty if it needs none."""
    used = [words[0] for words in _split(*evidence.uses)]
    return frozenset(evidence.has[:1] or evidence.functions or used)


def _clues(evidence: Evidence, unhosted: UnhostedStage) -> list[str] | None:
    """Describes how the shader meets the evidence's conditions. None unless it meets them all."""
    if not unhosted.own_names.issuperset(evidence.has):
        return None
    if evidence.path and not re.search(evidence.path, (unhosted.path or "").replace(os.sep, "/")):
        return None
    clues = ["has such a name"] if evidence.path else []
    for clue in _condition_clues(evidence, unhosted):
        if clue is None:
            return None
        clues.append(clue)
    if any(map(unhosted.shader.mentions, evidence.lacks)):
        return None
    if any(_may_be_compiled(unhosted, name) for name in evidence.lacks_functions):
        return None
    return clues or ([f"has {_quoted(evidence.has)}"] if evidence.has else [])


def _condition_clues(evidence: Evidence, unhosted: UnhostedStage) -> Iterator[str | None]:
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
        groups = (names for names in _split(*evidence.uses) if shader.unit.names.issuperset(names))
        used = (
            f"uses {_quoted(names)} without declaring {'them' if names[1:] else 'it'}"
            for names in groups
            if unhosted.injected.isdisjoint(names)
            and all(uses_undeclared(shader.unit, name) for name in names)
        )
        yield next(used, None)
    if evidence.declares:
        hits = (hit for words in _split(*evidence.declares) for hit in _declared(shader, *words))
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
def _split(*phrases: str) -> list[list[str]]:
    return [words for words in map(str.split, phrases) if words]


def _declared(shader: LinkedShader, *words: str) -> Iterator[str]:
    """The globals that match `words`, which are any qualifiers and then a glob for the name."""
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


def _may_be_compiled(unhosted: UnhostedStage, function: str) -> bool:
    """Whether the function is in active code, or in a branch that the project may switch on."""
    shader = unhosted.shader
    return _defines(unhosted, function) and (
        function in shader.unit.definers or not unhosted.injected.isdisjoint(shader.tested_names)
    )


def _confirmation(
    name: str, unhosted: UnhostedStage, tracked: TrackedLookups, user_tables: UserHosts
) -> str | None:
    """What confirms weak evidence for a host: an import, another shader or a project file."""
    if unhosted.path is None:
        return None
    host = load_candidate(name, unhosted.shader.stage, user_tables)
    folder = os.path.dirname(unhosted.path)
    if package := next(filter(unhosted.imported.__contains__, host.packages), None):
        return f"its file loads {package}"
    if host.sibling_names and (path := tracked.ask("shader_using", folder, *host.sibling_names)):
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
