"""Makes one small edit in a real shader, and asks glslpack and Chromium about the result.

The shaders are those of shaders/, gl-transitions and LYGIA. The libraries' functions are called
from vertex and fragment shaders of both versions.
"""

import random
import re
from typing import NamedTuple

from glslpack.syntax.tokens import KEYWORDS, TOKEN, blank_comments, is_name
from support.corpora import gl_transitions, lygia_entries
from support.needs import REPOSITORY
from support.rule_cases import compile_sources, compile_texts

# Chromium's time goes with the length, and a long shader has no other kinds of token.
_MAX_LENGTH = 5000

_TYPES = """float int uint bool void vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec4 bvec2 bvec3 mat2
mat3 mat4 mat2x3 mat3x3 sampler2D samplerCube sampler3D""".split()
_QUALIFIERS = """const uniform in out inout attribute varying highp mediump lowp flat smooth
centroid invariant precision""".split()
_OPERATORS = (
    "+ - * / % = += -= *= /= %= == != < > <= >= && || ^^ & | ^ << >> ! ~ ++ -- , ? :".split()
)
_LITERALS = "0 1 2 5 -1 1u 0.0 1. .5 1e3 1.0f 0x1F 010 true false".split()
_SWIZZLES = "x y z w xy yx xx xyz xyzw rgb rgba a st xg xyzwx length".split()
_NAMES = """sin pow mix clamp step dot cross length normalize mod abs max round transpose inverse
lessThan any texture texture2D texture2DLod textureLod dFdx gl_FragCoord gl_FragColor gl_Position
gl_PointSize gl_VertexID gl_FrontFacing main missing""".split()
_VERTEX_HEAD = """\
layout(location = 0) in vec3 a_position;
in vec2 a_uv;
uniform mat4 u_matrix;
out vec4 v_color;
"""
_VERTEX_END = "gl_PointSize = 2.0; gl_Position = u_matrix * vec4(a_position, 1.0); v_color ="


class Edit(NamedTuple):
    text: str
    """The whole shader after the edit."""
    description: str


class Disagreement(NamedTuple):
    edit: Edit
    chromium: str
    glslpack: str

    def __str__(self):
        return f"{self.edit.description}\n  Chromium: {self.chromium}\n  glslpack: {self.glslpack}"


def real_shaders(count, seed=0):
    """ES 3.00 fragment shaders without includes or comments. Of each library, up to `count`."""
    choose = random.Random(seed)
    texts = [path.read_text("utf-8") for path in sorted((REPOSITORY / "dist").glob("*.frag"))]
    for library in ([text for text, _ in gl_transitions().values()], [*lygia_entries().values()]):
        texts += choose.sample(library, min(count, len(library)))
    folder = REPOSITORY / "tests" / "node"
    named = [(f"{index}.frag", text) for index, text in enumerate(texts)]
    bundles = (each.bundle.text for each in compile_texts(named, validator=None, folder=folder))
    compact = (re.sub(r"\s*\n\s*", "\n", blank_comments(text)) for text in bundles)
    return [text for text in compact if len(text) <= _MAX_LENGTH]


def ported(text, setting):
    """An ES 3.00 fragment shader for another stage or version. It may no longer compile."""
    if setting.stage == "vert":
        text = re.sub(r"(?m)^in ", "uniform ", text).replace("out vec4 fragColor;\n", _VERTEX_HEAD)
        text = re.sub(r"\bfragColor =", _VERTEX_END, text).replace("gl_FragCoord", "a_uv.xyxy")
    if setting.version == 100:
        text = text.replace("#version 300 es\n", "").replace("out vec4 fragColor;\n", "")
        text = text.replace("layout(location = 0) ", "")
        text = re.sub(r"(?m)^in ", "attribute " if setting.stage == "vert" else "varying ", text)
        text = re.sub(r"(?m)^out ", "varying ", text)
        text = re.sub(r"\bfragColor\b", "gl_FragColor", re.sub(r"\btexture\b", "texture2D", text))
    return text


def sound_shaders(browser, texts, setting):
    """Those of the shaders that Chromium compiles once they are ported to the setting."""
    texts = [ported(text, setting) for text in texts]
    logs = browser.compile_errors(texts, setting.stage, setting.api)
    return [text for text, log in zip(texts, logs, strict=True) if not log]


def make_edit(text, choose):
    """The shader with one token replaced by another of its kind, dropped or doubled."""
    tokens = list(TOKEN.finditer(text))
    names = sorted({each[0] for each in tokens if is_name(each[0])} - KEYWORDS)
    while True:
        token = choose.choice(tokens)
        word, (start, end) = token[0], token.span()
        first, last = text.rfind("\n", 0, start) + 1, text.find("\n", end)
        others = _alternatives(word, text[start - 1] == ".", names, choose)
        new = choose.choice(others if others and choose.random() < 0.8 else ["", f"{word} {word}"])
        # Other directives are the linker's, which may mend or move them.
        if new != word and not re.match(r"#\s*(?!define\b)", text[first:last]):
            line = f"{text[first:start]}«{word}→{new}»{text[end:last]}"
            number = text.count("\n", 0, start) + 1
            return Edit(text[:start] + new + text[end:], f"line {number}: {line}")


def _alternatives(word, is_selector, names, choose):
    if is_selector:
        return _SWIZZLES
    if word in _TYPES:
        return _TYPES if choose.random() < 0.8 else [f"{each} {word}" for each in _QUALIFIERS]
    if word.lstrip(".")[:1].isdigit() or word in _LITERALS:
        return _LITERALS
    if word in names:
        return choose.choice([names, names, _NAMES])
    return next((kind for kind in (_QUALIFIERS, _OPERATORS) if word in kind), [])


def disagreements(browser, edits, setting, validator):
    """The edits on which the verdicts differ, and how many of all Chromium accepts."""
    texts = [each.text for each in edits]
    logs = browser.compile_errors(texts, setting.stage, setting.api)
    found = []
    shaders = compile_sources(texts, setting, validator)
    for edit, shader, log in zip(edits, shaders, logs, strict=True):
        if shader.ok == bool(log):
            said = [f"{each.line}: {each.message}" for each in shader.diagnostics if each.is_error]
            first = (log or "accepts").partition("\n")[0]
            found.append(Disagreement(edit, first, said[0] if said else "accepts"))
    return found, logs.count(None)
