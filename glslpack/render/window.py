"""A window with an OpenGL context, and what the keys and the pointer do in it."""

import os
import sys
import time
from collections import deque
from typing import Any, Literal

import glfw
import moderngl

from glslpack.diagnostics import Code, failure
from glslpack.render.camera import Camera
from glslpack.render.context import DRIVER_HELP
from glslpack.render.feeds import Frame, Point, Size

Action = Literal["screenshot", "next", "previous"]

KEYS = "Space pause, R restart, S screenshot, Left/Right other entry, Esc quit"
ORBIT_HELP = "Drag to turn the mesh, scroll to zoom"

_ACTIONS: dict[str | int, Action] = {
    "s": "screenshot",
    "n": "next",
    "p": "previous",
    glfw.KEY_RIGHT: "next",
    glfw.KEY_LEFT: "previous",
}
_SHORTEST_FRAME = 1 / 250  # Where nothing waits for the screen's refresh.
_LONGEST_WAIT = 0.1  # Python sees Ctrl-C only between waits.
_NO_WINDOW_HELP = "glslpack render FILE -o picture.png draws without a display"


class _Loader:
    """Finds OpenGL's functions through GLFW. moderngl's own loader fails under Wayland."""

    def load_opengl_function(self, name: str) -> int:
        return int(glfw.get_proc_address(name) or 0)


