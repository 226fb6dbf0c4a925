"""Runs batches of work in other processes, one a core."""

import itertools
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from glslpack.diagnostics import Code, failure

# Windows refuses a larger pool.
_MAX_WORKERS = 61

_Result = TypeVar("_Result")
_shared: tuple[object, ...]


def count_workers(useful: int) -> int:
    """How many processes to use, if up to `useful` of them would have enough to do."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # Pyodide counts cores, but has neither processes nor threads.
    return 1 if sys.platform == "emscripten" else max(1, min(cores or 1, useful, _MAX_WORKERS))


def run_batches(
    work: Callable[..., _Result], batches: Iterable[object], *shared: object, workers: int
) -> Iterator[_Result]:
    """The result of `work(batch, *shared)` for each batch, in order.

    Each process gets `shared` once. With one worker, all runs in this process.
    """
    if workers == 1:
        yield from (work(batch, *shared) for batch in batches)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(shared,))
    try:
        yield from pool.map(_run_in_worker, itertools.repeat(work), batches)
    except BrokenProcessPool:
        message = "a worker process was killed"
        raise failure(Code.CANNOT_WRITE, message, "check that there is enough memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(shared: tuple[object, ...]) -> None:
    global _shared
    _shared = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Exits when the parent does: a killed build's worker would otherwise wait for ever."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_in_worker(work: Callable[..., _Result], batch: object) -> _Result:
    # Ctrl-C ends a batch cleanly, but would make an idle worker print a traceback.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return work(batch, *_shared)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
