"""Splits code into the preprocessor's tokens, and gives each its type in the grammar."""

import re
import string
from collections.abc import Mapping, Set

from lark import Token

from glslpack.syntax.memos import memo
from glslpack.syntax.operators import ASSIGNMENTS, PRECEDENCE
from glslpack.syntax.qualifiers import QUALIFIERS, VERSIONED_QUALIFIERS, is_qualifier
from glslpack.syntax.tokens import TOKEN, closing_bracket, join_tokens

INVALID = "INVALID"
"""The type of a malformed number or a foreign character. The grammar accepts no such token."""

# Matching a token with the space before it is quicker than searching for the token.
_SPACED_TOKEN = re.compile(rf"(\s*+)({TOKEN.pattern})", re.ASCII)
_NUMBER = re.compile(
    r"0[xX][\da-fA-F]+[uU]?|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?(lf|LF|[fFuU])?", re.ASCII
)
_LETTERS = frozenset(string.ascii_letters + "_")
# The words whose type depends on the tokens around them.
_CONTEXTUAL = frozenset({"length", "case", *VERSIONED_QUALIFIERS})
_TYPES = {
    word: type
    for type, words in {
        "INFIX": ASSIGNMENTS.union(PRECEDENCE),
        "SIGN": "+-",
        "NEGATION": "!~",
        "STEP": ("++", "--"),
        "JUMP": ("return", "break", "continue", "discard"),
        "LITERAL": ("true", "false"),
        "QUALIFIER": QUALIFIERS,
    }.items()
    for word in words
}


class _Token(Token):
    """A token without lines and columns, which takes a third of the time to make."""

    __slots__ = ()
    line = column = end_line = end_column = None
    value = property(str)


def make_token(type: str, text: str, start: int | None, end: int | None) -> Token:
    """Makes a token for the grammar that spans the offsets from `start` to `end`."""
    token: Token = str.__new__(_Token, text)
    token.type, token.start_pos, token.end_pos = type, start, end
    return token


class Lexer:
    """Splits text into tokens. `literals` has the token type of each word quoted in glsl.lark."""

    def __init__(self, literals: Mapping[str, str]) -> None:
        self._types = {**_TYPES, **literals}
        self._type_of = memo(maxsize=4096)(self._find_type)

    def _find_type(self, word: str) -> str:
        other = "NAME" if word[0] in _LETTERS else "LITERAL" if _NUMBER.fullmatch(word) else INVALID
        return self._types.get(word, other)

    def tokens(self, text: str, type_names: Set[str] = frozenset()) -> list[Token]:
        """The tokens of comment-free, macro-free text.

        A word that only later versions reserve, such as `layout`, becomes a name if it cannot be
        the keyword in its context, or if it is among the `type_names`.
        """
        tokens: list[Token] = []
        type_of, new, offset = self._type_of, str.__new__, 0
        for space, word in _SPACED_TOKEN.findall(text.rstrip(string.whitespace)):
            # This is `make_token`, without a call for each token.
            tokens.append(token := new(_Token, word))
            token.type = type_of(word)
            token.start_pos = offset = offset + len(space)
            token.end_pos = offset = offset + len(word)
        if not (words := _CONTEXTUAL.intersection(tokens)):
            return tokens
        for index in range(1, len(tokens) - 1) if "length" in words else ():
            if str(tokens[index]) == "length" and tokens[index - 1 : index + 2 : 2] == [".", "("]:
                tokens[index].type = "LENGTH"
        if "case" in words and not _has_labels(tokens):
            type_names = {*type_names, "case"}
        elif words.isdisjoint(VERSIONED_QUALIFIERS):
            return tokens
        return _in_context(tokens, type_names)


def _has_labels(tokens: list[Token]) -> bool:
    """Whether `case` is a keyword here: there is a `switch`, or something that must be a label."""
    marks = " ".join(token for token in tokens if token in ("switch", "case", *"?:;{}"))
    return "switch" in marks or any(f"{start} case :" in marks for start in ";{}")


def _in_context(tokens: list[Token], names: Set[str]) -> list[Token]:
    """Merges each `layout(...)` into one qualifier, and retypes keywords that are used as names."""
    for index in reversed(range(len(tokens))):
        token, end = tokens[index], index + 1
        if token.type != "QUALIFIER" and token != "case":
            continue
        if QUALIFIERS.get(token) == "layout" and tokens[end : end + 1] == ["("]:
            end = closing_bracket(tokens, end) + 1
        following = tokens[end] if end < len(tokens) else ""
        # As in `in layout(local_size_x = 8);` and `layout(std430) buffer;`.
        is_last = end > index + 1 and index > 0 and QUALIFIERS.get(tokens[index - 1]) == "storage"
        is_last |= (token, following) == ("buffer", ";") and tokens[index - 1] == ")"
        if token in names or not (token == "case" or is_last or is_qualifier(token, following)):
            token.type = "NAME"
        elif end > index + 1:
            text, last = join_tokens(tokens[index:end]), tokens[end - 1].end_pos
            tokens[index:end] = [make_token("QUALIFIER", text, token.start_pos, last)]
    return tokens
