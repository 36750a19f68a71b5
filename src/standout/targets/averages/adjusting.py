"""What known drivers predict of the target."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.search.cuts import FEW_VALUES, Ecdf
from standout.table.column import Column

_ROWS_PER_STRATUM = 20
_MOST_STRATA = 512
_MOST_SMALL_STRATA = 50_000
_PREDICTION_STRATA = 12
_MOST_INTERACTING = 8
_ROUNDING = 3e-7  # Of the target's deviation: what the ridge and the solver may leave of a perfect fit.


def predict(drivers: Sequence[Column], target: Floats, weights: Ints | None) -> tuple[Floats, Ints]:
    """Each row's expected target, and a stratum of rows that it can fairly be compared with.

    Drivers with few combinations give their strata' means. Otherwise the fit is an additive model of levels
    and linear splines, refitted with a spline of its own prediction and the products of its terms.
    """
    counts = np.ones(len(target)) if weights is None else weights.astype(np.float64)
    stratum = _crossed(drivers, min(max(int(counts.sum()) // _ROWS_PER_STRATUM, 2), _MOST_STRATA))
    if stratum is not None:
        return (np.bincount(stratum, counts * target) / np.bincount(stratum, counts))[stratum], stratum

    from scipy import sparse

    bases = [_basis(driver.values, driver.coded, weights) for driver in drivers]
    terms = _fit(bases, target, counts)
    if len(drivers) > 1:
        terms = sorted(
            (term - np.average(term, weights=counts) for term in terms), key=lambda term: -(counts @ term**2)
        )
        products = np.column_stack([one * other for one, other in combinations(terms[:_MOST_INTERACTING], 2)])
        terms = _fit(
            [*bases, _basis(np.sum(terms, axis=0), False, weights), sparse.csr_array(products)],
            target,
            counts,
        )
    expected = np.sum(terms, axis=0)
    # The residuals of a level with few rows cancel, so a test must know which rows share one.
    codes = max((driver.values for driver in drivers if driver.coded), key=_count, default=None)
    if codes is not None and counts.sum() / _ROWS_PER_STRATUM < _count(codes) <= _MOST_SMALL_STRATA:
        return expected, np.unique(codes, return_inverse=True)[1]
    return expected, _knots(expected, weights, _PREDICTION_STRATA)[1:-1].searchsorted(expected, "right")


def is_perfect(expected: Floats, target: Floats) -> bool:
    return bool((target - expected).std() <= _ROUNDING * target.std())


def _count(codes: NDArray[Any]) -> int:
    return int(np.count_nonzero(np.bincount(codes + 1)))


def _crossed(drivers: Sequence[Column], most: int) -> Ints | None:
    stratum = np.zeros(len(drivers[0].values), np.int64)
    for driver in drivers:
        values, codes = np.unique(driver.values, return_inverse=True)
        strata, stratum = np.unique(stratum * len(values) + codes, return_inverse=True)
        if len(strata) > most or (not driver.coded and len(values) > FEW_VALUES):
            return None
    return stratum


def _knots(values: Floats, weights: Ints | None, pieces: int) -> Floats:
    distribution = Ecdf.of(np.where(np.isfinite(values), values, np.nan), weights)
    if len(distribution.values) <= pieces:
        return distribution.values
    inner = distribution.cuts_at(np.linspace(0, distribution.below[-1], pieces + 1))
    return np.unique(distribution.values[[0, *inner, -1]])


def _basis(values: NDArray[Any], coded: bool, weights: Ints | None) -> Any:
    """A column for each level, or a hat at each knot; and a first one for missing cells."""
    from scipy import sparse

    rows = np.arange(len(values))
    if coded:
        return sparse.csr_array((np.ones(len(values)), (rows, values + 1)))
    size = len(values) if weights is None else weights.sum()
    knots = _knots(values, weights, int(np.clip(size ** (1 / 3) / 1.5, 3, 60)))
    place = np.interp(values, knots, np.arange(1, len(knots) + 1)) if len(knots) else np.zeros(len(values))
    onward, below = np.modf(np.where(np.isnan(values), 0, place))
    return sparse.csr_array(
        (np.append(1 - onward, onward), (np.tile(rows, 2), np.append(below, below + 1).astype(np.intp)))
    )


def _fit(bases: Sequence[Any], target: Floats, counts: Floats) -> list[Floats]:
    """Least squares on all the bases together. Returns each one's part of the prediction."""
    from scipy import sparse
    from scipy.sparse.linalg import cg

    design = sparse.hstack(bases, "csr")
    gram = design.T @ (design * counts[:, None])
    diagonal = np.where(gram.diagonal() > 0, gram.diagonal(), 1.0)
    # Every basis holds the constant, so the equations need a little ridge.
    gram = gram + sparse.diags_array(1e-9 * diagonal)
    solution, _ = cg(
        gram, design.T @ (counts * target), rtol=1e-10, maxiter=2000, M=sparse.diags_array(1 / diagonal)
    )
    parts = np.split(solution, np.cumsum([basis.shape[1] for basis in bases])[:-1])
    return [basis @ part for basis, part in zip(bases, parts, strict=True)]
