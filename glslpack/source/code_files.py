"""The names of the application's files, and of the strings in them."""

import re

from glslpack.syntax.tokens import blank_comments

SCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
MARKUP_SUFFIXES = (".html", ".htm", ".vue", ".svelte")
CODE_SUFFIXES = (*SCRIPT_SUFFIXES, *MARKUP_SUFFIXES, ".py")
UNREAD_LANGUAGES = {".c": "C", ".cc": "C++", ".cpp": "C++", ".cxx": "C++", ".rs": "Rust"}
"""Languages that keep GLSL in strings too, by suffix. A header may be a chunk."""
OTHER_CODE_SUFFIXES = (
    *UNREAD_LANGUAGES, ".h", ".hh", ".hpp", ".inl", ".m", ".mm", ".go", ".zig", ".odin", ".nim",
    ".d", ".cs", ".java", ".kt", ".scala", ".swift", ".dart", ".lua", ".rb", ".pde", ".hx", ".elm",
    ".coffee", ".clj", ".cljs", ".hs", ".jl", ".ml", ".pas", ".gml", ".qml", ".php",
)  # fmt: skip
"""Those of all the code that is not parsed, and that may still name a uniform."""

_EXPORT = r"(?m)^\s*(?:export\s|module\.exports\b)"
_STRING_NAME = rf"(?is)(.*\.(?:{'|'.join(s[1:] for s in CODE_SUFFIXES)}))#([^/\\]*)"


def is_code_file(path: str) -> bool:
    """Whether a file's name is that of JavaScript, TypeScript, a page or Python."""
    return path.lower().endswith(CODE_SUFFIXES) and not is_string_name(path)


def is_python_file(path: str) -> bool:
    return path.lower().endswith(".py")


def split_string_name(path: str) -> tuple[str, str]:
    """`sketch.js` and `fragSrc` for `sketch.js#fragSrc`; any other path, and an empty name."""
    match = re.fullmatch(_STRING_NAME, path) if "#" in path else None
    return (match[1], match[2]) if match else (path, "")


def is_string_name(path: str) -> bool:
    return bool(split_string_name(path)[1])


def alternative_path(path: str, reading: int) -> str:
    """The path of one of a string's `alternatives`, counted from 1, as a source of its own."""
    return f"{path}~{reading}"


def split_alternative(path: str) -> tuple[str, int]:
    """The two parts of a `alternative_path`; any other path, and 0."""
    string, _, reading = path.rpartition("~")
    return (string, int(reading)) if reading.isdecimal() and is_string_name(string) else (path, 0)


def is_script(text: str) -> bool:
    """Whether a file that is named like a shader is a JavaScript module."""
    return "`" in text and bool(re.search(_EXPORT, blank_comments(text)))
