"""Adds to a diagnostic what the build assumed, and how the user can state it instead."""

from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic
from glslpack.hosts import DEFAULT_HOST
from glslpack.link.overrides import blamed_on_override
from glslpack.pipeline.shader import Shader
from glslpack.source.file_paths import relative_path
from glslpack.source.resolver import IncludeResolver
from glslpack.validate.reporting import defines_setting, injection_help
from glslpack.validate.targets import LOADER_VERSION_NOTE, is_vulkan

_DEPENDS_ON_TARGET = frozenset(
    {Code.UNDECLARED, Code.NO_OVERLOAD, Code.RESERVED_WORD, Code.WRONG_VERSION, Code.WEBGL_LIMIT}
)
_DEPENDS_ON_HOST = _DEPENDS_ON_TARGET.union(
    {Code.REDEFINED, Code.NO_PRECISION, Code.MISSING_MAIN, Code.MISSING_CHUNK, Code.PREPROCESSOR},
    {Code.LATE_EXTENSION, Code.FRAGMENT_OUTPUT, Code.QUALIFIER, Code.SYNTAX, Code.COMPILER},
    {Code.HIDDEN_BUILTIN},
)


def explained(diagnostic: Diagnostic, shader: Shader, resolver: IncludeResolver) -> Diagnostic:
    """A validator's diagnostic, with the config, override or assumption that may be its cause."""
    path = relative_path(shader.job.path, resolver.root)
    diagnostic = _with_config_help(diagnostic, shader, path)
    return with_assumptions(blamed_on_override(diagnostic, shader.applied), shader)


def with_assumptions(diagnostic: Diagnostic, shader: Shader) -> Diagnostic:
    """Adds a note for each assumption on which the diagnostic may depend."""
    host, notes = shader.host, []
    is_about_host = diagnostic.code in (Code.HOST_TEXT, Code.HOST_VERSION)
    if host.reason and (is_about_host or (host.adds_code and diagnostic.code in _DEPENDS_ON_HOST)):
        verb = "its host is" if shader.has_host_from_code else "assumed host"
        notes.append(f"{verb} {host.name} ({host.title}), because {host.reason}")
    is_vulkans_rule = is_vulkan(shader.target) and diagnostic.code == Code.COMPILER
    if shader.target == "gl" and shader.target_reason:
        if diagnostic.code in _DEPENDS_ON_HOST or diagnostic.code == Code.TYPE_MISMATCH:
            notes.append(f"assumed desktop GLSL 1.10, because {shader.target_reason}")
            notes.append(LOADER_VERSION_NOTE)
    elif shader.target_reason and (is_vulkans_rule or diagnostic.code in _DEPENDS_ON_TARGET):
        notes.append(f"assumed target {shader.target}, because {shader.target_reason}")
    return replace(diagnostic, notes=(*diagnostic.notes, *notes)) if notes else diagnostic


def _with_config_help(diagnostic: Diagnostic, shader: Shader, path: str) -> Diagnostic:
    """Shows how to name the host or an injected macro, if that might fix the error.

    `path` is the entry's path, relative to the config's folder.
    """
    name, host = diagnostic.symbol or "", shader.host
    is_about_macro = name and diagnostic.code == Code.PREPROCESSOR
    is_undefined_macro = is_about_macro and name not in shader.bundle.unit.macros
    if other := host.suspected_hosts.get(name):
        note = f"if this shader is for {other}, say so with --host {other}, or `host` in the config"
    elif diagnostic.code == Code.NO_PRECISION and host.name == DEFAULT_HOST:
        note = "if a library supplies the precision, name it with --host, or `host` in the config"
    elif is_undefined_macro and host.name != DEFAULT_HOST:
        help = injection_help(path, defines_setting([name]))
        return diagnostic if diagnostic.related else replace(diagnostic, help=help)
    else:
        return diagnostic
    return replace(diagnostic, notes=(*diagnostic.notes, note))
