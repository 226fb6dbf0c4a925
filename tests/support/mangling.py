"""Draws a program as an application would: by the names that a bundle's map gives it."""

import json
import zlib

import numpy as np

from support.pictures import _context

MANGLE = ("--minify", "--mangle", "--emit", "glsl,manifest")
SIZE = 8
_KEYWORDS = {
    "vert": "vertex_shader", "frag": "fragment_shader", "geom": "geometry_shader",
    "tesc": "tess_control_shader", "tese": "tess_evaluation_shader",
}  # fmt: skip
_DRAW = """([vertex, fragment, corner, uniforms, size]) => {
    window.mangling ??= document.createElement("canvas").getContext("webgl2", { antialias: false });
    const gl = window.mangling;
    gl.viewport(0, 0, (gl.canvas.width = size), (gl.canvas.height = size));
    const program = gl.createProgram();
    for (const [stage, text] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
        const shader = gl.createShader(stage);
        gl.shaderSource(shader, text);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
    }
    gl.bindAttribLocation(program, 0, corner);
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(vertex + fragment);
    gl.useProgram(program);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
    for (const [name, value] of Object.entries(uniforms)) {
        gl.uniform1f(gl.getUniformLocation(program, name), value);
    }
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    const pixels = new Uint8Array(size * size * 4);
    gl.readPixels(0, 0, size, size, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    gl.deleteProgram(program);
    return [...pixels];
}"""


def names_of(project, *bundles, folder="dist"):
    """The manifest's names for these bundles, which must agree; by default, for all of them."""
    listed, names = json.loads(project.read(f"{folder}/manifest.json"))["bundles"], {}
    for bundle in bundles or listed:
        for old, new in listed[bundle]["names"].items():
            assert names.setdefault(old, new) == new
    return names


def changed(names):
    return {old for old, new in names.items() if old != new}


def in_mesa(stages, names=None, corner="aCorner", **values):
    """The pixels of the texts, given by stage. Each uniform gets a value by its old name."""
    old_names = {new: old for old, new in (names or {}).items()}
    texts = {
        _KEYWORDS[stage]: text if text.startswith("#version") else f"#version 100\n{text}"
        for stage, text in stages.items()
    }
    with _context() as gl:
        program, made = gl.program(**texts), []
        for name in program:
            old, member = name if names is None else old_names.get(name), program[name]
            random = np.random.default_rng(zlib.crc32(str(old).encode()))
            if type(member).__name__ == "UniformBlock":
                made.append(gl.buffer(random.random(member.size // 4, "f4")))
                member.binding = len(made)
                made[-1].bind_to_uniform_block(len(made))
            elif type(member).__name__ == "Uniform":
                numbers = random.random(member.dimension * member.array_length, "f4")
                member.write(np.array(values.get(old, numbers), "f4").tobytes())
        corners = gl.buffer(np.array([-1, -1, 3, -1, -1, 3], "f4"))
        triangle = gl.vertex_array(program, corners, names[corner] if names else corner)
        target = gl.simple_framebuffer((SIZE, SIZE))
        target.use()
        target.clear()
        triangle.render(gl.PATCHES if "tese" in stages else gl.TRIANGLES)
        data = target.read(components=4)
        for resource in (triangle, corners, target, program, *made):
            resource.release()
    return list(data)


def in_chromium(browser, stages, names=None, corner="aCorner", **values):
    """The pixels of a vertex and a fragment shader. The `values` are floats, by their old names."""
    spelt = {names[old] if names else old: value for old, value in values.items()}
    corner = names[corner] if names else corner
    return browser.page.evaluate(_DRAW, [stages["vert"], stages["frag"], corner, spelt, SIZE])
