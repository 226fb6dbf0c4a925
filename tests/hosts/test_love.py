"""LÖVE's shaders, against the real LÖVE."""

import os
import subprocess
from pathlib import Path

import numpy as np

from support.needs import need_program
from support.pictures import difference, rendered

EFFECT = "vec4 effect(vec4 color, Image texture, vec2 uv, vec2 at) { return %s; }\n"
RAMP = "number ramp(number x) { number low = 0.1; return low + 0.8 * x; }\n"
GRADIENT = RAMP + EFFECT % "color * vec4(ramp(uv.x), uv.y, at.y / love_ScreenSize.y, 1.0)"
BOTH = """varying float depth;
#ifdef VERTEX
vec4 position(mat4 transform, vec4 vertex) { depth = VertexTexCoord.x; return transform * vertex; }
#endif
#ifdef PIXEL
vec4 effect(vec4 color, Image image, vec2 uv, vec2 at) { return vec4(depth, uv, 1.0); }
#endif
"""
WORKING = {
    "gradient.glsl": GRADIENT,
    "both.fs": BOTH,
    "plain.frag": "extern number gain = 0.5;\n" + EFFECT % "gain * texture2D(texture, uv)",
    "moved.glsl": "vec4 position(mat4 m, vec4 v) { return ProjectionMatrix * (v + v.wzzz); }",
    "three.glsl": "#pragma language glsl3\n/*! A licence */\n"
    + EFFECT.replace("texture", "image") % "texture(image, uv) * gammaCorrectColor(uv.xyxy)",
    "canvases.glsl": "uniform Image MainTex;\n"
    "void effect() { love_Canvases[0] = Texel(MainTex, VaryingTexCoord.xy) * VaryingTexCoord; }",
}
BROKEN = {
    "sample.glsl": EFFECT.replace("Image texture", "Image image") % "texture(image, uv)",
    "main.glsl": "uniform Image MainTex;\n" + EFFECT % "color",
    "stage.glsl": BOTH.replace("vec4(depth, uv", "vec4(VertexPosition.xyz"),
    "vertex.glsl": BOTH.replace("VertexTexCoord.x", "love_PixelCoord.x"),
}


def in_love(paths, display, folder):
    """The picture that LÖVE draws with each shader; None for one that it refuses."""
    (game := folder / "game").mkdir()
    (game / "main.lua").write_bytes(Path(__file__).with_name("love_main.lua").read_bytes())
    (game / "conf.lua").write_text("function love.conf(t) t.modules.audio = false end")
    env = {**os.environ, "DISPLAY": display, "XDG_DATA_HOME": str(folder)}
    command = [need_program("love"), game, *paths]
    said = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60, check=True)
    words = [line.split(" ", 1) for line in said.stdout.splitlines()]
    assert len(words) == len(paths), said.stdout
    return [
        np.array([*bytes.fromhex(rest)]).reshape(8, 8, 4) if word == "ok" else None
        for word, rest in words
    ]


def test_verdicts_and_pictures_are_those_of_love(project, display, tmp_path):
    project.write({f"good/{name}": text for name, text in WORKING.items()})
    project.write({f"bad/{name}": text for name, text in BROKEN.items()})
    project.run("build", "good", "-o", "small", "--minify", "--freeze")
    refused = {fault["entry"] for fault in project.diagnostics("check", "bad")}
    assert refused == {f"bad/{name}" for name in BROKEN}

    paths = [f"{folder}/{name}" for folder in ("good", "small") for name in WORKING]
    pictures = in_love([*paths, *refused], display, tmp_path)
    by_path = dict(zip([*paths, *refused], pictures, strict=True))
    assert {path for path, picture in by_path.items() if picture is None} == refused
    for name in WORKING:
        assert difference(by_path[f"good/{name}"], by_path[f"small/{name}"]) <= 1, name
    assert difference(rendered(project, GRADIENT, mode="RGBA"), by_path["good/gradient.glsl"]) <= 1


def test_a_function_with_only_the_name_of_an_entry_point_is_a_chunk(project):
    project.write({"a.glsl": GRADIENT, "b.glsl": "vec4 effect(vec4 color) { return color; }\n"})
    project.run("build", ".")
    assert [*project.files()] == ["a.glsl"]
