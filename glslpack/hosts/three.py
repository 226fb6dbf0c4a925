"""Reads the prefix and the chunks of an installed three.js from its JavaScript source."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from glslpack.hosts import THREE, Host
from glslpack.link.bundle import Bundle
from glslpack.source.files import Source, read_source, source_from_text
from glslpack.source.resolver import IncludeResolver, ancestors, display_path
from glslpack.syntax.tokens import names_in

_PROGRAM = os.path.join("three", "src", "renderers", "webgl", "WebGLProgram.js")
_CHUNKS = os.path.join("three", "src", "renderers", "shaders", "ShaderChunk")
_CHUNK_SUFFIX = ".glsl.js"

_FEATURE = re.compile(r"#define ([A-Z]\w+)|\b((?:SHADOWMAP|ENVMAP)_[A-Z_]+)")
_COUNT = re.compile(r"replace\( /([A-Z_]+)/g, (?!i )")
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


def find_three(importer: str, resolver: IncludeResolver) -> Host:
    """The host, as yet without a prefix. Raises GlslpackError."""
    above = dict.fromkeys([*ancestors(os.path.dirname(importer)), *ancestors(resolver.root)])
    tried = []
    for folder in (*resolver.include_dirs, *(os.path.join(each, "node_modules") for each in above)):
        tried.append(path := os.path.join(folder, _PROGRAM))
        if os.path.isfile(path):
            script = read_source(path, path).text
            features = (first or second for first, second in _FEATURE.findall(script))
            return replace(
                THREE,
                chunk_folder=os.path.join(folder, _CHUNKS),
                optional_names=frozenset([*features, *_COUNT.findall(script)]),
                files=tuple(tried),
            )
    return replace(THREE, files=tuple(tried))


def with_prefix(host: Host, bundle: Bundle, assumed: Mapping[str, str | None]) -> Host:
    """As a ShaderMaterial would write it, with the `assumed` values for three's own macros."""
    if not host.chunk_folder:
        return host
    script = read_source(host.files[-1], host.files[-1]).text
    body = _prefix_body(script, bundle)
    macros: dict[str, str | None] = {"HIGH_PRECISION": ""}
    # With one light of each kind, their arrays are declared.
    has_shadows = assumed.get("USE_SHADOWMAP") is not None
    for name in _COUNT.findall(script):
        is_one = name.endswith("_LIGHTS") or (has_shadows and name.endswith("_LIGHT_SHADOWS"))
        macros[name] = str(int(is_one or (has_shadows and name == "NUM_SPOT_LIGHT_COORDS")))
    # A shader that reads `color` or `instanceMatrix` is meant for a mesh that has them.
    for name, macro in {name: macro for macro, name in _OPTIONAL_INPUT.findall(body)}.items():
        if name in bundle.code_names and not bundle.declares(name):
            macros[macro] = ""
    macros |= {name: value or macros.get(name) for name, value in assumed.items()}
    types = re.findall(r"precision \$\{parameters.precision\} (\w+);", script) or ["float", "int"]
    lines = ["#version 300 es", *(f"precision highp {type};" for type in types)]
    lines += [f"#define {name} {value}" for name, value in macros.items() if value is not None]
    return replace(host, prefix="\n".join(lines) + "\n" + body)


def chunk_path(host: Host, name: str) -> str:
    assert host.chunk_folder is not None
    return os.path.join(host.chunk_folder, name + _CHUNK_SUFFIX)


def chunk_names(host: Host) -> Iterable[str]:
    folder = host.chunk_folder
    files = os.listdir(folder) if folder and os.path.isdir(folder) else []
    return (name.removesuffix(_CHUNK_SUFFIX) for name in files)


def read_chunk(host: Host, name: str) -> Source | None:
    """The GLSL in a chunk's template literal, on its own lines; None if there is no such chunk."""
    if not (re.fullmatch(r"\w+", name) and os.path.isfile(path := chunk_path(host, name))):
        return None
    before, _, rest = read_source(path, path).text.partition("`")
    text = "\n" * before.count("\n") + rest.rpartition("`")[0]
    return source_from_text(display_path(path), path, text)


def _prefix_body(script: str, bundle: Bundle) -> str:
    stage = "Vertex" if bundle.stage == "vert" else "Fragment"
    # The first list is that of RawShaderMaterial, and three.js puts the last one first.
    lists = re.findall(rf"prefix{stage} = \[\n(.*?)\n\s*\]\.", script, re.DOTALL)[:0:-1]
    declares_output = any(
        "out" in item.declaration.names and not item.declaration.function
        for item in bundle.unit.items
    )
    is_glsl3 = declares_output and "gl_FragColor" not in bundle.code_names
    return "".join(_glsl_of(row, is_glsl3) for each in lists for row in each.split("\n"))


def _glsl_of(row: str, is_glsl3: bool) -> str:
    if line := _LINE.fullmatch(row) or (not is_glsl3 and _LINE_UNLESS_GLSL3.search(row)):
        return line[1].replace("\\n", "") + "\n"
    texts = [f"#include <{name}>" for name in _CHUNK.findall(row)]
    texts += [text for function, text in _GENERATED.items() if function in names_in(row)]
    if texts and "NoToneMapping" in row:
        texts = ["#ifdef TONE_MAPPING", *texts, "#endif"]
    return "".join(text + "\n" for text in texts)
