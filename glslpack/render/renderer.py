"""Draws a `Drawable` with OpenGL. Every command that draws does it through `Renderer.draw`."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Self

import moderngl
import numpy as np
from PIL import Image

from glslpack.diagnostics import Code, GlslpackError
from glslpack.render.canvas import Canvas
from glslpack.render.desktop import RENAMED_PREFIX, as_desktop, as_written
from glslpack.render.drawable import Drawable, cannot_draw
from glslpack.render.feeds import Frame, Size, feed_values
from glslpack.render.textures import AnyTexture, default_texture, make_texture
from glslpack.render.uniforms import Values
from glslpack.render.vertex import CORNER

_TRIANGLE = np.array([-1, -1, 3, -1, -1, 3], "f4")
_FORMAT_BY_SCALAR = {"float": "f", "double": "d", "int": "i", "bool": "i", "uint": "I"}
# Mesa writes "0:12(3): error: x", NVIDIA "0(12) : error C1: x", and others "ERROR: 0:12: x".
_LOG_LINE = re.compile(r"^(?:ERROR: \d+:(\d+):|\d+[:(](\d+)[()\d ]*: \w* ?error[ \w]*:) (.*)", re.M)


class Renderer:
    """A drawable as compiled by the driver, with its textures and uniform buffers."""

    def __init__(
        self, gl: moderngl.Context, drawable: Drawable, pictures: Mapping[str, Image.Image]
    ) -> None:
        """`pictures` are by sampler name. Raises GlslpackError if the driver refuses."""
        self.drawable = drawable
        self._gl = gl
        self._resources = ExitStack()
        program = self._owned(_compile(gl, drawable))
        corners = self._owned(gl.buffer(_TRIANGLE))
        self._triangle = self._owned(gl.vertex_array(program, [(corners, "2f", CORNER)]))
        # What the driver optimised away is not among these.
        members = {name.replace(RENAMED_PREFIX, ""): program[name] for name in program}
        self._active = {
            name: member for name, member in members.items() if isinstance(member, moderngl.Uniform)
        }
        self._blocks: dict[str, moderngl.Buffer] = {}
        for name, member in members.items():
            if isinstance(member, moderngl.UniformBlock):
                member.binding = len(self._blocks)
                self._blocks[name] = self._owned(gl.buffer(reserve=member.size))
        self._textures: list[AnyTexture | None] = []
        self._texture_sizes: dict[str, Size] = {}
        self._load_textures(pictures)
        self._canvas: Canvas | None = None
        self._canvas_owner = self._resources.enter_context(ExitStack())

    def _owned(self, resource: Any) -> Any:
        self._resources.callback(resource.release)
        return resource

    def release(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def _load_textures(self, pictures: Mapping[str, Image.Image]) -> None:
        for uniform in filter(lambda each: each.is_sampler, self.drawable.uniforms):
            names = [f"{uniform.name}[{index}]" for index in range(uniform.length or 1)]
            chosen = [
                pictures.get(name) or pictures.get(uniform.name) or default_texture()
                for name in names
            ]
            self._texture_sizes[uniform.name] = chosen[0].size
            if active := self._active.get(uniform.name):
                _write(active, range(len(self._textures), len(self._textures) + len(names)))
                for picture in chosen:
                    texture = make_texture(self._gl, uniform.type.name, picture, self.drawable.host)
                    self._textures.append(texture and self._owned(texture))

    def attach(self, sampler: str, texture: AnyTexture) -> None:
        """Takes over a texture, for a sampler that is not among the drawable's uniforms."""
        if active := self._active.get(sampler):
            _write(active, [len(self._textures)])
        self._textures.append(self._owned(texture))

    def unset(self, values: Values) -> list[str]:
        """The uniforms that the picture can depend on, and that are left at 0."""
        known = {*values, *self._fed(Frame((1, 1)))}
        return [
            uniform.name
            for uniform in self.drawable.uniforms
            if not uniform.is_sampler and uniform.name not in known
            if uniform.block in self._blocks
            # Desktop GLSL can give a uniform an initial value.
            or (uniform.name in self._active and not any(self._active[uniform.name].read()))
        ]

    def draw(self, target: moderngl.Framebuffer, frame: Frame, values: Values) -> None:
        """Draws one frame into `target`. `values` win over what the host feeds."""
        values = {**self._fed(frame), **values}
        for name in values.keys() & self._active.keys():
            _write(self._active[name], values[name])
        for binding, (name, buffer) in enumerate(self._blocks.items()):
            buffer.write(self._block_bytes(name, buffer.size, values))
            buffer.bind_to_uniform_block(binding)
        for unit, texture in enumerate(self._textures):
            if texture:
                texture.use(unit)
        target.use()
        target.clear()
        self._triangle.render()

    def paint(self, frame: Frame, values: Values) -> Canvas:
        """Draws off screen, on a canvas that lasts until the next call."""
        # A new canvas for each frame of an animation would fragment the heap.
        if not (self._canvas and self._canvas.size == frame.size):
            canvas = Canvas(self._gl, frame.size, {0: self.drawable.outputs[0]})
            self._canvas_owner.close()
            self._canvas = self._canvas_owner.enter_context(canvas)
        self.draw(self._canvas.framebuffer, frame, values)
        return self._canvas

    def picture(self, frame: Frame, values: Values, *, keeps_alpha: bool = True) -> Image.Image:
        """One frame as RGBA with straight alpha or, without `keeps_alpha`, as RGB."""
        picture = self.paint(frame, values).picture()
        if not keeps_alpha:
            return picture.convert("RGB")
        if self.drawable.host.premultiplies:
            return Image.frombytes("RGBa", picture.size, picture.tobytes()).convert("RGBA")
        return picture

    def _fed(self, frame: Frame) -> Values:
        sizes, channels = self._texture_sizes, self.drawable.host.channels
        feeds = feed_values(frame, [sizes.get(name, (0, 0)) for name in channels])
        return {
            **{f"{name}Resolution": size for name, size in sizes.items()},
            **{name: feeds[feed] for name, feed in self.drawable.feeds.items()},
        }

    def _block_bytes(self, block: str, size: int, values: Values) -> bytes:
        data = bytearray(size)
        for uniform in self.drawable.uniforms:
            if uniform.block == block and uniform.name in values:
                numbers = _typed(
                    values[uniform.name], _FORMAT_BY_SCALAR[uniform.type.scalar or "int"]
                )
                for offset, number in zip(uniform.offsets, numbers, strict=False):
                    data[offset : offset + number.itemsize] = number.tobytes()
        return bytes(data[:size])


