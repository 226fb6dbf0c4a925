"""Names that nothing uses, and names that hide others."""

from collections import Counter

from glslpack.diagnostics import Code
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.checks.context import UnitFaults, locator
from glslpack.semantics.checks.lints.context import LintedShader
from glslpack.semantics.effects import root_variable
from glslpack.semantics.resolved import ResolvedItem
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.memos import memo
from glslpack.syntax.outline import Directive, OutlinePiece
from glslpack.syntax.unit import TranslationUnit, UnitItem


@memo(maxsize=8192)
def _read_symbols(resolved: ResolvedItem) -> frozenset[Symbol | str]:
    """The variables and structs that an item uses, and the names of the functions that it calls."""
    analysis, read, assigned = resolved.analysis, set[Symbol | str](), set[int]()
    for node in resolved.walk():
        if isinstance(node, tree.Evaluate) and isinstance(node.expression, tree.Assign):
            assigned.add(id(root_variable(node.expression.target)))
        elif isinstance(node, tree.Call):
            read.update(t.name if t.kind == "function" else t for t in analysis.targets_of(node))
        elif isinstance(node, tree.Name) or (isinstance(node, tree.TypeName) and not node.members):
            # A write counts as a use if other code or another stage can see it.
            symbol = analysis.symbol_of(node)
            if symbol and (id(node) not in assigned or _is_shared(symbol)):
                read.add(symbol)
    return frozenset(read)


def _is_shared(symbol: Symbol) -> bool:
    is_reference = symbol.type and symbol.type.is_reference
    return bool(symbol.is_output or is_reference or (symbol.is_global and not symbol.is_private))


@memo(maxsize=8)
def _inactive_names(unit: TranslationUnit) -> list[tuple[int, frozenset[str]]]:
    """The line and the names of each inactive piece, which other macros might activate."""
    return [(step.line, step.piece.names) for step in unit.pieces if not step.is_live]


def _unused(at: Location, name: str, kind: str) -> Fault[Location]:
    verb = {"function": "called", "variable": "read"}.get(kind, "used")
    return Fault(at, Code.UNUSED, f"the {kind} '{name}' is never {verb}", "remove it", name)


def unused_locals(linted: LintedShader) -> UnitFaults:
    unit = linted.shader.unit
    in_macros = {name for d, _ in unit.directives if d.name == "define" for name in d.names}
    for function in linted.own_functions:
        item, read = function.item, _read_symbols(linted.own[function.item])
        for symbol, node in function.analysis.declarations.items():
            if symbol.is_global or symbol in read or symbol.kind not in ("variable", "parameter"):
                continue
            inactive = (names for line, names in _inactive_names(unit) if item.covers_line(line))
            is_fixed = symbol.kind == "parameter" and _has_fixed_signature(item, linted)
            if not (is_fixed or symbol.name in in_macros.union(*inactive)):
                yield _unused(function.location(node), symbol.name, symbol.kind)


def _has_fixed_signature(function: UnitItem, linted: LintedShader) -> bool:
    """Whether a function's parameters are dictated by the host, or by a subroutine type."""
    declaration = function.declaration
    return declaration.function in linted.outside_names() or "subroutine" in declaration.names


def unused_globals(linted: LintedShader) -> UnitFaults:
    shader, unit = linted.shader, linted.shader.unit
    exempt = {"main", *linted.outside_names()}.union(*(names for _, names in _inactive_names(unit)))
    for item, resolved in linted.own.items():
        is_kept = not item.declaration.names.isdisjoint(("subroutine", "constant_id"))
        # A block's unused members still decide the offsets of the others.
        if is_kept or isinstance(resolved.nodes[0], tree.InterfaceBlock):
            continue
        for symbol, node in resolved.analysis.declarations.items():
            name, at = symbol.name, item.location(tree.focus(node))
            if not (symbol.is_global and name and linted.is_in_entry(at.line)) or name in exempt:
                continue
            if isinstance(node, tree.Function) and not node.body:
                continue
            key = name if symbol.kind == "function" else symbol
            users = map(shader.whole, unit.items_with(name))
            is_instantiated = symbol.kind == "struct" and len(resolved.declared) > 1
            if not (is_instantiated or any(u.faults or key in _read_symbols(u) for u in users)):
                yield _unused(at, name, _kind_of(symbol))


def _kind_of(symbol: Symbol) -> str:
    kinds = {"uniform": "uniform", "const": "constant", "attribute": "attribute", "in": "input"}
    kinds |= {"out": "output", "varying": "varying"}
    stated = (kinds[word] for word in symbol.qualifiers if word in kinds)
    return next(stated, symbol.kind) if symbol.kind == "variable" else symbol.kind


def unused_macros(linted: LintedShader) -> UnitFaults:
    unit = linted.shader.unit
    pieces = (step.piece for step in unit.pieces)
    mentions = Counter(name for piece in pieces for name in _mentioned(piece))
    for name, definitions in unit.macros.items():
        if not mentions[name] and name not in linted.outside_names():
            own = (found for found in definitions if linted.is_in_entry(found.line))
            yield from (_unused(found.location, name, "macro") for found in own)


def _mentioned(piece: OutlinePiece) -> frozenset[str]:
    if isinstance(piece, Directive) and piece.name in ("define", "undef"):
        return piece.names - {piece.subject}
    return piece.names


def shadowing(linted: LintedShader) -> UnitFaults:
    for function in linted.own_functions:
        resolved = linted.own[function.item]
        locate = locator(linted.shader, function.item, resolved)
        for symbol, hidden in resolved.analysis.hidden.items():
            if hidden.kind not in ("variable", "parameter"):
                continue
            yield Fault(
                locate(symbol),
                Code.SHADOWING,
                f"'{symbol.name}' hides another variable of that name",
                "rename one of the two; or, to change the other, leave out the type",
                symbol.name,
                related=(("the other is declared", locate(hidden)),),
            )
