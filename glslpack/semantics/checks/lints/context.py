"""The context that a lint of a whole shader is given."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import field
from typing import NamedTuple

from glslpack.semantics.functions import Definition, definitions_in
from glslpack.semantics.resolved import ResolvedItem, ResolvedUnit
from glslpack.syntax.cached import cached_property
from glslpack.syntax.records import record
from glslpack.syntax.unit import UnitItem


class NextStage(NamedTuple):
    """The shader that gets this one's outputs."""

    stage: str
    names: Set[str]
    """The names in its code."""
    reads: Callable[[], Set[str]]
    """Returns the outputs that the next stage reads, by their names in this shader."""


@record
class LintedShader:
    """A valid shader, with what is known of its host, its application and its next stage."""

    shader: ResolvedUnit
    own_items: Sequence[UnitItem]
    """The items that the user wrote, in whole or in part."""
    is_in_entry: Callable[[int], bool] = lambda line: False
    """Whether a line is in the entry. What a chunk declares may be meant for other entries."""
    outside_names: Callable[[], Set[str]] = frozenset
    """Returns the names that the host or the application looks for."""
    next_stage: NextStage | None = None
    starts_at_zero: bool = True
    """Whether variables start at zero, as they do in WebGL."""
    limits: Mapping[str, int] = field(default_factory=dict)
    """The limits that the project states, in place of those that the target guarantees."""

    @cached_property
    def own(self) -> dict[UnitItem, ResolvedItem]:
        """Those of `own_items` that parse."""
        return self.shader.parsed(self.own_items)

    @cached_property
    def own_functions(self) -> list[Definition]:
        return definitions_in(self.own)
