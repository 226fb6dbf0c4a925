"""Saves a declaration by reusing a variable that is no longer needed, or joining an earlier one."""

from dataclasses import dataclass, field

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import is_copyable, is_open_ended, movable_value
from glslpack.optimize.rewrites.declarations import Kind, kind_of, merge_neighbours
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.effects import may_write
from glslpack.syntax import tree

# How many recent variables are considered. It keeps the time linear in very long functions.
_CANDIDATES = 40


@dataclass
class _Visible:
    """What has been declared in the scopes around a statement."""

    variables: list[Symbol] = field(default_factory=list)
    declarations: dict[Kind, tree.Variables] = field(default_factory=dict)


def reuse_variables(function: tree.Function, context: PassContext) -> None:
    assert function.body
    parameters = context.function_symbol(function).parameters
    free = [p for p in parameters if p.name and not may_write(p) and "const" not in p.qualifiers]
    _VariableReuser(function.body, context).visit(function.body, _Visible(free))


class _VariableReuser:
    """Allocates variables as a compiler does registers, by when each is last used."""

    def __init__(self, body: tree.Block, context: PassContext) -> None:
        self._context = context
        self._names: dict[Symbol, list[tree.Name]] = {}
        self._clock = 0
        self._ends: dict[int, int] = {}
        self._declared: dict[Symbol, int] = {}
        self._last_use: dict[Symbol, int] = {}
        self._loops: list[tuple[int, set[Symbol]]] = []
        self._number_uses(body)

    def _number_uses(self, node: tree.Node) -> None:
        """Records each variable's last use. One from outside a loop lives until the loop ends."""
        self._clock += 1
        if isinstance(node, tree.Name):
            if (symbol := self._context.symbol_of(node)) and not symbol.is_global:
                self._names.setdefault(symbol, []).append(node)
                self._note_use(symbol)
            return
        if isinstance(node, tree.Loop):
            self._loops.append((self._clock, set()))
        for child in tree.children(node):
            self._number_uses(child)
        if isinstance(node, tree.Declarator) and (symbol := self._context.symbol_of(node)):
            self._ends[id(node)] = self._declared[symbol] = self._clock
        elif isinstance(node, tree.Loop):
            self._clock += 1
            for symbol in self._loops.pop()[1]:
                self._note_use(symbol)

    def _note_use(self, symbol: Symbol) -> None:
        self._last_use[symbol] = self._clock
        if self._loops and self._declared.get(symbol, 0) < self._loops[-1][0]:
            self._loops[-1][1].add(symbol)

    def visit(self, node: tree.Node, outer: _Visible) -> None:
        if not isinstance(node, tree.Block):
            inner = node.body.statements if isinstance(node, tree.Switch) else tree.children(node)
            for child in inner:
                if not isinstance(child, tree.Expression | tree.Variables):
                    self.visit(child, outer)
            return
        visible = _Visible(outer.variables[-_CANDIDATES:], dict(outer.declarations))
        statements: list[tree.Node] = []
        for statement in merge_neighbours(node.statements):
            if isinstance(statement, tree.Variables):
                statements += self._declare(statement, visible)
            else:
                self.visit(statement, visible)
                statements.append(statement)
        node.statements = merge_neighbours(statements)

    def _declare(self, node: tree.Variables, visible: _Visible) -> list[tree.Node]:
        kind = kind_of(node)
        symbols = list(filter(None, map(self._context.symbol_of, node.declarators)))
        if not kind or "const" in node.qualifiers or not all(is_copyable(s.type) for s in symbols):
            return [node]
        if is_open_ended(node):
            visible.variables += symbols
            return [node]
        earlier = visible.declarations.get(kind)
        plan = self._plan(node, visible)
        moved = [item for item in node.declarators if id(item) not in plan]
        # Without a value, a variable in a loop starts at zero each time in WebGL.
        can_move = earlier and all(map(movable_value, moved))
        if moved and not (can_move and len(",x") * len(moved) <= len(node.type.name[:5])):
            visible.declarations[kind] = node
            visible.variables += symbols
            return [node]
        statements: list[tree.Node] = []
        for declarator in node.declarators:
            symbol, value = self._context.symbol_of(declarator), declarator.value
            assert symbol and value
            if id(declarator) in plan:
                symbol = self._merge(symbol, plan[id(declarator)])
            elif earlier:
                earlier.declarators.append(self._context.declarator(symbol))
                visible.variables.append(symbol)
            statements.append(self._context.assignment(self._context.name_of(symbol), value))
        return statements

    def _plan(self, node: tree.Variables, visible: _Visible) -> dict[int, Symbol]:
        """For each declarator that can have one, the variable to reuse."""
        plan: dict[int, Symbol] = {}
        for declarator in node.declarators:
            symbol, now = self._context.symbol_of(declarator), self._ends[id(declarator)]
            if not (symbol and movable_value(declarator)):
                continue
            free = [
                other
                for other in visible.variables[-_CANDIDATES:]
                if (other.type, other.precision) == (symbol.type, symbol.precision)
                and self._last_use.get(other, 0) <= now
                and other not in plan.values()
            ]
            if free:
                # The one used last may be an operand, which allows a compound assignment.
                plan[id(declarator)] = max(free, key=lambda other: self._last_use.get(other, 0))
        return plan

    def _merge(self, symbol: Symbol, reused: Symbol) -> Symbol:
        for name in self._names.get(symbol, ()):
            self._context.bind(name, reused)
        self._last_use[reused] = max(self._last_use.get(s, 0) for s in (symbol, reused))
        return reused
