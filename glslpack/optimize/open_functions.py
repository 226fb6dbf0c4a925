"""Gives a function with open macros a tree that is the same whichever of them are injected.

Each expression that a macro may change becomes `Opaque`, and each `#if` around whole statements
`OpenBranches`. The rewrites then shorten the rest. To all other parts, the function stays opaque.
"""

import bisect
import contextlib
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from glslpack.optimize.assumptions import Assumptions
from glslpack.optimize.editing import is_open_ended
from glslpack.optimize.origins import ExpandedCode
from glslpack.optimize.parts import BundleRange, Partition, TopLevelPart, free_names, parameters_of
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.builtins import is_reserved
from glslpack.source.graph import reachable
from glslpack.syntax import tree
from glslpack.syntax.macros import Expansion
from glslpack.syntax.outline import CONDITIONALS, OPENERS, CodeLines
from glslpack.syntax.tokens import TOKEN


class _IrregularError(Exception):
    """No one tree describes the function under every macro."""


def enclose_open_code(
    parts: Sequence[TopLevelPart],
    partition: Partition,
    untyped: Set[str],
    assumptions: Assumptions,
    analysis: Analysis,
) -> None:
    """Makes the open functions rewritable where that is safe. `untyped` names may be anything."""
    macro_bodies: dict[str, set[str]] = {}
    for define in (define for part in parts for define in part.defines):
        macro_bodies.setdefault(define.subject, set()).update(free_names(define))
        # In `#define PICK(v, axis) v.axis`, an argument that looks like a variable is a member.
        if any(f".{name}" in "".join(define.argument.split()) for name in parameters_of(define)):
            macro_bodies[define.subject].add(".")
    for part in parts:
        ranges = partition.ranges_of.get(part) if part.has_whole_tree else None
        if ranges and _has_own_locals(part, macro_bodies, assumptions, analysis):
            with contextlib.suppress(_IrregularError):
                _Encloser(part, ranges, untyped, analysis).run()


def _has_own_locals(
    part: TopLevelPart,
    macro_bodies: Mapping[str, Set[str]],
    assumptions: Assumptions,
    analysis: Analysis,
) -> bool:
    """Whether only the function's own text can name its variables."""
    in_macros = reachable(part.names & macro_bodies.keys(), lambda name: macro_bodies.get(name, ()))
    for node in part.walk():
        if isinstance(node, tree.Declarator):
            if node.name in in_macros or node.name in assumptions.root_names:
                return False
            # `RETURN x;` and `SET x = 1.;` only look like declarations.
            symbol = analysis.symbol_of(node)
            is_known = symbol in analysis.hidden or symbol in analysis.clashes
            if not (symbol and symbol.type) and (is_known or is_reserved(node.name)):
                return False
    return "." not in in_macros


