"""Tree shaking: writes only the needed parts, as they stand in the source, with their comments."""

import re
from collections.abc import Iterator, Sequence, Set

from glslpack.link.bundle import Bundle, BundlePart
from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.injection import with_named_values
from glslpack.optimize.parsing import parse_parts
from glslpack.optimize.partition import split_into_parts
from glslpack.optimize.parts import (
    BundleRange,
    Partition,
    TopLevelPart,
    licence_comments,
    needed_parts,
)
from glslpack.syntax.outline import CodeLines
from glslpack.syntax.tokens import COMMENT

_BLANK_LINE = re.compile(r"^[ \t]*\n", re.MULTILINE)
_BLANK_LINES = re.compile(r"(?:[ \t]*\n)+")


def shake(bundle: Bundle, assumptions: Assumptions) -> Bundle:
    """Removes the parts that no root reaches."""
    partition = split_into_parts(bundle, assumptions)
    assumptions = with_named_values(assumptions, partition)
    parts = parse_parts(partition, assumptions).parts
    for part in parts:
        part.uses |= part.names & partition.macro_names
    needed = needed_parts(parts, assumptions.root_names)
    pastes_tokens = any(assumptions.pastes_tokens(part.pieces) for part in needed)
    return keep_only(bundle, partition, set(partition.parts if pastes_tokens else needed))


def keep_only(bundle: Bundle, partition: Partition, needed: Set[TopLevelPart]) -> Bundle:
    """The bundle with only the `needed` parts, their comments and the licences."""
    keeps_lines = any("__LINE__" in part.names for part in needed)
    written: list[BundlePart] = []
    line, tail = 1, "\n\n"
    for placed, _, first_line in _surviving(partition.ranges, needed):
        piece = placed.piece
        padding = "\n" * (first_line - line) if keeps_lines else ""
        if not padding and not tail.endswith("\n") and not _continues(written[-1], placed):
            padding = "\n"
        if padding:
            written.append(placed._replace(piece=CodeLines(padding, piece.line), is_generated=True))
        if not keeps_lines and (blank := _BLANK_LINES.match(piece.text)) and tail[-1] == "\n":
            surplus = blank[0].count("\n") - (tail != "\n\n")
            if surplus:
                rest = piece.text.split("\n", surplus)[-1]
                placed = placed.sliced(len(piece.text) - len(rest), len(piece.text))
                piece = placed.piece
        if piece.text:
            written.append(placed)
        line += (padding + piece.text).count("\n")
        tail = (tail + padding + piece.text)[-2:]
    return bundle.with_parts(written)


def _continues(before: BundlePart, placed: BundlePart) -> bool:
    """Whether two pieces share a line of the source."""
    last_line = before.piece.line + before.piece.text.count("\n")
    return before.inclusion is placed.inclusion and last_line == placed.piece.line


def _surviving(ranges: Sequence[BundleRange], needed: Set[TopLevelPart]) -> Iterator[BundleRange]:
    """The ranges of the needed parts, and the comments that stay.

    A comment is removed with the part right below it, or else with the last part of its file.
    """
    files = {placed.inclusion for placed, part, _ in ranges if part in needed}
    for index, current in enumerate(ranges):
        placed, part, line = current
        text = placed.piece.text
        if part in needed:
            yield current
            continue
        end = 0
        if part is None and (placed.inclusion in files or placed.inclusion.parent is None):
            below = ranges[index + 1] if index + 1 < len(ranges) else None
            loses_subject = below and below.part and below.part not in needed
            is_attached = below and loses_subject and _continues(placed, below.placed)
            end = _start_of_last_paragraph(text) if is_attached else len(text)
        if end:
            yield current._replace(placed=placed.sliced(0, end))
        if notices := licence_comments(text[end:]):
            skipped = text.count("\n", 0, text.index(notices[0], end))
            ended = (notice + ("\n" if notice.startswith("//") else " ") for notice in notices)
            ending = "\n" if text.endswith("\n") else ""
            kept = CodeLines("".join(ended).rstrip() + ending, placed.piece.line + skipped)
            yield BundleRange(placed._replace(piece=kept), None, line + skipped)


def _start_of_last_paragraph(comments: str) -> int:
    solid = COMMENT.sub(lambda comment: "c" * len(comment[0]), comments)
    return max((blank.end() for blank in _BLANK_LINE.finditer(solid)), default=0)
