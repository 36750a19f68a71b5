"""A rate on rows that are cells of added-up events, as a GROUP BY or a rating table has them."""

from dataclasses import dataclass

import numpy as np

from standout.execution.arrays import Floats, Ints
from standout.search.encoded import Encoded
from standout.stats.dispersion import Dispersion
from standout.targets.models.base import Model, Statistic
from standout.targets.models.contrasts import Contrasts, Error, Fits, Split

# With more cells, any subgroup of interest has enough of them to measure its own noise.
_FEWEST_CELLS, _MOST_CELLS = 6, 5000
_LEAST_FILLED = 1 / 30
_MOST_EFFECTS = 150
_LEAST_FREEDOM = 0.3  # Of the cells.


def dispersion_of(encoded: Encoded, events: Floats, exposure: Floats) -> Dispersion | None:
    """None unless the rows are counts of events, one for each combination of some few-valued columns."""
    count, rows = len(events), encoded.rows
    are_counts = events.sum() >= count and events.max() > 2 and (events == np.floor(events)).all()
    if not (_FEWEST_CELLS <= count <= _MOST_CELLS and are_counts and exposure.min() > 0):
        return None
    axes = [
        (axis.size, place)
        for place, axis in enumerate(encoded.space.axes)
        if not (axis.fine or axis.is_derived)
    ]
    factors: list[Ints] = []
    cells, grid, effects = np.zeros(count, np.int64), 1.0, 1
    for size, place in sorted(axes):
        levels = np.unique(rows.gather(encoded.codes_of(place)), return_inverse=True)[1]
        finer = np.unique(cells * size + levels, return_inverse=True)[1]
        if finer.max() > cells.max():
            # A column that subdivides another, as town does region, does not multiply the grid by it.
            grid *= size if finer.max() > levels.max() else size / grid
        cells = finer
        if (effects := effects + size - 1) <= min((1 - _LEAST_FREEDOM) * count, _MOST_EFFECTS):
            factors.append(levels)
        if cells.max() + 1 == count and count < _LEAST_FILLED * grid:
            return None
    return Dispersion(events, exposure, factors) if cells.max() + 1 == count else None


@dataclass(frozen=True, kw_only=True)
class CellContrasts(Contrasts):
    """Takes the noise from the whole table's `dispersion`, and not from the subgroup's own few rows."""

    dispersion: Dispersion

    def z(self, model: Model, fits: Fits, sign: int) -> float:
        return sign * self.dispersion.z(self.rows.gather(fits.split))

    @np.errstate(all="ignore")
    def error(self, model: Statistic, split: Split, sums: Floats, factors: Floats) -> Error:
        variances = np.where(factors != 0, factors**2 * model.estimate(sums).variance, 0)
        return Error(float(variances.sum()), 0.0, self.dispersion.noise().freedom)
