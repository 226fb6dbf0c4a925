"""Drops `in`, a precision that is the default anyway, and a `const` that nothing relies on."""

from glslpack.optimize.constancy import changes_if_folded, must_be_constant
from glslpack.optimize.context import PassContext
from glslpack.optimize.dependencies import is_interface
from glslpack.optimize.editing import is_copyable, is_float, sole_declarator
from glslpack.optimize.placeholders import is_placeholder
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.resolver import default_precisions, precision_family
from glslpack.syntax import tree
from glslpack.syntax.paths import Path, find_paths


def drop_defaults(context: PassContext) -> None:
    """Drops the qualifiers that only state the default."""
    assumed = context.assumptions
    is_known = not (assumed.host_names or assumed.host.rewrites_version)
    defaults = default_precisions(assumed.version, assumed.stage) if is_known else {}
    prototyped = _may_have_prototypes(context)
    for part in context.parts:
        if part.sets_precision and not part.is_clear:
            defaults = {}
        for root in part.nodes if part.is_rewritable else ():
            if isinstance(root, tree.DefaultPrecision):
                defaults[root.type_name] = "" if part.condition else root.precision
            walk = tree.walk_statements if isinstance(root, tree.Function) else tree.walk
            for node in walk(root) if not is_interface(root) else ():
                if isinstance(node, tree.Variables | tree.Function) and node.qualifiers:
                    family = precision_family(builtin_type(node.type.name))
                    _drop(node, defaults.get(family or ""))
            if isinstance(root, tree.Function):
                for parameter in root.parameters:
                    if "in" not in context.macro_names:
                        _drop(parameter, "in")
                    # A definition must agree with its prototype, and one of them may be opaque.
                    if root.name not in prototyped:
                        _drop(parameter, "const")


def drop_repeated_precisions(context: PassContext) -> None:
    """Drops each `precision` statement that says what an earlier one said, as chunks often do."""
    stated: dict[str, str] = {}
    for part in context.parts:
        if not part.is_clear and (part.is_root or part.sets_precision):
            stated = {}
        for node in list(part.nodes) if part.is_clear else ():
            if not isinstance(node, tree.DefaultPrecision):
                continue
            if stated.get(node.type_name) == node.precision:
                part.nodes = [other for other in part.nodes if other is not node]
            else:
                stated[node.type_name] = "" if part.condition else node.precision


def _may_have_prototypes(context: PassContext) -> set[str]:
    """The functions that may have a prototype which the rewrites cannot reach."""
    names = set(context.assumptions.root_names)
    unparsed = [part for part in context.parts if part.code and not (part.nodes or part.is_clear)]
    names.update(*(part.names for part in unparsed))
    for part in context.parts:
        names.update(part.directive_names if unparsed else ())
        prototypes = (n for n in part.nodes if isinstance(n, tree.Function) and not n.body)
        names.update(node.name for node in prototypes if not is_placeholder(node.name))
    return names


def _drop(node: tree.Variables | tree.Function, qualifier: str | None) -> None:
    node.qualifiers = tuple(word for word in node.qualifiers if word != qualifier)


def drop_const(context: PassContext) -> None:
    """Drops `const` where nothing needs it, except from arrays: a GPU would copy those."""
    declarations: list[tree.Variables] = []
    uses: dict[Symbol | None, list[Path]] = {}
    for _, root in context.nodes():
        for path in find_paths(root, lambda node: _is_const_or_its_name(node, context)):
            node = path[-1]
            if isinstance(node, tree.Name):
                uses.setdefault(context.symbol_of(node), []).append(path)
            elif isinstance(node, tree.Variables):
                declarations.append(node)
    # From the end, since a constant must stay `const` while it initialises another constant.
    for node in reversed(declarations):
        declarator = sole_declarator(node)
        symbol = context.symbol_of(declarator) if declarator else None
        if not (symbol and symbol.is_constant and is_placeholder(symbol.name)):
            continue
        # Drivers work constants out at full precision, whatever their own.
        is_rounded = is_float(symbol.type) and symbol.precision not in (None, "highp")
        if is_rounded or len(node.qualifiers) > 1:
            continue
        if is_copyable(symbol.type) and not any(
            must_be_constant(path, context.assumptions.may_be_es_100)
            or context.is_in_race(path)
            or changes_if_folded(path, context.analysis)
            for path in uses.get(symbol, ())
        ):
            _drop(node, "const")
            symbol.is_constant, symbol.qualifiers = False, node.qualifiers


def _is_const_or_its_name(node: tree.Node, context: PassContext) -> bool:
    if type(node) is tree.Name:
        symbol = context.symbol_of(node)
        return symbol is not None and symbol.is_constant
    return type(node) is tree.Variables and "const" in node.qualifiers
