"""Waits for the files of a project to change.

The system's events only say when to look. What changed is found by comparing two snapshots, so
it does not matter how an editor saves, or that a change falls between two watchers.
"""

import contextlib
import os
import stat
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Set
from typing import NamedTuple

from glslpack.diagnostics import Code, failure
from glslpack.project.globs import split_glob
from glslpack.project.settings import CONFIG_NAME, Settings
from glslpack.source.graph import include_targets, read_code
from glslpack.source.scanning import shader_files

_QUIET_MS = 15
_LONGEST_BURST_MS = 250
_IDLE_MS = 100


class Stamp(NamedTuple):
    """Changes when a file is written or replaced."""

    changed_ns: int
    modified_ns: int
    size: int
    inode: int


def stamp(path: str) -> Stamp | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    found = Stamp(status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino)
    return found if stat.S_ISREG(status.st_mode) else None


def changes(
    settings: Settings, sources: Callable[[], Iterable[str]], stop: threading.Event | None = None
) -> Iterator[set[str]]:
    """Yields the paths that changed, until `stop` is set.

    `sources` gives the real paths of the files that the last build read. The first set is empty,
    and says that watching has begun. Raises GlslpackError if files cannot be watched.
    """
    try:
        import watchfiles  # noqa: F401
    except ImportError:
        message = "watching needs the watchfiles package"
        raise failure(Code.MISSING_PROGRAM, message, "install it: pip install watchfiles") from None

    tracker = _Tracker(settings, sources)
    yield set()
    while not (stop and stop.is_set()):
        folders, must_look = tracker.folders, True
        with contextlib.closing(_events(folders, stop)) as batches:
            for events in batches:
                if changed := tracker.update(must_look=must_look or bool(events)):
                    yield changed
                must_look = False
                # A folder that was deleted and made again has lost its watch.
                if tracker.folders != folders or events & folders:
                    break


def _events(folders: Set[str], stop: threading.Event | None) -> Generator[set[str], None, None]:
    """The paths of each burst of events, and an empty set now and then."""
    import watchfiles

    try:
        # Not recursive, because node_modules alone can use up the system's watches.
        for batch in watchfiles.watch(
            *folders,
            recursive=False,
            watch_filter=None,
            step=_QUIET_MS,
            debounce=_LONGEST_BURST_MS,
            rust_timeout=_IDLE_MS,
            yield_on_timeout=True,
            stop_event=stop,
            ignore_permission_denied=True,
        ):
            yield {path for _, path in batch}
    except FileNotFoundError:
        time.sleep(_QUIET_MS / 1000)
        yield set(folders)
    except (OSError, RuntimeError) as error:
        help = "set WATCHFILES_FORCE_POLLING=1 to do without the system's notifications"
        raise failure(Code.MISSING_PROGRAM, f"cannot watch for changes: {error}", help) from None


class _Tracker:
    """Knows the files that matter to a build, and the folders in which they are or would be."""

    def __init__(self, settings: Settings, sources: Callable[[], Iterable[str]]) -> None:
        self._settings, self._read_sources = settings, sources
        self._sources = set(sources())
        self._targets: dict[str, tuple[Stamp | None, list[str]]] = {}
        self._reported_ns = time.time_ns()
        self._stamps, self.folders = self._snapshot()

    def update(self, *, must_look: bool) -> set[str]:
        """The files that changed since the last call."""
        changed: set[str] = set()
        if (sources := set(self._read_sources())) != self._sources or must_look:
            old, (new, self.folders) = self._stamps, self._snapshot()
            changed = {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)}
            self._stamps = new
        if sources != self._sources:
            self._sources = sources
            old, (new, self.folders) = self._stamps, self._snapshot()
            # A file that was not known until the build read it may have changed since.
            changed.update(
                path
                for path, now in new.items()
                if (now != old[path] if path in old else now and now.changed_ns > self._reported_ns)
            )
            self._stamps = new
        if changed:
            self._reported_ns = time.time_ns()
        return changed

    def _snapshot(self) -> tuple[dict[str, Stamp | None], set[str]]:
        settings, resolver = self._settings, self._settings.new_resolver()
        starts = [os.path.abspath(split_glob(path)[0]) for path in settings.inputs]
        folders = {resolver.root}
        pending = [*self._sources, *map(os.path.realpath, starts)]
        for start in map(os.path.realpath, filter(os.path.isdir, starts)):
            folders.update(_folders_below(start, os.path.realpath(settings.output)))
            pending += shader_files(start, settings.output)
        stamps: dict[str, Stamp | None] = {}
        tried = {os.path.join(resolver.root, CONFIG_NAME), *starts}
        if settings.config:
            tried.add(os.path.realpath(settings.config))
        while pending:
            if (path := pending.pop()) in stamps:
                continue
            stamps[path] = stamp(path)
            if os.path.islink(path):
                pending.append(os.path.realpath(path))
            for target in self._included_by(path, stamps[path]):
                lookup = resolver.find(target, path)
                tried.update(lookup.tried)
                if lookup.path and not lookup.is_outside:
                    pending.append(lookup.path)
        stamps |= {path: stamp(path) for path in tried - stamps.keys()}
        folders.update(map(_nearest_folder, set(map(os.path.dirname, stamps))))
        return stamps, folders

    def _included_by(self, path: str, now: Stamp | None) -> list[str]:
        if path not in self._targets or self._targets[path][0] != now:
            self._targets[path] = now, include_targets(read_code(path)) if now else []
        return self._targets[path][1]


def _folders_below(start: str, output: str) -> Iterator[str]:
    for parent, folders, files in os.walk(start):
        yield parent
        if parent != start and (parent == output or "pyvenv.cfg" in files):
            folders.clear()
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]


def _nearest_folder(path: str) -> str:
    while not os.path.isdir(path) and os.path.dirname(path) != path:
        path = os.path.dirname(path)
    return path
