"""The named qualities of a share or a mean."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

from standout.errors import InputError, unknown
from standout.targets.ranking import Z

MAX_EXPONENT = 10
MIN_MARGIN = 6


class Overall(NamedTuple):
    """The population's size, mean and standard deviation (with divisor N)."""

    size: float
    mean: float
    deviation: float
    binary: bool


@dataclass(frozen=True)
class Quality:
    """`scale` times the plain quality of an exponent, except that lift adds 1 and chi2 squares."""

    name: str
    exponent: float
    scale: Callable[[Overall], float] = lambda _: 1.0

    def of(self, size: float, difference: float, overall: Overall, direction: str) -> float:
        """The figure reported for a subgroup whose mean exceeds the population's by `difference`."""
        mean = overall.mean + difference
        if self.exponent == Z:
            rest = overall.size - size
            plain = difference / overall.deviation * math.sqrt(size * overall.size / rest) if rest else 0.0
        else:
            plain = difference * (size / overall.size) ** self.exponent
        if self.name == "chi2":
            chi2 = plain**2 if min(size, overall.size - size) >= self.margin(overall) else 0.0
            return -chi2 if direction == "low" and difference > 0 else chi2
        quality = mean / overall.mean if self.name == "lift" else plain * self.scale(overall)
        return {"high": quality, "low": -quality, "both": abs(quality)}[direction]

    def margin(self, overall: Overall) -> int:
        """The rows needed on each side of a subgroup: a share's chi2 is 0 if its table has a small margin."""
        if self.name != "chi2" or not overall.binary:
            return 0
        rare = round(min(overall.mean, 1 - overall.mean) * overall.size)
        return MIN_MARGIN if rare >= MIN_MARGIN else int(overall.size)

    def as_plain(self, quality: float, overall: Overall, direction: str) -> float:
        """The plain quality, in the target's units, at which this figure is reported."""
        if self.name == "chi2":
            return math.copysign(math.sqrt(abs(quality)), quality)
        if self.name == "lift":
            quality -= {"high": 1, "low": -1, "both": 0}[direction]
        return quality / abs(self.scale(overall))


QUALITIES = {
    "z": Quality("z", Z),
    "ares": Quality("z", Z),
    "chi2": Quality("chi2", Z),
    "ps": Quality("ps", 1.0, lambda overall: overall.size),
    "wracc": Quality("wracc", 1.0),
    "bin": Quality("bin", 0.5, lambda overall: math.sqrt(overall.size)),
    "gain": Quality("gain", 0.0),
    "lift": Quality("lift", 0.0, lambda overall: 1 / overall.mean),
    "relgain": Quality("relgain", 0.0, lambda overall: 1 / overall.deviation / overall.deviation),
}


def find_quality(given: object) -> Quality:
    """The quality of a name or an exponent. "auto" reports z."""
    if isinstance(given, Real) and not isinstance(given, bool):
        if not abs(float(given)) <= MAX_EXPONENT:
            raise InputError(
                f"A quality's exponent must be from -{MAX_EXPONENT} to {MAX_EXPONENT}, not {given}."
            )
        return Quality(f"a={float(given):g}", float(given))
    name = str(given).casefold()
    if name != "auto" and name not in QUALITIES:
        raise unknown("quality", given, ["auto", *QUALITIES])
    return QUALITIES.get(name, QUALITIES["z"])
