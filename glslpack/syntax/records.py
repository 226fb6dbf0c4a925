"""Records: dataclasses that are never changed, and that are equal only to themselves."""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

_Record = TypeVar("_Record")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def record(cls: type[_Record]) -> type[_Record]:
    """Like `dataclass(frozen=True, eq=False)`, but frozen by the type checker alone.

    Such a class takes a third of the time to define, and so does an instance to make.
    """
    cls.__repr__ = _describe  # type: ignore[method-assign]
    return dataclass(eq=False, repr=False)(cls)


def _describe(self: Any) -> str:
    values = (f"{field.name}={getattr(self, field.name)!r}" for field in fields(self))
    return f"{type(self).__name__}({', '.join(values)})"
