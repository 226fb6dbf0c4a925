"""The errors of a string that its host gets as it is written, with nothing to mend it."""

from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.unbundled import misplaced_directives
from glslpack.pipeline.shader import Shader
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.include_syntax import bare_target, is_include, lookup_target
from glslpack.source.resolver import IncludeResolver

_INLINE = "give glslpack's bundler plugin `inline: true`, or load the bundle that `build` writes"


def faults_as_written(shader: Shader, resolver: IncludeResolver) -> Iterator[Diagnostic]:
    """The errors for what linking has repaired, since the host gets the string itself."""
    use, host, at = shader.job.use, shader.host, shader.linked.entry
    source = at.source
    if not (use and isinstance(source, EmbeddedSource)):
        return
    if shader.job.is_written and (why := source.why_it_varies):
        help = "make that a constant, or a macro that the host defines"
        yield at.diagnostic(
            1, Code.UNKNOWN_TEXT, f"this string has no one bundle: {why}", help=help
        )
    if shader.job.is_written or use.is_bundled or not use.is_complete:
        return
    notes = (f"{use.reason}, which gets the string as it is",)
    for line in filter(is_include, source.directives):
        target = lookup_target(line) or ""
        is_resolved = (target, source.path) in shader.linked.lookups and resolver.find(
            target, source.path
        ).path
        if is_resolved and not resolver.is_alias(bare_target(target)):
            message = "nothing resolves this include"
            yield at.directive_diagnostic(
                line, "", Code.NEEDS_BUNDLING, message, notes=notes, help=_INLINE
            )
    if not (host.version or host.default_version or host.prefix):
        for line, message, help in misplaced_directives(
            source, dict(shader.job.options.defines), is_string=True
        ):
            yield at.directive_diagnostic(
                line, "", Code.NEEDS_BUNDLING, message, notes=notes, help=help
            )
    elif host.version and not host.keeps_version:
        for line in (line for line in source.directives if line.name == "version"):
            message = f"{host.product} writes its own #version above this one"
            yield at.directive_diagnostic(
                line, "", Code.VERSION, message, notes=notes, help="remove the line"
            )
