"""three.js: reads its prefix and chunks from the installed package, and unrolls its loops."""

import functools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from glslpack.hosts.schema import Adapter, Host, LinkedShader, Origin
from glslpack.source.files import Source, read_source, source_from_text
from glslpack.source.resolver import IncludeResolver, ancestors
from glslpack.source.store import display_path
from glslpack.syntax.outline import Directive, Piece, outline
from glslpack.syntax.tokens import names_in
from glslpack.syntax.unit import TranslationUnit

_PACKAGE = "three"
_PROGRAM = os.path.join(_PACKAGE, "src", "renderers", "webgl", "WebGLProgram.js")
_CHUNKS = os.path.join(_PACKAGE, "src", "renderers", "shaders", "ShaderChunk")
_CHUNK_SUFFIX = ".glsl.js"

_FEATURE = re.compile(r"#define ([A-Z]\w+)|\b((?:SHADOWMAP|ENVMAP)_[A-Z_]+)")
_COUNT = re.compile(r"replace\( /([A-Z_]+)/g, (?!i )")
_LINE = re.compile(r"\s*'([^']*)',?\s*")
_LINE_UNLESS_GLSL3 = re.compile(r"GLSL3 \) \? '' : '([^']*)'")
_PRECISION = re.compile(r"precision \$\{parameters.precision\} (\w+);")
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

# three.js takes this one form, with no comment in it, and leaves any other loop as it is.
_LOOP = re.compile(
    r"\s*#pragma unroll_loop_start\s+for\s*\(\s*int\s+i\s*=\s*(\w+)\s*;\s*i\s*<\s*(\w+)\s*;"
    r"\s*i\s*\+\+\s*\)\s*\{(.+)\}\s+#pragma unroll_loop_end.*",
    re.DOTALL,
)
_INDEX = re.compile(r"(?<=\[)\s*i\s*(?=\])|UNROLLED_LOOP_INDEX")
# More turns than this would show no new fault.
_MAX_TURNS = 64


@dataclass(frozen=True)
class ThreeAdapter(Adapter):
    """Once the package is located, the last of `host.files` is its WebGLProgram.js."""

    base: str = ""
    """The folder to which the names of its chunks are relative."""

    def locate(self, host: Host, importer: str, resolver: IncludeResolver) -> Host:
        host = replace(host, adapter=ThreeAdapter(resolver.files.base))
        above = dict.fromkeys([*ancestors(os.path.dirname(importer)), *ancestors(resolver.root)])
        tried = []
        for folder in (
            *resolver.include_dirs,
            *(os.path.join(each, "node_modules") for each in above),
        ):
            tried.append(path := os.path.join(folder, _PROGRAM))
            if os.path.isfile(path):
                script = read_source(path, path).text
                features = (first or second for first, second in _FEATURE.findall(script))
                open_macros = (*host.open_macros, *features, *_COUNT.findall(script))
                return replace(host, open_macros=open_macros, files=tuple(tried))
        return replace(host, missing_package=_PACKAGE, files=tuple(tried))

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        """With the prefix that a ShaderMaterial would write, given `host.macros`."""
        script = read_source(host.files[-1], host.files[-1]).text
        body = _prefix_body(script, shader)
        macros: dict[str, str | None] = {}
        # With one light of each kind, their arrays are declared.
        has_shadows = host.macros.get("USE_SHADOWMAP") is not None
        for name in _COUNT.findall(script):
            is_one = name.endswith("_LIGHTS") or (has_shadows and name.endswith("_LIGHT_SHADOWS"))
            macros[name] = str(int(is_one or (has_shadows and name == "NUM_SPOT_LIGHT_COORDS")))
        # A shader that reads `color` or `instanceMatrix` is meant for a mesh that has them.
        for name, macro in {name: macro for macro, name in _OPTIONAL_INPUT.findall(body)}.items():
            if name in shader.code_names and not shader.declares(name):
                macros[macro] = ""
        macros |= {name: value or macros.get(name, value) for name, value in host.macros.items()}
        types = _PRECISION.findall(script) or ["float", "int"]
        precisions = "".join(f"precision highp {type};\n" for type in types)
        return replace(host, macros=macros, prefix=precisions + body + host.prefix)

    def chunk_names(self, host: Host) -> Iterable[str]:
        folder = _chunk_folder(host)
        files = os.listdir(folder) if os.path.isdir(folder) else []
        return (name.removesuffix(_CHUNK_SUFFIX) for name in files)

    def chunk_file(self, host: Host, name: str) -> str:
        return os.path.join(_chunk_folder(host), name + _CHUNK_SUFFIX)

    def read_chunk(self, host: Host, name: str) -> Source | None:
        """The GLSL in a chunk's template literal, on its own lines."""
        if not (name.isidentifier() and os.path.isfile(path := self.chunk_file(host, name))):
            return super().read_chunk(host, name)
        before, _, rest = read_source(path, path).text.partition("`")
        text = "\n" * before.count("\n") + rest.rpartition("`")[0]
        return source_from_text(display_path(path, self.base), path, text)

    def rewrite(
        self, host: Host, pieces: Iterable[tuple[Piece, Origin]]
    ) -> Iterator[tuple[Piece, Origin]]:
        """Unrolls the loops that three.js would."""
        loop: list[tuple[Piece, Origin]] = []
        for piece, origin in pieces:
            pragma = piece.subject if isinstance(piece, Directive) else ""
            if loop or pragma == "unroll_loop_start":
                loop.append((piece, origin))
            else:
                yield piece, origin
            if pragma == "unroll_loop_end":
                yield from _unrolled(loop, host)
                loop = []
        yield from loop


