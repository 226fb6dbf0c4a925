"""Checks a file that no entry includes, for what is wrong wherever it is pasted."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, has_errors
from glslpack.link.linker import link
from glslpack.options import Job
from glslpack.pipeline import compile_jobs
from glslpack.semantics.snippets import is_template
from glslpack.source.resolver import IncludeResolver, ancestors
from glslpack.syntax.tokens import blank_comments
from glslpack.validate.policy import apply_policy
from glslpack.validate.snippets import snippet_errors

# The entries nearest to a snippet show which GLSL it is for.
_ENTRIES_ASKED = 8


def why_unchecked(path: str, resolver: IncludeResolver) -> str:
    """Why nothing can be said of a snippet; empty if it can be checked."""
    try:
        text = resolver.read(path).text
    except GlslpackError as error:
        return f"no entry includes it, and {error.diagnostics[0].message}"
    is_glsl = not is_template(text, blank_comments(text))
    return "" if is_glsl else "it is GLSL only once a program has filled it in or cut it up"


def check_snippet(
    job: Job, resolver: IncludeResolver, entries: Callable[[], Sequence[Job]]
) -> list[Diagnostic]:
    """The snippet's diagnostics. `entries` gives those of its project, if they matter."""
    if why_unchecked(job.path, resolver):
        return []
    options = job.options
    bundle, diagnostics, *_ = link(
        resolver.read(job.path, job.name),
        "frag",
        resolver,
        options.overrides,
        lambda name: not resolver.find(f"<{name}>", job.path).path,
    )
    diagnostics = [fault for fault in diagnostics if not _is_of_surroundings(fault)]
    if not has_errors(diagnostics):
        diagnostics += snippet_errors(
            bundle, resolver, lambda: _is_for_webgl(job, resolver, entries)
        )
    kept = apply_policy(diagnostics, options.ignore, options.strict, bundle.sources)
    return [replace(diagnostic, entry=job.name) for diagnostic in kept]


def _is_of_surroundings(fault: Diagnostic) -> bool:
    """Whether a fault is in an override, which an entry may take, or in the root of `/a.glsl`."""
    marked = (fault.source_line or "")[(fault.column or 1) - 1 :]
    is_rootless = fault.code == Code.MISSING_CHUNK and marked.startswith("/")
    return is_rootless or fault.code == Code.BAD_OVERRIDE


def _is_for_webgl(
    job: Job, resolver: IncludeResolver, entries: Callable[[], Sequence[Job]]
) -> bool:
    """Whether the snippet's target is WebGL or, if it has none, that of all the nearest entries."""
    if job.options.target:
        return job.options.target.startswith("webgl")

    def nearness(entry: Job) -> int:
        return len({*ancestors(entry.path)} & {*ancestors(job.path)})

    nearest = sorted(entries(), key=nearness, reverse=True)[:_ENTRIES_ASKED]
    jobs = [replace(entry, options=entry.options.unoptimized) for entry in nearest]
    shaders = compile_jobs(jobs, resolver, None)
    return bool(shaders) and all(shader.compiled.profile.is_webgl for shader in shaders)
