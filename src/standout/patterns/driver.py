"""A column that matters to the target, and the target's figure along it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from standout.errors import InputError
from standout.patterns.conditions import Condition
from standout.table.column import Value

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Band:
    """Some neighbouring values of a driver, or one of its categories.

    A driver's bands share no row. The last may have no `conditions`, and then holds all the other rows.
    """

    label: str
    conditions: tuple[Condition, ...]
    size: int
    mean: float
    expected: float | None = None  # With `adjust_for`: the mean that the known drivers predict here.
    net: float | None = None  # Where the stronger drivers mask this one: the mean with those held equal.

    @property
    def excess(self) -> float:
        """The mean, or with known drivers how far it lies above their prediction."""
        return self.mean - (self.expected or 0.0)


@dataclass(frozen=True)
class Driver:
    """A column that tells something about the target which the stronger drivers do not.

    `strength` is the share of the target's variance that it adds to theirs, and `p_value` tests that, with
    the number of columns allowed for. `same_as` names unlisted columns that say nearly the same. `subject`
    is the column, or the part of it that matters, such as `weekday(built)`. Of a target with several
    classes, the figures are shares of `value`. The first `ordered` bands lie along a scale.
    """

    column: str
    subject: str
    strength: float
    p_value: float
    bands: tuple[Band, ...]
    baseline: float
    ordered: int = 0
    same_as: tuple[str, ...] = ()
    value: Value | None = None

    def __post_init__(self) -> None:
        if len(self.bands) < 2 or not 0 <= self.ordered <= len(self.bands):
            raise InputError(f"The levels of the driver {self.subject!r} do not fit together.")

    @property
    def levels(self) -> "pl.DataFrame":
        """Each band's `label`, `size` and `mean`; and with `adjust_for`, the `expected` mean."""
        import polars as pl

        names = ["label", "size", "mean", *["expected"] * (self.bands[0].expected is not None)]
        return pl.DataFrame({name: [getattr(band, name) for band in self.bands] for name in names})

    def __repr__(self) -> str:
        return f"Driver({self.subject!r}, strength={self.strength:.3g}, p_value={self.p_value:.2g})"
