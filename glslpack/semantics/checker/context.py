"""What a check is given, and the wording that several checks share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from glslpack.diagnostics import Code
from glslpack.semantics.checker.binder import Binder
from glslpack.semantics.checker.faults import Edit, Finding
from glslpack.semantics.constants import is_constant
from glslpack.semantics.types import FLOAT, INT, UINT, Type
from glslpack.syntax import tree
from glslpack.syntax.language import ES_100
from glslpack.syntax.tokens import integer_value

Findings = Iterator[Finding]
"""What a check yields. Only the first counts, so a check may go on as if all were well."""

USE_300 = "use '#version 300 es'"
_Node = TypeVar("_Node", bound=tree.Node)


@dataclass(eq=False)
class CheckContext:
    """A resolved declaration, and the place in it that is being checked."""

    text: str
    binder: Binder
    parents: list[tree.Node] = field(default_factory=list)
    """The nodes around the one that is being checked, outermost first."""

    def __post_init__(self) -> None:
        self.library, self.analysis = self.binder.library, self.binder.analysis
        self.is_100, self.stage = self.library.version == ES_100, self.library.stage
        self.type_of, self.symbol_of = self.analysis.type_of, self.analysis.symbol_of

    @property
    def parent(self) -> tree.Node | None:
        return self.parents[-1] if self.parents else None

    def enclosing(self, kind: type[_Node]) -> _Node | None:
        """The innermost node of a kind around the one that is being checked."""
        return next((each for each in reversed(self.parents) if isinstance(each, kind)), None)

    def find(self, word: str, node: tree.Node) -> tuple[int, int]:
        """The range of a word or sign in a node's text."""
        start = self.text.find(word, *node.extent)
        return (start, start + len(word)) if start >= 0 else node.extent

    def varying_part(self, node: tree.Node) -> tree.Node | None:
        """The innermost part of an expression that keeps it from being constant."""
        # An array's length is constant even if the array is not.
        for child in () if isinstance(node, tree.Length) else tree.children(node):
            if found := self.varying_part(child):
                return found
        if isinstance(node, tree.Binary) and node.operator == ",":
            return None if self.is_100 else node
        is_plain = isinstance(node, tree.Binary | tree.Ternary | tree.Field | tree.Index)
        return None if is_plain or is_constant(node, self.analysis) else node

    def not_constant(self, node: tree.Expression, what: str, help: str) -> Findings:
        """An error unless the expression is constant. `what` is the start of its sentence."""
        if self.type_of(node) and (part := self.varying_part(node)):
            yield needs_constant(part, what, help)

    def mismatch(self, node: tree.Expression, wanted: Type, message: str = "") -> Finding:
        """The error for an expression that should have another type."""
        given = self.type_of(node)
        help, edit = f"make it {article(wanted)}", literal_edit(node, wanted)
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
        return Finding(node.extent, Code.TYPE_MISMATCH, message, help, edit=edit)


def needs_constant(part: tree.Node, what: str, help: str) -> Finding:
    """The error for the part of an expression that keeps it from being constant."""
    name = part.name if isinstance(part, tree.Name | tree.Call) else None
    named = f"'{name}'" if name else "this"
    return Finding(part, Code.NOT_CONSTANT, f"{what}, and {named} is not one", help, name)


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


def article(type: Type) -> str:
    return f"{'an' if type.name[:1] == 'i' else 'a'} {type}"


def is_integer(type: Type) -> bool:
    return type in (INT, UINT)


def is_sampler(type: Type) -> bool:
    return "sampler" in type.name and not type.struct


def is_block(type: Type | None) -> bool:
    return bool(type and type.struct and type.struct.is_block)


def holds_sampler(type: Type) -> bool:
    return any(map(is_sampler, type.within()))


def holds_array(type: Type) -> bool:
    return any(each.sizes for each in type.within())
