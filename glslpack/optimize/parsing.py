"""Parses and resolves the parts that may be needed, and decides which of them are clear."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.dependencies import (
    Doubts,
    macros_may_declare,
    refine_dependencies,
    scan_dependencies,
    sole_declaration,
    statement_macros,
)
from glslpack.optimize.editing import MAX_SOURCE_DEPTH, nesting
from glslpack.optimize.injection import add_callback_candidates
from glslpack.optimize.parts import Partition, TopLevelPart, needed_parts
from glslpack.optimize.varyings import make_private
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.builtins import is_builtin_function, is_reserved
from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.semantics.resolver import Resolver
from glslpack.semantics.types import is_swizzle
from glslpack.syntax import tree
from glslpack.syntax.memos import memo
from glslpack.syntax.outline import CONDITIONALS, CodeLines, outline
from glslpack.syntax.parser import parse, try_parse
from glslpack.syntax.printer import to_text
from glslpack.syntax.scopes import declared_names
from glslpack.syntax.tokens import KEYWORDS, names_in

_NAME_IN_LAYOUT = re.compile(r"\blayout\s*\([^)]*=[^,)]*\b[A-Za-z_]")
_DEFAULTED_TYPES = ("float", "int", "sampler2D", "samplerCube")


class ParsedParts(NamedTuple):
    """The parts that may be needed, with what is known of their trees."""

    parts: list[TopLevelPart]
    analysis: Analysis
    untyped: Set[str]
    """The macros, and the globals whose type depends on them."""


def parse_parts(
    partition: Partition, assumptions: Assumptions, unexpanded: Set[str] = frozenset()
) -> ParsedParts:
    """Parse and resolve the parts that are reachable by name.

    A part that names a macro in `unexpanded` becomes opaque.
    """
    macro_names = partition.macro_names
    keeps_all = _relaxes_precision(partition, assumptions)
    for part in partition.parts:
        if part.expanded is not None and (
            keeps_all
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
    unclear = _unclear_names(parts, assumptions)
    resolver = _new_resolver(assumptions)
    analysis = resolver.analysis
    for part in parts:
        _resolve(part, resolver, unclear)
        if part.is_clear and (
            any(_has_unknowns(node, unclear, assumptions, analysis) for node in part.nodes)
            or _is_too_deep(part)
        ):
            part.has_whole_tree = part.expanded == part.code and _is_definition(part.nodes)
            part.expanded = None
            scan_dependencies(part, macro_names)
    _join_prototypes(parts, analysis)
    variables = {name for name, group in resolver.globals.items() if group[0].kind == "variable"}
    doubts = Doubts(macro_names | unclear, variables | unclear, statement_macros(parts))
    for part in parts:
        refine_dependencies(part, doubts, analysis)
        part.has_whole_tree = (
            part.has_whole_tree
            and not (keeps_all or assumptions.is_spirv or part.verbatim or _is_too_deep(part))
            and not _needs_its_text(part.code, KEYWORDS & macro_names, assumptions)
            and not macros_may_declare(part.nodes[0], part, doubts, analysis)
        )
    return ParsedParts(parts, analysis, doubts.untyped)


def _join_prototypes(parts: Sequence[TopLevelPart], analysis: Analysis) -> None:
    """Give all declarations of an overload, and its calls, the symbol of its definition."""
    first: dict[Symbol, Symbol] = {}
    definitions: dict[Symbol, Symbol] = {}
    for later, earlier in analysis.clashes.items():
        if later.kind == earlier.kind == "function":
            first[later] = first.setdefault(earlier, earlier)
            if getattr(analysis.declarations[later], "body", None):
                definitions[first[later]] = later
    chosen = {symbol: definitions.get(head, head) for symbol, head in first.items()}
    for node in (node for part in parts if chosen for node in part.walk()):
        if isinstance(node, tree.Function | tree.Call):
            symbol, targets = analysis.symbol_of(node), analysis.targets_of(node)
            joined = tuple(chosen.get(target, target) for target in targets)
            analysis.record(
                node, analysis.type_of(node), symbol and chosen.get(symbol, symbol), joined
            )


def _relaxes_precision(partition: Partition, assumptions: Assumptions) -> bool:
    """Whether a desktop shader lowers a precision that counts, as it does in SPIR-V or as ES.

    Rewrites of desktop GLSL do not heed precisions.
    """
    if assumptions.version.es or not (assumptions.is_spirv or assumptions.may_be_es_100):
        return False
    return any(not part.names.isdisjoint(("lowp", "mediump")) for part in partition.parts)


def _has_foreign_type(node: tree.Node, analysis: Analysis) -> bool:
    """Whether a variable or member has a type from an extension, or is a buffer reference.

    Two references may lead to the same memory, which the rewrites do not allow for.
    """
    type = analysis.type_of(node)
    if type and type.struct and type.struct.kind == "reference":
        return True
    if isinstance(node, tree.Field):
        is_declared = bool((base := analysis.type_of(node.base)) and base.struct)
    else:
        is_declared = bool(analysis.symbol_of(node) or analysis.targets_of(node))
    return is_declared and type is None


def _is_too_deep(part: TopLevelPart) -> bool:
    """Whether rewrites could nest a part past what browsers allow."""
    is_long = len(part.expanded or part.code) > MAX_SOURCE_DEPTH
    # Braces at most double the depth.
    is_deep = is_long and 2 * tree.depth(*part.nodes) > MAX_SOURCE_DEPTH
    return is_deep and any(nesting(node) > MAX_SOURCE_DEPTH for node in part.nodes)


def _needs_its_text(expanded: str, macro_names: Set[str], assumptions: Assumptions) -> bool:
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
    if part.expanded is not None:
        if (nodes := _try_parse(part.expanded, part)) is not None:
            part.nodes = nodes
            return
        part.expanded = None
        scan_dependencies(part, macro_names)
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
    last = ""
    for piece in part.pieces:
        if isinstance(piece, CodeLines):
            last = piece.plain.rstrip()[-1:] or last
        elif piece.name in CONDITIONALS and last not in ";{}":
            return False
    return True


def _declared_by(node: tree.Node) -> Iterator[tuple[str, ...]]:
    """Each name that a node defines, followed by its parameter types if it is a function."""
    if isinstance(node, tree.Function):
        if node.body:
            yield (node.name, *(to_text(tree.Variables((), p.type, [])) for p in node.parameters))
    elif isinstance(node, tree.Variables):
        yield from [(node.type.name,)] if node.type.members and node.type.name else []
        yield from ((declarator.name,) for declarator in node.declarators)
    elif isinstance(node, tree.InterfaceBlock):
        members = (member for row in node.members for member in row.declarators)
        yield from ((d.name,) for d in ([node.instance] if node.instance else members))


def _unclear_names(parts: Sequence[TopLevelPart], assumptions: Assumptions) -> frozenset[str]:
    """The global names whose meaning depends on what is injected."""
    unclear: set[str] = set() if assumptions.host_declarations else set(assumptions.host_names)
    definitions: Counter[tuple[str, ...]] = Counter()
    conditional: set[tuple[str, ...]] = set()
    for part in parts:
        declared = [entry for node in part.nodes for entry in _declared_by(node)]
        definitions.update(declared)
        conditional.update(declared if part.condition else ())
        if part.code and not part.nodes:
            unclear |= part.provided_names or declared_names(part.code)
        elif not part.code and "{" in (body := part.directives[0].argument):
            # A macro may define another overload.
            unclear |= declared_names(body)
    overloads = Counter(name for name, *_ in definitions)
    for key in conditional:
        # Desktop GLSL converts arguments to fit another overload if this one is missing.
        if definitions[key] > 1 or (overloads[key[0]] > 1 and not assumptions.version.es):
            unclear.add(key[0])
    return frozenset(unclear)


def _new_resolver(assumptions: Assumptions) -> Resolver:
    target = "vulkan" if assumptions.is_vulkan else ""
    resolver = Resolver(library(Profile(assumptions.version, assumptions.stage, target)))
    if assumptions.host_names and not assumptions.host_declarations:
        _forget_precision(resolver, _DEFAULTED_TYPES, "host")
    for piece in outline(assumptions.host_declarations):
        for node in parse(piece.plain) if isinstance(piece, CodeLines) else ():
            resolver.resolve(node)
    return resolver


def _forget_precision(resolver: Resolver, types: Sequence[str], label: str) -> None:
    """Give these types an unknown default precision from here on, identified by `label`."""
    for name in types:
        resolver.resolve(tree.DefaultPrecision(f"{label} {name}", name))


def _resolve(part: TopLevelPart, resolver: Resolver, unclear: Set[str]) -> None:
    if "precision" in part.names and not part.nodes and part.is_root:
        _forget_precision(resolver, _DEFAULTED_TYPES, str(id(part)))
    for node in part.nodes:
        if isinstance(node, tree.DefaultPrecision) and part.condition:
            _forget_precision(resolver, [node.type_name], str(id(part)))
            continue
        resolver.resolve(node)
        for name, *_ in _declared_by(node):
            if name in unclear:
                resolver.globals.pop(name, None)


def _has_unknowns(
    root: tree.Node, unclear: Set[str], assumptions: Assumptions, analysis: Analysis
) -> bool:
    """Whether a resolved declaration relies on anything that its tree does not show."""
    for node in tree.walk(root):
        if type(node) is tree.Binary or type(node) is tree.Literal:
            continue
        is_typed = assumptions.is_spirv and isinstance(node, tree.Name | tree.Field | tree.Call)
        if is_typed and _has_foreign_type(node, analysis):
            return True
        match node:
            case tree.Name():
                is_unknown = not (analysis.symbol_of(node) or node.name.startswith("gl_"))
            case tree.Call() if not analysis.library.type(node.name):
                targets = analysis.targets_of(node)
                is_unknown = node.name in unclear if targets else not is_builtin_function(node.name)
            case tree.Field():
                is_unknown = analysis.type_of(node) is None and not is_swizzle(node.name)
            case tree.TypeName():
                is_local_struct = node.members is not None and isinstance(root, tree.Function)
                is_unknown = is_local_struct or not (
                    analysis.symbol_of(node) or analysis.library.type(node.name)
                )
            case tree.DefaultPrecision():
                is_unknown = node is not root
            case tree.Declarator():
                is_unknown = node.name in assumptions.kept
            case _:
                continue
        if is_unknown:
            return True
    return False
