"""Macro definitions and their expansion."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field

from glslpack.syntax.cached import cached_property
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import Extent, OffsetMap, Segment
from glslpack.syntax.records import record
from glslpack.syntax.tokens import TOKEN, TOKEN_OR_SPACE, is_name, names_in, word_set

MAX_EXPANSION_TOKENS = 500_000
MAX_MACRO_DEPTH = 200

BUILTIN_MACROS = word_set("__LINE__ __FILE__ __VERSION__")
FOREIGN_MACROS = word_set("""
    __cplusplus __STDC__ __STDC_VERSION__ __STDC_HOSTED__ __OBJC__ __GNUC__ __clang__ _MSC_VER
    __CUDACC__ __CUDA_ARCH__ __OPENCL_VERSION__ __METAL_VERSION__ __HLSL_VERSION""")
"""The macros of other languages' compilers. Shared headers test them, and no host defines them."""

_DEFINITION = re.compile(r"([A-Za-z_]\w*)(?:\(([^)]*)\))?(.*)", re.DOTALL | re.ASCII)
_OPENING = re.compile(r"\s*\(")
_NOTHING: frozenset[str] = frozenset()

# A token's text, hide set and origin. The hide set has the macros that produced the token, which it
# may not call again. The origin of a token from a macro's body is the outermost call.
_MarkedToken = tuple[str, frozenset[str], Extent]


class MacroError(Exception):
    """A macro call that cannot be expanded. `line` counts from 0 in the expanded text."""

    line = 0

    def __init__(self, message: str, macro: str = "") -> None:
        super().__init__(message)
        self.macro = macro


class MacroLimitError(MacroError):
    """An expansion that grows past the limits on depth or size."""


@dataclass(frozen=True)
class Macro:
    """A macro's definition. An object-like one has None for its parameters."""

    name: str
    parameters: tuple[str, ...] | None
    body: tuple[str, ...]
    text: str = field(default="", compare=False)
    """The body as it is written."""
    is_well_formed: bool = field(default=True, compare=False)
    """False unless the parameters are distinct names separated by commas."""

    @property
    def free_tokens(self) -> set[str]:
        """The tokens of its body that are not its parameters."""
        return set(self.body).difference(self.parameters or ())


@memo(maxsize=8192)
def parse_macro(argument: str) -> Macro | None:
    """The macro that `#define ARGUMENT` defines; None if it has no name."""
    if not (match := _DEFINITION.fullmatch(argument)):
        return None
    name, parameters, body = match.groups()
    names = None if parameters is None else tuple(re.findall(r"\w+", parameters))
    is_well_formed = not body.startswith("(") if names is None else _is_list(parameters, names)
    return Macro(name, names, tuple(TOKEN.findall(body)), body.strip(), is_well_formed)


def _is_list(text: str, names: Sequence[str]) -> bool:
    is_separated = "".join(text.split()).removesuffix(",") == ",".join(names)
    return is_separated and all(map(is_name, names)) and len(set(names)) == len(names)


@record
class Expansion:
    """Text with its macros expanded. Every line keeps its number."""

    original: str
    runs: list[tuple[Extent, list[_MarkedToken]]]
    """The ranges of the original that were expanded, each with the tokens that it became."""

    @cached_property
    def text(self) -> str:
        parts, position = [], 0
        for (start, end), tokens in self.runs:
            parts.append(self.original[position:start])
            # Spaces keep "-" and a macro's "-1." from fusing.
            parts += [f" {token} " if hidden else token for token, hidden, _ in tokens]
            position = end
        return "".join(parts) + self.original[position:]

    @cached_property
    def origins(self) -> OffsetMap:
        """Maps `text` to `original`: an argument to itself, and a macro's body to its call."""
        segments, position, length = [], 0, 0
        for (start, end), tokens in [*self.runs, ((len(self.original),) * 2, [])]:
            segments.append(
                Segment(length, length := length + start - position, (position, start), True)
            )
            for token, hidden, origin in tokens:
                first = length + bool(hidden)
                is_copy = token == self.original[slice(*origin)]
                segments.append(Segment(first, first + len(token), origin, is_copy))
                length += len(token) + 2 * bool(hidden)
            position = end
        return OffsetMap(segments)


