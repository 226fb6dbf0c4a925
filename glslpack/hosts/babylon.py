"""Babylon.js, which resolves includes with arguments, and translates ES 1.00 to ES 3.00."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from glslpack.hosts.adapter import Adapter, LinkedShader, Origin
from glslpack.hosts.schema import Host
from glslpack.source.encoding import read_source
from glslpack.source.file_paths import display_path
from glslpack.source.files import Source, source_from_text
from glslpack.source.include_syntax import host_include
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.outline import Directive, OutlinePiece, directive
from glslpack.syntax.unit import TranslationUnit

_PACKAGE = "@babylonjs/core"
_CHUNKS = "ShadersInclude"
_LITERAL = re.compile(r"""shader = (?:`((?:[^`\\]|\\.)*+)`|"((?:[^"\\]|\\.)*+)")""", re.DOTALL)
_ARGUMENTS = re.compile(r"(?:\((.*)\))?(?:\[(.*?)(?:\.\.(.*))?\])?")
_MAX_COPIES = 64
# The values of named ends in `#include<chunk>[0..END]`. Any other name is taken as 1.
_RANGE_ENDS = {"maxSimultaneousLights": 4}
_PRECISION = "precision highp float"
_OWN_OUTPUT = re.compile(
    r"layout *\(location *= *0\) *out|#extension.+GL_EXT_draw_buffers.+require"
)
_OUTPUT = {r"\bvoid(?=\s+main\s*\()": "layout(location = 0) out vec4 glFragColor; void"}
_BUILT_IN_EXTENSIONS = (
    "GL_OVR_multiview2", "GL_OES_standard_derivatives", "GL_EXT_shader_texture_lod",
    "GL_EXT_frag_depth", "GL_EXT_draw_buffers",
)  # fmt: skip
_OPERAND = re.compile(r"defined\s*\(?\s*\w+|\b([A-Za-z_]\w*)(?:\s*(?:[<>]=?|[=!]=)\s*[\w.]+)?")


@dataclass(frozen=True)
class BabylonAdapter(Adapter):
    """Finds the chunks in the installed package, or among the project's files."""

    # Filled in for one shader.
    base: str = ""
    """The folder to which the names of chunks are relative."""
    package: str = ""
    """The package's folder of chunks, if it is installed."""
    folder: str = ""
    """The shader's folder."""

    def locate(self, host: Host, importer: str, resolver: IncludeResolver) -> Host:
        folder, tried, package = os.path.dirname(importer), [], ""
        for packages in resolver.package_candidates(folder):
            tried.append(os.path.join(packages, _PACKAGE, "package.json"))
            if os.path.isfile(tried[-1]):
                package = os.path.join(packages, _PACKAGE, "Shaders", _CHUNKS)
                break
        adapter = BabylonAdapter(resolver.files.base, package, folder)
        return replace(host, adapter=adapter, files=tuple(tried))

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        names = (host_include(line)[0] for line, _ in shader.directives("include"))
        if not self.package and not all(self.read_chunk(host, name) for name in names):
            return replace(host, missing_package=_PACKAGE)
        if _PRECISION not in shader.text:
            host = replace(host, prefix=f"{_PRECISION};\n{host.prefix}")
        if shader.stated_version:
            return replace(host, translations={})
        active = (read.piece.masked for read in shader.unit.pieces if read.is_live)
        if shader.stage == "frag" and not any(map(_OWN_OUTPUT.search, active)):
            return replace(host, translations={**host.translations, **_OUTPUT})
        return host

    def chunk_names(self, host: Host) -> Iterable[str]:
        files = os.listdir(self.package) if os.path.isdir(self.package) else []
        return [*host.includes, *(file[:-3] for file in files if file.endswith(".js"))]

    def chunk_file(self, host: Host, name: str) -> str:
        if "__decl__" in name:
            name = re.sub("Vertex|Fragment", "Ubo", name.replace("__decl__", "")) + "Declaration"
        own = (f"{_CHUNKS}/{name}.fx", f"{name}.fx", f"{name}.glsl")
        paths = [os.path.join(self.package, f"{name}.js")] if self.package else []
        paths += (os.path.join(self.folder, *path.split("/")) for path in own)
        return next(filter(os.path.isfile, paths), paths[-len(own)])

    def read_chunk_file(self, name: str, path: str) -> Source:
        file = read_source(display_path(path, self.base), path)
        if not (path.endswith(".js") and (literal := _LITERAL.search(file.text))):
            return file
        above = "\n" * file.text.count("\n", 0, literal.start())
        text = literal[1] or (literal[2] or "").replace("\\r", "").replace("\\n", "\n")
        return source_from_text(file.name, path, above + text)

    def with_arguments(self, chunk: Source, arguments: str) -> Source:
        if not (arguments and (parts := _ARGUMENTS.fullmatch(arguments))):
            return chunk
        pairs, first, end = parts.groups()
        text, words = chunk.text, (pairs or "").split(",")
        for old, new in zip(words[::2], words[1::2], strict=False):
            text = _replaced(text, old, new)
        if end is not None:
            last = int(end) if end.isdecimal() else _RANGE_ENDS.get(end, 1)
            indexes = range(int(first) if first.isdecimal() else 0, last)[:_MAX_COPIES]
            text = "".join(text.replace("{X}", str(index)) for index in indexes)
        elif first is not None:
            text = text.replace("{X}", first)
        return source_from_text(chunk.name, chunk.path, text)

    def rewrite(
        self, host: Host, pieces: Iterable[tuple[OutlinePiece, Origin]]
    ) -> Iterator[tuple[OutlinePiece, Origin]]:
        has_value = {"GL_ES": True, "__VERSION__": True}
        for piece, origin in pieces:
            if isinstance(piece, Directive) and host.translations:
                if piece.name == "extension" and piece.subject in _BUILT_IN_EXTENSIONS:
                    continue
                if piece.name == "define":
                    has_value[piece.subject] = piece.argument != piece.subject
                elif piece.name in ("if", "elif"):
                    piece = _as_babylon_reads(piece, has_value)
            yield piece, origin


ADAPTER = BabylonAdapter()


def _replaced(text: str, pattern: str, new: str) -> str:
    """The text with each match replaced; unchanged if the pattern is not a regular expression."""
    try:
        return re.sub(pattern, lambda match: new, text)
    except re.error:
        return text


def _as_babylon_reads(test: Directive, has_value: Mapping[str, bool]) -> Directive:
    """The condition without the undefined and empty macros that WebGL would refuse in it."""

    def operand(match: re.Match[str]) -> str:
        if not (name := match[1]) or has_value.get(name):
            return match[0]
        return f"defined({name})" if match[0] == name else "0"

    argument = _OPERAND.sub(operand, test.argument)
    if argument == test.argument:
        return test
    return directive(f"#{test.name} {argument}" + "\n" * test.text.count("\n"), test.line)
