"""Waits for shader files to change."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator

from glslpack.project.settings import Settings


def changes(
    settings: Settings, sources: Callable[[], Iterable[str]], stop: threading.Event | None = None
) -> Iterator[set[str]]:
    """Yields the paths that changed, until `stop` is set.

    `sources` gives the real paths of the files that the last build read. The first set is empty,
    and says that watching has begun.
    """
    import watchfiles

    finder = settings.new_finder()
    folders = {finder.root, *finder.include_dirs, *finder.given_dirs}
    folders.update(os.path.dirname(path) for path in sources())
    yield set()
    for batch in watchfiles.watch(*folders, step=10, stop_event=stop):
        yield {path for _, path in batch}
