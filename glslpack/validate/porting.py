"""Help for the errors that come from moving a shader between GLSL versions."""

import re
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic
from glslpack.semantics.builtins import DERIVATIVES, version_has_function
from glslpack.syntax.language import ES_100, ES_300
from glslpack.syntax.tokens import blank_comments
from glslpack.validate.targets import Profile

_NEEDS_300 = "needs GLSL ES 3.00: start the entry with '#version 300 es'"
_WORDS_OF_300 = re.compile(
    r"^\s*(in|out)\b(?!.*[,)]\s*$)|\b(layout|flat|switch|uint|uvec[234]|mat[234]x[234])\b"
)
_OLD_LOOKUP = re.compile(r"(?:texture(?:[123]D|Cube)|shadow2D)(Proj)?(Lod|Grad)?(?:EXT)?")
_WHOLE_NUMBER = re.compile(r"(?<![\w.\[])(?<![eE][-+])\d+(?![\w.\]])")
_INTEGER_TYPE = re.compile(r"\b(int|ivec[234])\b")
_FLOAT_TYPE = re.compile(r"\b(float|vec[234]|mat[234])\b")
_WEBGL_1_EXTENSIONS = {
    **dict.fromkeys(DERIVATIVES, "GL_OES_standard_derivatives"),
    "gl_FragDepthEXT": "GL_EXT_frag_depth",
    "texture2DLodEXT": "GL_EXT_shader_texture_lod",
    "texture2DGradEXT": "GL_EXT_shader_texture_lod",
    "textureCubeLodEXT": "GL_EXT_shader_texture_lod",
}


def with_porting_help(diagnostic: Diagnostic, profile: Profile) -> Diagnostic:
    if diagnostic.help or not diagnostic.is_error:
        return diagnostic
    quoted = re.match(r"(?:no overload of )?'([^']*)'", diagnostic.message)
    word, code = quoted[1] if quoted else "", blank_comments(diagnostic.source_line or "")
    for_version = _into_100 if profile.version == ES_100 else _out_of_100
    help = for_version(word, code, diagnostic, profile) or _any_version(word, code, diagnostic)
    return replace(diagnostic, help=help)


def _out_of_100(word: str, code: str, diagnostic: Diagnostic, profile: Profile) -> str | None:
    if profile.version.number < 130:
        return None
    if word == "gl_FragColor" and profile.stage == "frag":
        return "this version has no gl_FragColor: declare 'out vec4 fragColor;' and write to that"
    if word == "gl_FragData":
        return "declare each output as 'layout(location = 0) out vec4 name;' and write to those"
    if word == "gl_FragDepthEXT":
        return "this version calls it 'gl_FragDepth'"
    if word == "attribute":
        return "this version writes 'in' for 'attribute'"
    if word == "varying":
        new, stage = ("in", "fragment") if profile.stage == "frag" else ("out", "vertex")
        return f"in a {stage} shader, this version writes '{new}' for 'varying'"
    if diagnostic.code != Code.TYPE_MISMATCH and (lookup := _OLD_LOOKUP.fullmatch(word)):
        return f"this version calls it 'texture{lookup[1] or ''}{lookup[2] or ''}'"
    return None


def _into_100(word: str, code: str, diagnostic: Diagnostic, profile: Profile) -> str | None:
    if profile.stage == "frag" and (extension := _WEBGL_1_EXTENSIONS.get(word)):
        if profile.target == "webgl2":
            return (
                "WebGL 2 has this only under '#version 300 es'; "
                "if the page uses a WebGL 1 context, pass --target webgl1"
            )
        return f"add '#extension {extension} : enable', and enable it in the page"
    if word == "texture":
        return f"write 'texture2D' or 'textureCube'; 'texture' {_NEEDS_300}"
    if diagnostic.code in (Code.UNDECLARED, Code.NO_OVERLOAD):
        is_new = version_has_function(ES_300, word) and not version_has_function(ES_100, word)
        return f"'{word}' {_NEEDS_300}" if is_new else None
    if diagnostic.code in (Code.SYNTAX, Code.RESERVED_WORD, Code.COMPILER):
        if newer := _WORDS_OF_300.search(code):
            return f"'{newer[1] or newer[2]}' {_NEEDS_300}"
        if re.match(r"%|bit|.*(shift|array)", word) and "GLSL version" in diagnostic.message:
            return f"that {_NEEDS_300}"
    return None


def _any_version(word: str, code: str, diagnostic: Diagnostic) -> str | None:
    message = diagnostic.message
    if diagnostic.code == Code.NO_PRECISION:
        return f"add 'precision highp {word};' above the first declaration"
    if macro := re.match(r"'(\w+)' is not defined, and", message):
        return f"write 'defined({macro[1]}) && ...', or give it a value: -D {macro[1]}=0"
    if diagnostic.code == Code.RESERVED_WORD:
        return "if it is meant as a name, choose another"
    if word == "%" and _FLOAT_TYPE.search(message):
        return "'%' takes integers; for floats write mod(a, b)"
    numbers = _WHOLE_NUMBER.findall(code, diagnostic.column or 0) or _WHOLE_NUMBER.findall(code)
    example = f"write {numbers[0]}.0 for {numbers[0]}" if len(numbers) == 1 else "write 1.0 for 1"
    if diagnostic.code == Code.NO_OVERLOAD and " takes (" in message:
        # An int among the candidates' parameters may be the one that is passed.
        if not re.search(r"\bint\b", message) or _INTEGER_TYPE.search(" ".join(diagnostic.notes)):
            return "pass the types of one of its forms; a constructor such as vec3() converts"
        return f"an int does not turn into a float by itself: {example}, or convert with float()"
    if _INTEGER_TYPE.search(message) and _FLOAT_TYPE.search(message):
        return f"an int does not turn into a float by itself: {example}, or convert with float()"
    if numbers and (diagnostic.code == Code.NO_OVERLOAD or word == "return"):
        return f"if a float is needed here, {example}; an int does not turn into one by itself"
    return None
