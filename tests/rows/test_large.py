"""Samples and sums of tables that count as large, against the same rows in memory."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from split_tables import assert_true_of, visits, write

import standout
from standout import InputError, find_subgroups, read_table, scan_table, score_subgroup
from standout.cli import main
from standout.execution.run import Run
from standout.patterns.conditions import Equals, Missing, Range
from standout.patterns.sql import to_sql
from standout.rows.batches import pieces, scan
from standout.rows.large import keys
from standout.rows.large.keys import Binned
from standout.rows.large.moments import matching_points
from standout.rows.opening import open_table
from standout.subgroups import sampled as drawing
from standout.table.databases.database import Database

pytestmark = pytest.mark.usefixtures("sampled")


@pytest.fixture(params=["parquet", "csv", "lazy", "sqlite", "duckdb", "postgres", "mariadb"])
def stored(request, tmp_path):
    """A function that stores a frame, and gives the source to read it from."""

    def store(frame):
        if request.param in ("parquet", "csv"):
            return write(frame, tmp_path / "files", suffix=request.param)
        if request.param == "lazy":
            return frame.lazy()
        engine = request.getfixturevalue("engines")(request.param)
        return scan_table(engine.source, table=engine.put(frame))

    return store


@pytest.fixture
def statements(monkeypatch):
    """The SQL that was sent, with the number of rows that came back."""
    sent, frames = [], Database.frames

    def counted(self, sql):
        sent.append([sql, 0])
        for frame in frames(self, sql):
            sent[-1][1] += frame.height
            yield frame

    monkeypatch.setattr(Database, "frames", counted)
    return sent


def test_cells_are_those_of_a_group_by(frame, stored):
    frame = frame.with_columns(pl.col("town").replace({"south": "East"}))
    smoker = Equals("smoker", True), Equals("smoker", 1)
    with Run() as run, open_table(stored(frame), run) as table:
        smokes = smoker[table.preview(["smoker"]).column("smoker").kind == "number"]
        first = ((Range("age", 60), smokes), (Missing("dose"),))
        groupings = [["town", first], [Binned("cost", (95.0, 110.0))], [((smokes,),), ((smokes,), ())]]
        where = (Range("cost"), Range("count", 1))
        by_town, by_bin, twice = table.tally(groupings, {"cost": 100.0, "age": 0.0}, where, "count")
    c = pl.col
    rows = frame.drop_nulls("cost").filter(c("count") >= 1)
    sums = [pl.len(), c("count").sum(), (c("count") * (c("cost") - 100)).sum().alias("y")]
    sums += [(c("count") * (c("cost") - 100) * c("age")).sum().alias("xy")]
    order = pl.when((c("age") >= 60) & c("smoker")).then(0).when(c("dose").is_null()).then(1).otherwise(2)
    expected = [
        rows.group_by("town", first=order).agg(sums).sort("town", "first", nulls_last=True),
        rows.group_by(bin=(c("cost") >= 95).cast(int) + (c("cost") >= 110)).agg(sums).sort("bin"),
        rows.group_by(~c("smoker")).agg(sums).sort("smoker"),
    ]
    for cells, own in zip([by_town, by_bin, twice], expected, strict=True):
        assert (cells.rows.tolist(), cells.weights.tolist()) == (own["len"].to_list(), own["count"].to_list())
        assert cells.sums[0] == pytest.approx(own["y"].to_numpy())
        assert cells.products[1, 0] == pytest.approx(own["xy"].to_numpy())
    towns = by_town.keys[0]
    assert [(*towns.levels, None)[code] for code in towns.values] == expected[0]["town"].to_list()
    assert twice.keys[0].tolist() == twice.keys[1].tolist() == [0, 1]


def test_a_sample_has_its_chances_and_repeats(stored):
    rows = np.arange(12_000)
    source = stored(pl.DataFrame({"row": rows, "kind": rows % 4, "weight": 1 + rows // 4 % 2}))
    chances = {(Equals("kind", 0),): 1.0, (Equals("kind", 1),): 0.3, (Range("kind", 1, 3),): 0.1}
    with Run() as run, open_table(source, run) as table:
        one, again, other = (table.draw(chances, ["row"], "weight", seed) for seed in (0, 0, 1))
    drawn = one.table.column("row").values
    assert drawn.tolist() == again.table.column("row").values.tolist() == sorted(drawn)
    assert drawn.tolist() != other.table.column("row").values.tolist()
    expected = np.minimum(np.array([1, 0.3, 0.1, 0])[rows % 4] * (1 + rows // 4 % 2), 1)
    assert one.chances == pytest.approx(expected[drawn.astype(int)])
    counts, means = np.bincount(drawn.astype(int) % 8, minlength=8), np.bincount(rows % 8, expected)
    assert (np.abs(counts - means) <= 4 * np.sqrt(means * (1 - expected[:8]))).all()


@pytest.mark.parametrize("width", [1, 2, 5])
def test_points_have_the_moments_of_their_cells(width):
    random = np.random.default_rng(width)
    cells = [
        random.lognormal(size=(width, rows)) * 10.0 ** np.arange(width)[:, None] for rows in (1, 2, 3, 7, 500)
    ]
    sums = np.array([each.sum(axis=1) for each in cells]).T
    products = np.array([each @ each.T for each in cells]).transpose(1, 2, 0)
    sizes = np.array([each.shape[1] for each in cells], float)
    owners, weights, points = matching_points(sizes, sums, products, np.zeros(width, bool))
    assert (weights == weights.round()).all()
    for place, size in enumerate(sizes):
        own, counts = points[:, owners == place], weights[owners == place]
        assert counts.sum() == size
        assert own @ counts == pytest.approx(sums[:, place])
        assert own * counts @ own.T == pytest.approx(products[..., place])
    owners, weights, points = matching_points(sizes, sums, products, np.ones(width, bool))
    assert points.min() >= 0
    assert np.bincount(owners, weights * points[0]) == pytest.approx(sums[0])


@pytest.mark.parametrize("target", ["ill", "cost"])
def test_the_default_list_has_the_figures_of_all_rows(frame, stored, target):
    source = stored(frame)
    found = find_subgroups(source, target, k=3)
    assert_true_of(found, frame, target)
    assert (found.population.size, found.population.mean) == (
        frame[target].count(),
        pytest.approx(frame[target].mean()),
    )
    assert "Searched a sample of" in found.notes[-1]
    rows = left = frame.drop_nulls(target)
    for each in found:
        added, left = (left.filter(side) for side in (each.mask(left), ~each.mask(left)))
        assert (each.added_size, each.added_mean) == (len(added), pytest.approx(added[target].mean()))
        assert each.part_of_total == pytest.approx(each.size * each.mean / rows[target].sum())
    for driver in found.drivers:
        assert driver.baseline == pytest.approx(found.population.mean)
        for band in (band for band in driver.bands if band.conditions):
            inside = rows.filter(pl.sql_expr(to_sql(band.conditions, {})))[target]
            assert (band.size, band.mean) == (len(inside), pytest.approx(inside.mean()))
    strongest = find_subgroups(frame, target, k=1).drivers[0]
    strengths = {driver.column: driver.strength for driver in found.drivers}
    assert strengths[strongest.column] == pytest.approx(strongest.strength, rel=0.4)
    assert ("Left out" in str(found.notes)) == (target == "cost")


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("ill", {"weights": "count", "within": "age >= 20 and town != north"}),
        ("cost", {"direction": "both", "groups": "dose"}),
        ("cost", {"adjust_for": "age"}),
        ("ill", {"diverse": False, "min_size": 300, "max_size": 0.3}),
        ("town", {"depth": 1}),
        (standout.AUC("ill", "dose"), {"direction": "both", "alpha": None}),
        (standout.Means("cost", "dose"), {}),
        (standout.Effect("ill", "treated"), {"alpha": None}),
        (standout.Correlation("age", "cost"), {}),
        (standout.Labels("ill", "smoker"), {"alpha": None}),
        (standout.Distribution("town"), {}),
        (standout.Regression("age", "cost"), {"weights": "count"}),
        (standout.Rate("ill", "cost"), {}),
    ],
)
def test_every_target_is_measured_on_all_rows(frame, folder, target, options):
    found = find_subgroups(folder, target, k=3, **options)
    assert len(found) > 0
    shared = {name: options[name] for name in ("weights", "within") if name in options}
    for each in found:
        value = each.value if target == "town" else None
        expected = score_subgroup(frame, target, value, where=each, **shared)
        assert each.size == expected.size >= options.get("min_size", 10)
        assert (each.mean, each.baseline) == pytest.approx((expected.mean, expected.baseline), rel=1e-4)
        assert each.interval is None or each.interval[0] < each.mean < each.interval[1]
        assert each.p_value is None or each.p_value <= 0.05
        for other in each.alternatives:
            assert other.size == score_subgroup(frame, target, value, where=other.description, **shared).size


def test_rare_positives_and_extreme_values_are_kept(tmp_path):
    random, rows = np.random.default_rng(0), 400_000
    lot, shift = random.integers(0, 200, rows), random.integers(0, 3, rows)
    inside = (lot == 7) & (shift == 1)
    frame = pl.DataFrame({"lot": [f"L{each}" for each in lot], "shift": shift, "noise": random.random(rows)})
    frame.with_columns(
        fault=random.random(rows) < np.where(inside, 0.1, 0.001),
        claim=random.exponential(1, rows) * np.where(inside & (random.random(rows) < 0.1), 300, 1),
    ).write_parquet(tmp_path / "lots.parquet")
    # An even sample would hold five of the group's rows, and most often no fault and no large claim.
    for target, other in (("fault", "claim"), ("claim", "fault")):
        (found,) = find_subgroups(tmp_path, target, ignore=other)
        assert found.mask(frame)[inside].all()
        assert found.size < 4 * inside.sum()


def surveyed(frame):
    """With weights that are no counts, some of them missing, and a marker in the target."""
    weights = np.random.default_rng(1).uniform(0.001, 0.004, len(frame))
    c = pl.col
    return frame.with_columns(
        weight=pl.when(c("ward") != 11).then(pl.Series(weights)),
        cost=pl.when(c("ward") == 12).then(-999).otherwise("cost"),
    )


@pytest.mark.parametrize("target", ["ill", "cost", standout.Regression("age", "cost")])
def test_sampling_weights_and_markers_are_as_in_memory(frame, tmp_path, target):
    frame = surveyed(frame)
    files = write(frame, tmp_path)
    found, expected = (find_subgroups(data, target, weights="weight", k=2) for data in (files, frame))
    assert (found.design, found.population.size) == (expected.design, expected.population.size)
    assert found.population.mean == pytest.approx(expected.population.mean)
    assert {note for note in expected.notes if "Left out" in note or "Read" in note} <= set(found.notes)
    streamed, loaded = (found.evaluate(data) for data in (files, frame))
    assert loaded["size"].to_list() == [each.size for each in found] != []
    assert loaded["mean"].to_list() == pytest.approx([each.mean for each in found])
    assert_frame_equal(
        *(own.select("size", "population_size", "mean", "baseline") for own in (streamed, loaded))
    )
    assert_frame_equal(
        *(own.select("interval_low", "interval_high") for own in (streamed, loaded)), rel_tol=0.1
    )
    scored = score_subgroup(files, target, where=found[0], weights="weight")
    assert (scored.size, scored.mean) == (found[0].size, pytest.approx(found[0].mean))
    assert scored.interval == pytest.approx((loaded["interval_low"][0], loaded["interval_high"][0]), rel=0.1)


@pytest.mark.parametrize(("odd", "is_marker"), [(1e12, False), (-9999, True)])
def test_one_odd_value_hides_nothing(frame, tmp_path, odd, is_marker):
    frame = frame.with_columns(cost=pl.when(pl.int_range(pl.len()) == 9).then(odd).otherwise("cost"))
    found, expected = (find_subgroups(data, "cost", k=2) for data in (write(frame, tmp_path), frame))
    assert "town = west" in found[0].description
    assert found.design.markers == expected.design.markers == ({"cost": (odd,)} if is_marker else {})
    assert found[0].baseline == pytest.approx(expected[0].baseline)
    assert found.population.mean == pytest.approx(expected.population.mean)
    assert found.drivers[0].baseline == pytest.approx(expected.drivers[0].baseline)
    assert is_marker or found.design.wild.rows == 1


def test_repeated_units_are_found_in_the_sample_and_keep_noise_quiet():
    random = np.random.default_rng(0)
    store = random.integers(0, 80, 20_000)
    traits = {name: random.normal(size=80)[store] for name in ("area", "rent", "age")}
    frame = pl.DataFrame(
        {"store_id": store, **traits, "y": random.normal(size=80)[store] + random.normal(size=20_000)}
    )
    found = find_subgroups(frame.lazy(), "y", ignore="store_id")
    assert (len(found), found.design.dependence[0].column) == (0, "store_id")
    streamed, loaded = (
        score_subgroup(data, "y", where="area > 0", groups="store_id") for data in (frame.lazy(), frame)
    )
    assert np.ptp(streamed.interval) == pytest.approx(np.ptp(loaded.interval), rel=0.3)


def test_a_budget_holds_on_all_rows(frame, folder):
    found = find_subgroups(folder, "ill", budget=700)
    assert 350 < np.logical_or.reduce([each.mask(frame) for each in found]).sum() <= 700


def test_the_small_rest_has_the_figures_of_all_rows(frame):
    frame = frame.select("ward", "dose", paid=pl.col("ward") >= 6)
    found, expected = (find_subgroups(data, "paid") for data in (frame.lazy(), frame))
    assert "ward is under 6" in found.notes[0] == expected.notes[0]


def test_a_line_that_only_the_sample_has_is_dropped(frame, folder, monkeypatch):
    draw = drawing.draw

    def misleading(*arguments):
        drawn = draw(*arguments)
        table = drawn.table
        ill, ward = table.column("ill"), table.column("ward").values
        ill.values[(ward >= 100) & (ward < 130)] = 1
        return drawn

    monkeypatch.setattr("standout.subgroups.large.draw", misleading)
    found = find_subgroups(folder, "ill")
    assert_true_of(found, frame, "ill")
    assert all(each.lift > 1.3 for each in found)


def test_a_rare_level_can_be_searched_within(frame, stored):
    frame = frame.with_columns(
        pl.when(pl.int_range(pl.len()) == 77).then(pl.lit("Mars")).otherwise("town").alias("town")
    )
    source, options = stored(frame), {"within": "town != Mars and age >= 70", "k": 2}
    found, expected = find_subgroups(source, "cost", **options), find_subgroups(frame, "cost", **options)
    assert [each.size for each in found] == [each.size for each in expected]
    assert found.options == expected.options


def test_calendar_tags_and_words_are_measured(tmp_path, engines):
    random, rows = np.random.default_rng(0), 8000
    seen = [datetime(2024, 1, 1) + timedelta(hours=int(hours)) for hours in random.integers(0, 9000, rows)]
    words = random.choice(["late", "refund", "great", "box", "slow", "thanks", "again", "blue"], (rows, 2))
    tags = random.choice(["drama", "comedy", "war", "music"], (rows, 2)).tolist()
    comments = [f"order {row} was {one} and {other} today" for row, (one, other) in enumerate(words)]
    groups = [np.array([day.weekday() == 6 for day in seen]), (words == "refund").any(axis=1)]
    groups += [np.array(["war" in own for own in tags])]
    frame = pl.DataFrame({"seen": seen, "comment": comments, "tags": tags})
    frame = frame.with_columns(y=random.normal(size=rows) + np.sum(groups, axis=0))
    duckdb = engines("duckdb")
    for source in (
        write(frame, tmp_path / "files"),
        frame.lazy().sort("y"),
        scan_table(duckdb.source, table=duckdb.put(frame)),
    ):
        found = find_subgroups(source, "y")
        assert all(words in str(found) for words in ("weekday(seen)", "has refund", "has war"))
        assert [each.size for each in found] == [each.mask(frame).sum() for each in found]


def test_a_database_sends_only_the_sample_and_the_cells(engine, statements):
    frame = visits(12_000).drop("seen")
    name = engine.put(frame)
    for source in ({"table": name}, {"query": f"SELECT * FROM {name}"}):
        statements.clear()
        assert_true_of(find_subgroups(scan_table(engine.source, **source), "cost", k=3), frame, "cost")
        assert max(rows for _, rows in statements) < 3500


@pytest.mark.parametrize("name", ["duckdb", "postgres", "mariadb"])
def test_periods_are_counted_in_the_database(frame, engines, statements, name):
    frame = frame.select(
        "town", "cost", at=pl.col("seen").cast(pl.Datetime) + pl.duration(minutes=pl.col("ward"))
    )
    engine, found = engines(name), find_subgroups(frame, "cost", k=1, ignore="at")
    source = scan_table(engine.source, table=engine.put(frame))
    assert_frame_equal(found.evaluate(source, "at"), found.evaluate(frame, "at"), rel_tol=1e-6)
    assert max(rows for _, rows in statements) < 3500


def test_cells_that_a_database_would_compare_otherwise_pass_through_python(frame, engine):
    stored = frame.with_columns(pl.col("dose").fill_null(-999), pl.col("cost").fill_null(-999))
    source = scan_table(engine.source, table=engine.put(stored), missing=-999)
    assert_true_of(find_subgroups(source, "cost", k=2), frame, "cost")


def test_the_textbook_search_of_a_database_counts_every_row(frame, engine):
    options = {"diverse": False, "alpha": None, "bins": 4, "depth": 2, "ignore": ["smoker", "treated", "ill"]}
    with engine.connect() as connection:
        found = find_subgroups(scan_table(connection, table=engine.put(frame)), "cost", **options)
    assert [each.size for each in found] == [each.size for each in find_subgroups(frame, "cost", **options)]


def test_a_lost_link_gives_an_error_or_the_whole_answer(frame, postgres, engines):
    name = engines("postgres").put(frame)
    end_others = (
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'lost'"
    )

    def progress(stage, _):
        if stage == "Counting all rows":
            postgres.run(end_others)

    with postgres.connect() as connection, pytest.raises(InputError, match="Cannot read the database"):
        connection.execute("SET application_name = 'lost'")
        find_subgroups(scan_table(connection, table=name), "ill", progress=progress)
    dies_midway = (
        f"SELECT *, CASE WHEN age > 80 THEN pg_terminate_backend(pg_backend_pid()) END AS last FROM {name}"
    )
    with pytest.raises(InputError, match="Cannot read postgresql://tester:\\*\\*\\*@"):
        read_table(postgres.url, query=dies_midway)


@pytest.mark.parametrize(
    ("target", "by", "options"),
    [
        ("ill", None, {"within": "age >= 30", "weights": "count"}),
        ("cost", "town", {}),
        ("cost", "seen", {}),
        ("ill", "moment", {}),
        (standout.Correlation("age", "cost"), "smoker", {}),
    ],
)
def test_evaluate_streams(frame, tmp_path, target, by, options):
    moment = pl.col("seen").cast(pl.Datetime("us", "UTC")) + pl.duration(minutes=pl.col("ward") * 9)
    moment = pl.when(pl.col("ward") > 0).then(moment.dt.convert_time_zone("Asia/Kolkata"))
    frame = frame.with_columns(moment=moment)
    found = find_subgroups(frame, target, k=2, ignore="moment", **options)
    streamed, expected = (found.evaluate(data, by) for data in (write(frame, tmp_path), frame))
    # A model's robust errors need more than means and covariances.
    rough = [] if isinstance(target, str) else ["interval_low", "interval_high", "p_value"]
    assert_frame_equal(streamed.drop(rough), expected.drop(rough), rel_tol=1e-6)
    assert_frame_equal(streamed.select(rough), expected.select(rough), abs_tol=0.01)


def test_evaluate_cuts_a_number_into_tenths(frame, stored):
    found = find_subgroups(frame, "cost", k=1, columns=["town", "age"])
    parts = found.evaluate(stored(frame), "dose")
    assert (len(parts), parts["size"].sum(), parts["dose"][-1]) == (11, found[0].size, None)
    low, high = map(float, parts["dose"][3][1:-1].split(", "))
    rows = frame.drop_nulls("cost").filter(pl.col("dose").is_between(low, high, "left"))
    assert parts["baseline"][3] == pytest.approx(rows["cost"].mean())


@pytest.mark.parametrize("target", ["ill", "cost", standout.Rate("count", "dose")])
def test_score_subgroup_streams(frame, folder, target):
    asked = {"where": "town = west and age >= 50", "within": "smoker = false"}
    streamed, expected = (score_subgroup(data, target, **asked) for data in (folder, frame))
    assert (streamed.conditions, streamed.size, streamed.kinds) == (
        expected.conditions,
        expected.size,
        expected.kinds,
    )
    figures = [(each.mean, each.baseline, *each.contributions) for each in (streamed, expected)]
    assert figures[0] == pytest.approx(figures[1])
    assert streamed.interval == pytest.approx(
        expected.interval, rel=1e-6 if isinstance(target, str) else 1e-2
    )


@pytest.mark.parametrize(("given", "written"), [("csv", "csv"), ("csv", "parquet"), ("parquet", "parquet")])
def test_apply_streams(frame, tmp_path, monkeypatch, capsys, given, written):
    # The first batches have no "west", but a level that is spelled nearly the same.
    early = pl.int_range(pl.len()) < 2500
    frame = frame.with_columns(pl.when(early).then(pl.col("town").replace("west", "West")).otherwise("town"))
    find_subgroups(frame, "cost", k=2).save(saved := tmp_path / "found.json")
    getattr(frame, f"write_{given}")(file := tmp_path / f"rows.{given}")
    monkeypatch.setattr(pieces, "TEXT_BYTES", 60_000)
    outputs, messages = [tmp_path / f"{name}.{written}" for name in ("streamed", "loaded")], []
    for output, cells in zip(outputs, (-1, 10**9), strict=True):
        monkeypatch.setattr(scan, "LARGE_CELLS", cells)
        monkeypatch.setattr(scan, "PIECE_CELLS", 20_000)
        main(["apply", str(saved), str(file), "-o", str(output)])
        messages.append([line for line in capsys.readouterr().err.splitlines() if "subgroup_" in line])
    assert messages[0] == messages[1] != []
    assert_frame_equal(*map(getattr(pl, f"read_{written}"), outputs))


def test_too_many_cells_are_refused(folder, monkeypatch):
    monkeypatch.setattr(keys, "MOST_CELLS", 100)
    with (
        Run() as run,
        open_table(folder, run) as table,
        pytest.raises(keys.TooManyCells, match="limit of 100"),
    ):
        table.tally([["ward"]])
