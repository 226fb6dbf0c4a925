"""Finds what code declares, and tells global names from local ones, by tokens alone.

So the code may be broken, partial or unexpanded. What a macro declares is missed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from glslpack.syntax.memos import memo
from glslpack.syntax.origins import Extent
from glslpack.syntax.outline import BRANCHES, CONDITIONALS, OPENERS, Directive, OutlinePiece
from glslpack.syntax.qualifiers import INTERFACE_STORAGE, QUALIFIERS, is_qualifier
from glslpack.syntax.tokens import KEYWORDS, NAME, TOKEN, is_name


class NameToken(NamedTuple):
    """A name at an offset in some code. A field after a `.` is not one."""

    start: int
    name: str
    scope: str
    """One of "global", "local", "member" and "condition". An undeclared name is global.

    A key of `layout(...)` counts as a member.
    """
    declares: str = ""
    """At a declaration: "variable", "function", "struct", "block" or "macro"."""
    specifiers: Extent = (0, 0)
    """At a declaration: the range of its qualifiers and type."""
    is_interface: bool = False
    """Whether the token declares a uniform, an input or an output."""
    may_be_global: bool = False
    """For a local: whether only some branches of a conditional declare it."""

    @property
    def extent(self) -> Extent:
        return self.start, self.start + len(self.name)


@memo(maxsize=1024)
def declarations_in(code: str) -> tuple[NameToken, ...]:
    """Each name that comment-free code declares, at any depth."""
    return tuple([token for token in Scanner().read(code) if token.declares])


def declared_names(code: str) -> frozenset[str]:
    """The variables, parameters, members, structs and functions that code declares."""
    return frozenset(token.name for token in declarations_in(code) if token.declares != "block")


@memo(maxsize=512)
def global_uses(code: str) -> frozenset[str]:
    """The names that code uses where none of its own locals hides them."""
    tokens = Scanner().read(code)
    return frozenset(
        token.name for token in tokens if token.scope == "global" and not token.declares
    )


def names_by_scope(pieces: Sequence[OutlinePiece]) -> Iterator[tuple[int, NameToken]]:
    """The names in the code, macros and conditions of all branches, each with its piece's index."""
    scanner = Scanner()
    codes = ["" if isinstance(piece, Directive) else piece.masked for piece in pieces]
    for index, piece in enumerate(pieces):
        if not isinstance(piece, Directive):
            firsts = (TOKEN.search(codes[later]) for later in range(index + 1, len(codes)))
            following = (
                next((first[0] for first in firsts if first), "") if codes[index].strip() else ""
            )
            yield from ((index, token) for token in scanner.read(codes[index], following))
            continue
        yield from ((index, token) for token in _in_directive(piece, scanner))
        if piece.name in OPENERS:
            scanner.fork()
        elif piece.name in BRANCHES and scanner.forks:
            scanner.next_branch(is_last=piece.name == "else")
        elif piece.name == "endif" and scanner.forks:
            scanner.join()


@dataclass(eq=False, repr=False, slots=True)
class _Level:
    """An unclosed bracket, or the top level."""

    kind: str
    """A bracket, "members", "layout", "parameters" or "for". `)` makes the last two "header"."""
    names: frozenset[str] = frozenset()
    unsure_names: frozenset[str] = frozenset()
    """The names that only some branches of a conditional declare."""
    pending: str | None = None
    """The name being declared, which is not yet in scope; "" if a declarator may follow."""
    start: int | None = None
    """Where the statement that is being read starts."""
    specifiers: Extent = (0, 0)
    is_interface: bool = False


class _State(NamedTuple):
    """Where a scanner is: the open brackets, and the last two tokens."""

    levels: list[_Level]
    last: tuple[str, str]


@dataclass(eq=False, repr=False)
class _Fork:
    """A conditional that is being read: the state at its start, and at each branch's end."""

    start: _State
    ends: list[_State]
    is_exhaustive: bool = False


