"""Runs many programs through the pipeline, in batches and on every core."""

import functools
import itertools
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Code, failure
from glslpack.emit import manifest, typescript
from glslpack.emit.source_map import source_map
from glslpack.link.bundle import Bundle
from glslpack.link.host_faults import unwritten_overrides
from glslpack.options import Job
from glslpack.output.results import BuildRequest, Result, Stages, file_digest
from glslpack.pipeline import Shader, compile_jobs
from glslpack.source.resolver import IncludeResolver, lookup_target
from glslpack.syntax.language import DRAWING_STAGES
from glslpack.syntax.parser import lexer
from glslpack.validate.glslang import BUILTIN
from glslpack.validate.targets import is_vulkan

# Large enough to hide glslang's start-up, small enough for any command line and for progress.
_BATCH_SIZE = 125
# Below this, starting the processes costs more than they save.
_MIN_PER_WORKER = 24
# Windows refuses a larger pool.
_MAX_WORKERS = 61
# About how many times longer a job takes when it is optimised.
_COST_OF_OPTIMISING = 10

_worker_resolver: IncludeResolver


def run_programs(
    programs: Sequence[Stages], resolver: IncludeResolver, request: BuildRequest
) -> Iterator[list[list[Result]]]:
    """Yields, batch by batch and in order, the results of each program."""
    options = programs[0][0].options
    cost = _COST_OF_OPTIMISING if options.shake or options.minify else 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    useful = min(len(programs), len(programs) * cost // _MIN_PER_WORKER)
    # Pyodide counts cores, but has neither processes nor threads.
    workers = 1 if sys.platform == "emscripten" else max(1, min(cores or 1, useful, _MAX_WORKERS))
    size = min(_BATCH_SIZE // cost, -(-len(programs) // workers))
    groups = [programs[start : start + size] for start in range(0, len(programs), size)]
    batches = [[job for stages in group for job in stages] for group in groups]
    done = (
        _in_processes(batches, resolver, request, workers)
        if workers > 1
        else (run_batch(batch, resolver, request) for batch in batches)
    )
    for group, results in zip(groups, map(iter, done), strict=True):
        yield [[next(results) for _ in stages] for stages in group]


def run_batch(
    jobs: Sequence[Job], resolver: IncludeResolver, request: BuildRequest
) -> list[Result]:
    """Puts jobs through the pipeline in this process, and reduces each shader to a result."""
    shaders = compile_jobs(jobs, resolver, request.validator, request.compiler)
    if request.writes:
        shaders = [shader.reporting(unwritten_overrides(shader.host)) for shader in shaders]
    if request.verify:
        from glslpack.render.verify import verify

        shaders = [shader.reporting(verify(shader)) if shader.ok else shader for shader in shaders]
    digest_of_file = functools.cache(file_digest)

    def summarise(shader: Shader) -> Result:
        linked, data = shader.linked, shader.bundle.text.encode()
        paths = [file.path for source in linked.sources for file in (source, *source.files)]
        asked = request if shader.ok else BuildRequest(None)
        return Result(
            shader.job,
            shader.settable,
            shader.diagnostics,
            data,
            stage=linked.stage,
            linked_size=len(data if shader.bundle is linked else linked.text.encode()),
            sources={path: resolver.files.digest(path) for path in paths},
            lookups=[(*include, resolver.find(*include).path) for include in _includes(shader)],
            host_files={path: digest_of_file(path) for path in shader.host_files},
            answers=list(shader.tracked.answers.items()) if shader.tracked else [],
            assumptions=shader.assumptions,
            host=shader.host.name,
            can_be_drawn=linked.stage == "frag" and not shader.cannot_draw,
            types=typescript.declarations(shader.interface) if asked.wants_types else "",
            facts=manifest.describe(shader) if asked.wants_facts else {},
            page=asked.describe_page(shader) if asked.describe_page else {},
            source_map=source_map(shader.bundle) if asked.wants_map else None,
            spirv=shader.spirv,
            is_compiled=shader.job.options.spirv or is_vulkan(shader.target),
            needs_partner=shader.ok and not shader.unchecked and _needs_partner(shader),
            mains=shader.mains if shader.ok else (),
            inactive_chunks=shader.inactive_chunks if shader.ok else (),
            unchecked=shader.unchecked,
            is_checked_in_part=shader.is_checked_in_part,
        )

    return [summarise(shader) for shader in shaders]


def _includes(shader: Shader) -> Iterator[tuple[str, str]]:
    """The target and the including file of each include on whose outcome the verdict depends."""
    yield from shader.linked.lookups
    if isinstance(common := shader.host.linked_common, Bundle):
        yield from common.lookups
    # A new file or alias may take over an include that was left to the host.
    for line, part in shader.linked.directives("include"):
        if target := lookup_target(line):
            yield target, part.inclusion.source.path


def _needs_partner(shader: Shader) -> bool:
    """Whether the shader has varyings, and its host no stage of its own to match them with."""
    stage = shader.linked.stage
    if stage not in DRAWING_STAGES or (stage == "frag" and shader.host.inputs):
        return False
    words = ("varying", "in" if stage == "frag" else "out")
    unit = shader.linked.unit
    pairs = ((word, item.declaration) for word in words for item in unit.items_with(word))
    return any(not own.function and word in own.specifiers.qualifiers for word, own in pairs)


def _in_processes(
    batches: list[list[Job]], resolver: IncludeResolver, request: BuildRequest, workers: int
) -> Iterator[list[Result]]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    if request.validator == BUILTIN:
        lexer()  # Every worker will parse, and a forked one then need not load the grammar.
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(resolver,))
    try:
        yield from pool.map(_run_in_worker, batches, itertools.repeat(request))
    except BrokenProcessPool:
        message = "one of the build's processes was killed"
        raise failure(Code.CANNOT_WRITE, message, "check that there is enough memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(resolver: IncludeResolver) -> None:
    global _worker_resolver
    _worker_resolver = resolver
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Exits when the parent does: a killed build's worker would otherwise wait for ever."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_in_worker(batch: list[Job], request: BuildRequest) -> list[Result]:
    # Ctrl-C ends a batch cleanly, but would make an idle worker print a traceback.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return run_batch(batch, _worker_resolver, request)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
