"""Parity with arulesNBMiner, and what the default finds in real, generated and shuffled baskets."""

import gzip
import hashlib
import json
from itertools import combinations

import numpy as np
import pytest
from basket_samples import by_key, contents, lines, public
from scipy.sparse import coo_array

from standout import InputError, find_itemsets, find_rules, fit_nb, read_baskets

DATA_SETS = ["Groceries", "Epub", "Agrawal.db", "T10I4D100K", "BMS-WebView-1", "retail", "Adult"]


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads(gzip.decompress((shared / "reference/nbminer.json.gz").read_bytes()))


def test_the_published_epub_printout(shared):
    model = fit_nb(shared / "data/baskets/Epub.tsv.gz", trim=0.04, variant="arulesNBMiner")
    assert (model.trimmed, [each.zero_class for each in model.rounds], model.df) == (38, [42, 41, 41], 9)
    for figure in ("k = 1.035593,", "a = 0.0008168539,", "n = 939,", "X² = 6.598895 ", "p = 0.6788001"):
        assert figure in str(model)


@pytest.mark.parametrize("number", range(26))
def test_the_packages_fits(shared, reference, number):
    fit = reference["fits"][number]
    for test in fit["chisq"]:
        model = fit_nb(
            public(shared, fit["data"]), trim=fit["trim"], bins=test["bins"], variant="arulesNBMiner"
        )
        if test["p_value"] is None:
            assert model.p_value is None
        else:
            assert (model.chi2, model.df, model.p_value) == pytest.approx(
                (test["statistic"], test["df"], test["p_value"])
            )
    assert (model.trimmed, model.n, [each.zero_class for each in model.rounds]) == (
        fit["trimmed"],
        fit["n"],
        fit["zero_class"],
    )
    assert (model.k, model.mean, model.a) == pytest.approx((fit["k"], fit["m"], fit["a"]), rel=1e-10, abs=0)
    assert model.observed[:11].tolist() == fit["obs_head"]
    assert model.expected[:11] == pytest.approx(fit["exp_head"], rel=1e-8, abs=0)


@pytest.mark.parametrize("number", range(12))
def test_the_packages_itemsets_and_rules(shared, reference, number):
    run = reference["runs"][number]
    found = (find_rules if run["rules"] else find_itemsets)(
        public(shared, run["data"]),
        variant="paper" if run["scale"] == "paper" else "arulesNBMiner",
        min_length=run["minlen"],
        max_length=run["maxlen"],
        **{name: run[name] for name in ("trim", "pi", "theta")},
    )
    precision = {
        " ".join(map(str, [*row["lhs"], "=>", row["rhs"]] if run["rules"] else row["items"])): row[
            "precision"
        ]
        for row in found.to_polars().to_dicts()
    }
    assert (
        hashlib.sha256("".join(f"{key}\n" for key in sorted(precision)).encode()).hexdigest() == run["sha256"]
    )
    assert run["pi"] <= min(precision.values()) <= max(precision.values()) <= 1
    if run["rules"]:
        listed = dict(run.get("results") or run["sample_every_25th"])
        assert {key: precision[key] for key in listed} == pytest.approx(listed, abs=1e-9)


def test_the_default_recovers_agrawals_patterns(shared):
    patterns = lines(shared, "Agrawal.pat")
    true = {
        frozenset(part) for pattern in patterns for n in range(2, 12) for part in combinations(pattern, n)
    }
    found = by_key(find_itemsets(shared / "data/baskets/Agrawal.db.tsv.gz"), "count").keys()
    assert len(found & true) >= max(0.99 * len(found), 0.8 * len(true))


def test_the_default_finds_sensible_groceries(shared):
    found = by_key(find_itemsets(shared / "data/baskets/Groceries.tsv.gz"), "count")
    assert len(found) >= 90
    assert {"flour", "baking powder"} in list(found)


@pytest.mark.parametrize("name", DATA_SETS)
def test_the_default_finds_much_in_real_data_and_next_to_nothing_in_shuffles(shared, name):
    baskets, random = public(shared, name), np.random.default_rng(0)
    found = find_itemsets(baskets)
    assert 90 <= len(found) <= 60_000
    assert not found.notes
    item = np.repeat(np.arange(len(baskets.frequency)), baskets.frequency)
    dealt_afresh = np.concatenate([random.choice(len(baskets), n, replace=False) for n in baskets.frequency])
    same_sizes = random.permutation(np.repeat(np.arange(len(baskets)), np.diff(baskets.starts)))
    for transaction in (dealt_afresh, same_sizes):
        assert len(find_itemsets(coo_array((np.ones(len(item)), (transaction, item))))) <= 5


@pytest.mark.parametrize("name", DATA_SETS)
def test_public_files_are_read_as_they_stand(shared, name):
    baskets, rows = read_baskets(shared / f"data/baskets/{name}.tsv.gz"), lines(shared, name)
    assert (len(baskets), len(baskets.items)) == (len(rows), sum(map(len, rows)))
    (note,) = baskets.notes
    assert note.startswith(f"Read {len(rows):,} baskets of ")
    if len(rows) < 20_000:
        assert contents(baskets) == [set(map(str.strip, row)) for row in rows]


def test_a_runaway_zero_class_stops_the_fit_but_not_the_default_search(shared):
    with pytest.raises(InputError, match="runs away"):
        fit_nb(public(shared, "retail"), trim=0)
    assert len(find_itemsets(public(shared, "retail"), trim=0, max_length=2)) > 1000
