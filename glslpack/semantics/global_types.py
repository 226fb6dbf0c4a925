"""The types of expressions that are written at the top level of a shader."""

from functools import cached_property

from glslpack.semantics.reachability import reachable_items
from glslpack.semantics.resolver import Resolver
from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.macros import Expander, Macro, MacroError, parse_macro
from glslpack.syntax.parser import ParseError, parse_declaration, parse_expression
from glslpack.syntax.tokens import names_in
from glslpack.syntax.unit import TranslationUnit


class GlobalTypes:
    """Types expressions that may use any of a shader's macros and globals, in any order."""

    def __init__(self, unit: TranslationUnit) -> None:
        self._unit = unit

    @cached_property
    def _macros(self) -> dict[str, Macro]:
        defines = (each for each, _ in self._unit.directives if each.name == "define")
        return {macro.name: macro for each in defines if (macro := parse_macro(each.argument))}

    def expand(self, text: str) -> str:
        """`text` with each macro as it is last defined."""
        try:
            return Expander(self._macros).expand(text)
        except MacroError:
            return text

    def of(self, text: str) -> Type | None:
        """The type of an expression; None if it has none, or that cannot be told."""
        unit, text = self._unit, self.expand(text)
        try:
            expression = parse_expression(text)
        except ParseError:
            return None
        resolver = Resolver(unit.version, unit.stage)
        for item in reachable_items(unit, names_in(text), through_bodies=False):
            if node := parse_declaration(item.outward_text):
                resolver.resolve(node)
        resolver.resolve(expression)
        symbol = resolver.analysis.symbol_of(expression)
        if isinstance(expression, tree.Name) and symbol and symbol.kind != "variable":
            return None
        return resolver.analysis.type_of(expression)

    def of_names(self, text: str) -> dict[str, Type | None]:
        """The type of each global and macro in `text` that is made of numbers."""
        types = {name: self.of(name) for name in names_in(text)}
        return {name: type for name, type in types.items() if type and type.scalar}
