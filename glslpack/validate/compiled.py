"""A shader as its driver gets it, and the target that it is checked against."""

from dataclasses import field, replace
from typing import TYPE_CHECKING

from glslpack.hosts import Host, load_host
from glslpack.link.bundle import Bundle, generated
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
        """Whether the shader is compiled to SPIR-V. OpenGL's specialisation constants need that."""
        if self.target == "gl" and not self.wants_spirv:
            return not self.unit.names.isdisjoint(("constant_id", "local_size_x_id"))
        return self.wants_spirv or self.is_vulkan

    @property
    def unit(self) -> TranslationUnit:
        return self.bundle.unit

    @cached_property
    def resolved(self) -> "ResolvedUnit":
        """The unit's symbols and types. The checks and the lints share it."""
        from glslpack.semantics.resolved import ResolvedUnit

        return ResolvedUnit(self.unit, self.target)

    @cached_property
    def profile(self) -> Profile:
        """The shader's profile, with each extension that it turns on in any branch."""
        extensions = requested_extensions(self.bundle, self.target)
        return Profile(self.bundle.version, self.bundle.stage, self.target, extensions)


def requested_extensions(bundle: Bundle, target: str) -> frozenset[str]:
    """The extensions that the bundle turns on in any branch, and that a WebGL target has."""
    names = frozenset(line.subject for line, _ in bundle.directives() if line.enables_extension)
    is_limited = names and target.startswith("webgl")
    return names & webgl_extensions(target, bundle.version) if is_limited else names


def with_default_version(compiled: CompiledUnit) -> CompiledUnit:
    """The shader with `#version 110` if it states none and is for desktop GL, as drivers assume."""
    bundle = compiled.bundle
    if compiled.target != "gl" or any(bundle.directives("version")):
        return compiled
    parts = [*generated("#version 110\n", bundle.entry), *bundle.parts]
    return replace(compiled, bundle=bundle.with_parts(parts))


def as_target_compiles(bundle: Bundle, target: str, wants_spirv: bool = False) -> Bundle:
    """The bundle with `driver_macros` set to the tested macros that the target should define."""
    macros = frozenset(filter(_is_drivers_macro, bundle.tested_names))
    if macros and target.startswith("webgl"):
        macros &= requested_extensions(bundle, target)
    api_macro = "VULKAN" if is_vulkan(target) else "GL_SPIRV" if wants_spirv else ""
    if api_macro in bundle.tested_names:
        macros |= {api_macro}
    return replace(bundle, driver_macros=macros) if macros else bundle


def _is_drivers_macro(name: str) -> bool:
    """Whether it names an extension, as `GL_EXT_frag_depth` does, or the core profile."""
    vendor, _, rest = name.removeprefix("GL_").partition("_")
    is_extension = name.startswith("GL_") and vendor == vendor.upper() and rest != rest.upper()
    return is_extension or name == "GL_core_profile"
