"""Renames the names of glslify's modules, so that each keeps its meaning in the bundle."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, close_match
from glslpack.link.bundle import MAX_BUNDLE_BYTES, Bundle, BundlePart, generated
from glslpack.link.modules.interface import with_one_interface
from glslpack.link.modules.macro_calls import NameSite
from glslpack.link.modules.macro_owners import MacroOwners
from glslpack.link.modules.symbols import ModuleSymbol, ModuleSymbols
from glslpack.link.modules.table import (
    ConditionalAlias,
    Global,
    Module,
    ModuleTable,
    Substitution,
    Term,
    flatten,
)
from glslpack.semantics.builtins import is_reserved
from glslpack.syntax.tokens import NAME, names_in

_KINDS = {
    "global": "a global",
    "macro": "a macro",
    "local": "a local",
    "substituted": "a binding or a required name",
    "member": "a member",
    "outer": "a uniform or built-in",
}


def with_module_names(
    bundle: Bundle, table: ModuleTable, owners: MacroOwners
) -> tuple[Bundle, list[Diagnostic]]:
    """The bundle with its clashing names numbered, and the errors in its modules' names."""
    try:
        symbols = ModuleSymbols(bundle, table, owners)
        renamer = _Renamer(bundle, table, symbols)
        names = {name for name, modules in symbols.interface.items() if len(modules) > 1}
        # The structs and constants that a shared uniform is declared with are shared too.
        while (shared := with_one_interface(renamer.renamed(), table, names)).twins:
            names |= renamer.merge(shared.twins)
    except GlslpackError as error:
        return bundle, list(error.diagnostics)
    return shared.bundle, [*_undeclared_exports(table, symbols), *renamer.faults, *shared.faults]


@dataclass(eq=False)
class _Group:
    """Symbols that must get the same name, because one name in the text can mean each of them."""

    spelling: str
    symbols: list[ModuleSymbol]
    users: set[Module]
    """The modules that declare the name, or in whose text it stands."""

    @property
    def is_fixed(self) -> bool:
        return bool(self.of_kind("member", "outer"))

    def of_kind(self, *kinds: str) -> list[ModuleSymbol]:
        return [symbol for symbol in self.symbols if symbol.kind in kinds]


