"""What the optimiser may assume about the host and the driver."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from glslpack.hosts import Host
from glslpack.link.bundle import GENERATED_PREFIX
from glslpack.source.files import Inclusion
from glslpack.syntax.language import ES_100, Version
from glslpack.syntax.outline import Directive, OutlinePiece
from glslpack.syntax.preprocessor import Preprocessor


@dataclass(frozen=True)
class Assumptions:
    """The facts about a shader's surroundings that limit what may be removed or renamed."""

    stage: str
    host: Host
    stated_version: Version | None
    """The version that the shader or its host states."""
    is_frozen: bool = False
    """Whether the user promises, with `--freeze`, that no macro is injected."""
    closed_macros: frozenset[str] = frozenset()
    kept: frozenset[str] = frozenset()
    """The names that the user wants left as they are."""
    host_names: frozenset[str] = frozenset()
    """The names that the host's own code declares or uses."""
    program_macros: frozenset[str] = frozenset()
    """The macros that are open in any stage of the program. A host defines them in every stage."""
    named_values: frozenset[str] = frozenset()
    """The shader's macros and constants that an injected macro may name."""
    is_spirv: bool = False
    """Whether the shader is compiled to SPIR-V, as for Vulkan."""
    is_vulkan: bool = False
    unread_varyings: frozenset[str] = frozenset()
    """The inputs and outputs that no stage of the program reads."""

    @property
    def version(self) -> Version:
        return self.stated_version or ES_100

    @property
    def may_be_es_100(self) -> bool:
        return self.version == ES_100 or self.host.rewrites_version

    @property
    def entry_points(self) -> frozenset[str]:
        return frozenset({"main", *self.host.entry_points})

    @property
    def host_declarations(self) -> str:
        """The code that the host puts first, if that is the same for every shader."""
        return "" if self.host.has_chunks or self.host.common else self.host.preamble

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

    def is_verbatim(self, text: str) -> bool:
        """Whether the host reads this directive, declaration or comment as it is written."""
        patterns = (*self.host.verbatim_lines.values(), self.host.options)
        return any(re.search(pattern, text) for pattern in patterns if pattern)

    def may_be_replaced(self, define: Directive) -> bool:
        """Whether the macro that a line defines may have another value once the host has it."""
        name = define.subject
        return name in self.kept or (self.is_open(name) and self.is_verbatim(define.text))

    def is_option(self, define: Directive, at: Inclusion) -> bool:
        """Whether the host lets its users edit a `#define`, so that it decides no condition."""
        return self.host.is_option(define, at) and self.is_open(define.subject)

    def has_verbatim_call(self, names: Iterable[str]) -> bool:
        """Whether one of the names is a function whose calls the host rewrites as text."""
        return any(fnmatchcase(name, glob) for glob in self.host.verbatim_calls for name in names)

    def is_searched_uniform(self, name: str) -> bool:
        """Whether the host finds a uniform by the text `NAME;`."""
        return any(fnmatchcase(name, glob) for glob in self.host.searched_uniforms)

    def pastes_tokens(self, pieces: Sequence[OutlinePiece]) -> bool:
        """Whether these pieces may build a name that appears nowhere in the source.

        A macro does so with `##`, and a host by replacing one of its macros within a longer name.
        """
        directives = [piece for piece in pieces if isinstance(piece, Directive)]
        if any("##" in directive.argument for directive in directives):
            return True
        if not any(directive.subject in self.host.verbatim_pragmas for directive in directives):
            return False
        macros = {name for name in self.host_names if name.isupper() and "_" in name}
        names = {name for piece in pieces for name in piece.names} - macros
        return any(macro in name for name in names for macro in macros)

    def new_preprocessor(self) -> Preprocessor:
        preprocessor = Preprocessor(self.is_open)
        preprocessor.predefine("__FILE__", "0")
        if self.stated_version and not self.host.rewrites_version:
            preprocessor.set_version(self.stated_version)
        return preprocessor
