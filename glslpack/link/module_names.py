"""Renames the top-level names of glslify's modules, so that none clashes with another."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, close_match
from glslpack.link.bundle import Bundle
from glslpack.link.modules import Global, Link, Module, ModuleTable
from glslpack.semantics.builtins import is_reserved, version_has_function
from glslpack.syntax.language import ES_100
from glslpack.syntax.outline import Directive
from glslpack.syntax.scopes import NameToken, names_by_scope
from glslpack.syntax.tokens import NAME


def with_module_names(bundle: Bundle, table: ModuleTable) -> tuple[Bundle, list[Diagnostic]]:
    """The bundle with each name as it must be spelt, and an error for each undeclared export."""
    if not table.instances:
        return bundle, []
    names = _Names(bundle, table)
    edits: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
    for module, tokens in names.occurrences.items():
        for part, token in tokens:
            if (new := names.spelling(module, token)) != token.name:
                edits[part].append((*token.extent, new))
    written = {new: old.name for old, new in names.renamed.items() if old.name}
    return replace(bundle.edited(edits), written_names=written), list(names.undeclared_exports())


class _Names:
    """What each name in a bundle stands for, and which of them get a new spelling."""

    def __init__(self, bundle: Bundle, table: ModuleTable) -> None:
        self._bundle, self._root = bundle, table.root
        self.occurrences = _occurrences_by_module(bundle, table)
        self.renamed: dict[Global, str] = {}
        self._taken = {name for part in bundle.parts for name in part.piece.names}
        self._declared: dict[Global, str] = {}
        self._declarers: dict[str, list[Module]] = defaultdict(list)
        # For each name, the modules that have it as a local, and those that have it at all.
        self._hiders: dict[str, set[Module]] = defaultdict(set)
        self._users: dict[str, set[Module]] = defaultdict(set)
        self._tested: set[Global] = set()
        self._settings: set[Global] = set()
        """The macros that a module tests before it defines them, and so shares with the others."""
        self._new_settings: dict[str, str] = {}
        # A host's chunks declare names that are not known here.
        self._has_host_chunks = any(bundle.directives("include"))
        for module, tokens in self.occurrences.items():
            for _, token in tokens:
                self._note(module, token)
        for symbol in self._declared:
            if symbol.module is not self._root and self._clashes(symbol):
                self._rename(symbol)
        # A local must not capture a name that a binding brings in.
        self._locals: dict[Global, str] = {}
        for module in self.occurrences:
            brought = NAME.findall(" ".join(map(self._text, module.links.values())))
            for name in dict.fromkeys(n for n in brought if module in self._hiders[n]):
                self._locals[Global(module, name)] = self._new_name(name)

    def spelling(self, module: Module, at: NameToken) -> str:
        symbol = Global(module, at.name)
        if at.scope == "global":
            text = self._text((symbol,))
            return text if re.fullmatch(r"[\w.]+", text) else f"({text})"
        if at.scope == "condition" and self._declared.get(symbol) == "macro":
            return self.renamed.get(symbol, at.name)
        return self._locals.get(symbol, at.name) if at.scope == "local" else at.name

    def undeclared_exports(self) -> Iterator[Diagnostic]:
        for module, tokens in self.occurrences.items():
            name = module.export
            if module is self._root or not (name and module.export_pragma):
                continue
            # A macro or a chunk may declare it, out of this module's sight.
            if not (name in module.links or self._declarers[name] or module in self._users[name]):
                at, pragma = module.export_pragma
                near = close_match(name, {token.name for _, token in tokens if token.declares})
                help = f"did you mean {near}?" if near else "export a top-level name of this file"
                message = f"'{name}' is exported, but is not declared"
                yield at.directive_diagnostic(pragma, name, Code.GLSLIFY, message, help=help)

    def _note(self, module: Module, at: NameToken) -> None:
        symbol, is_linked = Global(module, at.name), at.name in module.links
        if at.scope == "local":
            self._hiders[at.name].add(module)
        if at.scope == "condition":
            self._tested.add(symbol)
        elif at.scope != "global" or not is_linked:
            self._users[at.name].add(module)
        if symbol not in self._declared and at.declares == "macro" and symbol in self._tested:
            self._settings.add(symbol)
        if at.declares == "macro" or (
            at.scope == "global" and at.declares not in ("", "block") and not is_linked
        ):
            self._declared.setdefault(symbol, "interface" if at.is_interface else at.declares)
            self._declarers[at.name].append(module)

    def _clashes(self, symbol: Global) -> bool:
        module, name = symbol.module, symbol.name or ""
        kinds = {other: self._declared[Global(other, name)] for other in self._declarers[name]}
        kind = kinds.pop(module)
        if kind == "interface":  # The host knows it by name, so the first declarer keeps the name.
            earlier = self._declarers[name][: self._declarers[name].index(module)]
            return "macro" in kinds.values() or any(
                other is self._root or kinds[other] == kind for other in earlier
            )
        if symbol in self._settings:
            return kinds.get(self._root) != "macro" and bool({*kinds.values()} - {"macro"})
        if kind == "macro":  # The entry's conditions were decided with this macro visible.
            is_hidden = bool(self._hiders[name] - {module})
            return Global(self._root, name) not in self._tested and (bool(kinds) or is_hidden)
        version = self._bundle.version
        if version_has_function(ES_100 if version.es else version, name):
            return False  # An overload, whose calls cannot be told from the built-in's.
        return bool(self._users[name] - {module}) or is_reserved(name) or self._has_host_chunks

    def _rename(self, symbol: Global) -> None:
        name = symbol.name or ""
        if symbol not in self._settings:
            self.renamed[symbol] = self._new_name(name)
            return
        if name not in self._new_settings:
            self._new_settings[name] = self._new_name(name)
        self.renamed[symbol] = self._new_settings[name]

    def _new_name(self, name: str) -> str:
        """An unused, numbered name. It avoids `__`, `gl_` and `webgl_`, which GLSL reserves."""
        stem = re.sub(r"_+", "_", name).strip("_")
        stem = f"m{stem}" if re.match(r"(web)?gl(_|$)|\d|$", stem, re.IGNORECASE) else stem
        numbered = (f"{stem}_{number}" for number in itertools.count(1))
        self._taken.add(new := next(text for text in numbered if text not in self._taken))
        return new

    def _text(self, link: Link, seen: frozenset[Global] = frozenset()) -> str:
        """A link's spelling. Bindings may lead in a circle, which ends at a name `seen` before."""
        words = []
        for term in link:
            if isinstance(term, str):
                words.append(term)
            elif term not in seen and (further := self._follow(term)):
                words.append(self._text(further, seen | {term}))
            else:
                words.append(self.renamed.get(term, term.name or ""))
        return "".join(words)

    def _follow(self, symbol: Global) -> Link | None:
        module, name = symbol
        if name is None:
            return (Global(module, module.export),) if module.export else None
        if name in module.links and symbol not in self._declared:
            return module.links[name]
        if name == module.export and module.stands_in_for:
            return module.stands_in_for
        is_free = symbol not in self._declared and module is not self._root
        return (Global(self._root, name),) if is_free else None


def _occurrences_by_module(
    bundle: Bundle, table: ModuleTable
) -> dict[Module, list[tuple[int, NameToken]]]:
    """The name tokens of each module, as (index of the bundle part, token)."""
    indexes: dict[Module, list[int]] = {m: [] for m in (table.root, *table.instances.values())}
    for index, part in enumerate(bundle.parts):
        if not part.is_generated and (part.is_live or isinstance(part.piece, Directive)):
            indexes[table.owner(part.inclusion)].append(index)
    return {
        module: [
            (places[piece], token)
            for piece, token in names_by_scope([bundle.parts[index].piece for index in places])
        ]
        for module, places in indexes.items()
    }
