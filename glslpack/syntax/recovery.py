"""Parses code that has syntax errors: it says where they are, and gives a tree of the rest.

The tokens are mended until the grammar takes them, by the smallest change that lets the statement
end: one token more or less, or else dropping the broken part of the statement.
"""

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lark import Token

from glslpack.syntax import tree
from glslpack.syntax.braces import unmatched_braces
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import Extent
from glslpack.syntax.parser import NestingError, ParseError, grammar, parse, parse_tokens
from glslpack.syntax.recogniser import END, advance, start
from glslpack.syntax.tokens import KEYWORDS, QUALIFIERS, TOKEN, is_number

MAX_SLIPS = 50
"""After so many errors in one text, the rest of it is dropped."""

_LOOK = "look here, and just before, for something missing or left over"
_BOUNDARIES = (";", "{", "}", "")
_LONGEST_RETREAT = 40
_LAST_WORD = re.compile(r"\b(\w++)\s*+(?:\[[^][]*+\]\s*+)?[;,]")
_SWITCH = re.compile(r"\bswitch\b|[;{}]\s*+case\b[^;{}?:]*+:")
_CAST = re.compile(r"\((float|u?int|bool|[iub]?vec[234])\)")
_BAD_CHARACTER = re.compile(r"[^\w\s.+\-/*%<>\[\](){}^|&~=!:;,?]", re.ASCII)
_NUMBER = re.compile(r"0[xX][\da-fA-F]+[uU]?|[\d.]+([eE][+-]?\d+)?(lf|LF|[fFuU])?")
# What may have been left out, and what an error calls it.
_MISSING = {")": "')'", "]": "']'", "(": "'('", ",": "','", ";": "';'", ":": "':'", "=": "'='"}
_MISSING |= {"0": "an expression", "_": "a name", "*": "an operator", "while": "'while'"}
_FILLERS = ("", ";", ")", "0)", "(0)", ";)", ";;)", "(;;)")


class Slip(NamedTuple):
    """A syntax error."""

    extent: Extent
    message: str
    damaged: Extent
    """The code around it, whose tree may not be what its author meant."""
    help: str
    missing: str = ""
    """What is certain to mend it, if written after `extent`."""
    keyword: str | None = None
    """The keyword, if one stands in place of a name."""


class Recovered(NamedTuple):
    """The top-level declarations of a text, and its syntax errors."""

    nodes: Sequence[tree.Node]
    slips: Sequence[Slip] = ()


@memo(maxsize=2048)
def recover(text: str, types: frozenset[str] = frozenset()) -> Recovered:
    """Parse comment-free, macro-free text. The trees are shared. Raises NestingError.

    The grammar alone cannot tell `vec2;`, which declares nothing, from `x;`. Given the `types` in
    the text, such a declaration gets a declarator with an empty name.
    """
    if types.isdisjoint(QUALIFIERS) and types.isdisjoint(_LAST_WORD.findall(text)):
        with contextlib.suppress(ParseError):
            return Recovered(parse(text))
    mender = _Mender(text, types)
    try:
        return Recovered(parse_tokens(mender.mend()), mender.slips)
    except NestingError:
        raise
    except ParseError as error:
        slip = Slip((error.offset, error.offset + 1), str(error), (0, len(text)), _LOOK)
        return Recovered((), [*mender.slips, slip])


def _made(text: str, offset: int) -> list[Token]:
    """Tokens that the source lacks, with no width."""
    lexed = grammar().lex(text)
    return [Token(each.type, str(each), offset, end_pos=offset) for each in lexed]


def _as_name(token: Token) -> Token:
    return Token.new_borrow_pos("NAME", str(token), token)


def _extent(token: Token) -> Extent:
    return token.start_pos or 0, token.end_pos or 0


