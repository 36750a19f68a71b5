"""Make, list and copy dataclasses quickly, for those that a call needs by the hundred."""

from collections.abc import Callable
from dataclasses import Field, dataclass, fields
from functools import cache
from typing import Any, TypeVar, dataclass_transform

Record = TypeVar("Record")

_new, _set = object.__new__, object.__setattr__
fields_of: Callable[[type], tuple[Field[Any], ...]] = cache(fields)


@dataclass_transform(frozen_default=True)
def light_dataclass(*, eq: bool = True) -> Callable[[type[Record]], type[Record]]:
    """A dataclass that only the type checker keeps frozen, so that it is made in a quarter of the time."""
    return dataclass(eq=eq, unsafe_hash=eq)


def with_fields(record: Record, **changes: Any) -> Record:
    """As `dataclasses.replace`, in a tenth of the time, for a class with no `__post_init__` and no cache."""
    copy = _new(type(record))
    _set(copy, "__dict__", record.__dict__ | changes)
    return copy
