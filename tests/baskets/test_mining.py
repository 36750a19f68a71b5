import math
import threading
from collections import Counter
from dataclasses import replace

import basket_oracle as naive
import numba
import numpy as np
import pytest
from basket_samples import by_key, planted
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import nbinom

import standout
from standout import InputError, find_itemsets, find_rules, fit_nb
from standout.baskets import expansion
from standout.baskets.distribution import mass_at, tail_from

# Few items are counted with bitmaps, many by listing them, and long baskets take several copies.
SHAPES = [
    {},
    {"n_items": 8, "size": 4, "n_baskets": 600},
    {"n_items": 400, "size": 1, "n_baskets": 500},
    {"n_items": 60, "size": 18, "n_baskets": 200},
    {"n_items": 90, "bundle": 13},
]


@pytest.mark.parametrize("variant", ["adjusted", "paper", "arulesNBMiner"])
@settings(max_examples=15)
@given(
    seed=st.integers(0, 999),
    shape=st.sampled_from(SHAPES),
    pi=st.sampled_from([0.31, 0.83, 0.99]),
    theta=st.sampled_from([0, 0.5, 0.7, 1]),
)
def test_each_variant_agrees_with_its_formulas(variant, seed, shape, pi, theta):
    baskets, length = planted(seed, **shape), 3 if shape else 4
    # The search does not care how well a model fits, and this one suits every shape.
    model = replace(fit_nb(planted(0), trim=0, variant=variant), n=shape.get("n_items", 30))
    model = replace(model, a=1 / (model.k * model.n))
    itemsets, rules = (naive.mine(baskets, model, pi, theta, length, each) for each in (False, True))
    options = {"pi": pi, "theta": theta, "min_length": 1, "max_length": length}
    assert by_key(find_itemsets(baskets, model, **options), "precision") == pytest.approx(itemsets, abs=1e-9)
    found = find_rules(baskets, model, redundant=True, **options)
    assert by_key(found, "precision") == pytest.approx(rules, abs=1e-9)
    pruned = find_rules(baskets, model, redundant=False, **options)
    assert by_key(pruned, "confidence") == naive.not_redundant(by_key(found, "confidence"), baskets)
    assert len(find_rules(baskets, model, **options)) == len(pruned if variant == "adjusted" else found)


@pytest.mark.parametrize("theta", [0.5, 0.6])
def test_a_weak_pair_of_popular_items_shows_once_their_strong_partners_are_set_aside(theta):
    random = np.random.default_rng(0)
    patterns = [[n, n + 1] for n in range(0, 80, 2)] + [[0, n] for n in range(100, 112)]
    baskets = [[item for n in random.choice(len(patterns), 3) for item in patterns[n]] for _ in range(900)]
    baskets += [random.choice(80, 2).tolist() for _ in range(300)] + [[2, 4]] * 6
    found = find_itemsets(baskets, theta=theta, min_length=1, max_length=2, groups=False)
    expected = naive.mine(baskets, found.model, 0.99, theta, 2, for_rules=False)
    assert by_key(found, "precision") == pytest.approx(expected, abs=1e-9)
    weak = frozenset([2, 4])
    assert by_key(found, "count")[weak] == sum(weak <= set(basket) for basket in baskets)
    assert (frozenset([2]), 4) not in by_key(find_rules(baskets, max_length=2, groups=False), "count")


def test_the_default_finds_a_pair_among_equally_frequent_items_that_no_model_fits():
    baskets = [[first, second] for first in range(12) for second in range(first)] * 3
    baskets += [[first, first + 1] for first in range(0, 12, 2)] * 31
    with pytest.raises(InputError, match="variance"):
        fit_nb(baskets, trim=0)
    found = find_itemsets(baskets, min_length=1)
    assert found.model is None
    assert "No negative binomial fits" in found.notes[0]
    assert by_key(found, "precision") == pytest.approx(naive.mine(baskets, None, 0.99, 0.5, 5, False))
    assert {key for key in by_key(found, "count") if len(key) > 1} == {
        frozenset([n, n + 1]) for n in range(0, 12, 2)
    }


