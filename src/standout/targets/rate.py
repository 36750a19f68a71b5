"""Where events are more or less frequent for the exposure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from standout import figures
from standout.errors import Message, Setting
from standout.execution.arrays import Floats
from standout.patterns.subgroup import Sides, TargetInfo
from standout.rows.partitions import Partition, Rows, RowValues
from standout.rows.units import Units
from standout.search.methods import Searcher
from standout.stats.dispersion import Dispersion
from standout.table.column import Column
from standout.targets.base import Measure, Response, Weights
from standout.targets.cells import CellContrasts, dispersion_of
from standout.targets.goals import Goals
from standout.targets.models.base import Estimate, Groups, Model
from standout.targets.models.bound import BoundModel
from standout.targets.models.numbers import number
from standout.targets.models.pairs import Pair
from standout.targets.models.target import ModelMeasure, ModelTarget
from standout.targets.wording import (
    Dots,
    RateWording,
    Writer,
    capitalised,
    counted_text,
    written,
)

USUAL_MIN_SIZE = 10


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
    """The sum of `events` over the sum of `exposure`. An exposure that is a duration is read in days.

    >>> import standout
    >>> cars = {"age": [20, 22, 45, 60], "claims": [2, 1, 0, 1], "years": [4, 2, 8, 12]}
    >>> young = standout.score_subgroup(cars, standout.Rate("claims", "years"), where="age < 25")
    >>> round(young.mean, 2), round(young.outside, 2)
    (0.5, 0.05)
    """

    events: object
    exposure: object
    counts_value = True
    pulls_in_strays = False
    wording = RateWording(
        "rate",
        "The events in those rows, divided by their exposure.",
        "A rate of events",
        ("Events", "Exposure"),
        draw=_rates,
    )

    def measures(self, columns: Sequence[Column], weights: Weights, value: object) -> list[Measure]:
        return [RateMeasure(**vars(each)) for each in super().measures(columns, weights, value)]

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


@dataclass(frozen=True)
class RateMeasure(ModelMeasure):
    """It has a `dispersion` if the rows are cells of added-up events."""

    dispersion: Dispersion | None = None

    def examined(
        self, searcher: Searcher, goals: Goals, units: Units | None, keeps_extremes: bool
    ) -> Measure:
        rows, model = searcher.rows, self.model
        assert isinstance(model, Ratio)
        if units or rows.size != rows.height or rows.has_sampling_weights or not rows.can_gather:
            return self
        dispersion = dispersion_of(
            searcher.encoded, *(rows.gather(partial(_amounts, model, at)) for at in (0, 1))
        )
        return (
            replace(self, model=CellRatio(model, dispersion), dispersion=dispersion) if dispersion else self
        )

    def bind(
        self, rows: Rows, goals: Goals, units: Units | None = None, adjust_for: Sequence[Column] = ()
    ) -> BoundModel:
        if self.dispersion is None:
            return super().bind(rows, goals, units)
        if goals.min_size == USUAL_MIN_SIZE or goals.min_size == rows.size:
            # Each event is one of the rows behind a cell.
            goals = replace(goals, min_size=math.ceil(USUAL_MIN_SIZE / self.dispersion.events.mean()))
        bound = super().bind(rows, goals)
        bound.contrasts = CellContrasts(rows, bound.fitted.data, dispersion=self.dispersion)
        return bound


class Ratio(Pair):
    needs = "some exposure"
    is_collapsible = True
    is_sized_by_weight = True

    def estimate(self, sums: Floats, noise: float = 0.0) -> Estimate:
        """The variance is that of the rows, which may be well above Poisson's."""
        size, events, exposure, squares, products, exposure_squares = sums
        rate = np.where(exposure > 0, events / exposure, np.nan)
        residuals = squares - rate * (2 * products - rate * exposure_squares)
        return Estimate(rate, np.maximum(residuals, size * noise + 1e-12 * squares) / exposure**2, exposure)

    def response(self, data: RowValues, whole: Floats) -> Response:
        events, exposure = (partial(_variable, data, place) for place in (0, 1))
        return Response(events, whole.item(1) / whole.item(2), self.x.unit / self.y.unit, exposure=exposure)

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


class CellRatio(Ratio):
    """The variance of a group of cells follows from its events and exposure."""

    def __init__(self, ratio: Ratio, dispersion: Dispersion) -> None:
        super().__init__(ratio.x, ratio.y, ratio.title)
        self.value, (self.linear, self.quadratic) = ratio.value, dispersion.usual_noise().best()
        inflation = self.linear + self.quadratic * dispersion.events.mean()
        self.notes = (
            f"The rows are read as cells of added-up events, whose noise is {inflation:.1f} times Poisson's. "
            "A subgroup may be a single cell.",
        )

    def estimate(self, sums: Floats, noise: float = 0.0) -> Estimate:
        rate, _, exposure = super().estimate(sums)
        least = np.maximum(rate, 0.5 / self.x.unit / exposure)
        variance = (
            self.linear * least / self.x.unit / exposure + self.quadratic * rate**2 * sums[5] / exposure**2
        )
        return Estimate(rate, variance, exposure)

    def deviate(self, inside: Floats, outside: Floats, whole: Floats, noise: float) -> Floats:
        own, rest, overall = (sums[1] / sums[2] for sums in (inside, outside, whole))
        # A count to the power of 2/3 has almost no skew.
        variance = sum(
            self.linear / self.x.unit / (overall * sums[2]) + self.quadratic * sums[5] / sums[2] ** 2
            for sums in (inside, outside)
        )
        return np.asarray(
            1.5 * ((own / overall) ** (2 / 3) - (rest / overall) ** (2 / 3)) / np.sqrt(variance)
        )


def _amounts(model: Ratio, place: int, partition: Partition) -> Floats:
    variable = (model.x, model.y)[place]
    return variable.read(partition.outcomes[place]) * variable.unit


def _variable(data: RowValues, place: int, partition: Partition) -> Floats:
    return np.asarray(data(partition)[place])
