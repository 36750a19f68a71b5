from collections import Counter

import numpy as np
import pytest
from basket_samples import planted
from scipy.stats import chisquare, nbinom

import standout
from standout import InputError, fit_nb


def with_frequencies(frequencies):
    return [np.flatnonzero(np.greater(frequencies, row)).tolist() for row in range(max(frequencies))]


DRAWN = nbinom.rvs(3, 1 / 11, size=4000, random_state=0)


def test_the_fit_recovers_the_distribution_that_made_the_data():
    model = fit_nb(with_frequencies(DRAWN), trim=0)
    assert (model.k, model.a * DRAWN.sum(), model.n) == pytest.approx((3, 10, 4000), rel=0.05)
    assert model.p_value > 0.05
    assert model.observed[1:].tolist() == np.bincount(DRAWN)[1:].tolist()
    assert model.observed.sum() == model.n
    chance = nbinom(model.k, model.k / (model.k + model.mean))
    assert model.expected == pytest.approx(model.n * chance.pmf(range(DRAWN.max() + 1)))


@pytest.mark.parametrize("bins", [4, 10, 25])
def test_the_test_has_bins_of_equal_probability(bins):
    model = fit_nb(with_frequencies(DRAWN), trim=0.02, bins=bins)
    kept = [0] * model.observed[0] + sorted(DRAWN[DRAWN > 0])[: -model.trimmed]
    chance = nbinom(model.k, model.k / (model.k + model.mean))
    edges = [-1, *np.unique(chance.ppf(np.arange(1, bins) / bins)), np.inf]
    observed = np.histogram(kept, np.add(edges, 0.5))[0]
    assert (model.chi2, model.p_value) == pytest.approx(
        chisquare(observed, len(kept) * np.diff(chance.cdf(edges)), 2)
    )
    assert model.df == len(observed) - 3


def test_auto_trims_the_outliers_and_fits_best():
    baskets = with_frequencies([*DRAWN[:500], *range(900, 915)])
    model = fit_nb(baskets, trim="auto")
    assert 15 <= model.trimmed < 40
    assert model.p_value >= max(fit_nb(baskets, trim=trim).p_value for trim in (0.03, 0.05, 0.1, 0.2))


def test_verbose_reports_each_round(capsys):
    model = fit_nb(planted(1), verbose=True)
    assert capsys.readouterr().err.count("zero class = ") == model.iterations > 0
    fit_nb(planted(1))
    assert capsys.readouterr() == ("", "")


def test_the_chart_draws_the_items_above_each_frequency():
    baskets = planted(1)
    model, frequency = fit_nb(baskets), Counter(item for basket in baskets for item in set(basket))
    points = model.plot().to_dict()["datasets"].popitem()[1]
    assert {point["source"] for point in points} == {"data", "model"}
    for point in points:
        in_data = sum(each > point["r"] for each in frequency.values())
        by_model = model.n * nbinom.sf(point["r"], model.k, model.k / (model.k + model.mean))
        assert point["items"] == pytest.approx(in_data if point["source"] == "data" else by_model, abs=1e-3)


def test_a_saved_model_mines_as_the_original(tmp_path):
    model, path = fit_nb(planted(1), variant="paper"), tmp_path / "model.json"
    model.save(path)
    assert standout.load(path) == model
    assert (
        standout.find_rules(planted(2), path, pi=0.5).to_json()
        == standout.find_rules(planted(2), model, pi=0.5).to_json()
    )
    path.write_text(model.to_json().replace('"k": ', '"k": -', 1))
    with pytest.raises(InputError, match="must all be above 0"):
        standout.load(path)


@pytest.mark.parametrize(
    ("baskets", "options", "message"),
    [
        ([], {}, "no transactions"),
        ([[], []], {}, "no transactions"),
        ([["milk"]] * 9, {}, "only one item, 'milk'"),
        (with_frequencies([20] * 9), {}, "equally frequent"),
        (with_frequencies([20, 21, 22, 23]), {"trim": 0}, "variance .* not above their mean"),
        (with_frequencies([20, 21, 22, 23]), {"trim": "auto"}, "No trim up to"),
        (planted(1), {"trim": 0.99}, "it is too high"),
        (with_frequencies([1, 2, 3] * 300 + [9000]), {"trim": 0}, "zero class runs away"),
        (planted(1), {"bins": 3}, "bins must be a whole number from 4"),
    ],
)
def test_what_cannot_be_fitted_is_explained(baskets, options, message):
    with pytest.raises(InputError, match=message):
        fit_nb(baskets, **options)