def test_an_item_far_more_popular_than_the_fit_allows_goes_with_nothing():
    random = np.random.default_rng(0)
    one_hot = random.random((20_000, 60)) < [0.7, *np.linspace(0.045, 0.055, 59)]
    assert fit_nb(one_hot).k > 100
    assert len(find_itemsets(one_hot)) == 0


def test_independent_attributes_go_with_nothing_though_their_values_exclude_each_other():
    random = np.random.default_rng(0)
    values = random.choice(3, (50_000, 6), p=[0.7, 0.2, 0.1])
    assert len(find_itemsets((values + 3 * np.arange(6)).tolist())) == 0


@pytest.mark.parametrize(("size", "copies", "longest"), [(12, 30, 5), (60, 2, 2), (60, 30, 2), (200, 5, 2)])
def test_a_long_order_that_is_repeated_does_not_flood_the_default(size, copies, longest):
    found = by_key(find_itemsets(planted(0, 5000) + [list(range(100, 100 + size))] * copies), "count")
    lengths = Counter(len(items) for items in found if min(items) >= 100)
    assert lengths == {length: math.comb(size, length) for length in range(2, longest + 1)}


@settings(max_examples=25)
@given(
    seed=st.integers(0, 999),
    shape=st.sampled_from(SHAPES),
    least=st.integers(1, 30),
    confidence=st.sampled_from([None, 0.5, 1]),
)
def test_classic_mining_agrees_with_enumeration(seed, shape, least, confidence):
    baskets, length = planted(seed, **shape), 3 if shape else 6
    least = max(least, 15) if shape.get("size") == 18 else least
    counts = naive.frequent(baskets, least, length)
    assert (
        by_key(find_itemsets(baskets, min_support=least, min_length=1, max_length=length), "count") == counts
    )
    rules = {
        (s - {item}, item): n / counts[s - {item}] for s, n in counts.items() if len(s) > 1 for item in s
    }
    found = find_rules(baskets, min_support=least, max_length=length, min_confidence=confidence)
    assert by_key(found, "confidence") == {
        rule: share for rule, share in rules.items() if share >= (confidence or 0)
    }


@pytest.mark.parametrize("options", [{}, {"variant": "paper", "pi": 0.5}, {"min_support": 5}])
def test_the_figures_can_be_recomputed_and_come_in_order(options):
    baskets = [set(basket) for basket in planted(1)]

    def share(*items):
        return sum(basket.issuperset(items) for basket in baskets) / len(baskets)

    itemsets, rules = (find(baskets, **options).to_polars() for find in (find_itemsets, find_rules))
    for row in itemsets.to_dicts():
        assert row["items"] == sorted(row["items"])
        assert row["count"] / len(baskets) == row["support"] == share(*row["items"])
        assert row["lift"] == pytest.approx(row["support"] / math.prod(map(share, row["items"])))
    for row in rules.to_dicts():
        assert row["support"] == share(*row["lhs"], row["rhs"])
        assert row["confidence"] == pytest.approx(row["support"] / share(*row["lhs"]))
        assert row["lift"] == pytest.approx(row["confidence"] / share(row["rhs"]))
    for table in (itemsets, rules):
        assert table.height > 5
        assert not options or table["count" if "min_support" in options else "precision"].is_sorted(
            descending=True
        )


def test_lengths_and_confidence_only_filter():
    baskets = planted(1)
    rules = by_key(find_rules(baskets), "confidence")
    kept = {rule: share for rule, share in rules.items() if len(rule[0]) == 2 and share >= 0.8}
    assert 0 < len(kept) < len(rules)
    assert by_key(find_rules(baskets, min_length=3, max_length=3, min_confidence=0.8), "confidence") == kept
    assert len(find_rules(baskets, min_length=1, max_length=1).to_polars()) == 0
    assert len(find_itemsets(baskets, min_length=9, max_length=9).to_polars()) == 0


