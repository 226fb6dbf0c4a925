"""An off-screen target to draw on, and its pixels."""

from collections.abc import Mapping
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from glslpack.diagnostics import Code, failure
from glslpack.render.context import Owner
from glslpack.render.drawable import Output
from glslpack.render.feeds import Size

_NUMPY_TYPES = {"f1": np.uint8, "f4": np.float32, "i4": np.int32, "u4": np.uint32}


class Canvas(Owner):
    """A framebuffer with one attachment for each output. Leaving its `with` releases it."""

    def __init__(
        self,
        gl: moderngl.Context,
        size: Size,
        outputs: Mapping[int, Output],
        *,
        floats: bool = False,
        depth: bool = False,
    ) -> None:
        """Allocates zeroed attachments. Colours are bytes, or 32-bit floats with `floats`."""
        if max(size) > (limit := gl.info["GL_MAX_TEXTURE_SIZE"]):
            raise failure(Code.USAGE, f"this driver draws at most {limit} pixels each way")
        super().__init__()
        self.size = size
        self._outputs = outputs
        dtypes = {"float": "f4" if floats else "f1", "int": "i4", "uint": "u4"}
        self.textures: list[moderngl.Texture] = [
            self._owned(gl.texture(size, 4, dtype=dtypes[outputs.get(location, Output()).scalar]))
            for location in range(max(outputs) + 1)
        ]
        depths = self._owned(gl.depth_renderbuffer(size)) if depth else None
        self.framebuffer: moderngl.Framebuffer = self._owned(gl.framebuffer(self.textures, depths))
        self.framebuffer.clear()

    def pixels(self, location: int = 0) -> NDArray[Any]:
        """One output's rows from the bottom up, with only the components that are written."""
        dtype = self.textures[location].dtype
        data = self.framebuffer.read(components=4, attachment=location, dtype=dtype)
        rows = np.frombuffer(data, _NUMPY_TYPES[dtype]).reshape(self.size[1], self.size[0], 4)
        return rows[..., : self._outputs[location].components]

    def picture(self) -> Image.Image:
        """Output 0 as upright RGBA. Unwritten components are filled in from opaque black."""
        written = self.pixels()[::-1]
        rgba = np.empty((*written.shape[:2], 4), np.uint8)
        rgba[:] = (0, 0, 0, 255)
        rgba[..., : written.shape[2]] = written
        return Image.fromarray(rgba)
