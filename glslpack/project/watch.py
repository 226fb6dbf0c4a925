"""Watches a session's files, and invalidates those that change on disk."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Set
from typing import TYPE_CHECKING

from glslpack.application.search import CodeSearch
from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, failure, missing_extra
from glslpack.output.disk import identity
from glslpack.semantics.stage_words import stage_words
from glslpack.source.code_files import is_code_file, split_string_name
from glslpack.source.file_paths import ancestors
from glslpack.source.folders import walk
from glslpack.source.store import FileStore
from glslpack.syntax.language import split_stage

if TYPE_CHECKING:
    from glslpack.project.session import Session

_QUIET_MS = 15
_LONGEST_BURST_MS = 250
_IDLE_MS = 100


def watch_session(
    session: "Session", extra_files: Callable[[], Iterable[str]], stop: threading.Event | None
) -> Iterator[set[str]]:
    """The loop behind `Session.watch`."""
    files = session.files
    with session.lock:
        listed, folders = _track(session, extra_files())
    with contextlib.closing(_FolderWatcher(stop)) as watcher:
        yield set()
        tracked = len(files.stamps)
        while not (stop and stop.is_set()):
            # Events only say when to look, so it does not matter how an editor saves.
            must_look = watcher.wait(folders)
            with session.lock:
                if not must_look and len(files.stamps) == tracked:
                    continue
                changed = files.changed() | (listed ^ _input_files(session.settings)[0])
                session.invalidate(changed)
                listed, folders = _track(session, extra_files())
                tracked = len(files.stamps)
            if changed:
                yield changed


def _track(session: "Session", extra_files: Iterable[str]) -> tuple[set[str], set[str]]:
    """Stamps every file that matters. Returns the input files, and the folders to watch."""
    settings, files = session.settings, session.files
    listed, folders = _input_files(settings)
    sources = {os.path.realpath(path) if os.path.islink(path) else path for path in listed}
    extra = [form(path) for path in extra_files for form in (settings.absolute, settings.real)]
    named = (split_string_name(settings.absolute(path))[0] for path in settings.inputs)
    for path in (*listed, *sources, *named, *session.config_files(), *extra):
        files.is_file(path)
    # Following the includes stamps the chunks.
    session.graph.reach(path for path in sources if files.is_file(path) and not is_code_file(path))
    return listed, folders | set(map(os.path.dirname, files.stamps))


def _input_files(settings: Settings) -> tuple[set[str], set[str]]:
    """The files that the inputs name or contain at present, and the folders that hold them.

    If the shaders may be in strings, every code file counts, since any may come to use one.
    """
    files: set[str] = set()
    folders, suffixes = set(), ("",) if settings.states_stages else ()
    for start in settings.starts(settings.inputs):
        if not os.path.isdir(start):
            files.add(start)
        for folder, paths in walk(start, settings.real_output, None, suffixes):
            folders.add(folder)
            files.update(p for p in paths if settings.is_shader_file(settings.display(p)))
    return files.union(_code_files(settings, files)), folders


def _code_files(settings: Settings, listed: Set[str]) -> Iterator[str]:
    """The code files to search for strings and their uses. `listed` has the shader files."""
    root, starts = settings.real_root, settings.starts(settings.inputs)
    if any(is_code_file(split_string_name(path)[0]) for path in settings.inputs):
        folders = settings.folders(settings.inputs)
    elif any(split_stage(name)[1] or stage_words(name) for name in map(os.path.basename, listed)):
        return
    else:
        folders = list(filter(os.path.isdir, starts))
    search = CodeSearch(FileStore(settings.base), root, settings.real_output)
    for folder in {*folders, *map(search.importers_folder, folders)}:
        yield from search.files_in(folder)


class _FolderWatcher:
    """Waits for the system's change notifications on some folders, without their subfolders.

    Watching recursively could use up the system's watches on node_modules alone.
    """

    def __init__(self, stop: threading.Event | None) -> None:
        """Starts with no folders. Raises GlslpackError if watchfiles is not installed."""
        try:
            import watchfiles
        except ImportError:
            raise missing_extra("watching needs the watchfiles package", "preview") from None
        self._watch, self._stop = watchfiles.watch, stop
        self._folders: dict[str, object] = {}
        self._batches = self._events(set())

    def close(self) -> None:
        self._batches.close()

    def wait(self, folders: Iterable[str]) -> bool:
        """Waits a moment, and tells whether anything in `folders` may have changed.

        For a folder that does not exist, the nearest one above it is watched.
        """
        existing = {next(filter(os.path.isdir, ancestors(path)), path) for path in folders}
        # A watch stays on a folder that is renamed, and not on the one that takes its name.
        identities: dict[str, object] = {path: identity(path) for path in existing}
        # What changes between two watches gives no event.
        if is_new := identities != self._folders:
            self._batches.close()
            self._folders, self._batches = identities, self._events(existing)
        events = next(self._batches, set())
        # A folder that was deleted and made again has lost its watch.
        if not events.isdisjoint(existing):
            self._folders = {}
        return is_new or bool(events)

    def _events(self, folders: Set[str]) -> Generator[set[str], None, None]:
        """The paths of each burst of events, and an empty set now and then."""
        try:
            for batch in self._watch(
                *folders,
                recursive=False,
                watch_filter=None,
                step=_QUIET_MS,
                debounce=_LONGEST_BURST_MS,
                rust_timeout=_IDLE_MS,
                yield_on_timeout=True,
                stop_event=self._stop,
                ignore_permission_denied=True,
            ):
                yield {path for _, path in batch}
        except FileNotFoundError:
            time.sleep(_QUIET_MS / 1000)
            yield set(folders)
        except (OSError, RuntimeError) as error:
            message = f"cannot watch for changes: {error}"
            help = "set WATCHFILES_FORCE_POLLING=1 to do without the system's notifications"
            raise failure(Code.MISSING_PROGRAM, message, help) from None
