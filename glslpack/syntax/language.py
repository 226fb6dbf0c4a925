"""GLSL versions and shader stages."""

import functools
import os
import re
from typing import NamedTuple

STAGE_BY_SUFFIX = {
    ".vert": "vert", ".vs": "vert", ".vsh": "vert",
    ".frag": "frag", ".fs": "frag", ".fsh": "frag",
    ".comp": "comp", ".geom": "geom", ".tesc": "tesc", ".tese": "tese",
    ".rgen": "rgen", ".rchit": "rchit", ".rahit": "rahit", ".rmiss": "rmiss", ".rint": "rint",
    ".rcall": "rcall",
}  # fmt: skip
# Suffixes that count only if the file has an entry point: other languages, such as C#, use some.
_STAGE_BY_RARE_SUFFIX = {
    ".vertex": "vert", ".glslv": "vert", ".vshader": "vert", ".vertexshader": "vert",
    ".fragment": "frag", ".glslf": "frag", ".fshader": "frag", ".fragmentshader": "frag",
    ".gs": "geom", ".gsh": "geom", ".tcs": "tesc", ".tes": "tese", ".cs": "comp", ".csh": "comp",
    ".compute": "comp", ".mesh": "mesh", ".task": "task",
}  # fmt: skip
# Suffixes that name no stage. `.fx` and `.hook` also count only if the file has an entry point.
_LANGUAGE_SUFFIXES = (".glsl", ".fx", ".hook")
SHADER_SUFFIXES = (*STAGE_BY_SUFFIX, *_STAGE_BY_RARE_SUFFIX, *_LANGUAGE_SUFFIXES)

DRAWING_STAGES = ("vert", "tesc", "tese", "geom", "frag")
"""The stages of a drawing pipeline, in the order in which a vertex passes through them."""
MESH_STAGES = ("mesh", "frag")
"""The stages of a pipeline in which a mesh shader makes the vertices, in order."""
RAY_STAGES = ("rgen", "rchit", "rahit", "rmiss", "rint", "rcall")
INTERMEDIATE_STAGES = frozenset(DRAWING_STAGES[1:-1])
"""The optional stages between the vertex and the fragment shader."""
STAGE_NAMES = {
    "vert": "vertex", "tesc": "tessellation control", "tese": "tessellation evaluation",
    "geom": "geometry", "frag": "fragment", "comp": "compute", "task": "task", "mesh": "mesh",
    "rgen": "ray generation", "rchit": "closest-hit", "rahit": "any-hit", "rmiss": "miss",
    "rint": "intersection", "rcall": "callable",
}  # fmt: skip
STAGES = tuple(STAGE_NAMES)


class Version(NamedTuple):
    """A GLSL version, such as 300 es."""

    number: int
    es: bool

    def __str__(self) -> str:
        return f"{self.number} es" if self.es and self.number > 100 else str(self.number)


ES_100 = Version(100, es=True)
ES_300 = Version(300, es=True)
VERSIONS = frozenset(
    [Version(number, es=True) for number in (100, 300, 310, 320)]
    + [Version(number, es=False) for number in (*range(110, 160, 10), 330, *range(400, 470, 10))]
)
# Chromium's parsers have a stack of 10,000 entries, and each unclosed parenthesis takes one.
MAX_WEBGL_PARENTHESES = 9990


def parse_version(argument: str) -> Version | None:
    """The version that a `#version` line's argument states, if it is well formed."""
    match = re.fullmatch(r"([0-9]{3})(?:\s+(es|core|compatibility))?", argument)
    return Version(int(match[1]), match[1] == "100" or match[2] == "es") if match else None


@functools.lru_cache(maxsize=2**14)
def split_stage(path: str) -> tuple[str, str | None]:
    """The path without its suffixes, and the stage that they name: `a.FRAG.glsl` is (a, frag)."""
    stem = path.rpartition(".")[0] if path.lower().endswith(_LANGUAGE_SUFFIXES) else path
    root, suffix = os.path.splitext(stem)
    stage = STAGE_BY_SUFFIX.get(suffix.lower())
    if stem == path or suffix[1:].lower() in STAGES:
        stage = stage or _STAGE_BY_RARE_SUFFIX.get(suffix.lower())
    return (root, stage) if stage else (stem, None)


def fits_vulkan(version: Version) -> bool:
    """Whether Vulkan takes shaders of this version."""
    return version.number >= (310 if version.es else 140)
