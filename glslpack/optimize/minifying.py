"""Minifies a bundle: rewrites its clear parts, and shortens the tokens of the others."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import replace

from glslpack.link.bundle import Bundle
from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.context import PassContext
from glslpack.optimize.dividing import divide
from glslpack.optimize.output import write
from glslpack.optimize.parts import Fragment, Part, reachable
from glslpack.optimize.pinning import Pins, pin_names
from glslpack.optimize.placeholders import Placeholders
from glslpack.optimize.reading import read_parts, root_names
from glslpack.optimize.rewrites.blocks import one_each
from glslpack.optimize.rewriting import rewrite
from glslpack.optimize.shaking import pastes_tokens, shake
from glslpack.optimize.uses import is_root, keys_declared
from glslpack.syntax.macros import parse_macro
from glslpack.syntax.tokens import NAME

# Code that keeps a macro gets no rewrites, which costs about this share of its size.
_COST_OF_KEEPING = 0.1


def minify(bundle: Bundle, assumptions: Assumptions) -> Bundle:
    expanded, parts = _minify(bundle, assumptions, frozenset())
    if not (costly := _costly_macros(bundle, parts, len(expanded.text))):
        return expanded
    return min(expanded, _minify(bundle, assumptions, costly)[0], key=lambda each: len(each.text))


def _minify(
    bundle: Bundle, assumptions: Assumptions, unexpanded: Set[str]
) -> tuple[Bundle, Sequence[Part]]:
    division = divide(bundle, assumptions)
    needed = reachable(read_parts(division, assumptions, unexpanded), root_names(assumptions))
    if any(not part.is_clear and part.names & {"__LINE__", "__FILE__"} for part in needed):
        return shake(bundle, divide(bundle, assumptions), assumptions), []
    if pastes_tokens(needed):
        for part in division.parts:
            part.expanded, part.nodes = None, []
        names = frozenset().union(*(part.names for part in division.parts))
        pins = Pins(names, frozenset(), frozenset())
        return write(bundle, division.parts, division, pins, assumptions), []
    needed = [part for part in needed if not _is_line_directive(part)]
    pins = pin_names(needed, division, assumptions)
    placeholders = Placeholders(pins.fixed | pins.shared)
    singles = {part: _singles(part, placeholders) for part in needed if part.is_clear}
    context = PassContext(
        [each for part in needed for each in singles.get(part, [part])],
        assumptions.version,
        placeholders,
    )
    rewrite(context, assumptions)
    fragments: list[Fragment] = []
    for fragment in division.fragments:
        own = singles.get(fragment.part) if fragment.part else None
        fragments += [fragment._replace(part=each) for each in own] if own else [fragment]
    return write(
        bundle, context.parts, replace(division, fragments=fragments), pins, assumptions
    ), needed


def _singles(part: Part, placeholders: Placeholders) -> list[Part]:
    """A part for each name that a clear part declares, so that each can go on its own."""
    singles = []
    for node in (each for whole in part.nodes for each in one_each(whole)):
        placeholders.apply(node)
        provides = set(keys_declared(node))
        singles.append(Part(part.condition, [], "", False, [node], is_root(node), provides))
    return singles


def _is_line_directive(part: Part) -> bool:
    return not part.code and part.directives[0].name in ("line", "")


def _costly_macros(bundle: Bundle, parts: Sequence[Part], size: int) -> frozenset[str]:
    """The macros whose expansions may well be longer than their definition and calls."""
    uses = Counter(name for part in parts if part.is_clear for name in NAME.findall(part.code))
    savings = {}
    for define, _ in bundle.directives("define"):
        if (macro := parse_macro(define.argument)) and uses[macro.name] > 1:
            length = sum(min(len(token), 9) for token in macro.body)
            calls = uses[macro.name] * (1 + 2 * len(macro.parameters or ()))
            savings[macro.name] = (uses[macro.name] - 1) * length - calls - len("\n#define x \n")
    costly = frozenset(name for name, saving in savings.items() if saving > 0)
    return (
        costly if sum(map(savings.__getitem__, costly)) > size * _COST_OF_KEEPING else frozenset()
    )
