"""The files of a project: those on disk, and an editor's unsaved text laid over them."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from glslpack.diagnostics import Code, GlslpackError, failure
from glslpack.source.code_files import is_string_name, split_string_name
from glslpack.source.encoding import read_source
from glslpack.source.file_paths import display_path
from glslpack.source.files import Source, source_from_text


class Stamp(NamedTuple):
    """The status of a file, which changes when the file is written or replaced."""

    changed_ns: int
    modified_ns: int
    size: int
    inode: int


def stamp(path: str) -> Stamp | None:
    """The stamp of the regular file at `path`, if there is one."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    result = Stamp(status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino)
    return result if stat.S_ISREG(status.st_mode) else None


class FileStore:
    """Reads files by their absolute paths. Results are cached until `invalidate`."""

    def __init__(self, base: str) -> None:
        self.base = base
        """The folder to which the names of sources are relative."""
        self.overlays: dict[str, str] = {}
        """Unsaved text, by real path. Call `invalidate` after changing it."""
        self.stamps: dict[str, Stamp | None] = {}
        """Every path that was looked at, and what was there at the time."""
        self.embedded: Callable[[str], Source | None] | None = None
        """Finds the string at a path such as `/app/sketch.js#fragSrc`."""
        self._folders: dict[str, bool] = {}
        self._sources: dict[str, Source] = {}
        self._digests: dict[str, str] = {}

    def copy_from(self, other: "FileStore", texts: Mapping[str, str]) -> None:
        """Starts with the files that another store has read, and `texts` as further overlays."""
        self.overlays, self._sources = {**other.overlays, **texts}, other._sources.copy()
        self.invalidate([*texts, *filter(is_string_name, self._sources)])

    def is_file(self, path: str) -> bool:
        """Whether a file or an overlay is at the path. From now on, `changed` watches the path."""
        if is_string_name(path):
            return self.is_file(split_string_name(path)[0])
        if path not in self.stamps:
            self.stamps[path] = stamp(path)
        return self.stamps[path] is not None or path in self.overlays

    def is_folder(self, path: str) -> bool:
        """Whether a folder is at the path. From now on, `changed` watches the path."""
        if path not in self._folders:
            self._folders[path] = os.path.isdir(path)
        return self._folders[path]

    def read(self, path: str, name: str | None = None) -> Source:
        """The source at a real path. Raises GlslpackError.

        With `name`, as for an entry, the result is a copy. That keeps the outline, which only one
        bundle needs, out of the cache.
        """
        if is_string_name(path):
            return self._string(path)
        if path not in self._sources:
            self.is_file(path)
            shown = display_path(path, self.base)
            if path in self.overlays:
                source = source_from_text(shown, path, self.overlays[path])
            else:
                source = read_source(name or shown, path)
            self._sources[path] = replace(source, name=shown) if name else source
        return replace(self._sources[path], name=name) if name else self._sources[path]

    def _string(self, path: str) -> Source:
        if path not in self._sources:
            if not (source := self.embedded and self.embedded(path)):
                raise failure(Code.UNREADABLE, f"{display_path(path, self.base)} is gone")
            self._sources[path] = source
        return self._sources[path]

    def digest(self, path: str) -> str | None:
        """A hash of a source's text; None if it cannot be read."""
        if path not in self._digests:
            try:
                source = self.read(path)
            except GlslpackError:
                return None
            # The positions of a string's diagnostics depend on the whole of its files.
            files = [self.digest(file.path) for file in source.files if file is not source]
            text = f"{source.undecoded_line} {files} {source.text}".encode(errors="replace")
            self._digests[path] = hashlib.sha256(text).hexdigest()
        return self._digests[path]

    def changed(self) -> set[str]:
        """The paths whose file or folder has changed on disk since it was looked at."""
        folders = {path for path, seen in self._folders.items() if os.path.isdir(path) != seen}
        return folders | {path for path, seen in self.stamps.items() if stamp(path) != seen}

    def is_edit(self, path: str) -> bool:
        """Whether only the text at `path` has changed: no file was created, removed or moved."""
        was_file = path in self._sources or self.stamps.get(path) is not None
        is_file = path in self.overlays or stamp(path) is not None
        return was_file and is_file and os.path.realpath(path) == path

    def invalidate(self, paths: Iterable[str]) -> None:
        """Forgets these files, so that they are read again."""
        for path in paths:
            for cache in (self.stamps, self._folders, self._sources, self._digests):
                cache.pop(path, None)
