"""Decides which names of a project's interfaces `--mangle` may change, and which varyings may go.

Any two stages may be linked by code that was not read, so a name is renamed alike in all of them:
if it must be kept in one shader, it is kept in every other.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from fnmatch import fnmatchcase

from glslpack.diagnostics import GlslpackError
from glslpack.link.hosting import host_names, searched_names
from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.mangling import choose_names
from glslpack.optimize.name_roles import NameTable, roles_in
from glslpack.options import Mangling
from glslpack.pipeline.shader import Shader
from glslpack.semantics.builtins import builtin_members, is_reserved
from glslpack.semantics.reflection import Interface
from glslpack.semantics.types import is_swizzle
from glslpack.semantics.variables import Variable
from glslpack.source.files import Source
from glslpack.source.graph import reachable
from glslpack.syntax.cached import cached_property
from glslpack.syntax.qualifiers import interface_kind
from glslpack.syntax.tokens import STRING, names_in

_ATTRIBUTES, _COLORS = ("vert", "inputs"), ("frag", "outputs")


class StageNames:
    """The names of one stage, whichever of its branches are compiled."""

    def __init__(self, shader: Shader, sources: Sequence[Source]) -> None:
        """`sources` has the entry, and every chunk that any branch includes."""
        self.shader, self.stage = shader, shader.linked.stage
        self._pieces = [piece for source in sources for piece in source.pieces]
        self.roles = roles_in(sources)
        self.by_kind: NameTable = defaultdict(set)
        """Its "uniforms" (with the blocks), "inputs" and "outputs"."""
        self.has_locations = False
        """Whether its varyings have locations, by which they are matched."""
        self._is_valid = shader.ok and not shader.job.is_string
        try:
            self._reflect(shader.whole_interface if shader.ok else Interface())
        except GlslpackError:
            self._is_valid = False

    def _reflect(self, interface: Interface) -> None:
        """Reflection sees what macros declare, but only in the branches that are compiled."""
        uniforms = (*interface.uniforms, *interface.blocks, *interface.push_constants)
        kinds = {"uniforms": uniforms, "inputs": interface.inputs, "outputs": interface.outputs}
        for kind, variables in kinds.items():
            for variable in variables:
                self.by_kind[kind].add(variable.name or variable.type)
                self.has_locations |= self._is_varying(kind) and bool(variable.layout.names)
                self._add_parts(variable)

    def _add_parts(self, variable: Variable) -> None:
        self.roles.declared.add(variable.name)
        if variable.members:
            self.roles.declared.add(variable.type)
            self.roles.parts[variable.name or variable.type].add(variable.type)
            self.roles.parts[variable.type].update(member.name for member in variable.members)
        for member in variable.members:
            self._add_parts(member)

    def add_other_branches(self, compiled: Set[str]) -> None:
        """Adds what only inactive branches declare. `compiled` has the file's reflected names."""
        for name, specifiers in self.roles.interface:
            kind = "uniforms" if "buffer" in specifiers else None
            kind = kind or interface_kind(tuple(specifiers), self.stage) or "unknown"
            self.has_locations |= self._is_varying(kind) and "layout" in specifiers
            if name not in compiled:
                self.by_kind[kind].add(name)

    def _is_varying(self, kind: str) -> bool:
        return kind != "uniforms" and (self.stage, kind) not in (_ATTRIBUTES, _COLORS)

    @property
    def interface(self) -> set[str]:
        return set().union(*self.by_kind.values())

    @property
    def varyings(self) -> set[str]:
        return set().union(*(self.by_kind[k] for k in ("inputs", "outputs") if self._is_varying(k)))

    @property
    def needed_varyings(self) -> set[str]:
        """The varyings that the stage may read, or whose removal could move another's location."""
        shader = self.shader
        if self.has_locations or shader.compiled.is_spirv or shader.host.has_vulkan_rules:
            return self.varyings | self.roles.used
        return set() if self.stage == "vert" else self.roles.used

    @cached_property
    def host_names(self) -> frozenset[str]:
        shader, host = self.shader, self.shader.host
        texts = (*host.searched_texts, *itertools.chain(*host.replacements.items()))
        return host_names(shader.linked, host).union(
            searched_names(shader.linked, host), host.entry_points, names_in(" ".join(texts))
        )

    @property
    def is_opaque(self) -> bool:
        """Whether the stage or its host may make or need a name that no token shows."""
        host = self.shader.host
        if not self._is_valid or host.keeps_global_names or host.translations:
            return True
        assumptions = Assumptions(self.stage, host, None, host_names=self.host_names)
        return assumptions.pastes_tokens(self._pieces)

    def kept_names(self) -> Iterator[str]:
        """The names that must be kept, whatever the other stages are."""
        roles, host = self.roles, self.shader.host
        yield from (*self.shader.job.options.keep, *self.host_names, *roles.special)
        yield from (*self.by_kind["unknown"], *roles.used - roles.declared)
        yield from self.by_kind["outputs"] if self.stage == "frag" else ()
        yield from (*host.feeds, *host.defaults, *host.channels, *host.inputs)
        yield from itertools.chain(*host.matrices.values(), *host.attributes.values())
        owned = itertools.chain(
            host.searched_uniforms, host.searched_names, *host.owned_names.values()
        )
        names = self.interface.union(*(roles.parts[name] for name in self.interface))
        yield from (name for glob in owned for name in names if fnmatchcase(name, glob))
        yield from builtin_members(self.roles.words)
        yield from self._read_as_text()

    def _read_as_text(self) -> Iterator[str]:
        """The names in strings, and on the lines that the host reads."""
        host = self.shader.host
        patterns = [*filter(None, (*host.verbatim_lines.values(), host.options))]
        for piece in self._pieces:
            if getattr(piece, "name", "") != "include":
                yield from names_in(" ".join(STRING.findall(piece.masked)))
            for found in (hit for pattern in patterns for hit in re.finditer(pattern, piece.text)):
                before, after = piece.text[: found.start()], piece.text[found.end() :]
                yield from names_in(before.rpartition("\n")[2] + found[0] + after.split("\n")[0])
            # The host may define the macro too, which is allowed only with the very same text.
            if getattr(piece, "subject", "") in self.host_names:
                yield from piece.names


