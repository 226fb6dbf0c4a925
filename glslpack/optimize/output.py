"""Turns rewritten parts into the text of a minified bundle."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from glslpack.link.bundle import Bundle, BundlePart, Origin
from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.origins import number_origins, text_origins, tree_origins
from glslpack.optimize.parts import (
    Partition,
    TopLevelPart,
    licence_comments,
    parameters_of,
)
from glslpack.optimize.renaming import Renamer
from glslpack.optimize.reserved_names import ReservedNames
from glslpack.optimize.spelling import Speller
from glslpack.syntax.outline import CodeLines, Directive, directive
from glslpack.syntax.printer import directive_index, to_tokens
from glslpack.syntax.tokens import STRING, TOKEN, join_tokens

_SWITCH_AFTER_WORD = re.compile(r"(?:^|(?<=\w ))switch\(")


class _Text(NamedTuple):
    """Some minified text."""

    text: str
    placed: BundlePart
    """The piece of source at which it starts."""
    origins: Callable[[], Iterable[Origin]] = tuple
    """Finds the origin of each of its tokens."""


def write(
    bundle: Bundle,
    parts: Sequence[TopLevelPart],
    partition: Partition,
    reserved: ReservedNames,
    assumptions: Assumptions,
) -> Bundle:
    """Renames and prints the parts, as a bundle whose tokens know their origins."""
    printer = _PartPrinter(parts, partition, reserved, assumptions)
    if not (lines := _as_lines(printer.texts())):
        return bundle.with_parts([])
    notices = {
        text: _Text(text, placed)
        for placed, _, _ in partition.ranges
        for text in licence_comments(placed.piece.text)
    }
    first = lines[0][0]
    header = [*notices.values(), *printer.number_macros(first.placed)]
    after_version = int(first.text.startswith("#version"))
    lines[after_version:after_version] = ([text] for text in header)
    written = [_as_piece(line) for line in lines]
    last = written[-1]
    if isinstance(last.piece, CodeLines) and not assumptions.host_names:
        written[-1] = last._replace(piece=CodeLines(last.piece.text.rstrip(), last.piece.line))
    return bundle.with_parts(written)


class _PartPrinter:
    """Prints a rewritable part from its tree, and any other part piece by piece."""

    def __init__(
        self,
        parts: Sequence[TopLevelPart],
        partition: Partition,
        reserved: ReservedNames,
        assumptions: Assumptions,
    ) -> None:
        self._partition, self._assumptions = partition, assumptions
        self._tokens = {part: _tokens_of(part) for part in parts}
        self._renamer = Renamer(self._tokens, reserved, assumptions)
        self._speller = Speller(parts, partition.macro_names, reserved.fixed)
        clear = (part for part in partition.parts if part.is_clear)
        self._expansions = [code for part in clear for code in part.expansions]
        self._is_between_pragmas = False
        """Whether the host's `verbatim_pragmas` enclose the code that is being printed."""

    def texts(self) -> Iterator[_Text]:
        pending = {part: self._renamer.of_part(part) for part in self._tokens}
        for placed, part, _ in self._partition.ranges:
            if part is None or part not in pending:
                continue
            if part.is_enclosed:
                yield from self._enclosed_function(part, pending.pop(part))
            elif part.is_clear:
                names = pending.pop(part)
                if text := join_tokens(names.get(token, token) for token in self._tokens[part]):
                    origins = partial(tree_origins, part.nodes, names, self._expansions)
                    yield _Text(text, placed, origins)
            elif (printed := self._opaque_piece(placed, part, pending[part])).text:
                yield printed

    def number_macros(self, placed: BundlePart) -> Iterator[_Text]:
        """A `#define` for each long number that is used often."""
        nodes = [node for part in self._tokens if part.is_clear for node in part.nodes]
        for number in self._renamer.numbers:
            origins = partial(number_origins, number, nodes, self._expansions)
            yield _Text(f"#define {self._renamer.globals[number]} {number}", placed, origins)

    def _opaque_piece(
        self, placed: BundlePart, part: TopLevelPart, names: Mapping[str, str]
    ) -> _Text:
        piece, assumptions = placed.piece, self._assumptions
        dropped: set[str] = set()
        if piece in part.verbatim:
            start = piece.extent[0] if isinstance(piece, Directive) else 0
            text = (written := piece.text[start:].strip()) and written + "\n"
        elif part.has_string and '"' in piece.text:
            raw = piece.plain if isinstance(piece, CodeLines) else f"#{piece.name} {piece.argument}"
            text = _collapse_spaces(raw)
        elif isinstance(piece, CodeLines) and self._is_between_pragmas:
            text = piece.plain.strip()
        elif isinstance(piece, CodeLines):
            if part.is_function:
                dropped = {"in"} - self._partition.macro_names
            words = [word for word in TOKEN.findall(piece.plain) if word not in dropped]
            text = self._speller.code(words, names)
        elif piece.name == "define" and piece.subject in assumptions.kept | assumptions.host_names:
            # The host may define it too, which is allowed only with the very same text.
            text = f"#define {piece.argument}"
        else:
            text = self._speller.directive(piece, names, self._renamer.for_parameters(piece.names))
            if piece.name == "pragma" and piece.subject in assumptions.host.verbatim_pragmas:
                self._is_between_pragmas = piece.subject == assumptions.host.verbatim_pragmas[0]
        return _Text(text, placed, partial(text_origins, text, placed, dropped))

    def _enclosed_function(self, part: TopLevelPart, names: Mapping[str, str]) -> Iterator[_Text]:
        """The code of a function with open macros, broken at each directive of its conditionals."""
        ranges, tokens = self._partition.ranges_of[part], to_tokens(*part.nodes)
        directives = [placed for placed, _, _ in ranges if isinstance(placed.piece, Directive)]

        def code(start: int, end: int, placed: BundlePart) -> Iterator[_Text]:
            origins = partial(tree_origins, part.nodes, names, part.expansions, slice(start, end))
            if start < end:
                yield _Text(self._speller.code(tokens[start:end], names), placed, origins)

        start, placed = 0, ranges[0].placed
        for at, token in enumerate(tokens):
            if (index := directive_index(token)) is not None:
                yield from code(start, at, placed)
                start, placed = at + 1, directives[index]
                text = self._speller.directive(part.directives[index], names, iter(()))
                yield _Text(text, placed, partial(text_origins, text, placed, frozenset()))
        yield from code(start, len(tokens), placed)


