"""The context that a check is given, and the errors and fixes that several checks share."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.constants import non_constant_part
from glslpack.semantics.resolved import ResolvedItem, ResolvedUnit
from glslpack.semantics.types import FLOAT, UINT, Type
from glslpack.syntax import tree
from glslpack.syntax.faults import Edit, Fault, Location
from glslpack.syntax.origins import Extent
from glslpack.syntax.tokens import find_token, integer_value
from glslpack.syntax.unit import UnitItem

Place = tree.Node | Extent | Symbol
"""Where a fault is: a node or a range within the declaration, or a symbol's declaration."""
Faults = Iterator[Fault[Place]]
"""What a node's check yields. Only the first fault is used, so a check need not return early."""
UnitFaults = Iterator[Fault[Location]]

USE_300 = "use '#version 300 es'"
_Node = TypeVar("_Node", bound=tree.Node)


class CheckContext:
    """A resolved declaration, and the place in it that is being checked."""

    def __init__(self, resolved: ResolvedItem, poisoned: set[Symbol]) -> None:
        self.resolved, self.text = resolved, resolved.declaration.text
        self.analysis = resolved.analysis.fork()
        """A private copy of the analysis, in which a faulty expression has no type."""
        self.poisoned = poisoned
        """The variables whose declarations are so wrong that their uses are not checked."""
        self.parents: list[tree.Node] = []
        """The nodes around the one that is being checked, outermost first."""
        self.library = self.analysis.library
        self.version, self.stage = self.library.profile.version, self.library.profile.stage
        self.type_of, self.symbol_of = self.analysis.type_of, self.analysis.variable_of

    @property
    def parent(self) -> tree.Node | None:
        return self.parents[-1] if self.parents else None

    @property
    def grandparent(self) -> tree.Node | None:
        return self.parents[-2] if len(self.parents) > 1 else None

    def enclosing(self, kind: type[_Node]) -> _Node | None:
        """The innermost node of a kind around the one that is being checked."""
        return next((node for node in reversed(self.parents) if isinstance(node, kind)), None)

    def forget(self, node: tree.Node) -> None:
        """Removes a faulty expression's type, so that the code around it gives no more errors."""
        if isinstance(node, tree.Expression):
            self.analysis.record(node)

    def meanings(self, node: tree.Call | tree.TypeName) -> tuple[Symbol, ...]:
        """The user's symbols that the node's name refers to, or else the built-in variable."""
        builtin = self.library.variables.get(node.name)
        return self.analysis.meanings.get(id(node), (builtin,) if builtin else ())

    def limit(self, name: str) -> int:
        """The value of a built-in constant such as gl_MaxDrawBuffers."""
        (value,) = self.library.variables[name].value or (0,)
        return int(value)

    def find(self, word: str, extent: Extent) -> Extent:
        """The range of the first token `word` within `extent`; `extent` itself if there is none."""
        return find_token(word, self.text, extent) or extent

    def sign_of(self, node: tree.Unary | tree.Binary | tree.Assign) -> Extent:
        """The range of an operation's operator."""
        first, *others = tree.children(node)
        return self.find(
            node.operator, (first.extent[1] if others else node.offset, node.extent[1])
        )

    def not_constant(self, node: tree.Expression, what: str, help: str) -> Faults:
        """Yields an error unless the expression is constant. The message starts with `what`."""
        if self.type_of(node) and (part := non_constant_part(node, self.analysis)):
            yield needs_constant(part, what, help)

    def mismatch(self, node: tree.Expression, wanted: Type, message: str = "") -> Fault[Place]:
        """The error for an expression that should have another type."""
        given = self.type_of(node)
        help, edit = f"make it {wanted.with_article}", literal_edit(node, wanted)
        if given and given.scalar == "int" and wanted.scalar == "float":
            example = f"{edit.title}, or " if edit else ""
            help = f"an int does not turn into a float by itself: {example}convert with {wanted}()"
        elif given and given.is_basic and wanted.is_basic:
            is_short = 1 < given.components < wanted.components
            help = (
                f"add what is missing, in {wanted}(...)"
                if is_short
                else f"convert it with {wanted}()"
            )
        message = message or f"cannot convert {given} to {wanted}"
        return Fault(node.extent, Code.TYPE_MISMATCH, message, help, edit=edit)


def locator(
    shader: ResolvedUnit, item: UnitItem, resolved: ResolvedItem
) -> Callable[[Place], Location]:
    """A function that converts the places in this item's faults to `Location`s."""

    def locate(place: Place) -> Location:
        if isinstance(place, Symbol):
            if place not in resolved.analysis.declarations:
                return shader.location(place)
            place = resolved.analysis.declarations[place]
        return item.location(place if isinstance(place, tuple) else tree.focus(place))

    return locate


def first_defined(earlier: Symbol) -> tuple[tuple[str, Place], ...]:
    """The related place of a declaration that clashes with an earlier one."""
    return (("first defined", earlier),)


def needs_constant(part: tree.Node, what: str, help: str) -> Fault[Place]:
    """The error for the part of an expression that keeps it from being constant."""
    name = part.name if isinstance(part, tree.Name | tree.Call) else None
    named = f"'{name}'" if name else "this"
    return Fault(part, Code.NOT_CONSTANT, f"{what}, and {named} is not one", help, name)


def literal_edit(node: tree.Expression, wanted: Type) -> Edit | None:
    """The edit that gives an int literal another type, as from `1` to `1.0`."""
    if isinstance(node, tree.Unary) and node.operator == "-" and wanted == FLOAT:
        node = node.operand
    if not (isinstance(node, tree.Literal) and wanted in (FLOAT, UINT)):
        return None
    if not node.text.isdigit() or str(integer_value(node.text)) != node.text:
        return None
    text = node.text + (".0" if wanted == FLOAT else "u")
    return Edit(f"write {text} for {node.text}", (node.offset, node.offset + len(node.text)), text)


def floats_edit(nodes: Sequence[tree.Expression], text: str) -> Edit | None:
    """One edit that turns int literals into floats; None unless all the nodes are such."""
    edits = [literal_edit(node, FLOAT) for node in nodes]
    if not edits or None in edits:
        return None
    first, *others = filter(None, edits)
    for edit in others:
        between = text[first.extent[1] : edit.extent[0]]
        extent = first.extent[0], edit.extent[1]
        first = Edit("write the ints as floats", extent, first.text + between + edit.text)
    return first
