"""Hints for code that was written for another GLSL version, stage or language."""

import posixpath
import re
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import DERIVATIVES, version_has_function
from glslpack.syntax.language import ES_100, ES_300, STAGE_NAMES, split_stage
from glslpack.syntax.tokens import blank_comments
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.targets import Profile, is_vulkan

_NEEDS_300 = "needs GLSL ES 3.00: start the entry with '#version 300 es'"
_WORDS_OF_300 = re.compile(
    r"^\s*(in|out)\b(?!.*[,)]\s*$)|\b(layout|flat|switch|uint|uvec[234]|mat[234]x[234])\b"
)
_OLD_LOOKUP = re.compile(r"(?:texture(?:[123]D|Cube)|shadow2D)(Proj)?(Lod|Grad)?(?:EXT)?")
_WEBGL_1_EXTENSIONS = {
    **dict.fromkeys(DERIVATIVES, "GL_OES_standard_derivatives"),
    "gl_FragDepthEXT": "GL_EXT_frag_depth",
    "texture2DLodEXT": "GL_EXT_shader_texture_lod",
    "texture2DGradEXT": "GL_EXT_shader_texture_lod",
    "textureCubeLodEXT": "GL_EXT_shader_texture_lod",
}
_IN_VULKAN = {"gl_VertexID": "gl_VertexIndex", "gl_InstanceID": "gl_InstanceIndex"}
# HLSL's and C's names, with GLSL's.
_FOREIGN_NAMES = {
    "lerp": "mix", "frac": "fract", "fmod": "mod", "rsqrt": "inversesqrt", "atan2": "atan",
    "ddx": "dFdx", "ddy": "dFdy", "saturate": "clamp(x, 0.0, 1.0)", "mul": "a * b",
    **{f"{word}{n}": f"vec{n}" for word in ("float", "half", "fixed") for n in "234"},
    **{f"{word}{n}": f"{word[0]}vec{n}" for word in ("int", "uint", "bool") for n in "234"},
    **{f"float{n}x{n}": f"mat{n}" for n in "234"},
}  # fmt: skip
# Other languages' syntax, each with what GLSL has instead.
_FOREIGN_SYNTAX = {
    r"[\w).]\s*\*\*\s*[\w(.]": "GLSL has no '**': call pow(x, y)",
    r"[=!]==": "GLSL compares with '==' and '!='",
    r"[\w).]\s+(?:and|or)\s+[\w(!.]": "GLSL writes '&&' for 'and', and '||' for 'or'",
    r"\belif\s*\(.*": "GLSL writes 'else if'",
    r"\bMath\.\w+\(?": "GLSL has no 'Math.': write sin(x) for Math.sin(x), and define PI yourself",
    r"=\s*\[": "GLSL makes a value with a constructor, such as vec3(1.0, 0.0, 0.0)",
    r"\$\{": "only JavaScript fills in ${...}: use a macro, and set it with -D or from the page",
    r"^\s*(?:let|var|function)\s+\w": "GLSL declares a name with its type, as in 'float x'",
}
_STAGE_WORDS = {
    "vert": r"gl_(Position|PointSize|VertexID|InstanceID)|attribute",
    "frag": r"gl_(Frag(Coord|Color|Data|Depth)|FrontFacing|PointCoord)|discard|dFd[xy]|fwidth",
    "comp": r"gl_(\w+InvocationI\w+|\w*WorkGroup\w+)|local_size_[xyz]",
    "geom": r"EmitVertex|EndPrimitive|gl_PrimitiveIDIn",
    "tese": r"gl_TessCoord",
}


def with_porting_hint(word: str, error: Diagnostic, context: RuleContext) -> Diagnostic | None:
    """The error about a word, with its hint; None if it does not come from porting."""
    if word in context.unit.definers:
        return None
    if of_other_stage := _other_stage(word, error, context.bundle):
        return of_other_stage
    profile = context.profile
    is_100 = profile.version == ES_100
    help = _into_100(word, error, profile) if is_100 else _out_of_100(word, profile)
    return replace(error, help=help) if help else None


def other_language_help(error: Diagnostic) -> str | None:
    """What GLSL has instead, for an error in code that looks like HLSL, JavaScript or Python."""
    if error.code == Code.UNDECLARED and (own := _FOREIGN_NAMES.get(error.symbol or "")):
        return f"GLSL writes '{own}' for '{error.symbol}'"
    if error.code not in (Code.SYNTAX, Code.UNDECLARED) or not error.column:
        return None
    code = blank_comments(error.source_line or "")
    for pattern, help in _FOREIGN_SYNTAX.items():
        if any(each.start() < error.column <= each.end() for each in re.finditer(pattern, code)):
            return help
    return None


def _other_stage(word: str, diagnostic: Diagnostic, bundle: Bundle) -> Diagnostic | None:
    stage = next((each for each, words in _STAGE_WORDS.items() if re.fullmatch(words, word)), None)
    # These stages have the vertex stage's words too, in another form.
    if stage in (None, bundle.stage) or (stage == "vert" and bundle.stage not in ("frag", "comp")):
        return None
    entry = bundle.entry.source.name
    stem = posixpath.basename(split_stage(entry)[0])
    note = f"{entry} was taken for a {STAGE_NAMES[bundle.stage]} shader"
    help = (
        f"'{word}' belongs to {STAGE_NAMES[str(stage)]} shaders; "
        f"if this is one, name it {stem}.{stage} or {stem}.{stage}.glsl"
    )
    return replace(diagnostic, notes=(*diagnostic.notes, note), help=help)


def _out_of_100(word: str, profile: Profile) -> str | None:
    if profile.version.number < 130:
        return None
    if is_vulkan(profile.target) and word in _IN_VULKAN:
        return f"Vulkan calls it '{_IN_VULKAN[word]}'"
    if word in _IN_VULKAN.values() and not is_vulkan(profile.target):
        return "only Vulkan has it: pass --target vulkan, or write 'ID' for 'Index'"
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
    if lookup := _OLD_LOOKUP.fullmatch(word):
        return f"this version calls it 'texture{lookup[1] or ''}{lookup[2] or ''}'"
    return None


def _into_100(word: str, diagnostic: Diagnostic, profile: Profile) -> str | None:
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
    newer = _WORDS_OF_300.search(blank_comments(diagnostic.source_line or ""))
    if newer and diagnostic.code in (Code.SYNTAX, Code.RESERVED_WORD, Code.COMPILER):
        return f"'{newer[1] or newer[2]}' {_NEEDS_300}"
    return None
