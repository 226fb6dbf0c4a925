"""Draws in Chromium, whose compiler folds and scopes a few things unlike Mesa's."""

import base64

import numpy as np

from support.pictures import both_stages

_DRAW = """([sources, size, uniforms]) => {
    window.drawing ??= document.createElement("canvas").getContext("webgl2", { antialias: false });
    const gl = window.drawing;
    gl.canvas.width = gl.canvas.height = size;
    gl.viewport(0, 0, size, size);
    gl.bindBuffer(gl.ARRAY_BUFFER, (window.corners ??= gl.createBuffer()));
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
    return sources.map(([vertex, source]) => {
        const program = gl.createProgram();
        let log = "";
        for (const [stage, text] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, source]]) {
            const shader = gl.createShader(stage);
            gl.shaderSource(shader, text);
            gl.compileShader(shader);
            gl.attachShader(program, shader);
            log += gl.getShaderInfoLog(shader);
            gl.deleteShader(shader);
        }
        gl.linkProgram(program);
        if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(log + source);
        gl.useProgram(program);
        for (const [name, value] of Object.entries(uniforms)) {
            gl.uniform1f(gl.getUniformLocation(program, name), value);
        }
        gl.clear(gl.COLOR_BUFFER_BIT);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
        const pixels = new Uint8Array(size * size * 4);
        gl.readPixels(0, 0, size, size, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
        gl.deleteProgram(program);
        return btoa(String.fromCharCode(...pixels));
    });
}"""


def draw_in_browser(browser, sources, size, **uniforms):
    """An array of bytes for each source. Uniforms are floats."""
    pictures = browser.page.evaluate(_DRAW, [list(map(both_stages, sources)), size, uniforms])
    return [np.frombuffer(base64.b64decode(each), np.uint8).astype(int) for each in pictures]
