"""Lists the shader files below folders."""

import os
import posixpath
import re
from collections.abc import Iterator

from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.project.programs import Entry
from glslpack.semantics.stage_words import stage_words
from glslpack.source.code_files import is_script
from glslpack.source.file_paths import is_within
from glslpack.source.files import Source
from glslpack.source.folders import is_shader_name, shader_files
from glslpack.source.graph import IncludeGraph
from glslpack.syntax.language import STAGE_BY_SUFFIX
from glslpack.syntax.outline import CodeLines, Directive
from glslpack.syntax.tokens import blank_comments

_ALWAYS_GLSL = (*STAGE_BY_SUFFIX, ".glsl")
# Shaders are also saved under these, which name no stage or no language.
_LOOKALIKES = (
    ".shader", ".shd", ".essl", ".glsles", ".glslx", ".glslg", ".glslc", ".gl", ".prog",
    ".vp", ".fp", ".gp", ".ps", ".psh", ".vrt", ".frg", ".geo", ".geometry", ".txt",
)  # fmt: skip
_F_SHARP = r"(?m)^[ \t]*(?:module|namespace|open|let) \w"
_HLSL = r":\s*SV_|\[\s*numthreads|\b(?:cbuffer|(?:float|half|uint)[234])\b"


class Listings:
    """The files below folders. They are cached, so make a new one when files come or go."""

    def __init__(self, settings: Settings, graph: IncludeGraph) -> None:
        self._settings, self._graph, self._files = settings, graph, graph.resolver.files
        self._listings: dict[tuple[str, bool], list[Entry]] = {}

    def listed(self) -> Iterator[Entry]:
        """The files found so far."""
        return (file for files in self._listings.values() for file in files)

    def shown(self, path: str) -> str:
        if os.path.isabs(path):
            return self._settings.display(path)
        return os.path.normpath(path).replace(os.sep, "/")

    def scan(self, folder: str, *, is_complete: bool = True) -> list[Entry]:
        """The shader files below a folder. With `is_complete`, an unreadable folder is an error."""
        return list(filter(self.is_source, self.files_in(folder, is_complete=is_complete)))

    def files_in(self, folder: str, *, is_complete: bool) -> list[Entry]:
        """The shader files below a folder, and the files whose names suggest they may be."""
        if (folder, is_complete) in self._listings:
            return self._listings[folder, is_complete]
        real, shown = self._settings.real(folder), self.shown(folder)
        output = self._settings.real_output
        on_error = self._refuse_folder if is_complete else None
        suffixes = ("",) if self._settings.states_stages else _LOOKALIKES
        paths = list(shader_files(real, output, on_error, suffixes))
        unsaved = (path for path in self._files.overlays if not os.path.exists(path))
        paths += sorted(p for p in unsaved if is_within(p, real) and is_shader_name(p))
        start, files = len(os.path.join(real, "")), []
        for path in paths:
            relative = path[start:].replace(os.sep, "/")
            name = relative if shown == "." else f"{shown}/{relative}"
            target = os.path.realpath(path) if os.path.islink(path) else path
            files.append(Entry(name, target, relative))
        self._listings[folder, is_complete] = files
        return files

    def is_glsl(self, file: Entry) -> bool:
        """Whether a file has a GLSL suffix or a `main`, and no sign of another language."""
        if file.name.lower().endswith(_ALWAYS_GLSL):
            text = self._graph.text(file.path)
            is_f_sharp = file.name.endswith(".fs") and re.search(_F_SHARP, blank_comments(text))
            return not (is_f_sharp or is_script(text))
        return self._graph.has_main(file.path) and is_written_in_glsl(self._files.read(file.path))

    def is_source(self, file: Entry) -> bool:
        """Whether a file that was found is an entry or a chunk."""
        return self._settings.is_shader_file(file.name) and self.is_glsl(file)

    def _refuse_folder(self, error: OSError) -> None:
        message = f"cannot read the folder: {error.strerror}"
        help = "check its permissions, or name only the folders to search"
        folder = self.shown(error.filename)
        if not self._settings.excludes(folder):
            raise GlslpackError(Diagnostic("error", Code.UNREADABLE, message, folder, help=help))


def is_written_in_glsl(file: Source) -> bool:
    """Whether a file with a suffix that other languages share shows no sign of those."""
    pieces = file.pieces
    first = next((p for p in pieces if not (isinstance(p, CodeLines) and p.is_blank)), None)
    if isinstance(first, Directive) and first.name == "version":
        return True
    code = "".join(piece.masked for piece in pieces if isinstance(piece, CodeLines))
    is_hlsl = re.search(_HLSL, code) and not re.search(r"\b(?:gl_|vec[234]\b)", code)
    return set("\"'`").isdisjoint(code) and not is_hlsl


def is_named_like_shader(path: str) -> bool:
    """Whether a file's name suggests GLSL, even if it is not one that a search takes."""
    name = posixpath.basename(path)
    if name.lower().endswith(".txt"):  # Most are notes or logs, and reading one means watching it.
        return "shader" in name.lower() or bool(stage_words(name))
    return is_shader_name(name, _LOOKALIKES)
