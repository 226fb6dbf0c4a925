"""Parses code that has syntax errors: reports where they are, and gives a tree of the rest.

The tokens are repaired until the grammar accepts them. Each repair is the smallest that lets the
statement end: it adds or drops one token, or else drops the broken part of the statement.
"""

import re
from collections.abc import Iterator, Sequence, Set

from lark import Token

from glslpack.diagnostics import Code
from glslpack.syntax.braces import unmatched_braces
from glslpack.syntax.faults import Edit, Fault
from glslpack.syntax.lexer import INVALID, make_token
from glslpack.syntax.origins import Extent
from glslpack.syntax.parser import Parsed, lexer, parse_tokens
from glslpack.syntax.recogniser import Recogniser
from glslpack.syntax.tokens import KEYWORDS, closing_bracket, is_number, number_suffix

_MAX_FAULTS = 50
"""After so many errors in one text, the rest of it is dropped."""

_END = "$END"
_GENERAL_HELP = "look here, and just before, for something missing or left over"
_BOUNDARIES = (";", "{", "}", "")
_LONGEST_RETREAT = 40
_CAST = re.compile(r"\((float|u?int|bool|[iub]?vec[234])\)")
_BAD_CHARACTER = re.compile(r"[^\w\s.+\-/*%<>\[\](){}^|&~=!:;,?]", re.ASCII)
# The tokens that a repair may insert, each with its name in the error message.
_MISSING = {")": "')'", "]": "']'", "(": "'('", ",": "','", ";": "';'", ":": "':'", "=": "'='"}
_MISSING |= {"0": "an expression", "_": "a name", "*": "an operator", "while": "'while'"}
# What may be inserted to finish a statement whose broken part is dropped.
_FILLERS = ("", ";", ")", "0)", "(0)", ";)", ";;)", "(;;)")


def recover(text: str, types: Set[str]) -> Parsed:
    """Parse a text that has syntax errors, or one of the `types` with no name after it.

    Raises NestingError.
    """
    recovery = _ErrorRecovery(text, types)
    return Parsed(parse_tokens(recovery.repaired_tokens()), recovery.faults, recovery.damaged)


def _synthetic_tokens(text: str, offset: int) -> list[Token]:
    """Makes zero-width tokens for text that the source lacks."""
    return [make_token(token.type, token, offset, offset) for token in lexer().tokens(text)]


def _as_name(token: Token) -> Token:
    return make_token("NAME", token, *_extent(token))


def _extent(token: Token) -> Extent:
    return token.start_pos or 0, token.end_pos or 0