def _typed(numbers: Sequence[float], code: str) -> Any:
    with np.errstate(all="ignore"):
        return np.array(numbers, "f8").astype(code)


def _write(uniform: Any, numbers: Sequence[float]) -> None:
    """Sets a uniform, cutting or padding to fit: the driver may have shortened an array."""
    count = uniform.dimension * uniform.array_length
    uniform.write(_typed([*numbers, *[0] * count][:count], uniform.fmt[-1]).tobytes())


def _compile(gl: moderngl.Context, drawable: Drawable) -> moderngl.Program:
    version, vertex, fragment = drawable.version, drawable.vertex, drawable.fragment
    outputs = {each.name: location for location, each in drawable.outputs.items() if each.name}
    try:
        return gl.program(
            as_written(vertex, version), as_written(fragment, version), fragment_outputs=outputs
        )
    except moderngl.Error as refusal:
        try:
            vertex, fragment = (
                as_desktop(vertex, version, "vert"),
                as_desktop(fragment, version, "frag", len(drawable.outputs)),
            )
            return gl.program(vertex, fragment, fragment_outputs=outputs)
        except moderngl.Error:
            raise _explain(str(refusal), drawable) from None


def _explain(log: str, drawable: Drawable) -> GlslpackError:
    found = _LOG_LINE.search(log) if "fragment_shader" in log else None
    # moderngl puts a heading, underlined, above the driver's own words.
    words = found[3] if found else " ".join(log.rpartition("===\n")[2].split())
    message = f"the OpenGL driver refuses this shader: {words}"
    if found and drawable.bundle:
        line = int(found[1] or found[2])
        return GlslpackError(drawable.bundle.diagnostic(line, Code.DRIVER, message))
    return cannot_draw(drawable.name, message)
