"""What is found, and what is not. The rates are a quick slice of benchmarks/change_study.py."""

import change_cases
import change_study
import numpy as np
import polars as pl
import pytest
from change_cases import values

from standout import InputError, Rate, explain_change, load


def rows(groups, noise=5.0, seed=0):
    """`groups` gives each shop's (rows before, mean before, rows after, mean after)."""
    random, parts = np.random.default_rng(seed), []
    for shop, figures in groups.items():
        for side, (size, mean) in enumerate([figures[:2], figures[2:]]):
            parts.append(
                pl.DataFrame(
                    {"y": random.normal(mean, noise, size), "device": random.choice(["x", "y", "z"], size)}
                ).with_columns(shop=pl.lit(shop), side=side)
            )
    return pl.concat(each for each in parts if len(each))


def descriptions(change):
    return [each.description for each in change]


@pytest.mark.parametrize("noise", [5.0, 0.0])
def test_simpsons_paradox_is_mix(noise):
    change = explain_change(
        rows({"dear": (800, 100, 200, 105), "cheap": (200, 20, 800, 25)}, noise), "y", by="side"
    )
    (segment,) = change
    assert change.change < -40 and change.everywhere == pytest.approx(5, abs=1)
    assert segment.conditions[0].column == "shop" and segment.mix == pytest.approx(-48, abs=1)


def test_movements_that_cancel_out_are_found_though_the_change_is_within_chance():
    steady = dict.fromkeys("cdef", (500, 50, 500, 50))
    change = explain_change(
        rows({"a": (500, 50, 500, 56), "b": (500, 50, 500, 44), **steady}), "y", by="side"
    )
    assert sorted(descriptions(change)) == ["shop = a", "shop = b"]
    assert "within chance" in change.summary() and "cancel out" in change.summary()


@pytest.mark.parametrize("measure", ["mean", "total", "count"])
def test_segments_that_appear_and_vanish(measure):
    steady = dict.fromkeys("cdef", (500, 50, 500, 50))
    frame = rows({"new": (0, 0, 200, 90), "gone": (300, 20, 0, 0), **steady})
    change = explain_change(
        frame.drop("y") if measure == "count" else frame,
        None if measure == "count" else "y",
        by="side",
        measure=measure,
    )
    assert sorted(descriptions(change)) == ["shop = gone", "shop = new"]
    assert [each.rate for each in change] == [0, 0]
    assert "it is new" in " ".join(change.sentences()) and "it is gone" in " ".join(change.sentences())


@pytest.mark.parametrize("measure", ["mean", "total"])
@pytest.mark.parametrize(("ratio", "shift", "said"), [(1, 20, "shift"), (1.3, 0, "ratio")])
def test_moving_alike_lists_nothing_and_says_how(ratio, shift, said, measure):
    frame = rows(
        {
            shop: (2000, mean, 2000, ratio * mean + shift)
            for shop, mean in zip("abcd", (30, 60, 120, 240), strict=True)
        }
    )
    change = explain_change(frame, "y", by="side", measure=measure)
    assert not change and change.everywhere == pytest.approx(change.change)
    assert "moved alike" in change.summary() and f"equal {said}" in change.summary()


def test_the_segment_that_moved_is_named_even_if_it_is_the_larger():
    change = explain_change(rows({"big": (1500, 50, 1500, 40), "small": (500, 50, 500, 50)}), "y", by="side")
    assert descriptions(change) == ["shop = big"]


def test_a_parent_stands_for_children_that_moved_unequally():
    frame = rows(dict.fromkeys("abcde", (900, 50, 900, 50)))
    moved = (
        pl.col("device").replace_strict({"x": 12, "y": 7, "z": 6}) * pl.col("side") * (pl.col("shop") == "a")
    )
    assert descriptions(explain_change(frame.with_columns(y=pl.col("y") + moved), "y", by="side")) == [
        "shop = a"
    ]


def test_counted_rows_give_what_the_rows_give():
    case = change_cases.events(3, value="share", plant="mix", rows=(40_000, 40_000))
    frame = case.frame.drop("age")
    counted = frame.group_by(frame.columns, maintain_order=True).len("n")
    one, other = explain_change(frame, "y", by="side"), explain_change(counted, "y", by="side", weights="n")
    assert values(one[0]) == case.causes[0]
    assert one.to_polars().drop("p_value").rows() == [
        pytest.approx(each) for each in other.to_polars().drop("p_value").rows()
    ]


