"""One pass as OpenGL holds it: its program, mesh, textures and uniform buffers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from glslpack.hosts.sampling import SIZE_SUFFIX, Sampling
from glslpack.render.camera import camera_feeds
from glslpack.render.context import Owner
from glslpack.render.desktop import RENAMED_PREFIX
from glslpack.render.drawable import Pass, Values, cannot_draw
from glslpack.render.driver import link_program
from glslpack.render.feeds import Frame, Size, feed_values
from glslpack.render.meshes import make_mesh
from glslpack.render.textures import AnyTexture, default_texture, make_texture, set_sampling
from glslpack.render.uniforms import element_names
from glslpack.semantics.uniforms import Uniform

_FORMATS = {"float": "f4", "double": "f8", "int": "i4", "bool": "i4", "uint": "u4"}
# moderngl cannot set a sampler of some types, such as samplerBuffer. Those stay on unit 0.
_FIRST_UNIT = 1
# The indices of the upper left 3 by 3 in a mat4.
_UPPER_LEFT = (0, 1, 2, 4, 5, 6, 8, 9, 10)


class UnsetInputs(NamedTuple):
    """The inputs that a picture can depend on, and that were given no value."""

    uniforms: list[str]
    """Uniforms that are left at 0."""
    samplers: list[str]
    """Samplers that show the test card."""
    attributes: list[str]
    """Attributes that get seeded values."""
    pictures: list[str]
    """The real paths of the code's pictures that cannot be read."""

    @staticmethod
    def join(parts: Iterable["UnsetInputs"]) -> "UnsetInputs":
        fields = zip(*parts, strict=True)
        return UnsetInputs(*([name for names in field for name in names] for field in fields))


