"""Runs many jobs through the pipeline, in batches and on every core."""

import os
from collections.abc import Iterator, Sequence

from glslpack.link.finder import Finder
from glslpack.options import Job
from glslpack.pipeline import compile_jobs
from glslpack.project.results import Result, summarise

# Large enough to hide glslang's start-up, small enough for any command line and for progress.
_BATCH_SIZE = 125
_MIN_JOBS_PER_WORKER = 16

_worker_finder: Finder


def run_jobs(jobs: Sequence[Job], finder: Finder, validator: str | None) -> Iterator[list[Result]]:
    """Yields each batch's results, in order."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = max(1, min(cores or 1, len(jobs) // _MIN_JOBS_PER_WORKER))
    batches = list(_batches(jobs, min(_BATCH_SIZE, -(-len(jobs) // workers))))
    if workers == 1:
        for batch in batches:
            yield [summarise(shader) for shader in compile_jobs(batch, finder, validator)]
        return
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(finder,))
    try:
        yield from pool.map(_run_in_worker, batches, [validator] * len(batches))
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(jobs: Sequence[Job], size: int) -> Iterator[list[Job]]:
    """The stages of one program stay together, to be linked."""
    programs: dict[object, list[Job]] = {}
    for job in jobs:
        programs.setdefault(job.program, []).append(job)
    batch: list[Job] = []
    for stages in programs.values():
        batch += stages
        if len(batch) >= size:
            yield batch
            batch = []
    if batch:
        yield batch


def _start_worker(finder: Finder) -> None:
    global _worker_finder
    _worker_finder = finder


def _run_in_worker(batch: list[Job], validator: str | None) -> list[Result]:
    return [summarise(shader) for shader in compile_jobs(batch, _worker_finder, validator)]
