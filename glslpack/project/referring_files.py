"""Finds the files that may spell a name of a shader's interface. In doubt, a file counts."""

import os
from collections.abc import Iterable, Iterator

from glslpack.application.importers import imports_in
from glslpack.application.modules import ModuleLoader
from glslpack.application.search import BUILT_FOLDERS, BUILT_SIGNS, CodeSearch, is_project
from glslpack.output.disk import read_if_file
from glslpack.output.record import read_record
from glslpack.source.code_files import CODE_SUFFIXES, OTHER_CODE_SUFFIXES, is_code_file
from glslpack.source.encoding import decode
from glslpack.source.file_paths import ancestors, is_within
from glslpack.source.graph import reachable
from glslpack.source.resolver import IncludeResolver

_TEMPLATES = (".astro", ".mdx", ".ejs", ".pug", ".erb", ".njk", ".hbs", ".ipynb")
_DATA = (".json", ".xml", ".gltf", ".yaml", ".yml", ".toml", ".ini", ".material", ".j3md")
_SUFFIXES = (*CODE_SUFFIXES, *OTHER_CODE_SUFFIXES, *_TEMPLATES, *_DATA)
_NO_CODE = ("lock.json", "lock.yaml", ".d.ts", "glslpack.toml")
# What is built holds the map of names, so to read it would keep them all from then on.
_BUILT_SIGNS = (*BUILT_SIGNS, '"generator": "glslpack"')
_TOOL_FOLDERS = (".git", ".hg", ".svn", ".yarn", ".cache", ".glslpack-cache")
_BUILD_FILES = ("CMakeLists.txt", "Makefile", "meson.build", "Cargo.toml", "go.mod", "pom.xml")


def project_around(folder: str) -> str | None:
    """The project that a folder is in, wherever the command is run.

    That is the nearest package or repository, or else the outermost folder with a build file.
    """
    home = os.path.realpath(os.path.expanduser("~"))
    above = [path for path in ancestors(folder) if not is_within(home, path)]
    built = (p for p in reversed(above) if any(os.path.isfile(f"{p}/{n}") for n in _BUILD_FILES))
    return next(filter(is_project, above), None) or next(built, None)


def referring_texts(
    tops: Iterable[tuple[str, int | None]], search: CodeSearch, resolver: IncludeResolver
) -> dict[str, str]:
    """The text of each file that may spell such a name, by its real path.

    `tops` are the folders to search, each with its greatest depth.
    """
    loader, texts = ModuleLoader(resolver, search, frozenset()), dict[str, str]()

    def read(path: str) -> list[str]:
        """Records a file's text, and returns its imports, which count wherever they are."""
        is_large = search.is_too_large(path)
        if is_large and path.endswith(_DATA):
            return []
        text = decode(read_if_file(path) or b"") if is_large else search.text(path)
        if any(sign in text for sign in _BUILT_SIGNS):
            return []
        # Without its zero bytes, a name in UTF-16 is ASCII.
        texts[path] = text.replace("\0", "")
        found = (loader.locate(name, path) for name in imports_in(path, text) if is_code_file(path))
        return [module for module in found if module and is_code_file(module)]

    reachable((path for top in tops for path in _files_below(*top, search)), read)
    return texts


def _files_below(top: str, depth: int | None, search: CodeSearch) -> Iterator[str]:
    """The code and data files below a folder, in linked, hidden and vendored folders too."""
    seen, outputs = set(ancestors(top)), set[str]()

    def is_entered(path: str) -> bool:
        name, real = os.path.basename(path), os.path.realpath(path)
        is_built = name.lower() in BUILT_FOLDERS or os.path.exists(f"{path}/pyvenv.cfg")
        is_skipped = name in _TOOL_FOLDERS or is_built or real in seen
        if is_skipped or search.is_ignored(path + os.sep, top):
            return False
        seen.add(real)
        return True

    for folder, below, names in os.walk(top, followlinks=True):
        deeper = () if folder.count(os.sep) - top.count(os.sep) == depth else sorted(below)
        below[:] = [name for name in deeper if is_entered(os.path.join(folder, name))]
        outputs.update(os.path.join(folder, *name.split("/")) for name in read_record(folder))
        paths = (os.path.join(folder, name) for name in names if _may_be_code(name.lower()))
        yield from (os.path.realpath(p) for p in paths if p not in outputs and os.path.isfile(p))


def _may_be_code(name: str) -> bool:
    return name[0] != "." and name.endswith(_SUFFIXES) and not name.endswith(_NO_CODE)
