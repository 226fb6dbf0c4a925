"""What is being typed at a position, told from the tokens before it."""

from typing import NamedTuple

from glslpack.diagnostics import Span
from glslpack.editor.lines import directive_on
from glslpack.source.files import Source
from glslpack.syntax.cached import cached_property
from glslpack.syntax.origins import Position
from glslpack.syntax.tokens import COMMENT, KEYWORDS, TOKEN, blank_comments, is_name


class OpenCall(NamedTuple):
    """A call whose parentheses hold the cursor."""

    name: str
    arguments: list[str]
    """The text of each argument so far. The last is the one being typed."""


class Cursor:
    """A position in a file."""

    def __init__(self, source: Source, at: Position) -> None:
        self.source, self.path, self.at = source, source.path, at
        self._before = source.text[: source.line_index.offset(*at)]
        self.line = self._before.rpartition("\n")[2]
        """The text of the cursor's line, up to the cursor."""
        self.directive = directive_on(source, at[0])

    @cached_property
    def _tokens(self) -> list[str]:
        """The tokens of the current statement, up to the cursor."""
        code = blank_comments(self._before)
        return TOKEN.findall(code, max(map(code.rfind, ";{}")) + 1)

    @property
    def is_in_comment(self) -> bool:
        text = self._before + " "
        return any(comment.end() == len(text) for comment in COMMENT.finditer(text))

    @property
    def word(self) -> str:
        """The name or number that ends at the cursor."""
        last = "".join(self._tokens[-1:])
        is_word = last[:1].isalnum() or last[:1] == "_"
        return last if is_word and self.line.endswith(last) else ""

    def back(self, length: int) -> Span:
        """The range of the last `length` characters before the cursor."""
        return Span(self.path, self.at[0], self.at[1] - length, *self.at)

    @property
    def base(self) -> str | None:
        """After a `.`, the expression whose member is being typed."""
        tokens = self._tokens[: -1 if self.word else None]
        if tokens[-1:] != ["."]:
            return None
        start, depth = len(tokens) - 1, 0
        while start:
            token, following = tokens[start - 1 : start + 1]
            is_operand = token in (")", "]") or (is_name(token) and token not in KEYWORDS)
            goes_on = following in (".", "[") or (following == "(" and token != ")")
            if not (depth or (is_operand and goes_on) or (token == "." and is_name(following))):
                break
            depth += (token in (")", "]")) - (token in ("(", "["))
            start -= 1
        return " ".join(tokens[start:-1])

    @property
    def call(self) -> OpenCall | None:
        """The innermost call around the cursor."""
        tokens = self._tokens
        opened: list[list[int]] = []
        for position, token in enumerate(tokens):
            if token in ("(", "["):
                opened.append([position])
            elif token in (")", "]"):
                del opened[-1:]
            elif token == "," and opened:
                opened[-1].append(position)
        for first, *commas in reversed(opened):
            name = tokens[first - 1] if first else "("
            if tokens[first] == "(" and is_name(name) and name not in KEYWORDS:
                ends = zip([first, *commas], [*commas, len(tokens)], strict=True)
                return OpenCall(name, [" ".join(tokens[a + 1 : b]) for a, b in ends])
        return None
