"""Finds the code files that import others, without parsing any."""

import os
import re
from collections.abc import Iterable, Iterator

from glslpack.application.modules import ModuleLoader
from glslpack.application.recognition import names_shader_file, registered_chunks
from glslpack.application.search import CodeSearch
from glslpack.source.code_files import is_python_file

IMPORT_KEYWORDS = ("from", "import", "require")
"""The words of JavaScript after which a string names a module."""

# A page loads its scripts with `src`.
_IMPORTED = [
    re.compile(word + r"""\s*[(=]?\s*["']([^"'\n]+)["']""") for word in (*IMPORT_KEYWORDS, "src")
]
_IMPORTED_IN_PYTHON = re.compile(
    r"(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t(]+([\w., \t]+)"
)
_REEXPORT = re.compile(r"\bexport\s*(?:\*|\{|default\s*\{)|\bmodule\.exports\b")


class ImporterFinder:
    """Searches the text of a project's files for imports, which are cached until `forget`."""

    def __init__(self, search: CodeSearch, loader: ModuleLoader) -> None:
        self._search, self._loader = search, loader
        self._imports: dict[str, list[str]] = {}

    def forget(self, path: str) -> None:
        self._imports.pop(path, None)

    def with_users(self, paths: Iterable[str], tables: Iterable[str]) -> set[str]:
        """Returns the files, those that may use their strings, and those that add to `tables`."""
        search, found, new = self._search, set(paths), set(paths)
        folders = {search.importers_folder(folder) for folder in {*map(os.path.dirname, found)}}
        others = {path: folder for folder in folders for path in search.files_in(folder)}
        while new:
            importers = self._importers(others.keys() - found, new)
            users = {path for path in importers if search.is_readable(path, others[path])}
            found |= users
            new = set(filter(self._may_reexport, users))
        if any("#include" in text or names_shader_file(text) for text in map(search.text, found)):
            registering = (path for path in others if registered_chunks(search.text(path), tables))
            found |= {path for path in registering if search.is_readable(path, others[path])}
        return found

    def _importers(self, candidates: Iterable[str], paths: set[str]) -> set[str]:
        """The candidates that import one of these files."""
        stems = {os.path.basename(path).partition(".")[0] for path in paths}
        stems |= {os.path.basename(os.path.dirname(path)) for path in paths}
        return {
            importer
            for importer in candidates
            for name in self._imported(importer)
            if not stems.isdisjoint(os.path.basename(name).split(".")) or not name.strip("./")
            if self._loader.resolve(name, importer, is_address=True) in paths
        }

    def _may_reexport(self, path: str) -> bool:
        """Whether a file may export strings that it has imported."""
        is_index = path.endswith("__init__.py") or _REEXPORT.search(self._search.text(path))
        return bool(is_index) or self._loader.may_hold_glsl(path)

    def _imported(self, path: str) -> list[str]:
        if path not in self._imports:
            self._imports[path] = imports_in(path, self._search.text(path))
        return self._imports[path]


def imports_in(path: str, code: str) -> list[str]:
    """The names of the modules that the code of a file seems to import."""
    if is_python_file(path):
        return list(_python_imports(code))
    return [name for pattern in _IMPORTED for name in pattern.findall(code)]


def _python_imports(code: str) -> Iterator[str]:
    for module, names in _IMPORTED_IN_PYTHON.findall(code):
        for name in re.findall(r"[\w.]+", names):
            # What is imported from a package may be a module too.
            yield from (module, f"{module.removesuffix('.')}.{name}") if module else (name,)
