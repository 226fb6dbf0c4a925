"""Tests whether the grammar accepts tokens. It builds no tree, so a repair can be undone."""

import functools
from collections.abc import Sequence

from lark import Token, UnexpectedInput
from lark.parsers.lalr_interactive_parser import InteractiveParser

from glslpack.syntax.parser import load_grammar


class Recogniser:
    """Feeds tokens to the grammar one by one, and can go back to any earlier token."""

    def __init__(self) -> None:
        self.taken: list[Token] = []
        # Copies of the parser, by the number of tokens that each has had.
        self._checkpoints = {0: _at_start()}
        self._parser = _copy(_at_start())
        self._next_checkpoint = 0

    def take(self, token: Token) -> bool:
        """Take one more token, if the grammar allows it here."""
        count = len(self.taken)
        if count >= self._next_checkpoint:
            # A copy's cost grows with the code's depth, so checkpoints get rarer in long code.
            self._checkpoints[count] = _copy(self._parser)
            self._next_checkpoint = count * 51 // 50 + 32
        if not _feed(self._parser, [token]):
            self.go_back(count)
            return False
        self.taken.append(token)
        return True

    def would_take(self, count: int, tokens: Sequence[Token]) -> bool:
        """Whether these tokens may follow the first `count` of those that were taken."""
        return _feed(_copy(self._after(count)), tokens)

    def go_back(self, count: int) -> None:
        """Keep only the first `count` tokens."""
        self._parser = _copy(self._after(count))
        self._checkpoints = {at: copy for at, copy in self._checkpoints.items() if at <= count}
        del self.taken[count:]

    def _after(self, count: int) -> InteractiveParser:
        if count not in self._checkpoints:
            nearest = max(at for at in self._checkpoints if at < count)
            parser = self._checkpoints[count] = _copy(self._checkpoints[nearest])
            _feed(parser, self.taken[nearest:count])
        return self._checkpoints[count]


@functools.cache
def _at_start() -> InteractiveParser:
    # The tree builder changes its nodes in place, so copies of its parser could not share them.
    return load_grammar().parse_interactive("", "unit")


def _copy(parser: InteractiveParser) -> InteractiveParser:
    copy: InteractiveParser = parser.copy(deepcopy_values=False)  # type: ignore[no-untyped-call]
    return copy


def _feed(parser: InteractiveParser, tokens: Sequence[Token]) -> bool:
    try:
        for token in tokens:
            parser.feed_token(token)
    except UnexpectedInput:
        return False
    return True
