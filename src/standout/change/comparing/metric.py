"""From the target and the measure to each row's amount and exposure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from standout.change.comparing.observations import Mask, Observations
from standout.change.records import Metric
from standout.errors import InputError, Setting
from standout.execution.arrays import Floats
from standout.patterns.values import DAY, HOLDS
from standout.rows.markers import markers_in
from standout.table.column import Column
from standout.targets.outcome import numbers, read_outcome
from standout.targets.rate import Rate
from standout.targets.variables import is_name

_FEWEST_MARKED, _FEW_VALUES = 3, 10


def target_names(target: object) -> list[str]:
    """The columns that a target is made from."""
    parts = (
        [] if target is None else [target.events, target.exposure] if isinstance(target, Rate) else [target]
    )
    if not all(is_name(each) and isinstance(each, str | int) for each in parts):
        raise InputError("The target of a change is a column's name, or Rate(numerator, denominator) of two.")
    return list(map(str, parts))


def read_metric(columns: Sequence[Column], value: object, measure: str) -> Metric:
    """`columns` are those of `target_names`."""
    if not columns:
        if measure != "count" or value is not None:
            raise InputError("Name a target, or count the rows with ", Setting("measure", "count"), ".")
        return Metric("count")
    column, *per = columns
    if per and measure != "mean":
        raise InputError("A Rate is one sum over another, so it takes no ", Setting("measure", measure), ".")
    if measure == "count" and value is None:
        return Metric("count", column.name)
    if per and (per[0].coded or per[0].kind not in ("number", "duration")):
        raise InputError(
            f"The denominator {per[0].name!r} holds {HOLDS[per[0].kind]}, and must hold numbers."
        )
    present = column.take(~column.missing())
    if not len(present.values):
        raise InputError(f"The target {column.name!r} is empty.")
    counted = None
    # A total or a ratio of numbers is one even if they are all alike, or all 0 and 1.
    if (
        value is not None
        or column.kind != "number"
        or (measure == "mean" and not per and np.ptp(present.values))
    ):
        info, _ = read_outcome(present, value, True)
        if info.kind == "classes":
            raise InputError(
                f"The target {column.name!r} holds text. Name the value to count with ",
                Setting("value", ...),
                ".",
            )
        counted = info.value
    return Metric(
        cast(Any, "total" if measure == "count" else measure),
        column.name,
        counted,
        per[0].name if per else None,
    )


def find_markers(columns: Sequence[Column]) -> dict[str, tuple[float, ...]]:
    """Numbers such as -999 that stand for "not known". One that occurs once may be the very change."""
    found = {}
    for column in (each for each in columns if each.kind == "number"):
        markers = [
            each
            for each in markers_in(column.values)
            if np.count_nonzero(column.values == each) >= _FEWEST_MARKED
        ]
        if markers and len(np.unique(column.values)) > _FEW_VALUES:
            found[column.name] = tuple(markers)
    return found


def observe(
    metric: Metric, columns: Sequence[Column], weights: Floats | None, copies: Floats | None, is_after: Mask
) -> Observations:
    """`columns` are the target's, with no missing cell."""
    if metric.measure == "count":
        amount, exposure = np.ones(len(is_after)), None
    else:
        amount = _finite(replace(columns[0], values=numbers(columns[0], metric.value)), metric.value is None)
        exposure = _finite(columns[1], True) if metric.per else None
    if exposure is not None and (exposure < 0).any():
        raise InputError(f"The denominator {metric.per!r} has negative values, so it gives no ratio.")
    if weights is None:
        return Observations(is_after, amount, exposure)
    return Observations(
        is_after,
        amount * weights,
        weights if exposure is None else exposure * weights,
        copies,
    )


def _finite(column: Column, is_measured: bool) -> Floats:
    """Durations are read in days."""
    if not np.isfinite(column.values).all():
        raise InputError(f"The column {column.name!r} has infinite values, so it has no sum.")
    return column.values / DAY if is_measured and column.kind == "duration" else column.values
