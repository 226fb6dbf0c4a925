"""The words in a file's name that may stand for its stage, as in `skyVertex.glsl`."""

import posixpath
import re
from collections.abc import Set
from typing import NamedTuple

from glslpack.semantics.stages import stage_of_code

_WORDS = {
    "vert": ("vertex", "vert", "vtx", "vs", "vsh", "vp", "vshader", "vertexshader"),
    "tesc": ("control", "tesscontrol", "tesc", "tcs", "tc"),
    "tese": ("evaluation", "eval", "tesseval", "tese", "tes", "te"),
    "geom": ("geometry", "geom", "geo", "gs", "gsh", "gshader", "geometryshader"),
    "frag": ("fragment", "frag", "fs", "fsh", "fp", "ps", "pixel", "fshader", "fragmentshader"),
    "comp": ("compute", "comp", "cs", "csh", "computeshader"),
}
_STAGE_BY_WORD = {word: stage for stage, words in _WORDS.items() for word in words}
# `skyVertexShader` is sky, Vertex and Shader. `tess_control` is one word.
_WORD = re.compile(r"(?i:tess[_.-]?)?(?P<word>[A-Z]?[a-z]+|[A-Z]+(?![a-z]))")


class StageWord(NamedTuple):
    """A word in a file's name that may stand for its stage."""

    stage: str
    pattern: str
    """The path with `*` in place of the word. A program's other stages have the same pattern."""
    is_plain: bool
    """False where the word may mean something else, as in `vertex_color`."""


def stage_words(stem: str) -> list[StageWord]:
    """The stage words in the file name of `stem`, a path without suffix; last word first."""
    start = len(stem) - len(posixpath.basename(stem))
    words = [match for match in _WORD.finditer(stem, start) if match["word"].lower() != "shader"]
    return [
        StageWord(
            stage,
            f"{stem[: match.start()]}*{stem[match.end() :]}".removesuffix(".*"),
            match is words[-1] or match["word"].lower() != _WORDS[stage][0],
        )
        for match in reversed(words)
        if (stage := _STAGE_BY_WORD.get(match["word"].lower()))
    ]


def stage_of_words(words: list[StageWord], names: Set[str]) -> str | None:
    """The stage that a word names, if the code agrees: `geometry.glsl` may be a fragment shader."""
    shown = stage_of_code(names)
    for word in words:
        is_possible = word.stage == "frag" or (word.stage == "vert" and word.is_plain)
        if word.stage == shown or (is_possible and not shown):
            return word.stage
    return None
