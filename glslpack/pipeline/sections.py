"""Compiles a file that its host cuts into sections, each of which is a shader of its own."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.diagnostics import Diagnostic, GlslpackError
from glslpack.hosts import sections_of
from glslpack.link.sections import joined
from glslpack.options import Job
from glslpack.pipeline.linking import read_job
from glslpack.pipeline.shader import Shader
from glslpack.source.files import Source
from glslpack.source.resolver import IncludeResolver
from glslpack.source.sections import Section


class _Cut(NamedTuple):
    """A job, and the jobs that are compiled in its place."""

    job: Job
    parts: Sequence[Job]
    file: Source | None = None
    sections: Sequence[Section] = ()
    faults: Sequence[Diagnostic] = ()


def compile_by_section(
    jobs: Sequence[Job],
    resolver: IncludeResolver,
    compile_all: Callable[[Sequence[Job]], list[Shader]],
) -> list[Shader]:
    """One shader for each job. For a file with sections, it holds the bundles of all of them."""
    cuts = [_cut(job, resolver) for job in jobs]
    shaders = iter(compile_all([part for cut in cuts for part in cut.parts]))
    return [_whole(cut, list(itertools.islice(shaders, len(cut.parts)))) for cut in cuts]


def _cut(job: Job, resolver: IncludeResolver) -> _Cut:
    try:
        file = read_job(job, resolver)
    except GlslpackError:
        return _Cut(job, [job])  # Linking reports it.
    try:
        sections = sections_of(file, job.options.host, job.options.hosts)
    except GlslpackError as error:
        return _Cut(job, [job], faults=error.diagnostics)
    parts = [
        replace(job, text=section, stage=section.stage, program_key=f"\0{job.name}:{section.line}")
        for section in sections
        if section.stage
    ]
    return _Cut(job, parts, file, sections) if parts else _Cut(job, [job])


def _whole(cut: _Cut, shaders: Sequence[Shader]) -> Shader:
    """The one shader of a job, made from the shaders of its parts."""
    first = shaders[0]
    if cut.faults:
        return replace(first, diagnostics=()).with_diagnostics(cut.faults)
    if not cut.file:
        return first
    own = dict(zip((section for section in cut.sections if section.stage), shaders, strict=True))
    linked = bundle = joined(cut.file, cut.sections, {s: own[s].linked for s in own})
    if any(shader.bundle is not shader.linked for shader in shaders):
        bundle = joined(cut.file, cut.sections, {s: own[s].bundle for s in own})
    return replace(
        first,
        job=cut.job,
        linked=linked,
        bundle=bundle,
        diagnostics=tuple(dict.fromkeys(d for shader in shaders for d in shader.diagnostics)),
        settable=frozenset().union(*(shader.settable for shader in shaders)),
        applied=tuple(change for shader in shaders for change in shader.applied),
    )
