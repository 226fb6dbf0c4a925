"""Turns the value of an override, as the user wrote it, into GLSL of the declared type."""

import re
from collections.abc import Mapping

from glslpack.semantics.analysis import Symbol
from glslpack.semantics.builtins import builtin_type, is_keyword
from glslpack.semantics.global_types import GlobalTypes
from glslpack.semantics.profile import Profile
from glslpack.semantics.resolved import resolve_expression, value_type
from glslpack.semantics.types import BOOL, FLOAT, Type, literal_type, types_match, vector
from glslpack.syntax import tree
from glslpack.syntax.language import ES_300
from glslpack.syntax.operators import PREFIX
from glslpack.syntax.parser import ParseError, parse_expression
from glslpack.syntax.printer import precedence
from glslpack.syntax.tokens import TOKEN, integer_value, is_number, split_at_commas

_FORBIDDEN = re.compile(r"[^ -~\t]|[;{}#\\]|//|/\*")
_NOT_ARITHMETIC = frozenset("% << >> & | ^ ~ ? [ < > <= >= == !=".split())
_DECIMAL = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)f?", re.IGNORECASE | re.ASCII)
_MAX_FLOAT = 3.4028236e38
_MAX_DIGITS = 200
_LONG_NUMBER = re.compile(rf"\d{{{_MAX_DIGITS + 1}}}")


class BadValueError(Exception):
    """What is wrong with a value. The message ends a sentence that starts with the value."""


def check_value(text: str) -> None:
    """Raises BadValueError unless `text` is empty, one word, or a list of expressions."""
    if _FORBIDDEN.search(text):
        raise BadValueError("must be one expression, without statements, comments or directives")
    if _LONG_NUMBER.search(text):
        raise BadValueError(f"has a number of more than {_MAX_DIGITS} digits")
    if not re.fullmatch(r"\s*([A-Za-z_]\w*|-?\d+\.?\d*|)\s*", text):
        for item in split_at_commas(text):
            _parse(item)


def is_expression(text: str) -> bool:
    """Whether a value can stand wherever an expression can. `highp`, `vec3` and `08` cannot."""
    word = text.removeprefix("-").strip()
    if word.isdigit():
        return integer_value(word) is not None
    return word in ("true", "false") or bool(word and not is_keyword(word))


def _parse(text: str) -> tree.Expression:
    try:
        return parse_expression(text)
    except ParseError:
        raise BadValueError("is not a GLSL expression") from None


def _type_of(text: str, known: Mapping[str, Type | None]) -> Type | None:
    """The type of an expression whose names have the `known` types; None if it has none."""
    visible = {name: (Symbol(name, "variable", type),) for name, type in known.items()}
    return value_type(resolve_expression(text, Profile(ES_300, "frag"), visible))


def _as_operand(text: str) -> str:
    """`text`, in parentheses if operators around the macro could otherwise split it."""
    if len(TOKEN.findall(text)) < 2 or precedence(_parse(text)) >= PREFIX:
        return text
    is_enclosed = text.startswith("(") and _type_of(text[1:-1], {}) is not None
    return text if is_enclosed else f"({text})"


def typed_value(text: str, wanted: Type | None, known: Mapping[str, Type | None]) -> str:
    """`text` as a GLSL expression of the `wanted` type. Raises BadValueError.

    What cannot be typed here is left for the validator.
    """
    items = [item.strip() for item in split_at_commas(text)]
    if not all(items):
        raise BadValueError("is empty")
    given = _type_of(text, known) if len(items) == 1 else None
    if wanted is None:
        if len(items) > 1:
            raise BadValueError("is a list, but the type to make of it is not known")
        return items[0]
    if wanted.is_scalar and len(items) == 1:
        return _scalar(items[0], wanted, known)
    if len(items) == 1 and _is_whole_value(wanted, given):
        return items[0]
    if wanted.sizes:
        _check_count(len(items), wanted.sizes[0] or len(items), wanted)
        elements = (typed_value(item, wanted.element(), known) for item in items)
        return f"{wanted}({', '.join(elements)})"
    if wanted.scalar is None:
        return f"{wanted}({', '.join(items)})"
    types = [_type_of(item, known) for item in items]
    if len(items) > 1 and all(types):
        _check_count(sum(type.components for type in types if type), wanted.components, wanted)
    component = vector(wanted.scalar, 1)
    arguments = (
        _scalar(item, component, known) if type is None or type.is_scalar else item
        for item, type in zip(items, types, strict=True)
    )
    return f"{wanted}({', '.join(arguments)})"


