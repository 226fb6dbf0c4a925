"""Prints a tree as compact text, with only the parentheses that its shape needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from glslpack.syntax import tree
from glslpack.syntax.operators import ASSIGNMENT, COMMA, POSTFIX, PRECEDENCE, PREFIX, TERNARY
from glslpack.syntax.tokens import join_tokens

_DIRECTIVE_MARK = "#"


def to_text(*nodes: tree.Node) -> str:
    return join_tokens(to_tokens(*nodes))


def to_tokens(*nodes: tree.Node) -> list[str]:
    printer = _Printer()
    printer.put(*nodes)
    return printer.tokens


def directive_index(token: str) -> int | None:
    """For a printed token that stands for a directive of `OpenBranches`, the directive's index."""
    return int(token[1:]) if token[0] == _DIRECTIVE_MARK else None


def token_offsets(*nodes: tree.Node) -> list[int]:
    """For each token of `to_tokens`, the `offset` of the innermost node that it belongs to.

    A node that a rewrite made has offset 0. It takes the offset of its first descendant that has
    one or, failing that, of its parent.
    """
    printer = _OffsetPrinter()
    printer.put(*nodes)
    return printer.offsets


def precedence(node: tree.Expression) -> int:
    """How tightly the outermost operator of an expression binds."""
    if isinstance(node, tree.Binary):
        return PRECEDENCE[node.operator]
    if isinstance(node, tree.Unary):
        return POSTFIX if node.is_postfix else PREFIX
    if isinstance(node, tree.Assign | tree.Opaque):
        return ASSIGNMENT
    return TERNARY if isinstance(node, tree.Ternary) else POSTFIX


def _takes_else(node: tree.Node) -> bool:
    """Whether an `else` after this statement would attach to an `if` inside it."""
    if isinstance(node, tree.If):
        return node.otherwise is None or _takes_else(node.otherwise)
    return isinstance(node, tree.For | tree.While) and _takes_else(node.body)


