"""A variable of a shader's interface, as plain data."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from glslpack.semantics.layouts import Layout
from glslpack.semantics.types import Type


class MemoryLayout(NamedTuple):
    """The place of a block or a member in memory, in bytes."""

    offset: int | None
    """From the start of the block or struct that holds it."""
    size: int
    """An array without a length counts as empty."""
    array_stride: int | None = None
    matrix_stride: int | None = None
    row_major: bool = False
    packing: str | None = None
    """For a block, a layout such as "std140"."""


@dataclass(frozen=True)
class Variable:
    """A variable or block of the interface, or a member of one, as it is declared."""

    name: str
    type: str
    """A built-in type, or the name of a struct or block."""
    sizes: tuple[int | None, ...] = ()
    precision: str | None = None
    members: tuple["Variable", ...] = ()
    qualifiers: tuple[str, ...] = ()
    line: int = field(default=0, compare=False)
    """Its line in the bundle."""
    layout: Layout = field(default=Layout(), compare=False, repr=False)
    memory: MemoryLayout | None = field(default=None, compare=False, repr=False)
    """Its place in memory, if it is a block with a fixed layout, or is in one."""
    is_reference: bool = field(default=False, compare=False, repr=False)
    """Whether it holds the address of a `buffer_reference` block."""

    @property
    def type_text(self) -> str:
        return str(Type(self.type, self.sizes))

    @property
    def global_names(self) -> list[str]:
        """The names by which code uses it. A block without an instance name gives its members'."""
        return [self.name] if self.name else [member.name for member in self.members]

    @property
    def elements(self) -> int:
        """How many values of built-in types it holds."""
        per_element = sum(member.elements for member in self.members) or 1
        return per_element * math.prod(size or 1 for size in self.sizes)

    @property
    def placement(self) -> dict[str, Any]:
        """What an application needs to find it: its binding, location, offset and size."""
        stored = self.memory._asdict().items() if self.memory else ()
        known = {name: value for name, value in stored if value is not None and value is not False}
        return self.layout.placement | known

    def as_json(self) -> dict[str, object]:
        described: dict[str, object] = {"name": self.name, "type": self.type}
        if self.sizes:
            described["sizes"] = list(self.sizes)
        if self.members:
            described["members"] = [member.as_json() for member in self.members]
        return described | self.placement
