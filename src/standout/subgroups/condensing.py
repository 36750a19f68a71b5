"""Condense the rows of a large table in the way that a target needs."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from standout.patterns.conditions import Conditions
from standout.patterns.described import is_description
from standout.patterns.design import WeightKind
from standout.rows.large.described import DescribedTable
from standout.rows.large.keys import Key
from standout.rows.large.scope import LargeScope, parse_for
from standout.rows.large.table import LargeTable
from standout.rows.weights import MAX_WEIGHT, as_counts, check_total, kind_of_weights, read_weights
from standout.table.column import Column
from standout.table.table import Table
from standout.targets.base import Target
from standout.targets.models.target import CONDENSING_BINS, ModelTarget
from standout.targets.variables import SavedDescription


def large_scope(
    table: LargeTable,
    target: Target,
    weights: str | None,
    within: Conditions | str | None,
    markers: Mapping[str, tuple[float, ...]] | None,
    are_sampling: bool = False,
) -> LargeScope:
    variables = list(map(str, target.variables))
    for each in target.variables:
        if is_description(each) and each not in table.columns:
            conditions = (
                each.conditions if isinstance(each, SavedDescription) else parse_for(table, str(each))
            )
            table = DescribedTable(table, str(each), conditions)
    if isinstance(within, str):
        within = parse_for(table, within, [*variables, *filter(None, [weights])])
    bins = target.condensing_bins if isinstance(target, ModelTarget) else CONDENSING_BINS
    # A target that counts has no use for covariances, and may refuse a negative number.
    return LargeScope(
        table, variables, within or (), weights, bins, target.counts_value, markers, are_sampling
    )


def kind_of_drawn_weights(sample: Table, scope: LargeScope, given: str) -> WeightKind | None:
    """What the weights mean. It refuses counts that are none."""
    if (name := scope.weights) is None:
        return None
    outcomes = list(map(sample.column, scope.variables))
    if given == "sampling" or (given == "auto" and scope.weight > MAX_WEIGHT):
        return "sampling"
    if given == "auto":
        return kind_of_weights(sample, name, outcomes)
    check_total(name, scope.weight)
    as_counts(read_weights(sample, name), name)
    return "counts"


def each_alone(conditions: Conditions) -> list[Key]:
    """A key for each condition, which is 0 in the rows that meet it."""
    return [((condition,),) for condition in conditions]


def yes_no(name: str, rows: NDArray[np.bool_]) -> Column:
    return Column(name, "boolean", rows.astype(np.int32), (False, True))
