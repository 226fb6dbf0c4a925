"""A shader as its driver gets it, and the target that it is checked against."""

from dataclasses import field
from typing import TYPE_CHECKING

from glslpack.hosts import Host, load_host
from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import webgl_extensions
from glslpack.semantics.profile import Profile
from glslpack.syntax.cached import cached_property
from glslpack.syntax.records import record
from glslpack.syntax.unit import TranslationUnit
from glslpack.validate.targets import is_vulkan

if TYPE_CHECKING:
    from glslpack.semantics.resolved import ResolvedUnit


@record
class CompiledUnit:
    """A bundle with whatever its host puts around it, and its target."""

    bundle: Bundle
    target: str
    host: Host = field(default_factory=load_host)
    wants_spirv: bool = False

    @property
    def is_vulkan(self) -> bool:
        return is_vulkan(self.target)

    @property
    def is_spirv(self) -> bool:
        """Whether the shader must become SPIR-V, as OpenGL's specialisation constants require."""
        if self.target == "gl" and not self.wants_spirv:
            return not self.unit.names.isdisjoint(("constant_id", "local_size_x_id"))
        return self.wants_spirv or self.is_vulkan

    @property
    def unit(self) -> TranslationUnit:
        return self.bundle.unit

    @cached_property
    def resolved(self) -> "ResolvedUnit":
        """The unit as the checks have read it so far. The lints go on from there."""
        from glslpack.semantics.resolved import ResolvedUnit

        return ResolvedUnit(self.unit, self.target)

    @cached_property
    def profile(self) -> Profile:
        """Its profile, with each extension that it turns on in any branch."""
        extensions = requested_extensions(self.bundle, self.target)
        return Profile(self.bundle.version, self.bundle.stage, self.target, extensions)


def requested_extensions(bundle: Bundle, target: str) -> frozenset[str]:
    """The extensions that the bundle turns on, in any branch; under WebGL, those that it has."""
    names = frozenset(line.subject for line, _ in bundle.directives() if line.enables_extension)
    is_limited = names and target.startswith("webgl")
    return names & webgl_extensions(target, bundle.version) if is_limited else names
