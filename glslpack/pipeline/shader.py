"""What the pipeline makes of one job."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, has_errors
from glslpack.hosts import DEFAULT_HOST, Host
from glslpack.hosts.neighbours import TrackedLookups
from glslpack.link.bundle import Bundle
from glslpack.link.hosting import (
    as_host_compiles,
    host_files,
    with_common,
)
from glslpack.link.overrides import AppliedOverride
from glslpack.options import Job
from glslpack.source.graph import defines_entry_point
from glslpack.syntax.cached import cached_property
from glslpack.syntax.parser import deep_recursion
from glslpack.syntax.records import record
from glslpack.validate.compiled import CompiledUnit, as_target_compiles
from glslpack.validate.targets import default_target, is_vulkan

if TYPE_CHECKING:
    from glslpack.link.constants import Constant
    from glslpack.semantics.reflection import Interface


@record
class Shader:
    """The result of one job. If it has errors, its bundle may be incomplete."""

    job: Job
    host: Host
    linked: Bundle
    """The bundle before optimisation."""
    bundle: Bundle
    """The bundle to write."""
    diagnostics: tuple[Diagnostic, ...] = ()
    settable: frozenset[str] = frozenset()
    """The names that an override can set; only filled in if the job has overrides."""
    applied: tuple[AppliedOverride, ...] = ()
    tracked: TrackedLookups | None = None
    """The lookups in the project's other files that detection made."""
    target: str | None = None
    """The program's target, unless each stage's version settles it."""
    target_reason: str = ""
    """Why that target was assumed; empty if the user named it."""
    spirv: bytes = b""
    """The bundle as a SPIR-V module, if the job asks for one."""
    unchecked: str = ""
    """Why the shader could not be checked in full, if that is due to unknown application code."""
    is_checked_in_part: bool = False
    """Whether it is `unchecked` only for unknown macros, so that certain errors were reported."""

    @property
    def ok(self) -> bool:
        return not has_errors(self.diagnostics)

    @cached_property
    def compiled(self) -> CompiledUnit:
        """The bundle as the driver gets it from the host, and the rules that it is held to."""
        whole = as_host_compiles(self.bundle, self.host)
        target = self.target or default_target(whole.version)
        spirv = self.job.options.spirv
        return CompiledUnit(as_target_compiles(whole, target, spirv), target, self.host, spirv)

    @cached_property
    def interface(self) -> "Interface":
        """The shader's uniforms, inputs and outputs, without those that the host declares."""
        compiled, bundle = self.compiled, self.linked
        if compiled.is_spirv:
            bundle = as_target_compiles(bundle, compiled.target, wants_spirv=True)
        return self._interface_of(bundle)

    @cached_property
    def whole_interface(self) -> "Interface":
        """The shader's uniforms, inputs and outputs, including those that the host declares."""
        return self._interface_of(self.compiled.bundle)

    @cached_property
    def source_interface(self) -> "Interface":
        """The `whole_interface` as it was before optimisation and mangling."""
        return replace(self, bundle=self.linked).whole_interface

    @deep_recursion()
    def _interface_of(self, bundle: Bundle) -> "Interface":
        """Raises GlslpackError if the interface is too large to describe."""
        from glslpack.semantics.reflection import read_interface

        unit = replace(bundle.unit, version=self.compiled.bundle.version)
        interface = read_interface(unit, self.compiled.target)
        if exceeded := interface.exceeded_limit:
            help = "keep the data in an array, a buffer or a texture"
            raise GlslpackError(bundle.diagnostic(exceeded[1], Code.LIMIT, exceeded[0], help=help))
        return interface

    @cached_property
    def with_common(self) -> Bundle:
        """All of the user's code: `linked`, below the common file that the host puts above it."""
        return with_common(self.linked, self.host)

    @cached_property
    def constants(self) -> list["Constant"]:
        """The constants and macros that an override can set."""
        from glslpack.link.constants import list_constants

        with deep_recursion():
            return list_constants(self.with_common)

    @property
    def open_macros(self) -> frozenset[str]:
        """The macros that the host, or the application, may define for this shader."""
        options = self.job.options
        tested = frozenset() if options.freeze else self.linked.tested_names
        return tested.union(self.host.open_macros, options.keep)

    @property
    def host_files(self) -> tuple[str, ...]:
        """The files beyond the sources that were tried or read: the host's, and manifests."""
        evidence = self.tracked.files if self.tracked else ()
        return (*evidence, *host_files(self.linked, self.host), *self.linked.manifests)

    @property
    def has_host_from_code(self) -> bool:
        """Whether the host was read from the application, and neither named nor assumed."""
        return bool(self.host.reason and self.job.use and self.job.use.host)

    @property
    def assumptions(self) -> dict[str, str]:
        """The host and target that were assumed, not stated, each with the reason."""
        target = (self.target or "").replace("webgl", "WebGL ").replace("vulkan", "Vulkan ")
        target = "desktop GLSL 1.10" if target == "gl" else target
        is_assumed = not (self.has_host_from_code or self.host.name == DEFAULT_HOST)
        reason = self.host.reason if is_assumed else ""
        assumed = {self.host.title: reason, target: self.target_reason}
        return {what: why for what, why in assumed.items() if why}

    @property
    def cannot_draw(self) -> str:
        """Why glslpack cannot draw the shader; empty if it can."""
        if self.unchecked:
            return f"it cannot be drawn, because {self.unchecked}"
        is_refused = is_vulkan(self.target)
        return "glslpack does not draw Vulkan shaders" if is_refused else self.host.cannot_draw

    @property
    def can_be_validated(self) -> bool:
        return self.ok and not (self.host.missing_package or self.unchecked)

    @property
    def mains(self) -> list[tuple[str, bool]]:
        """Each entry point's `file:line` and whether it is active; empty if all are active."""
        whole, names = self.compiled.bundle, self.host.entry_points

        def places(*, is_live: bool) -> list[tuple[str, bool]]:
            pieces = (read for read in whole.unit.pieces if read.is_live == is_live)
            found = (read for read in pieces if defines_entry_point(read.piece.text, names))
            return [(whole.place(read.line), is_live) for read in found]

        inactive = places(is_live=False)
        return inactive and inactive + places(is_live=True)

    @property
    def inactive_chunks(self) -> list[str]:
        """The paths of the chunks that are included only in inactive branches."""
        whole, is_active = self.compiled.bundle, dict[str, bool]()
        for part, read in zip(whole.parts, whole.unit.pieces, strict=False):
            path = part.inclusion.source.path
            is_active[path] = is_active.get(path) or read.is_live
        return [path for path in is_active if not is_active[path]]

    def heeded(self, diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
        """The diagnostics that its job heeds, labelled with the variant."""
        kept = self.job.heeded(diagnostics, self.with_common.sources)
        return [replace(diagnostic, variant=self.job.variant) for diagnostic in kept]

    def with_diagnostics(self, diagnostics: Sequence[Diagnostic]) -> "Shader":
        """A copy with these diagnostics added, after `ignore` and `strict` are applied."""
        if not diagnostics:
            return self
        return replace(self, diagnostics=(*self.diagnostics, *self.heeded(diagnostics)))


def by_program(shaders: Sequence[Shader]) -> dict[object, list[Shader]]:
    """The stages of each program, by its key."""
    programs: dict[object, list[Shader]] = {}
    for shader in shaders:
        programs.setdefault(shader.job.program, []).append(shader)
    return programs
