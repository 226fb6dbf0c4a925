"""Decides which module owns each macro at each place, while glslify's modules are pasted.

A module's own macro hides the entry's until the module ends. Any other macro is shared by all.
"""

from dataclasses import replace

from glslpack.link.bundle import GENERATED_PREFIX, BundlePart
from glslpack.link.modules.table import (
    ConditionalAlias,
    MacroView,
    Module,
    ModuleTable,
    Term,
    flatten,
)
from glslpack.source.files import Inclusion, Source
from glslpack.source.glslify import parse_pragma
from glslpack.source.graph import reachable
from glslpack.source.top_level import declared_in
from glslpack.syntax.branches import with_tests
from glslpack.syntax.conditions import DEFINED
from glslpack.syntax.macros import MacroLimitError
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import OffsetMap
from glslpack.syntax.outline import CONDITIONALS, Directive, OutlinePiece
from glslpack.syntax.preprocessor import Preprocessor, Unknown
from glslpack.syntax.tokens import NAME


class MacroOwners:
    """A record of which module owns each macro, made as one expansion of an entry goes on."""

    def __init__(self, table: ModuleTable) -> None:
        self._table = table
        self._history: dict[str, list[tuple[int, Module | None]]] = {}
        self.view = MacroView(self._history, 0)
        """The owners of macros at the present place."""
        self._times: dict[tuple[Inclusion, int], int] = {}
        self.defined: set[str] = set()
        """The macros so far, by their `unambiguous` names. A shared one's is its own name."""
        self._numbers: dict[Module, int] = {}
        self._hidden: dict[Module, dict[str, Module | None]] = {}
        """Each module's own macros so far, with the owner of the macro that each hides."""

    def meet(self, piece: OutlinePiece, at: Inclusion, is_live: bool) -> None:
        """Takes note of the next piece. It is not called until a module has been required."""
        if isinstance(piece, Directive):
            self._claim(piece, at, is_live)
        if self._history:
            self._times[at, piece.line] = self.view.time

    def view_at(self, part: BundlePart) -> MacroView:
        return MacroView(self._history, self._times.get((part.inclusion, part.piece.line), 0))

    def leave(self, inclusion: Inclusion) -> None:
        """Ends a required module. Those of its macros that hide no other stay in force."""
        module = self._table.owner(inclusion)
        users = {self._table.owner(outer) for outer in inclusion.ancestry()} - {module}
        for name, hidden in self._hidden.get(module, {}).items():
            if self.view.get(name) is module and (hidden in users or name in self.defined):
                self._set(name, hidden if hidden in users else None)

    def without_bound_tests(
        self, test: Directive, at: Inclusion
    ) -> tuple[OutlinePiece, OffsetMap | None]:
        """A condition with each test of a binding made true, and its map to the source."""
        part, bound = BundlePart(test, at), self._table.owner(at).bound
        if test.name in ("ifdef", "ifndef") and test.subject in bound:
            end = test.extent_of(test.subject)[1]
            part = part.edited([(test.extent[0], end, f"#if {int(test.name == 'ifdef')}")])
        elif tests := [m for m in DEFINED.finditer(test.masked) if (m[1] or m[2]) in bound]:
            part = part.edited((*match.span(), " 1") for match in tests)
        return part.piece, part.origins

    def is_bound(self, directive: Directive, at: Inclusion) -> bool:
        """Whether this is the `#define` or `#undef` of a name that a binding has taken over."""
        sets_macro = directive.name in ("define", "undef")
        return sets_macro and directive.subject in self._table.owner(at).bound

    def unambiguous(self, directive: Directive, at: Inclusion) -> Directive:
        """The directive with its bindings in place, and a unique name for each module's macro."""
        module, macro = self._table.owner(at), directive.macro
        # A macro's body may name one that the module defines further down.
        later = _unconditional_macros(at.source) if macro and module is not self._table.root else ()

        def spelt(name: str) -> str:
            if macro and name in (macro.parameters or ()):
                return name
            if name in module.substitutions:
                return "".join(map(self._term_text, flatten(module.substitutions[name]) or ()))
            return self._unique(name, module if name in later else self.view.get(name))

        argument = NAME.sub(lambda name: spelt(name[0]), directive.argument)
        guard = directive.guard and spelt(directive.guard)
        return replace(directive, argument=argument, guard=guard)

    def _term_text(self, term: Term) -> str:
        if isinstance(term, ConditionalAlias):
            return f"{GENERATED_PREFIX}ALIAS"  # Nothing defines it, so the condition stays open.
        if isinstance(term, str):
            return term
        is_own = term.name in self._hidden.get(term.module, ())
        return self._unique(term.name or "", term.module if is_own else term.macro_owner)

    def _unique(self, name: str, owner: Module | None) -> str:
        if owner is None:
            return name
        return f"{GENERATED_PREFIX}{self._numbers.setdefault(owner, len(self._numbers))}_{name}"

    def _claim(self, directive: Directive, at: Inclusion, is_live: bool) -> None:
        """Makes the current module the owner of those macros in a directive that belong to it."""
        module = self._table.owner(at)
        is_test = directive.name in CONDITIONALS
        if not (is_test or (is_live and directive.name in ("define", "undef"))):
            return
        for name in sorted(directive.names) if is_test else [directive.subject]:
            if (self.view.get(name) or self._table.root) is module or name in module.substitutions:
                continue
            if module is self._table.root:
                if name in _unconditional_macros(at.source):
                    self._set(name, None)
            elif name in self._hidden.get(module, ()) or self._is_own(name, at):
                self._hidden.setdefault(module, {})[name] = self.view.get(name)
                self._set(name, module)

    def _is_own(self, name: str, at: Inclusion) -> bool:
        if name in _unconditional_macros(at.source):
            return True
        # A default that depends on the module's own names would be wrong for any other module.
        body = _macro_sources(at.source).get(name, ())
        module = self._table.owner(at)
        own = (module.bound, self._hidden.get(module, ()), *map(_private_names, module.sources))
        if not any(word in names for word in body for names in own):
            return False
        users = {self._table.owner(outer) for outer in at.ancestry()}
        return name not in self.defined and self.view.get(name) not in users

    def _set(self, name: str, owner: Module | None) -> None:
        self.view = MacroView(self._history, self.view.time + 1)
        self._history.setdefault(name, []).append((self.view.time, owner))


