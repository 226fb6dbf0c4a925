"""Rewrites what glslang wrongly refuses in desktop GLSL, and in GLSL ES outside WebGL.

Each construct is replaced by one that means the same to a type checker, so that glslang still
judges everything around it. Only the copy that glslang is given changes.
"""

from collections.abc import Iterator

from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import table
from glslpack.semantics.constants import is_constant
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax import tree
from glslpack.syntax.origins import edit, lay_out
from glslpack.syntax.outline import Directive
from glslpack.syntax.phrases import PHRASES
from glslpack.syntax.tokens import TOKEN, find_token, names_in
from glslpack.syntax.unit import TranslationUnit, UnitItem

_Edit = tuple[UnitItem, int, int, str]


def with_workarounds(bundle: Bundle) -> str:
    """The bundle's text, rewritten where that is needed. Every line keeps its number."""
    unit = bundle.unit
    shader = ResolvedUnit(unit)
    edits = [*_constant_calls(shader), *_loop_ends(shader), *_subroutines(shader)]
    pastes = not unit.version.es and any("##" in define.argument for define, _ in unit.directives)
    if not (edits or pastes):
        return bundle.text
    by_item: dict[UnitItem, list[tuple[int, int, str]]] = {item: [] for item in shader.items}
    for item, start, end, new in edits:
        line_ends = "\n" * item.declaration.text.count("\n", start, end)
        by_item[item].append((start, end, new + line_ends))
    code = [(item.line, edit(item.declaration.text, own)[0]) for item, own in by_item.items()]
    return lay_out([*code, *_directives(unit), (bundle.text.count("\n"), "")])


def _constant_calls(shader: ResolvedUnit) -> Iterator[_Edit]:
    """Wraps constant calls that glslang cannot fold in `T(T[1](call).length())`.

    The length of an array is constant whatever it holds, and its elements are still checked.
    """
    unfolded = frozenset(table()["glslang"]["unfolded"].split())
    users = (item for item in shader.items if not unfolded.isdisjoint(item.declaration.names))
    for item, resolved in shader.parsed(filter(_may_need_constant, users)).items():
        for call in tree.find(resolved.nodes[0], tree.Call):
            type = resolved.analysis.type_of(call)
            if call.name in unfolded and type and is_constant(call, resolved.analysis):
                yield item, call.extent[0], call.extent[0], f"{type}({type}[1]("
                yield item, call.extent[1], call.extent[1], ").length())"


def _may_need_constant(item: UnitItem) -> bool:
    decl = item.declaration
    return not decl.function or "[" in decl.text or not decl.names.isdisjoint(("const", "case"))


def _loop_ends(shader: ResolvedUnit) -> Iterator[_Edit]:
    """Adds a `;` after a loop that is followed by a name which the loop's header declares.

    To see if an `else` follows, glslang reads the name after a loop within the loop's scope.
    """
    items = (
        item for item in shader.unit.items_with("if") if PHRASES["<reused-index>"](item.declaration)
    )
    for item, resolved in shader.parsed(items).items():
        text = item.declaration.text
        for loop in (node for node in resolved.walk() if isinstance(node, tree.For | tree.While)):
            rows = (row for row in tree.children(loop) if isinstance(row, tree.Variables))
            names = {declarator.name for row in rows for declarator in row.declarators}
            if (following := TOKEN.search(text, end := loop.extent[1])) and following[0] in names:
                yield item, end, end, ";"


def _subroutines(shader: ResolvedUnit) -> Iterator[_Edit]:
    """Turns each subroutine type into a function, and calls through a uniform into its calls."""
    if "subroutine" not in shader.unit.names or not _has_subroutines(shader.unit):
        return
    types: set[str] = set()
    uniforms: dict[str, str] = {}
    for item, node in ((each, node) for each in shader.items for node in shader.whole(each).nodes):
        text, (start, end) = item.declaration.text, node.extent
        word = next((q for q in getattr(node, "qualifiers", ()) if q.startswith("subroutine")), "")
        if isinstance(node, tree.Function) and word == "subroutine" and not node.body:
            types.add(node.name)
            result = " ".join(text[slice(*node.type.extent)].split())
            yield item, start, node.type.extent[0], ""
            yield item, end - 1, end, "{}" if result == "void" else f"{{ {result} r_; return r_; }}"
        elif isinstance(node, tree.Function) and word and types >= names_in(word) - {"subroutine"}:
            yield item, start, node.type.extent[0], ""
        elif isinstance(node, tree.Variables) and word and node.type.name in types:
            uniforms |= {declarator.name: node.type.name for declarator in node.declarators}
            yield item, start, tree.focus(node.type)[1], "uniform int"
        for call in (call for call in tree.find(node, tree.Call) if call.name in uniforms):
            after = max([call.offset, *(size.extent[1] for size in call.sizes if size)])
            opener, _ = find_token("(", text, (after, end)) or call.extent
            yield item, call.offset, call.offset, "("
            yield item, opener, opener, f", {uniforms[call.name]}"
            yield item, call.extent[1], call.extent[1], ")"


def _has_subroutines(unit: TranslationUnit) -> bool:
    is_extended = any(line.subject == "GL_ARB_shader_subroutine" for line, _ in unit.directives)
    return not unit.version.es and (unit.version.number >= 400 or is_extended)


def _directives(unit: TranslationUnit) -> Iterator[tuple[int, str]]:
    """Each directive's line and text. glslang cannot paste in an `#if`, so that becomes 0 or 1."""
    pastes = False
    for piece, line, *_, verdict in unit.pieces:
        if not isinstance(piece, Directive):
            continue
        text, blank = piece.text, "\n" * piece.text.count("\n")
        pastes |= piece.name == "define" and "##" in piece.argument
        if piece.name in ("if", "elif") and pastes and verdict is not None:
            text = f"#{piece.name} {int(verdict)}{blank}"
        elif (piece.name, piece.subject) == ("extension", "GL_ARB_shader_subroutine"):
            text = blank
        yield line, text.removesuffix("\n")
