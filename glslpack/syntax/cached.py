"""`cached_property`, without the lock that makes it three times as slow in Python 3.11."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property"]

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property:
        """A method whose result is stored in the instance, where it hides the method."""

        def __init__(self, method: Callable[[Any], Any]) -> None:
            self._method, self.__doc__ = method, method.__doc__

        def __get__(self, instance: object, owner: type | None = None) -> Any:
            if instance is None:
                return self
            value = instance.__dict__[self._method.__name__] = self._method(instance)
            return value
