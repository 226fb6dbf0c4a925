"""The base class of adapters, which do in Python what a host's TOML file cannot describe."""

import os
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol, TypeVar

from glslpack.source.encoding import read_source
from glslpack.source.files import Source, source_from_text

if TYPE_CHECKING:
    from glslpack.hosts.schema import Host
    from glslpack.source.resolver import IncludeResolver
    from glslpack.source.sections import Section
    from glslpack.syntax.language import Version
    from glslpack.syntax.outline import Directive, OutlinePiece
    from glslpack.syntax.unit import TranslationUnit

Origin = TypeVar("Origin")


class LinkedShader(Protocol):
    """The part of `link.bundle.Bundle` that adapters use. `hosts` may not import `link`."""

    @property
    def stage(self) -> str: ...

    @property
    def unit(self) -> "TranslationUnit": ...

    @property
    def sources(self) -> Sequence[Source]: ...

    @property
    def code_names(self) -> frozenset[str]: ...

    @property
    def text(self) -> str: ...

    @property
    def stated_version(self) -> "Version | None": ...

    @property
    def defined_macros(self) -> frozenset[str]: ...

    @property
    def tested_names(self) -> frozenset[str]: ...

    def mentions(self, name: str) -> bool: ...

    def declares(self, name: str, kinds: Container[str]) -> bool: ...

    def directives(self, *names: str) -> Iterable[tuple["Directive", object]]: ...


class TextError(Exception):
    """The host refuses a shader. The arguments are the stage, an offset in its text, and why."""


class Adapter:
    """Hooks that adjust a `Host`. `locate`, `for_program` and `specialise` run in that order."""

    def locate(self, host: "Host", importer: str, resolver: "IncludeResolver") -> "Host":
        """The host as it is installed for the file `importer`. Raises GlslpackError."""
        return host

    def sections(self, file: Source) -> Sequence["Section"]:
        """The sections into which the host cuts a file, if it does. Raises GlslpackError."""
        return ()

    def can_do_without_package(self, host: "Host", shader: LinkedShader) -> bool:
        """Whether `host.stand_in` has all that the shader could need from the package."""
        return False

    def for_program(self, host: "Host", program: Mapping[str, LinkedShader]) -> "Host":
        """The host adjusted to a program's shaders, which are given by stage. Raises TextError."""
        return host

    def specialise(
        self, host: "Host", shader: LinkedShader, whole: Callable[[], "TranslationUnit"]
    ) -> "Host":
        """The host adjusted to one shader. `whole()` is the shader with the host's code so far."""
        return host

    def chunk_names(self, host: "Host") -> Iterable[str]:
        """The names for which the host resolves `#include <name>`."""
        return host.includes

    def chunk_file(self, host: "Host", name: str) -> str | None:
        """The file that holds a chunk or would hold it, if the host keeps chunks in files."""
        return None

    def read_chunk(self, host: "Host", name: str) -> Source | None:
        """The text that the host puts for `#include <name>`; None if it has none."""
        if name in host.registered_chunks:
            return host.registered_chunks[name]
        path = self.chunk_file(host, name) if name.isidentifier() else None
        if path and os.path.isfile(path):
            return self.read_chunk_file(name, path)
        text = host.includes.get(name)
        return None if text is None else source_from_text(f"<{name}>", "", text)

    def read_chunk_file(self, name: str, path: str) -> Source:
        """Reads a chunk from the path that `chunk_file` gave."""
        return read_source(path, path)

    def with_arguments(self, chunk: Source, arguments: str) -> Source:
        """A chunk as the host pastes it for an include with `arguments` after its `>`."""
        return chunk

    def rewrite(
        self, host: "Host", pieces: Iterable[tuple["OutlinePiece", Origin]]
    ) -> Iterable[tuple["OutlinePiece", Origin]]:
        """The pieces after the host's last edits. A new piece takes the origin of an old one."""
        return pieces
