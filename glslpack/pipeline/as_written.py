"""The errors in a string that reaches its host as it is written, without being bundled."""

from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.unbundled import DirectiveFault, misplaced_directives
from glslpack.pipeline.shader import Shader
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.include_syntax import bare_target, is_include, lookup_target
from glslpack.source.resolver import IncludeResolver

_INLINE = "give glslpack's bundler plugin `inline: true`, or load the bundle that `build` writes"


def faults_as_written(shader: Shader, resolver: IncludeResolver) -> Iterator[Diagnostic]:
    """The errors for what linking has repaired, since the host gets the string itself."""
    use, at = shader.job.use, shader.linked.entry
    if not (use and isinstance(at.source, EmbeddedSource)):
        return
    if shader.job.is_written and (why := at.source.why_it_varies):
        message = f"this string has no one bundle: {why}"
        help = "make that a constant, or a macro that the host defines"
        yield at.diagnostic(1, Code.UNKNOWN_TEXT, message, help=help)
    if shader.job.is_written or use.is_bundled or not use.is_complete:
        return
    notes = (f"{use.reason}, which gets the string as it is",)
    for code, (line, message, help) in _refused_directives(shader, resolver):
        yield at.directive_diagnostic(line, "", code, message, notes=notes, help=help)


def _refused_directives(
    shader: Shader, resolver: IncludeResolver
) -> Iterator[tuple[Code, DirectiveFault]]:
    host, source = shader.host, shader.linked.entry.source
    for line in filter(is_include, source.directives):
        target = lookup_target(line) or ""
        was_read = (target, source.path) in shader.linked.lookups
        is_resolved = was_read and resolver.find(target, source.path).path
        if is_resolved and not resolver.is_alias(bare_target(target)):
            yield Code.NEEDS_BUNDLING, (line, "nothing resolves this include", _INLINE)
    if not (host.version or host.default_version or host.prefix):
        for fault in misplaced_directives(source, dict(shader.job.options.defines), is_string=True):
            yield Code.NEEDS_BUNDLING, fault
    elif host.version and not host.keeps_version:
        message = f"{host.product} writes its own #version above this one"
        for line in (line for line in source.directives if line.name == "version"):
            yield Code.VERSION, (line, message, "remove the line")