class Program(Owner):
    """A pass as compiled by the driver. Leaving its `with` releases it."""

    def __init__(
        self,
        gl: moderngl.Context,
        drawn: Pass,
        pictures: Mapping[str, Image.Image],
        captured: Sequence[str] = (),
    ) -> None:
        """Links the pass. `pictures` are by path; `captured` names what `transform` returns.

        Raises GlslpackError if the driver refuses.
        """
        super().__init__()
        self._gl, self.drawn = gl, drawn
        program = self._owned(link_program(gl, drawn, varyings=captured))
        # Inputs that the driver optimised away are not among the members.
        members = {name.replace(RENAMED_PREFIX, ""): program[name] for name in program}
        self._active = {n: m for n, m in members.items() if isinstance(m, moderngl.Uniform)}
        self._attributes = {n: m for n, m in members.items() if isinstance(m, moderngl.Attribute)}
        self._mesh = self._upload_mesh(program)
        self._blocks: dict[str, moderngl.Buffer] = {}
        for name, member in members.items():
            if isinstance(member, moderngl.UniformBlock):
                member.binding = len(self._blocks)
                self._blocks[name] = self._owned(gl.buffer(reserve=member.size))
        self._textures: dict[str, AnyTexture | None] = {}
        self._sampling: dict[str, Sampling] = {}
        self._picture_sizes: dict[str, Size] = {}
        self._without_picture: list[str] = []
        self._unreadable: list[str] = []
        self._has_drawn = False
        self._load_textures(pictures)

    def _upload_mesh(self, program: moderngl.Program) -> Any:
        gl, mesh, content = self._gl, make_mesh(self.drawn.geometry), []
        for attribute in self.drawn.attributes:
            if active := self._attributes.get(attribute.name):
                format = _FORMATS[attribute.type.scalar or "float"]
                data = self._owned(gl.buffer(np.array(mesh.numbers(attribute), format)))
                content.append((data, f"{attribute.type.components}{format}", active.name))
        indices = self._owned(gl.buffer(np.array(mesh.indices or range(len(mesh.vertices)), "u4")))
        mode = moderngl.TRIANGLES if mesh.indices else moderngl.POINTS
        return self._owned(gl.vertex_array(program, content, index_buffer=indices, mode=mode))

    def _load_textures(self, pictures: Mapping[str, Image.Image]) -> None:
        """Gives each sampler that the driver has kept a texture unit."""
        for uniform in filter(lambda u: u.type.is_sampler, self.drawn.uniforms):
            active, first = self._active.get(uniform.name), len(self._textures)
            for name in element_names(uniform):
                self._sampling[name] = self.drawn.sampling_of(uniform, name)
                is_buffer = name in self.drawn.buffers
                texture = None if is_buffer else self._load_texture(uniform, name, pictures)
                if active:
                    self._textures[name] = texture
            if active:
                _write(active, range(_FIRST_UNIT + first, _FIRST_UNIT + len(self._textures)))

    def _load_texture(
        self, uniform: Uniform, element: str, pictures: Mapping[str, Image.Image]
    ) -> AnyTexture | None:
        drawn = self.drawn
        path = drawn.pictures.get(element) or drawn.pictures.get(uniform.name)
        if (loaded := drawn.loaded.get(element)) and loaded.path in pictures:
            path = loaded.path
        picture = pictures[path] if path else default_texture()
        self._picture_sizes.setdefault(uniform.name, picture.size)
        if uniform.name not in self._active:
            return None
        if not path:
            self._without_picture.append(element)
            self._unreadable += [loaded.path] if loaded else []
        if texture := make_texture(self._gl, uniform.type.name, picture, drawn.host, loaded):
            set_sampling(self._owned(texture), self._sampling[element])
        return texture

    def unset(self, values: Values) -> UnsetInputs:
        """The inputs that are left without a value when the pass is drawn with `values`."""
        known = self._values(Frame((1, 1)), values)
        uniforms = [
            uniform.name
            for uniform in self.drawn.uniforms
            if not uniform.type.is_sampler and uniform.name not in known
            if uniform.block in self._blocks
            # Desktop GLSL can give a uniform an initial value.
            or (uniform.name in self._active and not any(self._active[uniform.name].read()))
        ]
        seeded = (a.name for a in self.drawn.attributes if not (a.source or a.type.is_matrix))
        attributes = [name for name in seeded if name in self._attributes]
        return UnsetInputs(uniforms, self._without_picture, attributes, self._unreadable)

    def draw(
        self,
        target: moderngl.Framebuffer,
        frame: Frame,
        values: Values,
        buffers: Mapping[str, moderngl.Texture] = {},
    ) -> None:
        """Draws one frame into `target`. `values` win over the pass's own."""
        gl, drawn = self._gl, self.drawn
        self._bind(frame, values, buffers)
        flags = moderngl.PROGRAM_POINT_SIZE * ("gl_PointSize" in drawn.vertex.text)
        flags |= moderngl.DEPTH_TEST * drawn.has_camera | moderngl.BLEND * drawn.blends
        gl.enable_only(flags)
        source = moderngl.ONE if drawn.host.premultiplies else moderngl.SRC_ALPHA
        factors: Any = source, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE
        gl.blend_func = factors
        target.use()
        if not drawn.keeps_pixels:
            target.clear(alpha=float(drawn.blends))
        if self._has_drawn:
            self._mesh.render()
        else:
            self._render_checked()

    def _render_checked(self) -> None:
        """Draws the mesh, and raises GlslpackError if the driver refuses. That check is slow."""
        _ = self._gl.error  # Reading an earlier error clears it.
        self._mesh.render()
        if (error := self._gl.error) != "GL_NO_ERROR":
            raise cannot_draw(self.drawn.name, f"the OpenGL driver refuses to draw this: {error}")
        self._has_drawn = True

    def transform(self, frame: Frame, values: Values, width: int) -> NDArray[np.uint32]:
        """Runs the vertex shader alone. Returns `width` captured words for each vertex."""
        self._bind(frame, values, {})
        count = self._mesh.vertices
        captured = self._owned(self._gl.buffer(reserve=4 * width * count))
        self._mesh.transform(captured, moderngl.POINTS)
        return np.frombuffer(captured.read(), np.uint32).reshape(count, width)

    def _bind(self, frame: Frame, given: Values, buffers: Mapping[str, moderngl.Texture]) -> None:
        values = self._values(frame, given)
        for name in values.keys() & self._active.keys():
            _write(self._active[name], values[name])
        for binding, (name, buffer) in enumerate(self._blocks.items()):
            buffer.write(self._block_bytes(name, buffer.size, values))
            buffer.bind_to_uniform_block(binding)
        for unit, (name, private) in enumerate(self._textures.items(), _FIRST_UNIT):
            if shared := buffers.get(self.drawn.buffers.get(name, "")):
                set_sampling(shared, self._sampling[name])  # Each pass may read it in its own way.
            if texture := shared or private:
                texture.use(unit)

    def _values(self, frame: Frame, given: Values) -> Values:
        drawn, (width, height) = self.drawn, frame.size
        sizes = self._picture_sizes | dict.fromkeys(drawn.buffers, frame.size)
        feeds = feed_values(frame, [sizes.get(name, (0, 0)) for name in drawn.host.channels])
        feeds |= camera_feeds(frame.camera, drawn.geometry, width / height, drawn.host.unit_quad)
        values: dict[str, Sequence[float]] = {n + SIZE_SUFFIX: size for n, size in sizes.items()}
        for name, parts in drawn.feeds.items():
            values[name] = [n for p in parts for n in (feeds[p] if isinstance(p, str) else [p])]
        for uniform in drawn.uniforms:
            if uniform.type.name == "mat3" and len(values.get(uniform.name, ())) == 16:
                values[uniform.name] = [values[uniform.name][index] for index in _UPPER_LEFT]
        return {**values, **drawn.values, **given}

    def _block_bytes(self, block: str, size: int, values: Values) -> bytes:
        data = bytearray(size)
        for uniform in self.drawn.uniforms:
            if uniform.block == block and uniform.name in values:
                numbers = _typed(values[uniform.name], _FORMATS[uniform.type.scalar or "int"])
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
