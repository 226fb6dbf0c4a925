"""Quick tests on text: whether it is GLSL, or is code that may hold, load or register some.

They use patterns and no parser, since the GLSL may be broken or only a part of a shader.
"""

import itertools
import re
from collections.abc import Iterable

from glslpack.source.graph import defines_entry_point
from glslpack.syntax.language import SHADER_SUFFIXES
from glslpack.syntax.tokens import blank_comments

# GLSL that JavaScript and Python have only in strings and comments: a word, and what follows it.
_HINTS = {
    "gl_": "[A-Z]",
    "void": r"\s+main",
    "#version": r"\s",
    "#include": r" <\w+>",
    "precision": r"\s+[hml]\w+p\b",
    "uniform": r"\s+\w+\s+\w+\s*;",
    "vec": r"[234] +\w+\s*[(=;,\[]",
    "float": r" +\w+\s*\(\s*(?:\w+ +\w|\))",
}
_MARKERS = {"glsl": r"\s*(?:\*/|`|\n)", "GLSL": r"\s*(?:\*/|`|\n)", "x-shader": ""}
# One search for each word is ten times as quick as one for them all.
CODE_HINTS = {word: re.compile(word + rest) for word, rest in (_HINTS | _MARKERS).items()}
_WEAK_HINTS = (r"(?:vec|mat)[234][\s(]", r"#define\s", r"\bconst (?:float|int) ")
_IN_STRING = re.compile("|".join([*map("".join, _HINTS.items()), *_WEAK_HINTS]))
_SUFFIX = re.compile(r"""(\.[a-zA-Z]{2,8})["'`?]""")
_TYPE = r"(?:void|bool|u?int|float|[biud]?vec[234]|mat[234](?:x[234])?|[iu]?sampler[123C]\w+)"
_QUALIFIER = r"(?:const|uniform|varying|attribute|in|out|flat|smooth|highp|mediump|lowp|invariant)"
# How GLSL starts: a directive, or the first words of a declaration.
_START = re.compile(
    rf"""\s*+(?:
        \#\s*(?:version|extension|pragma|include|define|undef|ifn?def|if|line)\b
      | precision\s+\w+\s+\w+ | layout\s*\( | struct\s+\w+\s*\{{ | uniform\s+\w+\s*\{{
      | (?:{_QUALIFIER}\s+)*{_TYPE}(?:\s*\[\w*\])?\s+\w+\s*[(;=,\[]
      | (?:uniform|varying|attribute|in|out)\s+\w+\s+\w+\s*[;,\[]
    )""",
    re.VERBOSE,
)
_GLSL_WORDS = re.compile(
    r"\b(?:[biu]?vec[234]|mat[234]|sampler(?:2D|3D|Cube)|gl_[A-Z]\w+|varying|uniform"
    r"|(?:high|medium|low)p)\b|#\s*version\s+\d{3}\b"
)
# WGSL; HLSL, Metal and SkSL; C and C++; Godot.
_OTHER_LANGUAGE = re.compile(
    r"""\bfn\s+\w+\s*\(|\b(?:vec[234]|array|ptr|var)<\w|@(?:vertex|fragment|compute|group|location)\b
    | \b(?:float|half)[234](?:x[234])?\s+\w+\s*[(;=:,)]|\)\s*:\s*(?:SV_|COLOR)|\bcbuffer\s
    | \#\s*include\s*[<"][\w/]+\.h(?:pp)?[>"]|\b(?:std|glm|metal)::|\bprintf\s*\(|\b__kernel\b
    | \b__global__\b|\bshader_type\s|\busing\s+namespace\b""",
    re.VERBOSE,
)
# Another language shows within this many characters.
_LANGUAGE_REACH = 4000
_CHUNK = re.compile(r"#include <\w+_\w+>")
_STATES_GLSL = re.compile(r"\s*#\s*version\s+\d{3}\b|[^\0]*?\bgl_(?:Position|FragColor)\b")
_FUNCTION = re.compile(rf"\b{_TYPE}\s+\w+\s*\([^()]*\)\s*\{{")
_MARKER = re.compile(r"(?i)(?:glsl(?:ify)?|vert|frag|vertex|fragment)")
_OTHER_MARKER = re.compile(r"(?i)(?:wgsl|hlsl|msl|sksl|cpp|html|css|sql|gql|graphql|md|js|svg)")
_TABLE_ASSIGNMENT = (
    r"""\s*(?:(?:\.(\w+)|\[\s*["']([^"'\n]+)["']\s*\]|\[[^]\n]*\])\s*=[^=]"""
    r"|\.update\(|,\s*\{|,\s*\w[^\n]*\))"
)
_OPT_OUT = re.compile(r"\bglslpack-ignore(-file)?[ \t]*(?:\*/|-->|$)", re.MULTILINE)


