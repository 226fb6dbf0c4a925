"""Adapts the drawn copy of a shader to a desktop OpenGL driver. Every line keeps its number."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from glslpack.semantics.analysis import Analysis
from glslpack.semantics.builtins import is_builtin_function, version_has_function
from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.semantics.spellings import modern_spellings
from glslpack.syntax import tree
from glslpack.syntax.language import ES_300, Version
from glslpack.syntax.outline import OPENERS, CodeLines, Directive, OutlinePiece, outline
from glslpack.syntax.scopes import declared_names
from glslpack.syntax.tokens import COMMENT, NAME

RENAMED_PREFIX = "glslpack_own_"

_FULL_PRECISION = "precision highp int; precision highp sampler2D; precision highp samplerCube;"


def as_written(text: str, version: Version) -> str:
    """The text for a driver that reads the shader's own version."""
    pieces = outline(text)
    has_version = any(isinstance(piece, Directive) and piece.name == "version" for piece in pieces)
    body = _without_comments(pieces)
    if version.es:
        # Desktop browsers compute everything in 32 bits, but Mesa takes `mediump` as 16.
        body = replace_words(body, {"mediump": "highp", "lowp": "highp"})
        body = with_declarations(body, _FULL_PRECISION)
    return body if has_version else f"#version {version}\n#line 1\n{body}"


def as_desktop(text: str, version: Version, stage: str, colours: int = 1) -> str:
    """The text as desktop GLSL. `colours` is the number of `gl_FragData` elements written.

    This is for a driver that refuses the shader as written: macOS has no ES, and Mesa's ES 1.00
    lacks some of WebGL's liberties, such as globals that are initialised from uniforms.
    """
    # 4.60 adds next to nothing, and many drivers stop at 4.50.
    number = 450 if version.es and version.number > 300 else min(max(version.number, 330), 450)
    head = [f"#version {number} core"]
    spellings: dict[str, str] = {}
    if version.es:
        spellings = {"GL_ES": "GLSLPACK_ES", "__VERSION__": str(version.number)}
        head += ["#extension GL_ARB_shading_language_packing : enable", "#define GLSLPACK_ES 1"]
    if version.number < 130:
        spellings |= {word: RENAMED_PREFIX + word for word in _later_keywords(version, stage)}
        spellings |= modern_spellings(stage)
        spellings |= {"gl_FragColor": "glslpack_data[0]", "gl_FragData": "glslpack_data"}
        if stage == "frag":
            head.append(f"out vec4 glslpack_data[{colours}];")
    dropped = ("version", "extension") if version.es else ("version",)
    body = _without_comments(outline(text), dropped)
    # The user's own `noise2` or `inverse` would clash with what only desktop GLSL has built in.
    for name in filter(is_builtin_function, declared_names(body) if version.es else ()):
        if not version_has_function(min(version, ES_300), name):
            spellings[name] = RENAMED_PREFIX + name
    return "\n".join([*head, "#line 1", replace_words(body, spellings)])


def _later_keywords(version: Version, stage: str) -> set[str]:
    """The words that an early version allows as names, but that the drawn version reserves."""
    early, later = (library(Profile(v, stage)) for v in (version, ES_300))
    # On a desktop, an extension may have brought a later type.
    return {"texture", *later.keywords} - early.keywords - (set() if version.es else later.types)


def rename_overloads(node: tree.Node, analysis: Analysis) -> Iterator[tuple[int, int, str]]:
    """Edits that rename the user's overloads of built-ins, and the calls to those overloads.

    In Mesa such a function hides the built-in; in WebGL both can be called.
    """
    for child in tree.walk(node):
        is_user_defined = isinstance(child, tree.Function) or analysis.targets_of(child)
        if is_user_defined and isinstance(child, tree.Function | tree.Call):
            is_struct = any(target.kind == "struct" for target in analysis.targets_of(child))
            if is_builtin_function(child.name) and not is_struct:
                yield *tree.focus(child), RENAMED_PREFIX + child.name


def _without_comments(pieces: Iterable[OutlinePiece], dropped: Sequence[str] = ()) -> str:
    """The text without `dropped` directives and comments (moderngl obeys an #include in one)."""
    texts = []
    for piece in pieces:
        if isinstance(piece, CodeLines):
            bare = piece.masked
        else:  # A directive goes on after a comment of several lines.
            bare = "" if piece.name in dropped else COMMENT.sub(" ", piece.text)
        texts.append(bare + "\n" * (piece.text.count("\n") - bare.count("\n")))
    return "".join(texts)


def with_declarations(text: str, declarations: str) -> str:
    """The text with `declarations` inserted on the first line where code is allowed."""
    lines = text.split("\n")
    end = _end_of_header(piece for piece in outline(text) if isinstance(piece, Directive))
    return "\n".join([*lines[:end], declarations, f"#line {end + 1}", *lines[end:]])


def replace_words(text: str, spellings: Mapping[str, str]) -> str:
    """The text with some of its names replaced."""
    return NAME.sub(lambda name: spellings.get(name[0], name[0]), text)


def _end_of_header(directives: Iterable[Directive]) -> int:
    """The line after which code may go: past #version, each #extension and their conditions."""
    end, depth, is_in_header = 0, 0, False
    for directive in directives:
        depth += (directive.name in OPENERS) - (directive.name == "endif")
        is_in_header |= directive.name in ("version", "extension")
        if is_in_header and depth == 0:
            end, is_in_header = directive.line, False
    return end
