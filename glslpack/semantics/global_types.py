"""The types of expressions that are written at the top level of a shader."""

from glslpack.semantics.resolved import ResolvedUnit, value_type
from glslpack.semantics.types import Type
from glslpack.syntax.macros import Expander, MacroError
from glslpack.syntax.tokens import names_in
from glslpack.syntax.unit import TranslationUnit


class GlobalTypes:
    """Finds the types of expressions, which may use any of a shader's macros and globals."""

    def __init__(self, unit: TranslationUnit) -> None:
        self._shader = ResolvedUnit(unit)
        self._macros = {name: definitions[-1].macro for name, definitions in unit.macros.items()}

    def expand(self, text: str) -> str:
        """Expands the macros in `text`, each by its last definition."""
        try:
            return Expander(self._macros).expand(text)
        except MacroError:
            return text

    def of(self, text: str) -> Type | None:
        """The type of an expression; None if it has none, or that cannot be told."""
        return value_type(self._shader.expression(self.expand(text)))

    def of_names(self, text: str) -> dict[str, Type | None]:
        """The type of each global and macro in `text`, except for structs and opaque types."""
        types = {name: self.of(name) for name in names_in(text)}
        return {name: type for name, type in types.items() if type and type.scalar}
