"""What is drawn: a list of passes, as plain data for `Renderer` and for the web page."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.hosts import Host
from glslpack.hosts.sampling import PLAIN, TILED, Sampling
from glslpack.link.bundle import Bundle
from glslpack.render.feeds import Feeds
from glslpack.render.meshes import CANVAS, FLAT, Attribute
from glslpack.semantics.uniforms import Uniform
from glslpack.syntax.language import Version
from glslpack.syntax.records import record

Values = Mapping[str, Sequence[float]]
"""The numbers of each uniform, by its name. Matrices go column by column."""


class PassShader(NamedTuple):
    """One shader of a pass."""

    text: str
    version: Version
    bundle: Bundle | None = None
    """For tracing the driver's complaints to the source; None for generated text."""


class Output(NamedTuple):
    """What a fragment shader writes to one location."""

    name: str = ""
    """The variable to bind there; empty if the shader itself decides the location."""
    scalar: str = "float"
    components: int = 4


class LoadedPicture(NamedTuple):
    """A picture that the application's code loads, and the texture that it makes of it."""

    path: str
    sampling: Sampling = Sampling()
    is_srgb: bool = False
    """Whether the shader reads its colours as linear values."""
    top_left_origin: bool | None = None
    """None leaves that to the host."""


@record
class Pass:
    """One draw call: a program, its geometry, its inputs and its target."""

    name: str
    host: Host
    vertex: PassShader
    fragment: PassShader
    uniforms: tuple[Uniform, ...]
    """The uniforms of both stages."""
    outputs: Mapping[int, Output]
    """By location."""
    feeds: Feeds
    attributes: tuple[Attribute, ...]
    geometry: str = CANVAS
    """A name for `meshes.make_mesh`."""
    values: Values = field(default_factory=dict)
    """The starting values of uniforms. They win over the feeds."""
    pictures: Mapping[str, str] = field(default_factory=dict)
    """The path of each sampler's picture. A name may be an element, as in `maps[1]`."""
    buffers: Mapping[str, str] = field(default_factory=dict)
    """The buffer that each sampler reads: as of this frame if an earlier pass has written it, and
    otherwise as of the last frame."""
    target: str = ""
    """The buffer that the pass writes; empty for the canvas."""
    sampling: Mapping[str, Sampling] = field(default_factory=dict)
    """The filter and wrap that the user chose for each sampler."""
    keeps_pixels: bool = False
    """Whether the pass may discard a pixel, which then keeps what the target held."""
    loaded: Mapping[str, LoadedPicture] = field(default_factory=dict)
    """The code's pictures, for samplers with no other. The test card stands in for a bad one."""
    origins: Mapping[str, str] = field(default_factory=dict)
    """For each uniform that starts from the code's value or picture, the real path of that code."""

    def sampling_of(self, sampler: Uniform, element: str) -> Sampling:
        """How one element of a sampler reads its picture or buffer."""
        is_tiled = self.host.repeats_textures and element not in self.buffers
        stated = self.sampling.get(element) or self.sampling.get(sampler.name, Sampling())
        if picture := self.loaded.get(element):
            stated = stated.over(picture.sampling)
        chosen = stated.over(TILED if is_tiled else PLAIN)
        if not sampler.type.name.startswith("sampler"):  # Integers cannot be blended.
            return chosen._replace(filter="nearest")
        lacks_mipmaps = chosen.filter == "mipmap" and sampler.type.name != "sampler2D"
        return chosen._replace(filter="linear") if lacks_mipmaps else chosen

    @property
    def has_camera(self) -> bool:
        """Whether the pass is drawn in perspective, and so with a depth test."""
        return self.geometry not in FLAT

    @property
    def blends(self) -> bool:
        """Whether the pass is blended over opaque black. Other passes overwrite their target."""
        return self.has_camera and not self.target


@record
class Drawable:
    """The passes of one picture, in order. The last draws on the canvas, the others on buffers.

    A buffer has the size of the canvas, holds four floats a pixel, and starts at zero. It is
    two textures that take turns, so a pixel that is kept is that of the frame before the last.
    """

    passes: tuple[Pass, ...]

    @property
    def uniforms(self) -> list[Uniform]:
        return list(dict.fromkeys(uniform for drawn in self.passes for uniform in drawn.uniforms))

    @property
    def picture_paths(self) -> list[str]:
        named = (path for drawn in self.passes for path in drawn.pictures.values())
        loaded = (picture.path for drawn in self.passes for picture in drawn.loaded.values())
        return list(dict.fromkeys([*named, *loaded]))

    @property
    def has_feedback(self) -> bool:
        """Whether a frame depends on the one before."""
        return any(drawn.keeps_pixels for drawn in self.passes) or any(
            later.target in drawn.buffers.values()
            for index, drawn in enumerate(self.passes)
            for later in self.passes[index:]
        )


def cannot_draw(name: str, reason: str, help: str | None = None) -> GlslpackError:
    """The error for an entry that has no picture, ready to raise."""
    return GlslpackError(Diagnostic("error", Code.CANNOT_DRAW, reason, name, help=help))