ADAPTER = ThreeAdapter()


def _chunk_folder(host: Host) -> str:
    return host.files[-1].removesuffix(_PROGRAM) + _CHUNKS


def _prefix_body(script: str, shader: LinkedShader) -> str:
    stage = "Vertex" if shader.stage == "vert" else "Fragment"
    # The first list is that of RawShaderMaterial, and three.js puts the last one first.
    lists = re.findall(rf"prefix{stage} = \[\n(.*?)\n\s*\]\.", script, re.DOTALL)[:0:-1]
    declares_output = any(
        "out" in item.declaration.names and not item.declaration.function
        for item in shader.unit.items
    )
    is_glsl3 = declares_output and "gl_FragColor" not in shader.code_names
    return "".join(_glsl_of(row, is_glsl3) for each in lists for row in each.split("\n"))


def _glsl_of(row: str, is_glsl3: bool) -> str:
    if line := _LINE.fullmatch(row) or (not is_glsl3 and _LINE_UNLESS_GLSL3.search(row)):
        return line[1].replace("\\n", "") + "\n"
    texts = [f"#include <{name}>" for name in _CHUNK.findall(row)]
    texts += [text for function, text in _GENERATED.items() if function in names_in(row)]
    if texts and "NoToneMapping" in row:
        texts = ["#ifdef TONE_MAPPING", *texts, "#endif"]
    return "".join(text + "\n" for text in texts)


def _unrolled(loop: list[tuple[Piece, Origin]], host: Host) -> Iterator[tuple[Piece, Origin]]:
    text = "".join(piece.text for piece, _ in loop)
    match = _LOOP.fullmatch(text)
    # three.js has put numbers for names such as NUM_DIR_LIGHTS by then.
    bounds = [host.macros.get(each) or each for each in match.group(1, 2)] if match else []
    if not (match and all(each.isdigit() and len(each) < 9 for each in bounds)):
        yield from loop
        return
    pragma, origin = loop[0]
    *above, head = text[: match.start(3)].split("\n")
    body = " " * len(head) + match[3] + "\n"
    for index in range(*map(int, bounds))[:_MAX_TURNS]:
        turn = _INDEX.sub(functools.partial(_numbered, index), body)
        yield from ((piece, origin) for piece in outline(turn, pragma.line + len(above)))


def _numbered(index: int, match: re.Match[str]) -> str:
    """The index, padded so that later code keeps its place, unless it is inside a name."""
    is_in_name = match.string[match.end()].isalnum() or match.string[match.end()] == "_"
    return str(index).ljust(0 if is_in_name else len(match[0]))
