"""Reads the values that `-u NAME=VALUE` gives to uniforms."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from glslpack.diagnostics import Code, GlslpackError, close_match, failure
from glslpack.pipeline import Shader
from glslpack.semantics.reflection import Uniform, flat_uniforms
from glslpack.semantics.types import Type, builtin_type
from glslpack.syntax.tokens import integer_value, split_at_commas

Values = Mapping[str, Sequence[float]]
"""By uniform name: all of its numbers, in GLSL's order."""

_ELEMENT = re.compile(r"(.+)\[([0-9]{1,9})\]")
_GROUP = re.compile(r"(\w*)\s*(\[\d*\])?\s*[(\[](.*)[)\]]", re.DOTALL)
_FLOAT = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)f?", re.IGNORECASE | re.ASCII)
_COLOUR = re.compile(r"#((?:[0-9a-f]{2}){3,4})", re.IGNORECASE)
_RANGES = {"int": (-(2**31), 2**31 - 1), "uint": (0, 2**32 - 1), "bool": (0, 1)}
_MAX_NESTING = 8


class _BadNumbersError(Exception):
    pass


def find_uniform(name: str, uniforms: Iterable[Uniform]) -> tuple[Uniform, int | None] | None:
    """The uniform that `name` means and, if it means one element of an array, the index."""
    element = _ELEMENT.fullmatch(name)
    for uniform in uniforms:
        if uniform.name == name:
            return uniform, None
        if element and uniform.name == element[1] and int(element[2]) < (uniform.length or 0):
            return uniform, int(element[2])
    return None


def check_inputs(
    values: Mapping[str, str], textures: Mapping[str, str], shaders: Sequence[Shader]
) -> None:
    """Raises GlslpackError for a `-u` or `--texture` that no shader can take."""
    by_shader = [flat_uniforms(shader.whole_interface) for shader in shaders]
    uniforms = [uniform for own in by_shader for uniform in own]
    for names, is_texture in ((values, False), (textures, True)):
        for name in names:
            if found := find_uniform(name, uniforms):
                if found[0].is_sampler != is_texture:
                    help = f"use -u {name}=VALUE" if is_texture else f"use --texture {name}=FILE"
                    raise failure(Code.USAGE, f"{name} is of type {found[0].type_text}", help)
            elif not is_texture and any(c.name == name for s in shaders for c in s.constants):
                help = f"it is a constant: write -D {name}=VALUE"
                raise failure(Code.USAGE, f"{name} is not a uniform", help)
            else:
                same_kind = [each for each in uniforms if each.is_sampler == is_texture]
                raise _unknown(name, is_texture, same_kind)
    for own in by_shader:
        uniform_values(values, own)


def _unknown(name: str, is_texture: bool, uniforms: Sequence[Uniform]) -> GlslpackError:
    names = list(dict.fromkeys(uniform.name for uniform in uniforms))
    members = [each for each in names if each.startswith((f"{name}.", f"{name}["))]
    element = _ELEMENT.fullmatch(name)
    if members:
        help = f"set its members one by one, as in {members[0]}=VALUE"
        return failure(Code.USAGE, f"{name} is a struct", help)
    if element and (whole := find_uniform(element[1], uniforms)):
        help = f"{element[1]} is of type {whole[0].type_text}"
    elif near := close_match(name, names):
        help = f"did you mean {near}?"
    elif is_texture and names:
        help = f"choose from {', '.join(names)}"
    else:
        help = "glslpack inspect FILE lists the uniforms"
    kind = "sampler" if is_texture else "uniform"
    return failure(Code.USAGE, f"no shader has a {kind} named {name}", help)


def uniform_values(given: Mapping[str, str], uniforms: Sequence[Uniform]) -> dict[str, list[float]]:
    """Names that are not among `uniforms` are passed over. Raises GlslpackError for a bad value."""
    values: dict[str, list[float]] = {}
    for name, text in given.items():
        if not (found := find_uniform(name, uniforms)) or found[0].is_sampler:
            continue
        uniform, index = found
        try:
            numbers = _numbers(text, 0)
            if _COLOUR.fullmatch(text) and uniform.type.name == "vec4":
                numbers = [*numbers, 1.0][:4]
            numbers = _fitted(numbers, uniform.type, uniform.length if index is None else None)
            _check_range(numbers, uniform.type)
        except _BadNumbersError as error:
            type = uniform.type_text if index is None else uniform.type.name
            message = f"cannot set the {type} {name}: {text!r} {error}"
            raise failure(
                Code.USAGE, message, f"write it as in {name}={_example(uniform)}"
            ) from None
        start = (index or 0) * uniform.type.components
        values.setdefault(uniform.name, [0.0] * uniform.numbers)[start : start + len(numbers)] = (
            numbers
        )
    return values


def _numbers(text: str, depth: int) -> list[float]:
    numbers: list[float] = []
    for item in map(str.strip, split_at_commas(text)):
        if item in ("true", "false"):
            numbers.append(float(item == "true"))
        elif decimal := _FLOAT.fullmatch(item):
            numbers.append(float(decimal[1]))
        elif (whole := integer_value(item)) is not None:
            numbers.append(whole)
        elif colour := _COLOUR.fullmatch(item):
            numbers += [byte / 255 for byte in bytes.fromhex(colour[1])]
        elif (group := _GROUP.fullmatch(item)) and depth < _MAX_NESTING:
            type = builtin_type(group[1])
            if group[1] and not (type and type.scalar):
                raise _BadNumbersError("is not a list of numbers")
            inner = _numbers(group[3], depth + 1)
            numbers += _fitted(inner, type, None) if type and not group[2] else inner
        else:
            raise _BadNumbersError("is not a number, or a list of numbers")
    return numbers


def _fitted(numbers: list[float], type: Type, length: int | None) -> list[float]:
    """One number fills a vector or a matrix's diagonal, as in GLSL. An array may be cut short."""
    count, each = len(numbers), type.components
    if count == 1:
        diagonal = (c == r for c in range(type.columns) for r in range(type.rows))
        return [numbers[0] if on or not type.is_matrix else 0.0 for on in diagonal]
    if count % each or count > each * (length or 1):
        wanted = f"up to {length} sets of {each}" if length and each > 1 else length or each
        raise _BadNumbersError(f"has {count} numbers, where {wanted} would fit")
    return numbers


def _check_range(numbers: list[float], type: Type) -> None:
    if not all(map(math.isfinite, numbers)):
        raise _BadNumbersError("is too large")
    if type.scalar in _RANGES:
        low, high = _RANGES[type.scalar]
        if not all(low <= number <= high and number == int(number) for number in numbers):
            whole = f"a whole number from {low:,} to {high:,}"
            raise _BadNumbersError(f"is not {'true or false' if type.scalar == 'bool' else whole}")


def _example(uniform: Uniform) -> str:
    if uniform.type.is_matrix:
        return f"'{uniform.type.name}(1)'"
    samples = {"float": "1 0.5 0 1", "double": "1 0.5 0 1", "bool": "true false true false"}
    return ",".join(samples.get(uniform.type.scalar or "", "1 2 3 4").split()[: uniform.type.rows])