class Expander:
    """Expands the macros in `macros`, within one budget of tokens for all its calls."""

    def __init__(self, macros: Mapping[str, Macro]) -> None:
        self._macros = macros
        self._budget = MAX_EXPANSION_TOKENS
        self._first_line: int | None = None
        self._newlines = 0
        self.pasting: set[str] = set()
        """The macros whose `##` has been carried out so far."""

    def expand(self, text: str, line: int | None = None) -> str:
        """Expands comment-free text, keeping line numbers. Given its `line`, also `__LINE__`."""
        return self.expansion(text, line).text

    def expansion(self, text: str, line: int | None = None) -> Expansion:
        """Expands as `expand` does, and keeps the map back to `text`. Raises MacroError."""
        self._first_line = line
        present = {name for name in names_in(text) if name in self._macros or name == "__LINE__"}
        try:
            return Expansion(text, list(self._expand_lines_with(present, text)) if present else [])
        except MacroLimitError:
            raise
        except MacroError:  # A macro may have opened a call that a later line closes.
            return Expansion(text, [((0, len(text)), self._expand_range(text, 0, len(text), 0))])

    def _expand_lines_with(
        self, names: Set[str], text: str
    ) -> Iterator[tuple[Extent, list[_MarkedToken]]]:
        """Expands only the lines that have one of the names, to save tokenising the others."""
        pattern = _any_of(frozenset(names))
        position = lines_before = 0
        while match := pattern.search(text, position):
            start = max(text.rfind("\n", position, match.start()) + 1, position)
            end = _end_of_calls(text, match.start())
            lines_before += text.count("\n", position, start)
            yield (start, end), self._expand_range(text, start, end, lines_before)
            position, lines_before = end, lines_before + text.count("\n", start, end)

    def _expand_range(
        self, text: str, start: int, end: int, lines_before: int
    ) -> list[_MarkedToken]:
        self._newlines = lines_before
        words = TOKEN_OR_SPACE.findall(text, start, end)
        extents = itertools.pairwise(itertools.accumulate(map(len, words), initial=start))
        try:
            return self._rescan(list(zip(words, itertools.repeat(_NOTHING), extents)), 0)
        except MacroError as error:
            error.line = self._newlines
            raise

    def _rescan(self, tokens: list[_MarkedToken], depth: int) -> list[_MarkedToken]:
        pending, done = tokens[::-1], []
        swallowed = 0
        while pending:
            token, hidden, origin = marked = pending.pop()
            macro = self._macros.get(token)
            if macro is None or token in hidden:
                if token == "__LINE__" and self._first_line is not None:
                    marked = (str(self._first_line + self._newlines), hidden, origin)
                elif "\n" in token:
                    self._newlines += token.count("\n")
                    marked, swallowed = ("\n" * swallowed + token, hidden, origin), 0
                done.append(marked)
            elif macro.parameters is not None and not _opens_call(pending):
                done.append(marked)
            else:
                arguments: list[list[_MarkedToken]] = []
                if macro.parameters is not None:
                    line = self._first_line and self._first_line + self._newlines
                    arguments, closing, newlines = _take_arguments(macro, pending, line)
                    hidden &= closing[1]
                    origin = min(origin[0], closing[2][0]), max(origin[1], closing[2][1])
                    self._newlines += newlines
                    swallowed += newlines
                body = self._substitute(macro, arguments, hidden | {token}, origin, depth)
                pending.extend(reversed(body))
        return done

    def _substitute(
        self,
        macro: Macro,
        arguments: list[list[_MarkedToken]],
        hidden: frozenset[str],
        call: Extent,
        depth: int,
    ) -> list[_MarkedToken]:
        if max(depth, len(hidden)) > MAX_MACRO_DEPTH:
            raise MacroLimitError(f"macros nest more than {MAX_MACRO_DEPTH} deep")
        self._spend(1 + sum(map(len, arguments)), macro)
        raw = dict(zip(macro.parameters or (), arguments, strict=True))
        expanded: dict[str, list[_MarkedToken]] = {}
        result: list[_MarkedToken] = []
        body = macro.body
        for index, token in enumerate(body):
            if token == "##":
                self.pasting.add(macro.name)
                continue
            pasted = index > 0 and body[index - 1] == "##"
            if token not in raw:
                part = [(token, hidden, call)]
            elif pasted or body[index + 1 : index + 2] == ("##",):
                part = [(text, hidden, at) for text, _, at in raw[token]] or [("", hidden, call)]
            else:
                if token not in expanded:
                    inner = self._rescan(raw[token], depth + 1)
                    unions = {marks: marks | hidden for marks in {entry[1] for entry in inner}}
                    expanded[token] = [(text, unions[marks], at) for text, marks, at in inner]
                part = expanded[token]
            if pasted and result:
                part = [(result.pop()[0] + part[0][0], hidden, call), *part[1:]]
            self._spend(len(part), macro)
            result += part
        return [marked for marked in result if marked[0]]

    def _spend(self, tokens: int, macro: Macro) -> None:
        self._budget -= tokens
        if self._budget < 0:
            limit = f"{MAX_EXPANSION_TOKENS:,} tokens"
            raise MacroLimitError(f"macros such as '{macro.name}' expand to more than {limit}")


@memo(maxsize=256)
def _any_of(names: frozenset[str]) -> re.Pattern[str]:
    """A pattern for these names. It also matches inside longer names, which only costs time."""
    return re.compile("|".join(sorted(names)))


def _end_of_calls(text: str, position: int) -> int:
    """The end of the first line that leaves no `(` unclosed, and that no `(` follows."""
    depth = 0
    while position < len(text):
        end = text.find("\n", position) + 1 or len(text)
        depth += text.count("(", position, end) - text.count(")", position, end)
        position = end
        if depth <= 0 and not _OPENING.match(text, end):
            break
    return position


def _opens_call(pending: list[_MarkedToken]) -> bool:
    return next((token for token, _, _ in reversed(pending) if not token.isspace()), "") == "("


def _take_arguments(
    macro: Macro, pending: list[_MarkedToken], line: int | None
) -> tuple[list[list[_MarkedToken]], _MarkedToken, int]:
    """Pop a call's parentheses; return its arguments, its closing token and its newlines."""
    arguments: list[list[_MarkedToken]] = [[]]
    depth = newlines = 0
    while pending:
        token, hidden, origin = marked = pending.pop()
        if token.isspace():
            newlines += token.count("\n")
            continue
        if token == "__LINE__" and line:
            marked = (str(line + newlines), hidden, origin)
        depth += (token == "(") - (token == ")")
        if depth == 0:
            if macro.parameters == () and arguments == [[]]:
                arguments = []
            if (given := len(arguments)) != (count := len(macro.parameters or ())):
                takes = f"{count} argument{'s' * (count != 1)}"
                raise MacroError(f"macro '{macro.name}' takes {takes}, not {given}", macro.name)
            return arguments, marked, newlines
        if depth == 1 and token == ",":
            arguments.append([])
        elif depth > 1 or token != "(":
            arguments[-1].append(marked)
    raise MacroError(f"the call of macro '{macro.name}' is never closed", macro.name)
