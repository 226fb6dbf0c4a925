"""Finds what each name means in a bundle with modules: in every branch, and at each macro's use."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glslpack.diagnostics import Code, GlslpackError
from glslpack.link.branches import Branches, are_exclusive, implies
from glslpack.link.bundle import Bundle, BundlePart
from glslpack.link.modules.macro_calls import CallExpander, Expanded, MacroBody, NameSite, Word
from glslpack.link.modules.macro_owners import MacroOwners
from glslpack.link.modules.table import Global, MacroView, Module, ModuleTable, flatten
from glslpack.semantics.builtins import version_has_function
from glslpack.syntax.language import ES_100
from glslpack.syntax.macros import MacroLimitError
from glslpack.syntax.outline import CONDITIONALS, CodeLines, Directive
from glslpack.syntax.qualifiers import INTERFACE_STORAGE
from glslpack.syntax.scopes import NameToken, Scanner, declared_names
from glslpack.syntax.tokens import TOKEN, is_name


class ModuleSymbol(NamedTuple):
    """Something that a name can mean. The kinds are:

    "global" and "macro" belong to `module`, which is None for a shared macro. "local" stands for
    all of a module's locals of that name. "substituted" is a binding or an alias. "member" and
    "outer" (a uniform, an input, an output, a built-in or a name of the host's) are never renamed.
    """

    kind: str
    name: str
    module: Module | None = None


class _Define(NamedTuple):
    """A `#define` that may be in force."""

    definition: MacroBody
    module: Module
    branches: Branches


class ModuleSymbols:
    """The meanings of a bundle's names. Raises GlslpackError if its macros exceed the limit."""

    def __init__(self, bundle: Bundle, table: ModuleTable, owners: MacroOwners) -> None:
        self.meanings: dict[NameSite, dict[ModuleSymbol, None]] = defaultdict(dict)
        """Everything that each name means somewhere."""
        self.substitution_users: dict[ModuleSymbol, set[Module]] = defaultdict(set)
        """For each substitution, the modules in whose code it ends up."""
        self.interface: dict[str, set[Module]] = defaultdict(set)
        """The modules that declare each uniform, input, output or block."""
        self.definers: dict[ModuleSymbol, set[Module]] = {}
        """The modules that define each macro."""
        self.declared: dict[Module, dict[str, ModuleSymbol]] = defaultdict(dict)
        """The names that each module's code declares at the top level."""
        self.over_members: set[ModuleSymbol] = set()
        """The shared macros that are in force where a member of their name is declared."""
        self.substituted_declarations: list[NameSite] = []
        """The places where a binding or an alias is declared."""
        self._table, self._root = table, table.root
        self._version = ES_100 if bundle.version.es else bundle.version
        self._scanner, self._expander = Scanner(), CallExpander(self._candidates)
        self._defines: dict[ModuleSymbol, list[_Define]] = {}
        self._in_bodies: dict[NameSite, Global | ModuleSymbol] = {}
        """The names in macros' bodies, each with what it means where the macro is defined."""
        self._self_references: set[NameSite] = set()
        self._instances: dict[tuple[str, str], ModuleSymbol] = {}
        """The instance of each block, by the block's storage and name."""
        self._storage = ""
        self._block: list[NameSite] = []
        """The name and the members of the block that is being read."""
        self._branches: Branches = ()
        self._view = MacroView({}, 0)
        self._user = self._root
        """The module whose declaration is being read."""
        self._in_code: dict[Module, set[str]] = defaultdict(set)
        """The names that each module's code declares, at any depth."""
        self._read(bundle, owners)

    def _read(self, bundle: Bundle, owners: MacroOwners) -> None:
        parts = [(index, part) for index, part in enumerate(bundle.parts) if not part.is_generated]
        first_tokens = {}
        for index, part in parts:
            if part.is_live and isinstance(part.piece, CodeLines) and not part.piece.is_blank:
                self._in_code[self._table.owner(part.inclusion)] |= declared_names(part.piece.plain)
                first_tokens[index] = next(TOKEN.finditer(part.piece.plain))[0]
        following = dict(zip(first_tokens, [*first_tokens.values(), ""][1:], strict=True))
        for index, part in parts:
            self._follow(part.branches)
            self._view = owners.view_at(part)
            self._user = self._user if part.depth else self._table.owner(part.inclusion)
            if isinstance(part.piece, Directive):
                self._read_directive(index, part, part.piece)
            elif index in following:
                self._read_code(index, part, following[index])
        for site, meaning in self._in_bodies.items():
            if site not in self.meanings:  # No code uses the macro, but a condition may.
                self._add_meaning(
                    site, self.resolve(meaning) if isinstance(meaning, Global) else meaning
                )

    def resolve(self, term: Global) -> ModuleSymbol:
        """What a name means at the top level of a module."""
        module, name = term.module, term.name or ""
        if name in module.substitutions:
            return ModuleSymbol("substituted", name, module)
        if (own := ModuleSymbol("macro", name, module)) in self.definers:
            return own
        if name in self.declared[module]:
            return self.declared[module][name]
        macro = ModuleSymbol("macro", name, term.macro_owner)
        return macro if macro in self.definers else self._of_entry(name)

    def _of_entry(self, name: str) -> ModuleSymbol:
        """What a name means in a module that does not declare it."""
        if name in self._table.shared_aliases:
            return ModuleSymbol("substituted", name, self._root)
        return self.declared[self._root].get(name) or ModuleSymbol("outer", name)

    def _add_meaning(self, site: NameSite, symbol: ModuleSymbol) -> None:
        self.meanings[site][symbol] = None
        if symbol.kind == "substituted":
            self.substitution_users[symbol] |= {site.module, self._user}
        if site.is_pasted:  # It cannot be renamed.
            self.meanings[site][ModuleSymbol("member", site.name)] = None

    def _follow(self, branches: Branches) -> None:
        """Tells the scanner of a branch that has begun or ended."""
        if len(branches) > len(self._branches):
            self._scanner.fork()
        elif len(branches) < len(self._branches):
            self._scanner.join()
        elif branches != self._branches:
            self._scanner.next_branch(is_last=branches[-1].test.name == "else")
        self._branches = branches

    def _words(self, index: int, part: BundlePart, start: int = 0) -> list[Word]:
        module = self._table.owner(part.inclusion)
        return [
            NameSite(index, token.start(), token[0], module) if is_name(token[0]) else token[0]
            for token in TOKEN.finditer(part.piece.masked, start)
            if token[0] != "\\"
        ]

    def _read_directive(self, index: int, part: BundlePart, directive: Directive) -> None:
        sets_macro = part.is_live and directive.name in ("define", "undef")
        if not (sets_macro or directive.name in CONDITIONALS):
            return
        words = self._words(index, part, directive.extent[1])
        for site in words[:1] if sets_macro else words:
            if isinstance(site, NameSite):
                self._add_meaning(site, self._as_macro(site))
        if not (sets_macro and words and isinstance(site := words[0], NameSite)):
            return
        symbol = self._as_macro(site)
        earlier = self._defines.get(symbol, ())
        defines = [old for old in earlier if not implies(old.branches, part.branches)]
        if macro := directive.macro:
            body = self._body(site, macro.parameters or (), words[1:])
            if macro.parameters is not None:
                body = body[body.index(")") + 1 :]
            defines.append(_Define(MacroBody(macro.parameters, body), site.module, part.branches))
            self.definers.setdefault(symbol, set()).add(site.module)
        self._defines[symbol] = defines

    def _body(
        self, macro: NameSite, parameters: Sequence[str], words: list[Word]
    ) -> tuple[Word, ...]:
        """What follows a macro's name, with its parameters as plain text."""
        body: list[Word] = []
        for word in words:
            if isinstance(word, NameSite) and word.name in parameters:
                self._add_meaning(word, ModuleSymbol("local", word.name, word.module))
                word = word.name
            elif isinstance(word, NameSite):
                name = Global(word.module, word.name, self._view.get(word.name))
                self._in_bodies[word] = (
                    ModuleSymbol("member", word.name) if body[-1:] == ["."] else name
                )
                if word.name == macro.name:
                    self._self_references.add(word)
            body.append(word)
        return tuple(body)

    def _as_macro(self, site: NameSite) -> ModuleSymbol:
        """The macro, or the substitution, that a name stands for at this place if it is one."""
        if site.name in site.module.substitutions:
            return ModuleSymbol("substituted", site.name, site.module)
        if site in self._in_bodies:  # The macros of the body's own module come first.
            own = ModuleSymbol(
                "macro", site.name, None if site.module is self._root else site.module
            )
            if own in self.definers:
                return own
        return ModuleSymbol("macro", site.name, self._view.get(site.name))

    def _candidates(self, site: NameSite) -> tuple[MacroBody | None, ...]:
        """The definitions that may replace a name here.

        A name that a module's code declares is never replaced by another module's macro.
        """
        symbol, is_declared = self._as_macro(site), site.name in self._in_code[site.module]
        if symbol.kind == "substituted" and not is_declared:
            match flatten(site.module.substitutions[site.name]):
                case (Global() as term,):
                    symbol = self.resolve(term)
        if symbol not in self._defines or site in self._self_references:
            return ()
        defines = [
            define
            for define in self._defines[symbol]
            if not are_exclusive(define.branches, self._branches)
            and (not is_declared or (define.module is site.module and symbol.kind == "macro"))
        ]
        is_sure = any(implies(self._branches, define.branches) for define in defines)
        definitions = tuple(dict.fromkeys(define.definition for define in defines))
        return (*definitions, None) if definitions and is_declared and not is_sure else definitions

    def _read_code(self, index: int, part: BundlePart, following: str) -> None:
        words = self._words(index, part)
        for start, end in _statements(words):
            statement = words[start:end]
            versions = [Expanded(statement, [], [])]
            if any(isinstance(word, NameSite) and self._candidates(word) for word in statement):
                try:
                    versions = self._expander.expansions(statement)
                except MacroLimitError:
                    message = "the macros here expand to more than the limit"
                    line = part.span((0, 1)).line
                    raise GlslpackError(
                        part.inclusion.diagnostic(line, Code.LIMIT, message)
                    ) from None
            after = _text(words[end]) if end < len(words) else following
            if len(versions) == 1:
                self._scan(versions[0], after)
                continue
            self._scanner.fork()
            for number, version in enumerate(versions):
                if number:
                    self._scanner.next_branch(is_last=True)
                self._scan(version, after)
            self._scanner.join()

    def _scan(self, code: Expanded, following: str) -> None:
        for site in code.called:
            self._add_meaning(site, self._as_macro(site))
        for site in code.pasted:
            self._add_meaning(site, ModuleSymbol("member", site.name))
        texts = list(map(_text, code.words))
        tokens = {token.start: token for token in self._scanner.read(" ".join(texts), following)}
        starts = itertools.accumulate((len(text) + 1 for text in texts), initial=0)
        neighbours = zip(starts, ["", *texts], code.words, [*texts[1:], following], strict=False)
        for start, before, word, after in neighbours:
            if word == "}" and after == ";":
                self._end_block()
            elif isinstance(word, NameSite) and start in tokens:
                self._note(word, tokens[start])
            elif isinstance(word, NameSite) and before == ".":
                self._add_meaning(word, ModuleSymbol("member", word.name))
            elif _text(word) in INTERFACE_STORAGE:
                self._storage = _text(word)

    def _note(self, site: NameSite, token: NameToken) -> None:
        if token.scope == "member":
            self._add_meaning(site, ModuleSymbol("member", site.name))
            self._block += [site] if self._block and token.declares else []
            if self._defines.get(macro := ModuleSymbol("macro", site.name)):
                self.over_members.add(macro)
        elif token.scope == "local":
            self._add_meaning(site, ModuleSymbol("local", site.name, self._user))
        if token.scope == "global" and token.declares:
            self._declare(site, token)
        elif token.scope == "global" or token.may_be_global:
            self._add_meaning(site, self._global(site))

    def _global(self, site: NameSite) -> ModuleSymbol:
        """What a name means that is no local. In a macro, its own module's names come first."""
        for module in (site.module, self._user):
            if site.name in module.substitutions:
                return ModuleSymbol("substituted", site.name, module)
            if site.name in self.declared[module]:
                return self.declared[module][site.name]
        is_macro = self._defines.get(macro := self._as_macro(site))
        return (
            macro if is_macro and site not in self._self_references else self._of_entry(site.name)
        )

    def _declare(self, site: NameSite, token: NameToken) -> None:
        name, module = site.name, self._user
        if name in site.module.substitutions:
            self._add_meaning(site, symbol := ModuleSymbol("substituted", name, site.module))
            self.substituted_declarations.append(site)
            for term in (
                flatten(site.module.substitutions[name]) or () if token.is_interface else ()
            ):
                if isinstance(term, Global) and term.name:
                    self.interface[term.name].add(module)
            return
        if self._block and token.declares != "block":
            # Each module may have its own name for the block's one instance.
            block = (self._storage, self._block[0].name)
            symbol = self._instances.setdefault(block, ModuleSymbol("global", name, module))
            self._block = []
        elif token.is_interface:
            symbol = ModuleSymbol("outer", name)
            self.interface[name].add(module)
            self._block = [site] if token.declares == "block" else []
        elif token.declares == "function" and version_has_function(self._version, name):
            # The calls of an overload look like the built-in's.
            symbol = ModuleSymbol("outer", name)
        else:
            symbol = ModuleSymbol("global", name, module)
        self._add_meaning(site, symbol)
        self._add_meaning(site, self.declared[module].setdefault(name, symbol))

    def _end_block(self) -> None:
        """Ends a block that has no instance name, and whose members are therefore globals."""
        for member in self._block[1:]:
            self.declared[self._user][member.name] = ModuleSymbol("outer", member.name)
            self.interface[member.name].add(self._user)
        self._block = []


def _text(word: Word) -> str:
    return word if isinstance(word, str) else word.name


def _statements(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """The ranges between the semicolons that are outside all parentheses."""
    start = depth = 0
    for index, word in enumerate(words, 1):
        depth = max(depth + (word == "(") - (word == ")"), 0)
        if (word == ";" and not depth) or index == len(words):
            yield start, (start := index)
