"""three.js: reads its prefix and chunks from the installed package, and unrolls its loops."""

import functools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from glslpack.hosts.evidence import uses_undeclared
from glslpack.hosts.schema import Adapter, Host, LinkedShader, Origin
from glslpack.semantics.builtins import needs_extension, webgl1_extensions
from glslpack.source.files import Source, read_source, source_from_text
from glslpack.source.resolver import IncludeResolver
from glslpack.source.store import display_path
from glslpack.syntax.outline import Directive, OutlinePiece, outline
from glslpack.syntax.tokens import names_in
from glslpack.syntax.unit import TranslationUnit

_PACKAGE = "three"
_PROGRAM = os.path.join(_PACKAGE, "src", "renderers", "webgl", "WebGLProgram.js")
_CONSTANTS = os.path.join(_PACKAGE, "src", "constants.js")
_SHADERS = os.path.join(_PACKAGE, "src", "renderers", "shaders")
_CHUNK_SUFFIX = ".glsl.js"
# THREE.ShaderChunk also holds each stage of the built-in materials, as in meshbasic_frag.
_EXPORT_BY_ENDING = {"vert": "vertex", "frag": "fragment"}

_REVISION = re.compile(r"REVISION = '(\d+)")
_FIRST_WEBGL2_BY_DEFAULT = 118
_FIRST_WITH_SRGB = 152
_LAST_WITH_WEBGL1 = 162

