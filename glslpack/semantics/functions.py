"""Finds the definitions of a shader's functions, for analyses that follow calls."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.builtins import function_kind
from glslpack.semantics.constants import is_constructor
from glslpack.semantics.effects import written_variables
from glslpack.semantics.resolved import ResolvedItem, ResolvedUnit
from glslpack.source.graph import reachable
from glslpack.syntax import tree
from glslpack.syntax.faults import Location
from glslpack.syntax.unit import UnitItem


class Definition(NamedTuple):
    """A function with its body."""

    item: UnitItem
    analysis: Analysis
    symbol: Symbol
    body: tree.Block

    @classmethod
    def of(cls, item: UnitItem, resolved: ResolvedItem) -> "Definition | None":
        """The function that a parsed item defines; None if it is something else."""
        node = resolved.nodes[0]
        if not (isinstance(node, tree.Function) and node.body):
            return None
        symbol = resolved.analysis.symbol_of(node)
        return cls(item, resolved.analysis, symbol, node.body) if symbol else None

    def location(self, node: tree.Node) -> Location:
        return self.item.location(tree.focus(node))


def definitions_in(parsed: Mapping[UnitItem, ResolvedItem]) -> list[Definition]:
    """The functions that some parsed items define."""
    return [*filter(None, map(Definition.of, parsed, parsed.values()))]


class Functions:
    """Finds a shader's functions, and parses one only when it is asked for."""

    def __init__(self, shader: ResolvedUnit) -> None:
        self._shader = shader
        self._is_pure: dict[UnitItem, bool] = {}

    def named(self, name: str) -> list[Definition]:
        """The overloads of a name that have a body without syntax errors."""
        return definitions_in(self._shader.parsed(self._shader.unit.definers.get(name, ())))

    def called_by(self, call: tree.Call, analysis: Analysis) -> list[Definition]:
        """The user's functions that a call may reach; several only if types are unclear."""
        signatures = {target.signature for target in analysis.targets_of(call)}
        return [found for found in self.named(call.name) if found.symbol.signature in signatures]

    def is_pure_call(self, call: tree.Call, analysis: Analysis) -> bool:
        """Whether a call of the user's function, with its arguments, has no side effects."""
        return not written_variables(call, analysis) and self._calls_are_pure(call, analysis)

    def _calls_are_pure(self, root: tree.Node, analysis: Analysis) -> bool:
        for call in tree.find(root, tree.Call):
            if is_constructor(call, analysis):
                continue
            if analysis.targets_of(call):
                callees = self.called_by(call, analysis)
                if not (callees and all(map(self._has_no_effect, callees))):
                    return False
            elif function_kind(call.name) in (None, "effect"):
                return False
        return True

    def _has_no_effect(self, function: Definition) -> bool:
        """Whether a function changes nothing but its locals and parameters."""
        item, analysis, _, body = function
        if item not in self._is_pure:
            self._is_pure[item] = False  # Ends a recursion.
            written = written_variables(body, analysis)
            acts = any(v.is_global or (v.type and v.type.is_reference) for v in written)
            is_local = not acts and "discard" not in item.declaration.names
            self._is_pure[item] = is_local and self._calls_are_pure(body, analysis)
        return self._is_pure[item]

    def leading_to(self, names: Iterable[str]) -> set[str]:
        """These names, and those of the functions that mention one, however indirectly."""
        users: dict[str, list[str]] = {}
        for declaration in (item.declaration for item in self._shader.items):
            for name in declaration.names if declaration.function else ():
                users.setdefault(name, []).append(declaration.function or "")
        return reachable(names, lambda name: users.get(name, ()))
