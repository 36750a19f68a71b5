"""A target's distribution in each stratum, as narrow bins. Tests need only each bin's count and mean."""

from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats, Ints

LEAST_COUNT = 1e-9
"""Less is only what rounding left of sampling weights."""

_PRIOR_ROWS = 10


class Histogram(NamedTuple):
    """For each bin: its stratum, its rows, and its mean as it is and winsorised."""

    stratum: Ints
    counts: Floats
    values: Floats
    winsorised: Floats

    def centred(self, values: Floats) -> Floats:
        means = np.bincount(self.stratum, self.counts * values) / np.bincount(self.stratum, self.counts)
        residuals = values - means[self.stratum]
        # What rounding leaves of a stratum with one value must not look like a difference.
        return np.where(np.abs(residuals) > 1e-13 * np.abs(values), residuals, 0.0)

    def means(self) -> Floats:
        """Each bin's stratum's mean."""
        return self.values - self.centred(self.values)

    def shares(self, inside: Floats) -> Floats:
        """The share of each bin's stratum that lies in a subgroup, given each bin's rows in it."""
        return np.asarray(np.bincount(self.stratum, inside) / np.bincount(self.stratum, self.counts))[
            self.stratum
        ]

    def spreads(self) -> Floats:
        """Each bin's stratum's standard deviation, drawn towards the common one."""
        squares = np.bincount(self.stratum, self.counts * self.centred(self.winsorised) ** 2)
        common = squares.sum() / self.counts.sum() or 1.0
        variances = (squares + _PRIOR_ROWS * common) / (np.bincount(self.stratum, self.counts) + _PRIOR_ROWS)
        return np.sqrt(np.maximum(variances, common / 4))[self.stratum]

    def scores(self) -> Floats:
        """Residuals in units of their stratum's spread, so that a noisy one does not attract the search."""
        return self.centred(self.winsorised) / self.spreads()
