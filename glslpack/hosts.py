"""What each host supplies around a shader."""

from collections.abc import Set
from dataclasses import dataclass


@dataclass(frozen=True)
class Host:
    name: str
    title: str
    prefix: str = ""
    """What the host writes above the shader, starting with its own `#version`."""
    suffix: str = ""
    entry_point: str = "main"
    searched_texts: tuple[str, ...] = ()
    """Texts that the host looks for without regard to comments."""
    resolves_angle_includes: bool = False


RAW = Host("raw", "WebGL")

P5 = Host("p5", "p5.js filter", searched_texts=("void main", "#version 300 es"))

SHADERTOY = Host(
    "shadertoy",
    "Shadertoy",
    prefix="""\
#version 300 es
precision highp float;
precision highp int;
#define HW_PERFORMANCE 1
uniform vec3 iResolution;
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate;
uniform int iFrame;
uniform vec4 iMouse, iDate;
uniform float iChannelTime[4];
uniform vec3 iChannelResolution[4];
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
out vec4 glslpack_color;
""",
    suffix="""\
void main() {
    vec4 glslpack_pixel = vec4(0.0, 0.0, 0.0, 1.0);
    mainImage(glslpack_pixel, gl_FragCoord.xy);
    glslpack_color = vec4(glslpack_pixel.rgb, 1.0);
}
""",
    entry_point="mainImage",
)

THREE = Host("three", "three.js ShaderMaterial", resolves_angle_includes=True)

HOSTS = {host.name: host for host in (RAW, P5, SHADERTOY, THREE)}


def recognise(names: Set[str], stage: str) -> Host:
    """The host that a shader was written for, going by the names in its code."""
    if stage != "frag":
        return RAW
    if "mainImage" in names and "main" not in names:
        return SHADERTOY
    return P5 if names & {"vTexCoord", "canvasSize", "texelSize"} else RAW
