"""Tells from a shader's code whether it is for Vulkan or OpenGL, and for which Vulkan version."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from glslpack.semantics.builtins import builtin_type, words
from glslpack.semantics.layouts import read_layout
from glslpack.semantics.types import numeric_type
from glslpack.syntax.branches import with_tests
from glslpack.syntax.declarations import Declaration, split_declarations
from glslpack.syntax.language import Version, fits_vulkan, parse_version
from glslpack.syntax.outline import CONDITIONALS, CodeLines, Directive, outline
from glslpack.syntax.tokens import word_set

if TYPE_CHECKING:
    from glslpack.syntax.unit import TranslationUnit

_VULKAN_NAMES = word_set("gl_VertexIndex gl_InstanceIndex")
_VULKAN_LAYOUTS = word_set("""
    set push_constant constant_id local_size_x_id local_size_y_id local_size_z_id
    input_attachment_index""")
_OPENGL_NAMES = word_set("""
    gl_VertexID gl_InstanceID gl_FragColor gl_FragData gl_DepthRange attribute varying subroutine
    atomic_uint""")
# The patterns for extensions are compiled on first use, as a WebGL build needs none of them.
_VULKAN_EXTENSION = (
    r"GL_(?:EXT|KHR|NV)_(?:ray_|buffer_reference|nonuniform_qualifier|scalar_block_layout"
    r"|debug_printf|multiview$|device_group|samplerless_|shader_(?:8|16)bit_storage|spirv_"
    r"|descriptor_heap|shared_memory_block|cooperative_|memory_scope_semantics|vulkan_glsl)"
    r"|GL_EXT_mesh_shader"
)
# By the minor version of Vulkan: the extensions and pragmas that need its SPIR-V.
_MINOR_VERSIONS = {
    2: r"GL_EXT_(?:ray_|mesh_shader|shared_memory_block)",
    1: r"GL_(?:KHR|EXT|NV)_(?:(?:shader_)?subgroup|cooperative_)|use_vulkan_memory_",
}


class Dialect(NamedTuple):
    """The parts of a shader that tell which API it was written for."""

    version: Version | None
    features: list[str]
    """The first word of each `#pragma`, and the name of each enabled extension."""
    declarations: Sequence[Declaration]

    @property
    def vulkan_sign(self) -> str | None:
        """A construct in the shader that only Vulkan has, if there is one."""
        if self.version and not fits_vulkan(self.version):
            return None
        if sign := next(filter(None, map(_vulkan_sign, self.declarations)), None):
            return sign
        # OpenGL drivers take some of Vulkan's extensions along with their bindless textures.
        features = () if "GL_ARB_bindless_texture" in self.features else self.features
        return next((name for name in features if re.match(_VULKAN_EXTENSION, name)), None)

    @property
    def needs_opengl(self) -> bool:
        """Whether it has something that Vulkan refuses."""
        is_too_old = self.version and not fits_vulkan(self.version)
        return bool(is_too_old or any(map(_needs_opengl, self.declarations)))


def _vulkan_sign(declaration: Declaration) -> str | None:
    if names := declaration.names & _VULKAN_NAMES:
        return min(names)
    may_be_sign = "uniform" in declaration.names or declaration.names & _VULKAN_LAYOUTS
    if declaration.function or not may_be_sign:
        return None
    qualifiers, type = declaration.specifiers
    if entries := read_layout(qualifiers).names & _VULKAN_LAYOUTS:
        return "set =" if "set" in entries else min(entries)
    is_vulkans_type = type in words("types") and not builtin_type(type)
    return (
        type if is_vulkans_type and "uniform" in qualifiers and not declaration.has_body else None
    )


def _needs_opengl(declaration: Declaration) -> bool:
    if not declaration.names.isdisjoint(_OPENGL_NAMES):
        return True
    if declaration.function:
        return False
    qualifiers, type = declaration.specifiers
    has_layout = any(word.startswith("layout") for word in qualifiers)
    if "uniform" in qualifiers:
        return not has_layout or numeric_type(type) is not None
    # Vulkan needs a location, except on a built-in, and on a block whose members have their own.
    is_passed = ("in" in qualifiers or "out" in qualifiers) and not declaration.has_body
    return is_passed and not (has_layout or any(n.startswith("gl_") for n in declaration.defines))


def dialect_of_unit(unit: "TranslationUnit") -> Dialect:
    features = _features(line for line, _ in unit.directives)
    return Dialect(unit.version, features, [item.declaration for item in unit.items])


def api_of_file(text: str) -> str | None:
    """Returns "vulkan" or "opengl" if a file shows its API without being preprocessed."""
    pieces = outline(text)
    lines = [piece for piece in pieces if isinstance(piece, Directive)]
    if any(line.name in CONDITIONALS and "VULKAN" in line.names for line in lines):
        return None  # The file has a branch for each API.
    versions = (parse_version(line.argument) for line in lines if line.name == "version")
    version, features = next(versions, None), _features(lines)
    placed = [(piece, tests) for piece, tests in with_tests(pieces) if isinstance(piece, CodeLines)]
    code = "".join(piece.masked for piece, _ in placed)
    if Dialect(version, features, split_declarations(code)).vulkan_sign:
        return "vulkan"
    # Only unconditional code counts: a branch that Vulkan would refuse may be meant for OpenGL.
    code = "".join(piece.masked for piece, tests in placed if not tests)
    return "opengl" if Dialect(version, features, split_declarations(code)).needs_opengl else None


def _features(lines: Iterable[Directive]) -> list[str]:
    return [line.subject for line in lines if line.enables_extension or line.name == "pragma"]


def lowest_vulkan(dialects: Iterable[Dialect]) -> str:
    """The lowest target that fits all of these shaders, such as "vulkan1.2"."""
    features = [name for dialect in dialects for name in dialect.features]
    needed = (n for n, kind in _MINOR_VERSIONS.items() for name in features if re.match(kind, name))
    return f"vulkan1.{max(needed, default=0)}"
