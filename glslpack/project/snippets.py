"""Checks a file that no entry includes, for what is wrong wherever it is pasted."""

from collections.abc import Callable, Sequence

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, has_errors
from glslpack.link.includes import HostRules
from glslpack.link.linker import link
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.semantics.snippets import is_template
from glslpack.source.code_files import is_string_name
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.packages import own_file_names
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.tokens import blank_comments
from glslpack.validate.snippets import snippet_errors, snippet_warnings

# The entries nearest to a snippet show which GLSL it is for.
_NEAREST_ENTRIES = 8


def why_unchecked(path: str, resolver: IncludeResolver) -> str:
    """Why a snippet cannot be checked; empty if it can."""
    try:
        source = resolver.read(path)
    except GlslpackError as error:
        return f"no entry includes it, and {error.diagnostics[0].message}"
    if isinstance(source, EmbeddedSource):
        return source.doubt
    is_glsl = not is_template(source.text, blank_comments(source.text))
    return "" if is_glsl else "it is GLSL only once a program has filled it in or cut it up"


def check_snippet(
    job: Job, resolver: IncludeResolver, near: Callable[[int], Sequence[Shader]]
) -> list[Diagnostic]:
    """The snippet's diagnostics. `near` gives a number of the entries that are nearest to it."""
    if why_unchecked(job.path, resolver):
        return []
    options = job.options
    bundle, diagnostics, *_ = link(
        resolver.read(job.path, job.name),
        "frag",
        resolver,
        options.overrides,
        HostRules(lambda name: not resolver.find(f"<{name}>", job.path).path),
    )
    if is_string_name(job.path) and has_errors(diagnostics):
        return []  # A string may well be cut in the middle of an `#if`.
    diagnostics = [fault for fault in diagnostics if not _depends_on_entry(fault)]
    if not has_errors(diagnostics):
        diagnostics += snippet_errors(bundle, resolver, lambda: _is_for_webgl(job, near))
    if not has_errors(diagnostics) and own_file_names(bundle.sources[:1], job.path, resolver.root):
        diagnostics += snippet_warnings(bundle, options.lints)
    return job.heeded(diagnostics, bundle.sources)


def _depends_on_entry(fault: Diagnostic) -> bool:
    """Whether a fault depends on the entry: an override, or an include such as `/a.glsl`."""
    marked = (fault.source_line or "")[(fault.column or 1) - 1 :]
    is_rootless = fault.code == Code.MISSING_CHUNK and marked.startswith("/")
    return is_rootless or fault.code == Code.BAD_OVERRIDE


def _is_for_webgl(job: Job, near: Callable[[int], Sequence[Shader]]) -> bool:
    """Whether the snippet's target is WebGL or, if it has none, that of all the nearest entries."""
    if job.options.target:
        return job.options.target.startswith("webgl")
    shaders = near(_NEAREST_ENTRIES)
    return bool(shaders) and all(shader.compiled.profile.is_webgl for shader in shaders)
