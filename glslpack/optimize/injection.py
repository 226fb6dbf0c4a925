"""Keeps the unused code that a macro which the host injects may name."""

import itertools
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.parts import Partition, TopLevelPart
from glslpack.semantics.types import literal_type
from glslpack.syntax.declarations import split_declarations
from glslpack.syntax.operators import COMPARISONS
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import TOKEN, is_number

_CONSTANT = re.compile(r"\s*const\s+(?:\w+\s+)*(\w+)\s+\w+\s*=")


def with_named_values(assumptions: Assumptions, partition: Partition) -> Assumptions:
    """Keeps the macros and constants an open macro may be set to, as in `#define MODE MODE_B`.

    These are the names that start with the macro's name, its default, the names it is compared
    with, and the rest of their families.
    """
    macros = partition.open_macros | (assumptions.kept & partition.macro_names)
    if not macros:
        return assumptions
    families = _families(partition)
    values = {name for family in families for name in family}
    compared = values & {name for part in partition.parts for name in _compared_with(macros, part)}
    stems = {name.rpartition("_")[0] for name in compared} - {""}
    prefixes = tuple(f"{name}_".lower() for name in macros | stems)
    named = {name for name in values if name.lower().startswith(prefixes)}
    named.update(*(family for family in families if not compared.isdisjoint(family)))
    return replace(assumptions, named_values=frozenset(named))


def _families(partition: Partition) -> list[set[str]]:
    """The shader's own macros and constants, grouped into adjacent ones of one type."""

    def kind(part: TopLevelPart) -> str | None:
        if part.code:
            return (constant := _CONSTANT.match(part.code)) and f"const {constant[1]}"
        macro = part.macro
        if not (macro and macro.body and macro.name in partition.own_macros):
            return None
        if macro.parameters:
            return None
        first = next((token for token in macro.body if token not in "(-"), "")
        return str(literal_type(first)) if first and is_number(first) else "other"

    runs = (run for alike, run in itertools.groupby(partition.parts, kind) if alike)
    return [{name for part in run for name in _defined_by(part)} for run in runs]


def _defined_by(part: TopLevelPart) -> Sequence[str]:
    return split_declarations(part.code)[0].defines if part.code else [part.directives[0].subject]


def _compared_with(macros: Set[str], part: TopLevelPart) -> Iterator[str]:
    """The names that a part compares with one of the macros, or makes its default."""
    for piece in (piece for piece in part.pieces if not macros.isdisjoint(piece.names)):
        text = piece.argument if isinstance(piece, Directive) else piece.plain
        tokens = [token for token in TOKEN.findall(text) if token not in "()"]
        if isinstance(piece, Directive) and len(tokens) == 2 and tokens[0] in macros:
            yield tokens[1]
        switches = False
        for left, middle, right in zip(tokens, tokens[1:], tokens[2:], strict=False):
            switches |= left == "switch" and middle in macros
            if middle in COMPARISONS and (left in macros or right in macros):
                yield from (left, right)
            elif switches and left == "case":
                yield middle


def add_callback_candidates(partition: Partition, assumptions: Assumptions) -> None:
    """Makes each open macro that defaults to a function use all functions of that signature.

    A host may replace `#define TONEMAP reinhard` with the name of any of them.
    """
    callbacks = {
        part: name
        for part in partition.parts
        if (name := _default_callback(part, partition, assumptions))
    }
    functions = list(_signatures(partition.parts)) if callbacks else []
    for part, default in callbacks.items():
        wanted = {signature for name, signature in functions if name == default}
        part.uses.update(name for name, signature in functions if signature in wanted)


def _default_callback(
    part: TopLevelPart, partition: Partition, assumptions: Assumptions
) -> str | None:
    """The function that an open macro defaults to: `f` in `#define CALLBACK(x) f(x)`."""
    macro = part.macro
    if not (macro and macro.body) or macro.name in partition.own_macros:
        return None
    name, *rest = macro.body
    is_only_a_call = not rest or (
        (rest[0], rest[-1]) == ("(", ")")
        and all(token == "," or token.isidentifier() or token.isalnum() for token in rest[1:-1])
    )
    return name if is_only_a_call and assumptions.is_open(macro.name) else None


def _signatures(parts: Sequence[TopLevelPart]) -> Iterator[tuple[str, tuple[str, ...]]]:
    for declaration in (d for part in parts for d in split_declarations(part.code)):
        if declaration.function:
            # Sizes are left out, since one size can be spelled in many ways.
            parameters = (type.partition("[")[0] for type in declaration.parameter_types)
            yield declaration.function, (declaration.specifiers.type, *parameters)
