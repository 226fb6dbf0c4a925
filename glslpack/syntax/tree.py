"""The syntax tree. It holds no semantics: those are in an `Analysis`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

from glslpack.syntax.origins import Extent


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A node of the tree. Two nodes are equal if their code is, whatever their positions."""

    CHILDREN: ClassVar[tuple[str, ...]] = ()
    """The fields that hold nodes or lists of nodes, in source order."""
    extent: Extent = field(default=(0, 0), kw_only=True)
    """The node's range in the parsed text, with any parentheses around it."""
    offset: int = field(default=0, kw_only=True)
    """The offset of the node's name or, if it has none, of its first token."""

    # Written out here, since generating these methods per class slows the start of every build.

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._values() == other._values()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._values()))})"

    def _values(self) -> list[object]:
        fields: tuple[str, ...] = self.__match_args__
        return [getattr(self, name) for name in fields]


@dataclass(slots=True, eq=False, repr=False)
class Expression(Node):
    """A node that has a value."""


@dataclass(slots=True, eq=False, repr=False)
class Name(Expression):
    """An identifier that is used as a value."""

    name: str


@dataclass(slots=True, eq=False, repr=False)
class Literal(Expression):
    """A number, `true` or `false`, as it is written."""

    text: str


@dataclass(slots=True, eq=False, repr=False)
class Unary(Expression):
    """A prefix or postfix operation."""

    CHILDREN = ("operand",)
    operator: str
    operand: Expression
    is_postfix: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Binary(Expression):
    """An infix operation, the comma operator included."""

    CHILDREN = ("left", "right")
    operator: str
    left: Expression
    right: Expression


@dataclass(slots=True, eq=False, repr=False)
class Assign(Expression):
    """An assignment, plain or compound."""

    CHILDREN = ("target", "value")
    operator: str
    target: Expression
    value: Expression


@dataclass(slots=True, eq=False, repr=False)
class Ternary(Expression):
    """`condition ? then : otherwise`."""

    CHILDREN = ("condition", "then", "otherwise")
    condition: Expression
    then: Expression
    otherwise: Expression


@dataclass(slots=True, eq=False, repr=False)
class Call(Expression):
    """A call of a function or a constructor."""

    CHILDREN = ("sizes", "arguments")
    name: str
    arguments: list[Expression]
    sizes: list[Expression | None] = field(default_factory=list)


@dataclass(slots=True, eq=False, repr=False)
class Index(Expression):
    """`base[index]`."""

    CHILDREN = ("base", "index")
    base: Expression
    index: Expression | None


@dataclass(slots=True, eq=False, repr=False)
class Field(Expression):
    """A struct member or a swizzle."""

    CHILDREN = ("base",)
    base: Expression
    name: str


@dataclass(slots=True, eq=False, repr=False)
class Length(Expression):
    """`base.length()`."""

    CHILDREN = ("base",)
    base: Expression


@dataclass(slots=True, eq=False, repr=False)
class InitializerList(Expression):
    """Desktop GLSL's `{a, b}`."""

    CHILDREN = ("items",)
    items: list[Expression]


@dataclass(slots=True, eq=False, repr=False)
class TypeName(Node):
    """A type as written. With `members` it defines a struct, whose name may be empty."""

    CHILDREN = ("members", "sizes")
    name: str
    sizes: list[Expression | None] = field(default_factory=list)
    members: list[Variables] | None = None


@dataclass(slots=True, eq=False, repr=False)
class Declarator(Node):
    """One declared name, with its array sizes and its initialiser."""

    CHILDREN = ("sizes", "value")
    name: str
    sizes: list[Expression | None] = field(default_factory=list)
    value: Expression | None = None


@dataclass(slots=True, eq=False, repr=False)
class Variables(Node):
    """A declaration of variables or struct members; with one declarator or none, a parameter."""

    CHILDREN = ("type", "declarators")
    qualifiers: tuple[str, ...]
    type: TypeName
    declarators: list[Declarator]


@dataclass(slots=True, eq=False, repr=False)
class Function(Node):
    """A definition or, without a body, a prototype."""

    CHILDREN = ("type", "parameters", "body")
    qualifiers: tuple[str, ...]
    type: TypeName
    name: str
    parameters: list[Variables]
    body: Block | None = None


@dataclass(slots=True, eq=False, repr=False)
class InterfaceBlock(Node):
    """A block such as `uniform Name { ... } instance;`."""

    CHILDREN = ("members", "instance")
    qualifiers: tuple[str, ...]
    name: str
    members: list[Variables]
    instance: Declarator | None


@dataclass(slots=True, eq=False, repr=False)
class Requalify(Node):
    """Qualifiers on their own, as in `invariant gl_Position;` and `layout(std140) uniform;`."""

    CHILDREN = ("names",)
    qualifiers: tuple[str, ...]
    names: list[Name]


@dataclass(slots=True, eq=False, repr=False)
class DefaultPrecision(Node):
    """A `precision` statement."""

    precision: str
    type_name: str


@dataclass(slots=True, eq=False, repr=False)
class Block(Node):
    """Statements in braces."""

    CHILDREN = ("statements",)
    statements: list[Node]


@dataclass(slots=True, eq=False, repr=False)
class Evaluate(Node):
    """An expression statement or, without an expression, an empty one."""

    CHILDREN = ("expression",)
    expression: Expression | None


