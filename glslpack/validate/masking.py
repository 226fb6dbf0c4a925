"""Makes glslang read a shader as the target does.

glslang knows words, extensions and macros that WebGL does not. In the copy that it is given,
those get an affix, which makes them the ordinary names that they are in a browser. A shader that
has none of them is validated byte for byte.
"""

import functools
import re
from dataclasses import replace

from glslpack.link.bundle import Bundle, generated
from glslpack.semantics.builtins import builtins, table, webgl_extensions, words
from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.syntax.language import ES_100
from glslpack.syntax.macros import BUILTIN_MACROS
from glslpack.syntax.outline import CONDITIONALS, Directive, OutlinePiece, outline
from glslpack.syntax.qualifiers import QUALIFIERS
from glslpack.syntax.tokens import NAME, join_continued_lines
from glslpack.validate.compiled import CompiledUnit, requested_extensions
from glslpack.validate.targets import is_vulkan

MASK = "glslpackMasked"

_WEBGL_MACROS = ("GL_ES", "GL_FRAGMENT_PRECISION_HIGH")


def as_target_compiles(bundle: Bundle, target: str, wants_spirv: bool = False) -> Bundle:
    """The bundle with `driver_macros` set to the tested macros that the target should define."""
    macros = frozenset(filter(_is_drivers_macro, bundle.tested_names))
    if macros and target.startswith("webgl"):
        macros &= requested_extensions(bundle, target)
    api_macro = "VULKAN" if is_vulkan(target) else "GL_SPIRV" if wants_spirv else ""
    if api_macro in bundle.tested_names:
        macros |= {api_macro}
    return replace(bundle, driver_macros=macros) if macros else bundle


def _is_drivers_macro(name: str) -> bool:
    """Whether it names an extension, as `GL_EXT_frag_depth` does, or the core profile."""
    vendor, _, rest = name.removeprefix("GL_").partition("_")
    is_extension = name.startswith("GL_") and vendor == vendor.upper() and rest != rest.upper()
    return is_extension or name == "GL_core_profile"


def with_default_version(compiled: CompiledUnit) -> CompiledUnit:
    """Desktop GL reads a shader that states no version as GLSL 1.10."""
    bundle = compiled.bundle
    if compiled.target != "gl" or any(bundle.directives("version")):
        return compiled
    parts = [*generated("#version 110\n", bundle.entry), *bundle.parts]
    return replace(compiled, bundle=bundle.with_parts(parts))


def is_beyond_glslang(compiled: CompiledUnit) -> bool:
    """Whether a WebGL shader has directives that glslang misreads. Then glslang is skipped."""
    is_lacking = not compiled.profile.extensions.isdisjoint(table()["glslang"]["lacks"].split())
    return is_lacking or any(_is_unusual(directive) for directive, _ in compiled.unit.directives)


def _is_unusual(directive: Directive) -> bool:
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
        from glslpack.validate.respelling import respelled

        text = respelled(bundle)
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
