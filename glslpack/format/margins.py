"""The indentation of each line."""

import itertools
import re
from collections.abc import Sequence

from glslpack.format.continuation import Continuation
from glslpack.format.indent import Indent
from glslpack.format.lines import Group, Line

_COMMENTED_OUT = re.compile(r"//(?:  | ?\t)")


def set_margins(lines: Sequence[Line], indent: Indent, base: str) -> None:
    """Indents each line. The top level gets `base`."""
    continuations: dict[Group, Continuation] = {}
    base_column = indent.width(base)
    # A `#define` may be indented by two, to line up with a commented-out `//#define`.
    has_toggles = any(line.comment.startswith("//#define") for line in lines)
    for line in lines:
        # A directive at the left edge of the file or string stays there.
        is_at_edge = line.directive and not line.if_line and line.column <= base_column
        is_toggle = has_toggles and not line.level and line.text.startswith("  #define")
        if line.is_verbatim or is_at_edge or is_toggle:
            line.margin = line.written_margin
        elif line.if_line:
            line.margin = line.if_line.margin
        elif line.group:
            line.margin = line.group.base.margin + indent.unit
        else:
            line.margin = base + indent.unit * line.level
        if line.group and line.tokens:
            if line.group not in continuations:
                continuations[line.group] = Continuation(line.group, indent)
            continuations[line.group].place(line)
    _attach_comments(lines)
    _leave_commented_out_code(lines)


def _attach_comments(lines: Sequence[Line]) -> None:
    """Indents a comment like the line below it, if they are written in the same column."""
    below = None
    for line in reversed(lines):
        if line.tokens or line.directive:
            below = line
        elif line.comment and below and not line.is_verbatim and not below.is_verbatim:
            is_closer = below.tokens[:1] in (["}"], [")"], ["]"])
            is_row = line.group and line.group is below.group and below.tokens
            if not is_closer and (is_row or line.column == below.column):
                line.margin = below.margin


def _leave_commented_out_code(lines: Sequence[Line]) -> None:
    """Leaves a `//` at the left edge if it stands before indented text, as editors put it."""
    if not any(line.margin and line.text.startswith("//") for line in lines if line.comment):
        return
    for is_at_edge, run in itertools.groupby(lines, lambda line: line.text.startswith("//")):
        comments = list(run) if is_at_edge else []
        if any(_COMMENTED_OUT.match(line.text) for line in comments):
            for line in comments:
                line.margin = ""
