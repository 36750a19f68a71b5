"""The formulas of docs/baskets.md, written out with sets and SciPy. Nothing here comes from the package."""

from collections import Counter, defaultdict
from itertools import combinations

from scipy.stats import nbinom


def tail(count, shape, mean):
    return nbinom.sf(count - 1, shape, shape / (shape + mean))


def companions(baskets, itemset):
    return Counter(item for basket in baskets if itemset <= basket for item in basket - itemset)


def select_by_global_model(baskets, level, model, pi):
    for itemset in level:
        counts = companions(baskets, itemset)
        if max(counts.values(), default=0) < 2:
            continue
        mean = model.k * model.a * counts.total()
        for threshold in range(max(counts.values()), 0, -1):
            expected = max(1, model.n - len(itemset)) * tail(threshold, model.k, mean)
            precision = 1 - expected / sum(count >= threshold for count in counts.values())
            if precision < pi:
                break
            yield from ((itemset, item, precision) for item, count in counts.items() if count == threshold)


def spread(counts, expected):
    repeated = [item for item in counts if counts[item] > 1]
    surprise = {item: (counts[item] - expected[item]) ** 2 / expected[item] for item in repeated}
    unusual = sorted((item for item in repeated if surprise[item] > 9), key=surprise.get)[-10:]
    rest = [item for item in expected if item not in unusual]
    pairs = sum(counts[item] * (counts[item] - 1) / expected[item] for item in rest)
    observed = max(1, sum(counts[item] for item in rest))
    return max(0, pairs * sum(expected[item] for item in rest) / observed**2 - 1)


def select_by_own_frequency(baskets, level, model, pi):
    frequency = companions(baskets, frozenset())
    k, scale = (model.k, model.a * frequency.total()) if model else (1, float("inf"))
    tests = []
    for itemset in level:
        counts, others = companions(baskets, itemset), frequency.keys() - itemset
        q = counts.total() / max(1, sum(frequency[item] for item in others))
        extra = (
            spread(counts, {item: q * frequency[item] for item in others}) if len(itemset) > 1 and q else 0
        )
        q = max(q, sum(itemset <= basket for basket in baskets) / len(baskets))
        for item, count in counts.items() if q < 1 else ():
            apart = frequency[item] - count
            mean = q * max((k + apart) / (1 - q + 1 / scale), apart / (1 - q))
            if count > max(1, mean):
                local_scale = mean / (k + apart) + extra * q * frequency[item]
                shape = max(0.1, mean / local_scale)
                tests.append((tail(count, shape, shape * local_scale), itemset, item))
    tests = sorted(
        (test for test in tests if test[0] <= (1 - pi) * min(1, 20 / len(frequency))), key=lambda t: t[0]
    )
    false_share = 1
    for rank, (p, itemset, item) in reversed(list(enumerate(tests, 1))):
        false_share = min(false_share, p * len(level) * (len(frequency) - len(itemset)) / rank)
        if 1 - false_share >= pi:
            yield itemset, item, 1 - false_share


def mine(baskets, model, pi, theta, max_length):
    """The precision of each itemset, and of each rule."""
    baskets = list(map(frozenset, baskets))
    is_adjusted = model is None or model.variant == "adjusted"
    select = select_by_own_frequency if is_adjusted else select_by_global_model
    level = {frozenset([item]): 1 for basket in baskets for item in basket}
    itemsets, rules = dict(level), {}
    for length in range(2, max_length + 1):
        votes = defaultdict(list)
        for itemset, item, precision in select(baskets, level, model, pi):
            rules[itemset, item] = precision
            votes[itemset | {item}].append(precision)
        needed = next(n for n in range(1, length + 1) if n >= theta * length)
        level = {itemset: sorted(cast)[-needed] for itemset, cast in votes.items() if len(cast) >= needed}
        itemsets |= level
    return itemsets, rules


def frequent(baskets, least, max_length):
    sizes = range(1, max_length + 1)
    counts = Counter(
        frozenset(part) for basket in baskets for n in sizes for part in combinations(set(basket), n)
    )
    return {itemset: count for itemset, count in counts.items() if count >= least}
