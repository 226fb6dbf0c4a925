"""Runs the pipeline on many sources at once, with one call of the validator."""

import os

from glslpack.options import Job, Options
from glslpack.pipeline import compile_jobs
from glslpack.source.resolver import IncludeResolver
from support.needs import NODE_MODULES, need_program

MODES = {
    "shake": {"shake": True},
    "minify": {"minify": True},
    "frozen": {"minify": True, "freeze": True},
}


def compile_all(sources, stage="frag", root=NODE_MODULES.parent, **options):
    """A Shader for each source, as if it stood in `root`: by default, beside the npm packages."""
    jobs = [
        Job(f"{i}.{stage}", os.path.join(root, f"{i}.{stage}"), "", Options(**options), text=text)
        for i, text in enumerate(sources)
    ]
    return compile_jobs(jobs, IncludeResolver(str(root)), need_program("glslangValidator"))


def text_of(shader):
    assert shader.ok, (shader.diagnostics, shader.linked.text, shader.bundle.text)
    return shader.bundle.text


def optimized(source, stage="frag", **options):
    return text_of(compile_all([source], stage, **options)[0])
