"""The formulas of docs/baskets.md, written out with sets and SciPy. Nothing here comes from the package."""

import math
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


def p_values(baskets, level, model):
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
    return sorted(tests, key=lambda test: test[0])


def ceiling(baskets, pi):
    return (1 - pi) * min(1, 20 / len(companions(baskets, frozenset())))


def n_tests(baskets, level):
    return sum(len(companions(baskets, frozenset())) - len(itemset) for itemset in list(level)[:1]) * len(
        level
    )


def discoveries(tests, n_tests, pi, n_surer=0):
    false_share = 1
    for rank, (p, *what) in reversed(list(enumerate(tests, 1 + n_surer))):
        false_share = min(false_share, p * n_tests / rank)
        if 1 - false_share >= pi:
            yield *what, 1 - false_share


def select_by_own_frequency(baskets, level, model, pi):
    most = ceiling(baskets, pi)
    tests = [test for test in p_values(baskets, level, model) if test[0] <= most]
    return discoveries(tests, n_tests(baskets, level), pi)


def is_above_chance(baskets, itemset, times=1):
    def share(items):
        return sum(basket >= items for basket in baskets) / len(baskets)

    return share(itemset) > times * math.prod(share({item}) for item in itemset)


def unexplained(baskets, pairs):
    frequency = companions(baskets, frozenset())
    rank = {item: (count, item) for item, count in frequency.items()}
    explaining = []
    for item in frequency:
        counts = companions(baskets, frozenset([item]))
        commoner = [
            other for other in counts if rank[other] > rank[item] and {item, other} in map(set, pairs)
        ]
        strong = [other for other in commoner if is_above_chance(baskets, {item, other}, times=2)]
        explaining += [{item, other} for other in sorted(strong, key=lambda o: (-counts[o], rank[o]))[:8]]
    return [basket.difference(*(pair for pair in explaining if pair <= basket)) for basket in baskets]


def second_look(baskets, pairs, n_surer, model, pi):
    """The votes for further pairs."""
    rest, singles = unexplained(baskets, pairs), {frozenset([item]) for basket in baskets for item in basket}
    if not 0 < sum(map(len, rest)) <= sum(map(len, baskets)) / 2:
        return
    most = ceiling(baskets, pi)
    tests = [
        test
        for test in p_values(rest, singles, model)
        if test[0] <= most and test[1] | {test[2]} not in pairs
    ]
    for itemset, item, precision in discoveries(tests, n_tests(baskets, singles), pi, n_surer):
        if is_above_chance(baskets, itemset | {item}):
            yield itemset, item, precision


def elected(selections, needed):
    votes = defaultdict(list)
    for itemset, item, precision in selections:
        votes[itemset | {item}].append(precision)
    return {itemset: sorted(cast)[-needed] for itemset, cast in votes.items() if len(cast) >= needed}


def unopposed_triples(baskets, pairs, triples, model, pi):
    most = ceiling(baskets, pi)
    votes = defaultdict(list)
    for p, pair, item in p_values(baskets, pairs, model):
        if p <= most and pair | {item} not in triples:
            votes[pair | {item}].append(p)
    tests = [
        (max(cast), triple)
        for triple, cast in votes.items()
        if len(cast) == sum(triple - {item} in pairs for item in triple)
    ]
    tests.sort(key=lambda test: test[0])
    return dict(discoveries(tests, n_tests(baskets, pairs), pi, len(triples)))


def with_subsets(baskets, itemsets):
    for length in range(max(map(len, itemsets)), 2, -1):
        longer = sorted((each for each in itemsets if len(each) == length), key=itemsets.get, reverse=True)
        for itemset in longer:
            for part in (itemset - {item} for item in itemset):
                if part not in itemsets and is_above_chance(baskets, part):
                    itemsets[part] = itemsets[itemset]
    return itemsets


def mine(baskets, model, pi, theta, max_length, for_rules):
    """The precision of each itemset, or of each rule."""
    baskets = list(map(frozenset, baskets))
    is_adjusted = model is None or model.variant == "adjusted"
    select = select_by_own_frequency if is_adjusted else select_by_global_model
    level = {frozenset([item]): 1 for basket in baskets for item in basket}
    itemsets, rules = dict(level), {}
    for length in range(2, max_length + 1):
        selections, shorter = list(select(baskets, level, model, pi)), level
        rules |= {(itemset, item): precision for itemset, item, precision in selections}
        needed = next(n for n in range(1, length + 1) if n >= theta * length)
        level = elected(selections, needed)
        if is_adjusted and length == 2 and 3 * theta <= 2 and not for_rules:
            level |= elected(list(second_look(baskets, level, len(selections), model, pi)), needed)
        if is_adjusted and length == 2 and needed == 1:
            rules = {(pair - {item}, item): precision for pair, precision in level.items() for item in pair}
        if is_adjusted and length == 3 and needed < 3 and not for_rules:
            level |= unopposed_triples(baskets, shorter, level, model, pi)
        itemsets |= level
    return rules if for_rules else with_subsets(baskets, itemsets) if is_adjusted else itemsets


def not_redundant(confidences, baskets):
    def confidence(lhs, rhs):
        holding = [basket for basket in baskets if lhs.issubset(basket)]
        return sum(rhs in basket for basket in holding) / len(holding)

    return {
        (lhs, rhs): own
        for (lhs, rhs), own in confidences.items()
        for parts in [[frozenset(part) for n in range(1, len(lhs)) for part in combinations(lhs, n)]]
        if all(confidence(part, rhs) < own for part in parts)
    }


def frequent(baskets, least, max_length):
    sizes = range(1, max_length + 1)
    counts = Counter(
        frozenset(part) for basket in baskets for n in sizes for part in combinations(set(basket), n)
    )
    return {itemset: count for itemset, count in counts.items() if count >= least}
