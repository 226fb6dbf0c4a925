"""What every rewrite is given: the shader's clear parts, and ways to ask about them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from glslpack.optimize.constancy import changes_if_folded, may_fold
from glslpack.optimize.parts import Part
from glslpack.optimize.placeholders import Placeholders
from glslpack.semantics.builtins import version_has_function
from glslpack.semantics.effects import EffectAnalysis
from glslpack.semantics.precision import PrecisionAnalysis
from glslpack.syntax import tree
from glslpack.syntax.language import Version
from glslpack.syntax.paths import Path


class PassContext:
    def __init__(self, parts: Sequence[Part], version: Version, placeholders: Placeholders) -> None:
        self.parts = parts
        self.version = version
        self._placeholders = placeholders
        self.precision = PrecisionAnalysis(version)
        self.hides_a_builtin = any(
            isinstance(key, str) and version_has_function(version, key)
            for part in parts
            for key in part.provides
            if part.nodes or part.code
        )
        """If so, code may not move: before that global, the name still means the built-in."""
        self.effects = EffectAnalysis({f.symbol: f for f in self.functions() if f.symbol})
        # Callees first, so that a long chain of calls needs no recursion.
        for function in self.functions():
            assert function.symbol is not None
            self.effects.of_function(function.symbol)

    def nodes(self) -> Iterator[tuple[Part, tree.Node]]:
        return ((part, node) for part in self.parts if part.is_clear for node in part.nodes)

    def functions(self) -> list[tree.Function]:
        return [node for _, node in self.nodes() if isinstance(node, tree.Function) and node.body]

    def local_like(self, symbol: tree.Symbol) -> tree.Symbol:
        """A new local variable of the same type and precision."""
        name = self._placeholders.fresh()
        return replace(
            symbol, name=name, kind="variable", is_global=False, parameters=(), definition=None
        )

    def can_substitute(self, value: tree.Expression, symbol: tree.Symbol, path: Path) -> bool:
        """Whether `value` acts the same as the variable or call of `symbol` that ends the path."""
        if value.type is None or value.type != symbol.type:
            return False
        if not self.precision.preserves_rounding(path, symbol, value):
            return False
        return symbol.is_constant or not (may_fold(value) and changes_if_folded(path, value))
