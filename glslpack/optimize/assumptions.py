"""What the optimiser may assume about the host and the driver."""

from collections.abc import Sequence
from dataclasses import dataclass

from glslpack.link.bundle import GENERATED_PREFIX
from glslpack.syntax.language import ES_100, Version
from glslpack.syntax.preprocessor import Preprocessor


@dataclass(frozen=True)
class Assumptions:
    """The facts about a shader's surroundings that limit what may be removed or renamed."""

    stage: str
    stated_version: Version | None
    """The version that the shader or its host states."""
    is_frozen: bool = False
    closed_macros: frozenset[str] = frozenset()
    kept: frozenset[str] = frozenset()
    """The names that the user wants left as they are."""
    host_names: frozenset[str] = frozenset()
    """The names that the host's own code declares or uses."""
    host_declarations: str = ""
    """The code that the host puts first, if that is the same for every shader."""
    entry_points: frozenset[str] = frozenset({"main"})
    named_values: frozenset[str] = frozenset()
    """The shader's macros and constants that an injected macro may name."""
    keeps_global_names: bool = False
    """Whether a global may be removed, but not renamed."""
    verbatim_pragmas: Sequence[str] = ()
    """The two pragmas around code that the host finds by its text."""
    is_spirv: bool = False
    """Whether the shader is compiled to SPIR-V, as for Vulkan."""
    is_vulkan: bool = False

    @property
    def version(self) -> Version:
        return self.stated_version or ES_100

    @property
    def root_names(self) -> frozenset[str]:
        """The names that count as used, whatever the shader does."""
        return self.kept | self.host_names | self.named_values | self.entry_points

    def is_open(self, name: str) -> bool:
        """Whether the name may be a macro before the bundle's first line."""
        if name in self.closed_macros or name.startswith(GENERATED_PREFIX):
            return False
        is_foreign = name.startswith("GL_") or name in self.kept or name in self.host_names
        return is_foreign or not self.is_frozen or (self.is_spirv and name == "VULKAN")

    def new_preprocessor(self) -> Preprocessor:
        preprocessor = Preprocessor(self.is_open)
        preprocessor.predefine("__FILE__", "0")
        if self.stated_version:
            preprocessor.state_version(self.stated_version)
        return preprocessor
