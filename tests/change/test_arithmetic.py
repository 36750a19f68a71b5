"""The parts add up exactly, and are those of the definition."""

import change_oracle
import numpy as np
import polars as pl
import pytest

import standout
from standout import Rate, explain_change

SEGMENTS = ["shop = new", "shop = gone", "size >= 7", "shop = a"]


def orders(seed, lowest):
    random = np.random.default_rng(seed)
    side = np.repeat([0, 1], [130, 170])
    shop = random.choice(["a", "b", "c", "other"], 300)
    return pl.DataFrame(
        {
            "side": side,
            "shop": np.where(shop == "other", np.where(side, "new", "gone"), shop),
            "size": random.integers(10, size=300),
            "y": random.uniform(lowest, 9, 300) + side,
            "per": random.uniform(0.5, 3, 300),
            "w": random.integers(1, 5, 300),
        }
    )


@pytest.mark.parametrize("weights", [None, "w", "per"])
@pytest.mark.parametrize(
    ("measure", "target", "lowest"),
    [
        ("mean", "y", 0),
        ("mean", "y", -9),
        ("mean", Rate("y", "per"), 0),
        ("total", "y", 0),
        ("total", "y", -9),
        ("count", None, 0),
    ],
)
def test_the_figures_are_those_of_the_definition(measure, target, lowest, weights):
    frame = orders(1, lowest)
    change = explain_change(frame, target, by="side", measure=measure, weights=weights, segments=SEGMENTS)
    first = np.argmax([*(each.mask(frame) for each in change), np.ones(len(frame))], axis=0)
    weight = frame[weights].to_numpy() if weights else np.ones(len(frame))
    amount = weight * (frame["y"].to_numpy() if target else 1)
    exposure = weight * (frame["per"].to_numpy() if isinstance(target, Rate) else 1)
    rows = list(zip(frame["side"], first, amount, exposure, strict=True))
    *figures, parts = change_oracle.divide(rows, len(SEGMENTS), measure)

    assert [change.before, change.after, change.everywhere] == pytest.approx(figures)
    assert np.array([(each.mix, each.rate) for each in change]) == pytest.approx(np.array(parts), abs=1e-9)
    assert change.everywhere + sum(each.impact for each in change) == pytest.approx(change.change, rel=1e-12)
    counted = weight if weights == "w" else np.ones(len(frame))
    assert [each.size_after for each in change] == [
        counted[(first == at) & (frame["side"] == 1).to_numpy()].sum() for at in range(4)
    ]
    assert (change[0].size_before, change[1].size_after, change[0].rate, change[1].rate) == (0, 0, 0, 0)


def test_two_tables_give_what_one_with_a_column_gives(tmp_path):
    frame = orders(2, 0).with_columns(y=pl.col("y") + 30 * pl.col("side") * (pl.col("shop") == "b"))
    earlier, later = (frame.filter(side=side).drop("side") for side in (0, 1))
    earlier.write_csv(tmp_path / "earlier.csv")
    together = explain_change(frame, "y", by="side")
    assert "shop = b" in [each.description for each in together]
    for baseline in (earlier.to_pandas(), tmp_path / "earlier.csv", str(tmp_path / "earlier.csv")):
        apart = explain_change(later, "y", baseline=baseline)
        assert [(each.description, each.impact) for each in apart] == [
            (each.description, pytest.approx(each.impact)) for each in together
        ]


def test_a_plan_that_lacks_a_row_counts_as_zero_in_a_total():
    frame = {"shop": list("abcde"), "plan": [10, 20, 30, 40, None], "sold": [11, 22, 33, None, 7]}
    total = explain_change(frame, "sold", baseline="plan", measure="total", segments=["shop = e"])
    assert (total.before, total.after, total[0].impact) == (100, 73, 7)
    mean = explain_change(frame, "sold", baseline="plan", segments=["shop = a"])
    assert (mean.before, mean.after) == (20, 22)


def test_a_numerator_without_a_denominator_still_adds_up():
    frame = {
        "side": [0, 0, 0, 1, 1, 1],
        "shop": list("abcabc"),
        "sales": [3, 5, 8, 4, 9, 9],
        "visits": [0, 9, 20, 8, 0, 25],
    }
    change = explain_change(frame, Rate("sales", "visits"), by="side", segments=["shop = a", "shop = b"])
    assert change.everywhere + sum(each.impact for each in change) == pytest.approx(22 / 33 - 16 / 29)
    assert isinstance(change, standout.Change) and change[0].before is None
