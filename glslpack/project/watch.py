"""Waits for the system's notice that something in a set of folders has changed."""

import os
import threading
import time
from collections.abc import Generator, Iterable, Set

from glslpack.diagnostics import Code, failure, missing_extra
from glslpack.output.ownership import identity
from glslpack.source.file_paths import ancestors

_QUIET_MS = 15
_LONGEST_BURST_MS = 250
_IDLE_MS = 100


class FolderWatcher:
    """Watches folders, but not those below them, until it is closed.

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