def program_names(
    shaders: Sequence[Shader], sources_of: Callable[[str], Sequence[Source]]
) -> list[StageNames]:
    """The names of a program's stages. `sources_of` gives the entry at a path, and its chunks."""
    stages = [StageNames(shader, sources_of(shader.job.path)) for shader in shaders]
    compiled: NameTable = defaultdict(set)
    for stage in stages:
        compiled[stage.shader.job.path] |= stage.interface
    for stage in stages:
        stage.add_other_branches(compiled[stage.shader.job.path])
    return stages


def choose_mangling(
    programs: Sequence[Sequence[StageNames]], kept: Set[str], taken: Set[str]
) -> Mangling:
    """The new names for all the programs, and the varyings that no stage reads.

    `kept` has the names that other code knows, and `taken` more that no new name may be.
    """
    stages = [stage for program in programs for stage in program]
    parts: NameTable = defaultdict(set)
    for stage in stages:
        for name, own in stage.roles.parts.items():
            parts[name] |= own & stage.roles.declared
    known = {*kept, *(name for program in programs for name in _kept_in(program))}
    # The path to a member is looked up as a whole, so a kept name keeps its members too.
    known = reachable(known, parts.__getitem__)
    names = reachable((name for stage in stages for name in stage.interface), parts.__getitem__)
    free = {name for name in names - known if not (is_reserved(name) or is_swizzle(name))}
    used = names.union(taken, *(stage.roles.words | stage.host_names for stage in stages))
    varyings = set().union(*(stage.varyings for stage in stages))
    unread = varyings.difference(known, *(stage.needed_varyings for stage in stages))
    return Mangling(tuple(choose_names(free, used).items()), tuple(sorted(unread)))


def _kept_in(program: Sequence[StageNames]) -> Iterator[str]:
    is_opaque = any(stage.is_opaque for stage in program)
    kinds = {stage.stage for stage in program}
    is_whole = "frag" in kinds and not kinds.isdisjoint(("vert", "mesh"))
    for stage in program:
        yield from (*stage.interface, *stage.roles.words) if is_opaque else stage.kept_names()
        if not is_whole:
            # The other stage is unknown, and a macro may make any variable a varying.
            own = stage.by_kind["uniforms"] | (stage.by_kind["inputs"] - stage.varyings)
            yield from stage.varyings | (stage.roles.variables - own)
        elif stage.stage != "vert":
            # An input that no partner writes shows that the pair was guessed wrongly.
            others = (other.by_kind["outputs"] for other in program if other is not stage)
            unwritten = stage.by_kind["inputs"].difference(*others) & stage.roles.used
            if any(not stage.roles.parts[name] & stage.roles.declared for name in unwritten):
                yield from stage.varyings
