"""What each host supplies around a shader."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Literal

Feed = Literal[
    "time",  # Seconds.
    "time_delta",
    "frame",
    "frame_rate",
    "resolution",  # Pixels; a third component is 1.
    "texel_size",  # 1 / resolution.
    "pointer",  # Pixels, y up, following the pointer at all times.
    "drag",  # Shadertoy's iMouse: xy while a button is down; zw where it went down, else negative.
    "date",  # Year, month from 0, day, seconds since midnight.
    "sample_rate",
    "channel_times",
    "channel_resolutions",
]

# A sketch or page sets these itself, so glslpack feeds them under every host.
_USUAL_FEEDS: Mapping[str, Feed] = {
    "u_time": "time",
    "u_resolution": "resolution",
    "u_mouse": "pointer",
    "iResolution": "resolution",
    "iTime": "time",
    "iTimeDelta": "time_delta",
    "iFrame": "frame",
    "iFrameRate": "frame_rate",
    "iMouse": "drag",
    "iDate": "date",
    "iSampleRate": "sample_rate",
    "iChannelTime": "channel_times",
    "iChannelResolution": "channel_resolutions",
}
# Plainer names mean this only with the right type. `mouse` is in pixels for some, 0..1 for others.
FEEDS_BY_DECLARATION: Mapping[str, Feed] = {
    "float time": "time",
    "vec2 resolution": "resolution",
    "vec3 resolution": "resolution",
    "vec2 canvasSize": "resolution",
    "vec2 texelSize": "texel_size",
}
_USUAL_COORDINATES = (
    "v_texcoord", "v_texCoord", "vTexCoord", "vTextureCoord", "texCoord", "texcoord", "TexCoord",
    "TexCoords", "fragTexCoord", "vUv", "vUV", "v_uv", "uv", "UV",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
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
    chunk_folder: str | None = None
    """Where the chunks that it resolves are, if they were found."""
    optional_names: frozenset[str] = frozenset()
    """The macros that it defines from the material and the scene."""
    files: tuple[str, ...] = ()
    """The files that were tried or read to learn its prefix."""
    feeds: Mapping[str, Feed] = field(default_factory=lambda: _USUAL_FEEDS)
    """The uniforms that get their values from the host."""
    coordinates: tuple[str, ...] = _USUAL_COORDINATES
    """The vec2 inputs that run from 0 to 1 across the canvas."""
    top_left_origin: bool = False
    """Whether those inputs, and textures, have (0, 0) at the top left."""
    repeats_textures: bool = False
    """Whether textures tile and have mipmaps; if not, their edges are clamped."""
    premultiplies: bool = False
    """Whether colours, in textures and in the output, are already multiplied by their alpha."""


RAW = Host("raw", "WebGL")

P5 = Host(
    "p5",
    "p5.js filter",
    searched_texts=("void main", "#version 300 es"),
    feeds={**_USUAL_FEEDS, "canvasSize": "resolution", "texelSize": "texel_size"},
    coordinates=("vTexCoord",),
    top_left_origin=True,
    premultiplies=True,
)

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
uniform sampler2D iChannel0;
uniform sampler2D iChannel1;
uniform sampler2D iChannel2;
uniform sampler2D iChannel3;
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
    repeats_textures=True,
)

THREE = Host(
    "three", "three.js ShaderMaterial", searched_texts=("#include",), resolves_angle_includes=True
)

HOSTS = {host.name: host for host in (RAW, P5, SHADERTOY, THREE)}


def recognise(names: Set[str], stage: str) -> Host:
    """The host that a shader was written for, going by the names in its code."""
    if stage != "frag":
        return RAW
    if "mainImage" in names and "main" not in names:
        return SHADERTOY
    if "vTexCoord" in names:
        return P5
    # p5 supplies no other input. Names such as `uv` are as often those of local variables.
    has_input = "varying" in names or any(n in names for n in _USUAL_COORDINATES if n[0] == "v")
    has_uniforms = "canvasSize" in names or {"tex0", "texelSize"} <= names
    return P5 if has_uniforms and not has_input else RAW
