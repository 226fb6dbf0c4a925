"""Tells, without parsing, a snippet from a shader whose entry point is misspelt or broken."""

import re
from collections.abc import Collection, Iterable

from glslpack.diagnostics import close_match
from glslpack.syntax.tokens import KEYWORDS, NAME, blank_comments, names_in, unclosed_comment_in

_FUNCTION = r"\b(?P<type>\w++)\s++(?P<name>\w++)\s*+\((?P<parameters>[^(){};]*+)\)\s*+\{"
_PROCEDURE = r"\bvoid\s++(\w++)"
_VERSION = r"(?m)^\s*+#\s*+version\b"
_OUTPUTS = frozenset({"gl_FragColor", "gl_FragData", "gl_Position"})
_GLOBAL_OUTPUT = r"\bout\s[\w\s\[\]]++;"
# Code with none of these has no misspelt or renamed entry point.
_MAY_HAVE_ONE = re.compile(r"\(\s*+(?:void\s*+)?\)\s*+\{|void\s++[mM]|version")


def is_meant_as_shader(text: str, entry_points: Collection[str], *, has_stage_suffix: bool) -> bool:
    """Whether code without an entry point looks like a whole shader, and not like a snippet."""
    if not (has_stage_suffix or _MAY_HAVE_ONE.search(text)):
        return False
    code = blank_comments(text)
    names, has_version = names_in(code), bool(re.search(_VERSION, code))
    # Broken code, such as `void main {` or a comment that is left open above it.
    unread = text[start:] if (start := unclosed_comment_in(text)) is not None else ""
    if any(match[1] in entry_points for match in re.finditer(_PROCEDURE, code + unread)):
        return True
    functions = [match for match in re.finditer(_FUNCTION, code) if match["name"] not in KEYWORDS]
    words = NAME.findall(code)
    uncalled = [match for match in functions if words.count(match["name"]) == 1]
    if any(_misspells(function, name) for function in uncalled for name in entry_points):
        return True
    is_renamed = any(f["type"] == "void" and _takes_nothing(f) for f in uncalled)
    is_commented_out = any(match["name"] in entry_points for match in re.finditer(_FUNCTION, text))
    if not has_stage_suffix:
        # A #version or a precision alone is not enough: a header for other files has those too.
        has_output = bool(names & _OUTPUTS or re.search(_GLOBAL_OUTPUT, code))
        has_header = has_version or "precision" in names
        return (has_version and is_commented_out) or (has_header and is_renamed and has_output)
    # Statements that write an output may be meant for the body of another shader's main.
    has_sign = not _OUTPUTS.isdisjoint(names) if functions else "precision" in names or not names
    return has_version or is_renamed or is_commented_out or has_sign


def _takes_nothing(function: re.Match[str]) -> bool:
    return function["parameters"].strip() in ("", "void")


def misspelt_entry_point(declaration: str, entry_points: Iterable[str]) -> str | None:
    """The entry point, if any, that a function's definition was probably meant to be."""
    function = re.search(_FUNCTION, declaration)
    return next((name for name in entry_points if function and _misspells(function, name)), None)


def _misspells(function: re.Match[str], entry_point: str) -> bool:
    """Whether a function is an entry point with a typo, as `mian()` and `int main()` are."""
    name, wanted = function["name"].lower(), entry_point.lower()
    if entry_point == "main" and not _takes_nothing(function):
        return False
    if name == wanted or function["type"] != "void":
        return name == wanted and (entry_point == "main" or function["type"] == "void")
    # `mainImage0` is not a typo for `mainImage`, nor `mainVR` for `mainUv`.
    if name.rstrip("0123456789") == wanted:
        return False
    if sorted(name) == sorted(wanted):
        return True
    is_near = name[0] == wanted[0] and abs(len(name) - len(wanted)) <= 1
    if entry_point != "main":
        name, wanted = name.removeprefix("main"), wanted.removeprefix("main")
    return is_near and bool(close_match(name, [wanted]))