class _Mender:
    """Turns a text into tokens that the grammar takes, and notes each slip."""

    def __init__(self, text: str, types: frozenset[str]) -> None:
        self.slips: list[Slip] = []
        self._text, self._types = text, types
        end = len(text.rstrip())
        lexed = grammar().lex(self._legible(text))
        # ES 1.00 does not reserve `case`. Where it is reserved, the checker refuses the name.
        names = types if _SWITCH.search(text) else types | {"case"}
        self._tokens = self._balanced([_as_name(t) if str(t) in names else t for t in lexed])
        self._tokens.append(Token(END, "", end, end_pos=end))
        self._kept: list[Token] = []
        # The parser's stack before each kept token, and after the last.
        self._stacks = [start()]

    def mend(self) -> list[Token]:
        index = repairs = 0
        while index < len(self._tokens):
            if self._tokens[index] in (";", ","):
                self._declare_nothing(self._tokens[index])
            if self._keep([self._tokens[index]]):
                index += 1
            elif (repairs := repairs + 1) <= MAX_SLIPS:
                index = self._repair(index)
            else:
                index = self._drop_rest(index)
        return self._kept[:-1]

    def _declare_nothing(self, end: Token) -> None:
        """Add an empty name, if a type stands alone before this `;` or `,`."""
        name = Token("NAME", "", end.start_pos, end_pos=end.start_pos)
        # The stack shows a type only once the parser has seen what follows it.
        after = advance(self._stacks[-1], _made("[", 0))
        if after and after.below and after.below.role in self._types:
            self._keep([name])

    def _legible(self, text: str) -> str:
        """The text with something harmless, and as long, in place of what is no token."""

        def character(match: re.Match[str]) -> str:
            shown = f"'{match[0]}'" if match[0].isprintable() else f"U+{ord(match[0]):04X}"
            self._note(
                match.span(),
                f"the character {shown} cannot stand in GLSL code",
                help="remove it, or retype it as plain ASCII",
            )
            return "_" if match[0].isprintable() else " "

        def number(match: re.Match[str]) -> str:
            if not is_number(match[0]) or _NUMBER.fullmatch(match[0]):
                return match[0]
            self._note(
                match.span(),
                f"'{match[0]}' is not a number",
                help="to multiply, write '*'; a name cannot start with a digit",
            )
            return "0".ljust(len(match[0]))

        return TOKEN.sub(number, _BAD_CHARACTER.sub(character, text))

    def _balanced(self, tokens: list[Token]) -> list[Token]:
        for brace in unmatched_braces(self._text)[:MAX_SLIPS]:
            at = brace.offset, brace.offset + 1
            if brace.closed_at is None:
                self.slips.append(
                    Slip(
                        at,
                        "this '}' has no '{' to close",
                        brace.declaration,
                        "remove it, or add the '{'",
                    )
                )
                tokens = [each for each in tokens if each.start_pos != brace.offset]
            else:
                self.slips.append(
                    Slip(at, "this '{' is never closed", brace.declaration, "add its '}'")
                )
                tokens = sorted([*tokens, *_made("}", brace.closed_at)], key=_extent)
        return tokens

    def _note(
        self,
        extent: Extent,
        message: str,
        *,
        help: str = _LOOK,
        until: int = 0,
        missing: str = "",
        keyword: str | None = None,
    ) -> None:
        """Record a slip, unless it is at a token that was made up, or in code already damaged."""
        text, at = self._text, extent[0]
        if len(self.slips) >= MAX_SLIPS:
            self.slips[-1] = self.slips[-1]._replace(damaged=(0, len(text)))
        elif at < extent[1] and not any(at in range(*each.damaged) for each in self.slips):
            first = max(text.rfind(mark, 0, at) for mark in ";{}") + 1
            last = min(text.find(mark, at) + 1 or len(text) for mark in ";{}")
            damaged = (at, at) if missing else (first, max(last, until))
            self.slips.append(Slip(extent, message, damaged, help, missing, keyword))

    def _keep(self, tokens: Sequence[Token]) -> bool:
        for token in tokens:
            if (stack := advance(self._stacks[-1], [token])) is None:
                return False
            self._kept.append(token)
            self._stacks.append(stack)
        return True

    def _boundary(self, index: int) -> int:
        """The index of the next token that ends a statement, or opens or closes a block."""
        return next(i for i in range(index, len(self._tokens)) if self._tokens[i] in _BOUNDARIES)

    def _resume(self, kept: int, added: Sequence[Token], index: int, through: int) -> bool:
        """Go back to `kept` tokens and add some, if those from `index` to `through` then fit."""
        if advance(self._stacks[kept], [*added, *self._tokens[index : through + 1]]) is None:
            return False
        del self._kept[kept:], self._stacks[kept + 1 :]
        return self._keep(added)

    def _repair(self, index: int) -> int:
        """Get past a token that does not fit. Returns the index of the token to go on with."""
        for repair in (self._end_line, self._rename, self._drop_cast, self._change_one_token):
            if (resumed := repair(index)) is not None:
                return resumed
        resumed = self._skip(index)
        self._unexpected(index, until=_extent(self._tokens[resumed])[0])
        return resumed

    def _end_line(self, index: int) -> int | None:
        """End the statement with its line. The next line's first word may have seemed to fit."""
        for back in (0, 1):
            at, kept = index - back, len(self._kept) - back
            if kept < 1 or self._kept[kept - 1] is not self._tokens[at - 1]:
                break
            last, token = self._tokens[at - 1 : at + 1]
            gap = _extent(last)[1]
            if "\n" not in self._text[gap : _extent(token)[0]] and token not in ("}", ""):
                continue
            through = min(self._boundary(index), index + 2)
            if last.type != "QUALIFIER" and self._resume(kept, _made(";", gap), at, through):
                self._note(_extent(last), f"expected ';' after '{last}'", missing=";")
                return at
            if last == "." and self._resume(kept - 1, _made(";", gap), at, through):
                self._note(_extent(last), "expected a name after '.'", help="add one")
                return at
        return None

    def _rename(self, index: int) -> int | None:
        """Take a qualifier for a name: here, and wherever else no word follows it."""
        tokens, word = self._tokens, self._tokens[index]
        if word not in KEYWORDS or word == tokens[index - 1]:
            return None
        if not self._resume(len(self._kept), [_as_name(word)], index + 1, self._boundary(index)):
            return None
        message = f"'{word}' is a keyword, and cannot be a name"
        self._note(_extent(word), message, help="choose another name", keyword=str(word))
        for at in range(index + 1, len(tokens) - 1) if word.type == "QUALIFIER" else ():
            if tokens[at] == word and not tokens[at + 1].isidentifier():
                tokens[at] = _as_name(tokens[at])
        return index + 1

    def _drop_cast(self, index: int) -> int | None:
        """Get past a cast in C's style, such as `(float) n`."""
        cast = self._kept[-3:]
        if not (match := _CAST.fullmatch("".join(cast))):
            return None
        if not self._resume(len(self._kept) - 3, [], index, self._boundary(index)):
            return None
        extent = _extent(cast[0])[0], _extent(cast[-1])[1]
        self._note(extent, "GLSL has no casts", help=f"call a constructor, as in {match[1]}(x)")
        return index

    def _change_one_token(self, index: int) -> int | None:
        token, kept = self._tokens[index], len(self._kept)
        before = self._kept[-1] if kept else token
        through = self._boundary(min(index + 1, len(self._tokens) - 1))
        if kept > 1 and before == self._kept[-2] and self._resume(kept - 1, [], index, through):
            self._note(_extent(before), f"'{before}' stands twice", help="remove one")
            return index
        # None stands for dropping the token.
        for missing in [None, *_MISSING] if token == before else [*_MISSING, None]:
            if missing is None:
                if token and self._resume(kept, [], index + 1, through):
                    self._unexpected(index)
                    return index + 1
            elif missing == ";" and not (token.isidentifier() or token == ")"):
                continue
            elif self._resume(kept, _made(missing, _extent(before)[1]), index, through):
                found = f"'{token}'" if token else "the end of the file"
                message = f"expected {_MISSING[missing]} before {found}"
                self._note(_extent(token or before), message, help="add what is missing")
                return index
        return None

    def _unexpected(self, index: int, until: int = 0) -> None:
        token = self._tokens[index]
        message = f"unexpected '{token}'" if token else "the code ends too early"
        self._note(_extent(token or self._tokens[index - 1]), message, until=until)

    def _skip(self, index: int) -> int:
        """Drop as little as possible around a token, up to where the code fits again."""
        first = len(self._kept)
        while first and self._kept[first - 1] not in _BOUNDARIES:
            first -= 1
        retreats = [*range(len(self._kept), first, -1)[:_LONGEST_RETREAT], first]
        fillers = [_made(each, _extent(self._tokens[index])[0]) for each in _FILLERS]
        for resumed in self._landmarks(index):
            for kept in retreats:
                if any(self._resume(kept, each, resumed, resumed + 1) for each in fillers):
                    return resumed
        return self._drop_rest(index)

    def _landmarks(self, index: int) -> Iterator[int]:
        """The next few boundaries from a token on, stepping over whole blocks."""
        depth = count = 0
        for at in range(index, len(self._tokens)):
            token = self._tokens[at]
            if depth <= 0 and (
                token in _BOUNDARIES or (at > index and self._tokens[at - 1] == "}")
            ):
                yield at
                if (count := count + 1) == _LONGEST_RETREAT:
                    return
            depth += (token == "{") - (token == "}")

    def _drop_rest(self, index: int) -> int:
        """Keep only the whole declarations so far."""
        last, kept = len(self._tokens) - 1, len(self._kept)
        while not self._resume(kept, [], last, last):
            kept -= 1
        self._unexpected(index)
        begin = _extent(self._kept[-1])[1] if self._kept else 0
        self.slips[-1] = self.slips[-1]._replace(damaged=(begin, len(self._text)))
        return last
