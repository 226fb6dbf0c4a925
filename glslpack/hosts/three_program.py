"""Reads what a release of three.js does to a shader from the text of its WebGLProgram.js."""

import functools
import re
from collections.abc import Mapping

from glslpack.syntax.cached import cached_property
from glslpack.syntax.tokens import names_in

_FEATURE = re.compile(r"#define ([A-Z]\w+)|\b((?:SHADOWMAP|ENVMAP)_[A-Z_]+)")
_COUNT = re.compile(r"replace\( /([A-Z_]+)/g, (?!i )")
_VALUED = re.compile(r"(\? )?'#define (?!SHADER_)(\w+) ' \+")
_PRECISION = re.compile(r"precision \$\{parameters.precision\} (\w+);")
_FORMER_CHUNK = re.compile(r"\[ '(\w+)', '(\w+)' \],? // @deprecated")
_LOOP = re.compile(r"= /(#pragma unroll_loop.*)/g;")

# The kinds of element in the JavaScript array that a prefix is joined from.
_LINE = re.compile(r"\s*'([^']*)',?\s*")
_LINE_UNLESS_GLSL3 = re.compile(r"GLSL3.*\? '' : '([^']*)'")
_CHUNK = re.compile(r"ShaderChunk\[ '(\w+)' \]")
_DECODER = re.compile(r"parameters\.(\w+?)(Encoding)? \? getTexelDecodingFunction\( '(\w+)'")
# Each function of three.js that generates a GLSL function, with the GLSL function's name.
_GENERATED = {
    "getTexelEncodingFunction": "linearToOutputTexel",
    "getLuminanceFunction": "luminance",
    "getToneMappingFunction": "toneMapping",
}


class ProgramScript:
    """The text of one WebGLProgram.js."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def features(self) -> list[str]:
        """The macros that the script may define."""
        return [first or second for first, second in _FEATURE.findall(self._text)]

    @cached_property
    def counts(self) -> list[str]:
        """The names, such as NUM_DIR_LIGHTS, that the script replaces with numbers."""
        return _COUNT.findall(self._text)

    @cached_property
    def valued(self) -> dict[str, bool]:
        """The macros whose values the script computes, each with whether it is always defined."""
        return {name: not condition for condition, name in _VALUED.findall(self._text)}

    @cached_property
    def precise_types(self) -> list[str]:
        """The types that get a default precision in WebGL 2."""
        return _PRECISION.findall(self._text) or ["float", "int"]

    @cached_property
    def renamed_chunks(self) -> dict[str, str]:
        """The former names of chunks that are still accepted, each with the present name."""
        return dict(_FORMER_CHUNK.findall(self._text))

    @cached_property
    def loop_patterns(self) -> list[re.Pattern[str]]:
        """Patterns for the loops that are unrolled. The groups are the two bounds and the body."""
        sources = _LOOP.findall(self._text)
        return [re.compile(r"\s*" + source.replace(r"(\d+)", r"(\w+)")) for source in sources]

    @cached_property
    def reads_version(self) -> bool:
        """Whether a shader asks for GLSL3 by its `#version` line, as it does up to r118."""
        return "versionRegex" in self._text

    def prefix(
        self, stage: str, functions: Mapping[str, str], *, is_webgl2: bool, is_glsl3: bool
    ) -> str:
        """A ShaderMaterial's declarations. `functions` stand in for those that are generated."""
        lists = self._lists["Vertex" if stage == "vert" else "Fragment"]
        # The first list is that of RawShaderMaterial. The third is for WebGL 2, and goes above.
        rows = "\n".join(lists[:0:-1] if is_webgl2 else lists[1:2])
        lines = _glsl_of(rows, is_glsl3)
        return "".join(functions.get(line, line) + "\n" for line in lines)

    @cached_property
    def _lists(self) -> dict[str, list[str]]:
        return {
            stage: re.findall(rf"prefix{stage} = \[\n(.*?)\n\s*\]\.", self._text, re.DOTALL)
            for stage in ("Vertex", "Fragment")
        }


program_script = functools.lru_cache(maxsize=4)(ProgramScript)


@functools.lru_cache(maxsize=16)
def _glsl_of(rows: str, is_glsl3: bool) -> list[str]:
    """The lines that the rows of a prefix write. A generated function is just its name."""
    return [line for row in rows.split("\n") for line in _lines_of(row, is_glsl3)]


def _lines_of(row: str, is_glsl3: bool) -> list[str]:
    if line := _LINE.fullmatch(row) or (not is_glsl3 and _LINE_UNLESS_GLSL3.search(row)):
        return [] if line[1].startswith("#version") else [line[1].replace("\\n", "")]
    if decoder := _DECODER.search(row):
        feature, is_always, name = decoder.groups()
        function = f"vec4 {name}(vec4 value) {{ return value; }}"
        return [function] if is_always else [f"#ifdef USE_{feature.upper()}", function, "#endif"]
    lines = [f"#include <{name}>" for name in _CHUNK.findall(row)]
    lines += [name for function, name in _GENERATED.items() if function in names_in(row)]
    return ["#ifdef TONE_MAPPING", *lines, "#endif"] if lines and "NoToneMapping" in row else lines