_FEATURE = re.compile(r"#define ([A-Z]\w+)|\b((?:SHADOWMAP|ENVMAP)_[A-Z_]+)")
_COUNT = re.compile(r"replace\( /([A-Z_]+)/g, (?!i )")
_COUNT_NAME = re.compile(r"\bNUM_\w+_(?:LIGHT|PLANES)")
_VALUED = re.compile(r"#define (\w+_UV|MORPHTARGETS_\w+) ' \+")
_LINE = re.compile(r"\s*'([^']*)',?\s*")
_LINE_UNLESS_GLSL3 = re.compile(r"GLSL3 \) \? '' : '([^']*)'")
_PRECISION = re.compile(r"precision \$\{parameters.precision\} (\w+);")
_CHUNK = re.compile(r"ShaderChunk\[ '(\w+)' \]")
_LITERAL = re.compile(r"(?:[^`\\]|\\.)*+", re.DOTALL)
_LATER_LOCATION = re.compile(r"location\s*=\s*[1-9]")
_OPTIONAL_INPUT = re.compile(
    r"#(?:ifdef|if|elif) (?:defined\( )?(\w+).*\n\s*(?:attribute|uniform) \w+ (\w+);"
)
# The functions of three.js that write GLSL, each with the key of its `Host.stand_in`.
_GENERATED = {
    "getTexelEncodingFunction": "linearToOutputTexel",
    "getLuminanceFunction": "luminance",
    "getToneMappingFunction": "toneMapping",
}
_LINEAR_OUTPUT = "vec4 linearToOutputTexel(vec4 c) { return c; }"
_EXTENSIONS = ("GL_ANGLE_clip_cull_distance", "GL_ANGLE_multi_draw")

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
    """The adapter for three.js's materials.

    Once the package is located, the last of `host.files` is its WebGLProgram.js.
    A host with no `version` stands for a ShaderMaterial in WebGL 1.
    """

    base: str = ""
    """The folder to which the names of three.js's chunks are relative."""
    is_raw: bool = False
    """Whether the host is a RawShaderMaterial, which gets chunks but no prefix."""

    revision: int | None = None
    """The revision of the installed package."""

    def locate(self, host: Host, importer: str, resolver: IncludeResolver) -> Host:
        adapter = replace(self, base=resolver.files.base)
        packages = resolver.package_candidates(os.path.dirname(importer))
        tried = []
        for folder in (*resolver.include_dirs, *packages):
            tried.append(path := os.path.join(folder, _PROGRAM))
            if os.path.isfile(path):
                script = read_source(path, path).text
                features = (first or second for first, second in _FEATURE.findall(script))
                open_macros = (*host.open_macros, *features, *_COUNT.findall(script))
                constants = os.path.join(folder, _CONSTANTS)
                adapter = replace(adapter, revision=_revision(constants))
                if (adapter.revision or _FIRST_WITH_SRGB) < _FIRST_WITH_SRGB:
                    linear = {**host.stand_in, "linearToOutputTexel": _LINEAR_OUTPUT}
                    host = replace(host, linear_colors=False, stand_in=linear)
                files = (constants, *tried)
                return replace(host, adapter=adapter, open_macros=open_macros, files=files)
        return replace(host, adapter=adapter, missing_package=_PACKAGE, files=tuple(tried))

    def for_program(self, host: Host, program: Mapping[str, LinkedShader]) -> Host:
        """Picks WebGL 1 if it is the package's default, or is offered and the program asks."""
        shaders = program.values()
        if self.is_raw or not self.revision or any(shader.stated_version for shader in shaders):
            return host
        asked = {line.subject for shader in shaders for line, _ in shader.unit.directives}
        is_asked = self.revision <= _LAST_WITH_WEBGL1 and asked & webgl1_extensions()
        if host.version and (is_asked or self.revision < _FIRST_WEBGL2_BY_DEFAULT):
            return replace(host, version="", title=f"{host.title} in WebGL 1")
        return host

    def can_do_without_package(self, host: Host, shader: LinkedShader) -> bool:
        has_chunks = any(shader.directives("include", "pragma")) or "#include" in host.prefix
        return not (self.is_raw or has_chunks or _COUNT_NAME.search(shader.text))

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        """The host with the prefix that a ShaderMaterial would write, given `host.macros`."""
        script = read_source(host.files[-1], host.files[-1]).text
        is_webgl1 = not host.version
        body = "" if self.is_raw else _prefix_body(script, shader, host)
        macros: dict[str, str | None] = {} if self.is_raw else {"HIGH_PRECISION": ""}
        # These come with a feature, as MAP_UV does with USE_MAP.
        for name in _VALUED.findall(script):
            feature = name.removesuffix("_UV") if name.endswith("_UV") else "MORPHTARGETS"
            if host.macros.get(f"USE_{feature}") is not None:
                macros[name] = "uv" if name.endswith("_UV") else "1"
        # With one light of each kind, their arrays are declared. Code that counts shadows has one.
        has_shadows = host.macros.get("USE_SHADOWMAP") is not None
        for name in _COUNT.findall(script):
            is_one = name.endswith("_LIGHTS") or (has_shadows and name.endswith("_LIGHT_SHADOWS"))
            is_one = is_one or (name.endswith("_SHADOWS") and name in shader.unit.names)
            macros[name] = str(int(is_one or (has_shadows and name == "NUM_SPOT_LIGHT_COORDS")))
        # A shader that reads `color` or `instanceMatrix` is meant for a mesh that has them.
        for name, macro in {name: macro for macro, name in _OPTIONAL_INPUT.findall(body)}.items():
            if uses_undeclared(shader, name):
                macros[macro] = ""
        macros |= {name: value or macros.get(name, value) for name, value in host.macros.items()}
        types = ([] if is_webgl1 else _PRECISION.findall(script)) or ["float", "int"]
        precisions = "".join(f"precision highp {type};\n" for type in types if not self.is_raw)
        # A shader that uses an extension's names is meant for a material that asks for it.
        names = shader.code_names
        offered = (
            sorted(webgl1_extensions()) if is_webgl1 and shader.stage == "frag" else _EXTENSIONS
        )
        wanted = [key for key in offered if any(needs_extension(name, key) for name in names)]
        extensions = "".join(f"#extension {key} : require\n" for key in wanted if body)
        return replace(host, macros=macros, prefix=extensions + precisions + body + host.prefix)

    def chunk_names(self, host: Host) -> Iterable[str]:
        folder = _shader_folder(host, "ShaderChunk")
        files = os.listdir(folder) if os.path.isdir(folder) else []
        return (name.removesuffix(_CHUNK_SUFFIX) for name in files)

    def chunk_file(self, host: Host, name: str) -> str:
        material, _, ending = name.rpartition("_")
        path = os.path.join(_shader_folder(host, "ShaderChunk"), name + _CHUNK_SUFFIX)
        if ending in _EXPORT_BY_ENDING and not os.path.isfile(path):
            return os.path.join(_shader_folder(host, "ShaderLib"), material + _CHUNK_SUFFIX)
        return path

    def read_chunk(self, host: Host, name: str) -> Source | None:
        """The GLSL in a chunk's template literal, on its own lines."""
        if not (name.isidentifier() and os.path.isfile(path := self.chunk_file(host, name))):
            return super().read_chunk(host, name)
        script = read_source(path, path).text
        export = _EXPORT_BY_ENDING.get(name.rpartition("_")[2])
        start = script.find("`", max(script.find(f"export const {export} "), 0)) + 1
        literal = _LITERAL.match(script, start)
        text = "\n" * script.count("\n", 0, start) + (literal[0] if literal else "")
        return source_from_text(display_path(path, self.base), path, text)

    def rewrite(
        self, host: Host, pieces: Iterable[tuple[OutlinePiece, Origin]]
    ) -> Iterator[tuple[OutlinePiece, Origin]]:
        """Unrolls the loops that three.js would."""
        loop: list[tuple[OutlinePiece, Origin]] = []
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