class Scanner:
    """Follows the brackets and declarations of code that is given to it in parts."""

    def __init__(self) -> None:
        self.levels = [_Level("")]
        self._last = "", ""
        self.forks: list[_Fork] = []

    def fork(self) -> None:
        """Starts the first of several alternative texts, such as the branches of an `#if`."""
        self.forks.append(_Fork(_State([*map(replace, self.levels)], self._last), []))

    def next_branch(self, *, is_last: bool) -> None:
        """Returns to the state at the fork, for the next branch. `is_last` marks an `#else`."""
        fork = self.forks[-1]
        fork.ends.append(_State(self.levels, self._last))
        fork.is_exhaustive = is_last
        self.levels, self._last = [*map(replace, fork.start.levels)], fork.start.last

    def join(self) -> None:
        """Ends the conditional. Branches may each open the same brace, so only the last counts."""
        fork = self.forks.pop()
        for other in fork.ends + [fork.start] * (not fork.is_exhaustive):
            for level, other_level in zip(self.levels[1:], other.levels[1:], strict=False):
                if level.pending != other_level.pending:
                    level.names |= {level.pending} if level.pending else set()
                    level.unsure_names |= {other_level.pending} if other_level.pending else set()
                    level.pending = level.pending and ""
                level.unsure_names |= other_level.unsure_names | (level.names ^ other_level.names)
                level.names &= other_level.names

    def read(self, code: str, following: str = "") -> Iterator[NameToken]:
        """The names in the next text. `following` is the token after it."""
        tokens = list(TOKEN.finditer(code.replace("\\", " ")))
        words = [*self._last, *[token[0] for token in tokens], following]
        self._last = words[-3], words[-2]
        neighbours = zip(words, words[1:], words[2:], words[3:], strict=False)
        for token, (earlier, before, word, after) in zip(tokens, neighbours, strict=True):
            top = self.levels[-1]
            # What stands before a `const` is a macro's call, or a declaration that lacks its `;`.
            if top.start is None or word == "const":
                top.start = token.start()
            if word in "()[]{},;":
                self._punctuate(word, earlier, before, after)
            elif word in INTERFACE_STORAGE and is_qualifier(word, after):
                top.is_interface = True
            elif before != "." and is_name(word) and not _is_keyword(word, before, after):
                yield self._classify(token.start(), word, before, after)

    def use(self, start: int, name: str) -> NameToken:
        """The token for a use of a name at this point: local if a declaration is in scope."""
        is_unsure = False
        for level in self.levels[1:]:
            if level.kind != "members":
                if name in level.names:
                    return NameToken(start, name, "local")
                is_unsure |= name in level.unsure_names
        if is_unsure:
            return NameToken(start, name, "local", may_be_global=True)
        return NameToken(start, name, "global")

    def _classify(self, start: int, name: str, before: str, after: str) -> NameToken:
        top, is_global = self.levels[-1], len(self.levels) == 1
        if is_global and after == "{" and _ends_qualifiers(before, top):
            return NameToken(start, name, "global", "block", (top.start or 0, start), True)
        if top.kind == "layout" and before in "(,":
            return NameToken(start, name, "member")
        is_later = before in (",", "}") and top.pending is not None
        is_followed = after != "]" and _may_end_type(after)
        if not (is_later or before == "struct" or _may_end_type(before)) or is_followed:
            return self.use(start, name)
        kind = "struct" if before == "struct" else "function" if after == "(" else "variable"
        if before != ",":
            top.specifiers = top.start or 0, start
        top.pending = name
        top.names |= {name} if kind == "struct" else set()
        scope = "global" if is_global else "member" if top.kind == "members" else "local"
        is_interface = is_global and top.is_interface and kind != "function"
        return NameToken(start, name, scope, kind, top.specifiers, is_interface)

    def _punctuate(self, sign: str, earlier: str, before: str, after: str) -> None:
        levels, top = self.levels, self.levels[-1]
        if sign in ",;)" and top.pending:
            top.names |= {top.pending} if len(levels) > 1 else set()
            top.pending = "" if sign == "," and top.kind != "parameters" else None
        if sign == "(":
            is_function = top.pending == before and earlier != "="
            top.pending = None if is_function else top.pending
            is_layout = before == "layout" and len(levels) == 1 and earlier != "="
            kind = before if before == "for" or is_layout else sign
            levels.append(_Level("parameters" if is_function else kind))
        elif sign == "{":
            has_members = "struct" in (earlier, before) or (
                len(levels) == 1 and _ends_qualifiers(earlier, top)
            )
            top.pending = "" if has_members else top.pending
            levels.append(_Level("members" if has_members else sign))
        elif sign == "[":
            levels.append(_Level(sign))
        elif sign == ")" and top.kind in ("parameters", "for"):
            levels[-1] = _Level("header", top.names, top.unsure_names)
        elif sign in ")]}" and len(levels) > 1:
            levels.pop()
        if sign == ";" or (sign == "}" and top.kind != "members" and after not in (",", ";")):
            while levels[-1].kind == "header" and after != "else":
                levels.pop()
            levels[-1] = _Level(levels[-1].kind, levels[-1].names, levels[-1].unsure_names)


def _ends_qualifiers(token: str, level: _Level) -> bool:
    """Whether a token is a qualifier, or closes the `layout(...)` that follows `uniform`."""
    return token in QUALIFIERS or (token == ")" and level.is_interface)


def _may_end_type(token: str) -> bool:
    return token == "]" or (is_name(token) and token not in KEYWORDS)


def _is_keyword(word: str, before: str, after: str) -> bool:
    if word in ("layout", "case"):  # In ES 1.00 these are names.
        return not _may_end_type(before)
    return is_qualifier(word, after) if word in QUALIFIERS else word in KEYWORDS


def _in_directive(directive: Directive, scanner: Scanner) -> Iterator[NameToken]:
    if directive.name in CONDITIONALS or directive.name == "undef":
        names = NAME.finditer(directive.masked, directive.extent[1])
        yield from (NameToken(name.start(), name[0], "condition") for name in names)
    if not (macro := directive.macro):
        return
    start, end = directive.extent_of(macro.name)
    yield NameToken(start, macro.name, "global", "macro")
    before = ""
    for token in TOKEN.finditer(directive.masked, end):
        name = token[0]
        if is_name(name) and before != "." and name not in (macro.parameters or ()):
            yield scanner.use(token.start(), name)
        before = name
