"""How people spell truth values, and what comes of reading a column of text."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from standout.errors import InputError
from standout.table.typing.levels import ANSWERS

if TYPE_CHECKING:
    import polars as pl

TRUE_WORDS = frozenset(["true", "t", "yes", "y", "1", "wahr", "vrai"])
FALSE_WORDS = frozenset(["false", "f", "no", "n", "0", "falsch", "faux"])
_BOOLEAN_WORDS = frozenset(["true", "false", "wahr", "falsch", "vrai", "faux"])


class Parsed(NamedTuple):
    """Typed cells, null where the text did not fit, and what was guessed: notes with `{}` for the column."""

    cells: pl.Series
    guesses: tuple[str, ...] = ()
    # Fields of the column's `Notation`.
    notation: Mapping[str, Any] = MappingProxyType({})

    @classmethod
    def as_text(cls, cells: pl.Series, reason: str) -> Self:
        import polars as pl

        return cls(cells.clear(len(cells)).cast(pl.Float64), (f"Kept {{}} as text, because {reason}.",))


class Ambiguous(InputError):
    """A column that can be read in two ways, with nothing to tell which is meant."""


def are_truth_values(words: set[str]) -> bool:
    """True and false, or a mix such as yes, no, 1 and 0. One other pair alone stays as it is written."""
    if not words <= TRUE_WORDS | FALSE_WORDS or words <= ANSWERS:
        return False
    return bool(words & _BOOLEAN_WORDS) or min(len(words & TRUE_WORDS), len(words & FALSE_WORDS)) > 1
