"""Finds the lines and the gaps that must stay as they are written."""

import re
from collections.abc import Container, Sequence

from glslpack.format.host_texts import HostTexts
from glslpack.format.lines import Line
from glslpack.format.roles import COMMENT
from glslpack.syntax.tokens import closing_bracket

_SWITCH = re.compile(r"(?://|/\*)\s*glslpack-format:?\s+(off|on)\b")
# Signs of another language: a template's placeholder, a splice that may be an operator, a `<` that
# compares nothing, C++.
_FOREIGN = re.compile(
    r"""[^\t -~]|[@#\\'"`]|::|->(?<!-->)|\$="""
    r"|%(?:(?:\(\w+\))?[-+0]?\d*(?:\.\d+)?[sdfgier]\b|\w*%)"
    r"|(?:^|[-+*/=(,;{]|\breturn)\s*<[A-Za-z_]|<[\w.]+>|<[\w.]+\(.*\)>\s*[;,)]"
    r"|<(?:float|half|u?int|bool|[biu]?vec|mat)\w*(?:, ?\w+)*>"
)


def mark_verbatim(lines: Sequence[Line], numbers: Container[int], hosts: HostTexts) -> None:
    """Marks the lines that stay as written: these `numbers`, and those found here."""
    is_off = is_continued = False
    end = ""  # The pragma or token that ends the code which a host reads as text.
    for line in lines:
        was_off = is_off
        if "glslpack-format" in line.comment and (switch := _SWITCH.match(line.comment)):
            is_off = switch[1] == "off"
        if not end and line.directive and line.directive.name == "pragma":
            end = hosts.end_of_verbatim_code(line.directive)
        # A backslash may split a token, and a block comment may have code on both sides.
        continues = bool(line.tokens) and line.tokens[-1] == "\\"
        is_split = "\n" in line.text and _is_split(line)
        line.is_verbatim = (
            (was_off and is_off)
            or (was_off != is_off and bool(line.tokens))
            or bool(end)
            or is_continued
            or continues
            or is_split
            or line.number in numbers
        )
        is_continued = continues
        if end in line.tokens or (line.directive and line.directive.subject == end):
            end = ""


def keep_foreign_gaps(line: Line, hosts: HostTexts) -> None:
    """Keeps the gaps in code that is not plain GLSL, and in the calls that a host reads as text."""
    if line.spaces == line.gaps:
        return
    if _FOREIGN.search(line.text) and _FOREIGN.search(_without_comments(line)):
        line.keep_gaps()
    elif hosts.call.search(line.text):
        for index, token in enumerate(line.tokens[:-1]):
            if line.tokens[index + 1] == "(" and hosts.call.match(token):
                line.keep_gaps(index + 1, closing_bracket(line.tokens, index + 1) + 1)


def _is_split(line: Line) -> bool:
    if line.directive:
        return line.directive.name == "define"
    return any("\n" in token for token in line.tokens)


def _without_comments(line: Line) -> str:
    parts = zip(line.gaps, line.tokens, line.roles, strict=True)
    return "".join(gap + (" " if role is COMMENT else token) for gap, token, role in parts)
