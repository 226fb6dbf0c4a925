"""The shaders that speed.py builds: distinct entries of about 3 kB on two chunks of 6 kB."""

import random
import shutil
from pathlib import Path

SHADERS = Path(__file__).resolve().parents[1] / "shaders"
CHUNKS = ("noise.glsl", "fbm.glsl")
CHUNK_BYTES = 6000
ENTRY_BYTES = 3000

_REMARKS = (
    "雲の層を重ねて、奥行きを出す",
    "Größe und Höhe der Wolkenschicht",
    "Плотность растёт к горизонту",
    "La lumière décroît avec l'épaisseur",
)
_HEAD = """\
#version 300 es
// Scene {number}: {remark}
precision highp float;
precision highp int;

#include "noise.glsl"
#include "fbm.glsl"

uniform float u_time;
uniform vec2 u_resolution;
uniform vec2 u_mouse;
out vec4 fragColor;

const float SCALE = {a:.4f};
const vec3 TINT = vec3({b:.4f}, {c:.4f}, {d:.4f});
"""
_LAYER = """
// {remark}
vec3 layer{number}_{layer}(vec2 p, vec3 under) {{
    vec2 q = p * {a:.4f} + vec2({b:.4f}, {c:.4f}) * u_time;
    float density = smoothstep(-{d:.4f}, {b:.4f} + 0.1, fbm(q));
    float light = 0.5 + gradientNoise(q + u_mouse / u_resolution);
    return mix(under, TINT * light, density * {c:.4f});
}}
"""
_MAIN = """
void main() {{
    vec2 p = SCALE * gl_FragCoord.xy / u_resolution.y;
    vec3 color = vec3(0.1);
{calls}    fragColor = vec4(color, 1.0);
}}
"""
_HELPER = """
// {remark}
float shaped{layer}(vec2 p) {{
    float value = gradientNoise(p * {a:.4f});
    return value * value * (3.0 - 2.0 * value) * {b:.4f};
}}
"""


def write_workload(folder: Path, entries: int) -> None:
    folder.mkdir(parents=True)
    chance = random.Random(1)

    def filled(template: str, **numbers: int) -> str:
        values = {name: chance.uniform(0.1, 1.0) for name in "abcd"}
        return template.format(remark=chance.choice(_REMARKS), **values, **numbers)

    for name in CHUNKS:
        shutil.copy(SHADERS / name, folder)
    layer = 0
    while sum((folder / name).stat().st_size for name in CHUNKS) < CHUNK_BYTES:
        with (folder / CHUNKS[-1]).open("a", encoding="utf-8") as chunk:
            chunk.write(filled(_HELPER, layer=(layer := layer + 1)))
    for number in range(entries):
        text, calls, layer = filled(_HEAD, number=number), "", 0
        while len((text + calls + _MAIN).encode()) < ENTRY_BYTES - len(_LAYER) / 2:
            text += filled(_LAYER, number=number, layer=(layer := layer + 1))
            calls += f"    color = layer{number}_{layer}(p, color);\n"
        (folder / f"scene{number}.frag").write_text(text + _MAIN.format(calls=calls), "utf-8")