class _Renamer:
    """Chooses which names get a number. Raises GlslpackError if a binding exceeds the limits."""

    def __init__(self, bundle: Bundle, table: ModuleTable, symbols: ModuleSymbols) -> None:
        self._bundle, self._table, self._symbols = bundle, table, symbols
        self.faults: list[Diagnostic] = []
        self._groups: dict[ModuleSymbol, _Group] = {}
        self._substitutions: dict[ModuleSymbol, Substitution] = {}
        """The bindings and aliases that are used, flattened."""
        self._taken = {name for part in bundle.parts for name in part.piece.names}
        self._counts: dict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))
        self._written: dict[str, str] = {}
        # A host's chunks declare names that are not known here.
        self._has_host_chunks = any(bundle.directives("include"))
        for site, meanings in symbols.meanings.items():
            self._join(site, *meanings)
        self._add_substituted_names()
        groups = dict.fromkeys(self._groups.values())
        self._namesakes: dict[str, list[_Group]] = defaultdict(list)
        for group in groups:
            self._namesakes[group.spelling].append(group)
        self._alias_macros = {
            conditional: self._new_name(conditional.alias)
            for conditional in table.conditional_aliases
        }
        for group in filter(self._clashes, groups):
            group.spelling = self._new_name(group.spelling)
        self._texts = self._substitution_texts()
        self._rename_hiding_locals()
        for site in symbols.substituted_declarations:
            if not NAME.fullmatch(
                text := self._texts[ModuleSymbol("substituted", site.name, site.module)]
            ):
                message = f"'{site.name}' is declared here, so it cannot be bound to {text}"
                help = f"remove this declaration, or make it a #define under #ifndef {site.name}"
                self.faults.append(self._fault(site, message, help))

    def merge(self, twins: Iterable[tuple[str, str]]) -> set[str]:
        """Renames the first name of each pair to the second. Returns the names that remain."""
        merged: dict[str, str] = {}

        def final(name: str) -> str:
            while name in merged:
                name = merged[name]
            return name

        for pair in twins:
            old, new = map(final, pair)
            merged |= {old: new} if old != new else {}
        for group in self._groups.values():
            group.spelling = final(group.spelling)
        self._texts = self._substitution_texts()
        return set(map(final, merged))

    def _substitution_texts(self) -> dict[ModuleSymbol, str]:
        """What is written in place of each binding and alias."""
        return {symbol: self._text(terms) for symbol, terms in self._substitutions.items()}

    def renamed(self) -> Bundle:
        edits: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
        size = 0
        for site, (symbol, *_) in self._symbols.meanings.items():
            text = (
                self._texts[symbol]
                if symbol.kind == "substituted"
                else self._groups[symbol].spelling
            )
            if text != site.name and not site.is_pasted:
                edits[site.part].append((site.start, site.start + len(site.name), text))
            if (size := size + len(text)) > MAX_BUNDLE_BYTES:
                message = f"bindings make the bundle larger than {MAX_BUNDLE_BYTES // 2**20} MiB"
                raise GlslpackError(self._fault(site, message, None, Code.LIMIT))
        bundle = self._with_alias_macros(self._bundle.edited(edits))
        return replace(bundle, written_names=self._written)

    def _group(self, symbol: ModuleSymbol) -> _Group:
        if symbol not in self._groups:
            self._groups[symbol] = _Group(
                symbol.name, [symbol], {symbol.module} if symbol.module else set()
            )
        return self._groups[symbol]

    def _join(self, site: NameSite, *meanings: ModuleSymbol) -> None:
        """Puts all that a name means in one group."""
        for substitution in (symbol for symbol in meanings if symbol.kind == "substituted"):
            self._add_substitution(site, substitution)
        others = [symbol for symbol in meanings if symbol.kind != "substituted"]
        if len(meanings) > 1 and len(others) < len(meanings):
            self._report_ambiguity(site, *meanings[:2])
        if not others:
            return
        group = self._group(others[0])
        group.users.add(site.module)
        for other in map(self._group, others[1:]):
            if other is not group:
                if (ours := group.of_kind("global")) and (theirs := other.of_kind("global")):
                    self._report_ambiguity(site, ours[0], theirs[0])
                group.symbols += other.symbols
                group.users |= other.users
                self._groups |= dict.fromkeys(other.symbols, group)

    def _add_substitution(self, site: NameSite, symbol: ModuleSymbol) -> None:
        if symbol.module and symbol not in self._substitutions:
            if (substitution := flatten(symbol.module.substitutions[symbol.name])) is None:
                message = f"'{symbol.name}' stands for itself, or for a value that is too long"
                help = "look for bindings that pass an export back to its own module"
                raise GlslpackError(self._fault(site, message, help, Code.LIMIT))
            self._substitutions[symbol] = substitution

    def _add_substituted_names(self) -> None:
        """Counts the names in bindings as names in the text."""
        chosen = (
            flatten(substitution) or ()
            for conditional in self._table.conditional_aliases
            for substitution in conditional.substitutions
        )
        for term in itertools.chain(*self._substitutions.values(), *chosen):
            if isinstance(term, Global):
                self._taken.add(term.name or "")
                self._group(self._symbols.resolve(term)).users.add(term.module)
            elif isinstance(term, str) and NAME.fullmatch(term):
                self._group(ModuleSymbol("member", term)).users.add(self._table.root)

    def _clashes(self, group: _Group) -> bool:
        """Whether a group needs a new name. In a clash, the one that no host sees gets it."""
        root, name = self._table.root, group.spelling
        owners = {symbol.module for symbol in group.of_kind("global", "macro") if symbol.module}
        shared = ModuleSymbol("macro", name)
        definers = self._symbols.definers.get(shared, set()) if shared in group.symbols else set()
        if group.is_fixed or not (homes := owners or definers):
            return False
        rivals = (g for g in self._namesakes[name] if g is not group and not g.users <= homes)
        if owners - {root} and group.of_kind("macro"):
            return any(rivals)
        if owners - {root}:  # A member and a global never meet.
            is_used = any(rival.of_kind("member") != rival.symbols for rival in rivals)
            return is_used or is_reserved(name) or self._has_host_chunks
        if self._symbols.interface.get(name, set()) - {root}:
            return True
        if definers and shared in self._symbols.over_members:
            return True
        if root in group.users:
            return any(rival.is_fixed and rival.of_kind("global") for rival in rivals)
        # What is left is a module's default, which keeps its name so that a host can set it.
        return any(ModuleSymbol("global", name, root) in rival.symbols for rival in rivals)

    def _rename_hiding_locals(self) -> None:
        """Renames the locals that would hide a substitution's name, or be taken for a macro."""
        brought: dict[Module | None, set[str]] = defaultdict(set)
        for symbol, substitution in self._substitutions.items():
            conditional_aliases = (
                term for term in substitution if isinstance(term, ConditionalAlias)
            )
            texts = [self._text(each) for c in conditional_aliases for each in c.substitutions]
            for module in self._symbols.substitution_users[symbol]:
                brought[module] |= names_in(" ".join([self._texts[symbol], *texts]))
        for module, declared in self._symbols.declared.items():
            others = (
                self._group(symbol) for name, symbol in declared.items() if symbol.name != name
            )
            brought[module].update(group.spelling for group in others)
        for local in [symbol for symbol in self._groups if symbol.kind == "local"]:
            group, macro = self._groups[local], ModuleSymbol("macro", local.name)
            is_hiding = group.spelling in brought[local.module]
            if len(group.of_kind("local")) == len(group.symbols):
                is_macro = self._symbols.definers.get(macro, set()) - {local.module}
                if is_hiding or (is_macro and self._groups[macro].spelling == group.spelling):
                    group.spelling = self._new_name(local.name)
            elif is_hiding:
                site = next(
                    s for s, meanings in self._symbols.meanings.items() if local in meanings
                )
                message = (
                    f"this '{local.name}' would hide the one that a binding or a require names"
                )
                self.faults.append(self._fault(site, message, "give the local another name"))

    def _new_name(self, name: str) -> str:
        """An unused, numbered name. It avoids `__`, `gl_` and `webgl_`, which GLSL reserves."""
        stem = re.sub(r"_+", "_", name).strip("_")
        stem = f"m{stem}" if re.match(r"(web)?gl(_|$)|\d|$", stem, re.IGNORECASE) else stem
        numbered = (f"{stem}_{number}" for number in self._counts[stem])
        self._taken.add(new := next(text for text in numbered if text not in self._taken))
        self._written[new] = name
        return new

    def _text(self, substitution: Substitution) -> str:
        def spelt(term: Term) -> str:
            if isinstance(term, Global):
                return self._group(self._symbols.resolve(term)).spelling
            return self._alias_macros[term] if isinstance(term, ConditionalAlias) else term

        return "".join(map(spelt, flatten(substitution) or ()))

    def _with_alias_macros(self, bundle: Bundle) -> Bundle:
        """Makes each alias that depends on a condition a macro, defined anew at each require."""
        top, later = "", {}
        for conditional, name in self._alias_macros.items():
            top += f"#define {name} {self._text(conditional.first)}\n"
            for inclusion, substitution in conditional.others.items():
                later[inclusion] = f"#undef {name}\n#define {name} {self._text(substitution)}\n"
        parts: list[BundlePart] = []
        for part in bundle.parts:
            is_mark = not part.piece.text and part.inclusion in later
            parts += generated(later[part.inclusion], part.inclusion) if is_mark else [part]
        return bundle.with_parts(parts).with_preamble(generated(top, bundle.entry))

    def _report_ambiguity(self, site: NameSite, first: ModuleSymbol, second: ModuleSymbol) -> None:
        one = _KINDS[first.kind]
        other = _KINDS[second.kind] if second.kind != first.kind else "another module's"
        message = (
            f"'{site.name}' is {one} in one branch or use of this code, and {other} in another"
        )
        self.faults.append(self._fault(site, message, "give one of them another name"))

    def _fault(
        self, site: NameSite, message: str, help: str | None, code: Code = Code.GLSLIFY
    ) -> Diagnostic:
        part = self._bundle.parts[site.part]
        span = part.span((site.start, site.start + len(site.name)))
        return part.inclusion.diagnostic(span, code, message, help=help)


def _undeclared_exports(table: ModuleTable, symbols: ModuleSymbols) -> Iterator[Diagnostic]:
    mentioned = {(site.module, site.name) for site in symbols.meanings}
    for module in table.instances.values():
        name = module.export
        if not (name and module.export_pragma) or (module, name) in mentioned:
            continue
        # A chunk that the module includes may declare it.
        if symbols.resolve(Global(module, name)).kind == "outer" and name not in symbols.interface:
            at, pragma = module.export_pragma
            near = close_match(name, symbols.declared[module])
            help = f"did you mean {near}?" if near else "export a top-level name of this file"
            message = f"'{name}' is exported, but is not declared"
            yield at.directive_diagnostic(pragma, name, Code.GLSLIFY, message, help=help)
