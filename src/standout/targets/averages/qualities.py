"""The qualities that rise with the plain quality of `Ranking`, and so run in kernels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from standout.search.ranking import Z

MIN_MARGIN = 6


class Overall(NamedTuple):
    """The population's size, mean and standard deviation (with divisor N)."""

    size: float
    mean: float
    deviation: float
    binary: bool


@dataclass(frozen=True)
class Quality:
    """`scale` times a plain quality, or its signed square. Lift adds 1, and chi2 has no sign."""

    name: str
    exponent: float
    scale: Callable[[Overall], float] = lambda _: 1.0
    squared: bool = False

    def linear(self, size: Any, difference: Any, overall: Overall) -> Any:
        """The scaled plain quality, of numbers or of arrays."""
        if self.exponent == Z:
            others = overall.size - size
            weight = (size * overall.size / (others + 1e-9 * (others == 0))) ** 0.5 / overall.deviation
        else:
            weight = (size / overall.size) ** self.exponent
        return difference * weight * self.scale(overall)

    def of(self, size: float, difference: float, overall: Overall, direction: str) -> float:
        """The figure reported for a subgroup whose mean exceeds the population's by `difference`."""
        quality = float(self.linear(size, difference, overall)) + (self.name == "lift")
        if self.squared:
            quality *= abs(quality) if min(size, overall.size - size) >= self.margin(overall) else 0.0
        if direction == "low":
            return -quality
        return abs(quality) if direction == "both" or self.name == "chi2" else quality

    def margin(self, overall: Overall) -> int:
        """The rows needed on each side of a subgroup: a share's chi2 is 0 if its table has a small margin."""
        if self.name != "chi2" or not overall.binary:
            return 0
        rare = round(min(overall.mean, 1 - overall.mean) * overall.size)
        return MIN_MARGIN if rare >= MIN_MARGIN else int(overall.size)

    def as_plain(self, quality: float, overall: Overall, direction: str) -> float:
        """The plain quality, in the target's units, at which this figure is reported."""
        if self.squared:
            quality = math.copysign(math.sqrt(abs(quality)), quality)
        if self.name == "lift":
            quality -= {"high": 1, "low": -1, "both": 0}[direction]
        return quality / abs(self.scale(overall))


def _per_variance(overall: Overall) -> float:
    return 1 / overall.deviation / overall.deviation


QUALITIES = [
    Quality("z", Z),
    Quality("ps", 1.0, lambda overall: overall.size),
    Quality("wracc", 1.0),
    Quality("bin", 0.5, lambda overall: math.sqrt(overall.size)),
    Quality("gain", 0.0),
    Quality("lift", 0.0, lambda overall: 1 / overall.mean),
    Quality("relgain", 0.0, _per_variance),
    Quality("chi2", Z, squared=True),
    Quality("cortana", 1.0, _per_variance),
    Quality("explained-variance", Z, lambda overall: 1 / math.sqrt(overall.size), squared=True),
]
