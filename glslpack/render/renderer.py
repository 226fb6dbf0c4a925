"""Draws a `Drawable` with OpenGL: its passes in turn, and its buffers from frame to frame."""

import statistics
import time
from collections.abc import Mapping
from contextlib import ExitStack

import moderngl
import numpy as np
from PIL import Image

from glslpack.render.canvas import Canvas
from glslpack.render.drawable import Drawable, Output, Pass, Values
from glslpack.render.feeds import Frame, Size
from glslpack.render.program import Program, UnsetInputs

_TIMED_FRAMES = range(3, 31)
_TIMING_SECONDS = 0.3


class Renderer(ExitStack):
    """A drawable as compiled by the driver, with its canvas and buffers. Closing frees them."""

    def __init__(
        self, gl: moderngl.Context, drawable: Drawable, pictures: Mapping[str, Image.Image]
    ) -> None:
        """Links each pass. `pictures` are by path. Raises GlslpackError if the driver refuses."""
        super().__init__()
        self.drawable = drawable
        self._gl = gl
        with ExitStack() as stack:
            self._programs = {
                drawn: stack.enter_context(Program(gl, drawn, pictures))
                for drawn in drawable.passes
            }
            self.push(stack.pop_all())
        self._canvases = self.enter_context(ExitStack())
        # The canvases of this frame and of the last, by target.
        self._current: dict[str, Canvas] = {}
        self._previous: dict[str, Canvas] = {}
        self._frame: Frame | None = None
        self._values: Values

    @property
    def size(self) -> Size | None:
        """The size of the latest frame, and so of the buffers; None before the first."""
        return self._frame.size if self._frame else None

    def unset(self, values: Values) -> UnsetInputs:
        """The inputs that are left without a value when the passes are drawn with `values`."""
        return UnsetInputs.join(program.unset(values) for program in self._programs.values())

    def paint(self, frame: Frame, values: Values) -> Canvas:
        """Draws every pass, on a canvas that lasts until the next call.

        A higher frame number than the last advances the buffers, and an equal one redraws that
        frame. A lower number, or another size, resets the buffers to zero.
        """
        last = self._frame
        step = (frame.number or 0) - (last.number or 0) if last else -1
        if step < 0 or (last and last.size != frame.size):
            self._make_canvases(frame.size)
        elif step:
            for name, canvas in self._previous.items():
                self._current[name], self._previous[name] = canvas, self._current[name]
        self._frame, self._values = frame, values
        buffers = {name: canvas.textures[0] for name, canvas in self._previous.items()}
        for drawn, program in self._programs.items():
            canvas = self._current[drawn.target]
            program.draw(canvas.framebuffer, frame, values, buffers)
            if drawn.target:
                buffers[drawn.target] = canvas.textures[0]
        return self._current[""]

    def picture(self, *, keeps_alpha: bool = True) -> Image.Image:
        """The latest frame as RGBA with straight alpha or, without `keeps_alpha`, as RGB."""
        picture = self._current[""].picture()
        if not keeps_alpha:
            return picture.convert("RGB")
        if self.drawable.passes[-1].host.premultiplies:
            return Image.frombytes("RGBa", picture.size, picture.tobytes()).convert("RGBA")
        return picture

    def count_nan(self) -> int:
        """How many pixels of the latest frame are NaN, which bytes cannot show."""
        assert self._frame
        last = self.drawable.passes[-1]
        buffers = {name: self._current[name].textures[0] for name in self._previous}
        with self._canvas(last, self._frame.size, floats=True) as canvas:
            self._programs[last].draw(canvas.framebuffer, self._frame, self._values, buffers)
            return int(np.isnan(canvas.pixels()).any(axis=2).sum())

    def frame_time(self) -> float:
        """The median time to redraw the latest frame, in seconds."""
        assert self._frame
        times: list[float] = []
        while len(times) < _TIMED_FRAMES.start or (
            len(times) in _TIMED_FRAMES and sum(times) < _TIMING_SECONDS
        ):
            self._gl.finish()
            start = time.perf_counter()
            self.paint(self._frame, self._values)
            self._gl.finish()
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    def _make_canvases(self, size: Size) -> None:
        self._canvases.close()
        self._frame = None
        for drawn in self.drawable.passes:
            for canvases in (self._current, self._previous)[: 2 if drawn.target else 1]:
                canvas = self._canvas(drawn, size, floats=bool(drawn.target))
                canvases[drawn.target] = self._canvases.enter_context(canvas)

    def _canvas(self, drawn: Pass, size: Size, *, floats: bool) -> Canvas:
        output = Output() if drawn.target else drawn.outputs[0]
        return Canvas(self._gl, size, {0: output}, floats=floats, depth=drawn.has_camera)
