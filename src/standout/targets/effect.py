"""Where a randomised treatment works better or worse."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from standout import figures
from standout.errors import InputError, Setting
from standout.execution.arrays import Floats
from standout.patterns.subgroup import Sides, Subgroup, TargetInfo
from standout.patterns.text import value_text
from standout.patterns.values import to_value
from standout.table.column import Column, Value
from standout.targets.base import Weights
from standout.targets.models.base import Model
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

_CONTROLS = {"control", "controls", "ctrl", "placebo", "sham", "untreated", "baseline", "holdout"}
_HINTS = {"standard", "usual", "original", "old", "before", "without", "none", "non", "not", "no", "false"}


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

    def opening(self, result: Reported, write: Writer, rows: str) -> str:
        if result.target.value is None:
            return super().opening(result, write, rows)
        points = 100 * (result.population.mean or 0.0)
        return f"In {rows}, the {result.target.name} is {points:+z.1f} percentage points."


@dataclass(frozen=True, eq=False)
class Effect(ModelTarget):
    """The mean `outcome` of the treated rows, less that of the others.

    `treated` is a value of `treatment`. Of two arms it is by default the one not called control, placebo,
    no or the like, or else the later in order, such as B after A.
    """

    outcome: object
    treatment: object
    treated: object = None
    counts_value = True
    wording = EffectWording(
        "effect",
        "The mean outcome of the treated, less that of the others, in those rows.",
        "A treatment's effect",
        ("Outcome", "Treatment"),
        draw=_arms,
    )

    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        outcome, treatment = columns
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
        guess = min(arms[1], arms[0], key=_control_marks)
        treated = counted(treatment, "treatment", guess if self.treated is None else self.treated)
        x, y = Variable(named(treatment, treated), treated), number(outcome, "outcome", value)
        model = Difference(x, y, f"effect of {x.name} on {y.name}")
        control = value_text(arms[arms[0] == treated]) if len(arms) == 2 else "others"
        model.value, model.labels = y.value, (control, value_text(treated))
        model.notes = (
            f"The effect is the mean for {model.labels[1]} less that for {control}, and assumes random arms.",
        )
        return model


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


def _control_marks(arm: Value) -> tuple[int, int]:
    """How surely its name marks a control, as "Placebo arm" and "old_page" do."""
    words = re.findall(r"[a-z]+", str(arm).casefold())
    return len(_CONTROLS.intersection(words)), len(_HINTS.intersection(words)) + (words in (["n"], ["off"]))
