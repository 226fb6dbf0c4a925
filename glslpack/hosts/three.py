"""three.js: takes its prefix and chunks from the installed package."""

import fnmatch
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from glslpack.hosts.adapter import Adapter, LinkedShader, Origin, TextError
from glslpack.hosts.schema import Host
from glslpack.hosts.three_loops import with_loops_unrolled
from glslpack.hosts.three_program import ProgramScript, program_script
from glslpack.semantics.builtins import needs_extension, webgl1_extensions
from glslpack.semantics.features import uses_undeclared
from glslpack.source.encoding import read_source
from glslpack.source.file_paths import display_path
from glslpack.source.files import Source, source_from_text
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.language import ES_300
from glslpack.syntax.memos import memo
from glslpack.syntax.outline import OutlinePiece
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

_COUNT_NAME = re.compile(r"\bNUM_\w+_(?:LIGHT|PLANES)")
_INCLUDED = re.compile(r"(?m)^[ \t]*#[ \t]*include\W*(\w*)")
# The prefix's colour functions, which differ from release to release.
_COLOUR_NAME = re.compile(r"^LinearTo|ToLinear$|Transfer[OE]|ToneMapping$|^toneMapping|^saturate$")
_LITERAL = re.compile(r"(?:[^`\\]|\\.)*+", re.DOTALL)
_LATER_LOCATION = re.compile(r"location\s*=\s*[1-9]")
_LINEAR_OUTPUT = "vec4 linearToOutputTexel(vec4 c) { return c; }"
_EXTENSIONS = ("GL_ANGLE_clip_cull_distance", "GL_ANGLE_multi_draw")
# For the macros whose values three.js works out: a typical value, and the feature that brings it.
_VALUES = {
    "*_UV": ("uv", ""),
    "MORPHTARGETS_*": ("1", "USE_MORPHTARGETS"),
    "CUBEUV_*": ("1.0", "ENVMAP_TYPE_CUBE_UV"),
    "ENVMAP_*": ("1.0", "ENVMAP_TYPE_PMREM"),
    "ALPHATEST": ("0.5", "ALPHATEST"),
    "DEPTH_PACKING": ("3200", "DEPTH_PACKING"),
    "*": ("2", ""),
}
# With an environment map, one macro of each of these families is defined.
_ENVMAP_DEFAULTS = ("ENVMAP_TYPE_CUBE", "ENVMAP_MODE_REFLECTION", "ENVMAP_BLENDING_MULTIPLY")
_WITHOUT_UV = {"USE_ENVMAP", "USE_SHADOWMAP", "USE_GRADIENTMAP"}