class Window:
    """An open window, with its clock, its pointer, its camera and the actions that keys ask for."""

    def __init__(
        self, size: Size, pointer: Point | None, start_time: float, camera: Camera
    ) -> None:
        """Opens the window. Raises GlslpackError if there is no display, or no OpenGL."""
        self._handle = _open(size)
        moderngl.init_context(_Loader())
        self.gl = moderngl.get_context()
        self.actions: deque[Action] = deque()
        self.is_paused = False
        self._title = ""
        self._pointer, self._camera = pointer, camera
        x, y = pointer or (0, 0)
        self._drag = (x, y, -x, -y)
        self._has_moved = False
        self._is_held = False
        self._start_time = start_time
        self._time, self._frame, self._frame_rate = start_time, 0, 60.0
        self._tick = time.monotonic()
        self._is_stale = True
        glfw.set_key_callback(self._handle, self._on_key)
        glfw.set_cursor_pos_callback(self._handle, self._on_move)
        glfw.set_mouse_button_callback(self._handle, self._on_button)
        glfw.set_scroll_callback(self._handle, self._on_scroll)
        glfw.set_window_refresh_callback(self._handle, lambda _: self.invalidate())
        glfw.set_framebuffer_size_callback(self._handle, lambda *_: self.invalidate())

    def close(self) -> None:
        glfw.terminate()

    @property
    def is_open(self) -> bool:
        return not glfw.window_should_close(self._handle)

    @property
    def needs_frame(self) -> bool:
        is_visible = not glfw.get_window_attrib(self._handle, glfw.ICONIFIED)
        return is_visible and (self._is_stale or not self.is_paused)

    @property
    def frame(self) -> Frame:
        width, height = glfw.get_framebuffer_size(self._handle)
        now = time.localtime()
        seconds = 3600 * now.tm_hour + 60 * now.tm_min + now.tm_sec + time.time() % 1
        return Frame(
            (max(width, 1), max(height, 1)),
            self._time,
            self._pointer,
            self._drag,
            self._frame_rate,
            self._frame,
            (now.tm_year, now.tm_mon - 1, now.tm_mday, seconds),
            self._camera,
        )

    def invalidate(self) -> None:
        self._is_stale = True

    def rewind(self) -> None:
        """Goes back to the first frame, and to its time."""
        self._time, self._frame = self._start_time, 0

    def wake(self) -> None:
        """Ends `wait` early. Any thread may call this."""
        glfw.post_empty_event()

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            # A file's name need not be valid Unicode.
            glfw.set_window_title(self._handle, title.encode(errors="replace").decode())

    def wait(self) -> None:
        """Takes in events until the next frame is due, and moves the clock on."""
        due = self._tick + (_SHORTEST_FRAME if self.needs_frame else _LONGEST_WAIT)
        was_paused = self.is_paused
        glfw.wait_events_timeout(max(due - time.monotonic(), 1e-4))
        previous, self._tick = self._tick, time.monotonic()
        if not (was_paused or self.is_paused):
            self._time += self._tick - previous
            self._frame_rate = 1 / max(self._tick - previous, 1e-4)

    def show(self, picture: moderngl.Framebuffer) -> None:
        # Mesa keeps gl_FragCoord upside down if one program draws both on and off the screen.
        self.gl.copy_framebuffer(self.gl.screen, picture)
        glfw.swap_buffers(self._handle)
        self._frame += not self.is_paused
        self._is_stale = False
        # The drag's last component is positive only in the frame of the click.
        self._drag = (*self._drag[:3], -abs(self._drag[3]))

    def _on_key(self, _window: Any, key: int, scancode: int, state: int, _mods: int) -> None:
        if state != glfw.PRESS:
            return
        # A key's code is its place on a US keyboard; its name is the letter that it bears.
        letter = glfw.get_key_name(key, scancode) or ""
        if key == glfw.KEY_ESCAPE or letter == "q":
            glfw.set_window_should_close(self._handle, True)
        elif key == glfw.KEY_SPACE:
            self.is_paused = not self.is_paused
        elif letter == "r":
            self._start_time = 0.0
            self.rewind()
        elif action := _ACTIONS.get(letter or key):
            self.actions.append(action)
        self.invalidate()

    def _on_move(self, _window: Any, x: float, y: float) -> None:
        # On a dense screen, a window has more pixels than its size says.
        width, height = glfw.get_framebuffer_size(self._handle)
        scale = width / max(glfw.get_window_size(self._handle)[0], 1)
        old, new = self._pointer, (x * scale, height - y * scale)
        self._pointer, self._has_moved = new, True
        if self._is_held and old:
            self._drag = (*self._pixel(), *self._drag[2:])
            right, up = ((b - a) / max(height, 1) for a, b in zip(old, new, strict=True))
            self._camera = self._camera.orbited(right, up)
        self.invalidate()

    def _on_button(self, window: Any, button: int, state: int, _mods: int) -> None:
        if button != glfw.MOUSE_BUTTON_LEFT:
            return
        if not self._has_moved:  # Otherwise the pointer may have moved on since this event.
            self._on_move(window, *glfw.get_cursor_pos(window))
        self._is_held = state == glfw.PRESS
        x, y, first_x, first_y = self._drag
        released = (x, y, -abs(first_x), -abs(first_y))
        self._drag = (*self._pixel(), *self._pixel()) if self._is_held else released
        self.invalidate()

    def _on_scroll(self, _window: Any, _across: float, steps: float) -> None:
        self._camera = self._camera.zoomed(steps)
        self.invalidate()

    def _pixel(self) -> Point:
        """The whole pixel of the canvas that is nearest to the pointer."""
        (x, y), (width, height) = self._pointer or (0, 0), self.frame.size
        return min(max(x // 1, 0), width - 1), min(max(y // 1, 0), height - 1)


def _open(size: Size) -> Any:
    reasons: list[str] = []
    glfw.set_error_callback(lambda _code, text: reasons.append(os.fsdecode(text)))
    has_display = sys.platform != "linux" or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")
    if not (has_display and glfw.init()):
        message = ": ".join(["there is no display to open a window on", *reasons[:1]])
        raise failure(Code.MISSING_PROGRAM, message, _NO_WINDOW_HELP)
    glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
    glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
    glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
    glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
    glfw.window_hint(glfw.ALPHA_BITS, 0)
    glfw.window_hint(glfw.DEPTH_BITS, 0)
    if not (handle := glfw.create_window(*size, "glslpack", None, None)):
        glfw.terminate()
        message = ": ".join(["cannot open an OpenGL 3.3 window", *reasons[-1:]])
        raise failure(Code.MISSING_PROGRAM, message, f"{DRIVER_HELP}; or {_NO_WINDOW_HELP}")
    glfw.make_context_current(handle)
    glfw.swap_interval(1)
    return handle
