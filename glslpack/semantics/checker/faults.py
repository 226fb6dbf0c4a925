"""What the checker reports. It knows places in a translation unit, but no files."""

from typing import NamedTuple

from glslpack.diagnostics import Code, Severity
from glslpack.semantics.analysis import Symbol
from glslpack.syntax import tree
from glslpack.syntax.origins import Extent
from glslpack.syntax.unit import Item


class Location(NamedTuple):
    """A range in an item's text or, without an item, in the piece that starts on `line`."""

    item: Item | None
    line: int
    extent: Extent


class Edit(NamedTuple):
    """A change that is certain to mend a fault: `text` takes the place of `extent`."""

    title: str
    extent: Extent
    text: str


class Fault(NamedTuple):
    """An error or a warning in a shader."""

    at: Location
    code: Code
    message: str
    help: str | None = None
    symbol: str | None = None
    notes: tuple[str, ...] = ()
    edit: Edit | None = None
    """Its extent is in the same text as that of `at`."""
    earlier: Location | None = None
    """The declaration that this one clashes with."""
    severity: Severity = "error"
    candidates: tuple[tuple[str, Location], ...] = ()
    """For a call that nothing fits, the user's overloads, such as "f(vec2)", with their places."""


class Finding(NamedTuple):
    """A fault within a declaration, wherever that declaration stands."""

    at: tree.Node | Extent
    code: Code
    message: str
    help: str | None = None
    symbol: str | None = None
    notes: tuple[str, ...] = ()
    edit: Edit | None = None
    earlier: Symbol | None = None
    candidates: tuple[Symbol, ...] = ()

    @property
    def extent(self) -> Extent:
        return tree.focus(self.at) if isinstance(self.at, tree.Node) else self.at
