"""Resolves the trees of parts, leaving unknown whatever an injected macro could change."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set

from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.parts import TopLevelPart
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.builtins import is_builtin_function
from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.semantics.resolver import Resolver
from glslpack.semantics.types import is_swizzle
from glslpack.syntax import tree
from glslpack.syntax.outline import CodeLines, outline
from glslpack.syntax.parser import parse
from glslpack.syntax.printer import to_text
from glslpack.syntax.scopes import declared_names

_DEFAULTED_TYPES = ("float", "int", "sampler2D", "samplerCube")


def new_resolver(assumptions: Assumptions) -> Resolver:
    """A resolver that has read the host's declarations."""
    target = "vulkan" if assumptions.is_vulkan else ""
    resolver = Resolver(library(Profile(assumptions.version, assumptions.stage, target)))
    if assumptions.host_names and not assumptions.host_declarations:
        _forget_precision(resolver, _DEFAULTED_TYPES, "host")
    for piece in outline(assumptions.host_declarations):
        for node in parse(piece.plain) if isinstance(piece, CodeLines) else ():
            resolver.resolve(node)
    return resolver


def resolve_part(part: TopLevelPart, resolver: Resolver, ambiguous: Set[str]) -> None:
    """Resolves a part's nodes. Later parts do not see its `ambiguous` declarations."""
    if "precision" in part.names and not part.nodes and part.is_root:
        _forget_precision(resolver, _DEFAULTED_TYPES, str(id(part)))
    for node in part.nodes:
        if isinstance(node, tree.DefaultPrecision) and part.condition:
            _forget_precision(resolver, [node.type_name], str(id(part)))
            continue
        resolver.resolve(node)
        for name, *_ in _declared_by(node):
            if name in ambiguous:
                resolver.globals.pop(name, None)


def _forget_precision(resolver: Resolver, types: Sequence[str], label: str) -> None:
    """Gives these types an unknown default precision from here on, identified by `label`."""
    for name in types:
        resolver.resolve(tree.DefaultPrecision(f"{label} {name}", name))


def ambiguous_names(parts: Sequence[TopLevelPart], assumptions: Assumptions) -> frozenset[str]:
    """The global names whose meaning depends on what is injected."""
    ambiguous: set[str] = set() if assumptions.host_declarations else set(assumptions.host_names)
    definitions: Counter[tuple[str, ...]] = Counter()
    conditional: set[tuple[str, ...]] = set()
    for part in parts:
        declared = [entry for node in part.nodes for entry in _declared_by(node)]
        definitions.update(declared)
        conditional.update(declared if part.condition else ())
        if part.code and not part.nodes:
            ambiguous |= part.provided_names or declared_names(part.code)
        elif not part.code and "{" in (body := part.directives[0].argument):
            # A macro may define another overload.
            ambiguous |= declared_names(body)
    overloads = Counter(name for name, *_ in definitions)
    for key in conditional:
        # Desktop GLSL converts arguments to fit another overload if this one is missing.
        if definitions[key] > 1 or (overloads[key[0]] > 1 and not assumptions.version.es):
            ambiguous.add(key[0])
    return frozenset(ambiguous)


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


def has_unknowns(
    root: tree.Node, ambiguous: Set[str], assumptions: Assumptions, analysis: Analysis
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
                if analysis.targets_of(node):
                    is_unknown = node.name in ambiguous
                else:
                    is_unknown = not is_builtin_function(node.name)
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


def join_prototypes(parts: Sequence[TopLevelPart], analysis: Analysis) -> None:
    """Gives all declarations of an overload, and its calls, the symbol of its definition."""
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
