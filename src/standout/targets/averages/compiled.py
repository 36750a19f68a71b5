"""The textbook top k by a `Formula`, put so that the kernels can search for it."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from standout.execution.arrays import Floats
from standout.rows.partitions import Partition, RowValues
from standout.search.closed_forms import POWER, RATIO, SUM, information_numbers, terms_row
from standout.search.problem import KernelObjective
from standout.search.ranking import Ranking
from standout.search.statistics import Statistics
from standout.targets.averages.scorer import FormulaScorer


def can_compile(scorer: FormulaScorer) -> bool:
    formula = scorer.formula
    is_served = formula.form != POWER or formula.extra == "ranks"
    return is_served and not scorer.rows.has_sampling_weights


def searched_values(scorer: FormulaScorer) -> RowValues:
    """The target, or its ranks if it has over two values, with the wanted side on top."""
    needs_ranks = scorer.formula.extra == "ranks" and not scorer.average.overall.binary
    values = scorer.terms[1] if needs_ranks else scorer.average.target
    return partial(_negated, values) if scorer.direction == "low" else values


def compiled(scorer: FormulaScorer, statistics: Statistics, limits: Ranking) -> tuple[KernelObjective, float]:
    """The objective on `searched_values`, and what a quality is multiplied by to give its rank."""
    formula, overall = scorer.formula, scorer.average.overall
    if formula.extra == "ranks":
        # Mann and Whitney's deviate is the z of the ranks, but for a constant factor.
        return KernelObjective(statistics, limits), math.sqrt(overall.size / (overall.size - 1))

    # A sum is ranked in the units of `Average.target`, so that it cannot overflow.
    unit, centre, is_low = 1 / statistics.factors.item(0), scorer.average.centre, scorer.direction == "low"
    mean = statistics.origins.item(0) + (overall.binary - centre if is_low else centre)
    rows = []
    for own in (mean, overall.binary - mean):
        whole = float(round(own * overall.size)) if overall.binary else own * overall.size
        numbers: Sequence[float] = (
            formula.ratio(whole, overall.size)
            if formula.ratio
            else information_numbers(unit, whole, overall.size, limits.two_sided)
        )
        rows.append(terms_row(unit, own, numbers))
    # A share's sum is a whole number, which a ratio's amount is rounded to.
    form = RATIO if formula.form == SUM and overall.binary else formula.form
    ranking = limits._replace(form=form, terms=np.array(rows))
    objective = KernelObjective(
        statistics, ranking, ceiling=1.0 if formula.name == "specificity" else math.inf
    )
    return objective, math.ldexp(1.0, min(-scorer.average.power, 1023))


def _negated(values: RowValues, partition: Partition) -> Floats:
    return -values(partition)
