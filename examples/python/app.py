"""Draws a flower into petals.png."""

import struct
import sys

import moderngl
from PIL import Image

SIZE = (400, 400)

VERTEX = """
#version 330
in vec2 corner;
out vec2 point;

void main() {
    point = corner;
    gl_Position = vec4(corner, 0.0, 1.0);
}
"""

FRAGMENT = """
#version 330
const float PETALS = 6.0;
uniform vec3 tint;
in vec2 point;
out vec4 color;

void main() {
    float edge = 0.6 + 0.3 * cos(PETALS * atan(point.y, point.x));
    color = vec4(tint * smoothstep(0.0, 0.3, edge - length(point)), 1.0);
}
"""

# On Linux, EGL needs no display.
options = {"backend": "egl"} if sys.platform == "linux" else {}
ctx = moderngl.create_standalone_context(**options)
program = ctx.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT)
program["tint"] = (1.0, 0.5, 0.7)

canvas = ctx.simple_framebuffer(SIZE)
canvas.use()
corners = ctx.buffer(struct.pack("6f", -1, -1, 3, -1, -1, 3))
ctx.vertex_array(program, corners, "corner").render()
Image.frombytes("RGB", SIZE, canvas.read()).save("petals.png")
