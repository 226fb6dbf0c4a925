"""What each part provides and uses: first by its names, then overload by overload."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from glslpack.optimize.parts import Key, TopLevelPart, parameters_of
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.builtins import builtin_type, is_builtin_function
from glslpack.semantics.constants import is_constructor
from glslpack.source.graph import reachable
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration, split_declarations
from glslpack.syntax.outline import CONDITIONALS
from glslpack.syntax.qualifiers import INTERFACE_STORAGE, PRECISIONS, of_kind
from glslpack.syntax.tokens import NAME, names_in

_INTERFACE_QUALIFIERS = INTERFACE_STORAGE.union(
    of_kind("payload"), {"shared", "layout", "patch", "invariant", "subroutine"}
)


def scan_dependencies(part: TopLevelPart, macro_names: Set[str]) -> None:
    """Sets what a part provides and uses, and whether it is a root, from its names alone."""
    part.provides, part.uses, part.is_root = set(), set(part.names), False
    if part.expanded is not None:
        declarations = [d for d in split_declarations(part.expanded) if d.text.strip() != ";"]
        part.uses.update(names_in(part.expanded))
        part.is_root = not all(map(_is_removable, declarations))
        part.provides.update(name for d in declarations for name in d.defines)
    elif declaration := sole_declaration(part, macro_names):
        part.is_root = not _is_removable(declaration)
        part.provides.update(declaration.defines)
    else:
        part.is_root = bool(part.code)
    part.is_root |= bool(part.verbatim)
    for directive in part.directives:
        if directive.name in ("define", "undef"):
            part.provides.add(directive.subject)
        elif directive.name not in CONDITIONALS:
            part.is_root = True
    if not part.code:
        part.uses.difference_update(parameters_of(part.directives[0]))


def sole_declaration(part: TopLevelPart, macro_names: Set[str]) -> Declaration | None:
    """An opaque part's one declaration. None if macros or branches could make it another."""
    declarations = () if part.is_irregular else split_declarations(part.code)
    if len(declarations) != 1:
        return None
    declaration = declarations[0]
    if not declaration.defines or not macro_names.isdisjoint(declaration.defines):
        return None
    opening = NAME.findall(getattr(part.pieces[0], "plain", ""))
    if declaration.defines[0] not in opening:
        return None
    before = [w for w in opening[: opening.index(declaration.defines[0])] if w not in PRECISIONS]
    if declaration.function:
        return declaration if len(before) == 1 else None
    # A macro in front of a variable could stand for "uniform".
    first = before[0] if before else ""
    is_keyword = first in {"const", "struct"} | _INTERFACE_QUALIFIERS or builtin_type(first)
    return declaration if is_keyword else None


def _is_removable(declaration: Declaration) -> bool:
    """Whether unparsed code may go if nothing names it. `is_root` judges parsed code."""
    if declaration.function:
        return "subroutine" not in declaration.names
    if not declaration.defines or not declaration.names.isdisjoint(_INTERFACE_QUALIFIERS):
        return False
    # An initialiser runs even if nothing reads the variable.
    initialiser = declaration.text.partition("=")[2]
    return "const" in declaration.names or not any(
        sign in initialiser for sign in ("(", "++", "--", "=")
    )


class UncertainNames(NamedTuple):
    """The names that can make the tree of an opaque part show the wrong types."""

    untyped: Set[str]
    """The macros, and the globals of unknown type."""
    variables: Set[str]
    """The globals that a local in one branch may hide."""
    statement_macros: Set[str]


def statement_macros(parts: Sequence[TopLevelPart]) -> set[str]:
    """The macros that may end one statement and start another."""
    defines = [define for part in parts for define in part.defines]
    users: dict[str, list[str]] = {}
    for define in defines:
        for name in define.names:
            users.setdefault(name, []).append(define.subject)
    ending = [define.subject for define in defines if not set(define.argument).isdisjoint(";{}")]
    return reachable(ending, lambda name: users.get(name, []))


def refine_dependencies(part: TopLevelPart, uncertain: UncertainNames, analysis: Analysis) -> None:
    """Narrows what a resolved part uses from names to overloads."""
    functions = [node for node in part.nodes if isinstance(node, tree.Function)]
    if part.is_clear:
        part.uses = set(keys_used(part, analysis))
        part.is_root = any(is_root(node, analysis) for node in part.nodes)
    elif part.code and not part.is_root:
        part.uses = _opaque_uses(part, uncertain, analysis)
    part.provides.update(key for node in functions for key in keys_declared(node, analysis))
    part.uses.update(unmatched_prototypes(part, analysis))


