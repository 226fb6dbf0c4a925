"""The optimiser's entry point, and the steps of minifying in their order."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import replace

from glslpack.link.bundle import Bundle
from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.context import PassContext
from glslpack.optimize.dependencies import is_root, keys_declared
from glslpack.optimize.editing import NodeFactory
from glslpack.optimize.injection import with_named_values
from glslpack.optimize.open_functions import enclose_open_code
from glslpack.optimize.output import write
from glslpack.optimize.parsing import parse_parts
from glslpack.optimize.partition import split_into_parts, split_into_pieces
from glslpack.optimize.parts import BundleRange, Partition, TopLevelPart, needed_parts
from glslpack.optimize.passes import rewrite
from glslpack.optimize.placeholders import Placeholders
from glslpack.optimize.reserved_names import ReservedNames, reserve_names
from glslpack.optimize.rewrites.blocks import split_statement
from glslpack.optimize.shaking import keep_only, shake
from glslpack.syntax.outline import CodeLines
from glslpack.syntax.tokens import NAME, STRING, TOKEN

# Code that keeps a macro gets no rewrites, which costs about this share of its size.
_COST_OF_KEEPING = 0.1


def optimize(bundle: Bundle, assumptions: Assumptions, *, shakes: bool, minifies: bool) -> Bundle:
    """Shakes or minifies a bundle. With neither option, only drops the decided branches."""
    if assumptions.is_spirv and _has_misread_string(bundle):
        return bundle
    if (shakes or minifies) and not _is_snippet(bundle, assumptions):
        return (minify if minifies else shake)(bundle, assumptions)
    if assumptions.is_frozen:
        partition = split_into_parts(bundle, assumptions)
        bundle = keep_only(bundle, partition, set(partition.parts))
    if not minifies or bundle.mentions("__LINE__"):
        return bundle
    # Code that pastes a snippet may define its macros again, which needs the very same text.
    partition = split_into_pieces(bundle, assumptions)
    host_names = partition.macro_names | assumptions.entry_points
    return _compact(bundle, partition, replace(assumptions, host_names=host_names))


def _has_misread_string(bundle: Bundle) -> bool:
    """Whether a string holds a comment mark or a brace, which is misread as GLSL has no strings."""
    quoting = (part.piece for part in bundle.parts if part.is_live and '"' in part.piece.masked)
    strings = (string for piece in quoting for string in STRING.findall(piece.text))
    return any(mark in string for string in strings for mark in ("//", "/*", "{", "}"))


def _is_snippet(bundle: Bundle, assumptions: Assumptions) -> bool:
    live = (part.piece for part in bundle.parts if part.is_live)
    code = (piece for piece in live if isinstance(piece, CodeLines))
    return all(assumptions.entry_points.isdisjoint(piece.names) for piece in code)


def minify(bundle: Bundle, assumptions: Assumptions) -> Bundle:
    """Minifies a bundle, and again without expanding its longest macros if that may be shorter."""
    expanded, parts = _minify(bundle, assumptions, frozenset())
    if not (costly := _costly_macros(bundle, parts, len(expanded.text))):
        return expanded
    return min(expanded, _minify(bundle, assumptions, costly)[0], key=lambda b: len(b.text))


def _minify(
    bundle: Bundle, assumptions: Assumptions, unexpanded: Set[str]
) -> tuple[Bundle, Sequence[TopLevelPart]]:
    """Returns the minified bundle, and the parts that went into the rewrites."""
    partition = split_into_parts(bundle, assumptions)
    assumptions = with_named_values(assumptions, partition)
    parsed, analysis, untyped = parse_parts(partition, assumptions, unexpanded)
    needed = needed_parts(parsed, assumptions.root_names)
    if any(not part.is_clear and part.names & {"__LINE__", "__FILE__"} for part in needed):
        return shake(bundle, assumptions), []
    if any(assumptions.pastes_tokens(part.pieces) for part in needed):
        return _compact(bundle, partition, assumptions), []
    needed = [part for part in needed if not _is_line_directive(part)]
    reserved = reserve_names(needed, partition, assumptions, analysis)
    placeholders = Placeholders(reserved.fixed | reserved.mentioned, analysis)
    enclose_open_code(needed, partition, untyped, assumptions, analysis)
    for node in (node for part in needed if part.is_enclosed for node in part.walk()):
        placeholders.apply(node)
    factory = NodeFactory(analysis)
    singles = {
        part: _split_declarators(part, placeholders, factory) for part in needed if part.is_clear
    }
    parts = [single for part in needed for single in singles.get(part, [part])]
    context = PassContext(parts, assumptions, analysis, placeholders, reserved.macros)
    rewrite(context)
    ranges: list[BundleRange] = []
    for whole in partition.ranges:
        split = singles.get(whole.part) if whole.part else None
        ranges += [whole._replace(part=p) for p in split] if split else [whole]
    partition = replace(partition, ranges=ranges)
    return write(bundle, context.parts, partition, reserved, assumptions), needed


def _compact(bundle: Bundle, partition: Partition, assumptions: Assumptions) -> Bundle:
    """Drops only comments and spaces: every name and number keeps its spelling."""
    for part in partition.parts:
        part.expanded, part.nodes = None, []
    reserved = ReservedNames(fixed=frozenset(TOKEN.findall(bundle.text)))
    return write(bundle, partition.parts, partition, reserved, assumptions)


def _split_declarators(
    part: TopLevelPart, placeholders: Placeholders, factory: NodeFactory
) -> list[TopLevelPart]:
    """A part for each name that a clear part declares, so that each can go on its own."""
    singles = []
    for node in part.walk():
        placeholders.apply(node)
        node.offset += part.expansions[0].start
    for node in (n for whole in part.nodes for n in split_statement(whole, factory)):
        single = TopLevelPart(part.condition, expanded="", nodes=[node])
        single.provides = set(keys_declared(node, factory.analysis))
        single.is_root = is_root(node, factory.analysis)
        singles.append(single)
    return singles


def _is_line_directive(part: TopLevelPart) -> bool:
    return not part.code and part.directives[0].name in ("line", "")


def _costly_macros(bundle: Bundle, parts: Sequence[TopLevelPart], size: int) -> frozenset[str]:
    """The macros whose expansions may well be longer than their definition and calls."""
    uses = Counter(name for part in parts if part.is_clear for name in NAME.findall(part.code))
    savings: dict[str, int] = {}
    for define, _ in bundle.directives("define"):
        if (macro := define.macro) and uses[macro.name] > 1:
            length = sum(min(len(token), 9) for token in macro.body)
            calls = uses[macro.name] * (1 + 2 * len(macro.parameters or ()))
            savings[macro.name] = (uses[macro.name] - 1) * length - calls - len("\n#define x \n")
    costly = frozenset(name for name, saving in savings.items() if saving > 0)
    is_worth_trying = sum(savings[name] for name in costly) > size * _COST_OF_KEEPING
    return costly if is_worth_trying else frozenset()