@dataclass(slots=True, eq=False, repr=False)
class If(Node):
    """An `if` statement."""

    CHILDREN = ("condition", "then", "otherwise")
    condition: Expression
    then: Node
    otherwise: Node | None


@dataclass(slots=True, eq=False, repr=False)
class For(Node):
    """A `for` loop."""

    CHILDREN = ("start", "condition", "step", "body")
    start: Node
    condition: Expression | Variables | None
    step: Expression | None
    body: Node


@dataclass(slots=True, eq=False, repr=False)
class While(Node):
    """A `while` loop."""

    CHILDREN = ("condition", "body")
    condition: Expression | Variables
    body: Node


@dataclass(slots=True, eq=False, repr=False)
class Do(Node):
    """A `do ... while` loop."""

    CHILDREN = ("body", "condition")
    body: Node
    condition: Expression


@dataclass(slots=True, eq=False, repr=False)
class Switch(Node):
    """A `switch` statement."""

    CHILDREN = ("selector", "body")
    selector: Expression
    body: Block


@dataclass(slots=True, eq=False, repr=False)
class Case(Node):
    """A `case` label or, without a value, `default`."""

    CHILDREN = ("value",)
    value: Expression | None


@dataclass(slots=True, eq=False, repr=False)
class Jump(Node):
    """`return`, `break`, `continue` or `discard`."""

    CHILDREN = ("value",)
    keyword: str
    value: Expression | None = None


@dataclass(slots=True, eq=False, repr=False)
class OpaqueToken(Expression):
    """A token of an opaque expression."""

    text: str


@dataclass(slots=True, eq=False, repr=False)
class Opaque(Expression):
    """An expression that an open macro may change, kept as tokens. Only the optimiser makes one."""

    CHILDREN = ("tokens",)
    tokens: list[OpaqueToken | Name]
    is_open_ended: bool = False
    """Whether it has a macro outside all brackets, which may bring a `;` of its own."""


@dataclass(slots=True, eq=False, repr=False)
class OpenBranches(Node):
    """Statements from an undecided `#if` to its `#endif`. Only the optimiser makes one."""

    CHILDREN = ("branches",)
    lines: list[int]
    """The index, among the function's directives, of each branch's directive and of `#endif`."""
    branches: list[Block]
    is_exhaustive: bool = False
    """Whether it has an `#else`."""


Loop = For | While | Do
Simple = Expression | Evaluate | Variables | Jump
"""The nodes that contain no other statement."""
_Kind = TypeVar("_Kind", bound=Node)


def focus(node: Node) -> Extent:
    """The range to underline for a node: its name or keyword, or else all of it."""
    match node:
        case Name() | Call() | Field() | Declarator() | Function() | InterfaceBlock() | TypeName():
            word = node.name or "struct"
        case If() | For() | While() | Do() | Switch():
            word = type(node).__name__
        case _:
            return node.extent
    return node.offset, node.offset + len(word)


def children(node: Node) -> list[Node]:
    # Fast paths for by far the commonest nodes.
    if type(node) is Binary:
        return [node.left, node.right]
    if type(node) is Call and not node.sizes:
        return [*node.arguments]
    if type(node) is Field:
        return [node.base]
    nodes: list[Node] = []
    for name in node.CHILDREN:
        child = getattr(node, name)
        if type(child) is list:
            nodes += filter(None, child)
        elif child is not None:
            nodes.append(child)
    return nodes


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, in source order."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if type(node) is Binary:
            pending += node.right, node.left
        elif type(node) is Call and not node.sizes:
            pending += reversed(node.arguments)
        elif node.CHILDREN:
            pending += children(node)[::-1]


def walk_statements(node: Node) -> Iterator[Node]:
    """Like `walk`, in any order, but without entering expressions and simple statements."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, Simple):
            pending += children(node)


def depth(*nodes: Node) -> int:
    """The height of the tallest of some trees."""
    level, count = list(nodes), 0
    while level:
        level = [child for node in level if node.CHILDREN for child in children(node)]
        count += 1
    return count


def find(node: Node, kind: type[_Kind]) -> list[_Kind]:
    """The nodes of one kind in a tree, in source order."""
    return [inner for inner in walk(node) if isinstance(inner, kind)]


def copy(node: _Kind, copy_child: Callable[[Node], Node]) -> _Kind:
    """A node like this one, whose children are what `copy_child` returns for its children."""
    new = type(node)(*node._values(), extent=node.extent, offset=node.offset)
    for name in node.CHILDREN:
        child = getattr(node, name)
        if type(child) is list:
            setattr(new, name, [item and copy_child(item) for item in child])
        elif child is not None:
            setattr(new, name, copy_child(child))
    return new


def clone(node: _Kind) -> _Kind:
    """A copy of a whole tree."""
    clone_child: Callable[[Node], Node] = clone
    return copy(node, clone_child)


def map_children(node: Node, change: Callable[[Node], Node]) -> None:
    """Replace each child of `node`, in place, by what `change` returns for it."""
    for name in node.CHILDREN:
        child = getattr(node, name)
        if not child:
            continue
        if type(child) is list:
            child[:] = [item and change(item) for item in child]
        else:
            setattr(node, name, change(child))
