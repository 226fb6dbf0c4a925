"""Hints for code that was written for another GLSL version, stage or language."""

import posixpath
import re
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import (
    function_kind,
    needs_extension,
    stages_with,
    version_has_function,
    webgl1_extensions,
)
from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.semantics.spellings import modern_lookup, modern_spellings
from glslpack.semantics.stages import stage_of_code
from glslpack.syntax.language import ES_100, ES_300, INTERMEDIATE_STAGES, STAGE_NAMES, split_stage
from glslpack.syntax.tokens import TOKEN, blank_comments
from glslpack.validate.compiled import CompiledUnit
from glslpack.validate.targets import is_vulkan

_NEEDS_300 = "needs GLSL ES 3.00: start the entry with '#version 300 es'"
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
    r"^\s*(?:let|var|function)\s+\w": "GLSL declares a name with its type, as in 'float x'",
}


def with_porting_hint(word: str, error: Diagnostic, compiled: CompiledUnit) -> Diagnostic | None:
    """The error with a hint, if `word` belongs to another stage or version; otherwise None."""
    if word in compiled.unit.definers:
        return None
    if of_other_stage := _other_stage(word, error, compiled.bundle):
        return of_other_stage
    profile = compiled.profile
    help = (
        _help_in_es100(word, error, profile)
        if profile.version == ES_100
        else _help_in_later_version(word, profile)
    )
    return replace(error, help=help) if help else None


def other_language_help(error: Diagnostic) -> str | None:
    """What GLSL has instead, for an error in code that looks like HLSL, JavaScript or Python."""
    if error.code == Code.UNDECLARED and (glsl_name := _FOREIGN_NAMES.get(error.symbol or "")):
        return f"GLSL writes '{glsl_name}' for '{error.symbol}'"
    if error.code not in (Code.SYNTAX, Code.UNDECLARED) or not error.column:
        return None
    code = blank_comments(error.source_line or "")
    for pattern, help in _FOREIGN_SYNTAX.items():
        if any(match.start() < error.column <= match.end() for match in re.finditer(pattern, code)):
            return help
    return None


def _other_stage(word: str, diagnostic: Diagnostic, bundle: Bundle) -> Diagnostic | None:
    stages = [] if function_kind(word) == "lookup" else stages_with(word)
    stages = stages or [*filter(None, [stage_of_code({word})])]
    # The stages between vertex and fragment have the vertex stage's words too, in another form.
    is_between = "vert" in stages and bundle.stage in INTERMEDIATE_STAGES
    if not stages or bundle.stage in stages or is_between:
        return None
    stage = stages[0]
    entry = bundle.entry.source.name
    stem = posixpath.basename(split_stage(entry)[0])
    note = f"{entry} was taken for a {STAGE_NAMES[bundle.stage]} shader"
    help = (
        f"'{word}' belongs to {STAGE_NAMES[stage]} shaders; "
        f"if this is one, name it {stem}.{stage} or {stem}.{stage}.glsl"
    )
    return replace(diagnostic, notes=(*diagnostic.notes, note), help=help)


def _help_in_later_version(word: str, profile: Profile) -> str | None:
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
    modern = modern_spellings(profile.stage).get(word) or modern_lookup(word)
    if word not in ("attribute", "varying"):
        return modern and f"this version calls it '{modern}'"
    where = f"in a {STAGE_NAMES[profile.stage]} shader, " * (word == "varying")
    return f"{where}this version writes '{modern}' for '{word}'"


def _help_in_es100(word: str, diagnostic: Diagnostic, profile: Profile) -> str | None:
    extension = next((name for name in webgl1_extensions() if needs_extension(word, name)), None)
    if profile.stage == "frag" and extension and diagnostic.code == Code.UNDECLARED:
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
    if diagnostic.code not in (Code.SYNTAX, Code.RESERVED_WORD, Code.COMPILER):
        return None
    newer = _word_of_300(TOKEN.findall(blank_comments(diagnostic.source_line or "")), profile)
    return f"'{newer}' {_NEEDS_300}" if newer else None


def _word_of_300(line: list[str], profile: Profile) -> str | None:
    """A word on a line that shows it was written for ES 3.00."""
    if line and line[0] in ("in", "out") and line[-1] not in (",", ")"):
        return line[0]
    types = library(profile._replace(version=ES_300)).types - library(profile).types
    return next(
        (word for word in line if word in types or word in ("layout", "flat", "switch")), None
    )