def _shader_folder(host: Host, name: str) -> str:
    return os.path.join(host.files[-1].removesuffix(_PROGRAM) + _SHADERS, name)


def _revision(constants: str) -> int | None:
    match = os.path.isfile(constants) and _REVISION.search(read_source(constants, constants).text)
    return int(match[1]) if match else None


def _prefix_body(script: str, shader: LinkedShader, host: Host) -> str:
    stage = "Vertex" if shader.stage == "vert" else "Fragment"
    lists = re.findall(rf"prefix{stage} = \[\n(.*?)\n\s*\]\.", script, re.DOTALL)
    # The first list is that of RawShaderMaterial. The third is for WebGL 2, and goes above.
    lists = lists[:0:-1] if host.version else lists[1:2]
    declarations = (item.declaration for item in shader.unit.items)
    outputs = [d.text for d in declarations if "out" in d.names and not d.function]
    # Outputs from location 1 on stand beside three's own.
    has_first_output = not all(map(_LATER_LOCATION.search, outputs))
    is_glsl3 = has_first_output and shader.code_names.isdisjoint(("gl_FragColor", "pc_fragColor"))
    return "".join(_glsl_of(row, is_glsl3, host) for rows in lists for row in rows.split("\n"))


def _glsl_of(row: str, is_glsl3: bool, host: Host) -> str:
    if line := _LINE.fullmatch(row) or (not is_glsl3 and _LINE_UNLESS_GLSL3.search(row)):
        return "" if line[1].startswith("#version") else line[1].replace("\\n", "") + "\n"
    texts = [f"#include <{name}>" for name in _CHUNK.findall(row)]
    texts += [
        host.stand_in[name] for function, name in _GENERATED.items() if function in names_in(row)
    ]
    if texts and "NoToneMapping" in row:
        texts = ["#ifdef TONE_MAPPING", *texts, "#endif"]
    return "".join(text + "\n" for text in texts)


def _unrolled(
    loop: list[tuple[OutlinePiece, Origin]], host: Host
) -> Iterator[tuple[OutlinePiece, Origin]]:
    text = "".join(piece.text for piece, _ in loop)
    match = _LOOP.fullmatch(text)
    # three.js has put numbers for names such as NUM_DIR_LIGHTS by then.
    bounds = [host.macros.get(bound) or bound for bound in match.group(1, 2)] if match else []
    if not (match and all(bound.isdigit() and len(bound) < 9 for bound in bounds)):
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
