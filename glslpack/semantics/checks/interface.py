"""Inputs, outputs, uniform blocks, `invariant` and `layout(...)`."""

from glslpack.diagnostics import Code
from glslpack.semantics.checks.context import USE_300, CheckContext, Faults
from glslpack.semantics.checks.declarations import array_sizes
from glslpack.semantics.checks.names import declared_name
from glslpack.semantics.checks.qualifiers import INTERPOLATIONS, Qualified, misplaced, words_of
from glslpack.semantics.layouts import layout_entries
from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault
from glslpack.syntax.language import ES_100, Version
from glslpack.syntax.tokens import TOKEN, integer_value

_VERTEX_INPUT, _VARYING, _OUTPUT = "a vertex input", "a varying", "a fragment output"
_NO_BOOLS = "pass it as an int or a float"
_MATRIX_ORDERS = ("row_major", "column_major")
_DEPTHS = ("depth_any", "depth_greater", "depth_less")
_NUMBERED = ("location", "index", "num_views")
_INVARIANT_INPUTS = ("gl_FragCoord", "gl_PointCoord")

_INSTEAD_OF_LAYOUT = {
    "index": "it is for fragment outputs, with '#extension GL_EXT_blend_func_extended : require'",
    "location": "remove it: varyings are matched by name, and uniforms found by getUniformLocation",
    "binding": "remove it, and call uniform1i for a sampler, or uniformBlockBinding for a block",
}


def _role(words: tuple[str, ...], stage: str) -> str | None:
    """Whether a global with these qualifiers is a vertex input, a varying or an output."""
    if "attribute" in words or ("in" in words and stage == "vert"):
        return _VERTEX_INPUT
    if "out" in words and stage == "frag":
        return _OUTPUT
    return None if {"varying", "in", "out"}.isdisjoint(words) else _VARYING


def input_or_output(node: tree.Variables, context: CheckContext) -> Faults:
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
        message = "only an output can be invariant"
        yield misplaced("invariant", node, context, message, "remove this word")
    for decl in node.declarators:
        symbol = context.symbol_of(decl)
        if role and symbol and symbol.type:
            if help := _unfit_type(symbol.type, role, context.version):
                message = f"{role} cannot be {symbol.type.with_article}"
                if help == _NO_BOOLS and symbol.type.struct:
                    message = "an input or output cannot be a struct that holds a bool"
                yield Fault(decl, Code.QUALIFIER, message, help, decl.name)
            has_integers = any(part.is_integral for part in symbol.type.within())
            if has_integers and role == _VARYING and "flat" not in words:
                message = f"'{decl.name}' holds integers, which cannot be interpolated"
                yield Fault(decl, Code.QUALIFIER, message, "declare it 'flat'", decl.name)


def _unfit_type(type: Type, role: str, version: Version) -> str | None:
    """The help for a type that an input or output cannot have; None if the type is allowed."""
    if type.sizes and role == _VERTEX_INPUT:
        return "declare one input for each element"
    if version == ES_100:
        return None if type.scalar == "float" else f"pass floats, or {USE_300}"
    if type.struct:
        members = [member for member in type.struct.types if member]
        if role != _VARYING or type.sizes or any(m.sizes or m.struct for m in members):
            return "declare each member alone"
    if type.columns > 1 and role == _OUTPUT:
        return "declare one output for each column"
    has_bool = any(part.scalar == "bool" for part in type.within())
    return _NO_BOOLS if has_bool else None


def _may_be_invariant(words: tuple[str, ...], context: CheckContext) -> bool:
    return "out" in words or (context.version == ES_100 and "varying" in words)


