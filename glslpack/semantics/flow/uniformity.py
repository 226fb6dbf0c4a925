"""Uniformity: finds the calls that some pixels of a primitive make, and their neighbours do not.

A variable *varies* if any part of it may differ between pixels. A global that varies once is taken
to vary everywhere.
"""

from collections.abc import Callable, Iterator, Set
from typing import NamedTuple

from glslpack.semantics.analysis import Symbol
from glslpack.semantics.effects import root_variable, written_operands
from glslpack.semantics.flow.control import truth, unreached
from glslpack.semantics.functions import Definition, Functions
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.faults import Location
from glslpack.syntax.qualifiers import interface_kind
from glslpack.syntax.tokens import word_set
from glslpack.syntax.unit import UnitItem

_PER_PRIMITIVE = word_set(
    "flat perprimitiveEXT pervertexEXT gl_FrontFacing gl_PrimitiveID gl_Layer gl_ViewportIndex"
    " gl_ViewIndex gl_ViewID_OVR gl_SampleID gl_SamplePosition"
)
# Past so many combinations of varying arguments, a function's last result is used again.
_MAX_CONTEXTS = 16
_MAX_ROUNDS = 8

_Divergence = tree.Node | None
"""The condition that has sent pixels down different paths; None in uniform control flow."""


class DivergentCall(NamedTuple):
    """A call that needs the neighbouring pixels, in code that they may not run."""

    at: Location
    builtin: str
    """The built-in function that the call reaches, directly or through the user's functions."""
    condition: Location


class _Summary(NamedTuple):
    """What a call of a function does, given which of its arguments vary."""

    result_varies: bool = False
    varying_parameters: Set[int] = frozenset()
    writes: Set[Symbol] = frozenset()
    """The globals that it writes."""
    builtin: str = ""
    """A built-in that needs the neighbouring pixels, if the function reaches one."""


class Uniformity:
    """The analysis of one fragment shader, for the `builtins` that need neighbouring pixels."""

    def __init__(self, shader: ResolvedUnit, builtins: Set[str]) -> None:
        self.functions, self.builtins = Functions(shader), builtins
        self.varying_globals: set[Symbol] = set()
        self.found: dict[Location, DivergentCall] = {}
        self._summaries: dict[UnitItem, dict[frozenset[int], _Summary]] = {}

    def divergent_calls(self, roots: list[Definition]) -> Iterator[DivergentCall]:
        """The divergent calls in these functions and their callees. Roots get uniform arguments."""
        _until_stable(self.varying_globals.__len__, lambda: self._analyse(roots))
        return iter(self.found.values())

    def _analyse(self, roots: list[Definition]) -> None:
        self._summaries.clear()
        for root in roots:
            self.summary(root, frozenset())

    def summary(self, function: Definition, varying: frozenset[int]) -> _Summary:
        known = self._summaries.setdefault(function.item, {})
        if varying not in known and len(known) < _MAX_CONTEXTS:
            known[varying] = _Summary()
            known[varying] = _FunctionWalk(self, function, varying).run()
        return known.get(varying) or [*known.values()][-1]


def _until_stable(measure: Callable[[], object], step: Callable[[], object]) -> None:
    """Repeats `step` until the result of `measure` stops changing."""
    for _ in range(_MAX_ROUNDS):
        before = measure()
        step()
        if measure() == before:
            return


