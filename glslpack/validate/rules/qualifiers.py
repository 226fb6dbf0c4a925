"""Qualifiers, layouts and fragment outputs, where WebGL is stricter than glslang."""

from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic, Related
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.layouts import layout_qualifiers, read_layout
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.tokens import TOKEN, is_name, names_in
from glslpack.validate.places import Place, occurrences
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.declarations import (
    DeclarationRule,
    Finding,
    in_webgl,
    in_webgl_300,
    names_any,
)
from glslpack.validate.targets import Profile

# What Chromium has on a desktop. WebGL 2 promises 4 and 16.
MAX_DRAW_BUFFERS = 8
_MAX_ATTRIBUTES = 16

_DIRECTIONS = ("in", "out", "inout")
_INTERPOLATIONS = ("flat", "smooth", "centroid")
_STORAGE = ("uniform", "varying", "attribute", "in", "out", "const")
_QUALIFIERS = frozenset({*_DIRECTIONS, *_INTERPOLATIONS, *_STORAGE, "invariant", "layout"})


def _misuse(words: list[str], index: int) -> tuple[str, str] | None:
    """A message and its help, if the word at this index of a header is a misplaced qualifier."""
    before, word, after = words[index - 1] if index else "", words[index], words[index + 1 :][:2]
    starts_declaration = not index and len(after) == 2 and all(map(is_name, after))
    if word in _INTERPOLATIONS and starts_declaration and {"in", "out"}.isdisjoint(words):
        return "only inputs and outputs are interpolated", "add 'in' or 'out', or remove this word"
    follows_layout = before == ")" and "layout" in words[:index]
    if word == "layout" and (before in ("in", "out", "uniform") or follows_layout):
        help = "put all of it in one layout(...) at the start"
        return "a declaration has one layout(...), before 'in', 'out' or 'uniform'", help
    if word in _DIRECTIONS and before in _DIRECTIONS:
        help = "for both directions, write 'inout'"
        return "a declaration takes only one of 'in', 'out' and 'inout'", help
    if word in _STORAGE and words == [word, ";"]:
        return "this declares nothing", "add a type and a name, or remove it"
    if word == "invariant" and "," in after[1:]:
        help = "write one statement for each name"
        return "WebGL takes one name in an 'invariant' statement", help
    if (before, word) == ("invariant", "gl_FrontFacing"):
        return "gl_FrontFacing cannot be invariant", "remove this statement"
    return None


@DeclarationRule(in_webgl, if_declaration=names_any(*_QUALIFIERS)).on_tokens
def misused_qualifier(declaration: Declaration, profile: Profile) -> Iterator[Finding]:
    tokens = list(TOKEN.finditer(declaration.header))
    words = [token[0] for token in tokens]
    for index, word in enumerate(words):
        if (word in _QUALIFIERS or word == "gl_FrontFacing") and (found := _misuse(words, index)):
            yield Finding(tokens[index].span(), Code.QUALIFIER, *found)


def _is_input_or_output(declaration: Declaration) -> bool:
    return not declaration.function and not names_in(declaration.header).isdisjoint(("in", "out"))


@DeclarationRule(in_webgl_300, names_any("struct"), _is_input_or_output).on_tree
def boolean_varying(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    if not isinstance(node, tree.Variables) or {"in", "out"}.isdisjoint(node.qualifiers):
        return
    symbol = analysis.symbol_of(node.type)
    struct = symbol and symbol.type and symbol.type.struct
    if struct and any(each and each.scalar == "bool" for each in struct.members.values()):
        message = "an input or output cannot be a struct that holds a bool"
        yield Finding(node.type, Code.QUALIFIER, message, "pass it as an int or a float")


def both_outputs(context: RuleContext) -> Iterator[Diagnostic]:
    def uses(name: str) -> list[Place]:
        """An `invariant` statement, outside any function, is no use."""
        return [each for each in context.find(name) if each.item and each.item.declaration.function]

    if (data := uses("gl_FragData")) and (colour := uses("gl_FragColor")):
        yield data[0].diagnostic(
            Code.FRAGMENT_OUTPUT,
            "a shader cannot use both gl_FragData and gl_FragColor",
            related=(Related("gl_FragColor is used", colour[0].span),),
            help="write gl_FragData[0] for gl_FragColor",
        )


def unplaced_output(context: RuleContext) -> Iterator[Diagnostic]:
    if not context.profile.is_webgl_300 or context.profile.stage != "frag":
        return
    items = (item for item in context.items_with("out") if _is_input_or_output(item.declaration))
    outputs = {name: i for i in items for name in i.declaration.defines if name != "gl_FragDepth"}
    if len(outputs) < 2:
        return
    places = {name: occurrences(name, item, context.bundle)[0] for name, item in outputs.items()}
    for name, item in outputs.items():
        if "location" not in read_layout([item.declaration.text]).names:
            others = (place for other, place in places.items() if other != name)
            yield places[name].diagnostic(
                Code.FRAGMENT_OUTPUT,
                f"'{name}' needs a location, because the shader has several outputs",
                symbol=name,
                related=tuple(Related(f"'{each.text}' is declared", each.span) for each in others),
                help="declare each as 'layout(location = N) out ...', with its own N",
            )


def _may_take_high_location(declaration: Declaration) -> bool:
    text = declaration.text
    is_high = "layout" in text and (read_layout([text]).location or 0) >= MAX_DRAW_BUFFERS
    return (is_high or "[" in text) and _is_input_or_output(declaration)


@DeclarationRule(in_webgl_300, if_declaration=_may_take_high_location).on_tree
def location_range(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    direction, limit = (
        ("out", MAX_DRAW_BUFFERS) if profile.stage == "frag" else ("in", _MAX_ATTRIBUTES)
    )
    if not isinstance(node, tree.Variables) or direction not in node.qualifiers:
        return
    for each in node.declarators:
        symbol = analysis.symbol_of(each)
        sizes = symbol.type.sizes if symbol and symbol.type else ()
        if (read_layout(node.qualifiers).location or 0) + ((sizes and sizes[0]) or 1) > limit:
            message = f"'{each.name}' goes past location {limit - 1}, the last that browsers have"
            yield Finding(each, Code.LAYOUT, message, "use lower locations", symbol=each.name)


def layout_word(context: RuleContext) -> Iterator[Diagnostic]:
    for item in context.items_with("layout") if context.profile.is_webgl_300 else ():
        for word, _, offset in layout_qualifiers(item.declaration.text):
            if word in ("shared", "packed"):
                message, help = f"WebGL has no '{word}' layout", "write 'std140'"
            elif word != word.lower():
                message, help = f"'{word}' is not a layout qualifier", f"write '{word.lower()}'"
            elif word == "num_views" and context.profile.stage != "vert":
                message, help = "only a vertex shader can state 'num_views'", "remove it here"
            else:
                continue
            yield context.bundle.diagnostic_at(item, offset, Code.LAYOUT, message, help=help)
