"""Read a column of weights, and tell counts of rows from a survey's sampling weights."""

from collections.abc import Collection

import numpy as np

from standout.errors import InputError, Message, Setting
from standout.execution.arrays import Floats, Ints
from standout.patterns.design import WeightKind
from standout.rows.dependence.copies import DistinctRows, row_hashes
from standout.rows.dependence.names import words_of
from standout.table.column import Column
from standout.table.screening import skip_reason
from standout.table.table import Table

MAX_WEIGHT = 10**10

_LARGE = 10  # If the usual count were as high, the table would have few rows that are unlike all others.
_UNLIKE_A_GRID = 0.05  # Of the rows.
_FEW_VALUES = 16
_FEWEST_ROWS = 30
_SURVEY_WORDS = ("weight", "weights", "wt", "wgt", "wght", "pw")


def read_weights(table: Table, name: str) -> Floats:
    """Each row's weight. A missing one is 0."""
    column = table.column(name)
    if column.kind != "number" or (column.values < 0).any() or np.isinf(column.values).any():
        raise InputError(
            f"The weights in {name!r} must be counts of rows or sampling weights: finite numbers from 0."
        )
    return np.asarray(np.nan_to_num(column.values))


def as_counts(weights: Floats, name: str) -> Ints:
    check_total(name, weights.sum())
    if _has_fractions(weights):
        raise InputError(
            f"The weights in {name!r} are no counts of rows, as they have fractions. Use ",
            Setting("weights_are", "sampling"),
            ", or for events per unit of exposure the target standout.Rate(events, exposure).",
        )
    return weights.astype(np.int64)


def check_total(name: str, total: float) -> None:
    if total > MAX_WEIGHT:
        raise InputError(
            f"The weights in {name!r} add up to {total:.3g} rows, and the limit is {MAX_WEIGHT:,}."
        )


def kind_of_weights(
    table: Table, name: str, outcomes: Collection[Column], whole_are_counts: bool = False
) -> WeightKind:
    """Fractions are sampling weights. So are large whole numbers on rows that look like single cases."""
    weights = read_weights(table, name)
    if _has_fractions(weights):
        return "sampling"
    if whole_are_counts or not weights.any():
        return "counts"
    if weights.sum() > MAX_WEIGHT:
        return "sampling"
    if len(weights) < _FEWEST_ROWS or np.median(weights[weights > 0]) < _LARGE:
        return "counts"
    used = {name, *(each.name for each in outcomes)}
    columns = [table.column(each) for each in table.columns if each not in used and table.searchable(each)]
    columns = [each for each in columns if not skip_reason(each)]
    return "sampling" if _are_single_cases(columns, list(outcomes), name) else "counts"


def weights_note(name: str, kind: WeightKind) -> Message:
    """What was guessed, and how to say otherwise."""
    if kind == "counts":
        said, other = "counts of rows. If they are a survey's sampling weights", "sampling"
    else:
        said = "sampling weights: figures are weighted, and sizes are real rows. If they count rows"
        other = "counts"
    return Message(f"Read the weights in {name!r} as {said}, use ", Setting("weights_are", other), ".")


def _has_fractions(weights: Floats) -> bool:
    return bool((weights != np.floor(weights)).any())


def _are_single_cases(columns: list[Column], outcomes: list[Column], name: str) -> bool:
    """A table of large counts is a grid: each row is there once, and others differ from it in one cell."""
    height = len(outcomes[0].values)
    continuous = [
        each.values for each in columns if each.kind == "number" and len(np.unique(each.values)) > _FEW_VALUES
    ]
    if continuous and len(np.unique(row_hashes(continuous))) > 0.6 * height:
        return True
    rows = DistinctRows.of([each.values for each in (*columns, *outcomes)])
    is_named = any(word.endswith(_SURVEY_WORDS) for word in words_of(name))
    has_repeats = len(rows.counts) < (1 - _UNLIKE_A_GRID) * height
    return bool((has_repeats and (is_named or continuous)) or rows.isolated().mean() > _UNLIKE_A_GRID)
