"""The names that bundles have in C, Rust and JavaScript.

An identifier depends on its bundle's name alone, so adding a shader changes no other name.
"""

import re
from collections.abc import Callable, Iterable, Mapping

from glslpack.diagnostics import Code, failure

SPIRV_SUFFIX = "_spv"

# The sign in a variant's name, as in `a.GAIN--1.frag`.
_MINUS = re.compile(r"--(?=\.?[0-9])")


def snake_case_names(names: Iterable[str]) -> dict[str, str]:
    """A lower-case ASCII identifier for each bundle name: `post/Blur.frag` is `post_blur_frag`.

    Raises GlslpackError unless each is unique, also with `SPIRV_SUFFIX` added.
    """
    return _distinct(names, _snake_case, ("", SPIRV_SUFFIX), "C and Rust")


def camel_case_names(names: Iterable[str]) -> dict[str, str]:
    """An identifier for each bundle name: `post/motion-blur.frag` is `postMotionBlurFrag`.

    Raises GlslpackError unless each is unique.
    """
    return _distinct(names, _camel_case, ("",), "index.js")


def plain_names(names: Mapping[str, str] | None) -> dict[str, str]:
    """A mangled bundle's names, without paths such as `lights[0].color`."""
    return {old: new for old, new in (names or {}).items() if old.isidentifier()}


def name_constants(identifier: str, names: Mapping[str, str] | None) -> dict[str, str]:
    """A constant for each plain name of a mangled bundle, as in `SEA_FRAG_NAME_uTint`."""
    return {f"{identifier.upper()}_NAME_{old}": new for old, new in plain_names(names).items()}


def _snake_case(name: str) -> str:
    spelt = re.sub(r"[^\x00-\x7f]", lambda letter: f"_u{ord(letter[0]):04x}_", name)
    stem = "_".join(re.findall(r"[a-z0-9]+", spelt.lower()))
    # A single word could be a keyword.
    return stem if re.match(r"[a-z].*_", stem) else f"shader_{stem}".removesuffix("_")


def _camel_case(name: str) -> str:
    words = "".join(char if f"a{char}".isidentifier() else " " for char in name)
    first, *rest = words.replace("_", " ").split() or ["_"]
    rest = [word.lower() if word.isupper() else word for word in rest]
    stem = first + "".join(word[0].upper() + word[1:] for word in rest)
    # No reserved word has a capital or starts with an underscore. The index exports `Uniforms`.
    may_be_taken = (stem.isascii() and stem.islower()) or stem == "Uniforms"
    return stem if stem.isidentifier() and not may_be_taken else f"_{stem}"


def _distinct(
    names: Iterable[str], spell: Callable[[str], str], suffixes: Iterable[str], language: str
) -> dict[str, str]:
    identifiers = {name: spell(_MINUS.sub("-minus-", name)) for name in sorted(names)}
    owners: dict[str, str] = {}
    for name, identifier in identifiers.items():
        for taken in (identifier + suffix for suffix in suffixes):
            if (owner := owners.setdefault(taken, name)) != name:
                message = f"{owner} and {name} would both be called {taken} in {language}"
                help = "rename one of the entries or variants, by more than its punctuation"
                raise failure(Code.USAGE, message, help)
    return identifiers