@dataclass(frozen=True)
class ThreeAdapter(Adapter):
    """The adapter for three.js's materials.

    A host with no `version` stands for a ShaderMaterial in WebGL 1.
    """

    is_raw: bool = False
    """Whether the host is a RawShaderMaterial, which gets chunks but no prefix."""

    # Filled in once the package is located.
    base: str = ""
    """The folder to which the names of three.js's chunks are relative."""
    shaders: str = ""
    """The folder that holds ShaderChunk and ShaderLib."""
    script: ProgramScript = ProgramScript("")  # noqa: RUF009
    revision: int | None = None

    def locate(self, host: Host, importer: str, resolver: IncludeResolver) -> Host:
        tried = []
        for folder in (
            *resolver.include_dirs,
            *resolver.package_candidates(os.path.dirname(importer)),
        ):
            tried.append(path := os.path.join(folder, _PROGRAM))
            if os.path.isfile(path):
                break
        else:
            stand_in = {} if self.is_raw else host.stand_in
            return replace(host, missing_package=_PACKAGE, files=tuple(tried), stand_in=stand_in)
        script = program_script(read_source(path, path).text)
        revision = _revision(constants := os.path.join(folder, _CONSTANTS))
        if revision and revision < _FIRST_WITH_SRGB:
            linear = {**host.stand_in, "linearToOutputTexel": _LINEAR_OUTPUT}
            host = replace(host, linear_colors=False, stand_in=linear)
        base, shaders = resolver.files.base, os.path.join(folder, _SHADERS)
        return replace(
            host,
            adapter=replace(self, base=base, shaders=shaders, script=script, revision=revision),
            open_macros=(*host.open_macros, *script.features, *script.counts),
            files=(constants, *tried),
        )

    def for_program(self, host: Host, program: Mapping[str, LinkedShader]) -> Host:
        """Picks GLSL3 or WebGL 1 if that is the release's default, or the program asks for it."""
        shaders = program.values()
        asking = [stage for stage, shader in program.items() if shader.stated_version == ES_300]
        if asking and self.script.reads_version and not self.is_raw:
            if len(asking) < len(program):
                message = f"three.js r{self.revision} takes this line only if both stages have it"
                raise TextError(asking[0], 0, message)
            return replace(host, keeps_version=True)
        if self.is_raw or not self.revision or any(shader.stated_version for shader in shaders):
            return host
        asked = {line.subject for shader in shaders for line, _ in shader.unit.directives}
        is_asked = self.revision <= _LAST_WITH_WEBGL1 and asked & webgl1_extensions()
        if host.version and (is_asked or self.revision < _FIRST_WEBGL2_BY_DEFAULT):
            return replace(host, version="", title=f"{host.title} in WebGL 1")
        return host

    def can_do_without_package(self, host: Host, shader: LinkedShader) -> bool:
        texts = [
            shader.text,
            host.prefix,
            *(chunk.text for chunk in host.registered_chunks.values()),
        ]
        has_chunks = any(shader.directives("pragma")) or any(
            name not in host.registered_chunks for text in texts for name in _INCLUDED.findall(text)
        )
        names = filter(_COLOUR_NAME.search, shader.unit.names - host.stand_in.keys())
        needs_colours = not self.is_raw and any(uses_undeclared(shader.unit, n) for n in names)
        return not (has_chunks or needs_colours or _COUNT_NAME.search(shader.text))

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        """The host with what three.js would write, given the features in `host.macros`."""
        macros: dict[str, str | None] = (
            {} if self.is_raw else {**self._implied_macros(host, shader)}
        )
        # A macro that was merely switched on keeps its typical value.
        macros |= {n: text for n, text in host.macros.items() if text != "" or n not in macros}
        macros.update(self._counts(host, shader))
        prefix = "" if self.is_raw else self._prefix(host, shader)
        return replace(host, macros=macros, prefix=prefix + host.prefix)

    def _counts(self, host: Host, shader: LinkedShader) -> Iterator[tuple[str, str]]:
        """The value of each count: 1 for lights, and for shadows in use, so that arrays exist."""
        has_shadows = host.macros.get("USE_SHADOWMAP") is not None
        for name in self.script.counts:
            is_one = name.endswith("_LIGHTS") or (has_shadows and name.endswith("_LIGHT_SHADOWS"))
            is_one = is_one or (name.endswith("_SHADOWS") and name in shader.unit.names)
            is_one = is_one or (has_shadows and name == "NUM_SPOT_LIGHT_COORDS")
            count = host.macros.get(name, str(int(is_one)))
            yield name, "0" if count is None else count or "1"

    def _implied_macros(self, host: Host, shader: LinkedShader) -> dict[str, str]:
        """The macros that are always defined, and those that come with the features that are on."""
        on = {name for name, text in host.macros.items() if text is not None}
        always = {"HIGH_PRECISION", "VERTEX_TEXTURES"}.intersection(self.script.features)
        macros = dict.fromkeys(sorted(always), "")
        for name, is_always in self.script.valued.items():
            value, feature = next(v for glob, v in _VALUES.items() if fnmatch.fnmatch(name, glob))
            feature = feature or f"USE_{name.removesuffix('_UV')}"
            if is_always or feature in on or name in shader.unit.names:
                macros[name] = value
        for name in _ENVMAP_DEFAULTS if "USE_ENVMAP" in on else ():
            if not any(other.startswith(name.rpartition("_")[0]) for other in on):
                macros[name] = ""
        if "USE_UV" in self.script.features and fnmatch.filter(on - _WITHOUT_UV, "USE_*MAP"):
            macros["USE_UV"] = ""
        return macros

    def _prefix(self, host: Host, shader: LinkedShader) -> str:
        is_webgl2, names = bool(host.version), shader.code_names
        # A shader that uses an extension's names is meant for a material that asks for it.
        is_old = not is_webgl2 and shader.stage == "frag"
        offered = sorted(webgl1_extensions()) if is_old else _EXTENSIONS
        wanted = [key for key in offered if any(needs_extension(name, key) for name in names)]
        lines = [f"#extension {key} : require\n" for key in wanted]
        types = self.script.precise_types if is_webgl2 else ["float", "int"]
        lines += [f"precision highp {type};\n" for type in types]
        is_glsl3 = host.keeps_version if self.script.reads_version else _is_glsl3(shader)
        body = self.script.prefix(
            shader.stage, host.stand_in, is_webgl2=is_webgl2, is_glsl3=is_glsl3
        )
        return "".join(lines) + body

    def chunk_names(self, host: Host) -> Iterable[str]:
        folder = os.path.join(self.shaders, "ShaderChunk")
        files = os.listdir(folder) if os.path.isdir(folder) else []
        return (name.removesuffix(_CHUNK_SUFFIX) for name in files)

    def chunk_file(self, host: Host, name: str) -> str:
        name = self.script.renamed_chunks.get(name, name)
        material, _, ending = name.rpartition("_")
        stems = [("ShaderChunk", name)]
        if ending in _EXPORT_BY_ENDING:
            stems += [("ShaderLib", name), ("ShaderLib", material)]
        paths = [os.path.join(self.shaders, folder, stem + _CHUNK_SUFFIX) for folder, stem in stems]
        return next(filter(os.path.isfile, paths), paths[-1])

    def read_chunk_file(self, name: str, path: str) -> Source:
        export = _EXPORT_BY_ENDING.get(name.rpartition("_")[2], "")
        return _chunk(display_path(path, self.base), path, read_source(path, path).text, export)

    def rewrite(
        self, host: Host, pieces: Iterable[tuple[OutlinePiece, Origin]]
    ) -> Iterator[tuple[OutlinePiece, Origin]]:
        counts = {name: host.macros.get(name) for name in self.script.counts}
        return with_loops_unrolled(pieces, self.script.loop_patterns, counts)


ADAPTER = ThreeAdapter()


def _revision(constants: str) -> int | None:
    match = os.path.isfile(constants) and _REVISION.search(read_source(constants, constants).text)
    return int(match[1]) if match else None


def _is_glsl3(shader: LinkedShader) -> bool:
    """Whether the shader declares the output that three.js otherwise does."""
    declarations = (item.declaration for item in shader.unit.items)
    outputs = [d.text for d in declarations if "out" in d.names and not d.function]
    # Outputs from location 1 on stand beside three's own.
    has_first_output = not all(map(_LATER_LOCATION.search, outputs))
    return has_first_output and shader.code_names.isdisjoint(("gl_FragColor", "pc_fragColor"))


@memo(maxsize=256)
def _chunk(name: str, path: str, script: str, export: str) -> Source:
    """The GLSL in a chunk's template literal, with the line numbers that it has in the script."""
    start = script.find("`", max(script.find(f"export const {export} "), 0)) + 1
    literal = _LITERAL.match(script, start)
    text = "\n" * script.count("\n", 0, start) + (literal[0] if literal else "")
    return source_from_text(name, path, text)
