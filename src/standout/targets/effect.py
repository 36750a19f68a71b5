"""Where a randomised treatment works better or worse."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from standout import figures
from standout.errors import InputError, Setting
from standout.execution.arrays import Floats
from standout.patterns.subgroup import Sides, Subgroup, TargetInfo
from standout.patterns.text import value_text
from standout.patterns.values import HOLDS, to_value
from standout.table.column import Column, Value
from standout.targets.arms import likely_treated
from standout.targets.base import Weights
from standout.targets.models.base import Model
from standout.targets.models.hazard import HazardRatio
from standout.targets.models.numbers import Variable, counted, named, number
from standout.targets.models.target import ModelTarget
from standout.targets.regression import Slope
from standout.targets.wording import (
    Dots,
    Reported,
    Wording,
    Writer,
    counted_text,
    other_rows,
    written,
)


def _arms(target: TargetInfo, fit: Sides, write: Writer) -> Dots:
    write = figures.amounts(fit.outside[0], [*fit.inside, *fit.outside])
    labels = [f"{target.columns[1]} = {arm}" for arm in target.labels]
    is_share = target.value is not None
    write = partial(figures.percent, decimals=1) if is_share else write
    axis = f"{'Share with' if is_share else 'Mean of'} {counted_text(target)}"
    ticks = "~%" if is_share else ",~r"
    return Dots(
        "Each arm, inside and outside", axis, labels, fit, written(fit, write), ticks, from_zero=False
    )


@dataclass(frozen=True)
class EffectWording(Wording):
    """An effect on a yes/no outcome is a difference of two shares, and is said in percentage points."""

    def finding(self, result: Reported, subgroup: Subgroup) -> str:
        if result.target.value is None:
            return super().finding(result, subgroup)
        inside, outside = (f"{100 * each:+z.1f}" for each in (subgroup.mean, subgroup.outside or 0.0))
        return (
            f"the {result.target.name} is {inside} percentage points, against {outside} {other_rows(result)}"
        )

    def axis(self, target: TargetInfo, shown: Sequence[Subgroup]) -> str:
        return super().axis(target, shown) + " (0.1 is 10 percentage points)" * (target.value is not None)

    def opening(self, result: Reported, write: Writer, rows: str) -> str:
        if result.target.value is None:
            return super().opening(result, write, rows)
        points = 100 * (result.population.mean or 0.0)
        return f"In {rows}, the {result.target.name} is {points:+z.1f} percentage points."


def _risks(target: TargetInfo, fit: Sides, write: Writer) -> Dots:
    labels = [f"{target.columns[1]} = {arm}" for arm in target.labels]
    axis = f"Share with {counted_text(target)}, when half of all such events had happened"
    return Dots("Each arm, inside and outside", axis, labels, fit, written(fit, figures.percent), "~%")


_HAZARDS = Wording(
    "hazard ratio",
    "How many times as fast the event comes to the treated as to the others, in those rows. 1 is no effect.",
    decimals=2,
    draw=_risks,
    is_ratio=True,
)


@dataclass(frozen=True, eq=False)
class Effect(ModelTarget):
    """The mean `outcome` of the treated rows, less that of the others.

    `treated` is a value of `treatment`. Of two arms it is by default the one not called control, placebo,
    no or the like, or else the later in order, such as B after A. With `time`, the outcome is an event, and
    each row was followed for that long. The effect is then the hazard ratio.

    >>> import standout
    >>> trial = {"arm": ["placebo", "drug"] * 4, "age": [30] * 4 + [70] * 4, "gain": [1, 2, 2, 3, 1, 6, 2, 7]}
    >>> standout.score_subgroup(trial, standout.Effect("gain", "arm"), where="age = 70").mean
    5.0
    """

    outcome: object
    treatment: object
    treated: object = None
    time: object = None
    counts_value = True
    wording = EffectWording(
        "effect",
        "The mean outcome of the treated, less that of the others, in those rows. "
        "For a yes/no outcome, 0.1 is 10 percentage points.",
        "A treatment's effect",
        ("Outcome", "Treatment"),
        draw=_arms,
    )

    @classmethod
    def wording_for(cls, info: TargetInfo) -> Wording:
        return _HAZARDS if info.model and "time" in info.model.settings else cls.wording

    @property
    def roles(self) -> list[str]:
        return super().roles + ["time"] * (self.time is not None)

    @property
    def streams(self) -> bool:
        return self.time is None

    @property
    def condensing_bins(self) -> int:
        return super().condensing_bins if self.time is None else 8192

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        outcome, treatment, *_ = columns
        arms = [to_value(treatment, each) for each in np.unique(treatment.values)[:3].tolist()]
        if len(arms) == 1:
            raise InputError(
                f"The treatment {treatment.name!r} has a single arm ({value_text(arms[0])}), "
                "so there is nothing to compare it with."
            )
        if len(arms) > 2 and self.treated is None:
            raise InputError(
                f"The treatment {treatment.name!r} has more than two arms. Keep two with ",
                Setting("within", ...),
                ", name the one to compare with all the others with ",
                Setting("treated", ...),
                ", or use Regression for a dose.",
            )
        guess = likely_treated(*arms[:2])
        treated = counted(treatment, "treatment", guess if self.treated is None else self.treated)
        control = value_text(arms[arms[0] == treated]) if len(arms) == 2 else "the others"
        arm, labels = Variable(named(treatment, treated), treated), (control, value_text(treated))
        model: Model
        if self.time is None:
            y = number(outcome, "outcome", value)
            model = Difference(arm, y, f"effect of {_compared(arm, labels, 'minus')} on {y.name}")
            meaning = f"The effect is the mean for {labels[1]} less that for {control}"
        else:
            y = _event(outcome, columns[2], value)
            model = HazardRatio(arm, y, columns, weights)
            model.title = f"hazard ratio of {y.name} for {_compared(arm, labels, 'over')}"
            meaning = (
                f"A hazard ratio under 1 means that the event comes later for {labels[1]} than for {control}"
            )
        model.value, model.labels, model.notes = y.value, labels, (f"{meaning}, and assumes random arms.",)
        return model


def _compared(arm: Variable, labels: tuple[str, str], how: str) -> str:
    """Such as: rx = drug (minus placebo)."""
    control, treated = labels
    return f"{arm.name} ({treated + ' ' if arm.value in (None, True) else ''}{how} {control})"


def _event(outcome: Column, time: Column, value: object) -> Variable:
    if time.kind not in ("number", "duration"):
        raise InputError(
            f"The time {time.name!r} must hold numbers or durations, but holds {HOLDS[time.kind]}."
        )
    number(time, "time", centred=False)
    # No row need be censored.
    is_always = (
        outcome.kind in ("number", "boolean") and value in (None, True) and (outcome.values == 1).all()
    )
    chosen = to_value(outcome, 1) if is_always else counted(outcome, "outcome", value)
    return Variable(named(outcome, chosen), chosen)


class Difference(Slope):
    """The difference of two means is the slope on a variable that is 0 or 1."""

    needs = "at least 3 rows, and both arms"
    pools_variance = is_randomised = True
    least_weight = 1.0

    @property
    def settings(self) -> dict[str, Value]:
        return {} if self.x.value is None else {"treated": self.x.value}

    def read(self, columns: Sequence[Column]) -> Floats:
        return super().read(columns[::-1])

    def figures(self, sums: Floats) -> Sequence[float]:
        """The mean outcome of the controls, and of the treated."""
        size, treated, total, _, treated_total, _ = sums
        return self.y.in_units((total - treated_total) / (size - treated)), self.y.in_units(
            treated_total / treated
        )
