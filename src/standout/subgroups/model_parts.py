"""Measure a model target's subgroups on other data, or on each part of it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError
from standout.execution.arrays import Floats
from standout.execution.run import Run
from standout.patterns.conditions import Equals
from standout.patterns.subgroup import TargetInfo
from standout.rows.partitions import Rows
from standout.subgroups.models import plain_p_value
from standout.table.column import Column
from standout.targets.models import TARGETS
from standout.targets.models.base import Profile, Target
from standout.targets.models.bound import Measurer
from standout.targets.models.contrasts import Tester
from standout.targets.models.objective import Fitted
from standout.targets.models.qualities import model_quality

_FIGURES = (
    "size",
    "population_size",
    "mean",
    "baseline",
    "lift",
    "outside",
    "interval_low",
    "interval_high",
    "p_value",
)
_INSIDE = (Equals("inside", True),)


def evaluated_target(info: TargetInfo, given: object) -> Target:
    """The target that a result was found with, unless the user has passed one of its kind."""
    assert info.model
    kind = info.model.kind
    if isinstance(given, Target) and type(given).__name__ == kind:
        return given
    if given is not None or not info.is_column:
        raise InputError(f"Pass the target for this data as target=standout.{kind}(...).")
    try:
        make: Any = TARGETS[kind]
        return make(*info.model.columns, **info.model.settings)  # type: ignore[no-any-return]
    except (KeyError, TypeError):
        raise InputError(f"This release does not know the saved target {kind}.") from None


class ModelParts:
    def __init__(
        self,
        target: Target,
        info: TargetInfo,
        outcomes: Sequence[Column],
        weights: Floats,
        parts: NDArray[np.intp],
        count: int,
    ) -> None:
        self.outcomes, self.weights = outcomes, weights.astype(np.int64)
        self.model = target.model(outcomes, self.weights, info.value)
        self.parts = np.split(parts.argsort(kind="stable"), np.bincount(parts, minlength=count).cumsum()[:-1])

    @np.errstate(all="ignore")
    def figures(self, inside: NDArray[np.bool_], direction: str) -> dict[str, Floats]:
        """Each figure by part, and NaN where a part does not have it."""
        member = Column("inside", "boolean", inside.astype(np.int32), (False, True))
        figures = np.full((len(self.parts), len(_FIGURES)), np.nan)
        with Run(threads=1) as run:
            for own, part in zip(figures, self.parts, strict=True):
                outcomes = [each.take(part) for each in self.outcomes]
                rows = Rows([member.take(part)], outcomes, self.weights[part], run)
                measurer = Measurer(Fitted(rows, self.model), Tester(rows), model_quality("z"), direction)
                (size,), ((mean,), (difference,), _) = measurer.fitted.compare([_INSIDE])
                baseline = measurer.baseline
                own[:] = (
                    *(size, rows.size, mean, baseline, mean / baseline if baseline else None),
                    None if isinstance(self.model, Profile) else mean - difference,
                    *(measurer.interval(_INSIDE) or (None, None)),
                    plain_p_value(measurer, _INSIDE, direction) if math.isfinite(difference) else None,
                )
        return dict(zip(_FIGURES, figures.T, strict=True))
