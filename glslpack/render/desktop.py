"""Adapts the drawn copy of a shader to a desktop OpenGL driver. Every line keeps its number."""

import re

from glslpack.syntax.language import ES_100, Version
from glslpack.syntax.outline import Text, outline
from glslpack.syntax.tokens import COMMENT, NAME

RENAMED_PREFIX = "glslpack_own_"

_VERSION_LINE = re.compile(r"\A\s*#\s*version\b.*")
_DIRECTIVE = re.compile(r"\s*#\s*(if|endif|extension)")
_EXTENSION_LINE = re.compile(r"^[ \t]*#[ \t]*extension\b.*", re.MULTILINE)
_FULL_PRECISION = "precision highp int; precision highp sampler2D; precision highp samplerCube;"

_DESKTOP_SPELLINGS = {
    "texture2D": "texture", "textureCube": "texture", "texture2DProj": "textureProj",
    "texture2DLodEXT": "textureLod", "textureCubeLodEXT": "textureLod",
    "texture2DProjLodEXT": "textureProjLod", "texture2DGradEXT": "textureGrad",
    "textureCubeGradEXT": "textureGrad", "texture2DProjGradEXT": "textureProjGrad",
    "gl_FragColor": "glslpack_data[0]", "gl_FragData": "glslpack_data",
    "gl_FragDepthEXT": "gl_FragDepth", "attribute": "in",
}  # fmt: skip
# Free for use as names in ES 1.00.
_DESKTOP_WORDS = "texture smooth layout centroid uint case common filter active partition".split()


def as_written(text: str, version: Version) -> str:
    """For a driver that reads the shader's own version."""
    text = _without_comments(text)
    if not _VERSION_LINE.match(text):
        text = f"#version {version}\n#line 1\n{text}"
        return _in_full_precision(text, added_lines=2) if version.es else text
    return _in_full_precision(text, added_lines=0) if version.es else text


def _without_comments(text: str) -> str:
    """moderngl would act on an #include in a comment."""
    texts = []
    for piece in outline(text):
        # A directive goes on after a comment of several lines.
        bare = piece.masked if isinstance(piece, Text) else COMMENT.sub(" ", piece.text)
        texts.append(bare + "\n" * (piece.text.count("\n") - bare.count("\n")))
    return "".join(texts)


def _in_full_precision(text: str, added_lines: int) -> str:
    """Desktop browsers compute everything in 32 bits, but Mesa takes `mediump` as 16."""
    lines = re.sub(r"\b(mediump|lowp)\b", "highp", text).split("\n")
    # Statements may only follow the last #extension, and must not fall under its conditions.
    start, depth, follows_extension = max(added_lines, 1), 0, False
    for number, line in enumerate(lines, 1):
        if directive := _DIRECTIVE.match(line):
            depth += {"if": 1, "endif": -1}.get(directive[1], 0)
            follows_extension |= directive[1] == "extension"
            if follows_extension and depth == 0:
                start, follows_extension = number, False
    lines[start:start] = [_FULL_PRECISION, f"#line {start + 1 - added_lines}"]
    return "\n".join(lines)


def as_desktop(text: str, version: Version, stage: str) -> str:
    """For a driver that refuses the shader as written: macOS has no ES, and Mesa's ES 1.00
    lacks some of WebGL's liberties, such as globals that are initialised from uniforms."""
    text = _without_comments(text)
    first_line = 2 if _VERSION_LINE.match(text) else 1
    body = _VERSION_LINE.sub("", text).removeprefix("\n" * (first_line - 1))
    number = max(version.number, 330) if not version.es else 330 if version.number <= 300 else 450
    head = [f"#version {number} core"]
    spellings: dict[str, str] = {}
    if version.es:
        body = _EXTENSION_LINE.sub("", body)
        spellings = {"GL_ES": "GLSLPACK_ES", "__VERSION__": str(version.number)}
        head += [
            "#extension GL_ARB_shading_language_packing : enable",
            "#define GLSLPACK_ES 1",
        ]
    if version == ES_100 or (not version.es and version.number < 130):
        spellings |= _DESKTOP_SPELLINGS | {word: RENAMED_PREFIX + word for word in _DESKTOP_WORDS}
        spellings["varying"] = "out" if stage == "vert" else "in"
        if stage == "frag":
            head.append(f"out vec4 glslpack_data[{frag_data_count(body)}];")
    body = NAME.sub(lambda name: spellings.get(name[0], name[0]), body)
    return "\n".join([*head, f"#line {first_line}", body])


def frag_data_count(text: str) -> int:
    """How many colours a shader without `out` variables writes."""
    return 1 + max(map(int, re.findall(r"gl_FragData\s*\[\s*([0-7])\s*\]", text)), default=0)
