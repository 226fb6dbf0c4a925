"""Chooses the page's control for each constant and uniform: its widget, its label and its range."""

import math
import re
from collections.abc import Iterable, Sequence

from glslpack.link.constants import Constant
from glslpack.link.values import BadValueError
from glslpack.render.uniform_values import parse_numbers
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.colors import names_color, names_geometry, words_in
from glslpack.semantics.types import Type
from glslpack.source.code_files import split_string_name
from glslpack.web.tunables import SWITCH, Tunable

Control = dict[str, object]


_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_STATED_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})|\[({_NUMBER}),\s*({_NUMBER})\]")
_RANGE_BY_WORD = {
    "angle": (0, 6.28), "degrees": (0, 360), "phase": (0, 6.28), "rotation": (0, 6.28),
    "scale": (0, 10), "seed": (0, 999), "speed": (0, 5), "time": (0, 60), "zoom": (0, 10),
}  # fmt: skip


def constant_groups(tunables: Iterable[Tunable], entry: str) -> list[dict[str, object]]:
    """The controls by file, the entry's first."""
    by_file: dict[str, list[Control]] = {split_string_name(entry)[0]: []}
    for tunable in tunables:
        control = constant_control(tunable.constant) | {"place": tunable.shaders and tunable.place}
        by_file.setdefault(tunable.constant.file, []).append(control)
    return [{"title": file, "controls": controls} for file, controls in by_file.items()]


def constant_control(constant: Constant) -> Control:
    """A constant's control: sliders or a picker if it is plain numbers, and else a text field."""
    control = _labelled(constant.name, constant.type, constant.comment) | {"base": constant.value}
    type = builtin_type("bool" if constant.type == SWITCH else constant.type or "")
    is_slidable = type and type.scalar and type.columns == 1
    values = _literal_values(constant.value, type) if type and is_slidable else None
    if type is None or values is None:
        return control | {"widget": "expression", "value": constant.value}
    # Three fractions are most often a colour, whatever they are called.
    is_color = names_color(f"{constant.name} {constant.comment}") or (
        type.rows == 3 and not names_geometry(constant.name)
    )
    return control | _widget(constant.name, type, values, constant.comment, is_color)


def uniform_control(name: str, type: Type, values: list[float], comment: str) -> Control:
    """The control of a uniform that is numbers, or an array of them."""
    control = _labelled(name, str(type), comment) | {"base": str(values)}
    if type.sizes or type.columns > 1:
        return control | {"widget": "list", "scalar": type.scalar, "value": values}
    return control | _widget(name, type, values, comment, names_color(f"{name} {comment}"))


def _labelled(name: str, type: str | None, comment: str) -> Control:
    """The fields that name a control. A comment without words, such as a range, is no label."""
    has_words = any(map(str.isalpha, _STATED_RANGE.sub("", comment)))
    return {"name": name, "type": type, "comment": comment if has_words else ""}


def _is_bit_pattern(type: Type, values: list[float]) -> bool:
    """Whether a value is a huge integer, such as a hash's multiplier, which nobody slides."""
    return type.is_integral and max(map(abs, values)) >= 2**24


def _widget(name: str, type: Type, values: list[float], comment: str, is_color: bool) -> Control:
    control: Control = {"scalar": type.scalar, "value": values}
    if type.scalar == "bool":
        return control | {"widget": "toggle"}
    if is_color and type.name in ("vec3", "vec4") and all(0 <= value <= 1 for value in values):
        return control | {"widget": "color", "min": 0, "max": 1, "step": 0.01}
    is_whole = type.is_integral
    low, high = (
        _stated_range(comment, values)
        or _named_range(name, values)
        or (_whole_range(values) if is_whole else _fractional_range(values))
    )
    if is_whole:
        low, high, step = math.floor(low), math.ceil(high), 1.0
    else:
        step = float(f"1e{math.floor(math.log10(high - low)) - 2}")
    return control | {"widget": "slider", "min": low, "max": high, "step": step}


def _literal_values(text: str, type: Type) -> list[float] | None:
    """The components of a value that is plain numbers, if each is worth a slider."""
    try:
        values = parse_numbers(text, type)
    except BadValueError:
        return None
    # Outside what a 32-bit float holds, a slider has no range to offer.
    is_in_range = all(value == 0 or 1e-38 < abs(value) < 1e38 for value in values)
    return values if is_in_range and not _is_bit_pattern(type, values) else None


def _stated_range(comment: str, values: Sequence[float]) -> tuple[float, float] | None:
    """The `1..8` or `[1, 8]` in a comment, unless the value shows that it means something else."""
    if not (match := _STATED_RANGE.search(comment)):
        return None
    low, high = (float(end) for end in match.groups() if end)
    fits = all(low <= value <= high or value == 0 for value in values)
    return (low, high) if fits and 1e-38 < high - low < 1e38 else None


def _named_range(name: str, values: Sequence[float]) -> tuple[float, float] | None:
    """The range that a name such as ANGLE suggests. Only for zero, which suggests no range."""
    known = (_RANGE_BY_WORD[word] for word in sorted(words_in(name) & _RANGE_BY_WORD.keys()))
    return None if any(values) else next(known, None)


def _whole_range(values: Sequence[float]) -> tuple[float, float]:
    high = max(2 * max(map(abs, values)), 10)
    # A count that is set to zero tends to divide by it, or to size an array.
    return -high if min(values) < 0 else int(min(values) > 1), high


def _fractional_range(values: Sequence[float]) -> tuple[float, float]:
    largest = max(map(abs, values))
    if largest == 0 or 0.2 <= largest < 0.8:
        high = 1.0
    else:
        exponent = math.floor(math.log10(2 * largest))
        round_numbers = (float(f"{digit}e{exponent}") for digit in (1, 2, 5, 10, 20))
        high = next(number for number in round_numbers if number >= 2 * largest)
    is_signed = min(values) < 0 or (largest == 0 and len(values) > 1)
    return -high if is_signed else 0, high
