"""Which modules a bundle has, and what each one requires and exports."""

import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, Severity, close_match
from glslpack.source.files import Inclusion, Source
from glslpack.source.glslify import Pragma, foreign_transforms, parse_pragma
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import TOKEN_OR_SPACE, is_name, is_number

MACRO = "GLSLIFY"
"""Defined as 1 in a shader that has one of glslify's pragmas."""
MAX_BINDING_TOKENS = 5_000

_USAGE = "write NAME = require(PATH), export(NAME) or import(PATH) after #pragma glslify:"


class Global(NamedTuple):
    """A name as it is seen at a module's top level. A name of None means the module's export."""

    module: "Module"
    name: str | None
    macro_owner: "Module | None" = None
    """The module whose macro of this name was in force where the name was written."""


@dataclass(eq=False)
class ConditionalAlias:
    """An alias that stands for one export or another, depending on an open condition."""

    alias: str
    first: "Substitution"
    others: dict[Inclusion, "Substitution"] = field(default_factory=dict)
    """For each later `require`, what the alias stands for from there on."""

    @property
    def substitutions(self) -> list["Substitution"]:
        return [self.first, *self.others.values()]


Term = Global | ConditionalAlias | str
Substitution = tuple[Term, ...]
"""What takes the place of a name: other names, and the text between them."""


@dataclass(eq=False)
class Module:
    """A scope of top-level names: the entry's, or a required file's with one set of bindings."""

    substitutions: dict[str, Substitution] = field(default_factory=dict)
    """The module's bindings, and its aliases for other modules' exports."""
    bound: tuple[str, ...] = ()
    """The names that are bindings."""
    export: str | None = None
    export_pragma: tuple[Inclusion, Directive] | None = None
    sources: set[Source] = field(default_factory=set)
    """The required file, and those that it has imported so far."""

    def substitution(self, expression: str, macro_owners: "MacroView") -> Substitution:
        """Converts an expression written in this module to an operand that another can hold."""
        tokens = TOKEN_OR_SPACE.findall(expression)
        substitution: list[Term] = []
        before = ""
        for token in tokens:
            if is_name(token) and before != ".":
                substitution += self.substitutions.get(token) or [
                    Global(self, token, macro_owners.get(token))
                ]
            else:
                substitution.append(token)
            before = token.strip() or before
        return ("(", *substitution, ")") if _has_operator(tokens) else tuple(substitution)


class MacroView(NamedTuple):
    """The owner of each macro at one place in a bundle."""

    history: Mapping[str, Sequence[tuple[int, Module | None]]]
    """For each name, the time of each change of its owner, with the new owner."""
    time: int

    def get(self, name: str) -> Module | None:
        """The module whose own macro the name is; None for a shared macro and any other name."""
        changes = self.history.get(name, ())
        count = bisect.bisect_right(changes, self.time, key=lambda change: change[0])
        return changes[count - 1][1] if count else None


def _has_operator(tokens: list[str]) -> bool:
    """Whether an operator stands outside all brackets."""
    depth = 0
    for token in tokens:
        depth += (token in "([") - (token in ")]")
        if not (
            depth or token.strip() in ("", ".", ")", "]") or is_name(token) or is_number(token)
        ):
            return True
    return False


def _follow(term: Global) -> Substitution | None:
    """What takes the place of an export, a binding or an alias. None for any other name."""
    module, name, _ = term
    if name is None:
        return (Global(module, module.export),) if module.export else ()
    return module.substitutions.get(name)


def flatten(substitution: Substitution) -> Substitution | None:
    """The terms with every export, binding and alias followed. None if that exceeds the limit."""
    done: list[Term] = []
    pending = list(reversed(substitution))
    for _ in range(4 * MAX_BINDING_TOKENS):
        if not pending:
            return tuple(done)
        term = pending.pop()
        if isinstance(term, Global) and (further := _follow(term)) is not None:
            pending += reversed(further)
        else:
            done.append(term)
    return None


