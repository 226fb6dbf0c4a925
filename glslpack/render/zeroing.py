"""Writes zeros for what a shader leaves uninitialised, as WebGL does and OpenGL does not."""

from collections.abc import Iterator, Sequence, Set

from glslpack.render.desktop import rename_overloads
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.semantics.resources import frag_data_count
from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.origins import edit, lay_out
from glslpack.syntax.unit import TranslationUnit, UnitItem

_MAX_ZERO_LENGTH = 100_000  # Characters; a larger array is zeroed by a loop.
_DRIVER_DIRECTIVES = ("version", "extension", "pragma", "error")

_Edit = tuple[int, int, str]


def zeroed_text(unit: TranslationUnit) -> str:
    """The preprocessed shader, with nothing uninitialised. Every line keeps its number."""
    code = [(item.line, text) for item, text in zeroed_items(unit, unit.items)[0].items()]
    kept = [(line, d) for d, line in unit.directives if d.name in _DRIVER_DIRECTIVES]
    return lay_out([*code, *((line, f"#{d.name} {d.argument}") for line, d in kept)])


def zeroed_items(
    unit: TranslationUnit, items: Sequence[UnitItem]
) -> tuple[dict[UnitItem, str], str]:
    """The text of each item, with zeros for its variables, `out` parameters and outputs.

    Also returns the statements that zero the globals, which are put at the start of any `main`.
    """
    texts = {item: item.declaration.text for item in items}
    zeroer = _Zeroer(unit)
    for item, resolved in ResolvedUnit(unit).parsed(items).items():
        node, analysis = resolved.nodes[0], resolved.analysis
        edits = [*zeroer.edits(node, analysis, texts[item]), *rename_overloads(node, analysis)]
        if isinstance(node, tree.Function) and node.body and node.name == "main":
            start = _built_in_outputs(unit) + zeroer.at_start
            edits.insert(0, _insertion(node.body.extent[0] + 1, start))
        texts[item] = edit(texts[item], edits)[0]
    return texts, zeroer.at_start


class _Zeroer:
    """Finds the edits for each declaration, and gathers the statements that `main` starts with."""

    def __init__(self, unit: TranslationUnit) -> None:
        self._outputs = {"out", "varying"} if unit.stage == "vert" else {"out"}
        self.at_start = ""

    def edits(self, node: tree.Node, analysis: Analysis, text: str) -> Iterator[_Edit]:
        """The edits for one top-level declaration, whose text is `text`."""
        declared = [
            (variables, declarator, symbol)
            for variables in tree.find(node, tree.Variables)
            for declarator in variables.declarators
            if (symbol := analysis.symbol_of(declarator))
        ]
        hidden = {symbol.name for *_, symbol in declared}
        loops = {id(loop.start): loop for loop in tree.find(node, tree.For)}
        in_blocks = {id(stmt) for block in tree.find(node, tree.Block) for stmt in block.statements}
        hoisted: dict[int, tree.For] = {}
        for variables, declarator, symbol in declared:
            if declarator.value or not (
                symbol.is_private or self._outputs.intersection(symbol.qualifiers)
            ):
                continue
            if symbol.is_private and (zero := _zero(symbol.type, hidden)):
                yield _insertion(declarator.extent[1], f" = {zero}")
                continue
            statements = _assignments(symbol.name, symbol.type)
            if symbol.is_global:
                self.at_start += statements
            elif symbol.kind == "parameter" and isinstance(node, tree.Function) and node.body:
                yield _insertion(node.body.extent[0] + 1, statements)
            elif id(variables) in in_blocks or id(variables) in loops:
                yield _after(declarator, variables, text, statements)
                if loop := loops.get(id(variables)):
                    hoisted[id(loop)] = loop
        for loop in hoisted.values():
            yield from _hoisted_start(loop, text)


def _insertion(offset: int, text: str) -> _Edit:
    return offset, offset, text


def _after(declarator: tree.Declarator, node: tree.Variables, text: str, code: str) -> _Edit:
    """Puts statements after a declarator, and before any initialiser that could use it."""
    later = [other for other in node.declarators if other.offset > declarator.offset]
    if not (any(other.value for other in later) and node.type.name):
        return _insertion(text.index(";", node.declarators[-1].extent[1]) + 1, code)
    type = node.type.name if node.type.members else text[slice(*node.type.extent)]
    comma = text.index(",", declarator.extent[1])
    return comma, comma + 1, " ".join([";", code, *node.qualifiers, *type.split(), ""])


def _hoisted_start(loop: tree.For, text: str) -> Iterator[_Edit]:
    """Turns `for (START; ...) BODY` into `{ START; for (; ...) BODY }`."""
    assert isinstance(loop.start, tree.Variables)
    head = loop.offset, text.index("(", loop.offset) + 1
    yield *head, "{" + "\n" * text.count("\n", *head)
    start_end = text.index(";", loop.start.declarators[-1].extent[1]) + 1
    yield _insertion(start_end, " for (;")
    yield _insertion(loop.extent[1], "}")


def _built_in_outputs(unit: TranslationUnit) -> str:
    if unit.stage == "vert":
        return " gl_Position = vec4(0);" + " gl_PointSize = 1.0;" * ("gl_PointSize" in unit.names)
    if "gl_FragData" in unit.names:
        return "".join(f" gl_FragData[{n}] = vec4(0);" for n in range(frag_data_count(unit)))
    return " gl_FragColor = vec4(0);" * ("gl_FragColor" in unit.names)


def _assignments(place: str, type: Type | None) -> str:
    """Statements that zero a variable. They need neither its size nor the name of its type."""
    if type is None:
        return ""
    if type.sizes:
        index, count = f"glslpack_i{place.count('[')}", type.sizes[0] or f"{place}.length()"
        body = _assignments(f"{place}[{index}]", type.element())
        return f" for (int {index} = 0; {index} < {count}; {index}++) {{{body} }}"
    if type.struct:
        members = type.struct.members.items()
        return "".join(_assignments(f"{place}.{name}", member.type) for name, member in members)
    return f" {place} = {type.name}(0);" if type.scalar else ""


def _zero(type: Type | None, hidden: Set[str]) -> str | None:
    """A zero of `type` as an expression; None if none can be written, or only a huge one.

    ES 1.00 has no array constructors; such a shader is then drawn as desktop GLSL.
    """
    if type is None or not type.name or type.name in hidden:
        return None
    if type.sizes:
        element, count = _zero(type.element(), hidden), type.sizes[0]
        if not (element and count) or count * len(element) > _MAX_ZERO_LENGTH:
            return None
        return f"{type.name}[{count}]({', '.join([element] * count)})"
    if type.struct:
        members = [_zero(member, hidden) for member in type.struct.types]
        return None if None in members else f"{type.name}({', '.join(filter(None, members))})"
    return f"{type.name}(0)" if type.scalar else None
