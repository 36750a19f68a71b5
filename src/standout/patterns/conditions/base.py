"""What every kind of condition can do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.patterns.dialects import Dialect
from standout.patterns.tokens import Tokens
from standout.patterns.values import HOLDS
from standout.table.column import Column, Kind, Value


@dataclass(frozen=True)
class Condition(ABC):
    """A test of one column's cells. A subclass is a frozen dataclass, and its fields are its saved form.

    `saved_as` is its name in saved results, and so never changes.
    """

    column: str

    saved_as: ClassVar[str]
    # Whether a description may well hold several of this kind on one subject, as it may two tags.
    combines: ClassVar[bool] = False
    _kinds: ClassVar[dict[str, type["Condition"]]] = {}

    def __init_subclass__(cls) -> None:
        if "saved_as" in vars(cls):
            Condition._kinds[cls.saved_as] = cls

    @staticmethod
    def subtypes() -> list[type["Condition"]]:
        """Every kind of condition, for the parser and the saved form."""
        return list(Condition._kinds.values())

    @property
    @abstractmethod
    def text(self) -> str:
        """As a description writes it and `read` reads it back: `50 <= age < 70`."""

    @property
    @abstractmethod
    def phrase(self) -> str:
        """As a sentence says it after "Where": age is from 50 to under 70."""

    @property
    def subject(self) -> str:
        """What is tested, as the heading of a list of labels: `age`, or `weekday(built)`."""
        return self.column

    @property
    def label(self) -> str:
        """The condition in short, under its `subject`: 50 to < 70."""
        return self.text

    @abstractmethod
    def mask(self, column: Column) -> NDArray[np.bool_]:
        """The cells that meet it."""

    @abstractmethod
    def sql(self, dialect: Dialect, kind: Kind | None) -> list[str]:
        """SQL tests that all hold in just the rows that meet it. `kind` is the column's, if that is known."""

    @classmethod
    @abstractmethod
    def read(cls, tokens: Tokens) -> Sequence["Condition"] | None:
        """Take the next clause of a description if it has this kind's form. Otherwise take nothing."""

    def joined(self, later: "Condition") -> "Condition | None":
        """The one condition that this and a later one of the same description make, if there is one."""
        return None

    @property
    def named_values(self) -> tuple[Value, ...]:
        """The values of the column that it spells out."""
        return ()

    @property
    def implied_kind(self) -> Kind | None:
        """How new data must be read for it to apply, if that matters."""
        return None

    def choices(self, column: Column) -> list["Condition"]:
        """What an editor offers in its place."""
        return []

    def _wrong_kind(self, needs: str, column: Column) -> NDArray[np.bool_]:
        """The mask on a column that it does not fit: an error, unless that is empty and so of any kind."""
        if column.missing().all():
            return np.zeros(len(column.values), np.bool_)
        holds = HOLDS[column.kind]
        raise InputError(
            f"The condition on column {column.name!r} needs {needs}, but the column holds {holds}."
        )


Conditions = tuple[Condition, ...]