class _ErrorRecovery:
    """Turns a text into tokens that the grammar accepts, and records each syntax error."""

    def __init__(self, text: str, types: Set[str]) -> None:
        self.faults: list[Fault[Extent]] = []
        self.damaged: list[Extent] = []
        self._text, self._types = text, types
        tokens = lexer().tokens(_BAD_CHARACTER.sub(self._replace_character, text), types)
        self._tokens = self._balanced([*map(self._as_number, tokens)])
        self._tokens.append(make_token(_END, "", end := len(text.rstrip()), end))
        self._recogniser = Recogniser()
        self._kept = self._recogniser.taken

    def repaired_tokens(self) -> list[Token]:
        index = repairs = 0
        while index < len(self._tokens):
            if self._tokens[index] in (";", ","):
                self._add_empty_name(self._tokens[index])
            if self._recogniser.take(self._tokens[index]):
                index += 1
            elif (repairs := repairs + 1) <= _MAX_FAULTS:
                index = self._repair(index)
            else:
                index = self._drop_rest(index)
        return self._kept[:-1]

    def _add_empty_name(self, end: Token) -> None:
        """Add an empty name, if a type stands alone before this `;` or `,`."""
        start, depth = len(self._kept) - 1, 0
        while start > 0 and (depth or self._kept[start] == "]"):
            depth += (self._kept[start] == "]") - (self._kept[start] == "[")
            start -= 1
        if start >= 0 and self._kept[start] in self._types:
            self._recogniser.take(make_token("NAME", "", end.start_pos, end.start_pos))

    def _replace_character(self, character: re.Match[str]) -> str:
        """Reports a character that GLSL does not allow, and returns a harmless replacement."""
        is_visible = character[0].isprintable()
        shown = f"'{character[0]}'" if is_visible else f"U+{ord(character[0]):04X}"
        message = f"the character {shown} cannot stand in GLSL code"
        self._note(character.span(), message, "remove it, or retype it as plain ASCII")
        return "_" if is_visible else " "

    def _as_number(self, token: Token) -> Token:
        """The token, or a literal in place of a malformed number. A suffix is left to a check."""
        if token.type != INVALID or not is_number(token):
            return token
        if number_suffix(token):
            return make_token("LITERAL", token, *_extent(token))
        help = "to multiply, write '*'; a name cannot start with a digit"
        self._note(_extent(token), f"'{token}' is not a number", help)
        return make_token("LITERAL", "0", *_extent(token))

    def _balanced(self, tokens: list[Token]) -> list[Token]:
        """The tokens with each unmatched brace reported, and dropped or closed."""
        for brace in unmatched_braces(self._text)[:_MAX_FAULTS]:
            if brace.closed_at is None:
                message, help = "this '}' has no '{' to close", "remove it, or add the '{'"
                tokens = [token for token in tokens if token.start_pos != brace.offset]
            else:
                message, help = "this '{' is never closed", "add its '}'"
                tokens = sorted([*tokens, *_synthetic_tokens("}", brace.closed_at)], key=_extent)
            self.faults.append(Fault((brace.offset, brace.offset + 1), Code.SYNTAX, message, help))
            self.damaged.append(brace.declaration)
        return tokens

    def _note(
        self, extent: Extent, message: str, help: str = _GENERAL_HELP, until: int = 0
    ) -> None:
        self._record(Fault(extent, Code.SYNTAX, message, help), until)

    def _record(self, fault: Fault[Extent], until: int = 0) -> None:
        """Record a fault, unless it is at a token that was made up, or in code already damaged."""
        text, (at, end) = self._text, fault.at
        if len(self.faults) >= _MAX_FAULTS:
            self.damaged[-1] = 0, len(text)
        elif at < end and not any(at in range(*damaged) for damaged in self.damaged):
            first = max(text.rfind(mark, 0, at) for mark in ";{}") + 1
            last = min(text.find(mark, at) + 1 or len(text) for mark in ";{}")
            self.faults.append(fault)
            self.damaged.append((at, at) if fault.edit else (first, max(last, until)))

    def _boundary(self, index: int) -> int:
        """The index of the next token that ends a statement, or opens or closes a block."""
        return next(i for i in range(index, len(self._tokens)) if self._tokens[i] in _BOUNDARIES)

    def _resume(self, kept: int, added: Sequence[Token], index: int, through: int) -> bool:
        """Tries a repair: keeps the first `kept` accepted tokens, and then takes `added`.

        The repair is made only if the input tokens from `index` to `through` can follow it.
        """
        if not self._recogniser.would_take(kept, [*added, *self._tokens[index : through + 1]]):
            return False
        self._recogniser.go_back(kept)
        return all(map(self._recogniser.take, added))

    def _repair(self, index: int) -> int:
        """Get past a token that does not fit. Returns the index of the token to go on with."""
        for repair in (self._end_line, self._rename, self._drop_cast, self._change_one_token):
            if (resumed := repair(index)) is not None:
                return resumed
        resumed = self._skip(index)
        self._unexpected(index, until=_extent(self._tokens[resumed])[0])
        return resumed

    def _end_line(self, index: int) -> int | None:
        """Adds a `;` at the end of a line. The parser may have taken the next line's first word."""
        for back in (0, 1):
            at, kept = index - back, len(self._kept) - back
            if kept < 1 or self._kept[kept - 1] is not self._tokens[at - 1]:
                break
            last, token = self._tokens[at - 1 : at + 1]
            gap = _extent(last)[1]
            if "\n" not in self._text[gap : _extent(token)[0]] and token not in ("}", ""):
                continue
            through = min(self._boundary(index), index + 2)
            if last.type != "QUALIFIER" and self._resume(
                kept, _synthetic_tokens(";", gap), at, through
            ):
                message, edit = f"expected ';' after '{last}'", Edit("add ';'", (gap, gap), ";")
                self._record(Fault(_extent(last), Code.SYNTAX, message, edit.title, edit=edit))
                return at
            if last == "." and self._resume(kept - 1, _synthetic_tokens(";", gap), at, through):
                self._note(_extent(last), "expected a name after '.'", "add one")
                return at
        return None

    def _rename(self, index: int) -> int | None:
        """Treats a keyword as a name here and, if a qualifier, wherever no word follows it."""
        tokens, word = self._tokens, self._tokens[index]
        if word not in KEYWORDS or word == tokens[index - 1]:
            return None
        if not self._resume(len(self._kept), [_as_name(word)], index + 1, self._boundary(index)):
            return None
        message = f"'{word}' is a keyword, and cannot be a name"
        self._record(
            Fault(_extent(word), Code.RESERVED_WORD, message, "choose another name", str(word))
        )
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
        self._note(extent, "GLSL has no casts", f"call a constructor, as in {match[1]}(x)")
        return index

    def _change_one_token(self, index: int) -> int | None:
        """Repairs the code by dropping one token, or by inserting one."""
        token, kept = self._tokens[index], len(self._kept)
        before = self._kept[-1] if kept else token
        through = self._boundary(min(index + 1, len(self._tokens) - 1))
        if kept > 1 and before == self._kept[-2] and self._resume(kept - 1, [], index, through):
            self._note(_extent(before), f"'{before}' stands twice", "remove one")
            return index
        # None stands for dropping the token.
        for missing in [None, *_MISSING] if token == before else [*_MISSING, None]:
            if missing is None:
                if token and self._resume(kept, [], index + 1, through):
                    self._unexpected(index)
                    return index + 1
            elif missing == ";" and not (token.isidentifier() or token == ")"):
                continue
            elif self._resume(kept, _synthetic_tokens(missing, _extent(before)[1]), index, through):
                found = f"'{token}'" if token else "the end of the file"
                message = f"expected {_MISSING[missing]} before {found}"
                self._note(_extent(token or before), message, "add what is missing")
                return index
        return None

    def _unexpected(self, index: int, until: int = 0) -> None:
        token = self._tokens[index]
        message = f"unexpected '{token}'" if token else "the code ends too early"
        if token == "(" and not self._tokens[closing_bracket(self._tokens, index)]:
            message = "this '(' is never closed"
        self._note(_extent(token or self._tokens[index - 1]), message, until=until)

    def _skip(self, index: int) -> int:
        """Drops as few tokens as possible around an error. Returns the index to go on from."""
        first = len(self._kept)
        while first and self._kept[first - 1] not in _BOUNDARIES:
            first -= 1
        retreats = [*range(len(self._kept), first, -1)[:_LONGEST_RETREAT], first]
        fillers = [_synthetic_tokens(text, _extent(self._tokens[index])[0]) for text in _FILLERS]
        for resumed in self._resume_points(index):
            for kept in retreats:
                if any(self._resume(kept, filler, resumed, resumed + 1) for filler in fillers):
                    return resumed
        return self._drop_rest(index)

    def _resume_points(self, index: int) -> Iterator[int]:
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
        while (kept and self._kept[kept - 1] not in ";}") or not self._resume(kept, [], last, last):
            kept -= 1
        self._unexpected(index)
        begin = _extent(self._kept[-1])[1] if self._kept else 0
        self.damaged[-1] = begin, len(self._text)
        return last
