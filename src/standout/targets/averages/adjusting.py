"""What known drivers predict of the target.

The model errs on the side of detail. What it misses, a proxy of a driver would find and pass off as news;
what it fits by chance costs only a few rows' worth of evidence.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.execution.arrays import Floats, Ints
from standout.patterns.clock import PARTS, part_of
from standout.search.cuts import FEW_VALUES, Ecdf, fine_grid
from standout.stats.additive import Piecewise, scaled, sum_of_squares
from standout.stats.binning import find_bins
from standout.table.column import Column

_ROWS_PER_STRATUM = 20
_MOST_STRATA = 512
_MOST_SMALL_STRATA = 50_000
_PREDICTION_STRATA = 12
_MOST_INTERACTING = 8
_ROUNDING = 3e-7  # Of the target's deviation: what backfitting may leave of a perfect fit.
_FINE_BINS = 16_384
_ROWS_PER_PIECE, _MOST_PIECES = 8, 4096
_SPLIT_CHI2, _SPLIT_ROUNDS = 12.0, 4
_MOST_SWEEPS, _NEWTON_STEPS = 60, 6


def predict(drivers: Sequence[Column], target: Floats, weights: Ints | None) -> tuple[Floats, Ints]:
    """Each row's expected target, and a stratum of rows that it can fairly be compared with.

    Drivers with few combinations give their strata's means. Otherwise the fit is an additive model.
    """
    counts = np.ones(len(target)) if weights is None else weights.astype(np.float64)
    stratum = _crossed(drivers, min(max(int(counts.sum()) // _ROWS_PER_STRATUM, 2), _MOST_STRATA))
    if stratum is not None:
        return (np.bincount(stratum, counts * target) / np.bincount(stratum, counts))[stratum], stratum

    expected = _AdditiveFit(target, counts).of(drivers)
    # The residuals of a level with few rows cancel, so a test must know which rows share one.
    codes = max((driver.values for driver in drivers if driver.coded), key=_count, default=None)
    if codes is not None and counts.sum() / _ROWS_PER_STRATUM < _count(codes) <= _MOST_SMALL_STRATA:
        return expected, np.unique(codes, return_inverse=True)[1]
    return expected, _Ranked(expected.round(12), counts).equal_bins(_PREDICTION_STRATA)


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


class _Ranked:
    """Numbers in `fine` bins, with the missing ones last. `shares` has the rows below each bin's middle."""

    def __init__(self, numbers: Floats, counts: Floats) -> None:
        distribution, self.fine = Ecdf.of(numbers), np.empty(len(numbers), np.int32)
        find_bins(numbers, distribution.values[fine_grid(distribution, _FINE_BINS)], self.fine)
        self.numbers, self.sizes = scaled(numbers), np.bincount(self.fine, counts)
        self.shares = (self.sizes.cumsum() - self.sizes / 2) / self.sizes.sum()
        self._has_missing = distribution.below[-1] < len(numbers)

    def pieces(self, count: int) -> Ints:
        """Each fine bin's piece. Pieces are shorter in the tails, where the numbers lie far apart."""
        return self._numbered(count * (self.shares + np.arccos(1 - 2 * self.shares) / math.pi) / 2)

    def equal_bins(self, count: int) -> Ints:
        """Each row's bin."""
        return self._numbered(count * self.shares).take(self.fine)

    def _numbered(self, places: Floats) -> Ints:
        is_first = np.diff(places.astype(np.int64), prepend=0) > 0
        is_first[-1] |= self._has_missing
        is_first[0] = False
        return is_first.cumsum()


