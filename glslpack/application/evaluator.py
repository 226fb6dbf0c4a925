"""An abstract interpreter for terms. It follows both branches of an undecided condition."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from glslpack.application import standard_library, strings, terms
from glslpack.application.operators import operate
from glslpack.application.scopes import Assignments, Scope
from glslpack.application.terms import Import, Member, Module, Name, Spread, Term
from glslpack.application.trace import Trace
from glslpack.application.values import (
    UNKNOWN,
    Choice,
    Closure,
    Decisions,
    Items,
    Namespace,
    Record,
    Site,
    Text,
    Unknown,
    Value,
    choose,
    distribute,
    guarded,
    holds_shader,
    leaves,
    name_of,
    narrow,
    one_of,
    records_in,
    truth,
)
from glslpack.source.embedded import Region
from glslpack.syntax.cached import cached_property

MAX_STEPS = 100_000
MAX_ITERATIONS = 256

_MAX_SHADERS_IN_TABLE = 32
_PIECES_A_STEP = 100
_LOOP = "<loop>"
_JUMPS = ("break", "continue")


class StepLimitError(Exception):
    """Reading one file has taken more than `MAX_STEPS`."""


class Externals(Protocol):
    """What an evaluator delegates: calls, imports, exports, and the chunks in a host's table."""

    def call(self, term: terms.Call) -> Value: ...

    def imported(self, term: Import, scope: Scope) -> Value: ...

    def exported(self, module: Scope, name: str) -> Value: ...

    def chunk(self, table: str, name: str, site: Site) -> Value: ...


@dataclass
class Frame:
    """One run of a function, or of a module."""

    scope: Scope
    arguments: Record
    depth: int = 0
    """The number of undecided conditions around its call."""
    returns: list[tuple[Decisions, Value]] = field(default_factory=list)
    has_ended: bool = False

    @cached_property
    def has_shader(self) -> bool:
        """Whether the function was given a shader, as a helper is."""
        return holds_shader(self.arguments)

    @property
    def sees_shader(self) -> bool:
        """Whether it was given a shader, or its object has one by now."""
        scope = self.scope.find(terms.THIS)
        this = scope.variables[terms.THIS] if scope else None
        is_own = isinstance(this, Record) and holds_shader(this, levels=1)
        return self.has_shader or is_own

    @property
    def result(self) -> Value:
        """The value that the function returns: a choice, if it has several `return`s."""
        *earlier, (_, result) = (
            self.returns if self.has_ended and self.returns else [*self.returns, ({}, None)]
        )
        for decisions, value in reversed(earlier):
            result = guarded(value, decisions, result)
        return result


