"""Inputs, outputs, uniform blocks, `invariant` and `layout(...)`."""

from glslpack.diagnostics import Code
from glslpack.semantics.checker.context import USE_300, CheckContext, Findings, article
from glslpack.semantics.checker.declarations import array_sizes
from glslpack.semantics.checker.faults import Finding
from glslpack.semantics.checker.names import declared_name, needs_300
from glslpack.semantics.checker.qualifiers import INTERPOLATIONS, Qualified, misplaced, words_of
from glslpack.semantics.layouts import layout_qualifiers
from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.tokens import TOKEN, integer_value, split_at_commas

_VERTEX_INPUT, _VARYING, _OUTPUT = "a vertex input", "a varying", "a fragment output"
_MATRIX_ORDERS = ("row_major", "column_major")
_DEPTHS = ("depth_any", "depth_greater", "depth_less")
_NUMBERED = ("location", "num_views")
_INVARIANT_INPUTS = ("gl_FragCoord", "gl_PointCoord")

_INSTEAD_OF_LAYOUT = {
    "location": "remove it: varyings are matched by name, and uniforms found by getUniformLocation",
    "binding": "remove it, and call uniform1i for a sampler, or uniformBlockBinding for a block",
}


def _role(words: tuple[str, ...], stage: str) -> str | None:
    """What a global with these qualifiers is to its stage."""
    if "attribute" in words or ("in" in words and stage == "vert"):
        return _VERTEX_INPUT
    if "out" in words and stage == "frag":
        return _OUTPUT
    return None if {"varying", "in", "out"}.isdisjoint(words) else _VARYING


def input_or_output(node: tree.Variables, context: CheckContext) -> Findings:
    if context.parent:
        return
    words, role = node.qualifiers, _role(node.qualifiers, context.stage)
    if "attribute" in words and context.stage != "vert":
        message = "only a vertex shader has attributes"
        yield misplaced("attribute", node, context, message, "pass it on as a 'varying'")
    for word in INTERPOLATIONS.intersection(words) if role != _VARYING else ():
        message = f"only what passes between the stages can be '{word}'"
        yield misplaced(word, node, context, message, "remove this word")
    if "invariant" in words and not _may_be_invariant(words, context):
        yield misplaced(
            "invariant", node, context, "only an output can be invariant", "remove this word"
        )
    for each in node.declarators:
        symbol = context.symbol_of(each)
        if role and symbol and symbol.type:
            if help := _unfit_type(symbol.type, role, context.is_100):
                message = f"{role} cannot be {article(symbol.type)}"
                yield Finding(each, Code.QUALIFIER, message, help, each.name)
            is_whole = any(part.scalar in ("int", "uint") for part in symbol.type.within())
            if is_whole and role == _VARYING and "flat" not in words:
                message = f"'{each.name}' holds integers, which cannot be interpolated"
                yield Finding(each, Code.QUALIFIER, message, "declare it 'flat'", each.name)


def _unfit_type(type: Type, role: str, is_100: bool) -> str | None:
    """What to do, if an input or output cannot have this type."""
    if type.sizes and role == _VERTEX_INPUT:
        return "declare one input for each element"
    if is_100:
        return None if type.scalar == "float" else f"pass floats, or {USE_300}"
    if type.struct:
        is_flat = not any(
            each and (each.sizes or each.struct) for each in type.struct.members.values()
        )
        return (
            None if role == _VARYING and is_flat and not type.sizes else "declare each member alone"
        )
    if type.columns > 1 and role == _OUTPUT:
        return "declare one output for each column"
    return "pass it as an int or a float" if type.scalar == "bool" else None


def _may_be_invariant(words: tuple[str, ...], context: CheckContext) -> bool:
    return "out" in words or (context.is_100 and "varying" in words)


def requalification(node: tree.Requalify, context: CheckContext) -> Findings:
    words = words_of(node)
    if context.parent:
        yield misplaced(
            words[0],
            node,
            context,
            f"'{words[0]}' cannot stand in a function",
            "move it to the top level",
        )
    if not node.names:
        if "layout" not in words or not {"uniform", "in"}.intersection(words):
            yield Finding(node, Code.QUALIFIER, "this declares nothing", "add a type and a name")
    elif words != ["invariant"]:
        message = f"expected a type and a name, and found only '{node.names[0].name}'"
        yield Finding(node.names[0], Code.SYNTAX, message, "add the one that is missing")
    for name in node.names:
        symbol = context.symbol_of(name)
        is_special = context.is_100 and name.name in _INVARIANT_INPUTS
        if symbol and not (is_special or _may_be_invariant(symbol.qualifiers, context)):
            message = f"'{name.name}' is no output, so it cannot be invariant"
            yield Finding(name, Code.QUALIFIER, message, "remove this statement", name.name)


def block(node: tree.InterfaceBlock, context: CheckContext) -> Findings:
    if context.is_100:
        yield needs_300(node, "uniform blocks", "declare each member as a uniform")
    if context.parent or "uniform" not in node.qualifiers:
        message = "a block must be a uniform, at the top level"
        yield Finding(node, Code.QUALIFIER, message, "declare each member alone")
    if not node.members:
        yield Finding(node, Code.SYNTAX, "a block needs a member", "add one")
    yield from declared_name(node, context)
    if instance := node.instance:
        yield from declared_name(instance, context)
        yield from array_sizes(instance.sizes, context)
        if instance.value or None in instance.sizes:
            message = "a block takes no value, and an array of blocks needs a size"
            yield Finding(instance, Code.SYNTAX, message, "write its name, and any size in [...]")


def layout(node: Qualified, context: CheckContext) -> Findings:
    for text in (each for each in node.qualifiers if each.startswith("layout")):
        at = context.find("layout", node)
        entries = split_at_commas(text[len("layout(") : -1])
        if not all(each.partition("=")[0] for each in entries):
            message = "expected a name such as 'location' in layout(...)"
            yield Finding(at, Code.LAYOUT, message, "add one, or remove the comma or the layout")
        for word, value, _ in layout_qualifiers(text):
            at = context.find(TOKEN.findall(word)[0], node)
            if word not in (allowed := _layouts(node, context)):
                help = f"it takes {', '.join(allowed)}" if allowed else "remove the layout"
                help = _INSTEAD_OF_LAYOUT.get(word, help)
                yield Finding(
                    at, Code.LAYOUT, f"this declaration cannot have the layout '{word}'", help
                )
            if word not in _NUMBERED:
                if f"{word}=" in text:
                    yield Finding(at, Code.LAYOUT, f"'{word}' takes no value", "remove it")
            elif integer_value(value) is None:
                message = f"'{word}' needs a plain whole number"
                yield Finding(at, Code.LAYOUT, message, f"write it as in '{word} = 0'")


def _layouts(node: Qualified, context: CheckContext) -> tuple[str, ...]:
    """The layout qualifiers that a declaration may have."""
    if isinstance(context.parent, tree.InterfaceBlock):
        return _MATRIX_ORDERS
    if not isinstance(node, tree.Variables):
        if "uniform" in node.qualifiers:
            return ("std140", *_MATRIX_ORDERS)
        return ("num_views",) if "gl_ViewID_OVR" in context.library.variables else ()
    if [each.name for each in node.declarators] == ["gl_FragDepth"]:
        return _DEPTHS
    is_placed = _role(node.qualifiers, context.stage) in (_VERTEX_INPUT, _OUTPUT)
    return ("location",) if is_placed and len(node.declarators) < 2 else ()