class ModuleTable:
    """The modules of one expansion of an entry. Faults are added to `diagnostics`."""

    def __init__(self, resolver: IncludeResolver, diagnostics: list[Diagnostic]) -> None:
        self._resolver, self._diagnostics = resolver, diagnostics
        self.root = Module()
        """The entry's scope, which also holds every chunk that is pasted by `#include`."""
        self.instances: dict[object, Module] = {}
        self.conditional_aliases: list[ConditionalAlias] = []
        self.shared_aliases: set[str] = set()
        """The aliases in the chunks that modules include, which modules may use too."""
        self._owners: dict[Inclusion, Module] = {}
        self._packages: set[str | None] = set()
        self.manifests: dict[str, None] = {}
        """The paths at which a package.json was looked for, in order."""

    @property
    def is_used(self) -> bool:
        """Whether a pragma of glslify's has been met."""
        return bool(self._packages)

    def owner(self, inclusion: Inclusion) -> Module:
        return self._owners.get(inclusion, self.root)

    def read(self, directive: Directive, at: Inclusion, is_live: bool) -> Pragma | None:
        """Parses a `#pragma glslify`, and takes note of an export. None if it has no effect."""
        self._refuse_transforms(directive, at)
        if not is_live:
            return None
        if not (pragma := parse_pragma(directive)):
            message = "this is not a require, an export or an import; transforms are not supported"
            self._report(directive, at, "glslify", message, _USAGE)
        elif pragma.verb == "export":
            module = self.owner(at)
            module.export, module.export_pragma = pragma.subject, (at, directive)
        return pragma

    def enter(self, pragma: Pragma, inclusion: Inclusion, macros: MacroView, is_open: bool) -> bool:
        """Puts a required file in its own module, and an imported one in that of its importer.

        `is_open` says that the pragma stands under an open condition. Returns whether it adds to
        a `ConditionalAlias`. Raises GlslpackError.
        """
        at, directive = inclusion.parent, inclusion.via
        assert at and directive
        user = self._owners[inclusion] = self.owner(at)
        if pragma.verb != "require":
            user.sources.add(inclusion.source)
            return False
        bindings = {name: user.substitution(value, macros) for name, value in pragma.bindings}
        if name := next((n for n in bindings if len(bindings[n]) > MAX_BINDING_TOKENS), None):
            message = f"the value of '{name}' has grown to more than {MAX_BINDING_TOKENS:,} tokens"
            help = "keep the value in a constant or a function, and pass that on"
            raise GlslpackError(
                at.directive_diagnostic(directive, name, Code.LIMIT, message, help=help)
            )
        key = (inclusion.source.path, *bindings.items())
        module = self.instances.setdefault(key, Module(bindings, tuple(bindings)))
        self._owners[inclusion] = module
        module.sources.add(inclusion.source)
        if user is self.root and any(self.owner(outer) is not user for outer in at.ancestry()):
            self.shared_aliases.add(pragma.alias)
        export = (Global(module, None),)
        earlier = user.substitutions.get(pragma.alias, export)
        if not is_open or earlier == export:
            user.substitutions[pragma.alias] = export
            return False
        if not isinstance(conditional := earlier[0], ConditionalAlias):
            self.conditional_aliases.append(conditional := ConditionalAlias(pragma.alias, earlier))
        user.substitutions[pragma.alias], conditional.others[inclusion] = (conditional,), export
        return True

    def leave(self, pragma: Pragma, inclusion: Inclusion) -> None:
        """Reports a required file that has exported nothing, and each binding that it ignores."""
        at, directive, file = inclusion.parent, inclusion.via, inclusion.source.name
        assert at and directive
        if not (module := self.owner(inclusion)).export:
            help = f"end {file} with #pragma glslify: export(NAME), or #include it instead"
            self._report(directive, at, pragma.subject, f"{file} exports nothing", help)
        pieces = (piece for source in module.sources for piece in source.pieces if module.bound)
        names = frozenset().union(*(piece.names for piece in pieces))
        for name in (name for name in module.bound if name not in names):
            near = close_match(name, sorted(names))
            message = f"{file} has no '{name}', so this binding does nothing"
            help = f"did you mean {near}?" if near else "remove the binding"
            self._report(directive, at, name, message, help, "warning")

    def check_chunk(self, chunk: Inclusion) -> None:
        """Reports a module's `#define` that is meant for an included chunk, and has been bound."""
        for at in chunk.ancestry() if self.instances else ():
            bound = self.owner(at).bound
            for define in (d for d in at.source.directives if bound and d.name == "define"):
                name = define.subject
                if name in bound and any(name in piece.names for piece in chunk.source.pieces):
                    message = f"the binding of '{name}' cannot reach {chunk.source.name}"
                    help = "paste that file with #pragma glslify: import(PATH), and not #include"
                    self._report(define, at, name, message, help)

    def _refuse_transforms(self, directive: Directive, at: Inclusion) -> None:
        path, tried, *_ = self._resolver.find_manifest(at.source.path)
        self.manifests |= dict.fromkeys(tried)
        manifest = self._resolver.manifest(path) if path and path not in self._packages else {}
        if path and (names := foreign_transforms(manifest)):
            where = self._resolver.display(path)
            message = f"glslify's transforms are not supported, and {where} lists {names[0]}"
            help = f"write plain GLSL where {names[0]} was needed, and take it off that list"
            self._report(directive, at, "glslify", message, help)
        self._packages.add(path)

    def _report(
        self,
        pragma: Directive,
        at: Inclusion,
        part: str,
        message: str,
        help: str,
        severity: Severity = "error",
    ) -> None:
        self._diagnostics.append(
            at.directive_diagnostic(
                pragma, part, Code.GLSLIFY, message, help=help, severity=severity
            )
        )