class _FunctionWalk:
    """Follows one function, for one combination of varying arguments."""

    def __init__(self, shader: Uniformity, function: Definition, varying: Set[int]) -> None:
        self._shader, self._function, self._analysis = shader, function, function.analysis
        self._varying = {p for i, p in enumerate(function.symbol.parameters) if i in varying}
        self._divergent_jumps: dict[str, tree.Node] = {}
        """For each kind of jump that only some pixels have taken, the condition."""
        self._writes: set[Symbol] = set()
        self._result_varies, self._builtin = False, ""

    def run(self) -> _Summary:
        self._statement(self._function.body, None)
        parameters = enumerate(self._function.symbol.parameters)
        varying = {index for index, parameter in parameters if parameter in self._varying}
        return _Summary(self._result_varies, varying, self._writes, self._builtin)

    @property
    def _earlier_divergence(self) -> _Divergence:
        """The condition of a jump that has already taken some pixels away."""
        return next(iter(self._divergent_jumps.values()), None)

    def _statement(self, node: tree.Node | None, divergence: _Divergence) -> None:
        divergence = divergence or self._earlier_divergence
        match node:
            case tree.Expression() | tree.If():
                self._varies(node, divergence)
            case tree.Declarator(value=tree.Expression() as value):
                # The variable does not outlive the branch, so only its value matters.
                if self._varies(value, divergence):
                    self._mark_varying(self._analysis.symbol_of(node))
            case tree.Switch():
                outer = self._divergent_jumps.get("break")
                varies = self._varies(node.selector, divergence)
                self._statement(node.body, divergence or (node.selector if varies else None))
                self._restore("break", outer)
            case tree.For() | tree.While() | tree.Do():
                self._statement(node.start if isinstance(node, tree.For) else None, divergence)
                outer = self._divergent_jumps.get("break")
                _until_stable(
                    lambda: (len(self._varying), *self._divergent_jumps),
                    lambda: self._iteration(node, divergence),
                )
                self._restore("break", outer)
            case tree.Jump():
                varies = self._varies(node.value, divergence)
                self._result_varies |= bool(node.value and (varies or divergence))
                # Drivers keep a discarded pixel running for its neighbours' sake.
                if divergence and node.keyword != "discard":
                    self._divergent_jumps.setdefault(node.keyword, divergence)
            case tree.Block() | tree.Evaluate() | tree.Variables():
                dead = {*map(id, unreached(node))} if isinstance(node, tree.Block) else ()
                for child in tree.children(node):
                    self._statement(None if id(child) in dead else child, divergence)

    def _iteration(self, loop: tree.Loop, divergence: _Divergence) -> None:
        divergence = divergence or self._earlier_divergence
        outer, before = self._divergent_jumps.get("continue"), set(self._varying)
        if self._varies(loop.condition, divergence) and not divergence:
            divergence = loop.condition
        self._statement(loop.body, divergence)
        self._restore("continue", outer)
        self._statement(loop.step if isinstance(loop, tree.For) else None, divergence)
        self._varying |= before

    def _restore(self, jump: str, outer: _Divergence) -> None:
        """Ends the divergence of a `break` or `continue`, unless an outer loop had it already."""
        if not outer:
            self._divergent_jumps.pop(jump, None)

    def _varies(self, node: tree.Node | None, divergence: _Divergence) -> bool:
        """Evaluates an expression or an `if`. Returns whether its value may vary."""
        match node:
            case None | tree.Literal() | tree.Length():
                return False
            case tree.Name():
                return self._is_varying(self._analysis.variable_of(node))
            case tree.Field() if _is_flat_member(node, self._analysis.type_of(node.base)):
                return False
            case tree.If() | tree.Ternary():
                return self._choice(node.condition, node.then, node.otherwise, divergence)
            case tree.Binary(operator="&&"):
                return self._choice(node.left, node.right, None, divergence)
            case tree.Binary(operator="||"):
                return self._choice(node.left, None, node.right, divergence)
            case tree.Assign("=", tree.Name() as name, value):
                varies = self._varies(value, divergence)
                self._varying -= {self._analysis.symbol_of(name)}
                self._write(name, varies or bool(divergence))
                return varies
            case tree.Call() if self._analysis.targets_of(node):
                return self._call(node, divergence)
            case tree.Call() if node.name in self._shader.builtins:
                self._needs_neighbours(node, node.name, divergence)
        varies = any([self._varies(child, divergence) for child in tree.children(node)])  # noqa: C419
        for target in written_operands(node, self._analysis):
            self._write(target, varies or bool(divergence))
        return varies

    def _choice(
        self,
        condition: tree.Node,
        then: tree.Node | None,
        other: tree.Node | None,
        divergence: _Divergence,
    ) -> bool:
        holds = truth(condition, self._analysis)
        varies = self._varies(condition, divergence) and holds is None
        divergence, jumps = divergence or (condition if varies else None), self._divergent_jumps
        after, before, varying = dict(jumps), self._varying, set[Symbol]()
        for branch in [then, other] if holds is None else [then if holds else other]:
            self._divergent_jumps, self._varying = dict(jumps), set(before)
            if isinstance(branch, tree.Expression):
                varies |= self._varies(branch, divergence)
            else:
                self._statement(branch, divergence)
            after, varying = self._divergent_jumps | after, varying | self._varying
        self._divergent_jumps, self._varying = after, varying
        return varies

    def _call(self, node: tree.Call, divergence: _Divergence) -> bool:
        arguments = [self._varies(argument, divergence) for argument in node.arguments]
        varying = frozenset(index for index, varies in enumerate(arguments) if varies)
        callees = self._shader.functions.called_by(node, self._analysis)
        if len(callees) != 1:
            return bool(varying)
        summary = self._shader.summary(callees[0], varying)
        if summary.builtin:
            self._needs_neighbours(node, summary.builtin, divergence)
        self._writes |= summary.writes
        self._shader.varying_globals |= summary.writes if divergence else set()
        for index, parameter in enumerate(callees[0].symbol.parameters):
            if parameter.is_output:
                varies = index in summary.varying_parameters or bool(divergence)
                self._write(node.arguments[index], varies)
        return summary.result_varies

    def _needs_neighbours(self, call: tree.Call, builtin: str, divergence: _Divergence) -> None:
        self._builtin = self._builtin or builtin
        if divergence:
            at, condition = (
                self._function.location(call),
                self._function.item.location(divergence.extent),
            )
            self._shader.found.setdefault(at, DivergentCall(at, builtin, condition))

    def _is_varying(self, variable: Symbol | None) -> bool:
        if not (variable and variable.is_global):
            return variable in self._varying
        is_input = interface_kind(variable.qualifiers, "frag") == "inputs"
        is_interpolated = _PER_PRIMITIVE.isdisjoint((variable.name, *variable.qualifiers))
        return (is_input and is_interpolated) or variable in self._shader.varying_globals

    def _write(self, target: tree.Expression, varies: bool) -> None:
        name = root_variable(target)
        variable = self._analysis.variable_of(name) if name else None
        self._writes.update([variable] if variable and variable.is_global else [])
        if varies:
            self._mark_varying(variable)

    def _mark_varying(self, variable: Symbol | None) -> None:
        if variable:
            (self._shader.varying_globals if variable.is_global else self._varying).add(variable)


def _is_flat_member(node: tree.Field, base: Type | None) -> bool:
    member = base.struct.members.get(node.name) if base and base.struct else None
    return bool(member and "flat" in member.qualifiers)
