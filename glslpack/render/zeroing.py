"""Writes zeros for what a shader leaves uninitialised, as WebGL does and OpenGL does not."""

from collections.abc import Iterator, Sequence, Set

from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.constants import constant_integer
from glslpack.semantics.resolver import analyse
from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.tokens import PRECISIONS
from glslpack.syntax.unit import Item, TranslationUnit

_MAX_DRAW_BUFFERS = 8
_MAX_ZERO_LENGTH = 100_000  # Characters; a larger array is left as it is.
_DRIVER_DIRECTIVES = ("version", "extension", "pragma", "error")


def zeroed_text(unit: TranslationUnit) -> str:
    """The preprocessed shader, with nothing uninitialised. Every line keeps its number."""
    lines: dict[int, str] = {}
    for item, text in zeroed_items(unit, unit.items).items():
        for number, line in enumerate(text.split("\n"), item.line):
            lines[number] = lines.get(number, "") + line
    for directive, number in unit.directives:
        if directive.name in _DRIVER_DIRECTIVES:
            lines[number] = f"#{directive.name} {directive.argument}"
    return "".join(lines.get(number + 1, "") + "\n" for number in range(max(lines, default=0)))


def zeroed_items(unit: TranslationUnit, items: Sequence[Item]) -> dict[Item, str]:
    """The text of each item, with zeros for its variables, `out` parameters and outputs."""
    texts = {item: item.declaration.text for item in items}
    at_start = _built_in_outputs(unit)
    analysis = analyse(unit, items)
    for item, node in analysis.trees.items():
        text, on_entry, insertions = texts[item], "", []
        for declarator, symbol, zero in _uninitialised(node, analysis):
            if "out" in symbol.qualifiers and symbol.is_global:
                at_start += f" {symbol.name} = {zero};"
            elif "out" in symbol.qualifiers:
                on_entry += f" {symbol.name} = {zero};"
            elif symbol.kind == "variable" and set(symbol.qualifiers) <= set(PRECISIONS):
                insertions.append((declarator.extent[1], f" = {zero}"))
        if isinstance(node, tree.Function) and node.body:
            after_brace = node.body.extent[0] + 1
            insertions.append((after_brace, at_start if node.name == "main" else on_entry))
        for offset, inserted in sorted(insertions, reverse=True):
            text = text[:offset] + inserted + text[offset:]
        texts[item] = text
    return texts


def frag_data_count(unit: TranslationUnit) -> int:
    """How many colours a shader without `out` variables writes."""
    analysis = analyse(unit, (i for i in unit.items if "gl_FragData" in i.declaration.names))
    indices = [
        constant_integer(each.index, analysis) or 0
        for node in analysis.trees.values()
        for each in tree.find(node, tree.Index)
        if each.base == tree.Name("gl_FragData")
    ]
    return 1 + max((index for index in indices if 0 <= index < _MAX_DRAW_BUFFERS), default=0)


def _built_in_outputs(unit: TranslationUnit) -> str:
    if "gl_FragData" in unit.names:
        return "".join(f" gl_FragData[{n}] = vec4(0);" for n in range(frag_data_count(unit)))
    return " gl_FragColor = vec4(0);" * ("gl_FragColor" in unit.names)


def _uninitialised(
    node: tree.Node, analysis: Analysis
) -> Iterator[tuple[tree.Declarator, Symbol, str]]:
    """Each declarator without a value, with its symbol and the zero of its type."""
    declarators = tree.find(node, tree.Declarator)
    declared = [(each, symbol) for each in declarators if (symbol := analysis.symbol_of(each))]
    hidden = {symbol.name for _, symbol in declared}
    for declarator, symbol in declared:
        if not declarator.value and (zero := _zero(symbol.type, hidden)):
            yield declarator, symbol, zero


def _zero(type: Type | None, hidden: Set[str]) -> str | None:
    """A zero of `type`; None if it has no constructor, or if a variable may hide that.

    ES 1.00 has none for arrays; such a shader is then drawn as desktop GLSL.
    """
    if type is None or not type.name or type.name in hidden:
        return None
    if type.sizes:
        element, count = _zero(type.element(), hidden), type.sizes[0]
        if not (element and count) or count * len(element) > _MAX_ZERO_LENGTH:
            return None
        return f"{type.name}[{count}]({', '.join([element] * count)})"
    if type.struct:
        members = [_zero(each, hidden) for each in type.struct.members.values()]
        return None if None in members else f"{type.name}({', '.join(filter(None, members))})"
    return f"{type.name}(0)" if type.scalar else None
