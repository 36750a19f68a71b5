"""The purchases that no known pair accounts for.

Flour that is bought with baking powder also meets the rest of that basket, by chance. Such meetings
drown flour's weaker partners, which show once the purchases with a known reason are set aside.
"""

import numpy as np
from numpy.typing import NDArray

from standout.baskets.expansion import ItemsetLevel
from standout.baskets.transactions import CODE, Baskets, Codes
from standout.execution.kernel import lean_kernel

# At this lift, half of a pair's meetings are beyond chance.
_STRONG_LIFT = 2
# Unless this share of the purchases is set aside, the rest shows little that the whole did not.
_LEAST_EXPLAINED = 0.5
# Each item is looked up with this many of its commoner partners. A fixed number needs no branch.
_PARTNERS = 8


def unexplained(baskets: Baskets, pairs: ItemsetLevel) -> Baskets | None:
    """The baskets less each item that is there with a strong partner, or None if that changes too little.

    The items keep their numbers, which then no longer follow their frequencies.
    """
    frequency, (rarer, commoner) = baskets.frequency, pairs.itemsets.T
    chance = frequency.take(rarer) * (frequency.take(commoner) / len(baskets))
    strong = pairs.where(pairs.support > _STRONG_LIFT * chance)
    if 2 * int(strong.support.sum()) < _LEAST_EXPLAINED * len(baskets.items):
        return None
    starts, items = np.zeros_like(baskets.starts), np.empty_like(baskets.items)
    partners, flags = _partners(strong, len(frequency)), np.zeros((2, len(frequency) + 1), np.uint8)
    _keep_unexplained((baskets.starts, baskets.items), partners, flags, (starts, items))
    if not 0 < starts[-1] <= (1 - _LEAST_EXPLAINED) * len(items):
        return None
    items = items[: starts[-1]]
    return Baskets(starts, items, np.bincount(items, minlength=len(frequency)), baskets.labels)


def _partners(pairs: ItemsetLevel, n_items: int) -> Codes:
    """For each item, the commoner ones that it is most often with. `n_items` stands for none."""
    order = (pairs.itemsets[:, 0].astype(np.int64) << 32 | ~pairs.support).argsort(kind="stable")
    rarer, commoner = pairs.itemsets.take(order, axis=0).T
    rank = np.arange(len(rarer)) - rarer.searchsorted(rarer)
    partners = np.full((n_items, _PARTNERS + 1), n_items, CODE)
    partners[rarer, np.minimum(rank, _PARTNERS)] = commoner
    return partners


@lean_kernel
def _keep_unexplained(
    whole: tuple[Codes, Codes], partners: Codes, flags: NDArray[np.uint8], rest: tuple[Codes, Codes]
) -> None:
    (starts, items), (rest_starts, rest_items) = whole, rest
    is_held, is_explained, n_kept = flags[0], flags[1], np.uint64(0)
    for basket in range(len(starts) - 1):
        held = items[starts[basket] : starts[basket + 1]]
        # The commonest come first, so an item's commoner partners are flagged before its turn.
        for item in held:
            has_partner = np.uint8(0)
            for place in range(_PARTNERS):
                partner = partners[item, place]
                has_partner |= is_held[partner]
                is_explained[partner] = 1
            is_held[item], is_explained[item] = 1, has_partner
        for item in held:
            rest_items[n_kept], is_held[item] = item, 0
            n_kept += np.uint64(is_explained[item] == 0)
        rest_starts[basket + 1] = n_kept