class Evaluator:
    """Evaluates terms in `frame`, and notes in `trace` what they do with GLSL."""

    def __init__(self, externals: Externals, trace: Trace, frame: Frame) -> None:
        self._externals, self._trace = externals, trace
        self.frame = frame
        self.decisions: dict[str, bool] = {}
        """The undecided conditions that the present term is under, outermost first."""
        self.steps = 0
        self._changing_reads = 0
        """Counts the reads of locals and members in functions, which may differ between calls."""
        self._assignments: dict[Module, tuple[Assignments, Assignments]] = {}

    def evaluate(self, term: Term) -> Value:
        """Returns a term's value. Raises StepLimitError."""
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise StepLimitError
        reads = self._changing_reads
        value = _METHODS[type(term)](self, term)
        if reads != self._changing_reads and isinstance(value, Text):
            self._trace.irreplaceable.add(getattr(term, "site", None))
        if isinstance(value, Text | Choice):
            value = narrow(value, self.decisions)
            self._trace.note_value(value)
            self.steps += len(value.pieces) // _PIECES_A_STEP if isinstance(value, Text) else 0
        return value

    def since(self, depth: int) -> Decisions:
        """Returns the decisions that were made after the first `depth` of them."""
        return dict([*self.decisions.items()][depth:]) if len(self.decisions) > depth else {}

    def under(self, condition: str, outcome: bool, action: Callable[[], Value]) -> Value:
        """Does something on the assumption that a condition has this outcome."""
        outer, self.decisions = self.decisions, {**self.decisions, condition: outcome}
        try:
            return action()
        finally:
            self.decisions = outer

    def repeat(self, items: Value, site: Site, step: Callable[[Value, Value], Value]) -> Value:
        """Calls `step` with each item and index, or once with unknowns if the items are unknown."""
        is_plain = not any(word in site.text for word in _JUMPS)
        known = [*items.values] if isinstance(items, Items) and items.is_known else None
        if is_plain and known is not None and len(known) <= MAX_ITERATIONS:
            pairs = enumerate(known)
            return Items([step(item, index) for index, item in pairs if not self.frame.has_ended])
        for name in Assignments.of([site.text]).variables:
            scope = self.frame.scope.find(name)
            if scope and isinstance(scope.variables[name], int | float):
                scope.variables[name] = UNKNOWN
        result = self.under(f"{_LOOP} {site.place}", True, lambda: step(UNKNOWN, UNKNOWN))
        self.frame.has_ended = False
        return Items([result], is_open=True)

    # Variables and members

    def _name(self, term: Name) -> Value:
        name = term.name
        if not (scope := self.frame.scope.find(name)):
            return Unknown(name)
        value = self.variable(scope, name)
        self._changing_reads += scope.function.parent is not None
        is_shared = scope.parent is None or (
            not isinstance(value, Text) and scope.function is not self.frame.scope.function
        )
        if is_shared and _is_plain(value) and name in self._assigned(scope.module)[0].variables:
            return Choice(f"{name} has its first value", value, UNKNOWN)
        return value

    def variable(self, scope: Scope, name: str) -> Value:
        """Returns the value of a variable of this scope. An import is resolved on first use."""
        if isinstance(value := scope.variables[name], Import):
            # In a cycle of imports, it is unknown meanwhile.
            imported, scope.variables[name] = value, UNKNOWN
            value = self._externals.imported(imported, scope)
            is_nameless = isinstance(value, Unknown) and value.name in ("", terms.DEFAULT_EXPORT)
            value = scope.variables[name] = Unknown(name) if is_nameless else value
        return value

    def _assigned(self, module: Module) -> tuple[Assignments, Assignments]:
        """Returns what the module's functions assign to, and what the whole module assigns to."""
        if module not in self._assignments:
            in_functions = Assignments.of(function.site.text for function in module.outer_functions)
            self._assignments[module] = in_functions, Assignments.of([module.file.text])
        return self._assignments[module]

    def _member(self, term: Member) -> Value:
        owner, key = self.evaluate(term.owner), self.key(term.key)
        self._changing_reads += self.frame.scope.function.parent is not None
        if key is None:
            return _any_shader_of(owner, term.site.text if term.site else "")
        for record in records_in(owner):
            record.note(key, term.site)
        if isinstance(owner, Unknown) and owner.name in self._trace.table_names and term.site:
            return self._externals.chunk(owner.name, key, term.site)
        return self.member(owner, key)

    def key(self, key: "Term | str") -> str | None:
        """The name of a member; None if it is not known."""
        if isinstance(key, str):
            return key
        value = self.evaluate(key)
        if isinstance(value, int | float) and float(value).is_integer():
            return str(int(value))
        return value.known if isinstance(value, Text) else None

    def member(self, owner: Value, key: str) -> Value:
        if isinstance(owner, Choice):
            return distribute(lambda chosen: self.member(chosen, key), owner)
        if isinstance(owner, Namespace):
            return self._externals.exported(owner.scope, key)
        if isinstance(owner, Items) and owner.is_known and key == "length":
            return len(owner.values)
        if isinstance(owner, Items) and owner.is_known and key.isdecimal():
            return next(iter(owner.values[int(key) :]), None)
        if isinstance(owner, Text) and key == terms.DEFAULT_EXPORT:
            return owner  # A loader has made a module of a file.
        if not isinstance(owner, Record):
            name = name_of(owner)
            return standard_library.CONSTANTS.get((name, key)) or Unknown(key, name)
        if key in self._trace.table_keys and owner.made_by and not owner.find(key):
            # A library has made it, and the code is about to put something into it.
            owner.fields[key] = Record(is_open=True, depth=owner.depth, made_by=owner.made_by)
        holder = owner.find(key)
        value = holder.fields[key] if holder else Unknown(key) if owner.is_open else None
        # An instance or a class got its field from one assignment. Any further one may change it.
        expected = int(bool(holder and owner.is_open))
        if _is_plain(value) and self._assigned(self.frame.scope.module)[1].members[key] > expected:
            return Choice(f"{key} has its first value", value, UNKNOWN)
        return value

    def _assign(self, term: terms.Assign) -> Value:
        target, scope = term.target, self.frame.scope
        if isinstance(target, Name) and isinstance(term.value, Import) and term.declares:
            scope.variables[target.name] = term.value
            return UNKNOWN
        value = self.evaluate(term.value)
        is_nameless = isinstance(value, Text) and value.literals and not value.name and term.names
        # A helper's own name for a shader, such as `source`, would not tell shaders apart.
        if is_nameless and isinstance(value, Text) and not self.frame.has_shader:
            value.name = scope.module.file, term.names
        if isinstance(target, Member):
            owner, key = self.evaluate(target.owner), self.key(target.key)
            for leaf in leaves(owner):
                self.store(leaf, key, value)
                if isinstance(leaf, Record) and key:
                    leaf.note(key, target.site)
            return value
        if not term.declares:
            scope = scope.find(target.name) or [*scope.chain()][-1]
        if target.name in scope.variables:
            old = self.variable(scope, target.name) if self.since(scope.depth) else None
            scope.variables[target.name] = self._updated(value, scope.depth, old)
        else:
            scope.variables[target.name] = value
        self._trace.note_name(target.name, value, scope)
        return value

    def store(self, owner: Value, key: str | None, value: Value) -> None:
        """Sets a member."""
        if isinstance(owner, Unknown):
            self._trace.note_entry(owner.name, key, value)
        elif isinstance(owner, Items) or (isinstance(owner, Record) and key is None):
            owner.is_open = True
        elif isinstance(owner, Record) and key is not None:
            old = owner.fields.get(key, value if owner.is_open else None)
            owner.first_values.setdefault(key, owner.fields.get(key, value))
            owner.fields[key] = self._updated(value, owner.depth, old)
            self._trace.note_name(key, value, self.frame.scope)

    def append(self, items: Items, value: Value) -> None:
        if decisions := self.since(items.depth):
            items.guards[len(items.values)] = decisions
        items.values.append(self._repeated(value, decisions))

    def _updated(self, value: Value, depth: int, old: Value) -> Value:
        """A variable's value, after an assignment under the conditions met since it was made."""
        decisions = self.since(depth)
        return guarded(self._repeated(value, decisions), decisions, old) if decisions else value

    def _repeated(self, value: Value, decisions: Decisions) -> Value:
        """Returns what is known of a value that is set in a loop whose body is read only once."""
        if not any(condition.startswith(_LOOP) for condition in decisions):
            return value
        if not (isinstance(value, Text) and value.site):
            return UNKNOWN
        repeated = value if value.has_gap else strings.with_gap(value, value.site)
        self._trace.note_value(repeated)
        return repeated

    # Values

    def _template(self, term: terms.Template) -> Text:
        self._trace.templates.add(term.site)
        pieces, operands = [], []
        for part in term.parts:
            if isinstance(part, Region):
                pieces.append(Text((part,)))
            else:
                operands.append(strings.as_text(self.evaluate(part.term), part.site, part.format))
                pieces.append(operands[-1])
        whole = strings.concatenate(pieces, term.site)
        return Text(whole.pieces, term.site, tuple(text for text in operands if text.literals))

    def _operation(self, term: terms.Operation) -> Value:
        operands = [self.evaluate(operand) for operand in term.operands]
        is_python = self.frame.scope.module.is_python
        return operate(term.operator, operands, term.site, is_python=is_python)

    def items(self, parts: Iterable[Term]) -> Items:
        """The values of some terms, with those of each spread in its place."""
        items = Items([], len(self.decisions))
        for part in parts:
            if not isinstance(part, Spread):
                items.values.append(self.evaluate(part))
            elif isinstance(spread := self.evaluate(part.term), Items):
                items.values += spread.values
                items.is_open |= not spread.is_known
                self.steps += len(spread.values)
            else:
                items.is_open = True
        return items

    def record(self, entries: Iterable[tuple["Term | str", Term] | Spread]) -> Record:
        record = Record(depth=len(self.decisions))
        for entry in entries:
            if isinstance(entry, Spread):
                self.copy_fields(record, self.evaluate(entry.term))
            elif (key := self.key(entry[0])) is not None:
                record.fields[key] = self.evaluate(entry[1])
            else:
                self.evaluate(entry[1])
                record.is_open = True
        return record

    def copy_fields(self, record: Record, other: Value) -> None:
        record.is_open |= other.is_open if isinstance(other, Record) else other is not None
        for key, value in [*other.fields.items()] if isinstance(other, Record) else ():
            self.store(record, key, value)
        record.sites |= other.sites if isinstance(other, Record) else {}

    def _record_of(self, term: terms.RecordOf) -> Record:
        record = self.record(term.entries)
        for entry, site in zip(term.entries, term.key_sites, strict=False):
            if isinstance(entry[0], str):
                record.note(entry[0], site)
        self._trace.note_object(record, term.site, self.decisions)
        return record

    def closure(self, function: terms.Function, owner: Record | None = None) -> Closure:
        closure = Closure(function, self.frame.scope, owner, self.frame.sees_shader)
        self._trace.closures.append(closure)
        return closure

    def _class_of(self, term: terms.ClassOf) -> Record:
        made = Record(is_open=True, depth=len(self.decisions), is_class=True)
        base = self.evaluate(term.base) if term.base else None
        made.prototype = base if isinstance(base, Record) and base.is_class else None
        made.base_name = name_of(base)
        fields = [(terms.INITIALISER, term.initialiser)] if term.initialiser else []
        # A field of a class may be made from those before it.
        outer = self.frame.scope
        for name, member in [*term.members, *fields]:
            if isinstance(member, terms.Function):
                made.fields[name] = self.closure(member, made)
                if name not in (terms.CONSTRUCTOR, terms.INITIALISER):
                    self._trace.note_name(name, made.fields[name], outer)
                continue
            self.frame.scope = outer.inner(len(self.decisions), is_function=False)
            self.frame.scope.variables |= {
                **(made.fields if outer.module.is_python else {}),
                terms.THIS: made,
            }
            self.store(made, name, self.evaluate(member))
            self.frame.scope = outer
        return made

    # Control

    def _block(self, term: terms.Block) -> Value:
        frame, outer, value = self.frame, self.frame.scope, None
        if term.is_scope:
            frame.scope = outer.inner(len(self.decisions), is_function=False)
        for step in term.terms:
            if frame.has_ended:
                break
            value = self.evaluate(step)
        frame.scope = outer
        return value

    def _function_wide(self, term: terms.FunctionWide) -> None:
        outer = self.frame.scope
        # This scope declares in the function, and still sees the variables of the blocks between.
        self.frame.scope = outer.inner(outer.function.depth, is_function=False)
        self.frame.scope.variables = outer.function.variables
        self.evaluate(term.term)
        self.frame.scope = outer

    def _conditional(self, term: terms.Conditional) -> Value:
        test, frame = self.evaluate(term.test), self.frame
        condition, is_negated = _condition(term, test)
        holds = truth(test)
        if holds is None and condition in self.decisions:
            holds = self.decisions[condition] != is_negated
        if holds is not None:
            return self.evaluate(term.if_true if holds else term.if_false)
        if_true = self.under(condition, not is_negated, lambda: self.evaluate(term.if_true))
        has_ended, frame.has_ended = frame.has_ended, False
        if_false = self.under(condition, is_negated, lambda: self.evaluate(term.if_false))
        frame.has_ended &= has_ended
        return choose(condition, *((if_false, if_true) if is_negated else (if_true, if_false)))

    def _return(self, term: terms.Return) -> None:
        if term.value:
            self.frame.returns.append((self.since(self.frame.depth), self.evaluate(term.value)))
        self.frame.has_ended = True

    def _loop(self, term: terms.Loop) -> None:
        def step(item: Value, _: Value) -> Value:
            self.frame.scope.variables[terms.ITEM] = item
            return self.evaluate(term.body)

        self.repeat(self.evaluate(term.items), term.site, step)

    def _argument(self, term: terms.Argument) -> Value:
        given = self.frame.arguments
        missing = given.fields.get(term.keyword, UNKNOWN if given.is_open else None)
        return given.fields.get(str(term.position), missing)

    def _opaque(self, parts: Sequence[Term]) -> Value:
        for part in parts:
            self.evaluate(part)
        return UNKNOWN