def may_hold_glsl(code: str) -> bool:
    """False if a file, or a function, surely has no GLSL in its strings."""
    return any(word in code and hint.search(code) for word, hint in CODE_HINTS.items())


def may_be_glsl(text: str) -> bool:
    """Whether a string has a word of GLSL, and so may be a part of a shader."""
    return bool(_IN_STRING.search(text))


def names_shader_file(code: str) -> bool:
    """Whether some code has a string that ends like the path of a shader file."""
    return any(suffix.lower() in SHADER_SUFFIXES for suffix in _SUFFIX.findall(code))


def may_have_shaders(code: str) -> bool:
    """False if some code surely neither holds GLSL nor loads a shader file."""
    return may_hold_glsl(code) or names_shader_file(code)


def starts_as_glsl(text: str) -> bool:
    return bool(_START.match(blank_comments(text)))


def is_glsl(text: str, entry_points: Iterable[str]) -> bool:
    """Whether a string is a shader, or declarations for one."""
    code = blank_comments(text)
    has_main = defines_entry_point(code, entry_points)
    if not (_GLSL_WORDS.search(code) or (has_main and _CHUNK.search(code))):
        # Plain functions of floats may as well be C, which pointers and quotes give away.
        is_plain = "float" in code and not re.search(r"""["']|\w\s*\*\s*\w+\s*[,)]\s*[{;]""", code)
        is_code = is_plain and _START.match(code) and _FUNCTION.search(code)
        return bool(is_code and not _OTHER_LANGUAGE.search(code))
    if _OTHER_LANGUAGE.search(code, 0, _LANGUAGE_REACH) and not _STATES_GLSL.match(code):
        return False
    # An entry point is enough, even after a misspelt first word, unless the text only quotes it.
    is_whole = has_main and not re.search(r"""[`"']|</""", code)
    return is_whole or bool(_START.match(code))


def is_chunk(text: str, *, is_marked: bool) -> bool:
    """Whether some GLSL is complete declarations or statements, and so can be checked alone.

    One line without a brace counts only if a tag or a comment marks it as GLSL.
    """
    code = blank_comments(text).rstrip()
    depths = itertools.accumulate(
        (mark in "({") - (mark in ")}") for mark in re.findall("[(){}]", code)
    )
    *inner, last = 0, *depths
    is_ended = code.endswith((";", "}")) or code.rpartition("\n")[2].lstrip().startswith("#")
    # With a `$`, as in `$1`, the text is the replacement for a regular expression.
    is_whole = is_ended and not last and min(inner, default=0) >= 0 and "$" not in code
    return is_whole and (is_marked or "\n" in code or "{" in code)


def language_of_marker(marker: str) -> bool | None:
    """True for a tag or a comment that says GLSL, False for one that names another language."""
    word = marker.rpartition(".")[2].strip()
    return True if _MARKER.fullmatch(word) else False if _OTHER_MARKER.fullmatch(word) else None


def is_opted_out(code: str, start: int) -> bool:
    """Whether a bare `glslpack-ignore` comment covers the string that starts at this offset.

    The comment is before the string on its line, or alone on the line above. A
    `glslpack-ignore-file` comment may be anywhere above the file's first GLSL.
    """
    line = code.rfind("\n", 0, start)
    above = code.rfind("\n", 0, max(line, 0)) + 1
    for comment in _OPT_OUT.finditer(code, 0, start):
        before = code[code.rfind("\n", 0, comment.start()) + 1 : comment.start()]
        is_alone = before.strip() in ("//", "/*", "#", "<!--")
        is_of_file = comment[1] and not may_hold_glsl(code[: comment.start()])
        if is_of_file or comment.start() > line or (is_alone and comment.start() >= above):
            return True
    return False


def registered_chunks(code: str, tables: Iterable[str]) -> set[str]:
    """The names that some code seems to add to these tables, as in `ShaderChunk.fog = ...`.

    "" stands for any name that the code computes.
    """
    entries = (
        found
        for name in tables
        if name in code
        for found in re.findall(name + _TABLE_ASSIGNMENT, code)
    )
    return set(map("".join, entries))
