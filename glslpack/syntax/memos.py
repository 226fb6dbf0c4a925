"""Caches keyed by the user's code. They grow with every edit, so the editor empties them."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])
_clearers: list[Callable[[], None]] = []


def memo(maxsize: int) -> Callable[[_Function], _Function]:
    """An `lru_cache` that `forget_code` empties."""

    def memoised(function: _Function) -> _Function:
        cached = functools.lru_cache(maxsize)(function)
        _clearers.append(cached.cache_clear)
        return cast(_Function, cached)

    return memoised


def forget_code() -> None:
    """Empties every `memo`."""
    for clear in _clearers:
        clear()
