"""Control flow: which way a condition goes, and how control leaves a statement."""

from collections.abc import Iterable, Iterator

from glslpack.semantics.analysis import Analysis, Symbol, Value
from glslpack.semantics.constants import NONE_KNOWN, Known, constant_value
from glslpack.semantics.effects import writes_by_variable
from glslpack.syntax import tree

NEXT = "next"
"""The exit by which control passes on to the next statement. The others are jumps' keywords."""
UNLISTED = "unlisted"
"""Like `NEXT`, but taken only for a value that a long `switch` or `else if` chain omits."""
Refuted = tuple[tree.Expression, ...]
"""The conditions that are known to be false at a point, such as those before an `else if`."""

# For each comparison, the orderings of its operands (less, equal, greater) that make it true.
_ORDERS = {"<": "<", ">": ">", "==": "=", "<=": "<=", ">=": ">=", "!=": "<>"}
_MIRRORED = str.maketrans("<>", "><")
_MAX_REFUTED = 32
# This many tests of one value are assumed to cover all its cases, such as a uniform's modes.
_MIN_EXHAUSTIVE_TESTS = 4


def truth(
    condition: tree.Node | None,
    analysis: Analysis | None,
    refuted: Refuted = (),
    known: Known = NONE_KNOWN,
) -> bool | None:
    """True if a condition always holds, False if it never does, and None if that is unknown.

    A loop's missing condition is true. Without an analysis, all others are unknown.
    """
    if condition is None or analysis is None:
        return True if condition is None else None
    if refuted and _completes_cases(condition, refuted):
        return True
    match condition:
        case tree.Binary(operator="&&" | "||"):
            sides = {truth(side, analysis, refuted, known) for side in tree.children(condition)}
            decisive = condition.operator == "||"
            return decisive if decisive in sides else None if None in sides else not decisive
        case tree.Unary(operator="!"):
            inner = truth(condition.operand, analysis, refuted, known)
            return None if inner is None else not inner
    value = constant_value(condition, analysis, known)
    return bool(value[0]) if value else None


def _completes_cases(condition: tree.Node, refuted: Refuted) -> bool:
    """Whether a condition must hold if the refuted ones do not, as `x >= 0.` after `x < 0.`."""
    if isinstance(condition, tree.Unary) and condition.operator == "!":
        return condition.operand in refuted
    if not (isinstance(condition, tree.Binary) and condition.operator in _ORDERS):
        return any(isinstance(old, tree.Unary) and old.operand == condition for old in refuted)
    covered, operands = set(_ORDERS[condition.operator]), [condition.left, condition.right]
    for old in refuted:
        if isinstance(old, tree.Binary) and (orders := _ORDERS.get(old.operator)):
            if operands == [old.left, old.right]:
                covered.update(orders)
            elif operands == [old.right, old.left]:
                covered.update(orders.translate(_MIRRORED))
    return len(covered) == len("<=>")


def lists_all_cases(node: tree.If | tree.Switch, refuted: Refuted = ()) -> bool:
    """Whether a switch, or the chain that an `if` ends, is long enough to be taken as complete."""
    if isinstance(node, tree.Switch):
        return len(_labels(node)) >= _MIN_EXHAUSTIVE_TESTS
    tests = [test for test in (*refuted, node.condition) if isinstance(test, tree.Binary)]
    alike = [test for test in tests if test.operator in _ORDERS and test.left == tests[-1].left]
    return len(alike) >= _MIN_EXHAUSTIVE_TESTS and alike[-1] is node.condition


def _labels(node: tree.Switch) -> list[tree.Case]:
    return [statement for statement in node.body.statements if isinstance(statement, tree.Case)]


def takes_a_label(node: tree.Switch, analysis: Analysis | None, known: Known = NONE_KNOWN) -> bool:
    """Whether a switch always reaches a label: it has a default, or one for its constant."""
    selected = analysis and constant_value(node.selector, analysis, known)
    return any(
        not label.value
        or (analysis and selected and constant_value(label.value, analysis) == selected)
        for label in _labels(node)
    )


def refuting(refuted: Refuted, node: tree.If) -> Refuted:
    """The conditions that are known to be false in the `else` branch of an `if`."""
    test = node.condition
    # After `x < 0.`, to refute `x >= 0. && x < 1.` is to refute its right side.
    if isinstance(test, tree.Binary) and test.operator == "&&":
        test = test.right if _completes_cases(test.left, refuted) else test
    return (*refuted[-_MAX_REFUTED:], test)


