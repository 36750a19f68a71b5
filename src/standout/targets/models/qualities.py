"""The qualities of a model target."""

from numbers import Real
from typing import NamedTuple

import numpy as np

from standout.errors import unknown
from standout.execution.arrays import Floats
from standout.targets.averages.names import find_quality
from standout.targets.models.base import Comparison

NAMES = {"auto": "z", "z": "z", "difference": "difference", "statistic": "statistic"}


class ModelQuality(NamedTuple):
    """One of a `Comparison`'s figures, times the subgroup's share of the rows to a power."""

    figure: str
    exponent: float = 0.0

    def of(self, comparison: Comparison, share: Floats, direction: str) -> Floats:
        quality: Floats = getattr(comparison, self.figure)
        if self.figure == "statistic":
            quality = quality + 0 * comparison.difference  # The other rows must have a statistic too.
        if self.exponent:
            quality = quality * share**self.exponent
        return quality if direction == "high" else -quality if direction == "low" else np.abs(quality)


def model_quality(given: object) -> ModelQuality:
    if isinstance(given, Real) and not isinstance(given, bool):
        find_quality(given)  # Refuses an exponent past the limit.
        return ModelQuality("difference", float(given))
    if str(given).casefold() not in NAMES:
        raise unknown("quality", getattr(given, "__name__", given), NAMES, " for a model target")
    return ModelQuality(NAMES[str(given).casefold()])
