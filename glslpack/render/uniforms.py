"""Reads the values that `-u NAME=VALUE` gives to uniforms."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from glslpack.diagnostics import Code, GlslpackError, close_match, failure
from glslpack.render.layout import Uniform
from glslpack.semantics.types import Type, builtin_type
from glslpack.syntax.tokens import integer_value, split_at_commas

Values = Mapping[str, Sequence[float]]
"""By slot name: all of its numbers, in GLSL's order."""

_ELEMENT = re.compile(r"(.+)\[([0-9]{1,9})\]")
_GROUP = re.compile(r"(\w*)\s*(\[\d*\])?\s*[(\[](.*)[)\]]", re.DOTALL)
_FLOAT = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)f?", re.IGNORECASE | re.ASCII)
_COLOUR = re.compile(r"#((?:[0-9a-f]{2}){3,4})", re.IGNORECASE)
_RANGES = {"int": (-(2**31), 2**31 - 1), "uint": (0, 2**32 - 1), "bool": (0, 1)}
_MAX_NESTING = 8


class _BadNumbersError(Exception):
    pass


def find_slot(name: str, slots: Iterable[Uniform]) -> tuple[Uniform, int | None] | None:
    """The slot that `name` means and, if it means one element of an array, the index."""
    element = _ELEMENT.fullmatch(name)
    for slot in slots:
        if slot.name == name:
            return slot, None
        if element and slot.name == element[1] and int(element[2]) < (slot.length or 0):
            return slot, int(element[2])
    return None


def check_names(uniforms: Iterable[str], textures: Iterable[str], slots: Sequence[Uniform]) -> None:
    """Raises GlslpackError for a name that none of `slots` has, or that has the other option."""
    for names, is_texture in ((uniforms, False), (textures, True)):
        for name in names:
            if not (found := find_slot(name, slots)):
                raise _unknown(name, is_texture, [s for s in slots if s.is_sampler == is_texture])
            if found[0].is_sampler != is_texture:
                option = f"-u {name}=VALUE" if is_texture else f"--texture {name}=FILE"
                raise failure(
                    Code.USAGE, f"{name} is of type {found[0].type_text}", f"use {option}"
                )


def _unknown(name: str, is_texture: bool, slots: Sequence[Uniform]) -> GlslpackError:
    names = list(dict.fromkeys(slot.name for slot in slots))
    members = [each for each in names if each.startswith((f"{name}.", f"{name}["))]
    element = _ELEMENT.fullmatch(name)
    if members:
        help = f"set its members one by one, as in {members[0]}=VALUE"
        return failure(Code.USAGE, f"{name} is a struct", help)
    if element and (whole := find_slot(element[1], slots)):
        help = f"{element[1]} is of type {whole[0].type_text}"
    elif near := close_match(name, names):
        help = f"did you mean {near}?"
    elif is_texture and names:
        help = f"choose from {', '.join(names)}"
    else:
        help = "glslpack inspect FILE lists the uniforms"
    kind = "sampler" if is_texture else "uniform"
    return failure(Code.USAGE, f"no shader has a {kind} named {name}", help)


def uniform_values(given: Mapping[str, str], slots: Sequence[Uniform]) -> dict[str, list[float]]:
    """Names that are not among `slots` are passed over. Raises GlslpackError for a bad value."""
    values: dict[str, list[float]] = {}
    for name, text in given.items():
        if not (found := find_slot(name, slots)) or found[0].is_sampler:
            continue
        slot, index = found
        try:
            numbers = _numbers(text, 0)
            if _COLOUR.fullmatch(text) and slot.type.name == "vec4":
                numbers = [*numbers, 1.0][:4]
            numbers = _fitted(numbers, slot.type, slot.length if index is None else None)
            _check_range(numbers, slot.type)
        except _BadNumbersError as error:
            type = slot.type_text if index is None else slot.type.name
            message = f"cannot set the {type} {name}: {text!r} {error}"
            raise failure(Code.USAGE, message, f"write it as in {name}={_example(slot)}") from None
        start = (index or 0) * slot.type.components
        values.setdefault(slot.name, [0.0] * slot.numbers)[start : start + len(numbers)] = numbers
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


def _example(slot: Uniform) -> str:
    if slot.type.is_matrix:
        return f"'{slot.type.name}(1)'"
    samples = {"float": "1 0.5 0 1", "double": "1 0.5 0 1", "bool": "true false true false"}
    return ",".join(samples.get(slot.type.scalar or "", "1 2 3 4").split()[: slot.type.rows])
