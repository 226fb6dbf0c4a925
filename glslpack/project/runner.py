"""Runs many programs through the pipeline, in batches and on every core."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from glslpack.link.bundle import Bundle
from glslpack.link.host_faults import unwritten_overrides
from glslpack.options import Job
from glslpack.output.disk import file_digest
from glslpack.output.results import BuildRequest, Result, Stages
from glslpack.pipeline import Shader, compile_jobs
from glslpack.project.workers import count_workers, run_batches
from glslpack.source.include_syntax import lookup_target
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.language import DRAWING_STAGES, MESH_STAGES
from glslpack.syntax.parser import lexer
from glslpack.validate.glslang import BUILTIN
from glslpack.validate.targets import is_vulkan

# Large enough to hide glslang's start-up, small enough for any command line and for progress.
_BATCH_SIZE = 125
# Below this, starting the processes costs more than they save.
_MIN_PER_WORKER = 24
# About how many times longer a job takes when it is optimised.
_COST_OF_OPTIMISING = 10


def run_programs(
    programs: Sequence[Stages], resolver: IncludeResolver, request: BuildRequest
) -> Iterator[list[list[Result]]]:
    """Yields, batch by batch and in order, the results of each program."""
    options = programs[0][0].options
    cost = _COST_OF_OPTIMISING if options.shake or options.minify else 1
    workers = count_workers(min(len(programs), len(programs) * cost // _MIN_PER_WORKER))
    size = min(_BATCH_SIZE // cost, -(-len(programs) // workers))
    groups = [programs[start : start + size] for start in range(0, len(programs), size)]
    batches = [[job for stages in group for job in stages] for group in groups]
    if workers > 1 and request.validator == BUILTIN:
        lexer()  # Every worker will parse, and a forked one then need not load the grammar.
    done = run_batches(run_batch, batches, resolver, request, workers=workers)
    for group, results in zip(groups, map(iter, done), strict=True):
        yield [[next(results) for _ in stages] for stages in group]


def run_batch(
    jobs: Sequence[Job], resolver: IncludeResolver, request: BuildRequest
) -> list[Result]:
    """Puts jobs through the pipeline in this process, and reduces each shader to a result."""
    shaders = compile_jobs(jobs, resolver, request.validator, request.compiler)
    if request.writes:
        shaders = [shader.with_diagnostics(unwritten_overrides(shader.host)) for shader in shaders]
    if request.verify:
        from glslpack.render.verify import verify

        shaders = [
            shader.with_diagnostics(verify(shader)) if shader.ok else shader for shader in shaders
        ]
    digest_of_file = functools.cache(file_digest)

    def summarise(shader: Shader) -> Result:
        linked, data = shader.linked, shader.bundle.text.encode()
        paths = [file.path for source in linked.sources for file in (source, *source.files)]
        asked = request if shader.ok else BuildRequest(None)
        names, dropped, drawn = None, [], shader
        if shader.ok and shader.job.mangling:
            from glslpack.pipeline.mangling import dropped_outputs, name_map, with_old_names

            names, dropped = name_map(shader), dropped_outputs(shader)
            drawn = with_old_names(shader) if asked.describe_page else shader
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
            neighbour_lookups=list(shader.tracked.answers.items()) if shader.tracked else [],
            assumptions=shader.assumptions,
            host=shader.host.name,
            can_be_drawn=linked.stage == "frag" and not shader.cannot_draw,
            types=_types(shader, names) if asked.wants_types else "",
            facts=_facts(shader) if asked.wants_facts else {},
            page=asked.describe_page(drawn) if asked.describe_page else {},
            source_map=_source_map(shader) if asked.wants_map else None,
            spirv=shader.spirv,
            is_compiled=shader.job.options.spirv or is_vulkan(shader.target),
            needs_partner=shader.ok and not shader.unchecked and _needs_partner(shader),
            mains=shader.mains if shader.ok else (),
            inactive_chunks=shader.inactive_chunks if shader.ok else (),
            unchecked=shader.unchecked,
            is_checked_in_part=shader.is_checked_in_part,
            names=names,
            dropped_outputs=dropped,
        )

    return [summarise(shader) for shader in shaders]


# A format's module is imported only if that format is asked for.


def _types(shader: Shader, names: Mapping[str, str] | None) -> str:
    from glslpack.emit.typescript import declarations

    return declarations(shader.interface, names)


def _facts(shader: Shader) -> Mapping[str, Any]:
    from glslpack.emit.manifest import describe

    return describe(shader)


def _source_map(shader: Shader) -> Mapping[str, Any]:
    from glslpack.emit.source_map import source_map

    return source_map(shader.bundle)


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
    if stage not in (*DRAWING_STAGES, *MESH_STAGES) or (stage == "frag" and shader.host.inputs):
        return False
    words = ("varying", "in" if stage == "frag" else "out")
    unit = shader.linked.unit
    pairs = ((word, item.declaration) for word in words for item in unit.items_with(word))
    return any(not own.function and word in own.specifiers.qualifiers for word, own in pairs)
