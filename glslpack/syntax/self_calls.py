"""Tells, without parsing, whether a function may call itself.

Most calls of a function's own name reach another overload. That shows in the number of arguments,
or in an argument whose number of components differs from its parameter's.
"""

import re
from collections.abc import Mapping

from glslpack.syntax.declarations import Declaration
from glslpack.syntax.scopes import declared_names
from glslpack.syntax.tokens import TOKEN, closing_bracket, enclosed, is_number, split_at_commas

_WIDTHS = {
    **dict.fromkeys(("float", "int", "uint", "bool"), 1),
    **{f"{prefix}vec{width}": width for prefix in ("", "i", "u", "b") for width in (2, 3, 4)},
}


def may_call_itself(function: Declaration) -> bool:
    """False only if no call in the function's body fits its own parameters."""
    name, header = function.function, function.header
    if not name or function.text.count(name) < 2:
        return False
    body = function.text[len(header) :]
    listed = enclosed(header, header.index("(", function.globals[0].start) + 1)
    parameters = list(map(_parameter, split_at_commas(listed)))
    calls = (call for call in re.finditer(r"\b(\w++)\s*+\(", body) if call[1] == name)
    given = (split_at_commas(enclosed(body, call.end())) for call in calls)
    if not (candidates := [arguments for arguments in given if len(arguments) == len(parameters)]):
        return False
    hidden = declared_names(body)
    widths = {name: width for name, width in parameters if width and name not in hidden}

    def may_fit(argument: str, parameter: tuple[str, int | None]) -> bool:
        return not parameter[1] or _width(argument, widths) in (None, parameter[1])

    return any(all(map(may_fit, arguments, parameters)) for arguments in candidates)


def _parameter(text: str) -> tuple[str, int | None]:
    """A parameter's name and, if it is a scalar or a vector, its number of components."""
    *_, type, name = "", "", *TOKEN.findall(text)
    return name, _WIDTHS.get(type) if name.isidentifier() else None


def _width(expression: str, parameters: Mapping[str, int]) -> int | None:
    """The number of components of arithmetic on numbers, constructors and parameters; else None."""
    tokens, index, widths = TOKEN.findall(expression), 0, set()
    while index < len(tokens):
        token, index = tokens[index], index + 1
        if token in ("+", "-", "*", "/", "(", ")"):
            continue
        if tokens[index : index + 1] == ["("]:
            width, index = _WIDTHS.get(token), closing_bracket(tokens, index) + 1
        else:
            width = 1 if is_number(token) else parameters.get(token)
        if width and index + 1 < len(tokens) and tokens[index] == ".":
            width, index = len(tokens[index + 1]), index + 2
        if not width or tokens[index : index + 1] == ["("]:
            return None
        widths.add(width)
    vectors = widths - {1}
    return None if len(vectors) > 1 else max(widths, default=None)
