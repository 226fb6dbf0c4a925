"""LÖVE, whose code depends on a shader's `#pragma language` and on the form of its `effect`."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from glslpack.hosts.adapter import Adapter, LinkedShader
from glslpack.hosts.schema import Host
from glslpack.source.graph import has_signature
from glslpack.syntax.unit import TranslationUnit

_VERSIONS = {"glsl3": "330 core", "glsl4": "430 core"}
_EXPONENTS = {"gammaToLinear": "2.2", "linearToGamma": "1.0 / 2.2"}
_COLOR = "layout(location = 0) out vec4 love_PixelColor;\n"
_CANVASES = """layout(location = 0) out vec4 love_Canvases[gl_MaxDrawBuffers];
#define love_PixelColor love_Canvases[0]
"""


class LoveAdapter(Adapter):
    """Picks the version and the outputs, and adds the colour functions that a shader names."""

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        pragmas = (line for line, _ in shader.directives("pragma") if line.subject == "language")
        if version := next((_VERSIONS.get(line.argument.split()[-1]) for line in pragmas), None):
            host = replace(host, version=version)
        else:
            host = replace(host, macros={**host.macros, "LOVE_GLSL1_ON_GLSL3": "1"})
        host = replace(host, prefix=host.prefix + "".join(_colour_functions(shader)))
        if shader.stage != "frag":
            return host
        if not has_signature(shader.text, "void effect()"):
            return replace(host, prefix=f"{host.prefix}{_COLOR}uniform sampler2D MainTex;\n")
        outputs = _CANVASES if shader.mentions("love_Canvases") else _COLOR
        return replace(host, prefix=host.prefix + outputs, suffix="void main() { effect(); }\n")


ADAPTER = LoveAdapter()


def _colour_functions(shader: LinkedShader) -> Iterator[str]:
    """Approximations of the conversions between sRGB and linear colours."""
    for stem, exponent in _EXPONENTS.items():
        for name in filter(shader.mentions, (stem, f"{stem}Fast", f"{stem}Precise")):
            yield f"float {name}(float c) {{ return pow(max(c, 0.0), {exponent}); }}\n"
            yield f"vec3 {name}(vec3 c) {{ return pow(max(c, 0.0), vec3({exponent})); }}\n"
            yield f"vec4 {name}(vec4 c) {{ return vec4({name}(c.rgb), c.a); }}\n"