def test_a_share_as_min_support_is_not_lost_to_rounding():
    baskets = [["a", "b"]] * 7 + [["c"]] * 93
    assert [len(find_itemsets(baskets, min_support=each)) for each in (0.07, 0.071, 7, 8, 1, 1.0)] == [
        1,
        0,
        1,
        0,
        1,
        0,
    ]


@pytest.mark.parametrize("options", [{}, {"variant": "paper", "pi": 0.7}, {"min_support": 8}])
def test_threads_shares_and_the_order_of_rows_change_nothing(options, monkeypatch):
    baskets = planted(2, n_baskets=3000, n_items=200, size=8, bundle=6)
    alone = find_rules(baskets, threads=1, **options).to_polars()
    monkeypatch.setattr(expansion, "_WORK_PER_SHARE", 500)
    assert alone.height > 50
    assert find_rules(baskets, threads=5, **options).to_polars().equals(alone)
    reordered = find_rules([basket[::-1] for basket in baskets[::-1]], **options)
    assert by_key(reordered, "precision") == pytest.approx(
        by_key(find_rules(baskets, **options), "precision")
    )


@numba.njit
def tail(count, shape, odds):
    return tail_from(count, shape, odds, mass_at(count, shape, odds))


@pytest.mark.parametrize("shape", [0.01, 0.5, 1, 7.3, 900, 1e5])
@pytest.mark.parametrize("mean", [0.001, 0.7, 30, 5000])
def test_tails_are_exact_far_out_and_near_zero(shape, mean):
    for count in (1, 2, 24, 25, 60, 4900, 5400):
        exact = nbinom.sf(count - 1, shape, shape / (shape + mean))
        assert tail(count, float(shape), mean / shape) == pytest.approx(exact, rel=1e-6, abs=1e-250)


def test_a_result_past_the_limit_stops_with_advice(monkeypatch):
    monkeypatch.setattr(expansion, "MAX_ASSOCIATIONS", 5000)
    baskets = [range(40)] * 2
    with pytest.raises(InputError, match=r"limit of 5,000 .* max_length=2 or a higher min_support"):
        find_itemsets(baskets, min_support=2)
    with pytest.raises(InputError, match="max_length=3"):
        find_rules([range(16)] * 2, min_support=2, max_length=4)
    assert len(find_itemsets(baskets, min_support=2, max_length=2)) == 780


def test_an_interrupt_stops_the_threads():
    def interrupt(stage, done):
        raise KeyboardInterrupt

    # Left alone, this would count ten billion pairs.
    baskets = standout.read_baskets([range(100_000), [0, 1]])
    with pytest.raises(KeyboardInterrupt):
        find_itemsets(baskets, progress=interrupt)
    for thread in threading.enumerate():
        if thread.name.startswith("standout"):
            thread.join(2)
            assert not thread.is_alive()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"pi": pi}, "pi is a predicted precision") for pi in (0, 1, 99, "high", math.nan)),
        *(({"theta": theta}, "theta is a share") for theta in (-0.1, 1.5, None)),
        *(({"trim": trim}, "trim is the share") for trim in (-0.1, 1, "best", math.nan)),
        *(({"min_support": least}, "min_support is a share") for least in (0, -3, 2.5, True)),
        ({"min_confidence": 50}, "min_confidence is a share"),
        ({"max_length": 0}, "max_length must be a whole number"),
        ({"min_length": 6}, "below min_length"),
        ({"variant": "papr"}, "Did you mean 'paper'"),
        ({"min_support": 5, "pi": 0.9}, "without a model"),
        ({"model": 0.9}, "must come from fit_nb"),
        ({"model": fit_nb(planted(1)), "variant": "paper"}, "its own trim and variant"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        find_rules(planted(1), **options)


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.integers(2, 7), max_size=6), max_size=12),
    st.sampled_from(["adjusted", "paper", "arulesNBMiner"]),
)
def test_tiny_inputs_are_mined_or_refused(baskets, variant):
    try:
        found = find_itemsets(baskets, variant=variant, pi=0.2)
    except InputError:
        assert variant != "adjusted" or len({item for basket in baskets for item in basket}) < 2
    else:
        assert by_key(found, "count").items() <= naive.frequent(baskets, 1, 5).items()
