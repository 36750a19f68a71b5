"""The base of the model targets. A new one is a subclass with a `wording` and a `model`."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError, Message, Setting
from standout.execution.arrays import Floats
from standout.execution.run import Run
from standout.patterns.conditions import Equals
from standout.patterns.subgroup import ModelInfo, TargetInfo
from standout.rows.partitions import Rows
from standout.rows.units import Units
from standout.table.column import Column, Value
from standout.targets.base import Figures, Measure, PartFigures, Target, Weights
from standout.targets.goals import Goals
from standout.targets.models.base import Model, Profile, Statistic
from standout.targets.models.bound import BoundModel
from standout.targets.models.fitted import Fitted
from standout.targets.models.qualities import model_quality
from standout.targets.variables import described_in, is_name

CONDENSING_BINS = 32
_REFUSED = {
    "adjust_for": Message(
        "Search one level of a driver with ",
        Setting("within", ...),
        ", or make its prediction a Rate's exposure.",
    ),
    "filters": Message("The default, ", Setting("diverse", True), ", already drops what adds nothing."),
    "min_positives": Message("Use ", Setting("min_size"), "."),
}


class ModelTarget(Target):
    pulls_in_strays: ClassVar[bool] = True

    @property
    def streams(self) -> bool:
        """Whether `model` can be set up on a sample of the rows."""
        return True

    @property
    def condensing_bins(self) -> int:
        """A large table is measured on its means and covariances in so many bins of each number."""
        return CONDENSING_BINS

    @abstractmethod
    def model(self, columns: Sequence[Column], weights: Weights, value: object) -> Model:
        """Check the variables, which have no missing cell, and settle how they are read."""

    def check(self, value: object, options: Mapping[str, Any]) -> None:
        kind = type(self).__name__
        model_quality(options["quality"])
        if value is not None and not self.counts_value:
            raise InputError(f"value does not apply to {kind}.")
        for name, advice in _REFUSED.items():
            if options.get(name):
                raise InputError(
                    Setting(name), f" does not work with a model target such as {kind}. ", advice
                )
        names = [str(each) for each in self.variables if is_name(each)]
        if len(set(names)) < len(names):
            raise InputError(f"{kind} needs different columns, but got {', '.join(map(repr, names))}.")

    def obstacles(self, quality: object) -> list[str]:
        return [] if self.streams else [f"The target {type(self).__name__}"]

    def measures(self, columns: Sequence[Column], weights: Weights, value: object) -> list[Measure]:
        model = self.model(columns, weights, value)
        names = dict(zip(self.roles, (each.name for each in columns), strict=True))
        keywords = [each.name for each in fields(self) if each.default is not MISSING and each.name in names]
        settings = model.settings | {role: names.pop(role) for role in keywords}
        about = ModelInfo(type(self).__name__, tuple(names.values()), settings, model.labels)
        is_named = all(map(is_name, self.variables))
        info = TargetInfo(model.title, "model", model.value, is_named, about, described_in(columns))
        return [ModelMeasure(info, model.value, model)]


@dataclass(frozen=True, eq=False, init=False)
class ManyColumns(ModelTarget):
    """A target of any number of columns, given one by one or as a list."""

    columns: tuple[object, ...]

    most_columns: ClassVar[int] = 60

    def __init__(self, *columns: object) -> None:
        if len(columns) == 1 and isinstance(columns[0], list | tuple):
            columns = tuple(columns[0])
        if not 2 <= len(columns) <= self.most_columns:
            raise InputError(
                f"{type(self).__name__} takes from 2 to {self.most_columns} columns, not {len(columns)}."
            )
        object.__setattr__(self, "columns", columns)

    @property
    def variables(self) -> tuple[object, ...]:
        return self.columns

    @property
    def roles(self) -> list[str]:
        return [f"column{place}" for place in range(1, len(self.columns) + 1)]


@dataclass(frozen=True)
class ModelMeasure(Measure):
    info: TargetInfo
    value: Value | None
    model: Model

    def direction(self, asked: str) -> str:
        if not isinstance(self.model, Profile):
            return asked
        if asked == "low":
            assert self.info.model
            raise InputError(
                f"{self.info.model.kind} measures a distance, which has no low side. Leave ",
                Setting("direction"),
                " out.",
            )
        return "high"

    @np.errstate(all="ignore")
    def scores(self, columns: Sequence[Column]) -> Sequence[Floats]:
        proxy, data = self.model.proxy, self.model.for_proxy(self.model.read(columns))
        whole = np.zeros(data.shape[1], np.intp)
        if not isinstance(proxy, Statistic):
            return [np.asarray(each, np.float64) for each in proxy.terms(data)]
        return [np.nan_to_num(proxy.influence(data, whole, proxy.sums(data, None, whole, 1))[0])]

    def bind(
        self, rows: Rows, goals: Goals, units: Units | None = None, adjust_for: Sequence[Column] = ()
    ) -> BoundModel:
        bound = BoundModel(Fitted(rows, self.model), goals, units)
        if not math.isfinite(bound.overall):
            raise InputError(f"The {self.model.title} needs {self.model.needs}.")
        return bound

    def by_part(
        self,
        columns: Sequence[Column],
        weights: Floats,
        parts: NDArray[np.intp],
        count: int,
        are_sampling: bool = False,
    ) -> PartFigures:
        members = np.split(parts.argsort(kind="stable"), np.bincount(parts, minlength=count).cumsum()[:-1])

        def figures(inside: NDArray[np.bool_], direction: str) -> Figures:
            group, found = Column("inside", "boolean", inside.astype(np.int32), (False, True)), []
            with Run(threads=1) as run:
                for part in members:
                    outcomes = [each.take(part) for each in columns]
                    counts, sampling = (
                        (None, weights[part]) if are_sampling else (weights[part].astype(np.int64), None)
                    )
                    rows = Rows.of([group.take(part)], outcomes, counts, run).with_sampling(sampling)
                    bound = BoundModel(
                        Fitted(rows, self.model), Goals(max_size=rows.size, direction=direction)
                    )
                    found.append(bound.ordinary_figures((Equals("inside", True),)))
            return {name: np.array([each[name] for each in found], np.float64) for name in found[0]}

        return figures
