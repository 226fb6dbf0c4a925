"""Common subexpression elimination: puts a long value that a function repeats in a variable."""

from collections.abc import Iterator, Sequence

from glslpack.optimize.constancy import may_fold, must_be_constant
from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import as_assignment, is_float, size, swap
from glslpack.optimize.placeholders import is_placeholder
from glslpack.optimize.references import path_to
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.effects import Effects, is_conditional
from glslpack.syntax import tree
from glslpack.syntax.paths import Path

# About twice the declaration's bytes. A smaller gain would be lost again in gzip.
_COST_OF_A_VARIABLE = 13
# How many values are tried, and how many statements may lie between two repeats of one. They keep
# the time linear in very long functions.
_MOST_VALUES, _REACH = 200, 30
_WORDS = {tree.Name: "name", tree.Call: "name", tree.Field: "name", tree.Literal: "text"}
_WORDS |= {tree.Binary: "operator", tree.Unary: "operator"}


def share_repeats(function: tree.Function, context: PassContext) -> None:
    """Shares the repeated float values of a function, the longest first."""
    assert function.body
    index = _ValueNumbering(function.body)
    if not ((groups := index.repeated()) and _defaults_to_highp(function, context)):
        return
    for group in groups[:_MOST_VALUES]:
        paths = [path for node in group if (path := path_to(node, index.parents))]
        if len(paths) < 2 or not _is_shareable(value := paths[0][-1], context):
            continue
        paths = [path for path in paths if path[-1] == value and _takes_variable(path, context)]
        for run in _runs(paths, context) if len(paths) > 1 else ():
            if _is_worth_sharing(size(value), len(run)):
                _share(run, index, context)


def _is_worth_sharing(length: int, count: int) -> bool:
    return count * (length - 1) > length + _COST_OF_A_VARIABLE


class _ValueNumbering:
    """A body's nodes, numbered so that equal code has one number, and the parent of each."""

    def __init__(self, body: tree.Block) -> None:
        self.parents: dict[int, tree.Node | None] = {}
        self._numbers: dict[tuple[object, ...], int] = {}
        self._groups: list[list[tree.Node]] = []
        self._lengths: list[int] = []
        """Roughly the printed length of each group's code."""
        self._add(body, None)

    def _add(self, node: tree.Node, parent: tree.Node | None) -> int:
        """Numbers a node and all below it, and returns the node's number."""
        self.parents[id(node)] = parent
        inner = [self._add(child, node) for child in tree.children(node)] if node.CHILDREN else []
        word = getattr(node, _WORDS[type(node)]) if type(node) in _WORDS else ""
        number = self._numbers.setdefault((type(node), word, *inner), len(self._groups))
        if number < len(self._groups):
            self._groups[number].append(node)
        else:
            self._groups.append([node])
            own = 1 if is_placeholder(word) else len(word)
            self._lengths.append(own + len(inner) + sum(map(self._lengths.__getitem__, inner)))
        return number

    def repeated(self) -> list[list[tree.Node]]:
        """The groups that may be worth a variable, the longest first."""
        pairs = zip(self._lengths, self._groups, strict=True)
        worthy = [(n, group) for n, group in pairs if _is_worth_sharing(n, len(group))]
        return [group for _, group in sorted(worthy, key=lambda pair: -pair[0])]


def _defaults_to_highp(function: tree.Function, context: PassContext) -> bool:
    """Whether a float that is declared without a precision is sure to lose no digits."""
    rows = (row for row in tree.walk_statements(function) if isinstance(row, tree.Variables))
    symbols = (context.symbol_of(d) for row in rows if not row.qualifiers for d in row.declarators)
    return not context.assumptions.version.es or any(
        symbol and is_float(symbol.type) and symbol.precision == "highp" for symbol in symbols
    )


def _is_shareable(value: tree.Node, context: PassContext) -> bool:
    type = context.type_of(value) if isinstance(value, tree.Expression) else None
    if not (type and type.is_basic and is_float(type)) or type.name in context.macro_names:
        return False
    if context.assumptions.version.es and context.precision.qualifier_of(value) != "highp":
        return False
    return not may_fold(value, context.analysis) and context.effects(value).is_pure


def _takes_variable(path: Path, context: PassContext) -> bool:
    """Whether a local variable could stand at the end of a path.

    ES 1.00 lets only a uniform have any index, and a switch or a loop's header has a scope that
    is no block of its own.
    """
    return not (
        must_be_constant(path, may_be_es_100=True)
        or context.is_in_race(path)
        or any(isinstance(node, tree.Index | tree.Switch | tree.While) for node in path[:-1])
        or any(isinstance(node, tree.Call) and "interpolateAt" in node.name for node in path)
    )


def _runs(paths: Sequence[Path], context: PassContext) -> Iterator[list[Path]]:
    """The groups of paths to equal expressions that are sure to have one value."""
    depth, effects = _common_block(paths), context.effects(paths[0][-1])
    within: dict[int, list[Path]] = {}
    for path in paths:
        within.setdefault(id(path[depth + 1]), []).append(path)
    run: list[Path] = []
    gap = 0
    for statement in tree.children(paths[0][depth]):
        own = within.pop(id(statement), [])
        if not (run or own):
            continue
        gap = 0 if own else gap + 1
        changes = bool(effects.reads) and context.effects(statement).overwrites(effects)
        if changes and not _is_read_first(own, depth + 1, effects, context):
            own = []
        if run or any(_may_come_first(path[depth + 1 :]) for path in own):
            run += own
        if run and (changes or gap > _REACH or not within):
            yield run
            run = []


def _is_read_first(paths: Sequence[Path], at: int, effects: Effects, context: PassContext) -> bool:
    """Whether the paths lead into the value of an assignment, which is read before the store."""
    store = as_assignment(paths[0][at]) if paths else None
    return (
        store is not None
        and all(len(path) > at + 2 and path[at + 2] is store.value for path in paths)
        and not context.effects(store.value).overwrites(effects)
    )


def _may_come_first(path: Path) -> bool:
    """Whether the value that ends a path may be worked out before the statement that starts it.

    No call or index leaves a branch, which may be there to avoid it, and nothing leaves an `#if`.
    """
    return not is_conditional(path) or not (
        any(isinstance(node, tree.Call | tree.Index) for node in tree.walk(path[-1]))
        or any(isinstance(node, tree.OpenBranches) for node in path)
    )


def _common_block(paths: Sequence[Path]) -> int:
    """The position in all paths of the innermost block that they share."""
    return max(
        position
        for position, nodes in enumerate(zip(*paths, strict=False))
        if isinstance(nodes[0], tree.Block) and all(node is nodes[0] for node in nodes)
    )


def _share(run: Sequence[Path], index: _ValueNumbering, context: PassContext) -> None:
    depth, value = _common_block(run), run[0][-1]
    block, type = run[0][depth], context.type_of(value)
    assert isinstance(block, tree.Block) and isinstance(value, tree.Expression) and type
    precision = context.precision.qualifier_of(value)
    symbol = context.local_like(Symbol("", "variable", type, (), precision))
    for path in run:
        swap(path[-2], path[-1], context.name_of(symbol))
        del index.parents[id(path[-1])]
    declarator = context.declarator(symbol, value)
    row = tree.Variables((), context.typed(tree.TypeName(type.name), type), [declarator])
    users = {id(path[depth + 1]) for path in run}
    block.statements.insert(next(i for i, s in enumerate(block.statements) if id(s) in users), row)
    index.parents |= {id(value): declarator, id(declarator): row, id(row): block}
