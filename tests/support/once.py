"""Costly set-up that pytest's processes share."""

import fcntl
import os


def made_once(tmp_path_factory, name, make):
    """A folder that `make(folder)` has filled, in this process or in another of the same run."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    folder.mkdir(exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "made").exists():
            make(folder)
            (folder / "made").touch()
    return folder