def _is_whole_value(wanted: Type, given: Type | None) -> bool:
    """Whether a value needs no constructor around it. Raises BadValueError if none would help."""
    if given is None or types_match(given, wanted) is not False:
        return True
    if given.is_scalar or (wanted.sizes and given == wanted.element()):
        return False
    raise BadValueError(f"is {given.with_article}, not {wanted.with_article}")


def _check_count(given: int, wanted: int, type: Type) -> None:
    if given != wanted:
        raise BadValueError(f"has {given} numbers, but {type.with_article} takes {wanted}")


def _scalar(text: str, wanted: Type, known: Mapping[str, Type | None]) -> str:
    tokens, given = TOKEN.findall(text), _type_of(text, known)
    limit = 2**31 + text.startswith("-") if wanted.scalar == "int" and "x" not in text else 2**32
    if any((integer_value(token) or 0) >= limit for token in tokens) and wanted.scalar != "float":
        raise BadValueError(f"does not fit in {wanted.with_article}")
    if wanted == FLOAT and any(
        abs(signed_literal(token, False) or 0) > _MAX_FLOAT for token in tokens
    ):
        raise BadValueError("does not fit in a float")
    if wanted == BOOL and text in ("0", "1"):
        return "true" if text == "1" else "false"
    if wanted.scalar in ("float", "double") and (floats := _with_floats(text, known)) != text:
        text, given = floats, _type_of(floats, known)
    if given is None or given == wanted:
        return text
    if given.is_scalar and given.scalar in ("int", "uint") and wanted != BOOL:
        if wanted.scalar == "uint" and text.startswith("-"):
            raise BadValueError("is negative, which a uint cannot be")
        is_literal = integer_value(text) is not None
        return f"{text}u" if wanted.scalar == "uint" and is_literal else f"{wanted}({text})"
    if given.name == "float" and wanted.name == "double":
        return text
    raise BadValueError(f"is {given.with_article}, not {wanted.with_article}")


def _with_floats(text: str, known: Mapping[str, Type | None]) -> str:
    """`text` with its integer literals as floats, as in 1/3 or PI/2, unless it needs integers."""
    for token in TOKEN.findall(text):
        type = known.get(token)
        is_conversion = builtin_type(token) is not None
        if is_conversion or (type and type.scalar != "float") or token in _NOT_ARITHMETIC:
            return text
    return TOKEN.sub(lambda token: _as_float(token[0]), text)


def _is_float_arithmetic(text: str) -> bool:
    """Whether an expression with names of unknown type must be made of floats."""
    tokens = TOKEN.findall(text)
    has_float = any(is_number(token) and literal_type(token) == FLOAT for token in tokens)
    return has_float and _NOT_ARITHMETIC.isdisjoint(tokens) and not re.search(r"\w\s*\(", text)


def _as_float(token: str) -> str:
    value = int(token) if token.isdigit() else integer_value(token)
    return token if value is None else f"{value}.0"


def signed_literal(text: str, is_whole: bool) -> float | None:
    """The value of a literal with its sign. A leading 0 means octal only for an integer."""
    if text in ("true", "false"):
        return float(text == "true")
    digits = text[1:].lstrip() if text.startswith(("-", "+")) else text
    value: float | None = integer_value(digits)
    if (value is None or not is_whole) and (decimal := _DECIMAL.fullmatch(digits)):
        value = float(decimal[1])
    return -value if value is not None and text.startswith("-") else value


def macro_body(value: str, old_body: str | None, types: GlobalTypes | None = None) -> str:
    """The body that an override's value gives a macro. Raises BadValueError."""
    if not value:
        return ""
    wanted, known = None, types.of_names(value) if types else {}
    if old_body:
        wanted = types.of(old_body) if types else _type_of(old_body, {})
        if wanted is None and _is_float_arithmetic(types.expand(old_body) if types else old_body):
            value = _with_floats(value, known)
    return _as_operand(typed_value(value, wanted, known))
