"""The side effects of code: the variables that it reads and writes, and its jumps."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from glslpack.semantics.analysis import Analysis, Symbol, Value
from glslpack.semantics.builtins import (
    function_kind,
    is_builtin_function,
    is_constant_function,
    written_arguments,
)
from glslpack.semantics.constants import constant_value, is_constructor
from glslpack.syntax import tree
from glslpack.syntax.paths import Path, steps_up

# A variable: its symbol or, for a built-in one, its name.
Storage = Symbol | str

# A stand-in variable: any use of a global reads it, and code with unknown effects writes it.
_OUTSIDE = "outside"
_READ_ONLY = frozenset({"const", "uniform", "in", "attribute"})
_SHARED_WITH_OTHERS = frozenset({"buffer", "shared", "volatile"})
_MAY_ACT = (tree.Call, tree.Assign, tree.Unary, tree.Opaque)


@dataclass(slots=True)
class Effects:
    """The variables that some code reads and writes, and the jumps that may leave it."""

    reads: dict[Storage, int] = field(default_factory=dict)
    """How often each variable is read."""
    writes: set[Storage] = field(default_factory=set)
    jumps: set[str] = field(default_factory=set)
    uses_derivatives: bool = False
    """Derivatives and mipmapped look-ups are undefined where pixels take different branches."""

    @property
    def is_pure(self) -> bool:
        return not self.writes and not self.jumps

    def touches(self, storage: Storage) -> bool:
        """Whether the code may read or write a variable."""
        may_touch = _is_global(storage) and _OUTSIDE in self.writes
        return storage in self.reads or storage in self.writes or may_touch

    def conflicts_with(self, other: "Effects") -> bool:
        """Whether swapping the two pieces of code could change the result."""
        return self._disturbs(other) or other._disturbs(self)

    def _disturbs(self, other: "Effects") -> bool:
        if self.jumps and (other.writes or other.uses_derivatives):
            return True
        return self.overwrites(other)

    def overwrites(self, other: "Effects") -> bool:
        """Whether this writes a variable that the other reads or writes."""
        reads = other.reads.keys()
        return not (reads.isdisjoint(self.writes) and self.writes.isdisjoint(other.writes))

    def add(self, other: "Effects") -> None:
        for storage, count in other.reads.items():
            self.reads[storage] = self.reads.get(storage, 0) + count
        self.writes |= other.writes
        self.jumps |= other.jumps
        self.uses_derivatives |= other.uses_derivatives


def may_write(parameter: Symbol) -> bool:
    """Whether a call may assign to the argument that it passes for this parameter."""
    return parameter.type is None or parameter.is_output


def written_operands(node: tree.Node, analysis: Analysis) -> list[tree.Expression]:
    """The children of a node to which it may assign."""
    if isinstance(node, tree.Assign):
        return [node.target]
    if isinstance(node, tree.Unary):
        return [node.operand] if node.operator in ("++", "--") else []
    if isinstance(node, tree.Opaque):
        return [token for token in node.tokens if isinstance(token, tree.Name)]
    if not isinstance(node, tree.Call) or is_constructor(node, analysis):
        return []
    targets, kind = analysis.targets_of(node), function_kind(node.name)
    if not targets and kind in (None, "effect"):
        return node.arguments
    positions = set(written_arguments(node.name) if kind else ())
    for target in targets:
        positions.update(i for i, parameter in enumerate(target.parameters) if may_write(parameter))
    return [argument for i, argument in enumerate(node.arguments) if i in positions]


def root_variable(node: tree.Expression) -> tree.Name | None:
    """The `a` of `a.b[i]`."""
    while isinstance(node, tree.Field | tree.Index):
        node = node.base
    return node if isinstance(node, tree.Name) else None


def written_variables(root: tree.Node, analysis: Analysis) -> set[Symbol]:
    """The variables that some code may assign to, in whole or in part. Calls are not followed."""
    actions = (node for node in tree.walk(root) if isinstance(node, _MAY_ACT))
    targets = (root_variable(t) for node in actions for t in written_operands(node, analysis))
    return {variable for name in targets if name and (variable := analysis.variable_of(name))}


def writes_by_variable(root: tree.Node, analysis: Analysis) -> dict[Symbol, list[tree.Node]]:
    """For each variable, the nodes that may assign to it, including an initialised declarator."""
    writes: dict[Symbol, list[tree.Node]] = {}
    for node in tree.walk(root):
        names = [node] if isinstance(node, tree.Declarator) and node.value else []
        targets = filter(None, map(root_variable, written_operands(node, analysis)))
        for symbol in filter(None, map(analysis.symbol_of, (*names, *targets))):
            writes.setdefault(symbol, []).append(node)
    return writes


def never_changed(trees: Sequence[tuple[tree.Node, Analysis]]) -> Mapping[Symbol, Value | None]:
    """The variables that these trees declare and never assign to, with their initial values."""
    changed = set[Symbol]().union(*itertools.starmap(written_variables, trees))
    return {
        symbol: constant_value(node.value, analysis)
        for root, analysis in trees
        for node in tree.find(root, tree.Declarator)
        if (symbol := analysis.symbol_of(node)) and symbol not in changed
    }


def is_written(path: Path, analysis: Analysis) -> bool:
    """Whether the variable at the end of the path is assigned to there, in whole or in part."""
    for parent, child in steps_up(path):
        if not (isinstance(parent, tree.Field | tree.Index) and child is parent.base):
            return any(child is operand for operand in written_operands(parent, analysis))
    return False


def evaluated_before(path: Path) -> Iterator[tree.Node]:
    """The nodes that may run between the start of `path[0]` and the last node, ignoring loops."""
    for parent, child in steps_up(path):
        if isinstance(parent, tree.If | tree.Ternary):
            yield from [parent.condition] if child is not parent.condition else []
        elif isinstance(parent, tree.Assign) and parent.operator == "=" and child is parent.value:
            yield from _indices(parent.target)
        else:
            # Drivers differ on the order of operands, but not on that of statements.
            is_ordered = not isinstance(parent, tree.Expression)
            for sibling in tree.children(parent):
                if sibling is not child:
                    yield sibling
                elif is_ordered:
                    break


def _indices(target: tree.Expression) -> list[tree.Expression]:
    return [node.index for node in tree.find(target, tree.Index) if node.index]


def _unsequenced_operands(node: tree.Node) -> Sequence[tree.Node]:
    """The operands of a node whose order of evaluation differs between drivers."""
    match node:
        case tree.Ternary() | tree.Binary(operator="," | "&&" | "||"):
            return []
        case tree.Assign(operator="="):
            return [*_indices(node.target), node.value]
    return tree.children(node)


def is_conditional(path: Path) -> bool:
    """Whether `path[0]` can run without the last node running."""
    for parent, child in steps_up(path):
        match parent:
            case tree.If() | tree.Ternary() if child is not parent.condition:
                return True
            case tree.Binary(operator="&&" | "||") if child is parent.right:
                return True
            case tree.Switch() if child is parent.body:
                return True
            case tree.OpenBranches():
                return True
    return is_repeated(path)


def is_repeated(path: Path) -> bool:
    """Whether a loop on the path may run its last node more than once."""
    return any(
        isinstance(parent, tree.While | tree.Do)
        or (isinstance(parent, tree.For) and child is not parent.start)
        for parent, child in steps_up(path)
    )


class EffectAnalysis:
    """Finds the `Effects` of nodes. A function that is not in `bodies` may do anything."""

    def __init__(self, analysis: Analysis, bodies: Mapping[Symbol, tree.Function]) -> None:
        self._analysis = analysis
        self._bodies = bodies
        self._of_functions: dict[Symbol, Effects] = {}
        self._inert: set[Symbol | str] = set()
        """A cache of the read-only globals and the pure built-in functions seen so far."""

    def __call__(self, *nodes: tree.Node) -> Effects:
        effects = Effects()
        reads, inert = effects.reads, self._inert
        symbol_of, targets_of = self._analysis.symbol_of, self._analysis.targets_of
        pending = list(nodes)
        while pending:
            node = pending.pop()
            if type(node) is tree.Name:
                symbol = symbol_of(node)
                if symbol and not symbol.is_global:
                    reads[symbol] = reads.get(symbol, 0) + 1
                elif symbol not in inert:
                    self._read_global(effects, node)
            elif type(node) is tree.Binary:
                pending += (node.left, node.right)
            elif type(node) is tree.Field:
                pending.append(node.base)
            elif type(node) is tree.Call and node.name in inert and not targets_of(node):
                pending += tree.children(node) if node.sizes else node.arguments
            elif type(node) is not tree.Literal:
                pending += self._visit(effects, node)
        return effects

    def does_nothing(self, statement: tree.Expression) -> bool:
        """Whether an expression statement has no effect, like `a + b` and `a = a`."""
        if isinstance(statement, tree.Assign):
            is_same = statement.operator == "=" and statement.target == statement.value
            return is_same and self(statement.value).is_pure
        return self(statement).is_pure

    def has_race(self, root: tree.Expression) -> bool:
        """Whether an operand writes a variable that another one uses, as in `t + advance()`.

        The result then depends on the driver's order of evaluation.
        """
        operands = _unsequenced_operands(root)
        if not self(*(operands or tree.children(root))).writes:
            return False
        earlier = Effects()
        for effects in map(self, operands):
            if effects.overwrites(earlier) or earlier.overwrites(effects):
                return True
            earlier.add(effects)
        inner = tree.children(root)
        return any(self.has_race(child) for child in inner if isinstance(child, tree.Expression))

    def _visit(self, effects: Effects, node: tree.Node) -> list[tree.Node]:
        """Note what the node itself does, and return the children that it evaluates."""
        if isinstance(node, tree.Jump):
            effects.jumps.add(node.keyword)
        elif isinstance(node, _MAY_ACT):
            for name in filter(None, map(root_variable, written_operands(node, self._analysis))):
                symbol = self._analysis.symbol_of(name)
                effects.writes.add(symbol or name.name)
                if symbol is None or symbol.is_global:
                    effects.reads[_OUTSIDE] = 1
            if isinstance(node, tree.Call):
                self._call(effects, node)
            elif isinstance(node, tree.Opaque):
                effects.add(_unknown_effects())
                effects.jumps.update(("break", "continue", "return") if node.is_open_ended else ())
            elif isinstance(node, tree.Assign) and type(node.target) is tree.Name:
                return [node.value] if node.operator == "=" else [node.target, node.value]
        return tree.children(node)

    def _call(self, effects: Effects, call: tree.Call) -> None:
        targets = self._analysis.targets_of(call)
        if is_constructor(call, self._analysis) or (
            not targets and is_constant_function(call.name)
        ):
            if not targets:
                self._inert.add(call.name)
            return
        for target in targets:
            effects.add(self.of_function(target))
        if not targets or is_builtin_function(call.name):
            kind = function_kind(call.name)
            effects.uses_derivatives |= kind in ("derivative", "lookup")
            if kind in (None, "effect"):
                effects.add(_unknown_effects())

    def _read_global(self, effects: Effects, name: tree.Name) -> None:
        variable = self._analysis.variable_of(name)
        qualifiers = variable.qualifiers if variable else ()
        if not _SHARED_WITH_OTHERS.isdisjoint(qualifiers):
            effects.writes.add(_OUTSIDE)
        elif variable and not _READ_ONLY.isdisjoint(qualifiers):
            self._inert.add(variable)
        if _READ_ONLY.isdisjoint(qualifiers):
            effects.reads[self._analysis.symbol_of(name) or name.name] = effects.reads[_OUTSIDE] = 1

    def of_function(self, function: Symbol) -> Effects:
        """The effects of a function that its caller can notice, apart from `out` parameters."""
        if function not in self._of_functions:
            self._of_functions[function] = _unknown_effects()
            if (definition := self._bodies.get(function)) and definition.body:
                inner = self(definition.body)
                self._of_functions[function] = Effects(
                    {storage: 1 for storage in inner.reads if _is_global(storage)},
                    set(filter(_is_global, inner.writes)),
                    inner.jumps & {"discard"},
                    inner.uses_derivatives,
                )
        return self._of_functions[function]


def _is_global(storage: Storage) -> bool:
    return isinstance(storage, str) or storage.is_global


def _unknown_effects() -> Effects:
    """The effects of code that is not known."""
    return Effects({_OUTSIDE: 1}, {_OUTSIDE}, {"discard"}, uses_derivatives=True)
