"""Tells one version of glslpack, or of the validator, from another."""

import os
import subprocess
from collections.abc import Iterator

from glslpack.version import VERSION

_TIMEOUT_SECONDS = 2


def tool_versions(validator: str | None) -> tuple[object, ...]:
    # Between two releases, a checkout's files are all that changes.
    own = sorted(_own_files(os.path.dirname(os.path.dirname(__file__))))
    stamps = tuple(map(_stamp, own))
    return VERSION, hash(stamps), validator and (_stamp(validator), _stated_version(validator))


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size


def _stated_version(validator: str) -> bytes | None:
    command = [validator, "--version"]
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_SECONDS
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None  # If the validator does not work, the build says so.


def _own_files(folder: str) -> Iterator[str]:
    for each in list(os.scandir(folder)):
        if each.name.endswith((".py", ".lark")):
            yield each.path
        elif each.is_dir() and each.name != "__pycache__":
            yield from _own_files(each.path)
