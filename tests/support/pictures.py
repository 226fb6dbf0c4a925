"""Draws with Mesa and no help from glslpack, so that its output can be judged."""

import functools
import re

import moderngl
import numpy as np
from PIL import Image

_COMMENT = re.compile(r"//(?:\\\n|.)*|/\*[\s\S]*?\*/")


@functools.cache
def _context():
    return moderngl.create_standalone_context(backend="egl")


def inject(source, **macros):
    """Define macros after the `#version` line, as a host does."""
    lines = "".join(f"#define {name} {value}\n" for name, value in macros.items())
    first, _, rest = source.partition("\n")
    return f"{first}\n{lines}{rest}" if first.startswith("#version") else lines + source


def both_stages(source):
    """A vertex and a fragment shader, of which `source` is one.

    A vertex shader reads its corner from `xy`, and writes its colour to `shade`.
    """
    stated = re.match(r"#version \d+( es)?", source)
    version = stated[0] if stated else "#version 100"
    is_old = re.search(r" 1[012]0", version)
    if "gl_Position" not in source:
        main = "void main() { gl_Position = vec4(xy, 0.0, 1.0); }"
        return f"{version}\n{'attribute' if is_old else 'in'} vec2 xy; {main}", source
    if is_old:
        return (
            source,
            f"{version}\nvarying highp vec4 shade; void main() {{ gl_FragColor = shade; }}",
        )
    interface = "in highp vec4 shade; out highp vec4 color;"
    return source, f"{version}\n{interface} void main() {{ color = shade; }}"


def draw(source, size=(32, 32), /, **uniforms):
    """An array of RGBA rows. Samplers see one fixed, colourful texture."""
    source = _COMMENT.sub(lambda comment: comment[0].replace("#include", ""), source)
    if not source.startswith("#version"):
        source = "#version 100\n" + source
    vertex, fragment = both_stages(source)
    with _context() as gl:
        program = gl.program(vertex_shader=vertex, fragment_shader=fragment)
        defaults = {"u_resolution": size, "u_mouse": (size[0] / 2, size[1] / 2), "u_time": 1.0}
        for name, value in (defaults | uniforms).items():
            if name in program:
                program[name].value = value
        texture = gl.texture((8, 8), 4, np.random.default_rng(1).bytes(256))
        texture.use()
        corners = gl.buffer(np.array([-1, -1, 3, -1, -1, 3], "f4"))
        triangle = gl.vertex_array(program, corners, "xy")
        target = gl.simple_framebuffer(size)
        target.use()
        target.clear()
        triangle.render()
        data = target.read(components=4)
        for resource in (triangle, corners, target, texture, program):
            resource.release()
    return np.frombuffer(data, np.uint8).reshape(size[1], size[0], 4).astype(int)


def grey(source, **macros):
    """The red channel of a shader that paints one colour, from 0 to 1, to two places."""
    return round(draw(inject(source, **macros), (2, 2))[0, 0, 0] / 255, 2)


def difference(first, second):
    return int(np.abs(first - second).max())


def read_image(path, mode="RGB"):
    """An array of rows, from the top down."""
    with Image.open(path) as image:
        return np.asarray(image.convert(mode)).astype(int)


def rendered(project, files, *flags, mode="RGB"):
    """Write `files`, and return what `glslpack render` makes of main.frag."""
    project.write(files if isinstance(files, dict) else {"main.frag": files})
    project.run("render", "main.frag", "-o", "out.png", "--size", "8x8", *flags)
    return read_image(project.root / "out.png", mode)
