"""Lets one build at a time write to a folder.

The lock is a file that only one process can create. Unlike `flock`, that works on Windows, in
Pyodide and on network drives, and unlike the package filelock it adds nothing to start-up.
"""

import contextlib
import os
import time
from collections.abc import Iterator

from glslpack.output.atomic import CAN_SEE_PROCESSES, may_be_running
from glslpack.source.store import stamp

LOCK_NAME = ".glslpack-lock"

_POLL_SECONDS = 0.02
# A build holds the lock only while it writes. One that is held for longer was left by a kill.
_STALE_SECONDS = 15


@contextlib.contextmanager
def locked(folder: str) -> Iterator[None]:
    """Waits until no other build holds the folder's lock, and holds it."""
    path = os.path.join(folder, LOCK_NAME)
    held = stamp(path) if _acquire(path) else None
    try:
        yield
    finally:
        if held and held == stamp(path):
            with contextlib.suppress(OSError):
                os.remove(path)


def _acquire(path: str) -> bool:
    """Creates the lock's file. False if it cannot, as in a folder that is read-only."""
    while True:
        try:
            with open(path, "x", encoding="ascii") as file:
                file.write(str(os.getpid()) if CAN_SEE_PROCESSES else "")
            return True
        except FileExistsError:
            if not _wait_until_free(path):
                return False
        except OSError:
            return False


def _wait_until_free(path: str) -> bool:
    """Waits for the holder, and removes a lock that was left behind. False if that fails."""
    seen, deadline = stamp(path), time.monotonic() + _STALE_SECONDS
    while seen and time.monotonic() < deadline and _may_be_held(path):
        time.sleep(_POLL_SECONDS)
        if stamp(path) != seen:
            return True
    if seen and stamp(path) == seen:
        with contextlib.suppress(OSError):
            os.remove(path)
    return stamp(path) != seen or not os.path.lexists(path)


def _may_be_held(path: str) -> bool:
    try:
        with open(path, encoding="ascii") as file:
            return may_be_running(int(file.read()))
    except (OSError, ValueError):
        return True
