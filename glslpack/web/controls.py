"""Chooses the control that the page shows for a constant or a uniform."""

import math
import re
from collections.abc import Sequence

from glslpack.link.constants import Constant
from glslpack.semantics.types import Type, builtin_type
from glslpack.syntax.tokens import COMMENT, integer_value

Control = dict[str, object]

SWITCH = "switch"
"""Stands in the place of a type, for a macro that is only defined or not."""

_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_STATED_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})|\[({_NUMBER}),\s*({_NUMBER})\]")
_FLOAT = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?[fF]?")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_COLOR_WORDS = frozenset(
    "albedo ambient background bg col color colors colour colours diffuse fg foreground ink "
    "palette rgb rgba specular tint".split()
)
_RANGE_BY_WORD = {
    "angle": (0, 6.28), "degrees": (0, 360), "phase": (0, 6.28), "rotation": (0, 6.28),
    "scale": (0, 10), "seed": (0, 999), "speed": (0, 5), "time": (0, 60), "zoom": (0, 10),
}  # fmt: skip
_GEOMETRY_WORDS = frozenset(
    "axis center centre dir direction eye freq frequency normal offset origin phase plane pos "
    "position rect scale size speed target up velocity weights".split()
)


def trailing_comment(line: str) -> str:
    comments: list[str] = COMMENT.findall(line)
    return comments[-1].strip("/* \t") if comments else ""


def constant_control(constant: Constant) -> Control:
    """Sliders or a picker if the value is plain numbers, and else a field for an expression."""
    control = _labelled(constant.name, constant.type, constant.comment)
    type = builtin_type("bool" if constant.type == SWITCH else constant.type or "")
    values = _literal_values(constant.value, type) if type and type.columns == 1 else None
    if type is None or values is None or _is_bit_pattern(type, values):
        return control | {"widget": "expression", "value": constant.value}
    # Three fractions are most often a colour, whatever they are called.
    is_color = _is_named_color(constant.name, constant.comment) or (
        type.rows == 3 and not _words(constant.name) & _GEOMETRY_WORDS
    )
    return control | _widget(constant.name, type, values, constant.comment, is_color)


def uniform_control(name: str, type: Type, values: list[float], comment: str) -> Control:
    """For a uniform that is numbers or an array of them."""
    control = _labelled(name, str(type), comment)
    if type.sizes or type.columns > 1:
        return control | {"widget": "list", "scalar": type.scalar, "value": values}
    return control | _widget(name, type, values, comment, _is_named_color(name, comment))


def _labelled(name: str, type: str | None, comment: str) -> Control:
    """A comment that is only a range, or has no words for another reason, makes no label."""
    has_words = any(map(str.isalpha, _STATED_RANGE.sub("", comment)))
    return {"name": name, "type": type, "comment": comment if has_words else ""}


def _is_bit_pattern(type: Type, values: list[float]) -> bool:
    """Such as a hash's multiplier, which has no neighbours worth sliding to."""
    return type.scalar in ("int", "uint") and max(map(abs, values)) >= 2**24


def _widget(name: str, type: Type, values: list[float], comment: str, is_color: bool) -> Control:
    control: Control = {"scalar": type.scalar, "value": values}
    if type.scalar == "bool":
        return control | {"widget": "toggle"}
    if is_color and type.name in ("vec3", "vec4") and all(0 <= each <= 1 for each in values):
        return control | {"widget": "color", "min": 0, "max": 1, "step": 0.01}
    is_whole = type.scalar in ("int", "uint")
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
    call = re.fullmatch(rf"(?:{type.name})?\s*\((.*)\)", text)
    parsed = [_literal(item.strip()) for item in (call[1] if call else text).split(",")]
    values = [each for each in parsed if each is not None]
    if len(values) < len(parsed) or len(values) not in (1, type.rows) or not type.scalar:
        return None
    return values * (type.rows // len(values))


def _literal(text: str) -> float | None:
    if text in ("true", "false"):
        return float(text == "true")
    digits = text[1:].lstrip() if text.startswith(("-", "+")) else text
    value: float | None = integer_value(digits)
    if value is None and _FLOAT.fullmatch(digits):
        value = float(digits.rstrip("fF"))
    # Outside what a 32-bit float holds, a slider has no range to offer.
    if value is None or not (value == 0 or 1e-38 < value < 1e38):
        return None
    return -value if text.startswith("-") else value


def _words(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text)}


def _is_named_color(name: str, comment: str) -> bool:
    return bool(_words(f"{name} {comment}") & _COLOR_WORDS)


def _stated_range(comment: str, values: Sequence[float]) -> tuple[float, float] | None:
    """The `1..8` or `[1, 8]` in a comment, unless the value shows that it means something else."""
    if not (match := _STATED_RANGE.search(comment)):
        return None
    low, high = (float(each) for each in match.groups() if each)
    fits = all(low <= each <= high or each == 0 for each in values)
    return (low, high) if fits and 1e-38 < high - low < 1e38 else None


def _named_range(name: str, values: Sequence[float]) -> tuple[float, float] | None:
    """Zero gives no hint of a range, but a name may."""
    known = (_RANGE_BY_WORD[word] for word in sorted(_words(name) & _RANGE_BY_WORD.keys()))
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
        high = next(each for each in round_numbers if each >= 2 * largest)
    is_signed = min(values) < 0 or (largest == 0 and len(values) > 1)
    return -high if is_signed else 0, high
