"""Expands macros so that each name in the result still knows where it was written."""

import itertools
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from glslpack.link.modules.table import Module
from glslpack.syntax.macros import Expander, Macro, MacroError, MacroLimitError
from glslpack.syntax.tokens import TOKEN, is_name

# Each single definition is tried first, then each pair, and so on.
_MAX_COMBINATIONS = 64
_TAG = re.compile(r"_T(\d+)_")


class NameSite(NamedTuple):
    """A name at an offset in one of a bundle's parts."""

    part: int
    start: int
    name: str
    module: Module
    is_pasted: bool = False
    """Whether `##` makes the name. Its place is then that of the leftmost name in it."""


Word = NameSite | str
"""A token: a name with its place, or any other token's text."""


class MacroBody(NamedTuple):
    """One of the things that a macro may stand for. In the body, a parameter is plain text."""

    parameters: tuple[str, ...] | None
    body: tuple[Word, ...]


class Expanded(NamedTuple):
    """Code after expansion, with one definition chosen for each macro."""

    words: list[Word]
    called: list[NameSite]
    """The names of the macros that were expanded."""
    pasted: list[NameSite]
    """The names that `##` joined into other names."""


Candidates = Callable[[NameSite], tuple[MacroBody | None, ...]]
"""Gives the definitions that a name may have. None among them says that it may be no macro."""


class CallExpander(Mapping[str, Macro]):
    """Expands macros with the preprocessor's `Expander`, under each choice of definitions.

    Each name is first replaced by a unique tag, so that it can be traced through the expansion. To
    the `Expander`, this object is the table of macros, by tag.
    """

    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates
        self._expander = Expander(self)
        self._sites: list[NameSite] = []
        self._tags: dict[NameSite, str] = {}
        self._macros: dict[str, Macro | None] = {}
        self._chosen: dict[object, int] = {}
        self._undecided: dict[object, int] = {}
        self._pasted: list[NameSite] = []

    def expansions(self, words: Sequence[Word]) -> list[Expanded]:
        """The code under each combination of definitions. Raises MacroLimitError."""
        results: list[Expanded] = []
        pending: deque[dict[object, int]] = deque([{}])
        while pending and len(results) < _MAX_COMBINATIONS:
            self._chosen, self._undecided = pending.popleft(), {}
            results.append(self._expand(words))
            for macro, count in self._undecided.items():
                others = (self._chosen | {macro: index} for index in range(1, count))
                pending += itertools.islice(others, _MAX_COMBINATIONS)
                self._chosen = self._chosen | {macro: 0}
        return results

    def _expand(self, words: Sequence[Word]) -> Expanded:
        self._sites, self._tags, self._macros, self._pasted = [], {}, {}, []
        try:
            tags = TOKEN.findall(self._expander.expand(" ".join(map(self._tag, words))))
        except MacroLimitError:
            raise
        except MacroError:  # The validator reports it, unless a directive only interrupts the call.
            return Expanded(list(words), [], [])
        left = set(tags)
        called = (
            self._word(tag) for tag, macro in self._macros.items() if macro and tag not in left
        )
        sites = [word for word in called if isinstance(word, NameSite)]
        return Expanded(list(map(self._word, tags)), sites, self._pasted)

    def _tag(self, word: Word) -> str:
        if isinstance(word, str):
            return word
        if word not in self._tags:
            self._tags[word] = f"_T{len(self._sites)}_"
            self._sites.append(word)
        return self._tags[word]

    def _word(self, token: str) -> Word:
        sites = [self._sites[int(tag)] for tag in _TAG.findall(token)]
        if not sites or token == self._tags[sites[0]]:
            return sites[0] if sites else token
        self._pasted += sites
        text = _TAG.sub(lambda tag: self._sites[int(tag[1])].name, token)
        return sites[0]._replace(name=text, is_pasted=True) if is_name(text) else text

    def __getitem__(self, tag: str) -> Macro:
        if tag not in self._macros:
            self._macros[tag] = self._macro(tag)
        if macro := self._macros[tag]:
            return macro
        raise KeyError(tag)

    def _macro(self, tag: str) -> Macro | None:
        site = self._word(tag)
        candidates = self._candidates(site) if isinstance(site, NameSite) else ()
        if len(candidates) > 1 and candidates not in self._chosen:
            self._undecided[candidates] = len(candidates)
        definition = candidates[self._chosen.get(candidates, 0)] if candidates else None
        return definition and Macro(tag, definition.parameters, (*map(self._tag, definition.body),))

    def __iter__(self) -> Iterator[str]:
        return (tag for tag, macro in self._macros.items() if macro)

    def __len__(self) -> int:
        return sum(1 for _ in self)