def unmatched_prototypes(part: TopLevelPart, analysis: Analysis) -> Iterator[str]:
    """The names of a part's prototypes that, for lack of known types, match no definition."""
    for node in part.nodes:
        symbol = analysis.symbol_of(node)
        if isinstance(node, tree.Function) and not (symbol and symbol.is_defined):
            yield node.name


def keys_used(part: TopLevelPart, analysis: Analysis) -> Iterator[Key]:
    """The global names and overloads that a resolved part refers to."""
    yield from unmatched_prototypes(part, analysis)
    for node in part.walk():
        if type(node) is tree.Name or type(node) is tree.TypeName:
            if (symbol := analysis.symbol_of(node)) and symbol.is_global:
                yield node.name
        elif type(node) is tree.Call:
            for target in analysis.targets_of(node):
                yield target if target.kind == "function" else node.name


def keys_declared(root: tree.Node, analysis: Analysis) -> Iterator[Key]:
    """The global names and overloads that a resolved declaration provides."""
    if isinstance(root, tree.Function) and (symbol := analysis.symbol_of(root)):
        yield from (root.name, symbol)
    elif isinstance(root, tree.Variables):
        yield from (declarator.name for declarator in root.declarators)
        yield from (type.name for type in tree.find(root, tree.TypeName) if type.members)


def is_interface(node: tree.Node) -> bool:
    """Whether the host or another stage can see what a node declares."""
    if not isinstance(node, tree.Variables):
        return isinstance(node, tree.InterfaceBlock | tree.Requalify)
    return any(word.partition("(")[0] in _INTERFACE_QUALIFIERS for word in node.qualifiers)


def is_root(node: tree.Node, analysis: Analysis) -> bool:
    """Whether a declaration must stay even if nothing names it."""
    if isinstance(node, tree.Variables):
        return is_interface(node) or _may_have_effects(node, analysis)
    return not isinstance(node, tree.Function)


def _may_have_effects(root: tree.Node, analysis: Analysis) -> bool:
    return any(
        isinstance(node, tree.Assign)
        or (isinstance(node, tree.Unary) and node.operator in ("++", "--"))
        or (isinstance(node, tree.Call) and _functions_called(node, analysis))
        for node in tree.walk(root)
    )


def _opaque_uses(part: TopLevelPart, uncertain: UncertainNames, analysis: Analysis) -> set[Key]:
    """What an opaque part uses: every name, but only the called overloads where types are sure."""
    mentions = Counter(NAME.findall(part.code))
    mentions.subtract(part.provides)
    uses: set[Key] = set(part.directive_names)
    for node in part.nodes:
        if macros_may_declare(node, part, uncertain, analysis):
            continue
        is_certain = _types_are_certain(node, part, uncertain.variables, analysis)
        for call in tree.find(node, tree.Call) if is_certain else ():
            called = _functions_called(call, analysis)
            if called and not _mentions_any(call, uncertain.untyped):
                uses.update(called)
                mentions[call.name] -= 1
    return uses | set(+mentions)


def _functions_called(call: tree.Call, analysis: Analysis) -> tuple[Symbol, ...]:
    return () if is_constructor(call, analysis) else analysis.targets_of(call)


def _mentions_any(root: tree.Node, names: Set[str]) -> bool:
    return any(getattr(node, "name", None) in names for node in tree.walk(root))


def macros_may_declare(
    root: tree.Node, part: TopLevelPart, uncertain: UncertainNames, analysis: Analysis
) -> bool:
    """Whether a macro may declare a variable that the tree does not show, or shows wrongly."""
    for node in tree.walk(root):
        if isinstance(node, tree.Declarator | tree.TypeName) and node.name in uncertain.untyped:
            if isinstance(node, tree.Declarator) or builtin_type(node.name):
                return True
        elif isinstance(node, tree.Evaluate) and (first := _first_word(node)):
            is_known = analysis.symbol_of(first) or analysis.targets_of(first)
            is_builtin = first.name.startswith("gl_") or is_builtin_function(first.name)
            if first.name in uncertain.untyped or not (is_known or is_builtin):
                return True
    return not part.names.isdisjoint(uncertain.statement_macros)


def _first_word(node: tree.Node) -> tree.Name | tree.Call | None:
    while not isinstance(node, tree.Name | tree.Call):
        if not (children := tree.children(node)):
            return None
        node = children[0]
    return node


def _types_are_certain(
    root: tree.Node, part: TopLevelPart, variables: Set[str], analysis: Analysis
) -> bool:
    """Whether each name has one type in all of a part's branches, which were parsed as one."""
    if not part.directives:
        return True
    symbols = ((node.name, analysis.symbol_of(node)) for node in tree.find(root, tree.Declarator))
    types = {(name, symbol and symbol.type) for name, symbol in symbols}
    names = {name for name, _ in types}
    return len(types) == len(names) and names.isdisjoint(variables)
