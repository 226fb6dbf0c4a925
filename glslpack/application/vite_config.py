"""Works out `resolve.alias` of a Vite config with the evaluator. The config is never run."""

import os
from collections.abc import Callable, Iterator, Mapping

from glslpack.application import strings, terms
from glslpack.application.calls import Calls
from glslpack.application.evaluator import Evaluator, Frame, StepLimitError
from glslpack.application.loading import TextLoader
from glslpack.application.modules import ModuleLoader
from glslpack.application.scopes import Scope
from glslpack.application.search import CodeSearch
from glslpack.application.trace import Trace
from glslpack.application.values import (
    UNKNOWN,
    Closure,
    Items,
    Record,
    Site,
    Text,
    Unknown,
    Value,
    leaves,
    records_in,
    texts_in,
)
from glslpack.diagnostics import GlslpackError
from glslpack.source.resolver import IncludeResolver
from glslpack.source.store import FileStore

# Each first gets the config's folder, as the working folder. A path stands in for a file's URL.
_PATH_FUNCTIONS: Mapping[str, Callable[..., str]] = {
    "resolve": os.path.join,
    "cwd": lambda folder, *_: folder,
    "join": lambda _, *parts: os.path.normpath("/".join(filter(None, parts))),
    "dirname": lambda _, path="", *__: os.path.dirname(path),
    "URL": lambda _, path="", base="", *__: os.path.join(os.path.dirname(base), path),
    **dict.fromkeys(("fileURLToPath", "normalizePath"), lambda _, path="", *__: path),
}


def vite_aliases(files: FileStore, path: str) -> list[tuple[str, str]]:
    """Returns pairs of an alias and an absolute path that it may stand for, in Vite's order."""
    folder = os.path.dirname(path)
    resolver = IncludeResolver(folder, files=files)
    try:
        module = ModuleLoader(resolver, CodeSearch(files, folder, ""), frozenset()).load(path)
        config = _ConfigReader(module, resolver).config() if module.broken_at is None else None
    except (GlslpackError, StepLimitError, RecursionError):
        return []
    root = os.path.join(folder, next(_texts(_field(config, "root")), ""))
    found = []
    for name, value in _entries(_field(_field(config, "resolve"), "alias")):
        for replacement in _texts(value):
            found.append((name, os.path.join(folder, replacement)))
            # Vite also reads `/src` as a URL, from its root.
            if replacement.startswith("/") and not replacement.startswith(folder):
                found.append((name, root + replacement))
    return [(name, path) for name, path in found if name]


def _entries(table: Value) -> Iterator[tuple[str, Value]]:
    for leaf in leaves(table):
        if isinstance(leaf, Record):
            yield from leaf.fields.items()
        for item in leaf.values if isinstance(leaf, Items) else ():
            yield from (
                (name, _field(item, "replacement")) for name in _texts(_field(item, "find"))
            )


def _field(owner: Value, key: str) -> Value:
    records = (record for record in records_in(owner) if key in record.fields)
    return next((record.fields[key] for record in records), None)


def _texts(value: Value) -> Iterator[str]:
    known = (text.known for text in texts_in(value))
    return (text for text in known if text is not None)


class _ConfigReader(Evaluator):
    """An evaluator that knows where its module is, and Node's functions for paths."""

    def __init__(self, module: terms.Module, resolver: IncludeResolver) -> None:
        trace, self._common_js = Trace.for_hosts(()), Record()
        super().__init__(self, trace, Frame(Scope(module), Record()))
        self._calls = Calls(self, trace, TextLoader(resolver, (), frozenset()))
        self._module, self._folder = module, os.path.dirname(module.file.path)
        file, folder = map(self._text, (module.file.path, self._folder))
        self._meta = {"url": file, "filename": file, "dirname": folder}
        self.frame.scope.variables |= {
            "__filename": file,
            "__dirname": folder,
            "module": self._common_js,
        }

    def config(self) -> Value:
        """What the module exports or, if that is a function, what it returns."""
        self.evaluate(self._module.body)
        config = _field(self._common_js, "exports") or self.evaluate(
            terms.Name(terms.DEFAULT_EXPORT)
        )
        if isinstance(config, Closure):
            return self._calls.run(config, UNKNOWN, Record(is_open=True))
        return config

    def _text(self, text: str) -> Text:
        return strings.computed(text, Site(self._module.file, (0, 0)))

    def member(self, owner: Value, key: str) -> Value:
        if isinstance(owner, Unknown) and owner.name in ("", "meta") and key in self._meta:
            return self._meta[key]
        is_of_url = isinstance(owner, Text) and key in ("pathname", "href")
        return owner if is_of_url else super().member(owner, key)

    def call(self, term: terms.Call) -> Value:
        start = term.callee
        while isinstance(start, terms.Member):
            start = start.owner
        callee = (
            self.evaluate(term.callee) if isinstance(start, terms.Name | terms.Import) else None
        )
        name = callee.name if isinstance(callee, Unknown) and callee.owner != "require" else ""
        if name == "defineConfig":
            return next(iter(self.items(term.arguments).values), None)
        if name not in _PATH_FUNCTIONS:
            return self._calls.call(term)
        given = self.items(term.arguments)
        known = [text for value in given.values for text in [*_texts(value)][:1]]
        if not given.is_known or len(known) < len(given.values):
            return UNKNOWN
        return self._text(_PATH_FUNCTIONS[name](self._folder, *known))

    def imported(self, term: terms.Import, scope: Scope) -> Value:
        is_whole = term.name in ("", terms.DEFAULT_EXPORT)
        return Unknown(term.module if is_whole else term.name)

    def exported(self, module: Scope, name: str) -> Value:
        return UNKNOWN

    def chunk(self, table: str, name: str, site: Site) -> Value:
        return UNKNOWN