def _tokens_of(part: TopLevelPart) -> list[str]:
    tokens = to_tokens(*part.nodes) if part.is_rewritable else TOKEN.findall(part.code)
    for line in () if part.is_clear else part.directives:
        parameters = parameters_of(line)
        tokens += [token for token in TOKEN.findall(line.argument) if token not in parameters]
    return tokens


def _collapse_spaces(text: str) -> str:
    """The text with each run of spaces and line ends outside its strings as one space."""
    return re.sub(rf"({STRING.pattern})|\s+", lambda match: match[1] or " ", text).strip()


def _as_lines(texts: Iterable[_Text]) -> list[list[_Text]]:
    """Groups texts into lines. Only a directive and verbatim text need lines of their own."""
    lines: list[list[_Text]] = []
    for printed in texts:
        text, last = printed.text, lines[-1][-1].text if lines else "#"
        if not any(side.startswith("#") or side.endswith("\n") for side in (last, text)):
            is_apart = last[-1] in ";{}" or text[0] in ";{}"
            lines[-1].append(printed if is_apart else printed._replace(text=" " + text))
        elif (last, text) == ("#else", "#endif"):
            lines[-1] = [printed]
        else:
            lines.append([printed])
    return lines


def _as_piece(line: Sequence[_Text]) -> BundlePart:
    text, start = "".join(printed.text for printed in line).rstrip() + "\n", line[0].placed
    # A host that looks for functions would take `else switch(x){` for one.
    text = _SWITCH_AFTER_WORD.sub("switch (", text) if "switch(" in text else text
    piece = (directive if text.startswith("#") else CodeLines)(text, start.piece.line)
    origins = partial(_origins_of, line)
    return BundlePart(piece, start.inclusion, is_generated=True, token_origins=origins)


def _origins_of(line: Sequence[_Text]) -> list[Origin]:
    return [origin for printed in line for origin in printed.origins()]
