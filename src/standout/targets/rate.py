"""Where events are more or less frequent for the exposure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from standout import figures
from standout.errors import Message, Setting
from standout.execution.arrays import Floats
from standout.patterns.subgroup import Sides, TargetInfo
from standout.table.column import Column
from standout.targets.base import Weights
from standout.targets.models.base import Estimate, Groups, Model
from standout.targets.models.numbers import number
from standout.targets.models.pairs import Pair
from standout.targets.models.target import ModelTarget
from standout.targets.wording import (
    Dots,
    Wording,
    Writer,
    capitalised,
    counted_text,
    written,
)


def _rates(target: TargetInfo, fit: Sides, write: Writer) -> Dots:
    sides = fit.inside, fit.outside
    rates = Sides(*((events / exposure,) for events, exposure in sides))
    inside, outside = (f"{events:,.10g} in {figures.short(exposure)}" for events, exposure in sides)
    return Dots(
        "The rate, inside and outside",
        capitalised(target.name),
        [counted_text(target)],
        rates,
        written(rates, write),
        remark=f"The dot is the subgroup ({inside}), and the ring all the other rows ({outside}).",
    )


@dataclass(frozen=True, eq=False)
class Rate(ModelTarget):
    """The sum of `events` over the sum of `exposure`. An exposure that is a duration is read in days."""

    events: object
    exposure: object
    counts_value = True
    wording = Wording(
        "rate",
        "The events in those rows, divided by their exposure.",
        "A rate of events",
        ("Events", "Exposure"),
        draw=_rates,
    )

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        events = number(columns[0], "events", value, centred=False)
        exposure = number(columns[1], "exposure", centred=False)
        model = Ratio(events, exposure, f"rate of {events.name} per unit of {exposure.name}")
        model.value = events.value
        if events.value is None and (columns[0].values.min(), columns[0].values.max()) == (1, 2):
            model.notes = (
                Message(
                    f"{events.name!r} is read as a count of 1 or 2 events in every row. If 1 means censored "
                    "and 2 the event, pass ",
                    Setting("value", 2),
                    ".",
                ),
            )
        return model


class Ratio(Pair):
    needs = "some exposure"
    is_collapsible = True

    def estimate(self, sums: Floats, noise: float = 0.0) -> Estimate:
        """The variance is that of the rows, which may be well above Poisson's."""
        size, events, exposure, squares, products, exposure_squares = sums
        rate = np.where(exposure > 0, events / exposure, np.nan)
        residuals = squares - rate * (2 * products - rate * exposure_squares)
        return Estimate(rate, np.maximum(residuals, size * noise + 1e-12 * squares) / exposure**2, exposure)

    def shown(self, value: Floats) -> Floats:
        return value * (self.x.unit / self.y.unit)

    def shape(self, value: Floats) -> Floats:
        return np.where(value > 0, value, np.nan)

    def limit(self, value: float, variance: float, weight: float, reach: float) -> float:
        """The score interval of a count, in units of the events that come together."""
        step = variance / value if value > 0 else 1 / (weight * self.x.unit)
        return value + reach * (reach * step / 2 + math.sqrt(value * step + (reach * step / 2) ** 2))

    def influence(self, data: Floats, group: Groups, sums: Floats) -> tuple[Floats, Floats]:
        (events, exposure), total = data, sums[2, group]
        residuals = events - (sums[1] / sums[2])[group] * exposure
        return residuals / np.maximum(total - exposure, 1e-6 * total), exposure / total

    def levelled_terms(self, data: Floats, region: Groups, sums: Floats) -> Sequence[Floats]:
        """The events, with the number that the region's rate predicts as the exposure."""
        return self.terms((data[0], data[1] * np.nan_to_num(sums[1] / sums[2], posinf=0)[region]))

    def figures(self, sums: Floats) -> Sequence[float]:
        """The events and the exposure."""
        return self.x.in_units(sums[1]), self.y.in_units(sums[2])
