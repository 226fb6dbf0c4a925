"""Waits for another process to do something."""

import time

_PATIENCE_SECONDS = 120


def until(condition):
    """Calls `condition` until its result is true, and returns that."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.03)
    return result
