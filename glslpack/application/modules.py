"""Finds the module that an import names, and translates each file once."""

import os
from collections.abc import Iterator

from glslpack.application.literals import LiteralReader
from glslpack.application.loading import EntryOf, no_entry
from glslpack.application.recognition import may_have_shaders
from glslpack.application.search import CodeSearch
from glslpack.application.terms import Module
from glslpack.source.code_files import (
    MARKUP_SUFFIXES,
    SCRIPT_SUFFIXES,
    is_code_file,
    is_python_file,
)
from glslpack.source.file_paths import ancestors_within
from glslpack.source.folders import is_shader_name
from glslpack.source.resolver import IncludeResolver


class ModuleLoader:
    """Resolves and translates the application's own modules. Those of packages are never read."""

    def __init__(
        self,
        resolver: IncludeResolver,
        search: CodeSearch,
        entry_points: frozenset[str],
        entry_of: EntryOf = no_entry,
    ) -> None:
        self._resolver, self._search, self._entry_points = resolver, search, entry_points
        self._entry_of = entry_of
        self.files = resolver.files
        self._modules: dict[str, Module] = {}
        self._resolved: dict[tuple[str, str, bool], str | None] = {}

    def forget(self, path: str) -> None:
        self._modules.pop(path, None)

    def load(self, path: str) -> Module:
        """The module at a real path. Raises GlslpackError if the file cannot be read."""
        if path not in self._modules:
            module = Module(self.files.read(path))
            literals = LiteralReader(module.file, self._entry_points)
            module.glsl, name = literals.glsl, path.lower()
            # Each language has a parser that the others need not load.
            if module.is_python:
                from glslpack.application.python import translate_python

                module.body, module.is_classic = translate_python(module, literals), False
            elif name.endswith(MARKUP_SUFFIXES):
                from glslpack.application.pages import translate_page

                module.body = translate_page(module, literals)
            else:
                from glslpack.application.javascript import translate_script
                from glslpack.application.trees import grammar_of

                module.body = translate_script(module, literals, grammar_of(path))
            module.outer_functions = list(module.functions)
            self._modules[path] = module
        return self._modules[path]

    def resolve(self, name: str, importer: str, *, is_address: bool = False) -> str | None:
        """The real path of the project's own module or shader file that an import names.

        With `is_address`, the name is the `src` of a script tag.
        """
        if (key := (name, importer, is_address)) not in self._resolved:
            self._resolved[key] = self._resolve(*key)
        return self._resolved[key]

    def may_hold_glsl(self, path: str) -> bool:
        """Whether a file is a shader, or is code that may hold or load one."""
        text = self._search.text(path) if is_code_file(path) else None
        return text is None or may_have_shaders(text)

    def _resolve(self, name: str, importer: str, is_address: bool) -> str | None:
        path = self.locate(name, importer, is_address)
        return None if not path or (is_code_file(path) and self._search.is_foreign(path)) else path

    def locate(self, name: str, importer: str, is_address: bool = False) -> str | None:
        """Like `resolve`, but also for a module that is vendored or built."""
        if is_python_file(importer):
            candidates = self._python_candidates(name, importer)
        else:
            candidates = self._script_candidates(name.partition("?")[0], importer, is_address)
        named = (
            p for p in map(os.path.normpath, candidates) if is_code_file(p) or is_shader_name(p)
        )
        found = (path for path in named if self._entry_of(path) or self.files.is_file(path))
        return next(map(os.path.realpath, found), None)

    def _script_candidates(self, name: str, importer: str, is_address: bool) -> Iterator[str]:
        folder = os.path.dirname(importer)
        if aliased := self._resolver.aliased(name):
            bases = [os.path.join(aliased[0], aliased[1].lstrip("/"))]
        elif name.startswith("/"):
            bases = [os.path.join(root, name[1:]) for root in (folder, self._resolver.root)]
        else:
            bases = [os.path.join(folder, name)] * (is_address or name.startswith("."))
        bases += [os.path.join(*parts) for parts in self._resolver.tool_aliased(name, folder)]
        for base in bases:
            yield base
            # TypeScript imports `a.ts` as `a.js`.
            stem = os.path.splitext(base)[0] if base.endswith(SCRIPT_SUFFIXES) else base
            for start in (stem, os.path.join(base, "index")):
                yield from (start + suffix for suffix in SCRIPT_SUFFIXES)

    def _python_candidates(self, name: str, importer: str) -> Iterator[str]:
        level, folder = len(name) - len(name.lstrip(".")), os.path.dirname(importer)
        above = ancestors_within(folder, self._resolver.root)
        starts = [os.path.join(folder, *[".."] * (level - 1))] if level else above
        for base in (os.path.join(start, *filter(None, name.split("."))) for start in starts):
            yield from (f"{base}.py", os.path.join(base, "__init__.py"))
