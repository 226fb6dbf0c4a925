"""Describes a call that no overload fits: what it passes, and what it could pass."""

import re
from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.resolver import analyse
from glslpack.syntax import tree
from glslpack.syntax.unit import Item
from glslpack.validate.places import Place, items_on, tokens_on

_INTEGER_TYPES = ("int", "ivec2", "ivec3", "ivec4")
_WHOLE_NUMBER = re.compile(r"(?<![\w.\[])(?<![eE][-+])\d+(?![\w.\]])")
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


def no_overload(name: str, place: Place) -> Diagnostic:
    """The error for a call of `name`; at `place` if it cannot be told from others on its line."""
    bundle, line = place.bundle, place.line
    definers, users = bundle.unit.definers.get(name, []), items_on(line, bundle)
    analysis = analyse(bundle.unit, [*users, *definers])
    own: dict[str, int] = {}
    for item in definers:
        if (node := analysis.trees.get(item)) and (function := analysis.symbol_of(node)):
            own.setdefault(", ".join(str(p.type) for p in function.parameters), item.first_line)
    notes = [f"candidate: {name}({types}), at {bundle.place(at)}" for types, at in own.items()]
    if len(notes) > _MAX_CANDIDATES:
        notes[_MAX_CANDIDATES:] = [f"and {len(notes) - _MAX_CANDIDATES} more"]
    if forms := _BUILTIN_FORMS.get(name):
        listed = ", ".join(f"{name}({form})" for form in forms)
        meaning = "; T is float, vec2, vec3 or vec4" * ("T" in forms[0])
        notes.append(f"the usual built-in forms: {listed}{meaning}")
    misfits = [each for item in users for each in _misfits(name, line, item, analysis)]
    message, help = f"no overload of '{name}' fits this call", None
    if len({types for *_, types in misfits}) == 1:
        item, start, types = misfits[0]
        place = Place(bundle, line, name, item, start)
        message = f"no overload of '{name}' takes ({types})"
        taken = {each for form in (*own, *(forms or ())) for each in form.split(", ")}
        if types in own:
            later = bundle.place(own[types])
            help = f"the one that does comes later, at {later}; move it above this"
        elif "int" in types.split(", ") and taken.isdisjoint(_INTEGER_TYPES):
            help = int_to_float_help(place)
        else:
            help = "pass the types of one of its forms; a constructor such as vec3() converts"
    return place.diagnostic(Code.NO_OVERLOAD, message, notes=tuple(notes), help=help, symbol=name)


def whole_numbers(place: Place) -> list[str]:
    """The integer literals on a line, indices aside: those after the place, or else all."""
    numbers = tokens_on(place.line, place.bundle, _WHOLE_NUMBER)
    later = [each for each in numbers if each.item is place.item and each.start > place.start]
    return [each.text for each in later or numbers]


def float_example(place: Place) -> str:
    numbers = whole_numbers(place)
    return f"write {numbers[0]}.0 for {numbers[0]}" if len(numbers) == 1 else "write 1.0 for 1"


def int_to_float_help(place: Place) -> str:
    example = float_example(place)
    return f"an int does not turn into a float by itself: {example}, or convert with float()"


def _misfits(
    name: str, line: int, item: Item, analysis: Analysis
) -> Iterator[tuple[Item, int, str]]:
    """The calls that reach the line and fit nothing known, with their arguments' types."""
    fitting = {form.replace("T", t) for form in _BUILTIN_FORMS.get(name, ()) for t in _FLOAT_TYPES}
    node = analysis.trees.get(item)
    for call in tree.find(node, tree.Call) if node else ():
        if call.name != name or analysis.targets_of(call):
            continue
        # glslang names the line of the closing parenthesis.
        if item.position(call.offset)[0] <= line <= item.position(call.extent[1])[0]:
            given = [analysis.type_of(each) for each in call.arguments]
            if all(given) and (types := ", ".join(map(str, given))) not in fitting:
                yield item, call.offset, types
