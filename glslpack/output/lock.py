"""Lets one build at a time write to a folder.

A build puts a file of its own in the folder, and holds the lock if it then finds no other build's.
That works on Windows and in Pyodide, which have no `flock`; Pyodide has no sound `O_EXCL` either.
The package filelock needs one of the two, and importing it would slow every build.
"""

import contextlib
import os
import re
import time
from collections.abc import Iterator

from glslpack.output.atomic import CAN_SEE_PROCESSES, may_be_running
from glslpack.source.folders import listing

# The process is 0 where its id would mean nothing to another.
_CLAIM = re.compile(r"\.glslpack-lock-(?P<process>\d+)-\w+")
_LONGEST_PAUSE = 0.04
# A build holds the lock only while it writes. A claim that lasts longer was left by a kill.
_STALE_SECONDS = 15


@contextlib.contextmanager
def locked(folder: str) -> Iterator[None]:
    """Waits until no other build holds the folder's lock, and holds it."""
    process = os.getpid() if CAN_SEE_PROCESSES else 0
    first_seen: dict[str, float] = {}
    while True:
        name = f".glslpack-lock-{process}-{os.urandom(6).hex()}"
        try:
            # A folder that is read-only may well be up to date.
            with contextlib.suppress(OSError):
                open(os.path.join(folder, name), "wb").close()
            if _live_claims(folder, first_seen) <= {name}:
                yield
                return
        finally:
            _withdraw(folder, name)
        # Two builds that met pause for different times.
        time.sleep(_LONGEST_PAUSE * os.urandom(1)[0] / 255)


def _live_claims(folder: str, first_seen: dict[str, float]) -> set[str]:
    """The claims in a folder, after removing those of builds that were killed."""
    live, now = set(), time.monotonic()
    for claim in filter(None, map(_CLAIM.fullmatch, listing(folder))):
        name, process = claim[0], int(claim["process"])
        is_recent = now - first_seen.setdefault(name, now) < _STALE_SECONDS
        if is_recent and (not process or may_be_running(process)):
            live.add(name)
        else:
            _withdraw(folder, name)
    return live


def _withdraw(folder: str, name: str) -> None:
    with contextlib.suppress(OSError):
        os.remove(os.path.join(folder, name))
