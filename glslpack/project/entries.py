"""Finds the entries among the files that the user named."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from glslpack.diagnostics import GlslpackError, close_match, failure
from glslpack.link.finder import Finder, display_path
from glslpack.link.scanning import shader_files
from glslpack.link.sources import include_target, read_source
from glslpack.project.settings import Settings
from glslpack.syntax.language import split_stage
from glslpack.syntax.outline import directive
from glslpack.syntax.tokens import blank_comments

_MAIN = re.compile(r"void\s+main(?:Image)?\s*\(")
_INCLUDE_LINE = re.compile(r"^[ \t]*#[ \t]*(?:pragma[ \t]+)?include\b.*", re.MULTILINE)


class Entry(NamedTuple):
    name: str
    path: str
    output: str


class _Survey:
    """A quick look at files: what they include in any branch, and whether they have a main."""

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._code: dict[str, str] = {}
        self._includes: dict[str, set[str]] = {}

    def code(self, path: str) -> str:
        if path not in self._code:
            try:
                self._code[path] = blank_comments(read_source(path, path).text)
            except GlslpackError:
                self._code[path] = ""  # The build reports it, if the file matters.
        return self._code[path]

    def has_main(self, path: str) -> bool:
        return _MAIN.search(self.code(path)) is not None

    def includes(self, path: str) -> set[str]:
        if path not in self._includes:
            lines = _INCLUDE_LINE.findall(self.code(path))
            targets = filter(None, (include_target(directive(line, 1)) for line in lines))
            lookups = (self._finder.find(target, path) for target in targets)
            self._includes[path] = {
                each.path for each in lookups if each.path and not each.is_outside
            }
        return self._includes[path]

    def reach(self, paths: Iterable[str]) -> set[str]:
        """Every file that these include, directly or not."""
        reached: set[str] = set()
        pending = list(paths)
        while pending:
            fresh = self.includes(pending.pop()) - reached
            reached |= fresh
            pending += fresh
        return reached

    def entries_among(self, files: list[Entry]) -> list[Entry]:
        doubtful = {
            each: self.has_main(each.path)
            for each in files
            if not (split_stage(each.name)[1] and self.has_main(each.path))
        }
        # Plain chunks are the usual case, and need no survey of who includes them.
        if any(has_main or split_stage(each.name)[1] for each, has_main in doubtful.items()):
            included = self.reach(each.path for each in files)
        else:
            included = set()
        return [
            each
            for each in files
            if each not in doubtful
            or (each.path not in included and (doubtful[each] or split_stage(each.name)[1]))
        ]


def find_entries(settings: Settings, finder: Finder, *, follow_chunks: bool = False) -> list[Entry]:
    """With `follow_chunks`, a chunk that is named stands for the entries that include it."""
    survey = _Survey(finder)
    scanned: list[Entry] = []
    named: list[Entry] = []
    for path in settings.inputs:
        if os.path.isdir(path):
            scanned += _scan(path, settings.output)
        elif os.path.isfile(path):
            named.append(Entry(_shown(path), os.path.realpath(path), os.path.basename(path)))
        else:
            raise _no_such_path(path)
    entries = survey.entries_among(scanned)
    if not entries and not named:
        help = "an entry is a .frag or .vert file, or a .glsl file with a main function"
        raise failure("usage", f"no shaders found in {', '.join(settings.inputs)}", help)
    if follow_chunks:
        named = _follow_chunks(named, settings, survey)
    return list({each.path: each for each in [*named, *entries]}.values())


def _shown(path: str) -> str:
    return (
        display_path(path) if os.path.isabs(path) else os.path.normpath(path).replace(os.sep, "/")
    )


def _scan(folder: str, output: str) -> list[Entry]:
    start, real = len(os.path.join(folder, "")), os.path.realpath(folder)
    shown = _shown(folder)
    found = []
    for path in shader_files(folder, output):
        relative = path[start:].replace(os.sep, "/")
        full = os.path.realpath(path) if os.path.islink(path) else os.path.join(real, path[start:])
        found.append(Entry(relative if shown == "." else f"{shown}/{relative}", full, relative))
    return found


def _follow_chunks(named: list[Entry], settings: Settings, survey: _Survey) -> list[Entry]:
    unsure = [e for e in named if not (split_stage(e.name)[1] and survey.has_main(e.path))]
    if not unsure:
        return named
    folders = dict.fromkeys(os.path.dirname(each.name) or "." for each in unsure)
    nearby = [
        each for folder in [*folders, settings.root] for each in _scan(folder, settings.output)
    ]
    reached = {entry: survey.reach([entry.path]) for entry in survey.entries_among(nearby)}
    entries = [each for each in named if each not in unsure]
    for file in unsure:
        users = [entry for entry, paths in reached.items() if file.path in paths]
        files = [file.path, *survey.reach([file.path])]
        stands_alone = split_stage(file.name)[1] or any(map(survey.has_main, files))
        is_unreadable = not survey.code(file.path) and os.path.getsize(file.path) > 0
        entries += users or ([file] if stands_alone or is_unreadable else [])
    return entries


def _no_such_path(path: str) -> GlslpackError:
    folder, name = os.path.split(os.path.normpath(path))
    near = close_match(name, os.listdir(folder or ".") if os.path.isdir(folder or ".") else [])
    help = f"did you mean {os.path.join(folder, near)}?" if near and near != name else None
    return failure("usage", f"no such file or folder: {path}", help)
