"""Whether rows that belong together have like scores. A few odd units or days are not enough for that."""

import math

import numpy as np

from standout.execution.arrays import Floats, Ints, dot
from standout.stats.calibration import ALIKE_IN_TIME_Z, ALIKE_IN_UNITS_Z, LEAST_INFLATION

_CLIP = 6.25  # Of a squared deviate.
_ODD_UNITS = 2
_FEWEST_BLOCKS = 12
_BLOCKS_FOR_STEPS = 48
_PULLED_IN = 0.02
_SAMPLED = 2000


def standardised(scores: Floats) -> Floats:
    """With the tails pulled in unless they are all that varies, and then mean 0 and variance 1."""
    some = np.sort(scores[:: len(scores) // _SAMPLED + 1])
    low, high = some[int(_PULLED_IN * len(some))], some[-1 - int(_PULLED_IN * len(some))]
    pulled = (scores.clip(low, high) if low < high else scores) / (max(abs(low), abs(high)) or 1.0)
    pulled -= pulled.mean()
    return np.asarray(pulled / (math.sqrt(dot(pulled, pulled) / len(pulled)) or 1.0))


def is_alike(scores: Floats, units: Ints, counts: Floats | None, known: Ints | None = None) -> bool:
    """Whether two rows of one unit go together, if they are not also in one of the `known` units.

    The scores are `standardised`, and each stands for `counts` rows.
    """
    weights = np.ones(len(scores)) if counts is None else counts
    if counts is not None:
        scores = scores - counts @ scores / counts.sum()
        scores /= math.sqrt(counts @ scores**2 / counts.sum()) or 1.0
    sums, sizes = np.bincount(units, weights * scores), np.bincount(units, weights)
    if known is None:
        own, own_pairs = np.bincount(units, weights * scores**2), sizes
    else:
        keys, cells = np.unique(units * (known.max() + 1) + known, return_inverse=True)
        owners = keys // (known.max() + 1)
        own, own_pairs = (
            np.bincount(owners, np.bincount(cells, each) ** 2) for each in (weights * scores, weights)
        )
    used = sizes**2 > own_pairs
    if not used.any():
        return False
    # How many times the variance of each unit's sum is too large, less 1.
    scale = 1.0 if known is None else max(own.sum() / sizes.sum(), 1.0)
    excess = (sums**2 - own)[used] / sizes[used] / scale
    # Where events are rare, all the evidence lies in some high units, so only the very highest are pulled in.
    excess = np.minimum(excess, max(_CLIP, np.sort(excess)[-_ODD_UNITS - 1 :][0]))
    variance = min(excess @ excess, 2 * (1 - own_pairs[used] / sizes[used] ** 2).sum())
    inflation = 1 + excess @ sizes[used] / sizes.sum()
    return bool(excess.sum() > ALIKE_IN_UNITS_Z * math.sqrt(variance) and inflation > LEAST_INFLATION)


def correlation_within(scores: Floats, units: Ints) -> float:
    """How strongly the `standardised` scores of two rows of one unit go together, each row counting alike."""
    sums, squares, sizes = (np.bincount(units, each) for each in (scores, scores**2, None))
    return float(((sums**2 - squares) / np.maximum(sizes - 1, 1)).sum() / sizes[sizes > 1].sum())


def is_serial(
    scores: Floats, steps: Ints, counts: Floats | None, patterns: Floats, longest: float = math.inf
) -> bool:
    """Whether blocks of up to `longest` steps differ from their neighbours more than rows within a step do.

    Neither a smooth trend nor a single jump does that, and nor do the `patterns`.
    """
    weighted = scores if counts is None else counts * scores
    sums, sizes = (
        np.bincount(steps, weighted).astype(np.float64),
        np.maximum(np.bincount(steps, counts), 1e-9),
    )
    freedom, all_squares = sizes.sum() - len(sizes), dot(weighted, scores)
    noise = (all_squares - sums @ (sums / sizes)) / max(freedom, 1)
    if freedom < _FEWEST_BLOCKS:
        return False
    variance, means = all_squares / sizes.sum(), sums / sizes
    if noise < variance / 2 and np.mean(np.abs(np.diff(means)) < 1e-9) > 0.5:
        return True  # Long runs of one value, as a yes/no target has them, bend too seldom to count below.
    noise = max(noise, 1e-9 * variance)
    sums = np.sqrt(sizes) * without_patterns(sums / np.sqrt(sizes), sizes, patterns)
    fewest = max(_FEWEST_BLOCKS, len(sums) // longest)
    while len(sums) >= fewest and noise > 0:
        # Among few blocks a smooth curve shows in the steps between them, but hardly in the bends.
        filter_ = np.array([1, -1] if len(sums) >= _BLOCKS_FOR_STEPS else [1, -2, 1])
        squares = np.convolve(sums / sizes, filter_, "valid") ** 2 / np.convolve(
            noise / sizes, filter_**2, "valid"
        )
        inflation = np.minimum(squares, _CLIP).sum() / len(squares)
        # Neighbouring squares share blocks, which adds to the variance of their mean.
        error = math.sqrt((2.4 if len(filter_) == 2 else 3.1) / len(squares) + 2 / freedom)
        if 3 * (math.cbrt(inflation) - 1) > ALIKE_IN_TIME_Z * error:
            return bool(inflation > LEAST_INFLATION)
        even = len(sums) // 2 * 2
        sums, sizes = sums[:even:2] + sums[1:even:2], sizes[:even:2] + sizes[1:even:2]
    return False


def without_patterns(scaled: Floats, sizes: Floats, patterns: Floats) -> Floats:
    """Each step's sum over the root of its size, less its best fit by a constant and the patterns."""
    design = np.vstack(
        [np.ones(len(sizes)), patterns / (np.abs(patterns).max(axis=1, keepdims=True) + 1e-300)]
    )
    design *= np.sqrt(sizes)
    return np.asarray(scaled - np.linalg.lstsq(design @ design.T, design @ scaled)[0] @ design)
