"""Entries made from real shader libraries, which npm installs into tests/node."""

import json
import re

from support.needs import need_package

_HEAD = """\
#version 300 es
precision highp float;
uniform vec2 u_resolution;
out vec4 fragColor;
"""
_TRANSITION_HEAD = """\
uniform float progress;
uniform float ratio;
uniform sampler2D from;
uniform sampler2D to;
vec4 getFromColor(vec2 uv) { return texture(from, uv); }
vec4 getToColor(vec2 uv) { return texture(to, uv).gbra; }
"""
_TRANSITION_MAIN = "\nvoid main() { fragColor = transition(gl_FragCoord.xy / u_resolution); }\n"
_DEFINITION = r"^(float|vec[234]) +{}\s*\(([^)]*)\)\s*\{{"
_ARGUMENTS = {
    "float": ["st.x", "0.3", "st.y"],
    "int": ["3"],
    "vec2": ["st", "vec2(0.4, 0.3)", "st.yx"],
    "vec3": ["vec3(st, 0.4)", "vec3(0.6, st.yx)", "vec3(0.2, 0.5, 0.7)"],
    "vec4": ["vec4(st, 0.4, 0.9)", "vec4(0.6, st.yx, 0.8)"],
    "SAMPLER_TYPE": ["u_tex0"],
}
# A constant has no derivative, and a smoothstep of no width is undefined.
_VARYING_ARGUMENTS = _ARGUMENTS | {"float": ["st.x", "st.y"]}
_AS_COLOUR = {
    "float": "vec4({})",
    "vec2": "vec4({}, 0.5, 1.0)",
    "vec3": "vec4({}, 1.0)",
    "vec4": "{}",
}

RAYMARCH = f"""{_HEAD}uniform float u_time;
#define RESOLUTION u_resolution
#define LIGHT_DIRECTION vec3(-0.5, 1.0, -0.6)
#define LIGHT_COLOR vec3(1.0, 0.95, 0.9)
#include "lygia/space/ratio.glsl"
#include "lygia/sdf.glsl"
#include "lygia/lighting/raymarch.glsl"
#include "lygia/color/space/linear2gamma.glsl"

Material raymarchMap(in vec3 position) {{
    Material scene = materialNew(vec3(0.5), planeSDF(position));
    vec3 ball = position - vec3(sin(u_time) - 2.0, 0.6, 0.0);
    scene = opUnion(scene, materialNew(vec3(1.0, 0.3, 0.2), sphereSDF(ball, 0.6)));
    vec3 box = position - vec3(0.6, 0.5, 0.0);
    return opUnion(scene, materialNew(vec3(0.2, 0.5, 1.0), boxSDF(box, vec3(0.5))));
}}

void main() {{
    vec2 st = ratio(gl_FragCoord.xy / u_resolution, u_resolution);
    vec3 color = raymarch(vec3(3.0, 3.0, 6.0), vec3(0.0), st).rgb;
    fragColor = vec4(linear2gamma(color), 1.0);
}}
"""


def gl_transitions():
    """For each transition: its source as an ES 3.00 entry, and its uniforms' default values."""
    listing = need_package("gl-transitions") / "gl-transitions.json"
    return {
        each["name"]: (
            _HEAD + _TRANSITION_HEAD + each["glsl"] + _TRANSITION_MAIN,
            {k: tuple(v) if isinstance(v, list) else v for k, v in each["defaultParams"].items()},
        )
        for each in json.loads(listing.read_text("utf-8"))
    }


def lygia_entry(module, colour):
    return (
        f'{_HEAD}uniform sampler2D u_tex0;\n#include "{module}"\n'
        "void main() {\n"
        "    vec2 st = gl_FragCoord.xy / u_resolution;\n"
        f"    fragColor = 0.5 + 0.4 * {colour};\n"
        "}\n"
    )


def lygia_entries():
    """For each module whose main function takes plain values, an entry that paints its result."""
    folder = need_package("lygia")
    entries = {}
    for path in sorted(folder.rglob("*.glsl")):
        text = path.read_text("utf-8")
        values = _VARYING_ARGUMENTS if "dFdx" in text else _ARGUMENTS
        found = re.findall(_DEFINITION.format(path.stem), text, re.MULTILINE)
        calls = [_call(path.stem, result, parameters, values) for result, parameters in found]
        if call := next(filter(None, calls), None):
            name = path.relative_to(folder.parent).as_posix()
            entries[name] = lygia_entry(name, call)
    return entries | {"raymarch scene": RAYMARCH}


def _call(name, result, parameters, values):
    words = [each.split() for each in parameters.split(",")]
    if any(len(each) < 2 or each[-2] not in values or "out" in each[0] for each in words):
        return None
    choices = [values[each[-2]] for each in words]
    arguments = [each[index % len(each)] for index, each in enumerate(choices)]
    return _AS_COLOUR[result].format(f"{name}({', '.join(arguments)})")
