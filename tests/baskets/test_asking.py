"""Fixed sides, one item's results, the order, and the list that is printed."""

from itertools import combinations

import numpy as np
import pytest
from basket_samples import by_key, planted

from standout import InputError, find_itemsets, find_rules

GROCERIES = "data/baskets/Groceries.tsv.gz"
FILLER = [[f"tea {n % 30}", f"cake {n % 31}"] for n in range(900)]


def asked(rules, lhs=(), rhs=None):
    return {rule: value for rule, value in rules.items() if rule[0] >= set(lhs) and rule[1] in (rhs or rule)}


@pytest.mark.parametrize(
    "options",
    [
        {"min_support": 4},
        {"min_support": 3, "min_confidence": 0.6, "min_length": 3, "max_length": 4},
        {"min_support": 4, "redundant": False},
        {"min_support": 4, "max_length": 3},
        {"variant": "paper", "pi": 0.5},
    ],
)
def test_a_fixed_side_filters_classic_rules_and_those_of_the_paper(options):
    baskets = planted(1)
    every = find_rules(baskets, **options)
    lhs, rhs = max(by_key(every, "count"), key=lambda rule: len(rule[0]))
    first, *others = sorted(lhs)
    for sides in (
        {"lhs": [first]},
        {"lhs": [first, *others[:1]]},
        {"rhs": [rhs, first]},
        {"lhs": [first], "rhs": [rhs]},
    ):
        found = find_rules(baskets, **options, **sides)
        assert len(found) > 0
        for column in ("count", "confidence", "lift"):
            assert by_key(found, column) == asked(by_key(every, column), **sides)


@pytest.mark.parametrize("side", ["lhs", "rhs"])
def test_a_fixed_side_finds_nearly_all_of_the_default_rules_with_the_same_figures(side):
    baskets = planted(2, n_baskets=3000, n_items=200, size=5, bundle=5)
    every = by_key(find_rules(baskets), "confidence")
    n_found = n_there = 0
    for item in {rhs for _, rhs in every}:
        found, there = (
            by_key(find_rules(baskets, **{side: item}), "confidence"),
            asked(every, **{side: [item]}),
        )
        assert found == asked(found, **{side: [item]})
        n_found, n_there = n_found + len(found.items() & there.items()), n_there + len(there)
    assert n_found >= 0.9 * n_there > 50


@pytest.mark.parametrize("sides", [{"lhs": "saffron"}, {"rhs": "saffron"}, {"rhs": "rice"}])
def test_an_item_too_rare_for_the_whole_search_has_its_rule_when_asked_for(sides):
    baskets = np.random.default_rng(0).integers(0, 1000, (20_000, 3)).tolist()
    baskets += [["saffron", "rice"]] * 2 + [["rice", n] for n in range(4)]
    assert len(find_rules(baskets)) == 0
    assert list(by_key(find_rules(baskets, **sides), "count").values()) == [2]


def test_asking_about_an_item_of_noise_seldom_finds_anything():
    baskets = np.random.default_rng(0).integers(0, 60, (3000, 5)).tolist()
    assert (
        sum(len(find_rules(baskets, **{side: item})) > 0 for item in range(60) for side in ("lhs", "rhs"))
        <= 4
    )


def test_a_bestseller_can_be_the_right_side(shared):
    found = by_key(find_rules(shared / GROCERIES, rhs="whole milk"), "confidence")
    assert found[frozenset(["butter"]), "whole milk"] == pytest.approx(0.497, abs=0.001)


def test_a_rule_is_redundant_even_if_the_shorter_one_is_not_listed(shared):
    path = shared / "data/baskets/Epub.tsv.gz"
    shorter = by_key(find_rules(path, min_support=2, max_length=2), "confidence")
    every = by_key(find_rules(path, max_length=3, redundant=True), "confidence")
    wanted = {
        (lhs, rhs)
        for (lhs, rhs), confidence in every.items()
        if len(lhs) == 1 or all(confidence > shorter[frozenset(part), rhs] for part in combinations(lhs, 1))
    }
    assert by_key(find_rules(path, max_length=3), "count").keys() == wanted