def requalification(node: tree.Requalify, context: CheckContext) -> Faults:
    words = words_of(node)
    if context.parent:
        message = f"'{words[0]}' cannot stand in a function"
        yield misplaced(words[0], node, context, message, "move it to the top level")
    if not node.names:
        if "layout" not in words or not {"uniform", "in"}.intersection(words):
            yield Fault(node, Code.QUALIFIER, "this declares nothing", "add a type and a name")
    elif words != ["invariant"]:
        message = f"expected a type and a name, and found only '{node.names[0].name}'"
        yield Fault(node.names[0], Code.SYNTAX, message, "add the one that is missing")
    if len(node.names) > 1:
        message = "WebGL takes one name in an 'invariant' statement"
        yield misplaced(words[0], node, context, message, "write one statement for each name")
    for name in node.names:
        symbol = context.symbol_of(name)
        is_special = context.version == ES_100 and name.name in _INVARIANT_INPUTS
        if symbol and not (is_special or _may_be_invariant(symbol.qualifiers, context)):
            message = f"'{name.name}' is no output, so it cannot be invariant"
            yield Fault(name, Code.QUALIFIER, message, "remove this statement", name.name)


def block(node: tree.InterfaceBlock, context: CheckContext) -> Faults:
    if context.parent or "uniform" not in node.qualifiers:
        message = "a block must be a uniform, at the top level"
        yield Fault(node, Code.QUALIFIER, message, "declare each member alone")
    if not node.members:
        yield Fault(node, Code.SYNTAX, "a block needs a member", "add one")
    yield from declared_name(node, context)
    if instance := node.instance:
        yield from declared_name(instance, context)
        yield from array_sizes(instance.sizes, context)
        if instance.value or None in instance.sizes:
            message = "a block takes no value, and an array of blocks needs a size"
            yield Fault(instance, Code.SYNTAX, message, "write its name, and any size in [...]")


def layout(node: Qualified, context: CheckContext) -> Faults:
    for word, value in (entry for text in node.qualifiers for entry in layout_entries(text)):
        if not word:
            message = "expected a name such as 'location' in layout(...)"
            help = "add one, or remove the comma or the layout"
            yield Fault(context.find("layout", node.extent), Code.LAYOUT, message, help)
        at = context.find(TOKEN.findall(word)[0], node.extent)
        if word in ("shared", "packed"):
            yield Fault(at, Code.LAYOUT, f"WebGL has no '{word}' layout", "write 'std140'")
        if word != word.lower():
            message = f"'{word}' is not a layout qualifier"
            yield Fault(at, Code.LAYOUT, message, f"write '{word.lower()}'")
        if word == "num_views" and context.stage != "vert":
            message = "only a vertex shader can state 'num_views'"
            yield Fault(at, Code.LAYOUT, message, "remove it here")
        if word not in (allowed := _layouts(node, context)):
            help = f"it takes {', '.join(allowed)}" if allowed else "remove the layout"
            message = f"this declaration cannot have the layout '{word}'"
            yield Fault(at, Code.LAYOUT, message, _INSTEAD_OF_LAYOUT.get(word, help))
        if word not in _NUMBERED and value is not None:
            yield Fault(at, Code.LAYOUT, f"'{word}' takes no value", "remove it")
        if word in _NUMBERED and integer_value(value or "") is None:
            message = f"'{word}' needs a plain whole number"
            yield Fault(at, Code.LAYOUT, message, f"write it as in '{word} = 0'")


def _layouts(node: Qualified, context: CheckContext) -> tuple[str, ...]:
    """The layout qualifiers that a declaration may have."""
    if isinstance(context.parent, tree.InterfaceBlock):
        return _MATRIX_ORDERS
    if not isinstance(node, tree.Variables):
        if "uniform" in node.qualifiers:
            return ("std140", *_MATRIX_ORDERS)
        return ("num_views",) if "gl_ViewID_OVR" in context.library.variables else ()
    if [declarator.name for declarator in node.declarators] == ["gl_FragDepth"]:
        return _DEPTHS
    role = _role(node.qualifiers, context.stage)
    if role not in (_VERTEX_INPUT, _OUTPUT) or len(node.declarators) > 1:
        return ()
    blends_two = "GL_EXT_blend_func_extended" in context.library.profile.extensions
    return ("location", "index") if role == _OUTPUT and blends_two else ("location",)