def _any_shader_of(owner: Value, key: str) -> Value:
    """The value of `owner[key]` for an unknown key: any member, if all are shaders, and few."""
    values = [*owner.fields.values()] if isinstance(owner, Record) else []
    values = owner.values if isinstance(owner, Items) else values
    is_table = len(values) <= _MAX_SHADERS_IN_TABLE and all(map(holds_shader, values))
    return one_of(f"{key} of {len(values)}", values) if is_table else UNKNOWN


def _is_plain(value: Value) -> bool:
    """Whether a value is a constant without GLSL, which unread code may have reassigned."""
    return (
        value is None
        or isinstance(value, int | float)
        or (isinstance(value, Text) and not value.literals)
    )


def _condition(term: terms.Conditional, test: Value) -> tuple[str, bool]:
    """Returns the label of an undecided test, and whether the test negates that label."""
    if isinstance(test, Choice) and {truth(test.if_true), truth(test.if_false)} == {True, False}:
        return test.condition, not truth(test.if_true)
    if isinstance(term.test, terms.Operation) and term.test.operator == "not":
        return term.label.removeprefix("!").removeprefix("not "), True
    return term.label, False


_METHODS: dict[type, Callable[[Evaluator, Any], Value]] = {
    terms.Constant: lambda _, term: term.value,
    terms.Template: Evaluator._template,
    terms.Name: Evaluator._name,
    terms.Argument: Evaluator._argument,
    terms.Member: Evaluator._member,
    terms.Call: lambda self, term: self._externals.call(term),
    terms.Operation: Evaluator._operation,
    terms.Conditional: Evaluator._conditional,
    terms.ListOf: lambda self, term: self.items(term.items),
    terms.RecordOf: Evaluator._record_of,
    terms.Spread: lambda self, term: self._opaque([term.term]),
    terms.Function: Evaluator.closure,
    terms.ClassOf: Evaluator._class_of,
    terms.Import: lambda self, term: self._externals.imported(term, self.frame.scope),
    terms.Assign: Evaluator._assign,
    terms.Block: Evaluator._block,
    terms.FunctionWide: Evaluator._function_wide,
    terms.Return: Evaluator._return,
    terms.Loop: Evaluator._loop,
    terms.Opaque: lambda self, term: self._opaque(term.parts),
}