def test_a_longer_rule_must_be_more_confident_than_each_shorter_one():
    baskets = [["gin", "ice", "lime"]] * 30 + [["gin", "ice"]] * 20 + FILLER

    def to_lime(**options):
        return sorted(
            sorted(lhs) for lhs, rhs in by_key(find_rules(baskets, **options), "count") if rhs == "lime"
        )

    assert to_lime() == to_lime(rhs="lime") == [["gin"], ["ice"]]
    assert to_lime(redundant=True) == to_lime(min_support=5) == [["gin"], ["gin", "ice"], ["ice"]]
    assert to_lime(lhs="gin") == [["gin"]]
    assert to_lime(lhs=["gin", "ice"]) == [["gin", "ice"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rhs": "te 1"}, "no item 'te 1'. Did you mean 'tea 1'"),
        ({"lhs": []}, "names no item"),
        ({"lhs": ["tea 1", "tea 2"], "max_length": 2}, "max_length=3"),
        ({"groups": True, "min_support": 2}, "Only the adjusted"),
    ],
)
def test_a_question_that_cannot_be_asked_is_named(options, message):
    with pytest.raises(InputError, match=message):
        find_rules(FILLER, **options)


@pytest.mark.parametrize("options", [{}, {"min_support": 2}])
@pytest.mark.parametrize(
    "sides",
    [
        {"lhs": "alone"},
        {"rhs": "alone"},
        {"lhs": ["tea 1", "tea 2"]},
        {"rhs": "tea 1", "max_length": 1, "min_length": 1},
    ],
)
def test_a_question_with_no_answer_gives_no_rules(options, sides):
    found = find_rules([*FILLER, ["alone"]], **options, **sides)
    assert found.to_polars().is_empty()
    assert str(found).startswith("No rules")
    assert found.recommend(["tea 1"]).height == 5


def test_with_item_matches_whole_labels_on_either_side():
    baskets = [["ham", "eggs"]] * 9 + [["hamburger", "bun"]] * 9 + [["ham"]]
    assert len(find_rules(baskets, min_support=2).with_item("ham")) == 2
    assert list(by_key(find_itemsets(baskets, min_support=2).with_item("ham"), "count")) == [{"ham", "eggs"}]
    numbered = find_itemsets([[3, 39], [3, 139]], min_support=1)
    assert [len(numbered.with_item(item)) for item in (39, "39", 3, "ham")] == [1, 1, 2, 0]
    assert find_itemsets(baskets, min_support=2).with_item("Burger").notes[-1].endswith("mean 'hamburger'?")


def test_an_item_without_rules_is_said_to_be_rare():
    found = find_rules([*FILLER, ["saffron", "tea 1"]], lhs="saffron")
    assert found.notes[-1].startswith("The item 'saffron' is in 1 basket.")


def test_the_large_come_first_and_a_pair_is_printed_once_with_both_confidences():
    baskets = [["gin", "tonic"]] * 20 + [["bread", "butter"]] * 60 + [["bread"]] * 40 + FILLER
    rules = find_rules(baskets)
    assert rules.to_polars()["rhs"].to_list() == ["bread", "butter", "tonic", "gin"]
    lines = [line.split() for line in str(rules).splitlines() if "=>" in line]
    assert [line[1:4] + line[6:8] for line in lines] == [
        ["butter", "=>", "bread", "100.0%", "60.0%"],
        ["gin", "=>", "tonic", "100.0%", "100.0%"],
    ]
    assert ">0.9999" not in str(rules)


@pytest.mark.parametrize("find", [find_itemsets, find_rules])
def test_bundles_that_share_a_popular_item_stay_apart(find):
    bundles = [{f"{kind} {n}" for n in range(4)} for kind in ("paint", "party", "picnic")]
    baskets = [[*bundle, "bag"] for bundle, n in zip(bundles, (40, 30, 20), strict=True) for _ in range(n)]
    found = find(baskets + FILLER + [["bag"]] * 100)
    assert [set(items) - {"bag"} for items in found.bundles()["items"]] == bundles
    assert found.bundles(2)["count"].to_list() == [40, 30]
    assert "party 0, party 1" in str(found)
    labels = {
        row["label"]
        for layer in found.plot("network").to_dict()["datasets"].values()
        for row in layer
        if "label" in row
    }
    assert labels == {"bag"}.union(*bundles)
    assert found[:0].bundles().is_empty()
