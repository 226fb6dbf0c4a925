"""Reads the prefix and the chunks of an installed three.js from its JavaScript source."""

import os
import re
from dataclasses import replace

from glslpack.hosts import THREE, Host
from glslpack.link.bundle import Bundle
from glslpack.link.finder import Finder
from glslpack.link.sources import read_source
from glslpack.syntax.tokens import names_in

_PROGRAM = os.path.join("src", "renderers", "webgl", "WebGLProgram.js")
_CHUNKS = os.path.join("src", "renderers", "shaders", "ShaderChunk")
_CHUNK_SUFFIX = ".glsl.js"

_LINE = re.compile(r"\s*'([^']*)',?\s*")
_LINE_UNLESS_GLSL3 = re.compile(r"GLSL3 \) \? '' : '([^']*)'")
_CHUNK = re.compile(r"ShaderChunk\[ '(\w+)' \]")
_OPTIONAL_INPUT = re.compile(
    r"#(?:ifdef|if|elif) (?:defined\( )?(\w+).*\n\s*(?:attribute|uniform) \w+ (\w+);"
)
# three.js generates these functions. Only their signatures matter to a compiler.
_GENERATED = {
    "getTexelEncodingFunction": "vec4 linearToOutputTexel(vec4 value) { return value; }",
    "getLuminanceFunction": "float luminance(const in vec3 rgb) { return rgb.g; }",
    "getToneMappingFunction": "vec3 toneMapping(vec3 color) { return color; }",
}


def three_host(bundle: Bundle, finder: Finder) -> Host:
    """The host as a ShaderMaterial would set it up for this shader. Raises GlslpackError."""
    beside = os.path.dirname(bundle.entry.source.path)
    tried = []
    for folder in (*finder.include_dirs, *finder.packages(beside)):
        tried.append(path := os.path.join(folder, "three", _PROGRAM))
        if os.path.isfile(path):
            script = read_source(path, path).text
            optional = re.findall(r"#define (\w+)|\b((?:SHADOWMAP|ENVMAP)_[A-Z_]+)", script)
            return replace(
                THREE,
                prefix=_prefix(script, bundle),
                chunk_folder=os.path.join(folder, "three", _CHUNKS),
                optional_names=frozenset(first or second for first, second in optional),
                files=tuple(tried),
            )
    return THREE


def chunk_path(host: Host, name: str) -> str:
    assert host.chunk_folder is not None
    return os.path.join(host.chunk_folder, name + _CHUNK_SUFFIX)


def chunk_names(host: Host) -> list[str]:
    folder = host.chunk_folder
    files = os.listdir(folder) if folder and os.path.isdir(folder) else []
    return [name.removesuffix(_CHUNK_SUFFIX) for name in files]


def chunk_text(host: Host, name: str) -> str | None:
    """The GLSL in a chunk's template literal; None if there is no such chunk."""
    if not (re.fullmatch(r"\w+", name) and os.path.isfile(path := chunk_path(host, name))):
        return None
    return read_source(path, path).text.partition("`")[2].rpartition("`")[0] + "\n"


def _prefix(script: str, bundle: Bundle) -> str:
    stage = "Vertex" if bundle.stage == "vert" else "Fragment"
    # The first list is that of RawShaderMaterial, and three.js puts the last one first.
    lists = re.findall(rf"prefix{stage} = \[\n(.*?)\n\s*\]\.", script, re.DOTALL)[:0:-1]
    rows = [row for each in lists for row in each.split("\n")]
    declares_output = any(
        "out" in item.declaration.names and not item.declaration.function
        for item in bundle.program.items
    )
    is_glsl3 = declares_output and "gl_FragColor" not in bundle.code_names
    body = "".join(_glsl_of(row, is_glsl3) for row in rows)
    types = re.findall(r"precision \$\{parameters.precision\} (\w+);", script) or ["float", "int"]
    lines = ["#version 300 es", "#define HIGH_PRECISION", "#define UNROLLED_LOOP_INDEX 0"]
    lines += [f"precision highp {type};" for type in types]
    # three.js puts numbers for these. With a light of each kind, their arrays are declared.
    for name in sorted(set(re.findall(r"replace\( /([A-Z_]+)/g, (?!i )", script))):
        lines.append(f"#define {name} {int(name.endswith('_LIGHTS'))}")
    # A shader that reads `color` or `instanceMatrix` is meant for a mesh that has them.
    switches = {name: macro for macro, name in _OPTIONAL_INPUT.findall(body)}
    lines += [
        f"#define {macro}"
        for macro in dict.fromkeys(
            macro
            for name, macro in switches.items()
            if name in bundle.code_names and not bundle.declares(name)
        )
    ]
    return "\n".join(lines) + "\n" + body


def _glsl_of(row: str, is_glsl3: bool) -> str:
    if line := _LINE.fullmatch(row) or (not is_glsl3 and _LINE_UNLESS_GLSL3.search(row)):
        return line[1].replace("\\n", "") + "\n"
    texts = [f"#include <{name}>" for name in _CHUNK.findall(row)]
    texts += [text for function, text in _GENERATED.items() if function in names_in(row)]
    if texts and "NoToneMapping" in row:
        texts = ["#ifdef TONE_MAPPING", *texts, "#endif"]
    return "".join(text + "\n" for text in texts)