def exits(
    node: tree.Node, analysis: Analysis | None, refuted: Refuted = (), known: Known = NONE_KNOWN
) -> set[str]:
    """The ways in which control may leave a statement. With an analysis, constants are used."""
    match node:
        case tree.Jump():
            return {node.keyword}
        case tree.Block():
            return _exits_of_sequence(node.statements, analysis, known)
        case tree.If():
            holds = truth(node.condition, analysis, refuted, known)
            ways = set() if holds is False else exits(node.then, analysis, (), known)
            if node.otherwise and not holds:
                ways |= exits(node.otherwise, analysis, refuting(refuted, node), known)
            elif not holds:
                ways.add(UNLISTED if lists_all_cases(node, refuted) else NEXT)
            return ways
        case tree.Switch():
            ways = _exits_of_sequence(node.body.statements, analysis, known)
            if not takes_a_label(node, analysis, known):
                ways.add(UNLISTED if lists_all_cases(node) else NEXT)
            return {NEXT if way == "break" else way for way in ways}
        case tree.For() | tree.While() | tree.Do():
            ways, repeating = exits(node.body, analysis), {NEXT, UNLISTED, "continue"}
            is_tested = not isinstance(node, tree.Do) or bool(ways & repeating)
            goes_on = "break" in ways or (is_tested and not truth(node.condition, analysis))
            return ways - repeating - {"break"} | ({NEXT} if goes_on else set())
    return {NEXT}


def _exits_of_sequence(
    statements: Iterable[tree.Node], analysis: Analysis | None, known: Known
) -> set[str]:
    ways = {NEXT}
    for statement, own in _exits_of_reached(statements, analysis, known):
        onward = NEXT if NEXT in ways or isinstance(statement, tree.Case) else UNLISTED
        ways = ways - {NEXT, UNLISTED} | {onward if way == NEXT else way for way in own}
    return ways


def _exits_of_reached(
    statements: Iterable[tree.Node], analysis: Analysis | None, known: Known = NONE_KNOWN
) -> Iterator[tuple[tree.Node, set[str]]]:
    """Each statement of a block that control may reach, with its exits."""
    is_reached, refuted = True, tuple[tree.Expression, ...]()
    for statement in statements:
        if is_reached or isinstance(statement, tree.Case):
            ways = exits(statement, analysis, refuted, known)
            yield statement, ways
            is_reached = NEXT in ways or UNLISTED in ways
            if isinstance(statement, tree.If) and _is_early_exit(statement):
                refuted = refuting(refuted, statement)
            else:
                refuted = ()


def constant_valued_locals(
    function: tree.Function, analysis: Analysis
) -> dict[Symbol, set[Value | None]]:
    """The local variables that are assigned only constants, each with those constants."""
    values = {
        symbol: {constant_value(_whole_value(node), analysis) for node in nodes}
        for symbol, nodes in writes_by_variable(function, analysis).items()
        if symbol.kind == "variable" and not symbol.is_global
    }
    return {symbol: own for symbol, own in values.items() if None not in own}


def _whole_value(write: tree.Node) -> tree.Node | None:
    """The expression that a write assigns to a whole variable; None for any other write."""
    match write:
        case tree.Assign("=", tree.Name()) | tree.Declarator():
            return write.value
    return None


def _is_early_exit(node: tree.If) -> bool:
    last = node.then.statements[-1:] if isinstance(node.then, tree.Block) else [node.then]
    return not node.otherwise and any(isinstance(statement, tree.Jump) for statement in last)


def always_leaves(node: tree.Node) -> bool:
    """Whether a statement ends in jumps so plainly that every compiler sees that it leaves."""
    if isinstance(node, tree.Block):
        return bool(node.statements) and always_leaves(node.statements[-1])
    if isinstance(node, tree.If) and node.otherwise:
        return always_leaves(node.then) and always_leaves(node.otherwise)
    # Compilers still want a return after a discard.
    return isinstance(node, tree.Jump) and node.keyword != "discard"


def unreached(block: tree.Block, analysis: Analysis | None = None) -> list[tree.Node]:
    """The statements of a block to which control never passes."""
    reached = {id(statement) for statement, _ in _exits_of_reached(block.statements, analysis)}
    return [statement for statement in block.statements if id(statement) not in reached]


def first_values(loop: tree.Loop, analysis: Analysis) -> dict[Symbol, Value | None]:
    """The variables that a loop's header sets, each with its value in the first iteration."""
    start = loop.start if isinstance(loop, tree.For) else None
    given: list[tuple[tree.Node, tree.Node | None]] = []
    if isinstance(start, tree.Variables):
        given = [(declarator, declarator.value) for declarator in start.declarators]
    elif isinstance(start, tree.Evaluate):
        assignments = (node for node in tree.find(start, tree.Assign) if node.operator == "=")
        given = [(node.target, node.value) for node in assignments]
    return {
        symbol: constant_value(value, analysis)
        for name, value in given
        if (symbol := analysis.symbol_of(name))
    }


def runs_at_least_once(
    loop: tree.Loop, analysis: Analysis, known: Known = NONE_KNOWN
) -> bool | None:
    """Whether a loop's body runs at least once; None if that depends on unknown variables."""
    if isinstance(loop, tree.Do):
        return True
    return truth(loop.condition, analysis, known={**known, **first_values(loop, analysis)})
