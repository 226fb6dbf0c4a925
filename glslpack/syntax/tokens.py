"""Lexical facts: keywords, comments, names, numbers, and where tokens need a space between them."""

import itertools
import re
from collections.abc import Iterable, Sequence

from glslpack.syntax.qualifiers import QUALIFIERS

COMMENT = re.compile(r"//(?:[^\n\\]++|\\\n?)*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
NAME = re.compile(r"(?<!\w)[A-Za-z_]\w*", re.ASCII)

_NUMBER = r"0[xX]\w+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\w*"
_OPERATOR = r"<<=|>>=|\+\+|--|<<|>>|&&|\|\||\^\^|##|[-+*/%&|^<>=!]="
_TOKEN = rf"[A-Za-z_]\w*|{_NUMBER}|{_OPERATOR}|\S"
TOKEN = re.compile(_TOKEN, re.ASCII)
TOKEN_OR_SPACE = re.compile(rf"\s+|{_TOKEN}", re.ASCII)

_SUFFIXED = r"(?:0[xX][0-9a-fA-F]++|(?!0[xX])[\d.]++(?:[eE][-+]?\d++)?+)([uU]?[fFlLhHsS]+)"
_PARENTHESIS = re.compile(r"[()]")
_ONLY_WORDS = re.sub(rb"\W", b" ", bytes(range(256)))
_CONTINUED_LINE = r"(?m)^(?:[^\n]*\\\n)+[^\n]*"
_NEVER_FUSING = frozenset("()[]{},;?:")
_FUSING_PAIRS = frozenset(
    "++ -- << >> && || ^^ ## // /* += -= *= /= %= &= |= ^= <= >= == !=".split()
)


def word_set(text: str) -> frozenset[str]:
    """The set of the words in a text."""
    return frozenset(text.split())


KEYWORDS = word_set("""
    break continue do for while switch case default if else discard return true false struct
    precision defined""").union(QUALIFIERS)
"""The words of the grammar. semantics/library.toml has the types and the reserved words."""


def is_name(token: str) -> bool:
    return token[:1].isalpha() or token[:1] == "_"


def is_number(token: str) -> bool:
    return token[0].isdigit() or (token[0] == "." and len(token) > 1)


def names_in(text: str) -> frozenset[str]:
    """The identifiers in `text`. Three times as fast as `NAME.findall`."""
    words = set(text.encode("ascii", "replace").translate(_ONLY_WORDS).decode().split())
    return frozenset(filter(str.isidentifier, words))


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
    return re.sub(
        _CONTINUED_LINE, lambda line: line[0].replace("\\\n", "") + "\n" * line[0].count("\n"), text
    )


def integer_value(token: str) -> int | None:
    """The value of a decimal, octal or hexadecimal literal; None for any other token."""
    if not (
        match := re.fullmatch(r"(0[xX][0-9a-fA-F]{1,32}|0[0-7]{0,32}|[1-9]\d{0,32})[uU]?", token)
    ):
        return None
    digits = match[1].lower()
    return int(digits, 16 if digits.startswith("0x") else 8 if digits.startswith("0") else 10)


def number_suffix(token: str) -> str:
    """A number's suffix, such as "f" or "ul". A plain "u" does not count as one."""
    match = re.fullmatch(_SUFFIXED, token)
    return match[1] if match else ""


def _would_fuse(left: str, right: str) -> bool:
    """Whether two tokens would be read differently without a space between them."""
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
    last = ";"
    for token in tokens:
        if last not in _NEVER_FUSING and token not in _NEVER_FUSING and _would_fuse(last, token):
            parts.append(" ")
        parts.append(last := token)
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


def closing_bracket(tokens: Sequence[str], opening: int) -> int:
    """The index of the bracket that closes the one at `opening`; else that of the last token."""
    depth = 0
    for index in range(opening, len(tokens)):
        depth += (tokens[index] in "([{") - (tokens[index] in ")]}")
        if not depth:
            return index
    return len(tokens) - 1


def find_token(word: str, text: str, extent: tuple[int, int]) -> tuple[int, int] | None:
    """The range of the first token in a range of the text that is `word`."""
    return next((token.span() for token in TOKEN.finditer(text, *extent) if token[0] == word), None)


def enclosed(text: str, start: int) -> str:
    """The text from `start`, which is inside parentheses, up to the `)` that closes them."""
    depth = 1
    for mark in _PARENTHESIS.finditer(text, start):
        depth += 1 if mark[0] == "(" else -1
        if not depth:
            return text[start : mark.start()]
    return text[start:]


def parenthesis_depth(text: str) -> int:
    """The greatest depth to which parentheses nest."""
    steps = (1 if mark == "(" else -1 for mark in _PARENTHESIS.findall(text))
    return max(itertools.accumulate(steps), default=0)


def unclosed_comment_in(text: str) -> int | None:
    """The offset of a comment that is never closed."""
    if (last := text.rfind("/*")) < 0 or "*/" in text[last + 2 :]:
        return None
    *_, comment = COMMENT.finditer(text)
    is_open = comment[0].startswith("/*") and not comment[0][2:].endswith("*/")
    return comment.start() if is_open else None
