"""The variables of a module, a function or a block."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.application.terms import Import, Module
from glslpack.application.values import Value

_ASSIGNMENT = r"[-+*/%|&?]{0,2}=(?![=>])|\+\+|--"
_ASSIGNED = re.compile(rf"(\.|\b(?:const|let|var)\s+)?\b(\w++)\s*+(?:{_ASSIGNMENT})")


class Assignments(NamedTuple):
    """The variables and members that some code assigns to, found in its text without running it."""

    variables: frozenset[str]
    members: Counter[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Assignments":
        found = [match.groups("") for text in texts for match in _ASSIGNED.finditer(text)]
        variables = frozenset(name for before, name in found if not before)
        return cls(variables, Counter(name for before, name in found if before == "."))


@dataclass(eq=False)
class Scope:
    """Variables, inside those of `parent`. An import is resolved when it is first read."""

    module: Module
    parent: "Scope | None" = None
    depth: int = 0
    """The number of undecided conditions around the code that opened it."""
    is_function: bool = True
    variables: "dict[str, Value | Import]" = field(default_factory=dict)
    page: Module | None = None
    """For a module, the page that loads it."""
    globals: "Scope | None" = None
    """For a module, the variables of that page's classic scripts."""

    def inner(self, depth: int, *, is_function: bool) -> "Scope":
        return Scope(self.module, self, depth, is_function, page=self.page)

    def chain(self) -> Iterator["Scope"]:
        """This scope, its parent, and so on up to the module."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def find(self, name: str) -> "Scope | None":
        """The nearest scope that has a variable."""
        scope: Scope | None = self
        while scope and name not in scope.variables:
            scope = scope.parent or scope.globals
        return scope

    @property
    def function(self) -> "Scope":
        """The scope of the function or the module that this one is in."""
        return next(scope for scope in self.chain() if scope.is_function)
