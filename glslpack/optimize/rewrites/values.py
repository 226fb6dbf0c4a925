"""Inlines the values of locals and of global constants, and drops values that nothing reads."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.editing import (
    as_assignment,
    is_copyable,
    movable_value,
    size,
    sole_declarator,
    swap,
)
from glslpack.optimize.placeholders import is_placeholder
from glslpack.optimize.references import References
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.constants import is_constant
from glslpack.semantics.effects import (
    Effects,
    evaluated_before,
    is_conditional,
    is_repeated,
    is_written,
)
from glslpack.syntax import tree
from glslpack.syntax.operators import PREFIX
from glslpack.syntax.paths import Path
from glslpack.syntax.printer import precedence

# How many statements ahead a value is followed. It keeps the time linear in very long functions.
_REACH = 100
# In bytes: more than ",x=" in a declaration that is there anyway, and less than "float x=;".
_COST_OF_A_VARIABLE = 7
_NOTHING = tree.Evaluate(None)


def inline_values(block: tree.Block, function: tree.Function, context: PassContext) -> bool:
    """Inlines the locals of one block, and returns whether anything changed."""
    return _Inliner(block, function, context).run()


def is_cheap(value: tree.Expression, context: PassContext) -> bool:
    """Whether evaluating a value again costs the GPU nothing."""
    while isinstance(value, tree.Field):
        value = value.base
    return isinstance(value, tree.Name) or is_constant(value, context.analysis)


def _is_worth_copying(value: tree.Expression, count: int, context: PassContext) -> bool:
    """Whether `count` copies of a value beat a variable that holds it."""
    if count <= 1:
        return True
    if not is_cheap(value, context):
        return False
    length = size(value)
    return count * (length - 1 + (precedence(value) < PREFIX)) <= length + _COST_OF_A_VARIABLE


def _definition(
    statement: tree.Node, context: PassContext
) -> tuple[Symbol, tree.Expression | None] | None:
    """The local variable that a statement declares or wholly assigns, and its new value."""
    if (declarator := sole_declarator(statement)) and (symbol := context.symbol_of(declarator)):
        return symbol, movable_value(declarator)
    match as_assignment(statement):
        case tree.Assign(operator="=", target=tree.Name() as target) as node:
            symbol = context.symbol_of(target)
            return (symbol, node.value) if symbol and not symbol.is_global else None
    return None


class _Inliner:
    """Moves each local's value to the statements of its block that read it. Tables go by index."""

    def __init__(self, block: tree.Block, function: tree.Function, context: PassContext) -> None:
        self._block, self._context = block, context
        self._statements = block.statements
        self._definitions = [_definition(statement, context) for statement in block.statements]
        self._of_values: dict[int, Effects] = {}
        """For a statement that gives a local a value, the effects of that value alone."""
        self._effects = [self._effects_at(index) for index in range(len(block.statements))]
        self._last_mention: dict[object, int] = {}
        for index, effects in enumerate(self._effects):
            self._last_mention.update(dict.fromkeys([*effects.reads, *effects.writes], index))
        self._outputs = {p for p in context.function_symbol(function).parameters if p.is_output}
        last = block.statements[-1] if block.statements else None
        self._ends_function = block is function.body or getattr(last, "keyword", "") == "return"
        self._leftovers: dict[int, tree.Node] = {}
        """The values that nothing reads, but whose effects must still happen."""
        self._own = {
            context.symbol_of(d) for node in block.statements if (d := sole_declarator(node))
        }

    def _effects_at(self, index: int) -> Effects:
        statement, effects = self._statements[index], self._context.effects
        symbol, value = self._definitions[index] or (None, None)
        if not (symbol and value):
            return effects(statement)
        self._of_values[index] = effects(value)
        if not is_copyable(symbol.type):  # An array's size may read a constant.
            return effects(statement)
        whole = Effects(writes=set() if sole_declarator(statement) else {symbol})
        whole.add(self._of_values[index])
        return whole

    def run(self) -> bool:
        changed = False
        for index in range(len(self._statements)):
            if definition := self._definitions[index]:
                symbol = definition[0]
                if value := self._assigned(index, symbol):
                    changed |= self._inline(index, symbol, value)
                changed |= self._sink_declaration(index, symbol)
        self._block.statements = [
            node
            for index, statement in enumerate(self._statements)
            for node in (self._leftovers.get(index, _NOTHING), statement)
            if node is not _NOTHING
        ]
        return changed

    def _clear(self, index: int) -> None:
        self._statements[index], self._effects[index] = _NOTHING, Effects()

    def _assigned(self, index: int, symbol: Symbol) -> tree.Expression | None:
        """The value that a statement gives to the whole of a variable."""
        definition = _definition(self._statements[index], self._context)
        return definition[1] if definition and definition[0] is symbol else None

    def _readers(self, index: int, symbol: Symbol) -> list[int] | None:
        """The statements that read the value set at `index`; None if other code may read it too."""
        readers = []
        last = self._last_mention.get(symbol, index)
        is_own = symbol in self._own
        is_final = is_own or (self._ends_function and symbol not in self._outputs)
        harmless_jumps = {"discard"} if symbol in self._outputs else {"discard", "return"}
        for later in range(index + 1, (last + 1) if is_own else len(self._statements)):
            effects = self._effects[later]
            if later > index + _REACH:
                return None
            if symbol in effects.reads:
                readers.append(later)
            if symbol in effects.writes:
                new = self._assigned(later, symbol)
                is_replaced = new and symbol not in self._of_values[later].writes
                return readers if is_replaced else None
            if not (is_own or effects.jumps <= harmless_jumps):
                return None
        return readers if is_final else None

    def _inline(self, index: int, symbol: Symbol, value: tree.Expression) -> bool:
        if (readers := self._readers(index, symbol)) is None:
            return False
        effects = self._of_values[index]
        count = sum(self._effects[at].reads[symbol] for at in readers)
        if count and (not is_copyable(symbol.type) or symbol in effects.writes):
            return False
        if not _is_worth_copying(value, count, self._context):
            return False
        uses = [(at, path) for at in readers for path in self._reads_in(at, symbol)]
        if not all(self._can_move(index, symbol, value, effects, *use) for use in uses):
            return False
        for reader, path in uses:
            swap(path[-2], path[-1], self._context.clone(value) if count > 1 else value)
            self._context.mark_changed(path)
            for own in self._all_effects(reader):
                own.reads.pop(symbol, None)
        for reader, _ in uses:
            for own in self._all_effects(reader):
                own.add(effects)
            for place in (*effects.reads, *effects.writes):
                self._last_mention[place] = max(self._last_mention.get(place, 0), reader)
        self._remove_value(index, symbol, None if count or effects.is_pure else value)
        return True

    def _all_effects(self, index: int) -> list[Effects]:
        return [self._effects[index], *filter(None, [self._of_values.get(index)])]

    def _reads_in(self, index: int, symbol: Symbol) -> list[Path]:
        paths = self._context.mentions(self._statements[index], symbol)
        return [path for path in paths if getattr(path[-2], "target", None) is not path[-1]]

    def _can_move(
        self,
        index: int,
        symbol: Symbol,
        value: tree.Expression,
        effects: Effects,
        reader: int,
        path: Path,
    ) -> bool:
        context = self._context
        if is_repeated(path):
            if not is_cheap(value, context) or effects.conflicts_with(self._effects[reader]):
                return False
        elif is_conditional(path) and (not effects.is_pure or effects.uses_derivatives):
            return False
        if any(effects.conflicts_with(other) for other in self._effects[index + 1 : reader]):
            return False
        if effects.conflicts_with(self._effects[reader]) and effects.conflicts_with(
            context.effects(*evaluated_before(path))
        ):
            return False
        return context.can_substitute(value, symbol, path)

    def _remove_value(
        self, index: int, symbol: Symbol, still_to_run: tree.Expression | None
    ) -> None:
        if still_to_run:
            self._leftovers[index] = tree.Evaluate(still_to_run)
        declarator = sole_declarator(self._statements[index])
        later = self._effects[index + 1 : index + _REACH + 1]
        if declarator and any(symbol in effects.writes for effects in later):
            declarator.value = None
        else:
            self._clear(index)

    def _sink_declaration(self, index: int, symbol: Symbol) -> bool:
        """Turns `float x; ...; x = a;` into `...; float x = a;`."""
        statement = self._statements[index]
        declarator = sole_declarator(statement)
        if not declarator or declarator.value:
            return False
        last = self._last_mention.get(symbol, index)
        for later in range(index + 1, min(last, index + _REACH) + 1):
            if not self._effects[later].touches(symbol):
                continue
            new = self._assigned(later, symbol) if is_copyable(symbol.type) else None
            if not new or self._of_values[later].touches(symbol):
                return False
            declarator.value = new
            self._statements[later] = statement
            self._effects[later].writes.discard(symbol)
            break
        else:
            if last > index + _REACH:
                return False
        self._clear(index)
        return True


def inline_constants(context: PassContext, references: References) -> list[tree.Node]:
    """Inlines the constants that are worth it, and returns the declarations that changed."""
    changed = []
    for part, node in context.nodes():
        declarator = sole_declarator(node)
        if part.condition or not (declarator and is_placeholder(declarator.name)):
            continue
        symbol, value = context.symbol_of(declarator), movable_value(declarator)
        if not (symbol and value and is_copyable(symbol.type)):
            continue
        if not is_constant(value, context.analysis):
            continue
        uses = references.to(symbol)
        if not _is_worth_copying(value, len(uses), context):
            continue
        paths = [references.path(use) for use in uses]
        if any(
            is_written(path, context.analysis) or not context.can_substitute(value, symbol, path)
            for path in paths
        ):
            continue
        for path in paths:
            references.replace(path[-1], context.clone(value))
            context.mark_changed(path)
            changed.append(path[0])
        references.remove(node)
    return changed