@memo(maxsize=1024)
def _unconditional_macros(source: Source) -> frozenset[str]:
    """The macros that a file defines whatever is defined above it. Its guard is one of them."""
    preprocessor = Preprocessor(lambda _: True)
    tested: set[str] = set()
    defined: set[str] = set()
    for directive in source.directives:
        if directive.name in CONDITIONALS:
            tested |= directive.names - {directive.guard}
        elif directive.name == "define" and directive.subject not in tested:
            defined.add(directive.subject)
        try:
            preprocessor.feed(directive)
        except MacroLimitError:
            return frozenset()  # Pasting the file reports it.
    return frozenset(n for n in defined if preprocessor.state(n) is not Unknown.MAYBE_DEFINED)


@memo(maxsize=1024)
def _macro_sources(source: Source) -> dict[str, set[str]]:
    """For each macro of a file, the names on which its value depends, also through others."""
    uses: dict[str, set[str]] = {}
    for piece, tests in with_tests(source.directives):
        if isinstance(piece, Directive) and (macro := piece.macro):
            names = uses.setdefault(macro.name, set())
            names.update(macro.free_tokens)
            names.update(*(test.names for test, _ in tests if not test.guard))
    return {name: reachable([name], lambda used: uses.get(used, ())) - {name} for name in uses}


@memo(maxsize=1024)
def _private_names(source: Source) -> frozenset[str]:
    """The top-level names that a module's file declares, defines or gives to an export."""
    declared = (top.name for top in declared_in(source) if top.kind != "macro")
    aliases = (pragma.alias for pragma in map(parse_pragma, source.directives) if pragma)
    return _unconditional_macros(source).union(declared, aliases)
