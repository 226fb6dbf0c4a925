"""Chooses short names, and reuses them from function to function so that gzip finds repeats."""

import bisect
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field

from glslpack.semantics.builtins import is_reserved
from glslpack.semantics.types import is_swizzle
from glslpack.syntax import tree

# By how common they are in GLSL. One order for all shaders spells a shared chunk alike in each.
_LETTERS = "eotrinacvslfmugpxdhbyzwkjq"
_LETTERS += _LETTERS.upper()
# How many of the commonest letters the globals leave to the locals for as long as they can.
_FOR_LOCALS = 10
LETTERS_FOR_GLOBALS = len(_LETTERS) // 2 - _FOR_LOCALS


class ShortNames:
    """All usable names, shortest first, and within one length by how common their letters are."""

    def __init__(self, taken: Set[str], *, allows_capitals: bool) -> None:
        """Without `allows_capitals`, no name is all in capitals, as macros usually are."""
        self._allows_capitals = allows_capitals
        self._taken = set(taken)
        self._names: list[str] = []
        self._more = self._generate()

    def _generate(self) -> Iterator[str]:
        for length in itertools.count(1):
            for letters in itertools.product(_LETTERS, repeat=length):
                name = "".join(letters)
                if not is_reserved(name) and (self._allows_capitals or not name.isupper()):
                    yield name

    def starting_at(self, start: int = 0) -> Iterator[tuple[int, str]]:
        for index in itertools.count(start):
            if index == len(self._names):
                self._names.append(next(self._more))
            if self._names[index] not in self._taken:
                yield index, self._names[index]

    def without(self, others: Set[str]) -> Iterator[str]:
        return (name for _, name in self.starting_at() if name not in others)

    def for_globals(self, tokens: Sequence[str], exclusive: Set[str]) -> dict[str, str]:
        """Names the globals in the order of `tokens`."""
        names = self.without(set())
        first = list(itertools.islice(names, len(_LETTERS)))
        letters = [name for name in first if len(name) == 1]
        supply = itertools.chain(
            letters[_FOR_LOCALS:], letters[_FOR_LOCALS - 1 :: -1], first[len(letters) :], names
        )
        chosen: dict[str, str] = {}
        for token in tokens:
            # As a macro, a name such as "x" would rewrite swizzles.
            is_exclusive = token in exclusive
            chosen[token] = next(n for n in supply if not (is_exclusive and is_swizzle(n)))
        self._taken.update(chosen[token] for token in tokens if token in exclusive)
        return chosen


@dataclass(eq=False)
class _Scope:
    end: int = 0
    taken: set[str] = field(default_factory=set)
    first_free: int = 0


@dataclass
class _Local:
    name: str
    start: int
    scope: _Scope


class LocalRenamer:
    """Gives each local of a function the first name that hides nothing used in its scope."""

    def __init__(self, function: tree.Function) -> None:
        self._clock = 0
        """Counts the nodes in source order. Scopes and uses are measured by it."""
        self._uses: dict[str, list[int]] = {}
        self._locals: list[_Local] = []
        # To see if an `else` follows, browsers and glslang read the name after a loop while its
        # variables are still in scope, and bind it to them.
        self._closing: list[_Scope] = []
        self._enter([function.type, *function.parameters], function.body)

    def choose(
        self, short_names: ShortNames, of_globals: Mapping[str, str], avoided: Set[str]
    ) -> dict[str, str]:
        """The short name of each local, given those of the globals."""
        holders = {of_globals[name]: [name] for name in self._uses if name in of_globals}
        chosen: dict[str, str] = {}
        for local in self._locals:
            scope = local.scope
            for index, name in short_names.starting_at(scope.first_free):
                if (
                    name not in scope.taken
                    and name not in avoided
                    and not self._is_used(holders.get(name, ()), local)
                ):
                    break
                # Far down the list, a name that was refused once is not worth asking about again.
                if index > len(_LETTERS):
                    scope.first_free = index
            chosen[local.name] = name
            scope.taken.add(name)
            holders.setdefault(name, []).append(local.name)
        return chosen

    def _is_used(self, holders: Iterable[str], local: _Local) -> bool:
        for holder in holders:
            times = self._uses.get(holder, [])
            index = bisect.bisect_left(times, local.start)
            if index < len(times) and times[index] <= local.scope.end:
                return True
        return False

    def _enter(self, head: Sequence[tree.Node], body: tree.Node | None) -> _Scope:
        """Visits a new scope. Parameters and loop variables share it with the body's variables."""
        scope = _Scope()
        for node in (*head, *(body.statements if isinstance(body, tree.Block) else [body])):
            if node is not None:
                self._visit(node, scope)
        scope.end = self._clock
        return scope

    def _visit(self, node: tree.Node, scope: _Scope) -> None:
        self._clock += 1
        if isinstance(node, tree.Name | tree.Call | tree.OpaqueToken):
            name = node.text if isinstance(node, tree.OpaqueToken) else node.name
            self._uses.setdefault(name, []).append(self._clock)
            while self._closing:
                self._closing.pop().end = self._clock
        elif isinstance(node, tree.Declarator):
            # The scope starts before the initialiser, because old drivers disagree about it.
            self._locals.append(_Local(node.name, self._clock, scope))
        if isinstance(node, tree.Block):
            self._enter([], node)
        elif isinstance(node, tree.For | tree.While):
            self._closing.append(self._enter(tree.children(node)[:-1], node.body))
        elif isinstance(node, tree.OpenBranches):
            for statement in (s for branch in node.branches for s in branch.statements):
                self._visit(statement, scope)
        elif node.CHILDREN:
            for child in tree.children(node):
                self._visit(child, scope)
