"""Tell baskets that were copied, as by a file appended twice, from those that repeat by nature.

A copy is no new evidence, yet it makes two rare items that met once by chance meet twice.
Copying takes no notice of what a basket holds. By nature, the baskets that repeat are the likely
ones and a few bundles.
"""

import math

import numpy as np
from numpy.typing import NDArray

from standout.baskets.lookup import Keys, item_keys
from standout.baskets.projection import ProjectedBaskets, project
from standout.baskets.transactions import Baskets, Codes
from standout.execution.kernel import lean_kernel

# About this many baskets are examined. They are chosen by their keys, so that copies stay together.
_SAMPLE = 20_000
# Were repeats natural, this many different baskets would all occur an even number of times by a
# chance of one in a million.
_FEWEST_DIFFERENT = 20
# A basket is unlikely if independent items would bring it into one log in a hundred.
_UNLIKELY = math.log(100)
_FEWEST_REPEATED = 10
# In the public logs of docs/baskets.md, under 0.7% of the least likely baskets repeat. The census's do
# more often, but its likelier baskets repeat three times as often again.
_LEAST_REPEATED_SHARE = 0.01
_MOST_TIMES = 3
_MANY_COPIES = 1.1


def without_copies(baskets: Baskets) -> ProjectedBaskets | None:
    """The baskets that are independent evidence, or None if all are."""
    keys, rarity = np.empty(len(baskets), np.uint64), np.empty(len(baskets))
    item_rarity = np.log(len(baskets) / np.maximum(baskets.frequency, 1))
    _describe(baskets.starts, baskets.items, item_keys(len(item_rarity)), item_rarity, keys, rarity)
    rarity -= math.log(len(baskets))
    if _hardly_repeat(keys[rarity > _UNLIKELY]):
        return None
    if len(baskets) > 2 * _SAMPLE:
        sample = np.flatnonzero(keys < np.uint64(2**64 * _SAMPLE // len(baskets)))
        first, times = _tally(keys[sample])
        if len(times) >= _FEWEST_DIFFERENT and _originals(times, rarity[sample[first]]) is None:
            return None
    first, times = _tally(keys)
    originals = _originals(times, rarity[first])
    return None if originals is None else project(baskets, np.repeat(first, originals))


def _hardly_repeat(keys: Keys) -> bool:
    """A quick look that settles most logs."""
    keys.sort()
    n_repeats = np.count_nonzero(keys[1:] == keys[:-1])
    return bool(n_repeats < min(max(_FEWEST_REPEATED, _LEAST_REPEATED_SHARE / 2 * len(keys)), len(keys) / 2))


def _originals(times: NDArray[np.int64], rarity: NDArray[np.float64]) -> NDArray[np.int64] | None:
    """How many times each different basket would occur without its copies. None if there are none."""
    if len(times) >= _FEWEST_DIFFERENT and (common := np.gcd.reduce(times)) > 1:
        return np.asarray(times // common)
    copying = _copying(times, rarity)
    if copying is None:
        return None
    mean, most = copying
    # Where copies are few, a likely basket that repeats is more often no copy.
    are_copies = (times <= most) & ((rarity > _UNLIKELY) | (mean > _MANY_COPIES))
    return np.where(are_copies, 1, np.rint(times / mean).astype(np.int64))


def _tally(keys: Keys) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """One place for each different key, and how many times it occurs."""
    order = keys.argsort()
    ordered = keys[order]
    starts = np.flatnonzero(np.append(len(keys) > 0, ordered[1:] != ordered[:-1]))
    return order[starts], np.diff(starts, append=len(keys))


def _copying(times: NDArray[np.int64], rarity: NDArray[np.float64]) -> tuple[float, float] | None:
    """If unlikely baskets repeat because they were copied: the mean and the most times that one occurs."""
    unlikely = rarity > _UNLIKELY
    if np.count_nonzero(unlikely & (times > 1)) < _FEWEST_REPEATED:
        return None
    times = times[unlikely][np.argsort(-rarity[unlikely], kind="stable")][: len(times) // 2]
    fewer, more = sorted(np.count_nonzero(half > 1) for half in np.array_split(times, 2))
    if fewer + more < max(_FEWEST_REPEATED, _LEAST_REPEATED_SHARE * len(times)):
        return None
    if more > 1.5 * fewer + 2.5 * math.sqrt(fewer):
        return None
    usual = int(np.median(times[times > 1]))
    # Where most baskets repeat, the log may just have few different ones.
    do_most_repeat = fewer + more > 0.6 * len(times)
    is_copied = _is_too_even(times, usual) if do_most_repeat else usual <= _MOST_TIMES
    most = _most_copies(times, usual)
    return (float(times[times <= most].mean()), most) if is_copied else None


def _most_copies(times: NDArray[np.int64], usual: int) -> float:
    """Twice the usual number, or more if the numbers tail off slowly. Beyond it, a basket is a bundle."""
    nearer, further = (np.count_nonzero(times == usual + beyond) for beyond in (1, 2))
    if not 3 <= further < 0.8 * nearer:
        return 2 * usual
    return max(2 * usual, usual + 2 + math.log(100 * further) / math.log(nearer / further))


def _is_too_even(times: NDArray[np.int64], usual: int) -> bool:
    """Whether more baskets occur just r times than independent draws could give, for some r.

    Whatever each basket's chance, the numbers n of baskets seen r times have
    n[r]² <= n[r - 1] × n[r + 1] × (r + 1) / r, by the Cauchy-Schwarz inequality.
    """
    # The root of a count has a standard error of a half.
    roots = np.sqrt(np.bincount(times[times <= 2 * usual + 1], minlength=2 * usual + 2))
    r = np.arange(2, 2 * usual + 1)
    bound = (roots[r - 1] + 1.25) * (roots[r + 1] + 1.25) * np.sqrt((r + 1) / r)
    return bool((np.maximum(roots[r] - 1.25, 0) ** 2 > bound).any())


@lean_kernel
def _describe(
    starts: Codes,
    items: Codes,
    of_item: Keys,
    item_rarity: NDArray[np.float64],
    keys: Keys,
    rarity: NDArray[np.float64],
) -> None:
    """Each basket's key, and minus the logarithm of the chance that independent items bring it about."""
    for basket in range(len(keys)):
        key, total = np.uint64(0), 0.0
        for position in range(starts[basket], starts[basket + 1]):
            key += of_item[items[position]]
            total += item_rarity[items[position]]
        keys[basket], rarity[basket] = key, total
