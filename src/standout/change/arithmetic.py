"""Divide a change exactly: change = everywhere + the impacts, and impact = mix + rate.

Everything here is a function of sums, so it does not matter where the rows are. docs/change.md has the
formulas.
"""

from typing import NamedTuple

import numpy as np

from standout.execution.arrays import Floats


class Division(NamedTuple):
    """`mix` and `rate` have an entry for each segment."""

    everywhere: float
    mix: Floats
    rate: Floats


@np.errstate(all="ignore")
def divide_mean(exposure: Floats, amount: Floats) -> Division:
    """The sums are [side, segment], and the last segment is the rest."""
    shares = (exposure / exposure.sum(axis=1, keepdims=True))[:, :-1]
    means = amount / exposure
    gaps = means[:, :-1] - means[:, -1:]
    # A segment that one side lacks takes the other side's gap there, which makes its impact all mix.
    gaps = np.nan_to_num(np.where(shares > 0, gaps, gaps[::-1]), posinf=0, neginf=0)
    # A ratio's numerator can have amounts where its denominator has none. They are a change of rate.
    unexposed = np.where(shares > 0, 0, amount[:, :-1]) / exposure.sum(axis=1, keepdims=True)
    return Division(
        float(means[1, -1] - means[0, -1]),
        (shares[1] - shares[0]) * gaps[0],
        shares[1] * (gaps[1] - gaps[0]) + unexposed[1] - unexposed[0],
    )


@np.errstate(all="ignore")
def divide_total(exposure: Floats, amount: Floats, has_both_signs: bool) -> Division:
    """As `divide_mean`. The rest's trend is its growth in rows, and a ratio or a shift of its mean."""
    growth = exposure[1, -1] / exposure[0, -1]
    means = amount / exposure
    if has_both_signs or not amount[0, -1]:
        expected_means = means[0] + (means[1, -1] - means[0, -1])
    else:
        expected_means = means[0] * (means[1, -1] / means[0, -1])
    expected_means = np.where(exposure[0] > 0, expected_means, np.where(exposure[1] > 0, means[1], 0))
    mix = ((exposure[1] - growth * exposure[0]) * expected_means)[:-1]
    rate = np.where(exposure[1] > 0, exposure[1] * (means[1] - expected_means), 0)[:-1]
    return Division(float(amount[1].sum() - amount[0].sum() - mix.sum() - rate.sum()), mix, rate)
