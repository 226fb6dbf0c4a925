"""Chooses the new names of an interface, and writes them into a bundle."""

import itertools
import re
import string
import zlib
from collections.abc import Iterable, Iterator, Mapping, Set

from glslpack.link.bundle import Bundle, BundlePart
from glslpack.semantics.builtins import is_reserved
from glslpack.semantics.types import is_swizzle

_SHORTEST = 2
"""Single letters are left for locals, of which there are many more."""
_TRIES_FOR_EACH_LENGTH = 6
_MAPPED = re.compile(r"""(?<!\w)(\w++)["']?: ?["'`]([a-z]+)["'`]""")


def choose_names(names: Iterable[str], taken: Set[str]) -> dict[str, str]:
    """A new name, outside `taken`, for each of the names that can be made shorter.

    It is a hash of the old name, so that an edit seldom changes the names of other shaders.
    """
    chosen: dict[str, str] = {}
    for old in sorted(names):
        free = (new for new in _candidates(old) if new not in chosen and new not in taken)
        if new := next(free, None):
            chosen[new] = old
    return {old: new for new, old in chosen.items()}


def holds_map(code: str, names: Set[str]) -> bool:
    """Whether some code maps one of the names to a new one, as a bundler's output does."""
    pairs = _MAPPED.findall(code)
    return any(old in names and new in _candidates(old) for old, new in pairs)


def _candidates(name: str) -> Iterator[str]:
    letters, lengths = string.ascii_lowercase, range(_SHORTEST, len(name))
    for length, attempt in itertools.product(lengths, range(_TRIES_FOR_EACH_LENGTH)):
        number = zlib.crc32(f"{attempt} {name}".encode())
        new = "".join(letters[number // len(letters) ** at % len(letters)] for at in range(length))
        if not (is_reserved(new) or is_swizzle(new)):
            yield new


def respelled(bundle: Bundle, new_names: Mapping[str, str]) -> Bundle:
    """The bundle with each token of an old name's spelling replaced, in every branch and macro."""

    def edits(part: BundlePart) -> Iterator[tuple[int, int, str]]:
        for (start, end), _ in part._replace(token_origins=None).tokens():
            if new := new_names.get(part.piece.text[start:end].replace("\\\n", "")):
                yield start, end, new

    parts = enumerate(bundle.parts)
    return bundle.edited(
        {at: list(edits(p)) for at, p in parts if not new_names.keys().isdisjoint(p.piece.names)}
    )
