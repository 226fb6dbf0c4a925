"""Guesses from their names which vectors are colours."""

import re

from glslpack.syntax.tokens import word_set

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_COLOR_WORDS = word_set(
    "albedo ambient background bg col color colors colour colours diffuse fg foreground ink "
    "palette rgb rgba specular tint"
)
_HUES = word_set("black blue cyan gray green grey magenta orange purple red white yellow")
_GEOMETRY_WORDS = word_set(
    "axis center centre dir direction eye freq frequency normal offset origin phase plane pos "
    "position rect scale size speed target up velocity weights"
)


def words_in(text: str) -> set[str]:
    """The words of some names or a comment, in lower case."""
    return {word.lower() for word in _WORD.findall(text)}


def names_color(text: str) -> bool:
    return not _COLOR_WORDS.isdisjoint(words_in(text))


def names_hue(text: str) -> bool:
    return not _HUES.isdisjoint(words_in(text))


def names_geometry(text: str) -> bool:
    return not _GEOMETRY_WORDS.isdisjoint(words_in(text))
