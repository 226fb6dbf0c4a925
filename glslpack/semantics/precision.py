"""The precision at which GLSL ES evaluates an expression."""

import math
import struct
from collections.abc import Iterable

from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.builtins import function_kind
from glslpack.semantics.constants import is_constant, is_constructor
from glslpack.semantics.overloads import builtin_targets
from glslpack.syntax import tree
from glslpack.syntax.paths import Path, steps_up
from glslpack.syntax.qualifiers import PRECISIONS

# A set of precisions, of which the highest applies. Some may be known only to the driver.
# It is empty for literals, which take the precision of whatever uses them.
Precision = frozenset[str]

NONE: Precision = frozenset()
_SHORT_ARRAY = 32
_HIGH = frozenset({"highp"})


def declared(name: str | None) -> Precision:
    """The precision that a qualifier states."""
    return frozenset({name}) if name else NONE


def highest(precisions: Iterable[Precision]) -> Precision:
    names = NONE.union(*precisions)
    return _HIGH if "highp" in names else names - {"lowp"} or names


def covers(higher: Precision, lower: Precision) -> bool:
    """Whether `higher` is certainly at least as precise as `lower`."""
    return highest([higher, lower]) == higher


def is_long_array(node: tree.Node) -> bool:
    """Whether a node constructs an array so long that comparing all its elements would be slow."""
    return isinstance(node, tree.Call) and bool(node.sizes) and len(node.arguments) > _SHORT_ARRAY


class PrecisionAnalysis:
    """Finds the precision of resolved expressions. In desktop GLSL no expression has one."""

    def __init__(self, analysis: Analysis) -> None:
        self._is_es = analysis.library.profile.version.es
        self._analysis = analysis
        self._constant_arrays: dict[int, bool] = {}

    def of(self, node: tree.Node, without: Symbol | None = None) -> Precision:
        """The precision of an expression, ignoring that of the variable `without`."""
        if not self._is_es or isinstance(node, tree.Literal | tree.Length):
            return NONE
        assert isinstance(node, tree.Expression)
        analysis = self._analysis
        if (type := analysis.type_of(node)) and (type.scalar == "bool" or type.struct):
            return NONE
        match node:
            case tree.Name():
                if symbol := analysis.variable_of(node):
                    return NONE if symbol is without else declared(symbol.precision)
                return _HIGH
            case tree.Field() if (base := analysis.type_of(node.base)) and base.struct:
                member = base.struct.members.get(node.name)
                return declared(member.precision if member else None)
            case tree.Assign():
                return self.of(node.target, without)
            case tree.Call():
                if len(targets := analysis.targets_of(node)) == 1:
                    return declared(targets[0].precision)
                if targets or function_kind(node.name) == "effect":
                    return declared(f"unknown {id(node)}")
                arguments = [*map(analysis.type_of, node.arguments)]
                overloads = builtin_targets(node.name, arguments, analysis.library)
                if overloads and overloads[0].precision:
                    return declared(overloads[0].precision)
        result = NONE
        for operand in self._deciding_operands(node):
            if (result := highest([result, self.of(operand, without)])) == _HIGH:
                break
        return result

    def qualifier_of(self, node: tree.Node) -> str | None:
        """The precision of an expression as a qualifier; None if it has none, or is not known."""
        names = self.of(node)
        return next((name for name in PRECISIONS if names == {name}), None)

    def preserves_rounding(self, path: Path, variable: Symbol, value: tree.Expression) -> bool:
        """Whether rounding is unchanged if `value` replaces the variable or call ending `path`."""
        old, new = declared(variable.precision), self.of(value)
        if not covers(old, new):
            return False
        is_float = variable.type is not None and variable.type.scalar == "float"
        # A store below highp may round the value. Only an operation at that precision does so too.
        is_rounded = is_float and old not in (NONE, _HIGH) and not variable.is_constant
        if new == old and not is_rounded:
            return True
        is_exact = not is_rounded or new not in (NONE, old) or self._fits_16_bits(value)
        is_folded = new == NONE and not is_rounded and is_constant(value, self._analysis)
        replaced = variable if isinstance(path[-1], tree.Name) else None
        for parent, child in steps_up(path):
            if is_long_array(parent):
                is_folded = is_folded and self._is_constant_array(parent)
                if is_folded:
                    continue
                return new == old
            operands = self._deciding_operands(parent)
            if not any(child is operand for operand in operands):
                return is_exact or new == old or self._stored_as(parent, child) == old
            others = [operand for operand in operands if operand is not child]
            around = highest(self.of(other, replaced) for other in others)
            only_selects = isinstance(parent, tree.Field | tree.Index | tree.Unary)
            if covers(around, old):
                return is_exact or around == old
            if new == old and not only_selects:
                return True
            # The compiler folds constants at full precision, and a swizzle computes nothing.
            is_folded = is_folded and all(
                sibling is child or is_constant(sibling, self._analysis, frozenset([variable]))
                for sibling in tree.children(parent)
            )
            is_choice = isinstance(parent, tree.Ternary) and around == new
            if not (is_folded or only_selects or is_choice):
                return False
        return is_exact or new == old

    def _is_constant_array(self, node: tree.Node) -> bool:
        if id(node) not in self._constant_arrays:
            self._constant_arrays[id(node)] = is_constant(node, self._analysis)
        return self._constant_arrays[id(node)]

    def _stored_as(self, parent: tree.Node, child: tree.Node) -> Precision:
        """The precision of the variable or parameter in which `parent` stores `child`."""
        match parent:
            case tree.Assign():
                return self.of(parent.target)
            case tree.Declarator() if symbol := self._analysis.symbol_of(parent):
                return declared(symbol.precision)
            case tree.Call() if len(targets := self._analysis.targets_of(parent)) == 1:
                pairs = zip(targets[0].parameters, parent.arguments, strict=False)
                return highest(declared(slot.precision) for slot, given in pairs if given is child)
        return NONE

    def _fits_16_bits(self, value: tree.Expression) -> bool:
        if isinstance(value, tree.Literal):
            number = float(value.text) if value.text.replace(".", "").isdigit() else math.inf
            return number <= 1024 and struct.unpack("e", struct.pack("e", number)) == (number,)
        only_arranges = isinstance(value, tree.Unary) or (
            isinstance(value, tree.Call) and is_constructor(value, self._analysis)
        )
        operands = (child for child in tree.children(value) if isinstance(child, tree.Expression))
        return only_arranges and all(map(self._fits_16_bits, operands))

    def _deciding_operands(self, node: tree.Node) -> list[tree.Expression]:
        """The children whose precision sets that of the node's own operation."""
        match node:
            case tree.Binary(operator=","):
                return [node.right]
            case tree.Binary(operator="<<" | ">>"):
                return [node.left]
            case tree.Binary():
                return [node.left, node.right]
            case tree.Call() if not self._analysis.targets_of(node):
                is_lookup = function_kind(node.name) == "lookup"
                # A bit field's offset and width do not affect the result's precision.
                count = -2 if node.name in ("bitfieldExtract", "bitfieldInsert") else None
                return node.arguments[: 1 if is_lookup else count]
            case tree.Field() | tree.Index():
                return [node.base]
            case tree.Unary():
                return [node.operand]
            case tree.Ternary():
                return [node.then, node.otherwise]
            case tree.Assign():
                is_arithmetic = node.operator not in ("=", "<<=", ">>=")
                return [node.target, node.value] if is_arithmetic else [node.target]
        return []