def test_a_few_cells_of_counts_are_tested_as_counts():
    cells = {"side": [0, 0, 1, 1], "device": ["web", "app"] * 2, "visits": [9000, 5000, 9100, 5050]}
    assert descriptions(
        explain_change(cells | {"sales": [450, 250, 460, 120]}, Rate("sales", "visits"), by="side")
    ) == ["device = app"]
    assert not explain_change(cells | {"sales": [450, 250, 460, 230]}, Rate("sales", "visits"), by="side")


def test_daily_cells_of_a_few_shops_are_tested_by_their_days():
    random = np.random.default_rng(0)
    days = np.arange("2023-02-01", "2023-04-01", dtype="datetime64[D]")
    frame = pl.DataFrame({"day": days.repeat(3), "shop": list("abc") * len(days)})
    sales = np.tile([900, 400, 150], len(days)) * random.normal(1, 0.08, len(frame))
    fallen = ((frame["shop"] == "b") & (frame["day"].dt.month() == 3)).to_numpy()
    frame = frame.with_columns(
        weekday=pl.col("day").dt.strftime("%a"), cost=sales * random.uniform(0, 1, len(frame))
    )
    assert not explain_change(frame.with_columns(sales=sales), "sales", by="day", measure="total")
    change = explain_change(
        frame.with_columns(sales=sales * (1 - 0.3 * fallen)), "sales", by="day", measure="total"
    )
    assert descriptions(change) == ["shop = b"]


def test_the_sides_proxies_and_the_targets_twin_are_no_causes():
    frame = change_cases.events(0, daily=0.0, plant="rate").frame.sort("side")
    frame = frame.with_columns(
        month=pl.col("side").dt.strftime("%B"),
        week=pl.col("side").dt.week(),
        day_of_month=pl.col("side").dt.day(),
        invoice=pl.int_range(pl.len()) * 7 + 0.5,
        with_tax=pl.col("y") * 1.2,
    )
    change = explain_change(frame, "y", by="side")
    assert [each.column for segment in change for each in segment.conditions] == list(values(change[0]))
    assert "Skipped 'month', 'week', 'day_of_month', 'invoice': each only repeats 'side'." in change.notes
    assert "Skipped 'with_tax': it all but repeats the target." in change.notes


def test_repeated_customers_are_found_without_being_named():
    cases = [change_cases.events(seed, "total", customers=800, value="skewed") for seed in range(8)]
    assert sum(bool(each.explain(groups=None)) for each in cases) <= 1
    assert "'customer'" in " ".join(cases[0].explain(groups=None).notes)


def test_one_of_many_shops_can_be_the_cause():
    random = np.random.default_rng(0)
    shop, side = random.integers(80, size=20_000), random.integers(2, size=20_000)
    y = random.normal(50, 9, 80)[shop] + random.normal(0, 10, 20_000) - 15 * side * (shop == 17)
    frame = {"store_id": [f"s{each}" for each in shop], "north": shop % 3 == 0, "side": side, "y": y}
    assert descriptions(explain_change(frame, "y", by="side")) == ["store_id = s17"]


def test_a_tag_can_be_the_cause():
    random = np.random.default_rng(0)
    tags = [
        sorted(random.choice(["sale", "gift", "bulk", "rush", "eco", "club"], 2, replace=False).tolist())
        for _ in range(3000)
    ]
    side = random.integers(2, size=3000)
    y = random.normal(50, 5, 3000) - 6 * side * np.array(["sale" in each for each in tags])
    assert descriptions(
        explain_change(pl.DataFrame({"tags": tags, "side": side, "y": y}), "y", by="side")
    ) == ["tags has sale"]


def test_with_no_alpha_nothing_is_tested():
    change = change_cases.events(0).explain(alpha=None, k=3)
    assert len(change) and [each.p_value for each in change] == [None] * len(change)


def test_quiet_cases_seldom_give_a_segment():
    alarms = [
        bool(make(seed).explain()) for make in change_study.QUIET.values() for seed in range(1000, 1005)
    ]
    assert np.mean(alarms) <= 0.05


def test_planted_changes_give_the_right_segment_and_kind():
    right = [
        change_study.is_right(make(seed))
        for make in change_study.PLANTED.values()
        for seed in range(1000, 1003)
    ]
    assert np.mean(right) >= 0.9


@pytest.mark.parametrize(("name", "least"), [("S", 0.9), ("L", 0.97), ("B0", 0.97), ("RS", 0.69)])
def test_the_public_benchmarks(shared, name, least):
    assert change_study.scores(change_cases.public(name), first_only=name == "RS").f1 >= least


