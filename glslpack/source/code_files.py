"""Recognises the application's code files, and names such as `sketch.js#fragSrc` for strings."""

import re

from glslpack.syntax.tokens import blank_comments

SCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
MARKUP_SUFFIXES = (".html", ".htm", ".vue", ".svelte")
CODE_SUFFIXES = (*SCRIPT_SUFFIXES, *MARKUP_SUFFIXES, ".py")
UNREAD_LANGUAGES = {".c": "C", ".cc": "C++", ".cpp": "C++", ".cxx": "C++", ".rs": "Rust"}
"""Languages that keep GLSL in strings but are not parsed. Not C headers, which may be chunks."""
OTHER_CODE_SUFFIXES = (
    *UNREAD_LANGUAGES, ".h", ".hh", ".hpp", ".inl", ".m", ".mm", ".go", ".zig", ".odin", ".nim",
    ".d", ".cs", ".java", ".kt", ".scala", ".swift", ".dart", ".lua", ".rb", ".pde", ".hx", ".elm",
    ".coffee", ".clj", ".cljs", ".hs", ".jl", ".ml", ".pas", ".gml", ".qml", ".php",
)  # fmt: skip
"""The suffixes of all code that is not parsed, but may still name a uniform."""

_EXPORT = r"(?m)^\s*(?:export\s|module\.exports\b)"
_STRING_NAME = rf"(?is)(.*\.(?:{'|'.join(s[1:] for s in CODE_SUFFIXES)}))#([^/\\]*)"


def is_code_file(path: str) -> bool:
    """Whether a file's name is that of JavaScript, TypeScript, a page or Python."""
    return path.lower().endswith(CODE_SUFFIXES) and not is_string_name(path)


def is_python_file(path: str) -> bool:
    return path.lower().endswith(".py")


def split_string_name(path: str) -> tuple[str, str]:
    """Splits `sketch.js#fragSrc` into its file and its name. Any other path has an empty name."""
    match = re.fullmatch(_STRING_NAME, path) if "#" in path else None
    return (match[1], match[2]) if match else (path, "")


def is_string_name(path: str) -> bool:
    return bool(split_string_name(path)[1])


def reading_path(path: str, number: int) -> str:
    """The path of one of a string's `other_readings`, counted from 1, such as `a.js#frag~2`."""
    return f"{path}~{number}"


def split_reading(path: str) -> tuple[str, int]:
    """Splits a `reading_path` into the string's path and the number. Other paths have 0."""
    string, _, number = path.rpartition("~")
    return (string, int(number)) if number.isdecimal() and is_string_name(string) else (path, 0)


def is_script(text: str) -> bool:
    """Whether a file that is named like a shader is a JavaScript module."""
    return "`" in text and bool(re.search(_EXPORT, blank_comments(text)))
