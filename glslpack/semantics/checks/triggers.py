"""Triggers: the words that code must have for a check to find a fault that glslang overlooks.

They choose the declarations that are worth parsing, and never change which errors are reported.
"""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from glslpack.semantics.bitsets import union
from glslpack.semantics.resolver import default_precisions
from glslpack.syntax.declarations import Declaration, shared_declaration
from glslpack.syntax.memos import memo
from glslpack.syntax.phrases import PHRASES, Phrase
from glslpack.syntax.tokens import is_name
from glslpack.syntax.unit import TranslationUnit, UnitItem


class Trigger:
    """Words that must all be present. `a|b` is either, and `*part*` is any word with that part.

    A word is a name, a punctuator, or a phrase of syntax/phrases.py. The declaration itself must
    have `words`. Each group in `near` may instead be in a declaration that it refers to, directly
    or not, or in a `precision` statement that is in force.
    """

    def __init__(self, words: str, *near: str) -> None:
        self.phrases = tuple(word for word in words.split() if word in PHRASES)
        """The phrases that are not part of an `a|b`. They are slow, so they are tested last."""
        self.words = [word for word in words.split() if word not in PHRASES]
        self.near = near


class _WordsFound(NamedTuple):
    """What a set of triggers finds in one declaration. Each bit stands for one `near` group."""

    is_triggered: bool
    near: int
    near_for_users: int
    """The `near` bits of the declaration's stub, which pass to the code that uses it."""
    pending: Sequence[tuple[int, Trigger]]
    """The triggers whose `words` the declaration has, each with the `near` bits that it needs."""


class TriggerSet:
    """Some triggers, arranged so that a declaration is read once for all of them."""

    def __init__(self, triggers: Iterable[Trigger]) -> None:
        self._triggers = list(dict.fromkeys(triggers))
        self._near = _bits(near for trigger in self._triggers for near in trigger.near)
        direct = (word for trigger in self._triggers for word in trigger.words)
        self._words = _bits([*direct, *(word for near in self._near for word in near.split())])
        # For each name, text and phrase, the words that it satisfies.
        self._names: dict[str, int] = {}
        self._texts: dict[str, int] = {}
        self._phrases: dict[Phrase, int] = {}
        for word, bit in self._words.items():
            for choice in word.split("|"):
                if phrase := PHRASES.get(choice):
                    self._phrases[phrase] = self._phrases.get(phrase, 0) | bit
                else:
                    table = self._names if is_name(choice) else self._texts
                    key = choice.strip("*") or "*"
                    table[key] = table.get(key, 0) | bit
        self._met = functools.cache(self._met_by)

    def items(self, unit: TranslationUnit, items: Sequence[UnitItem]) -> Iterator[UnitItem]:
        """The items that meet one of the triggers."""
        defaults = default_precisions(unit.version, unit.stage).items()
        in_force = {
            type: _summary(self, shared_declaration(f"precision {level} {type};")).near
            for type, level in defaults
            if not type.startswith("sampler")
        }
        everywhere = union(in_force.values())
        # For each global so far, the `near` bits that it passes to the code that uses it.
        carriers: dict[str, int] = {}
        for item in items:
            decl = item.declaration
            is_triggered, near, for_users, pending = _summary(self, decl)
            if decl.sets_precision:
                in_force[decl.text.replace(";", " ").split()[-1]] = near
                everywhere = union(in_force.values())
            for name in carriers.keys() & decl.names if carriers else ():
                near |= carriers[name]
                for_users |= carriers[name] if name in decl.stub.names else 0
            for name in decl.defines if for_users else ():
                carriers[name] = carriers.get(name, 0) | for_users
            near |= everywhere
            met = [t.phrases for bits, t in pending if near & bits == bits] if near else ()
            if is_triggered or (met and any(_has_phrases(decl, phrases) for phrases in met)):
                yield item

    def summarize(self, declaration: Declaration) -> _WordsFound:
        near, direct, pending = self._met(self._words_in(declaration))
        for_users = near
        # A header has no word that the whole function lacks, except <void-function>.
        if declaration.function and (near or "void" in declaration.names):
            for_users = self._met(self._words_in(declaration.stub))[0]
        for phrases in direct:
            for phrase in phrases:
                if not phrase(declaration):
                    break
            else:
                return _WordsFound(True, near, for_users, ())
        return _WordsFound(False, near, for_users, pending)

    def _words_in(self, declaration: Declaration) -> int:
        mask, text = 0, declaration.text
        for name in self._names.keys() & declaration.names:
            mask |= self._names[name]
        for part in filter(text.__contains__, self._texts):
            mask |= self._texts[part]
        for phrase, bits in self._phrases.items():
            if phrase(declaration):
                mask |= bits
        return mask

    def _met_by(self, found: int) -> tuple[int, list[list[Phrase]], list[tuple[int, Trigger]]]:
        """What a mask of found words satisfies.

        Returns its `near` bits, the phrases still to test for each trigger that has no `near`
        groups, and the other triggers as in `_WordsFound.pending`.
        """

        def has(words: Iterable[str]) -> bool:
            return all(found & self._words[word] for word in words)

        near = union(bit for words, bit in self._near.items() if has(words.split()))
        met = [trigger for trigger in self._triggers if has(trigger.words)]
        direct = [[PHRASES[phrase] for phrase in t.phrases] for t in met if not t.near]
        pending = [(union(self._near[words] for words in t.near), t) for t in met if t.near]
        return near, direct, pending


@memo(maxsize=8192)
def _has_phrases(declaration: Declaration, phrases: tuple[str, ...]) -> bool:
    return all(PHRASES[phrase](declaration) for phrase in phrases)


_summary = memo(maxsize=8192)(TriggerSet.summarize)


def _bits(keys: Iterable[str]) -> dict[str, int]:
    return {key: 1 << index for index, key in enumerate(dict.fromkeys(keys))}
