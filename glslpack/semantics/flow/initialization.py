"""Definite assignment: finds the reads of components that may not have been written.

To avoid false warnings, a component counts as written wherever the path that skips the write may be
impossible: after a call that may write it, after a write at a computed index, after a search in a
loop, and under a condition that may imply the write.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from glslpack.semantics.analysis import Symbol, Value
from glslpack.semantics.bitsets import intersection, union
from glslpack.semantics.effects import never_changed, written_operands, written_variables
from glslpack.semantics.flow.components import Access, ComponentBits
from glslpack.semantics.flow.control import (
    Refuted,
    first_values,
    lists_all_cases,
    refuting,
    runs_at_least_once,
    takes_a_label,
    truth,
)
from glslpack.semantics.functions import Definition, Functions
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax import tree
from glslpack.syntax.cached import cached_property
from glslpack.syntax.faults import Location
from glslpack.syntax.unit import UnitItem


class UnwrittenRead(NamedTuple):
    """A read of a variable, or of a part of it, that may come before any write."""

    at: Location
    access: Access
    is_certain: bool
    """Whether no path writes it first."""
    missing: Sequence[bool]
    """For each component that is read, whether it may be unwritten."""


class _Unwritten(NamedTuple):
    """The components that are unwritten at a point: on some path to it, and on every path."""

    maybe: int
    surely: int


_State = _Unwritten | None
"""None at a point that no path reaches."""


class _Summary(NamedTuple):
    """The reads and writes of a function that its callers must know about."""

    exposed_reads: Sequence[UnwrittenRead] = ()
    """The reads of globals and `inout` parameters that come before any write in the function."""
    writes: int = -1
    """The components that the function may write; -1 stands for all."""


def _join(*states: _State) -> _State:
    if not (reached := [state for state in states if state]):
        return None
    maybe, surely = zip(*reached, strict=True)
    return _Unwritten(union(maybe), intersection(surely))


def _assume_written(state: _State) -> _State:
    """The state on a path that is assumed not to be taken: it leaves nothing unwritten."""
    return state and state._replace(maybe=0)


class Initialization:
    """The analysis of one shader, in which `globals` start without a value."""

    def __init__(self, shader: ResolvedUnit, globals: Iterable[Symbol]) -> None:
        self.bits, self.functions = ComponentBits(), Functions(shader)
        tracked = [self.bits.track(variable) for variable in globals]
        self.of_globals = sum(access.mask for access in tracked)
        names = [access.variable.name for access in tracked]
        subroutines = (item.declaration for item in shader.unit.items_with("subroutine"))
        names += [name for declaration in subroutines for name in declaration.defines]
        self.users_of_globals = self.functions.leading_to(names)
        """The names of the functions that may use one of those globals."""
        self.reads: list[UnwrittenRead] = []
        """The unwritten reads in the functions that have been analysed so far."""
        self._summaries: dict[UnitItem, _Summary] = {}

    def summary(self, function: Definition) -> _Summary:
        """Analyses a function, once."""
        if function.item not in self._summaries:
            self._summaries[function.item] = _Summary()  # Ends a recursion.
            self._summaries[function.item] = _FunctionWalk(self, function).run()
        return self._summaries[function.item]


class _FunctionWalk:
    """Follows the paths through one function. One iteration of each loop finds all its reads."""

    def __init__(self, shader: Initialization, function: Definition) -> None:
        self._shader, self._function = shader, function
        self._analysis, self._bits = function.analysis, shader.bits
        self._state: _State = None
        self._exposed_reads: list[UnwrittenRead] = []
        self._of_caller = self._written = self._assumed_written = 0
        self._correlated: dict[Symbol, int] = {}
        """For each variable, the components that were written under a condition on it."""
        self._guarded = 0
        """The components whose write an enclosing condition may imply. Reading them is fine."""
        self._reported = 0
        self._jumps: dict[str, list[_State]] = {"break": [], "continue": []}
        self._counters: set[Symbol] | None = None
        """The variables that the enclosing loops' headers set; None outside loops."""

    def run(self) -> _Summary:
        function, unwritten = self._function.symbol, self._shader.of_globals
        self._of_caller = 0 if function.name == "main" else unwritten
        for parameter in (p for p in function.parameters if p.is_output):
            unwritten |= (mask := self._bits.track(parameter).mask)
            self._of_caller |= mask if "inout" in parameter.qualifiers else 0
        self._state = _Unwritten(unwritten, unwritten)
        self._statement(self._function.body)
        return _Summary(self._exposed_reads, self._written)

    @cached_property
    def _fixed_locals(self) -> Mapping[Symbol, Value | None]:
        return never_changed([(self._function.body, self._analysis)])

    def _statement(self, node: tree.Node | None, refuted: Refuted = ()) -> None:
        match node:
            case _ if not (node and self._state):
                pass
            case tree.Expression():
                self._expression(node)
            case tree.Declarator():
                self._statement(node.value)
                if not node.value and (variable := self._analysis.symbol_of(node)):
                    self._mark_unwritten(self._bits.track(variable).mask)
            case tree.Variables():
                for declarator in node.declarators:
                    self._statement(declarator)
            case tree.If():
                self._branch(node, refuted)
            case tree.Switch():
                self._switch(node)
            case tree.For() | tree.While() | tree.Do():
                self._loop(node)
            case tree.Jump():
                self._statement(node.value)
                self._jumps.get(node.keyword, []).append(self._state)
                self._state = None
            case tree.Block() | tree.Evaluate():
                for child in tree.children(node):
                    self._statement(child)

    def _branch(self, node: tree.If | tree.Ternary, refuted: Refuted = ()) -> None:
        self._expression(node.condition)
        holds = truth(node.condition, self._analysis, refuted)
        before, outer_guarded = self._state, self._guarded
        guarded = self._guarded_by(node.condition)
        self._guarded |= guarded
        self._state = None if holds is False else before
        self._statement(node.then)
        then, self._state = self._state, None if holds else before
        if isinstance(node, tree.If):
            if not node.otherwise and lists_all_cases(node, refuted):
                self._state = _assume_written(self._state)
            refuted = refuting(refuted, node)
        self._statement(node.otherwise, refuted)
        self._guarded = outer_guarded
        self._merge(
            node, node.condition, before, [then, self._state], guarded if holds is None else 0
        )

    def _switch(self, node: tree.Switch) -> None:
        self._expression(node.selector)
        before, outer_guarded, outer = self._state, self._guarded, self._jumps
        guarded = self._guarded_by(node.selector)
        self._guarded |= guarded
        self._state, self._jumps = None, outer | {"break": []}
        for statement in node.body.statements:
            if isinstance(statement, tree.Case):
                self._state = _join(self._state, before)
            self._statement(statement)
        ends = [*self._jumps["break"], *filter(None, [self._state])]
        self._jumps, self._guarded = outer, outer_guarded
        if not takes_a_label(node, self._analysis):
            ends.append(_assume_written(before) if lists_all_cases(node) else before)
        self._merge(node, node.selector, before, ends, guarded)

    def _loop(self, node: tree.Loop) -> None:
        is_do, step = isinstance(node, tree.Do), node.step if isinstance(node, tree.For) else None
        self._statement(node.start if isinstance(node, tree.For) else None)
        self._statement(None if is_do else node.condition)
        before, runs = self._state, runs_at_least_once(node, self._analysis, self._fixed_locals)
        if not before or runs is False:
            return
        outer = self._jumps, self._counters, self._guarded
        self._jumps = {"break": [], "continue": []}
        self._counters = {*(self._counters or ()), *first_values(node, self._analysis)}
        guarded = self._guarded_by(node.condition)
        if carried := before.maybe & self._overwritten_in(node.body):
            # What an earlier iteration wrote may be read under a condition such as `i > 0`.
            self._correlate(written_variables(node, self._analysis), carried)
        self._guarded |= guarded
        self._statement(node.body)
        self._state = _join(self._state, *self._jumps["continue"])
        self._statement(node.condition if is_do else step)
        ends = [None if truth(node.condition, self._analysis) else self._state]
        ends = [_join(*ends, *self._jumps["break"]), *([] if runs else [before])]
        self._jumps, self._counters, self._guarded = outer
        self._merge(node, node.condition, before, ends, guarded)

    def _merge(
        self,
        node: tree.Node,
        condition: tree.Node | None,
        before: _State,
        ends: Sequence[_State],
        guarded: int,
    ) -> None:
        """Joins the states at the `ends` of a statement's paths.

        `guarded` has the components whose write its condition may imply.
        """
        self._state = joined = _join(*ends)
        if not (joined and before):
            return
        # A test such as `if (!found) return;` may remove just the paths that lack the write.
        untouched = intersection(end.maybe if end else 0 for end in ends)
        settled = self._assumed_written | (guarded & ~joined.surely & ~untouched)
        if in_part := joined.maybe & (before.surely & ~joined.surely | ~untouched):
            tested, changed = self._variables_in(condition), written_variables(node, self._analysis)
            self._correlate(tested | changed, in_part)
            # A search for the nearest hit, or a test of the counter, succeeds in some iteration.
            is_branch = isinstance(node, tree.If) and self._counters is not None
            if is_branch and (tested & changed or tested <= (self._counters or set())):
                self._assumed_written |= in_part
        settled |= self._assumed_written
        self._state = _Unwritten(joined.maybe & ~settled, joined.maybe & joined.surely & ~settled)

    def _correlate(self, variables: Iterable[Symbol], components: int) -> None:
        for variable in variables:
            self._correlated[variable] = self._correlated.get(variable, 0) | components

    def _guarded_by(self, condition: tree.Node | None) -> int:
        """The components whose write a condition may imply."""
        variables = self._variables_in(condition) if self._correlated else ()
        return union(self._correlated.get(variable, 0) for variable in variables)

    def _variables_in(self, node: tree.Node | None) -> set[Symbol]:
        named = map(self._analysis.variable_of, tree.find(node, tree.Name) if node else ())
        return {variable for variable in named if variable and not variable.is_constant}

    def _overwritten_in(self, node: tree.Node) -> int:
        """The components to which some code gives a value that does not depend on their own."""
        mask = 0
        for inner in tree.walk(node):
            for target in written_operands(inner, self._analysis):
                access = self._bits.access(target, self._analysis)
                is_plain = isinstance(inner, tree.Assign) and inner.operator == "="
                value = inner.value if isinstance(inner, tree.Assign) else None
                is_fresh = access and is_plain and access.variable not in self._variables_in(value)
                if access and (is_fresh or access.is_computed or isinstance(inner, tree.Call)):
                    mask |= access.mask
        return mask

    def _expression(self, node: tree.Node) -> None:
        match node:
            case tree.Name() | tree.Field() | tree.Index():
                self._read(node)
            case tree.Ternary():
                self._branch(node)
            case tree.Binary(operator="&&" | "||"):
                # A write by a call on the right counts: code usually reads it only after that call.
                self._expression(node.left)
                outer_guarded = self._guarded
                self._guarded |= self._guarded_by(node.left)
                if truth(node.left, self._analysis) is not (node.operator == "||"):
                    self._expression(node.right)
                self._guarded = outer_guarded
            case tree.Assign(operator="="):
                self._expression(node.value)
                self._evaluate_indices(node.target)
                self._write(node.target)
            case tree.Call():
                self._call(node)
            case tree.Assign() | tree.Unary() | tree.Binary() | tree.InitializerList():
                for child in tree.children(node):
                    self._expression(child)
                for target in written_operands(node, self._analysis):
                    self._write(target)

    def _call(self, node: tree.Call) -> None:
        shader, written = self._shader, written_operands(node, self._analysis)
        for argument in node.arguments:
            if any(argument is operand for operand in written):
                self._evaluate_indices(argument)
            else:
                self._expression(argument)
        if self._analysis.targets_of(node) and (written or node.name in shader.users_of_globals):
            callees = shader.functions.called_by(node, self._analysis)
            summaries = [*map(shader.summary, callees)] or [_Summary()]
            for read in summaries[0].exposed_reads if len(callees) == 1 else ():
                self._check_callee_read(read, node, callees[0].symbol)
            for summary in summaries:
                self._mark_written(summary.writes & shader.of_globals)
            if len(callees) == 1:
                pairs = zip(node.arguments, callees[0].symbol.parameters, strict=True)
                outputs = ((given, self._bits.track(p).mask) for given, p in pairs if p.is_output)
                written = [given for given, mask in outputs if mask & summaries[0].writes]
        for argument in written:
            self._write(argument)

    def _check_callee_read(self, read: UnwrittenRead, call: tree.Call, callee: Symbol) -> None:
        """Checks that what a callee reads has been written before the call."""
        if read.access.variable.is_global:
            self._check(read.at, read.access, only_if_certain=True)
            return
        argument = call.arguments[callee.parameters.index(read.access.variable)]
        whole = self._bits.track(read.access.variable).components
        given = self._bits.access(argument, self._analysis)
        if given and len(given.components) == len(whole):
            pairs = zip(given.components, whole, strict=True)
            access = given._replace(
                components=[own for own, bit in pairs if bit & read.access.mask]
            )
            at = self._function.item.location(argument.extent)
            self._check(at, access, only_if_certain=True, is_aggregate=True)

    def _read(self, node: tree.Name | tree.Field | tree.Index) -> None:
        self._evaluate_indices(node)
        if access := self._bits.access(node, self._analysis):
            # To copy a struct or an array of which a part is still missing does no harm.
            type = self._analysis.type_of(node)
            at = self._function.item.location(node.extent)
            self._check(at, access, is_aggregate=not (type and type.is_basic))

    def _check(
        self,
        at: Location,
        read: Access,
        *,
        is_aggregate: bool = False,
        only_if_certain: bool = False,
    ) -> None:
        """Records a read if it may be of unwritten components. Each is reported only once."""
        if not self._state:
            return
        of_caller = bool(read.mask & self._of_caller)
        unwritten = self._state.surely if only_if_certain or of_caller else self._state.maybe
        unwritten &= ~(self._guarded | self._reported)
        missing = [not bits & ~unwritten for bits in read.components]
        if any(missing) and (all(missing) or not is_aggregate):
            is_certain = any(not bits & ~self._state.surely for bits in read.components)
            found = UnwrittenRead(at, read, is_certain, missing)
            (self._exposed_reads if of_caller else self._shader.reads).append(found)
            self._reported |= (read if of_caller else self._bits.track(read.variable)).mask

    def _write(self, target: tree.Expression) -> None:
        if access := self._bits.access(target, self._analysis):
            self._mark_written(access.mask)
            self._assumed_written |= access.mask if access.is_computed else 0

    def _evaluate_indices(self, node: tree.Expression) -> None:
        """Evaluates all of `f(x).a[i]` or `v.a[i]` but the variable."""
        while isinstance(node, tree.Field | tree.Index):
            self._statement(node.index if isinstance(node, tree.Index) else None)
            node = node.base
        if not isinstance(node, tree.Name):
            self._expression(node)

    def _mark_written(self, written: int) -> None:
        self._written |= written
        if state := self._state:
            self._state = _Unwritten(state.maybe & ~written, state.surely & ~written)

    def _mark_unwritten(self, declared: int) -> None:
        if state := self._state:
            self._state = _Unwritten(state.maybe | declared, state.surely | declared)
