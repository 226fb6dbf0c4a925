"""Turns rewritten parts into the text of a minified bundle."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from glslpack.link.bundle import Bundle, BundlePart, Origin
from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.origins import Stretch, number_origins, text_origins, tree_origins
from glslpack.optimize.parts import (
    BundleRange,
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


class _MinifiedText(NamedTuple):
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
    """Rename and print the parts, as a bundle whose tokens know their origins."""
    tokens = {part: _tokens_of(part) for part in parts}
    renamer = Renamer(tokens, reserved, assumptions)
    stretches = [stretch for part in partition.parts if part.is_clear for stretch in part.stretches]
    speller = Speller(parts, partition.macro_names, reserved.fixed)
    lines = _as_lines(_chunks(tokens, partition, stretches, renamer, speller, assumptions))
    if not lines:
        return bundle.with_parts([])
    first = lines[0][0]
    notices = {
        text: [_MinifiedText(text, placed)]
        for placed, _, _ in partition.ranges
        for text in licence_comments(placed.piece.text)
    }
    numbers, nodes = [], [node for part in parts if part.is_clear for node in part.nodes]
    for number in renamer.numbers:
        text = f"#define {renamer.globals[number]} {number}"
        numbers.append(
            [_MinifiedText(text, first.placed, partial(number_origins, number, nodes, stretches))]
        )
    after_version = int(first.text.startswith("#version"))
    lines[after_version:after_version] = [*notices.values(), *numbers]
    written = [_as_piece(line) for line in lines]
    last = written[-1]
    if isinstance(last.piece, CodeLines) and not assumptions.host_names:
        written[-1] = last._replace(piece=CodeLines(last.piece.text.rstrip(), last.piece.line))
    return bundle.with_parts(written)


def _tokens_of(part: TopLevelPart) -> list[str]:
    tokens = to_tokens(*part.nodes) if part.is_rewritable else TOKEN.findall(part.code)
    for line in () if part.is_clear else part.directives:
        parameters = parameters_of(line)
        tokens += [token for token in TOKEN.findall(line.argument) if token not in parameters]
    return tokens


def _chunks(
    tokens: Mapping[TopLevelPart, Sequence[str]],
    partition: Partition,
    stretches: Sequence[Stretch],
    renamer: Renamer,
    speller: Speller,
    assumptions: Assumptions,
) -> Iterator[_MinifiedText]:
    spellings = {part: renamer.of_part(part) for part in tokens}
    macros = partition.macro_names
    is_verbatim = False
    for placed, part, _ in partition.ranges:
        if part is None or (names := spellings.get(part)) is None:
            continue
        piece = placed.piece
        dropped: set[str] = set()
        if part.is_enclosed:
            del spellings[part]
            yield from _enclosed_chunks(part, partition.ranges_of[part], names, speller)
            continue
        if part.is_clear:
            del spellings[part]
            text = join_tokens(names.get(token, token) for token in tokens[part])
        elif piece in part.verbatim:
            start = piece.extent[0] if isinstance(piece, Directive) else 0
            text = (written := piece.text[start:].strip()) and written + "\n"
        elif part.has_string and '"' in piece.text:
            raw = piece.plain if isinstance(piece, CodeLines) else f"#{piece.name} {piece.argument}"
            text = _outside_strings(raw)
        elif isinstance(piece, CodeLines):
            if not is_verbatim and part.is_function:
                dropped = {"in"} - macros
            words = [word for word in TOKEN.findall(piece.plain) if word not in dropped]
            text = piece.plain.strip() if is_verbatim else speller.code(words, names)
        elif piece.name == "define" and piece.subject in assumptions.kept | assumptions.host_names:
            # The host may define it too, which is allowed only with the very same text.
            text = f"#define {piece.argument}"
        else:
            text = speller.directive(piece, names, renamer.for_parameters(piece.names))
            if piece.name == "pragma" and piece.subject in assumptions.host.verbatim_pragmas:
                is_verbatim = piece.subject == assumptions.host.verbatim_pragmas[0]
        if text and part.is_clear:
            yield _MinifiedText(text, placed, partial(tree_origins, part.nodes, names, stretches))
        elif text:
            yield _MinifiedText(text, placed, partial(text_origins, text, placed, dropped))


def _enclosed_chunks(
    part: TopLevelPart, ranges: Sequence[BundleRange], names: Mapping[str, str], speller: Speller
) -> Iterator[_MinifiedText]:
    """The code of a function with open macros, and between it the lines of its conditionals."""
    lines = [placed for placed, _, _ in ranges if isinstance(placed.piece, Directive)]
    tokens, start, placed = to_tokens(*part.nodes), 0, ranges[0].placed
    marks = {at: n for at, token in enumerate(tokens) if (n := directive_index(token)) is not None}
    for end in [*marks, len(tokens)]:
        if start < end:
            origins = partial(tree_origins, part.nodes, names, part.stretches, slice(start, end))
            yield _MinifiedText(speller.code(tokens[start:end], names), placed, origins)
        if end in marks:
            placed, start = lines[marks[end]], end + 1
            text = speller.directive(part.directives[marks[end]], names, iter(()))
            yield _MinifiedText(text, placed, partial(text_origins, text, placed, frozenset()))


def _outside_strings(text: str) -> str:
    """The text with each run of spaces and line ends outside its strings as one space."""
    return re.sub(rf"({STRING.pattern})|\s+", lambda match: match[1] or " ", text).strip()


def _as_lines(chunks: Iterable[_MinifiedText]) -> list[list[_MinifiedText]]:
    """Group chunks into lines. Only a directive and verbatim text need lines of their own."""
    lines: list[list[_MinifiedText]] = []
    for chunk in chunks:
        text, last = chunk.text, lines[-1][-1].text if lines else "#"
        if not any(side.startswith("#") or side.endswith("\n") for side in (last, text)):
            is_apart = last[-1] in ";{}" or text[0] in ";{}"
            lines[-1].append(chunk if is_apart else chunk._replace(text=" " + text))
        elif (last, text) == ("#else", "#endif"):
            lines[-1] = [chunk]
        else:
            lines.append([chunk])
    return lines


def _as_piece(line: Sequence[_MinifiedText]) -> BundlePart:
    text, start = "".join(chunk.text for chunk in line).rstrip() + "\n", line[0].placed
    # A host that looks for functions would take `else switch(x){` for one.
    text = _SWITCH_AFTER_WORD.sub("switch (", text) if "switch(" in text else text
    piece = (directive if text.startswith("#") else CodeLines)(text, start.piece.line)
    origins = partial(_origins_of, line)
    return BundlePart(piece, start.inclusion, is_generated=True, token_origins=origins)


def _origins_of(line: Sequence[_MinifiedText]) -> list[Origin]:
    return [origin for chunk in line for origin in chunk.origins()]
