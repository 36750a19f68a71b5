"""The usual target: one column or array. Its cells decide between a share, each class's share and a mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from standout.patterns.subgroup import TargetInfo
from standout.table.column import Column
from standout.targets.averages.names import find_quality
from standout.targets.base import Measure, Target, Weights
from standout.targets.mean import Mean
from standout.targets.outcome import read_outcome
from standout.targets.share import Share
from standout.targets.variables import is_name


@dataclass(frozen=True, eq=False)
class PlainColumn(Target):
    target: object

    counts_value = True

    def check(self, value: object, options: Mapping[str, Any]) -> None:
        find_quality(options["quality"])

    def obstacles(self, quality: object) -> list[str]:
        return [f"quality={quality!r}"] * (
            getattr(find_quality(quality), "extra", None) in ("ranks", "median")
        )

    def measures(self, columns: Sequence[Column], weights: Weights, value: object) -> list[Measure]:
        info, values = read_outcome(columns[0], value, is_name(self.target))
        return [Mean(info) if each is None else Share(info, each) for each in values]

    def remeasure(self, info: TargetInfo, columns: Sequence[Column], weights: Weights, value: Any) -> Measure:
        # Other rows need not vary: a good month may have no faults at all.
        return Mean(info) if info.kind == "mean" else Share(info, True if value is None else value)
