"""Puts one batch of jobs through the pipeline, and boils each shader down to a result."""

import functools
from collections.abc import Sequence

from glslpack.emit import manifest
from glslpack.options import Job
from glslpack.pipeline import Shader, compile_jobs
from glslpack.project.results import Result, Work, file_digest, source_digest
from glslpack.source.resolver import IncludeResolver


def run_batch(jobs: Sequence[Job], resolver: IncludeResolver, work: Work) -> list[Result]:
    shaders = compile_jobs(jobs, resolver, work.validator)
    if work.verify:
        shaders = _verified(shaders)
    # Most files are shared by many entries.
    digest_of_source, digest_of_file = functools.cache(source_digest), functools.cache(file_digest)

    def summarise(shader: Shader) -> Result:
        linked, data = shader.linked, shader.bundle.text.encode()
        return Result(
            shader.job,
            shader.settable,
            shader.diagnostics,
            data,
            stage=linked.stage,
            linked_size=len(data if shader.bundle is linked else linked.text.encode()),
            sources={source.path: digest_of_source(source) for source in linked.sources},
            lookups=[(*include, resolver.find(*include).path) for include in linked.lookups],
            host_files={path: digest_of_file(path) for path in shader.host_files},
            facts=manifest.describe(shader) if work.wants_facts and shader.ok else {},
            page=_describe_page(shader) if work.wants_page and shader.ok else {},
        )

    return [summarise(shader) for shader in shaders]


def _verified(shaders: list[Shader]) -> list[Shader]:
    from glslpack.render.verify import verify

    return [each.reporting(verify(each)) if each.ok else each for each in shaders]


def _describe_page(shader: Shader) -> dict[str, object]:
    from glslpack.web import page

    return page.describe(shader)
