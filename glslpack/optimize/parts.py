"""A bundle as top-level parts, each of which stays or goes as a whole."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.link.bundle import BundlePart
from glslpack.optimize.origins import ExpandedCode
from glslpack.semantics.analysis import Symbol
from glslpack.source.graph import reachable
from glslpack.syntax import tree
from glslpack.syntax.cached import cached_property
from glslpack.syntax.macros import Macro
from glslpack.syntax.outline import CodeLines, Directive, OutlinePiece
from glslpack.syntax.tokens import COMMENT

# What a part provides or uses: all declarations of a name, or one overload of a function.
Key = str | Symbol

# Line comments on adjacent lines are one notice.
_PARAGRAPH = re.compile(rf"//[^\n]*(?:\n[ \t]*//[^\n]*)+|{COMMENT.pattern}", re.DOTALL)


@dataclass(eq=False)
class TopLevelPart:
    """A declaration, a directive, or the directives of one conditional.

    A part is *clear* if its tree is the same whichever macros are injected. Any other is *opaque*:
    its tokens keep their order, and each name in it counts as used.
    """

    condition: "TopLevelPart | None"
    """The innermost open conditional around the part."""
    pieces: list[OutlinePiece] = field(default_factory=list)
    expanded: str | None = None
    """Its code with macros expanded, if it is clear."""
    is_irregular: bool = False
    """Whether it may hold several declarations, or pieces of them."""
    nodes: list[tree.Node] = field(default_factory=list)
    """Its tree. For an opaque part, a stand-in that tells what it declares."""
    is_root: bool = False
    """Whether it stays even if nothing uses it."""
    provides: set[Key] = field(default_factory=set)
    uses: set[Key] = field(default_factory=set)
    expansions: list[ExpandedCode] = field(default_factory=list)
    """The pieces of `expanded`, each with its map back to the source."""
    verbatim: list[OutlinePiece] = field(default_factory=list)
    """Those of its pieces that the host reads as they are written. They make it an opaque root."""
    is_in_chunk: bool = False
    has_whole_tree: bool = False
    """Whether it is an opaque function whose `nodes` show each statement of every branch."""
    is_enclosed: bool = False
    """Whether `open_functions` has made that tree safe to rewrite."""

    @property
    def is_clear(self) -> bool:
        return self.expanded is not None

    @property
    def is_rewritable(self) -> bool:
        """Whether the part is written from its tree."""
        return self.is_clear or self.is_enclosed

    @property
    def is_function(self) -> bool:
        return any(isinstance(node, tree.Function) for node in self.nodes)

    @property
    def provided_names(self) -> set[str]:
        return {key for key in self.provides if isinstance(key, str)}

    @property
    def sets_precision(self) -> bool:
        if self.is_clear:
            return any(isinstance(node, tree.DefaultPrecision) for node in self.nodes)
        return "precision" in self.names

    @property
    def has_string(self) -> bool:
        """Whether the part has a string, as `debugPrintfEXT` takes, and so keeps its spelling."""
        return '"' in self.code or any('"' in line.argument for line in self.directives)

    @cached_property
    def code(self) -> str:
        """Its source without comments and directives."""
        return "".join(piece.plain for piece in self.pieces if isinstance(piece, CodeLines))

    @cached_property
    def directives(self) -> list[Directive]:
        return [piece for piece in self.pieces if isinstance(piece, Directive)]

    @property
    def defines(self) -> list[Directive]:
        return [directive for directive in self.directives if directive.name == "define"]

    @property
    def macro(self) -> Macro | None:
        """The macro that the part defines, if it is a `#define` outside any declaration."""
        return None if self.code else self.directives[0].macro

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name in its source."""
        return frozenset().union(*(piece.names for piece in self.pieces))

    @cached_property
    def directive_names(self) -> frozenset[str]:
        return frozenset().union(*(directive.names for directive in self.directives))

    def walk(self) -> Iterator[tree.Node]:
        return itertools.chain.from_iterable(map(tree.walk, self.nodes))


class BundleRange(NamedTuple):
    """A range of the bundle's text, and its part. Comments between parts belong to no part."""

    placed: BundlePart
    part: TopLevelPart | None
    line: int
    """The bundle line on which it starts."""


@dataclass(frozen=True)
class Partition:
    """A bundle split into parts, without its decided branches."""

    ranges: Sequence[BundleRange]
    parts: Sequence[TopLevelPart]
    macro_names: frozenset[str]
    """Every name that is a macro somewhere, or that a host may make one."""
    own_macros: frozenset[str]
    """The macros that no host can define or change."""
    open_macros: frozenset[str]
    """The macros that the shader tests, and that a host may define."""

    @cached_property
    def ranges_of(self) -> dict[TopLevelPart, list[BundleRange]]:
        """The ranges of each part that no other part interrupts, as a `#define` in a body does."""
        owned = (range for range in self.ranges if range.part)
        runs = [(part, [*run]) for part, run in itertools.groupby(owned, lambda range: range.part)]
        return {part: run for part, run in runs if part and len(run) == len(part.pieces)}


def needed_parts(parts: Sequence[TopLevelPart], roots: Iterable[Key]) -> list[TopLevelPart]:
    """The parts that the root parts and the keys in `roots` need, in order."""
    providers: dict[Key, list[TopLevelPart]] = {}
    for part in parts:
        for key in part.provides:
            providers.setdefault(key, []).append(part)

    def needs(part: TopLevelPart) -> list[TopLevelPart]:
        used = [provider for key in part.uses for provider in providers.pop(key, ())]
        return [*used, part.condition] if part.condition else used

    named = [part for key in roots for part in providers.pop(key, ())]
    needed = reachable([*named, *(part for part in parts if part.is_root)], needs)
    return [part for part in parts if part in needed]


def parameters_of(directive: Directive) -> tuple[str, ...]:
    """The parameters of the macro that a directive defines, if any."""
    return (directive.macro and directive.macro.parameters) or ()


def free_names(piece: OutlinePiece) -> frozenset[str]:
    """The names in a piece, without the parameters of a macro that it defines."""
    return piece.names.difference(parameters_of(piece) if isinstance(piece, Directive) else ())


def licence_comments(text: str) -> list[str]:
    """The comments in `text` that optimising never removes."""
    if "/*!" not in text and "@" not in text:
        return []
    comments = _PARAGRAPH.findall(text)
    return [c for c in comments if c.startswith("/*!") or "@license" in c or "@preserve" in c]
