"""Makes the copy of a shader that glslang is given, so that it reads it as the target does.

glslang knows words, extensions and macros that WebGL does not. In the copy, those are *masked*:
they get an affix, which makes them the ordinary names that they are in a browser. A shader that has
none of them is validated byte for byte. For other targets, see `workarounds`.
"""

import functools
import re

from glslpack.semantics.builtins import builtins, table, webgl_extensions, words
from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.syntax.language import ES_100
from glslpack.syntax.macros import BUILTIN_MACROS
from glslpack.syntax.outline import CONDITIONALS, Directive, OutlinePiece, outline
from glslpack.syntax.qualifiers import QUALIFIERS
from glslpack.syntax.tokens import NAME, join_continued_lines
from glslpack.validate.compiled import CompiledUnit

MASK = "glslpackMasked"

_WEBGL_MACROS = ("GL_ES", "GL_FRAGMENT_PRECISION_HIGH")


def is_beyond_glslang(compiled: CompiledUnit) -> bool:
    """Whether a WebGL shader has directives that glslang misreads. Then glslang is skipped."""
    is_lacking = not compiled.profile.extensions.isdisjoint(table()["glslang"]["lacks"].split())
    return is_lacking or any(_is_misread(directive) for directive, _ in compiled.unit.directives)


def _is_misread(directive: Directive) -> bool:
    text = directive.argument
    if directive.name in ("if", "elif"):
        # glslang skips too much of `a && b || c`.
        runs = (run.partition(")")[0].partition("(")[0] for run in text.split("&&")[1:])
        return "<<" in text or ">>" in text or any("||" in run for run in runs)
    if directive.name == "line":
        return any(len(word) > 9 for word in text.split())
    return (directive.name, directive.subject) == ("extension", "all")


def text_to_validate(compiled: CompiledUnit, *, follow_line_directives: bool = True) -> str:
    """The copy of a bundle that glslang is given. Every line keeps its number."""
    bundle, profile = compiled.bundle, compiled.profile
    if compiled.is_spirv:
        text = bundle.text  # The compiled module is shipped, so the text must not change.
    elif profile.is_webgl:
        text = _masked_text(compiled)
    else:
        from glslpack.validate.workarounds import with_workarounds

        text = with_workarounds(bundle)
    # GLSL has continued lines only from 4.20 on, but drivers such as Mesa take them in any version.
    text = join_continued_lines(text) if compiled.target == "gl" else text
    if follow_line_directives:
        return text
    return "".join(
        "\n" * piece.text.count("\n") if getattr(piece, "name", "") == "line" else piece.text
        for piece in outline(text)
    )


def _masked_text(compiled: CompiledUnit) -> str:
    foreign = _foreign_words(compiled.profile)
    text = "".join(
        _masked(piece, compiled, foreign)
        if piece.may_name_driver_macro or not foreign.isdisjoint(piece.names)
        else piece.text
        for piece in (part.piece for part in compiled.bundle.parts)
    )
    return join_continued_lines(text) if compiled.bundle.version == ES_100 else text


@functools.lru_cache(maxsize=64)
def _foreign_words(profile: Profile) -> frozenset[str]:
    """The words that some GLSL has, and that are plain names under this profile."""
    available = library(profile)
    known = {*builtins(), *words("types"), *words("reserved"), *QUALIFIERS}
    known.update(table()["glslang"]["adds"].split())
    return frozenset(known.difference(available.keywords, available.functions, available.variables))


def _masked(piece: OutlinePiece, compiled: CompiledUnit, foreign: frozenset[str]) -> str:
    kind, named = (piece.name, piece.subject) if isinstance(piece, Directive) else ("", "")
    profile, before = compiled.profile, ""

    def mask(word: re.Match[str]) -> str:
        nonlocal before
        name, is_tested, before = word[0], before in ("ifdef", "ifndef", "defined"), word[0]
        # To glslang the built-in macros have values, but do not count as defined.
        if name in BUILTIN_MACROS and is_tested and kind in CONDITIONALS:
            return "GL_ES"
        if not name.startswith("GL_"):
            return name + MASK if name in foreign else name
        if name in _WEBGL_MACROS or (kind, named) == ("define", name):
            return name
        if kind == "extension" and name in webgl_extensions(profile.target, profile.version):
            return name
        return "GL_ES" if name in compiled.bundle.driver_macros else MASK + name

    return NAME.sub(mask, piece.text)
