"""Lexical facts: keywords, comments, names, numbers, and where tokens need a space between them."""

import re
from collections.abc import Iterable

COMMENT = re.compile(r"//(?:[^\n\\]++|\\\n?)*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
NAME = re.compile(r"(?<!\w)[A-Za-z_]\w*", re.ASCII)

_NUMBER = r"0[xX]\w+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\w*"
_OPERATOR = r"<<=|>>=|\+\+|--|<<|>>|&&|\|\||\^\^|##|[-+*/%&|^<>=!]="
_TOKEN = rf"[A-Za-z_]\w*|{_NUMBER}|{_OPERATOR}|\S"
TOKEN = re.compile(_TOKEN, re.ASCII)
TOKEN_OR_SPACE = re.compile(rf"\s+|{_TOKEN}", re.ASCII)

_ONLY_WORDS = re.sub(rb"\W", b" ", bytes(range(256)))
_CONTINUED_LINE = re.compile(r"^(?:[^\n]*\\\n)+[^\n]*", re.MULTILINE)
_FUSING_PAIRS = frozenset(
    "++ -- << >> && || ^^ ## // /* += -= *= /= %= &= |= ^= <= >= == !=".split()
)


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRECISIONS = ("lowp", "mediump", "highp")
PAYLOAD_QUALIFIERS = word_set("""
    rayPayloadEXT rayPayloadInEXT callableDataEXT callableDataInEXT hitAttributeEXT
    rayPayloadNV rayPayloadInNV callableDataNV callableDataInNV hitAttributeNV
    taskPayloadSharedEXT""")
"""Those of the variables that ray tracing and mesh stages pass to each other."""
QUALIFIERS = PAYLOAD_QUALIFIERS | word_set("""
    const in out inout uniform attribute varying invariant highp mediump lowp layout centroid
    flat smooth noperspective patch sample precise buffer shared coherent volatile restrict
    readonly writeonly subroutine perprimitiveEXT pervertexEXT""")
KEYWORDS = QUALIFIERS | word_set("""
    break continue do for while switch case default if else discard return true false struct
    precision defined asm class union enum typedef template this packed goto inline noinline
    public static extern external interface long short half fixed unsigned superp input output
    sizeof cast namespace using common partition active filter resource""")


def is_name(token: str) -> bool:
    return token[0].isalpha() or token[0] == "_"


def is_number(token: str) -> bool:
    return token[0].isdigit() or (token[0] == "." and len(token) > 1)


def names_in(text: str) -> frozenset[str]:
    """The identifiers in `text`. Three times as fast as `NAME.findall`."""
    words = set(text.encode(errors="replace").translate(_ONLY_WORDS).decode().split())
    return frozenset([word for word in words if word[0] > "9"])


def _blank(comment: re.Match[str]) -> str:
    text = comment[0]
    if "\n" not in text:
        return " " * len(text)
    return "\n".join(" " * len(line) for line in text.split("\n"))


def blank_comments(text: str) -> str:
    """`text` with spaces in place of its comments, so that every offset stays valid."""
    return COMMENT.sub(_blank, text)


def join_continued_lines(text: str) -> str:
    """Splice backslash continuations, and pad with empty lines to keep later line numbers."""
    if "\\\n" not in text:
        return text
    return _CONTINUED_LINE.sub(
        lambda line: line[0].replace("\\\n", "") + "\n" * line[0].count("\n"), text
    )


def integer_value(token: str) -> int | None:
    """The value of a decimal, octal or hexadecimal literal; None for any other token."""
    if not (
        match := re.fullmatch(r"(0[xX][0-9a-fA-F]{1,32}|0[0-7]{0,32}|[1-9]\d{0,32})[uU]?", token)
    ):
        return None
    digits = match[1].lower()
    return int(digits, 16 if digits.startswith("0x") else 8 if digits.startswith("0") else 10)


def _would_fuse(left: str, right: str) -> bool:
    last, first = left[-1], right[0]
    if is_number(left):
        # Some preprocessors read "0x1e+2" and "1..x" as one number.
        return first.isalnum() or first in "_." or (last in "eE" and first in "+-")
    if last.isalnum() or last == "_":
        return first.isalnum() or first == "_"
    # "a++ +b" needs no space: the longest token is taken first.
    return left not in ("++", "--") and last + first in _FUSING_PAIRS


def join_tokens(tokens: Iterable[str]) -> str:
    """The shortest text that reads back as `tokens`."""
    parts: list[str] = []
    for token in tokens:
        if parts and _would_fuse(parts[-1], token):
            parts.append(" ")
        parts.append(token)
    return "".join(parts)


def split_at_commas(text: str) -> list[str]:
    """Split `text` at the commas that no bracket encloses."""
    parts, start, depth = [], 0, 0
    for mark in re.finditer(r"[][(){},]", text):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == "," and depth == 0:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [*parts, text[start:]]
