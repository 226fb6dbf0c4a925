"""Tells from a shader's code whether it is for Vulkan or OpenGL, and for which Vulkan version."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from glslpack.syntax.language import Version, parse_version
from glslpack.syntax.outline import CONDITIONALS, CodeLines, Directive, outline

if TYPE_CHECKING:
    from glslpack.syntax.unit import TranslationUnit

_PRECISION = r"(?:(?:low|medium|high)p\s+)?"
# The patterns are compiled on first use, as a WebGL build needs none of them. In `_VULKAN`, the
# group that matches is what the user is told.
_VULKAN = (
    r"\blayout\s*\([^)]*?\b(set\s*=|push_constant\b|constant_id\b|local_size_[xyz]_id\b)"
    r"|\b(gl_(?:Vertex|Instance)Index|[iu]?subpassInput(?:MS)?)\b"
    rf"|\buniform\s+{_PRECISION}([iu]?texture(?:[123]D|Cube|Buffer)\w*|sampler(?:Shadow)?)\s"
)
_VULKAN_EXTENSION = (
    r"GL_(?:EXT|KHR|NV)_(?:ray_|buffer_reference|nonuniform_qualifier|scalar_block_layout"
    r"|debug_printf|multiview$|device_group|samplerless_|shader_(?:8|16)bit_storage|spirv_"
    r"|descriptor_heap|shared_memory_block|cooperative_|memory_scope_semantics|vulkan_glsl)"
    r"|GL_EXT_mesh_shader"
)
_OPENGL = (
    r"\b(?:gl_(?:VertexID|InstanceID|FragColor|FragData|DepthRange)|varying|subroutine|atomic_uint)\b"
    rf"|\buniform\s+{_PRECISION}(?:float|double|u?int|bool|[biud]?vec\d|d?mat\d\w*)\s"
    # Vulkan needs a layout on each of these, except on a block whose members have their own.
    r"|(?:\A|[;}])\s*(?:uniform\s|(?:(?:flat|smooth|noperspective)\s+)?(?:in|out)\s[\w\s,[\]]*;)"
)
# The first Vulkan whose SPIR-V has what an extension or a pragma needs, as its minor version.
_MINOR_VERSIONS = {
    2: r"GL_EXT_(?:ray_|mesh_shader|shared_memory_block)",
    1: r"GL_(?:KHR|EXT|NV)_(?:(?:shader_)?subgroup|cooperative_)|use_vulkan_memory_",
}


def fits_vulkan(version: Version) -> bool:
    return version.number >= (310 if version.es else 140)


class Dialect(NamedTuple):
    """The parts of a shader that tell which API it was written for."""

    version: Version | None
    features: list[str]
    """What its `#extension` and `#pragma` lines name."""
    code: str
    """The shader's code, without comments and directives."""

    @property
    def vulkan_sign(self) -> str | None:
        """A construct in the shader that only Vulkan has, if there is one."""
        if self.version and not fits_vulkan(self.version):
            return None
        if match := re.search(_VULKAN, self.code):
            return re.sub(r"\s*=", " =", next(filter(None, match.groups())))
        # OpenGL drivers take some of Vulkan's extensions along with their bindless textures.
        features = () if "GL_ARB_bindless_texture" in self.features else self.features
        return next((name for name in features if re.match(_VULKAN_EXTENSION, name)), None)

    @property
    def needs_opengl(self) -> bool:
        """Whether it has something that Vulkan refuses."""
        is_too_old = self.version and not fits_vulkan(self.version)
        return bool(is_too_old or re.search(_OPENGL, self.code))


def dialect_of_unit(unit: "TranslationUnit") -> Dialect:
    features = _features(line for line, _ in unit.directives)
    return Dialect(unit.version, features, "".join(item.declaration.text for item in unit.items))


def api_of_file(text: str) -> str | None:
    """Either "vulkan" or "opengl", if a file shows that without being preprocessed."""
    pieces = outline(text)
    lines = [piece for piece in pieces if isinstance(piece, Directive)]
    if any(line.name in CONDITIONALS and "VULKAN" in line.names for line in lines):
        return None  # The file has a branch for each API.
    versions = (parse_version(line.argument) for line in lines if line.name == "version")
    code = "".join(piece.masked for piece in pieces if isinstance(piece, CodeLines))
    dialect = Dialect(next(versions, None), _features(lines), code)
    return "vulkan" if dialect.vulkan_sign else "opengl" if dialect.needs_opengl else None


def _features(lines: Iterable[Directive]) -> list[str]:
    return [line.subject for line in lines if line.enables_extension or line.name == "pragma"]


def lowest_vulkan(dialects: Iterable[Dialect]) -> str:
    """The lowest target that fits all of these shaders, such as "vulkan1.2"."""
    features = [name for dialect in dialects for name in dialect.features]
    needed = (n for n, kind in _MINOR_VERSIONS.items() for name in features if re.match(kind, name))
    return f"vulkan1.{max(needed, default=0)}"