class _Encloser:
    """Builds the new tree beside the old one, which stays as it is if that fails."""

    def __init__(
        self,
        part: TopLevelPart,
        ranges: Sequence[BundleRange],
        untyped: Set[str],
        analysis: Analysis,
    ) -> None:
        self._part, self._untyped, self._analysis = part, untyped, analysis
        self._expansions: list[ExpandedCode] = []
        self._directives: list[tuple[int, str]] = []
        """The offset in the code, and the name, of each of the part's directives."""
        self._next_directive = 0
        self._conditional_locals: set[object] = set()
        """The variables that earlier branches declare. Under other macros they may not exist."""
        offset = 0
        for placed, _, line in ranges:
            if isinstance(piece := placed.piece, CodeLines):
                unexpanded = Expansion(piece.plain, [])
                self._expansions.append(ExpandedCode(offset, unexpanded, [(line, placed)]))
                offset += len(piece.plain)
            elif piece.name in CONDITIONALS:
                self._directives.append((offset, piece.name))
            else:
                raise _IrregularError

    def run(self) -> None:
        function = self._node(self._part.nodes[0])
        self._part.nodes, self._part.expansions = [function], self._expansions
        self._part.is_enclosed = True

    def _node(self, node: tree.Node) -> tree.Node:
        if isinstance(node, tree.Expression) and not isinstance(node, tree.InitializerList):
            return self._expression(node)
        if isinstance(node, tree.DefaultPrecision) or getattr(node, "members", None) is not None:
            raise _IrregularError
        copy: tree.Node
        if isinstance(node, tree.Block):
            statements = self._statements(node.statements[::-1], node.extent[1] - 1)
            copy = replace(node, statements=statements)
        else:
            copy = self._analysis.copy(node, tree.copy(node, self._node))
        # A directive may stand only between a block's statements, and never around a label.
        if self._has_directive_before(node.extent[1] - 1) or _is_ambiguous(copy):
            raise _IrregularError
        return copy

    def _has_directive_before(self, offset: int) -> bool:
        """Whether a directive that is not in the new tree yet stands before an offset."""
        count = bisect.bisect_right(self._directives, offset, key=lambda entry: entry[0])
        return self._next_directive < count

    def _statements(
        self, pending: list[tree.Node], end: int, is_branch: bool = False
    ) -> list[tree.Node]:
        """Takes statements from the end of `pending`, up to the end of their block or branch."""
        statements: list[tree.Node] = []
        while True:
            if self._has_directive_before(pending[-1].extent[0] if pending else end):
                if self._directives[self._next_directive][1] in OPENERS:
                    statements.append(self._conditional(pending, end))
                    continue
                if is_branch:
                    return statements
                raise _IrregularError
            if not pending:
                if is_branch:
                    raise _IrregularError
                return statements
            statements.append(self._node(pending.pop()))

    def _conditional(self, pending: list[tree.Node], end: int) -> tree.OpenBranches:
        conditional = tree.OpenBranches([], [])
        while True:
            _, name = self._directives[self._next_directive]
            conditional.lines.append(self._next_directive)
            self._next_directive += 1
            if name == "endif":
                return conditional
            conditional.is_exhaustive = name == "else"
            statements = self._statements(pending, end, is_branch=True)
            conditional.branches.append(tree.Block(statements))
            if any(isinstance(statement, tree.Case) for statement in statements):
                raise _IrregularError
            rows = (row for row in statements if isinstance(row, tree.Variables))
            declarators = (declarator for row in rows for declarator in row.declarators)
            self._conditional_locals.update(map(self._analysis.symbol_of, declarators))

    def _expression(self, root: tree.Expression) -> tree.Expression:
        nodes = list(tree.walk(root))
        symbols = {n.offset: self._analysis.symbol_of(n) for n in nodes if type(n) is tree.Name}
        used = (*symbols.values(), *(t for n in nodes for t in self._analysis.targets_of(n)))
        is_interrupted = self._has_directive_before(root.extent[1] - 1)
        if is_interrupted or not self._conditional_locals.isdisjoint(used):
            raise _IrregularError
        if not any(map(self._is_open, nodes)):
            return root
        macros = {node.offset for node in nodes if self._may_be_macro(node)}
        opaque, depth = tree.Opaque([], offset=root.offset), 0
        for token in TOKEN.finditer(self._part.code, *root.extent):
            text, at = token[0], token.start()
            if (symbol := symbols.get(at)) and not symbol.is_global:
                name = tree.Name(text, offset=at)
                opaque.tokens.append(self._analysis.record(name, symbol.type, symbol))
            else:
                opaque.tokens.append(tree.OpaqueToken(text, offset=at))
            depth += (text in "([{") - (text in ")]}")
            opaque.is_open_ended |= depth == 0 and at in macros
        # An assignment has its target's type under every macro, and so may be joined by a comma.
        is_typed = isinstance(root, tree.Assign) and not (
            opaque.is_open_ended or any(map(self._is_open, tree.walk(root.target)))
        )
        return self._analysis.record(opaque, self._analysis.type_of(root) if is_typed else None)

    def _is_open(self, node: tree.Node) -> bool:
        return self._analysis.type_of(node) is None or self._may_be_macro(node)

    def _may_be_macro(self, node: tree.Node) -> bool:
        if isinstance(node, tree.Literal):
            return node.text in self._untyped
        if not isinstance(node, tree.Name | tree.Call | tree.Field):
            return False
        analysis = self._analysis
        is_known = analysis.type_of(node) or analysis.symbol_of(node) or analysis.targets_of(node)
        return node.name in self._untyped or not (
            is_known or isinstance(node, tree.Field) or is_reserved(node.name)
        )


def _is_ambiguous(node: tree.Node) -> bool:
    """Whether braces around a body, which the rewrites add, could change what a macro does."""
    if isinstance(node, tree.Switch):
        return any(isinstance(inner, tree.OpenBranches) for inner in node.body.statements)
    if isinstance(node, tree.If):
        return is_open_ended(node.then) or bool(node.otherwise and is_open_ended(node.otherwise))
    return isinstance(node, tree.Loop) and is_open_ended(node.body)
