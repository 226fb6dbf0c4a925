"""Parses the parts that may be needed, and decides which of them are clear."""

import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.dependencies import (
    UncertainNames,
    macros_may_declare,
    refine_dependencies,
    scan_dependencies,
    sole_declaration,
    statement_macros,
)
from glslpack.optimize.editing import MAX_SOURCE_DEPTH, nesting
from glslpack.optimize.injection import add_callback_candidates
from glslpack.optimize.parts import Partition, TopLevelPart, needed_parts
from glslpack.optimize.resolving import (
    ambiguous_names,
    has_unknowns,
    join_prototypes,
    new_resolver,
    resolve_part,
)
from glslpack.optimize.varyings import make_private
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.builtins import is_reserved
from glslpack.syntax import tree
from glslpack.syntax.memos import memo
from glslpack.syntax.outline import CONDITIONALS, CodeLines
from glslpack.syntax.parser import try_parse
from glslpack.syntax.tokens import KEYWORDS, names_in

_NAME_IN_LAYOUT = re.compile(r"\blayout\s*\([^)]*=[^,)]*\b[A-Za-z_]")


class ParsedParts(NamedTuple):
    """The parts that may be needed, with what is known of their trees."""

    parts: list[TopLevelPart]
    analysis: Analysis
    untyped: Set[str]
    """The macros, and the globals whose type depends on them."""


def parse_parts(
    partition: Partition, assumptions: Assumptions, unexpanded: Set[str] = frozenset()
) -> ParsedParts:
    """Parses and resolves the parts that are reachable by name.

    A part that names a macro in `unexpanded` becomes opaque.
    """
    macro_names = partition.macro_names
    is_all_opaque = _relaxes_precision(partition, assumptions)
    for part in partition.parts:
        if part.expanded is not None and (
            is_all_opaque
            or not unexpanded.isdisjoint(part.names)
            or _needs_its_text(part.expanded, macro_names, assumptions)
        ):
            part.expanded = None
        scan_dependencies(part, macro_names)
    add_callback_candidates(partition, assumptions)
    parts = needed_parts(partition.parts, assumptions.root_names)
    for part in parts:
        _parse_part(part, macro_names)
    if assumptions.unread_varyings:
        make_private(parts, assumptions.unread_varyings)
    ambiguous = ambiguous_names(parts, assumptions)
    resolver = new_resolver(assumptions)
    analysis = resolver.analysis
    for part in parts:
        resolve_part(part, resolver, ambiguous)
        if part.is_clear and (
            any(has_unknowns(node, ambiguous, assumptions, analysis) for node in part.nodes)
            or _is_too_deep(part)
        ):
            part.has_whole_tree = part.expanded == part.code and _is_definition(part.nodes)
            _make_opaque(part, macro_names)
    join_prototypes(parts, analysis)
    variables = {name for name, group in resolver.globals.items() if group[0].kind == "variable"}
    untyped = macro_names | ambiguous
    uncertain = UncertainNames(untyped, variables | ambiguous, statement_macros(parts))
    for part in parts:
        refine_dependencies(part, uncertain, analysis)
        part.has_whole_tree = (
            part.has_whole_tree
            and not (is_all_opaque or assumptions.is_spirv or part.verbatim or _is_too_deep(part))
            and not _needs_its_text(part.code, KEYWORDS & macro_names, assumptions)
            and not macros_may_declare(part.nodes[0], part, uncertain, analysis)
        )
    return ParsedParts(parts, analysis, untyped)


def _make_opaque(part: TopLevelPart, macro_names: Set[str]) -> None:
    part.expanded = None
    scan_dependencies(part, macro_names)


def _relaxes_precision(partition: Partition, assumptions: Assumptions) -> bool:
    """Whether a desktop shader lowers a precision that counts, as it does in SPIR-V or as ES.

    Rewrites of desktop GLSL do not heed precisions.
    """
    if assumptions.version.es or not (assumptions.is_spirv or assumptions.may_be_es_100):
        return False
    return any(not part.names.isdisjoint(("lowp", "mediump")) for part in partition.parts)


def _is_too_deep(part: TopLevelPart) -> bool:
    """Whether rewrites could nest a part past what browsers allow."""
    is_long = len(part.expanded or part.code) > MAX_SOURCE_DEPTH
    # Braces at most double the depth.
    is_deep = is_long and 2 * tree.depth(*part.nodes) > MAX_SOURCE_DEPTH
    return is_deep and any(nesting(node) > MAX_SOURCE_DEPTH for node in part.nodes)


def _needs_its_text(expanded: str, macro_names: Set[str], assumptions: Assumptions) -> bool:
    """Whether code must stay as it is written, whatever its tree would show."""
    names = names_in(expanded)
    if assumptions.has_verbatim_call(names):
        return True
    if not names.isdisjoint(macro_names) or "precise" in names or "subroutine" in names:
        return True
    return "layout" in names and _NAME_IN_LAYOUT.search(expanded) is not None


@memo(maxsize=4096)
def _parse_shared(text: str) -> list[tree.Node] | None:
    return try_parse(text)


def _try_parse(text: str, part: TopLevelPart) -> list[tree.Node] | None:
    """The optimiser's own trees for some of a part's text. A chunk's is parsed only once."""
    if part.is_in_chunk:
        nodes = (shared := _parse_shared(text)) and [*map(tree.clone, shared)]
    else:
        nodes = try_parse(text)
    return nodes and [node for node in nodes if not isinstance(node, tree.Evaluate)]


def _parse_part(part: TopLevelPart, macro_names: Set[str]) -> None:
    """Sets a part's `nodes`: its whole tree if it is clear, and else as much as can be trusted."""
    if part.expanded is not None:
        if (nodes := _try_parse(part.expanded, part)) is not None:
            part.nodes = nodes
            return
        _make_opaque(part, macro_names)
    if not (declaration := sole_declaration(part, macro_names)):
        return
    # If a reserved word in the header is a macro, even the header cannot be trusted.
    if any(map(is_reserved, names_in(declaration.header) & macro_names)):
        return
    if not declaration.function:
        part.nodes = [] if part.directives else _try_parse(part.code, part) or []
        return
    opening = part.pieces[0]
    if part.directives and not (isinstance(opening, CodeLines) and "{" in opening.plain):
        return
    whole = _try_parse(part.code, part) if _branches_hold_statements(part) else None
    nodes = whole or _try_parse(declaration.header + "{}", part) or []
    # A lone word among the parameters could be a macro for several of them.
    if all(param.declarators for node in nodes for param in getattr(node, "parameters", ())):
        part.nodes = nodes
        part.has_whole_tree = _is_definition(whole or [])


def _is_definition(nodes: Sequence[tree.Node]) -> bool:
    return len(nodes) == 1 and isinstance(nodes[0], tree.Function) and nodes[0].body is not None


def _branches_hold_statements(part: TopLevelPart) -> bool:
    """Whether each directive of a function's conditionals stands between two statements."""
    last = ""
    for piece in part.pieces:
        if isinstance(piece, CodeLines):
            last = piece.plain.rstrip()[-1:] or last
        elif piece.name in CONDITIONALS and last not in ";{}":
            return False
    return True
