"""Describes a call that no overload fits: what it passes, and what it could pass."""

from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.bundle import Bundle
from glslpack.syntax import tree
from glslpack.syntax.unit import Item

_MAX_CANDIDATES = 12
_FLOAT_TYPES = ("float", "vec2", "vec3", "vec4")
# The forms that every version has. T is one of the float types.
_BUILTIN_FORMS = {
    name: forms.split(" | ")
    for forms, names in {
        "T": "radians degrees sin cos tan asin acos sinh cosh tanh exp log exp2 log2 sqrt abs sign "
        "inversesqrt floor ceil round trunc fract length normalize",
        "T | T, T": "atan",
        "T, T": "pow distance dot reflect",
        "T, T | T, float": "mod min max",
        "T, T | float, T": "step",
        "T, T, T | T, float, float": "clamp",
        "T, T, T | T, T, float": "mix",
        "T, T, T | float, float, T": "smoothstep",
        "T, T, float": "refract",
        "vec3, vec3": "cross",
        "sampler2D, vec2": "texture2D",
        "samplerCube, vec3": "textureCube",
        "sampler2D, vec2 | samplerCube, vec3 | sampler3D, vec3 | sampler2DArray, vec3": "texture",
        "sampler2D, vec2, float | samplerCube, vec3, float": "textureLod",
        "sampler2D, ivec2, int": "texelFetch",
        "sampler2D, int": "textureSize",
    }.items()
    for name in names.split()
}


def no_overload(name: str, line: int, bundle: Bundle, token: str) -> Diagnostic:
    """`token` is what to point at if the call cannot be told from the others on its line."""
    definers = bundle.unit.definers.get(name, [])
    users = [item for item in bundle.unit.items if item.first_line <= line <= item.last_line]
    trees = bundle.unit.resolve([*users, *definers])
    own: dict[str, int] = {}
    for item in definers:
        if isinstance(node := trees.get(item), tree.Function) and node.symbol:
            taken = (str(each.type) for each in node.symbol.parameters if str(each.type) != "void")
            own.setdefault(", ".join(taken), item.first_line)
    notes = [f"candidate: {name}({types}), at {bundle.place(at)}" for types, at in own.items()]
    if len(notes) > _MAX_CANDIDATES:
        notes[_MAX_CANDIDATES:] = [f"and {len(notes) - _MAX_CANDIDATES} more"]
    if forms := _BUILTIN_FORMS.get(name):
        listed = ", ".join(f"{name}({form})" for form in forms)
        meaning = "; T is float, vec2, vec3 or vec4" * ("T" in forms[0])
        notes.append(f"the usual built-in forms: {listed}{meaning}")
    misfits = [each for item in users for each in _misfits(name, line, item, trees.get(item))]
    if len({types for *_, types in misfits}) != 1:
        message = f"no overload of '{name}' fits this call"
        return bundle.diagnostic(line, Code.NO_OVERLOAD, message, token=token, notes=tuple(notes))
    item, offset, types = misfits[0]
    message, help = f"no overload of '{name}' takes ({types})", None
    if types in own:
        help = f"the one that does comes later, at {bundle.place(own[types])}; move it above this"
    return bundle.diagnostic_at(
        item, offset, Code.NO_OVERLOAD, message, notes=tuple(notes), help=help
    )


def _misfits(
    name: str, line: int, item: Item, node: tree.Node | None
) -> Iterator[tuple[Item, int, str]]:
    """The calls that reach the line and fit nothing known, with their arguments' types."""
    fitting = {form.replace("T", t) for form in _BUILTIN_FORMS.get(name, ()) for t in _FLOAT_TYPES}
    for call in tree.find(node, tree.Call) if node else ():
        if call.name != name or call.targets:
            continue
        # glslang names the line of the closing parenthesis.
        end = item.declaration.text.find(";", call.offset)
        if item.position(call.offset)[0] <= line <= item.position(end)[0]:
            types = ", ".join(str(each.type or "?") for each in call.arguments)
            if types not in fitting and all(each.type for each in call.arguments):
                yield item, call.offset, types
