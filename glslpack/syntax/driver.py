"""Cuts text into the grammar's tokens, and runs the tables that Lark has made of it.

Lark's own take nearly twice as long, since they count lines and call back for every rule.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from lark import Lark, Token, UnexpectedToken
from lark.grammar import Rule
from lark.lexer import PatternStr
from lark.parsers.lalr_analysis import Shift

END = "$END"


class Reduction(NamedTuple):
    """A rule of the grammar, as the parser applies it."""

    name: str
    alias: str | None
    size: int
    build: Callable[[list[Any]], Any] | None
    """None if the rule only hands on its one part."""


class Driver:
    """The lexer and the LALR parser of a grammar."""

    def __init__(self, grammar: Lark) -> None:
        terminals = sorted(grammar.terminals, key=lambda each: -each.priority)
        self._words = {e.pattern.value: e.name for e in terminals if type(e.pattern) is PatternStr}
        patterns = {e.name: e.pattern.value for e in terminals if type(e.pattern) is not PatternStr}
        space = "|".join(patterns.pop(name) for name in grammar.lexer_conf.ignore)
        named = "|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items())
        # A keyword is first read as a name, and each other word of the grammar is one character.
        self._token = re.compile(f"(?:{space})?+(?:{named}|(?P<CHARACTER>.)|$)")

        parser = grammar.parse_interactive("", "unit").parser_state.parse_conf
        table = parser.parse_table
        reductions = {rule: _reduction(rule, parser.callbacks[rule]) for rule in grammar.rules}
        self.starts: dict[str, int] = table.start_states
        self.ends: dict[str, int] = table.end_states
        self.moves: dict[int, dict[str, Any]] = {
            state: {str(s): to if act is Shift else reductions[to] for s, (act, to) in row.items()}
            for state, row in table.states.items()
        }
        """For each state and symbol, the next state or a `Reduction`."""

    def lex(self, text: str) -> Iterator[Token]:
        """The tokens. A character that belongs to none is one that no rule takes."""
        for match in self._token.finditer(text):
            if kind := match.lastgroup:
                word, (start, end) = match[kind], match.span(kind)
                yield Token(self._words.get(word, kind), word, start, end_pos=end)

    def parse(self, tokens: Iterable[Token], start: str) -> Any:
        """What the rule `start` builds of the tokens. Raises UnexpectedToken."""
        moves, end = self.moves, self.ends[start]
        states = [self.starts[start]]
        values: list[Any] = []
        tokens = list(tokens)
        for token in (*tokens, Token(END, "", tokens[-1].start_pos if tokens else 0)):
            kind = token.type
            while type(move := moves[states[-1]].get(kind)) is Reduction:
                name, _, size, build = move
                if build:
                    rest = len(values) - size
                    values[rest:] = [build(values[rest:])]
                    states[rest + 1 :] = [moves[states[rest]][name]]
                else:
                    states[-1] = moves[states[-2]][name]
            if move is None:
                break
            states.append(move)
            values.append(token)
        if kind != END or states[-1] != end:
            raise UnexpectedToken(token, set())
        return values[-1]


def _reduction(rule: Rule, build: Callable[[list[Any]], Any]) -> Reduction:
    parts, options = rule.expansion, rule.options
    is_plain = options.expand1 and not (rule.alias or options.empty_indices)
    # Lark splices the parts of a rule whose name starts with _ into the rule that uses it.
    hands_on = is_plain and len(parts) == 1 and not parts[0].name.startswith("_")
    return Reduction(str(rule.origin.name), rule.alias, len(parts), None if hands_on else build)