class _Printer:
    def __init__(self) -> None:
        self.tokens: list[str] = []

    def put(self, *parts: str | tree.Node | None) -> None:
        for part in parts:
            if isinstance(part, str):
                if part:
                    self.tokens.append(part)
            elif isinstance(part, tree.Expression):
                self.expression(part, COMMA)
            elif part is not None:
                self.statement(part)

    def expression(self, node: tree.Expression, level: int) -> None:
        add = self.tokens.append
        if type(node) is tree.Name:
            return add(node.name)
        if type(node) is tree.Literal:
            return add(node.text)
        if type(node) is tree.Call:
            add(node.name)
            self.sizes(node.sizes)
            return self.items("(", node.arguments, ")")
        node_level = precedence(node)
        if node_level < level:
            return self.put("(", node, ")")
        match node:
            case tree.Binary():
                self.expression(node.left, node_level)
                add(node.operator)
                self.expression(node.right, node_level + 1)
            case tree.Field():
                self.base(node.base)
                self.tokens += ".", node.name
            case tree.Assign():
                self.expression(node.target, PREFIX)
                add(node.operator)
                self.expression(node.value, ASSIGNMENT)
            case tree.Unary(is_postfix=True):
                self.base(node.operand)
                add(node.operator)
            case tree.Unary():
                add(node.operator)
                self.expression(node.operand, PREFIX)
            case tree.Ternary():
                self.expression(node.condition, TERNARY + 1)
                self.put("?", node.then, ":")
                self.expression(node.otherwise, ASSIGNMENT)
            case tree.Index():
                self.base(node.base)
                self.put("[", node.index, "]")
            case tree.Length():
                self.base(node.base)
                self.put(".", "length", "(", ")")
            case tree.InitializerList():
                self.items("{", node.items, "}")
            case tree.Opaque():
                self.put(*node.tokens)
            case tree.OpaqueToken():
                add(node.text)

    def base(self, node: tree.Expression) -> None:
        if isinstance(node, tree.Literal):
            self.put("(", node, ")")
        else:
            self.expression(node, POSTFIX)

    def items(self, opening: str, items: Sequence[tree.Expression], closing: str) -> None:
        self.tokens.append(opening)
        for position, item in enumerate(items):
            if position:
                self.tokens.append(",")
            self.expression(item, ASSIGNMENT)
        self.tokens.append(closing)

    def sizes(self, sizes: Sequence[tree.Expression | None]) -> None:
        for size in sizes:
            self.put("[", size, "]")

    def type_name(self, node: tree.TypeName) -> None:
        if node.members is None:
            self.tokens.append(node.name)
        else:
            self.put("struct", node.name, "{", *node.members, "}")
        self.sizes(node.sizes)

    def declarator(self, node: tree.Declarator) -> None:
        self.put(node.name)
        self.sizes(node.sizes)
        if node.value:
            self.tokens.append("=")
            self.expression(node.value, ASSIGNMENT)

    def variables(self, node: tree.Variables) -> None:
        self.tokens += node.qualifiers
        self.type_name(node.type)
        for position, declarator in enumerate(node.declarators):
            if position:
                self.tokens.append(",")
            self.declarator(declarator)

    def condition(self, node: tree.Expression | tree.Variables | None) -> None:
        if isinstance(node, tree.Variables):
            self.variables(node)
        else:
            self.put(node)

    def function(self, node: tree.Function) -> None:
        self.put(*node.qualifiers)
        self.type_name(node.type)
        self.put(node.name, "(")
        for position, parameter in enumerate(node.parameters):
            self.put("," if position else "")
            self.variables(parameter)
        self.put(")", node.body or ";")

    def statement(self, node: tree.Node) -> None:
        match node:
            case tree.Evaluate():
                self.put(node.expression, ";")
            case tree.Variables():
                self.variables(node)
                self.put(";")
            case tree.Block():
                self.put("{", *node.statements, "}")
            case tree.Jump():
                self.put(node.keyword, node.value, ";")
            case tree.If(otherwise=None):
                self.put("if", "(", node.condition, ")", node.then)
            case tree.If():
                then = tree.Block([node.then]) if _takes_else(node.then) else node.then
                self.put("if", "(", node.condition, ")", then, "else", node.otherwise)
            case tree.For():
                self.put("for", "(", node.start)
                self.condition(node.condition)
                self.put(";", node.step, ")", node.body)
            case tree.While():
                self.put("while", "(")
                self.condition(node.condition)
                self.put(")", node.body)
            case tree.Do():
                self.put("do", node.body, "while", "(", node.condition, ")", ";")
            case tree.Switch():
                self.put("switch", "(", node.selector, ")", node.body)
            case tree.Case():
                self.put("case" if node.value else "default", node.value, ":")
            case tree.OpenBranches():
                for line, branch in zip(node.lines, node.branches, strict=False):
                    self.put(f"{_DIRECTIVE_MARK}{line}", *branch.statements)
                self.put(f"{_DIRECTIVE_MARK}{node.lines[-1]}")
            case tree.Function():
                self.function(node)
            case tree.DefaultPrecision():
                self.put("precision", node.precision, node.type_name, ";")
            case tree.InterfaceBlock():
                self.put(*node.qualifiers, node.name, "{", *node.members, "}")
                if node.instance:
                    self.declarator(node.instance)
                self.put(";")
            case tree.Requalify():
                self.put(*node.qualifiers)
                for position, name in enumerate(node.names):
                    self.put("," if position else "", name)
                self.put(";")


class _OffsetPrinter(_Printer):
    """A printer that also notes each token's offset. A subclass, so plain printing stays fast."""

    def __init__(self) -> None:
        super().__init__()
        self.offsets: list[int] = []
        self._offset = 0

    @contextmanager
    def _within(self, node: tree.Node) -> Iterator[None]:
        outer = self._offset
        self._switch_to(next((inner.offset for inner in tree.walk(node) if inner.offset), outer))
        yield
        self._switch_to(outer)

    def _switch_to(self, offset: int) -> None:
        self.offsets += [self._offset] * (len(self.tokens) - len(self.offsets))
        self._offset = offset

    def expression(self, node: tree.Expression, level: int) -> None:
        with self._within(node):
            super().expression(node, level)

    def type_name(self, node: tree.TypeName) -> None:
        with self._within(node):
            super().type_name(node)

    def declarator(self, node: tree.Declarator) -> None:
        with self._within(node):
            super().declarator(node)

    def variables(self, node: tree.Variables) -> None:
        with self._within(node):
            super().variables(node)

    def statement(self, node: tree.Node) -> None:
        with self._within(node):
            super().statement(node)
