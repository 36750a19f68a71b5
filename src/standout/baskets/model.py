"""The negative binomial model of a set of baskets."""

import sys
from dataclasses import dataclass, replace
from typing import Any, Literal

import polars as pl

from standout.baskets import text as basket_text
from standout.baskets.fit import NBFit, Variant
from standout.baskets.options import FitOptions
from standout.baskets.read import read_baskets
from standout.baskets.transactions import Baskets
from standout.errors import InputError
from standout.results.base import Saved


@dataclass(frozen=True, kw_only=True, repr=False)
class NBModel(NBFit, Saved):
    """How often items occur when nothing is associated. `fit_nb` makes one, and the miners take it."""

    notes: tuple[str, ...] = ()

    saved_as = "nb_model"

    def __repr__(self) -> str:
        return "\n".join(basket_text.model_lines(self))

    def plot(self, *, width: int | None = None) -> Any:
        """The number of items with a frequency above r, in the data and by the model."""
        from standout.baskets.charts import fit_chart

        return fit_chart(self, width)

    def to_polars(self) -> pl.DataFrame:
        """The observed and expected number of items at each frequency."""
        observed = self.observed
        return pl.DataFrame(
            {"frequency": range(len(observed)), "observed": observed, "expected": self.expected}
        )


def fit_nb(
    baskets: Any,
    *,
    trim: float | Literal["auto"] = 0.01,
    bins: int = 10,
    variant: Variant = "adjusted",
    verbose: bool = False,
) -> NBModel:
    """Fit a negative binomial to the frequencies of the items.

    `trim` is the share of the most frequent items to leave out, or "auto" for the one that fits best.
    `bins` is for the chi-square test. `variant` goes with the model into the search: "adjusted",
    "paper" or "arulesNBMiner". `verbose` writes each round of EM and the test to standard error.

    >>> import standout
    >>> baskets = [[item for item in range(1, 60) if basket % item == 0] for basket in range(1, 500)]
    >>> model = standout.fit_nb(baskets, trim=0.1)
    >>> round(model.k, 1)  # The lower, the more the items differ in popularity.
    2.1
    """
    bins = FitOptions(**FitOptions.among(locals())).bins
    baskets = read_baskets(baskets)
    check_several_items(baskets)
    if trim == "auto":
        model = NBModel.best(baskets.frequency, len(baskets), bins, variant)
    else:
        model = NBModel.estimate(baskets.frequency, len(baskets), float(trim), bins, variant)
    model = replace(model, notes=baskets.notes)
    if verbose:
        print(*basket_text.fitting_lines(model), sep="\n", file=sys.stderr)
    return model


def check_several_items(baskets: Baskets) -> None:
    if len(baskets.items) == baskets.frequency[-1]:
        raise InputError(
            f"There is only one item, {baskets.labels[-1]!r:.60}, and an association takes two. "
            "Check that the baskets were read as you meant, and the separator if they come from a file."
        )
