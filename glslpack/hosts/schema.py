"""What a host is: the schema of its data file, and the hooks for what data cannot say."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, TypeVar

if TYPE_CHECKING:
    from glslpack.source.files import Source
    from glslpack.source.resolver import IncludeResolver
    from glslpack.syntax.outline import Piece
    from glslpack.syntax.unit import TranslationUnit

Origin = TypeVar("Origin")

Feed = Literal[
    "time",  # Seconds.
    "time_delta",
    "frame",
    "frame_rate",
    "resolution",  # Pixels; a third component is 1.
    "texel_size",  # 1 / resolution.
    "pointer",  # Pixels, y up, following the pointer at all times.
    "drag",  # Shadertoy's iMouse: xy while a button is down; zw where it went down, else negative.
    "date",  # Year, month from 0, day, seconds since midnight.
    "sample_rate",
    "channel_times",
    "channel_resolutions",
]


class Evidence(NamedTuple):
    """Names in a shader's code that show which host it was written for."""

    stages: Sequence[str]
    has: Sequence[str]
    """All of these are in the code."""
    lacks: Sequence[str] = ()
    """None of these is."""
    strength: int = 0
    """Decides between hosts whose evidence matches."""

    def matches(self, names: Set[str], stage: str) -> bool:
        return stage in self.stages and names >= set(self.has) and names.isdisjoint(self.lacks)


class LinkedShader(Protocol):
    """What an adapter may ask about a shader whose own includes have been expanded."""

    @property
    def stage(self) -> str: ...

    @property
    def unit(self) -> "TranslationUnit": ...

    @property
    def code_names(self) -> frozenset[str]: ...

    def declares(self, name: str) -> bool: ...


class Adapter:
    """The hooks for what a data file cannot say. Here each does what the data alone implies."""

    def locate(self, host: "Host", importer: str, resolver: "IncludeResolver") -> "Host":
        """The host as it is installed for the file `importer`. Raises GlslpackError."""
        return host

    def specialise(
        self, host: "Host", shader: LinkedShader, whole: Callable[[], "TranslationUnit"]
    ) -> "Host":
        """The host as it treats one shader. `whole` gives that with the host's code so far."""
        return host

    def chunk_names(self, host: "Host") -> Iterable[str]:
        """The names for which the host resolves `#include <name>`."""
        return host.includes

    def chunk_file(self, host: "Host", name: str) -> str | None:
        """The file that holds a chunk or would hold it, if the host keeps chunks in files."""
        return None

    def read_chunk(self, host: "Host", name: str) -> "Source | None":
        """The text that the host puts for `#include <name>`; None if it has none."""
        from glslpack.source.files import source_from_text

        text = host.includes.get(name)
        return None if text is None else source_from_text(f"<{name}>", "", text)

    def rewrite(
        self, host: "Host", pieces: Iterable[tuple["Piece", Origin]]
    ) -> Iterable[tuple["Piece", Origin]]:
        """The whole shader after the host's last edits. A new piece takes an old one's origin."""
        return pieces


@dataclass(frozen=True, eq=False)
class Host:
    """What compiles a shader, as it treats one stage. What it adds is never written to a bundle."""

    name: str
    title: str
    """What it makes of the shader, as in "p5.js filter"."""
    product: str
    """The library or site, as in "p5.js"."""
    adapter: Adapter = field(default_factory=Adapter)
    """In a data file, the name of a module of this package that has an `ADAPTER`."""

    # What it writes around the shader.
    version: str = ""
    """The argument of the `#version` line that it writes, in place of the shader's own."""
    macros: Mapping[str, str | None] = field(default_factory=dict)
    """The macros that it defines. None leaves one undefined."""
    open_macros: Sequence[str] = ()
    """The macros that it may define. An override of one is assumed, and not written."""
    prefix: str = ""
    suffix: str = ""
    entry_points: Sequence[str] = ()
    """The functions that it calls. A shader defines at least one."""
    empty_shader: str = "void main() {}\n"
    """The least code that it accepts."""
    includes: Mapping[str, str] = field(default_factory=dict)
    """The text that it supplies for each `#include <name>`."""
    owns_angle_includes: bool = False
    """Whether every `#include <word>` is left to it. Its chunks may test any macro."""

    # What it looks for in the shader's text.
    searched_texts: Sequence[str] = ()
    """Texts that it looks for without regard to comments."""
    searched_names: Sequence[str] = ()
    """Names that optimisation must keep."""

    # How it draws.
    cannot_draw: str = ""
    """Why glslpack cannot draw its shaders; empty if it can."""
    feeds: Mapping[str, Feed] = field(default_factory=dict)
    """The uniforms that get their values from it, by name."""
    typed_feeds: Mapping[str, Feed] = field(default_factory=dict)
    """The same by type and name, as in "float time"."""
    channels: Sequence[str] = ()
    """The samplers whose sizes make up the feed "channel_resolutions"."""
    coordinates: Sequence[str] = ()
    """The vec2 inputs that run from 0 to 1 across the canvas."""
    top_left_origin: bool = False
    """Whether those inputs, and textures, have (0, 0) at the top left."""
    repeats_textures: bool = False
    """Whether textures tile and have mipmaps; if not, their edges are clamped."""
    premultiplies: bool = False
    """Whether colours, in textures and in the output, are already multiplied by their alpha."""

    # What to tell the user, by diagnostic code.
    help: Mapping[str, str] = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)

    # Filled in by `Adapter.locate`.
    missing_package: str = ""
    """The package that its code is read from, if that was not found."""
    files: Sequence[str] = ()
    """The files that were tried or read to learn its code."""

    @property
    def preamble(self) -> str:
        """All that it writes above the shader: its version, its macros and its prefix."""
        lines = [f"#version {self.version}\n"] if self.version else []
        lines += [
            f"#define {name} {text}\n" for name, text in self.macros.items() if text is not None
        ]
        return "".join(lines) + self.prefix

    @property
    def has_chunks(self) -> bool:
        return self.owns_angle_includes or bool(self.includes)

    def resolves(self, name: str) -> bool:
        """Whether `#include <name>` is left in the bundle, for the host."""
        return name in self.includes or (self.owns_angle_includes and name.isidentifier())
