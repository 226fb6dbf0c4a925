"""What every rewrite is given: the shader's rewritable parts, and ways to ask about them."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.constancy import changes_if_folded, may_fold
from glslpack.optimize.editing import MAX_DEPTH, NodeFactory, full_expressions
from glslpack.optimize.parts import TopLevelPart
from glslpack.optimize.placeholders import Placeholders
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.builtins import version_has_function
from glslpack.semantics.effects import EffectAnalysis
from glslpack.semantics.precision import PrecisionAnalysis
from glslpack.syntax import tree
from glslpack.syntax.paths import Path


class PassContext(NodeFactory):
    """The parts being rewritten, with their types, symbols, effects and precisions."""

    def __init__(
        self,
        parts: Sequence[TopLevelPart],
        assumptions: Assumptions,
        analysis: Analysis,
        placeholders: Placeholders,
        macro_names: Set[str],
    ) -> None:
        super().__init__(analysis)
        self.parts = parts
        self.assumptions = assumptions
        self._placeholders = placeholders
        self.macro_names = macro_names
        """The names that may be macros in the output. A rewrite must not bring one in."""
        self.may_spell_swizzles = not any(set(name) <= set("xyzw") for name in macro_names)
        self.simplified: set[int] = set()
        """The ids of the expressions that no rule can shorten until something in them changes."""
        self.precision = PrecisionAnalysis(analysis)
        self.hides_a_builtin = any(
            version_has_function(assumptions.version, name)
            for part in parts
            for name in part.provided_names
            if part.nodes or part.code
        )
        """Whether a global has a built-in's name. Code may then not move past it."""
        bodies = {self.function_symbol(function): function for function in self.functions()}
        self.effects = EffectAnalysis(analysis, bodies)
        # Callees first, so that a long chain of calls needs no recursion.
        for symbol in bodies:
            self.effects.of_function(symbol)
        # No rewrite adds a race, so a shader without one need not be checked again.
        expressions = (full for _, node in self.nodes() for full in full_expressions(node))
        self._has_races = any(map(self.effects.has_race, expressions))

    def nodes(self) -> Iterator[tuple[TopLevelPart, tree.Node]]:
        """The top-level nodes of the rewritable parts, each with its part."""
        return ((part, node) for part in self.parts if part.is_rewritable for node in part.nodes)

    def functions(self) -> list[tree.Function]:
        return [node for _, node in self.nodes() if isinstance(node, tree.Function) and node.body]

    def function_symbol(self, function: tree.Function) -> Symbol:
        """The symbol of a function, with its result and parameters."""
        symbol = self.symbol_of(function)
        assert symbol is not None
        return symbol

    def local_like(self, symbol: Symbol) -> Symbol:
        """A new local variable of the same type and precision."""
        name = self._placeholders.fresh()
        return replace(symbol, name=name, kind="variable", is_global=False, parameters=())

    def mark_changed(self, path: Path) -> None:
        """Notes a change at the end of a path, so that the rules visit its ancestors again."""
        self.simplified.difference_update(map(id, path[:-1]))

    def racy_expressions(self, root: tree.Node) -> list[tree.Expression]:
        """The full expressions under a node whose result depends on the order of evaluation.

        They must keep their form: `vec2(now(), advance())` and `vec2(t, advance())` differ, even
        if `now` only returns `t`.
        """
        expressions = full_expressions(root) if self._has_races else ()
        return list(filter(self.effects.has_race, expressions))

    def is_in_race(self, path: Path) -> bool:
        """Whether a path ends within a racy expression."""
        outermost = next(node for node in path if isinstance(node, tree.Expression))
        return bool(self.racy_expressions(outermost))

    def can_substitute(self, value: tree.Expression, symbol: Symbol, path: Path) -> bool:
        """Whether `value` acts the same as the variable or call of `symbol` that ends the path."""
        if symbol.type is None or self.type_of(value) != symbol.type:
            return False
        if self.is_in_race(path) or (value.CHILDREN and len(path) + tree.depth(value) > MAX_DEPTH):
            return False
        if not self.precision.preserves_rounding(path, symbol, value):
            return False
        return symbol.is_constant or not (
            may_fold(value, self.analysis) and changes_if_folded(path, self.analysis, value)
        )
