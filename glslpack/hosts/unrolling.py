"""Unrolls the loops that three.js would, so that the validator sees what the browser gets."""

import re
from collections.abc import Iterable, Iterator, Mapping

from glslpack.link.bundle import Placed
from glslpack.syntax.outline import Directive, outline

# three.js takes this one form, with no comment in it, and leaves any other loop as it is.
_LOOP = re.compile(
    r"\s*#pragma unroll_loop_start\s+for\s*\(\s*int\s+i\s*=\s*(\w+)\s*;\s*i\s*<\s*(\w+)\s*;"
    r"\s*i\s*\+\+\s*\)\s*\{(.+)\}\s+#pragma unroll_loop_end.*",
    re.DOTALL,
)
_INDEX = re.compile(r"(?<=\[)\s*i\s*(?=\])|UNROLLED_LOOP_INDEX")
# More turns than this would show no new fault.
_MAX_TURNS = 64


def unrolled(parts: Iterable[Placed], counts: Mapping[str, str]) -> Iterator[Placed]:
    """`counts` holds the numbers that three.js puts for names such as NUM_DIR_LIGHTS."""
    loop: list[Placed] = []
    for part in parts:
        pragma = part.piece.subject if isinstance(part.piece, Directive) else ""
        if loop or pragma == "unroll_loop_start":
            loop.append(part)
        else:
            yield part
        if pragma == "unroll_loop_end":
            yield from _turns(loop, counts)
            loop = []
    yield from loop


def _turns(loop: list[Placed], counts: Mapping[str, str]) -> Iterator[Placed]:
    text = "".join(part.piece.text for part in loop)
    match = _LOOP.fullmatch(text)
    bounds = [counts.get(each, each) for each in match.group(1, 2)] if match else []
    if not (match and all(each.isdigit() and len(each) < 9 for each in bounds)):
        yield from loop
        return
    line = loop[0].piece.line + text.count("\n", 0, match.start(3))
    for index in range(*map(int, bounds))[:_MAX_TURNS]:
        body = _INDEX.sub(str(index), match[3]) + "\n"
        yield from (Placed(piece, loop[0].inclusion) for piece in outline(body, line))
