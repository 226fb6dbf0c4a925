"""A fault: what the preprocessor, the parser, a check or glslang finds wrong with a shader.

A fault has places in the shader's code, but no files. `validate/` turns it into a `Diagnostic`.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from glslpack.diagnostics import Code, Severity
from glslpack.syntax.origins import Extent, Position

if TYPE_CHECKING:
    from glslpack.syntax.unit import UnitItem

_Place = TypeVar("_Place", covariant=True)
_NewPlace = TypeVar("_NewPlace")


class Location(NamedTuple):
    """A place in a translation unit."""

    line: int
    extent: Extent | None = None
    """A range in the item's text or, without an item, in the piece that starts on `line`.

    None stands for the whole line.
    """
    item: "UnitItem | None" = None

    @property
    def position(self) -> Position:
        """The line and column, after macro expansion."""
        return self.item.position(self.extent[0]) if self.item and self.extent else (self.line, 0)

    @property
    def text(self) -> str:
        """The code at this place, after macro expansion; empty outside an item."""
        return self.item.declaration.text[slice(*self.extent)] if self.item and self.extent else ""


class Edit(NamedTuple):
    """A change that is certain to fix a fault: `text` replaces the range `extent`."""

    title: str
    extent: Extent
    text: str


class Fault(NamedTuple, Generic[_Place]):
    """An error or a warning.

    Its places first have the form that suits the code which found it, such as a tree node. `placed`
    then converts them to `Location`s.
    """

    at: _Place
    code: Code
    message: str
    help: str | None = None
    symbol: str | None = None
    notes: tuple[str, ...] = ()
    edit: Edit | None = None
    """A fix, whose extent is in the same text as `at`."""
    related: tuple[tuple[str, _Place], ...] = ()
    """Other places, each after a label such as "first defined"."""
    candidates: tuple[tuple[str, _Place], ...] = ()
    """For a call that matches no overload: the user's, such as "f(vec2)", with their places."""
    severity: Severity = "error"
    unless_macro: Extent | None = None
    """A part of the code at `at`. The warning is dropped if only that part is from a macro."""

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    def placed(self, locate: Callable[[_Place], _NewPlace]) -> "Fault[_NewPlace]":
        """A copy of the fault with each of its places converted by `locate`."""
        fields: dict[str, Any] = self._asdict() | {
            "at": locate(self.at),
            "related": tuple((label, locate(place)) for label, place in self.related),
            "candidates": tuple((label, locate(place)) for label, place in self.candidates),
        }
        return Fault(**fields)