def test_a_marker_in_the_target_is_no_value():
    case = change_cases.events(1, plant="rate")
    marked = case._replace(
        frame=case.frame.with_columns(y=pl.when(pl.int_range(pl.len()) % 40 > 0).then("y").otherwise(-999))
    )
    assert marked.explain().before == pytest.approx(case.explain().before, abs=0.5)
    assert values(marked.explain()[0]) == case.causes[0]
    assert marked.explain(extremes="keep").before < case.explain().before - 20


def test_a_near_miss_is_named_in_a_note_only():
    frame = rows(dict.fromkeys("abcd", (200, 50, 200, 50)), noise=0).with_columns(
        y=pl.int_range(pl.len()) % 9.0
    )
    change = explain_change(
        frame.with_columns(y=pl.col("y") + 0.85 * pl.col("side") * (pl.col("shop") == "a")),
        "y",
        by="side",
        groups=False,
    )
    assert not change and any(note.startswith("The closest miss is shop = a (p = ") for note in change.notes)


def test_repeated_customers_are_compared_with_themselves():
    """Between customers, the true segments of these seeds have a deviate under 4.5."""
    make = change_study.PLANTED["events: rate, repeated customers"]
    assert all(change_study.is_right(make(seed)) for seed in (3, 4, 24))


def cube(moved, seed=0):
    """Cells with a plan, of which `moved` gives each one's factor."""
    frame = change_cases.cells(
        seed, "exact plan", size=400, levels={"e": 5, "region": 6, "product": 10}
    ).frame
    return frame.with_columns(y=pl.col("y") * moved)


def test_three_of_five_values_that_moved_are_named_and_not_the_two_that_stood_still():
    frame = cube(pl.when(pl.col("e").is_in(["e0", "e2", "e4"])).then(0.6).otherwise(1))
    # Equal values, so that neither side is the shorter story by its size alone.
    frame = frame.with_columns(pl.col("y", "plan") / pl.col("plan").sum().over("e"))
    change = explain_change(frame, "y", baseline="plan", measure="total")
    assert sorted(descriptions(change)) == ["e = e0", "e = e2", "e = e4"]


def test_the_largest_segment_is_listed_and_not_the_plainest():
    groups = {"large": (3000, 50, 3000, 53), "plain": (100, 50, 100, 90), "a": (9000, 50, 9000, 50)}
    assert descriptions(explain_change(rows(groups), "y", by="side", k=1)) == ["shop = large"]


def test_a_label_whose_values_are_mostly_new_is_still_a_label():
    random, sides = np.random.default_rng(0), {"old": (0, 1), "gone": (0,), "new": (1,), "newer": (1,)}
    cells = [
        (product, f"t{town}", side, random.poisson(100 + 10 * town))
        for product, own in sides.items()
        for side in own
        for town in range(40)
    ]
    frame = pl.DataFrame(cells, ["product", "town", "side", "y"], orient="row")
    change = explain_change(frame, "y", by="side", measure="total")
    assert sorted(descriptions(change)) == ["product = gone", "product = new", "product = newer"]


def test_a_column_that_is_filled_in_on_one_side_only_is_no_cause():
    frame = rows(dict.fromkeys("abcd", (500, 50, 500, 50)) | {"e": (500, 70, 500, 70)})
    later = pl.col("side") == 1
    frame = frame.with_columns(dear=(pl.col("shop") == "e").cast(int)).with_columns(
        asked=pl.when(later & (pl.col("shop") != "a")).then("device"), dear_later=pl.col("dear") * later
    )
    change = explain_change(frame, "y", by="side")
    assert not change and "Skipped 'asked', 'dear_later': each is filled in on one side only." in change.notes
    offer = later & (pl.int_range(pl.len()) % 5 == 0)
    frame = frame.with_columns(offer=offer, y=pl.col("y") - 20 * offer)
    assert descriptions(explain_change(frame, "y", by="side")) == ["offer = true"]


def test_a_few_cells_with_rows_of_their_own_are_tested_by_those():
    levels = {"a": (100, 55), "b": (100, 140), "c": (100, 110), "d": (100, 95)}
    cells = [
        (shop, f"q{quarter}", side, own[side] + quarter % 3)
        for shop, own in levels.items()
        for side in (0, 1)
        for quarter in range(4)
    ]
    frame = pl.DataFrame(cells, ["shop", "quarter", "side", "y"], orient="row")
    assert "shop = a" in descriptions(
        explain_change(frame, "y", by="side", measure="total", columns=["shop"])
    )


