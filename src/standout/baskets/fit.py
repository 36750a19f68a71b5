"""Fit the negative binomial model of item frequencies (Hahsler 2006), and test how well it fits."""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from standout.baskets.distribution import quantiles, shares_above
from standout.errors import InputError, Message, Setting
from standout.stats.distributions import chi2_tail

Variant = Literal["adjusted", "paper", "arulesNBMiner"]

AUTO_TRIMS = (0.0, 0.005, *(percent / 100 for percent in range(1, 21)))
_SETTLED = 1e-4
_MAX_ROUNDS = 10_000
# The fit has run away once it supposes this many unseen items for each one that it has seen.
_RUNAWAY = 10
_ELSE = Message(
    "or mine without a model: the default search needs none, and nor does ", Setting("min_support"), "."
)


class NoFitError(InputError):
    """The options are sound, but no negative binomial describes these frequencies."""


@dataclass(frozen=True)
class Round:
    """The estimates after one round of EM."""

    zero_class: int
    k: float
    mean: float


@dataclass(frozen=True, kw_only=True, repr=False)
class NBFit:
    """A negative binomial with shape `k` and scale `a` × `incidences`, over `n` items, seen or not.

    `frequencies` has each frequency that occurs, with its number of items, the `trimmed` ones included.
    The test's figures are None where too few distinct frequencies leave it no degree of freedom.
    """

    variant: Variant
    k: float
    a: float
    n: int
    mean: float
    trim: float
    trimmed: int
    chi2: float | None
    df: int
    p_value: float | None
    transactions: int
    incidences: int
    rounds: tuple[Round, ...]
    frequencies: tuple[tuple[int, int], ...]

    def __post_init__(self) -> None:
        if not (0 < self.k < math.inf and 0 < self.a < math.inf and min(self.n, self.incidences) > 0):
            raise InputError("k, a, n and incidences must all be above 0.")
        if not (
            self.frequencies and 0 < min(self.frequencies)[0] <= max(self.frequencies)[0] <= self.transactions
        ):
            raise InputError("frequencies must lie between 1 and the number of transactions.")

    @property
    def iterations(self) -> int:
        return len(self.rounds)

    @property
    def observed(self) -> NDArray[np.int64]:
        """The number of items with frequency 0, 1, 2 and so on. The first is the estimated zero class."""
        frequency, n_items = np.array(self.frequencies).T
        observed = np.bincount(frequency, n_items).astype(np.int64)
        observed[0] = self.n - n_items.sum() + (0 if self.variant == "arulesNBMiner" else self.trimmed)
        return observed

    @property
    def expected(self) -> NDArray[np.float64]:
        """The model's counterpart of `observed`. The arulesNBMiner variant gives probabilities."""
        mass = np.exp(_log_masses(len(self.observed), self.k, self.a * self.incidences))
        return mass if self.variant == "arulesNBMiner" else self.n * mass

    def above(self, frequency: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """How many items are more frequent than each given frequency: in the data, and by the model."""
        seen, n_items = np.array(self.frequencies).T
        in_data = n_items.sum() - np.append(0, n_items.cumsum())[np.searchsorted(seen, frequency, "right")]
        return in_data, self.n * shares_above(frequency, self.k, self.a * self.incidences)

    @classmethod
    def estimate(
        cls, frequency: NDArray[np.int64], transactions: int, trim: float, bins: int, variant: Variant
    ) -> Self:
        seen = np.sort(frequency[frequency > 0])
        to_trim = math.ceil(trim * len(seen))
        # Items that tie with a trimmed one go too.
        kept = seen[seen < seen[-to_trim]] if to_trim else seen
        if len(kept) < 2:
            cause = "the items are about equally frequent" if seen[1] == seen[-1] else "it is too high"
            raise NoFitError(
                Setting("trim", trim),
                f" leaves {len(kept)} of {len(seen):,} items to fit, because {cause}. Try a lower trim, ",
                _ELSE,
            )
        as_package = variant == "arulesNBMiner"
        rounds = _zero_class_rounds(kept, trim, as_package)
        last = rounds[-1]
        k, mean, incidences = last.k, last.mean, int(seen.sum())
        scale = mean * k if as_package else mean / k
        chi2, df = _package_test(seen, k, scale, bins) if as_package else _binned_test(kept, last, bins)
        return cls(
            variant=variant,
            k=k,
            a=scale / incidences,
            n=len(kept) + last.zero_class,
            mean=mean,
            trim=trim,
            trimmed=len(seen) - len(kept),
            chi2=chi2 if df else None,
            df=df,
            p_value=chi2_tail(chi2, df) if df else None,
            transactions=transactions,
            incidences=incidences,
            rounds=tuple(rounds[1:]),
            frequencies=tuple(
                zip(*(each.tolist() for each in np.unique(seen, return_counts=True)), strict=True)
            ),
        )

    @classmethod
    def best(cls, frequency: NDArray[np.int64], transactions: int, bins: int, variant: Variant) -> Self:
        """The fit with the highest p-value among AUTO_TRIMS. Of equals, the one that trims least."""
        fits, failures = [], []
        for trim in AUTO_TRIMS:
            try:
                fits.append(cls.estimate(frequency, transactions, trim, bins, variant))
            except NoFitError as failure:
                failures.append(failure)
        if not fits:
            raise NoFitError(f"No trim up to {AUTO_TRIMS[-1]} gives a fit. {failures[0]}")
        # The statistic decides between p-values that have underflowed to 0.
        return min(fits, key=lambda fit: (-(fit.p_value or 0), math.inf if fit.chi2 is None else fit.chi2))


def _zero_class_rounds(kept: NDArray[np.int64], trim: float, as_package: bool) -> list[Round]:
    """The starting estimates and those of each round, all by the method of moments."""
    total, centre = float(kept.sum()), float(kept.mean())
    squares = float(np.square(kept - centre).sum())

    def moments(zeros: int) -> Round:
        mean = total / (len(kept) + zeros)
        variance = (squares + len(kept) * (centre - mean) ** 2 + zeros * mean**2) / (len(kept) + zeros - 1)
        if variance <= mean:
            raise NoFitError(
                f"The variance of the item frequencies ({variance:.4g}) is not above their mean "
                f"({mean:.4g}), as a negative binomial needs. "
                f"Try {'a lower trim' if trim else 'more data'}, {_ELSE}"
            )
        return Round(zeros, mean**2 / (variance - mean), mean)

    # The package compares its start with k = 0, and so skips the rounds that would show a runaway.
    rounds, previous_k = [moments(int((kept == 1).sum()))], 0.0 if as_package else math.inf
    while abs(rounds[-1].k - previous_k) > _SETTLED and len(rounds) <= _MAX_ROUNDS:
        previous_k = rounds[-1].k
        unseen = (1 + rounds[-1].mean / previous_k) ** -previous_k
        rounds.append(moments(round(len(kept) / (1 - unseen) * unseen)))
    if len(rounds) > _MAX_ROUNDS or (rounds[-1].zero_class > _RUNAWAY * len(kept) and not as_package):
        raise NoFitError(
            f"The zero class runs away: the fit supposes {rounds[-1].zero_class:,} unseen items beside "
            f"{len(kept):,} seen ones, because a few items are far more frequent than the rest. "
            f"Try a trim above {trim:g} or ",
            Setting("trim", "auto"),
            ", ",
            _ELSE,
        )
    return rounds


def _binned_test(kept: NDArray[np.int64], fit: Round, bins: int) -> tuple[float, int]:
    """X² over bins of about equal probability, and its degrees of freedom, less two for k and a."""
    k, scale, n = fit.k, fit.mean / fit.k, len(kept) + fit.zero_class
    bins = min(bins, n)
    edges = np.unique(quantiles(np.arange(1, bins) / bins, k, scale))
    expected = n * -np.diff([1, *shares_above(edges, k, scale), 0])
    observed = np.diff([0, *(fit.zero_class + np.searchsorted(kept, edges, "right")), n])
    return float(((observed - expected) ** 2 / expected).sum()), max(0, len(observed) - 3)


def _package_test(seen: NDArray[np.int64], k: float, scale: float, bins: int) -> tuple[float, int]:
    """arulesNBMiner's X², which looks at the single frequencies from 1 to `bins` and no others."""
    observed = np.bincount(seen[seen <= bins], minlength=min(bins, seen[-1]) + 1)[1:]
    log_mass = _log_masses(len(observed) + 1, k, scale)[1:]
    mass = np.exp(log_mass - log_mass.max())
    expected = observed.sum() * mass / mass.sum()
    if not expected.all():
        return 0.0, 0
    return float(((observed - expected) ** 2 / expected).sum()), len(observed) - 1


def _log_masses(count: int, k: float, scale: float) -> NDArray[np.float64]:
    """Those of the frequencies below `count`."""
    below = np.arange(count - 1)
    ratios = np.log((k + below) / (below + 1)) - math.log1p(1 / scale)
    return np.asarray(np.append(0.0, ratios.cumsum()) - k * math.log1p(scale))
