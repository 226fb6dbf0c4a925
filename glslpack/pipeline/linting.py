"""Lints the valid shaders of a program, in the code that their user wrote."""

import functools
from collections.abc import Sequence

from glslpack.diagnostics import WARNING_CODES, Diagnostic
from glslpack.link.bundle import BundlePart
from glslpack.link.hosting import searched_names
from glslpack.pipeline.shader import Shader
from glslpack.semantics.checks.lints.context import LintedShader, NextStage
from glslpack.source.packages import own_file_names
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.language import DRAWING_STAGES, MESH_STAGES
from glslpack.validate.compiled import CompiledUnit, with_default_version
from glslpack.validate.lints import lint_warnings


def _is_valid(shader: Shader) -> bool:
    """Whether all of a shader is known, and it has no error but those that `strict` has made."""
    is_known = not (shader.host.missing_package or shader.unchecked)
    return is_known and all(found.code in WARNING_CODES for found in shader.diagnostics)


def lint_shader(
    shader: Shader, codes: frozenset[str], resolver: IncludeResolver, program: Sequence[Shader] = ()
) -> list[Diagnostic]:
    """The warnings of the lints with these codes; none for a shader with errors.

    `program` holds the shader's other stages, which show the outputs that are read.
    """
    if not _is_valid(shader):
        return []
    compiled, options = with_default_version(shader.compiled), shader.job.options
    bundle, entry = compiled.bundle, shader.linked.entry.source
    own_files = own_file_names(shader.with_common.sources, shader.job.path, resolver.root)

    def is_own(part: BundlePart) -> bool:
        files = part.inclusion.source.files
        return not part.is_generated and any(file.name in own_files for file in files)

    def is_in_entry(line: int) -> bool:
        part = bundle.part_on(line)[0]
        return part.inclusion.source is entry and not part.is_generated

    @functools.cache
    def outside_names() -> frozenset[str]:
        host = shader.host
        return searched_names(shader.linked, host).union(host.entry_points, options.keep)

    linted = LintedShader(
        compiled.resolved,
        bundle.items_where(is_own),
        is_in_entry,
        outside_names,
        _next_stage(compiled, program),
        compiled.profile.is_webgl and not shader.host.is_native,
        dict(options.limits),
    )
    warnings = lint_warnings(linted, codes, bundle, shader.applied)
    return [warning for warning in warnings if warning.is_error or warning.file in own_files]


def _next_stage(producer: CompiledUnit, program: Sequence[Shader]) -> NextStage | None:
    """The stage of the program that reads the producer's outputs, if there is one."""
    stage = producer.bundle.stage
    order = DRAWING_STAGES if stage in DRAWING_STAGES else MESH_STAGES
    later = order[order.index(stage) + 1 :] if stage in order else ()
    following = next((s for name in later for s in program if s.linked.stage == name), None)
    if not following:
        return None
    consumers = [s.compiled for s in program if s.linked.stage == following.linked.stage]

    @functools.cache
    def reads() -> set[str]:
        from glslpack.validate.pairs import outputs_read

        valid = consumers if all(map(_is_valid, program)) else ()
        return {name for consumer in valid for name in outputs_read(producer, consumer)}

    return NextStage(following.linked.stage, following.linked.code_names, reads)