@pytest.mark.parametrize("is_added_up", [False, True])
def test_the_weekday_of_the_compared_dates_is_searched_if_asked_for(is_added_up):
    frame = change_cases.events(0, daily=0.0).frame.rename({"side": "day"})
    if is_added_up:
        frame = frame.group_by("day", "region", "channel").agg(pl.col("y").mean()).sort(pl.all())
    frame = frame.with_columns(
        y=pl.col("y") + 20 * ((pl.col("day").dt.weekday() > 5) & (pl.col("day").dt.month() == 3))
    )
    assert not explain_change(frame, "y", by="day")
    assert descriptions(explain_change(frame, "y", by="day", derive=True)) == ["weekday(day) in {Sat, Sun}"]


def test_a_column_of_weekdays_is_searched_between_whole_weeks():
    frame = change_cases.events(0, daily=0.0).frame.with_columns(weekday=pl.col("side").dt.strftime("%a"))
    frame = frame.with_columns(
        y=pl.col("y") + 20 * ((pl.col("weekday") == "Sun") & (pl.col("side").dt.month() == 3))
    )
    change = explain_change(frame, "y", by="side", before="2023-02", after="2023-03-01..2023-03-28")
    assert descriptions(change) == ["weekday = Sun"]


def test_rows_that_have_a_value_can_be_the_cause():
    random = np.random.default_rng(0)
    side, has_coupon = random.integers(2, size=4000), random.random(4000) < 0.3
    coupon = pl.Series(random.choice(list("abcdefgh"), 4000)).scatter(np.flatnonzero(~has_coupon), None)
    frame = pl.DataFrame({"coupon": coupon, "side": side, "y": random.normal(50 - 6 * side * has_coupon, 5)})
    assert descriptions(explain_change(frame, "y", by="side")) == ["coupon is not missing"]
    assert "coupon is not missing" not in descriptions(explain_change(frame, "y", by="side", derive=False))


def test_a_description_is_a_target_and_its_columns_are_no_causes(tmp_path):
    frame = rows({"a": (600, 50, 600, 58), "b": (600, 50, 600, 50), "c": (600, 50, 600, 50)})
    change = explain_change(frame, "y >= 55", by="side")
    by_hand = explain_change(frame.with_columns(y=pl.col("y") >= 55), "y", by="side")
    assert descriptions(change) == ["shop = a"] and change.to_polars().equals(by_hand.to_polars())
    assert change.summary().startswith("The share of rows with y >= 55 rose")
    earlier, later = (frame.filter(side=side).drop("side") for side in (0, 1))
    assert explain_change(later, "y >= 55", baseline=earlier).change == change.change
    change.save(tmp_path / "change.json")
    assert load(tmp_path / "change.json").evaluate(frame)[0].impact == change[0].impact
    with pytest.raises(InputError, match="'side' is in the target"):
        explain_change(frame, "y >= 55 and side >= 1", by="side")


def labelled_events(seed, shape, noise=0.0, factors=(1, 1)):
    """3,000 rows a side. `noise` is that of a cell's volume, and `factors` move two values of `c0`."""
    random, count = np.random.default_rng(seed), np.prod(shape)
    sizes = random.uniform(0.6, 1.6, count) * 3000 / count * np.exp(random.normal(0, noise, (2, count)))
    side, cell = np.divmod(np.arange(2 * count).repeat(random.poisson(sizes).ravel()), count)
    codes = np.unravel_index(cell, shape)
    y = random.normal(50, 10, len(cell)) * np.array([*factors, 1, 1])[np.where(side, codes[0], -1)]
    labels = {f"c{place}": np.char.add("v", own.astype(str)) for place, own in enumerate(codes)}
    return pl.DataFrame({**labels, "y": y, "side": side})


def test_mild_noise_between_two_dozen_cells_is_no_segment():
    frames = (labelled_events(seed, (4, 3, 2), noise=0.1) for seed in range(60))
    assert sum(bool(explain_change(each, "y", by="side", measure="total")) for each in frames) <= 6


@pytest.mark.parametrize("shape", [(4, 3), (3, 2, 2), (4,)])
def test_two_causes_among_few_cells_are_both_found(shape):
    frames = (labelled_events(seed, shape, factors=(1.2, 0.8)) for seed in range(10))
    found = [set(descriptions(explain_change(each, "y", by="side"))) for each in frames]
    assert found.count({"c0 = v0", "c0 = v1"}) >= 9