class _AdditiveFit:
    """`left` is what the `terms` so far leave of the target."""

    def __init__(self, target: Floats, counts: Floats) -> None:
        self.target, self.counts, self.size = target, counts, float(counts.sum())
        self.left = target - np.average(target, weights=counts)
        self.terms: list[Piecewise] = []
        self._negligible = _ROUNDING**2 / 100 * sum_of_squares(self.left, counts)

    def of(self, drivers: Sequence[Column]) -> Floats:
        """Levels and curves; then the calendar, a curve of the whole prediction, and pairs of drivers."""
        ranked = [None if each.coded else _Ranked(each.values, self.counts) for each in drivers]
        lines = self._take_out_lines([each.numbers for each in ranked if each])
        strengths = []
        for driver, own in zip(drivers, ranked, strict=True):
            before = self.left.copy()
            self._add(self._curve(own, len(drivers)) if own else Piecewise.of(driver.values + 1, self.counts))
            strengths.append(sum_of_squares(before - self.left + (next(lines) if own else 0), self.counts))
        self._converge()
        for driver in drivers:
            for name in (name for name, part in PARTS.items() if driver.kind in part.kinds):
                self._try(Piecewise.of(part_of(name, driver.values, driver.zone) + 1, self.counts))
        if len(drivers) > 1:
            if ((self.target == 0) | (self.target == 1)).all():
                self._try_log_odds()
            # Effects may multiply.
            self._try(self._curve(_Ranked((self.target - self.left).round(12), self.counts), len(drivers)))
            strongest = np.argsort(strengths, kind="stable")[::-1][:_MOST_INTERACTING].tolist()
            sides = [self._side(drivers[at], ranked[at]) for at in strongest]
            for (bins, numbers), (other_bins, others) in combinations(sides, 2):
                product = numbers * others
                self._try(Piecewise.of(np.zeros_like(bins), self.counts, product))
                self._try(Piecewise.of(bins * (other_bins.max() + 1) + other_bins, self.counts, product))
        self._converge()
        # Terms that add up may predict a share of 120%, and the rows there would all seem low.
        expected = self._possible()
        if len(drivers) > 1:
            self.left = self.target - expected
            self._try(self._curve(_Ranked(expected.round(12), self.counts), len(drivers)))
        return self._possible()

    def _try_log_odds(self) -> None:
        """Fit the same terms as a logistic regression, and keep that if it is closer."""
        share = np.average(self.target, weights=self.counts)
        logits = np.full(len(self.target), math.log(share / (1 - share)))
        for _ in range(_NEWTON_STEPS):
            chances = 0.5 + 0.5 * np.tanh(logits / 2)
            variances = np.maximum(chances * (1 - chances), 0.01 * share * (1 - share))
            terms = [Piecewise.of(each.bins, self.counts * variances, each.offsets) for each in self.terms]
            working = (self.target - chances) / variances
            left = working.copy()
            for term in terms * 2:
                term.take_out(left)
            logits += (working - left).clip(-2, 2)
        left = self.target - 0.5 - 0.5 * np.tanh(logits / 2)
        if sum_of_squares(left, self.counts) < sum_of_squares(self.left, self.counts):
            self.left = left

    def _possible(self) -> Floats:
        return np.asarray((self.target - self.left).clip(self.target.min(), self.target.max()))

    def _take_out_lines(self, numbers: Sequence[Floats]) -> Iterator[Floats]:
        """All at once, which backfitting would take long over if they go together. It gives each line."""
        if not numbers:
            return iter(())
        design = np.array([each - np.average(each, weights=self.counts) for each in numbers])
        weighted = design * self.counts
        slopes = np.linalg.lstsq(weighted @ design.T, weighted @ self.left)[0]
        self.left -= slopes @ design
        return (slope * each for slope, each in zip(slopes, design, strict=True))

    def _curve(self, ranked: _Ranked, curves: int) -> Piecewise:
        """Lines on twice as many pieces as Mallows's Cp asks for, cut again wherever a step is left."""
        noise, scores = self._noise(), {}
        most = min(self.size / _ROWS_PER_PIECE / math.sqrt(curves), 3 * len(ranked.sizes), _MOST_PIECES)
        for count in (3**power for power in range(int(math.log(max(most, 1), 3)) + 1)):
            term = self._lines(ranked, ranked.pieces(count))
            scores[count] = term.take_out(self.left.copy()) - 2 * term.freedom * noise
        count = 2 * max(scores, key=scores.__getitem__)
        pieces = ranked.pieces(max(count, round(self.size ** (1 / 3) / curves)))
        for _ in range(_SPLIT_ROUNDS):
            term, left = self._lines(ranked, pieces), self.left.copy()
            term.take_out(left)
            finer = _split(pieces, ranked, self.counts * left, self.counts * left * left)
            if finer[-1] == pieces[-1]:
                return term
            pieces = finer
        return self._lines(ranked, pieces)

    def _lines(self, ranked: _Ranked, pieces: Ints) -> Piecewise:
        return Piecewise.of(pieces.take(ranked.fine), self.counts, ranked.numbers)

    def _side(self, driver: Column, ranked: _Ranked | None) -> tuple[Ints, Floats]:
        """A driver in a pair: a few bins, and its centred numbers. Many levels are binned by their means."""
        count = int(np.clip(math.sqrt(self.size / 60), 2, 12))
        if ranked:
            return ranked.equal_bins(count), ranked.numbers - np.average(ranked.numbers, weights=self.counts)
        codes = driver.values.astype(np.int64) + 1
        if _count(driver.values) > 3 * count:
            means = np.bincount(codes, self.counts * self.target) / np.bincount(codes, self.counts).clip(1e-9)
            codes = _Ranked(means[codes], self.counts).equal_bins(count)
        return np.unique(codes, return_inverse=True)[1], np.ones(len(codes))

    def _add(self, term: Piecewise) -> None:
        term.take_out(self.left)
        self.terms.append(term)

    def _try(self, term: Piecewise) -> None:
        """Add it if it explains clearly more than chance would."""
        needed = (term.freedom + 3 * math.sqrt(2 * term.freedom) + 3) * self._noise()
        if term.take_out(self.left.copy()) > max(needed, self._negligible):
            self._add(term)

    def _converge(self) -> None:
        for _ in range(_MOST_SWEEPS):
            gone = sum(term.take_out(self.left) for term in self.terms)
            if gone <= max(0.1 * self._noise(), self._negligible):
                break

    def _noise(self) -> float:
        return sum_of_squares(self.left, self.counts) / self.size


def _split(pieces: Ints, ranked: _Ranked, amounts: Floats, squares: Floats) -> Ints:
    """Cut each piece where its residuals, which add up to 0, have a clear step."""
    starts = np.flatnonzero(np.diff(pieces, prepend=-1))
    sums, sizes = np.bincount(ranked.fine, amounts).cumsum(), ranked.sizes.cumsum()
    below = sizes - np.append(0, sizes)[starts][pieces]
    whole = np.maximum(np.add.reduceat(ranked.sizes, starts), 1e-300)[pieces]  # A piece may have no rows.
    variances = np.add.reduceat(np.bincount(ranked.fine, squares), starts)[pieces] / whole
    # With so few rows on one side, a step cannot be told from an outlier.
    is_inner = np.minimum(below, whole - below) >= 3
    spread = variances * below * (1 - below / whole) + 1e-24 * ranked.sizes.sum()
    chi2 = np.where(is_inner, sums * sums / spread, 0)
    is_last = (chi2 > _SPLIT_CHI2) & (chi2 == np.maximum.reduceat(chi2, starts)[pieces])
    return np.asarray(pieces + np.append(0, is_last[:-1]).cumsum())
