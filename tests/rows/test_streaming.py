"""Tables read in batches on one machine, against the same tables in memory."""

import gzip
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from split_tables import assert_same, assert_true_of, write

import standout
from standout import InputError, find_subgroups, read_table, scan_table
from standout.cli import main
from standout.rows.batches import pieces, scan

pytestmark = pytest.mark.usefixtures("streamed")

TEXTBOOK = {"diverse": False, "alpha": None, "min_size": 1}
CUTS = {"age": [30, 60, 86], "dose": [5, 15], "cost": [100], "ward": [75], "seen": ["2021-01-01"]}


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("ill", {}),
        ("cost", {"direction": "both"}),
        ("town", {"k": 3, "depth": 2}),
        ("ill", {"weights": "count", "within": "age >= 40 and town != north"}),
        ("cost", {"groups": "town", "alpha": None, "k": 2}),
        ("ill", {"groups": "ward", "columns": ["dose", "smoker", "town"], "nominal": "sets"}),
        ("ill", {**TEXTBOOK, "method": "bsd", "bins": 4}),
        ("cost", {**TEXTBOOK, "method": "sdmap", "bins": 3, "depth": 4, "ignore": ["seen", "ward"]}),
        ("cost", {**TEXTBOOK, "method": "beam"}),
        (
            "ill",
            {**TEXTBOOK, "method": "sdmap", "depth": 4, "bins": {**CUTS, "cost": 300}, "numeric": "bins"},
        ),
        (standout.Effect("ill", "treated"), {}),
        (standout.Correlation("age", "cost"), {"k": 2}),
        (standout.Regression("age", "cost"), {"k": 2, "weights": "count"}),
        (standout.Rate("ill", "dose"), {"k": 2}),
        (standout.Distribution("cost"), {"k": 2}),
    ],
)
def test_a_folder_gives_the_answer_of_the_one_table(frame, folder, target, options):
    assert_same(find_subgroups(folder, target, **options), find_subgroups(frame, target, **options))


@pytest.mark.parametrize("kind", ["pattern", "file", "lazy", "sorted lazy", "dask", "csv"])
def test_every_kind_of_source(frame, folder, tmp_path, kind):
    frame.write_parquet(tmp_path / "one.parquet", row_group_size=700)
    source = {
        "pattern": lambda: str(folder / "part-*.parquet"),
        "file": lambda: tmp_path / "one.parquet",
        "lazy": lambda: pl.scan_parquet(folder).filter(pl.col("age") > 0),
        "sorted lazy": lambda: frame.lazy().sort("age", maintain_order=True),
        "dask": lambda: dd.read_parquet(folder),
        "csv": lambda: write(frame, tmp_path / "csv", suffix="csv"),
    }[kind]()
    assert_same(find_subgroups(source, "ill"), find_subgroups(frame, "ill"))


@pytest.mark.parametrize("method", ["bsd", "sdmap", "beam"])
@pytest.mark.parametrize("target", ["ill", "cost"])
def test_with_the_same_cuts_a_sample_changes_nothing(frame, folder, sampled, target, method):
    options = {**TEXTBOOK, "bins": {name: cuts for name, cuts in CUTS.items() if name != target}, "k": 20}
    found, expected = (find_subgroups(data, target, method=method, **options) for data in (folder, frame))
    assert [(each.description, each.size) for each in found] == [(e.description, e.size) for e in expected]


@pytest.mark.parametrize(
    "options",
    [{"bins": 4}, {"bins": 25, "depth": 1}, {"bins": 5, "weights": "count"}, {"bins": 6, "cuts": "width"}],
)
def test_a_number_of_bins_gives_the_cuts_of_all_rows(frame, folder, sampled, options):
    options = {**TEXTBOOK, "method": "sdmap", "columns": ["dose", "cost", "seen"], "k": 40, **options}
    assert_same(find_subgroups(folder, "ill", **options), find_subgroups(frame, "ill", **options))


@pytest.mark.parametrize("options", [{}, {**TEXTBOOK, "bins": 7}, TEXTBOOK])
@pytest.mark.parametrize("target", ["ill", "cost"])
def test_figures_are_of_all_rows_when_cuts_come_from_a_sample(frame, folder, sampled, target, options):
    found = find_subgroups(folder, target, **options)
    assert_true_of(found, frame, target)
    if options:  # The search ranked the very rows that the descriptions select.
        expected = find_subgroups(frame, target, **options)
        assert found[0].quality == pytest.approx(expected[0].quality, rel=0.05)
        assert [each.quality for each in found] == sorted((each.quality for each in found), reverse=True)


def test_the_split_into_files_does_not_matter(frame, folder, tmp_path, sampled):
    other = write(frame, tmp_path, files=11)
    assert_same(find_subgroups(other, "cost", threads=1), find_subgroups(folder, "cost"))


def test_what_the_sample_misses_is_still_found(tmp_path, sampled):
    rows = np.arange(30_000)
    rare = np.isin(rows, np.arange(20_001, 20_007))
    noise = np.random.default_rng(0).random(len(rows))
    frame = pl.DataFrame(
        {
            "lot": np.where(rare, "rare", "usual"),
            "gap": np.where(rare, np.nan, noise),
            "row": rows,
            "name": [f"n{row}" for row in rows],
            "bad": rare,
        }
    )
    for suffix in ("parquet", "csv"):
        files = write(frame.fill_nan(None), tmp_path / suffix, suffix=suffix)
        found = find_subgroups(files, "bad", min_size=2)
        assert (found[0].size, found[0].mean) == (6, 1)
        assert {found[0].description, *(a.description for a in found[0].alternatives)} == {
            "lot = rare",
            "gap is missing",
        }
        assert all(f"'{name}': it looks like an identifier" in str(found.notes) for name in ("row", "name"))


def test_a_text_column_is_kept_up_to_the_limit_and_does_not_sway_the_others(frame, tmp_path, sampled):
    user, row = np.random.default_rng(0).integers(0, 1400, len(frame)), pl.int_range(pl.len())
    frame = frame.with_columns(
        user=pl.Series([f"u{number}" for number in user]),
        cost=pl.when(row == 5001).then(pl.lit("oops")).otherwise(pl.col("cost").cast(str)),
    )
    folder = write(frame, tmp_path, suffix="csv")
    found, expected = (find_subgroups(data, "cost", groups="user") for data in (folder, read_table(folder)))
    assert (found.kinds, found.population.size) == (expected.kinds, expected.population.size)
    assert "read 1 cell unlike the rest" in str(found.notes)


def test_a_column_of_a_dask_table_may_be_called_notes(frame):
    table = frame.rename({"town": "notes"}).to_pandas()
    assert_same(find_subgroups(dd.from_pandas(table, 2), "ill"), find_subgroups(table, "ill"))


def test_a_table_in_memory_keeps_its_columns_of_lists(frame):
    table = frame.with_columns(tags=pl.concat_list("age")).to_dict(as_series=False)
    assert_same(find_subgroups(scan_table(table), "ill"), find_subgroups(table, "ill"))


def untidy_lines(frame):
    """The first file's days could be months, its amounts thousands, and only the last has a zip with a 0."""
    for place, row in enumerate(frame.iter_rows(named=True)):
        early, late = place < 500, place > len(frame) - 20
        yield ";".join(
            [
                f"{place % (12 if early else 28) + 1:02}/{place % 11 + 1:02}/2021",
                "n/a" if row["dose"] is None else f"{row['dose']:.{3 if early else 4}f}".replace(".", ","),
                "01067" if late else str(10_000 + row["ward"] % 5),
                "unknown" if place == 3000 else f"{row['cost'] or 1:.5f}".replace(".", ","),
                f'"{row["town"]}\n{"é;"}"' if row["town"] else "",
                ("Yes" if row["smoker"] else "no") + " " * late,
                "TRUE" if row["ill"] else "FALSE",
            ]
        )


def write_untidy(file, lines):
    text = "\n".join(
        ["Export", "", "day;dose;zip;cost;town;smoker;ill", *lines, "", "Source: the clinic", ""]
    )
    content = text.encode("cp1252")
    file.write_bytes(gzip.compress(content) if file.suffix == ".gz" else content)
    return file


@pytest.fixture
def untidy(frame, tmp_path):
    lines = list(untidy_lines(frame))
    for start in range(0, len(lines), 500):
        write_untidy(tmp_path / f"{start}.csv", lines[start : start + 500])
    return tmp_path


def test_untidy_files_are_typed_as_one_table(untidy):
    assert_same(find_subgroups(untidy, "ill"), find_subgroups(read_table(untidy), "ill"))
    options = {"types": {"zip": "number", "smoker": ["no", "Yes"]}, "missing": {"zip": "10001"}}
    assert_same(*(find_subgroups(read(untidy, **options), "ill") for read in (scan_table, read_table)))


def test_untidy_files_are_typed_alike_from_a_sample(untidy, sampled):
    found, table = find_subgroups(untidy, "cost", **TEXTBOOK), read_table(untidy)
    assert found.kinds == {name: table.column(name).kind for name in table.columns}
    assert (found.kinds["zip"], found.kinds["day"], found.kinds["dose"]) == ("category", "date", "number")
    assert_true_of(found, table.to_polars(), "cost")


@pytest.mark.parametrize("name", ["long.csv", "long.csv.gz"])
def test_a_long_text_file_is_read_in_chunks(frame, tmp_path, monkeypatch, name):
    monkeypatch.setattr(pieces, "TEXT_BYTES", 40_000)
    file = write_untidy(tmp_path / name, untidy_lines(frame))
    found, expected = find_subgroups(file, "ill"), find_subgroups(read_table(file), "ill")
    assert_same(found, expected)


def test_folder_names_and_types_of_parquet_files(frame, tmp_path):
    frame.write_parquet(tmp_path, partition_by="count")
    for file in tmp_path.rglob("*.parquet"):
        pl.read_parquet(file, hive_partitioning=False).drop("count").write_parquet(file)
    options = {"types": {"age": "ordered", "count": "category"}, "missing": {"town": "east"}}
    assert_same(*(find_subgroups(read(tmp_path, **options), "ill") for read in (scan_table, read_table)))


def test_a_column_may_be_empty_or_of_another_width_in_one_file(frame, tmp_path):
    frame = frame.rename({"dose": "^dose$"})
    first = frame[:2000].with_columns(town=None, age=pl.col("age").cast(pl.Float32))
    first.write_parquet(tmp_path / "a.parquet")
    frame[2000:].write_parquet(tmp_path / "b.parquet")
    assert_same(find_subgroups(tmp_path, "ill"), find_subgroups(read_table(tmp_path), "ill"))


def test_a_dask_table_keeps_the_order_of_its_levels(frame):
    table = frame.to_pandas()
    table["band"] = pd.cut(table.pop("dose"), [0, 5, 15, np.inf], labels=["low", "mid", "high"])
    assert_same(find_subgroups(dd.from_pandas(table, 4), "ill"), find_subgroups(table, "ill"))
    other = table.assign(band=table["band"].cat.reorder_categories(["mid", "low", "high"]))
    with pytest.raises(InputError, match="disagree on the levels of 'band'"):
        find_subgroups(dd.from_map(lambda i: [table, other][i], [0, 1], enforce_metadata=False), "ill")


@pytest.mark.parametrize(
    ("suffix", "spoil", "cause"),
    [
        ("parquet", lambda frame, file: frame.drop("dose").write_parquet(file), "lacks 'dose'"),
        ("parquet", lambda frame, file: frame.cast({"age": str}).write_parquet(file), "'age' is String"),
        ("parquet", lambda _, file: file.write_bytes(file.read_bytes()[:-500]), "cut short"),
        ("parquet", lambda _, file: file.write_bytes(b""), "cut short|empty"),
        ("csv", lambda frame, file: frame.drop("dose").write_csv(file), "lacks 'dose'"),
        ("csv", lambda _, file: file.write_bytes(file.read_bytes()[:-25]), "cut short"),
    ],
)
def test_a_bad_file_is_named(frame, tmp_path, suffix, spoil, cause):
    spoil(frame, write(frame, tmp_path, suffix=suffix) / f"part-4.{suffix}")
    with pytest.raises(InputError, match=cause) as caught:
        find_subgroups(tmp_path, "ill")
    assert f"part-4.{suffix}" in str(caught.value)


@pytest.mark.parametrize("large", [-1, 10**9])
@pytest.mark.parametrize("read", [pl.scan_parquet, dd.read_parquet])
@pytest.mark.parametrize("is_cut", [True, False])
def test_a_lazy_table_of_bad_files_is_bad_input(frame, tmp_path, monkeypatch, large, read, is_cut):
    monkeypatch.setattr(scan, "LARGE_CELLS", large)
    file = write(frame, tmp_path) / "part-4.parquet"
    frame.drop("dose").write_parquet(file)
    if is_cut:
        file.write_bytes(file.read_bytes()[:-500])
    with pytest.raises(InputError, match=r"cannot be read .* pass their folder"):
        find_subgroups(read(tmp_path), "ill")


@pytest.mark.parametrize(
    ("target", "options", "named"),
    [
        ("ill", {**TEXTBOOK, "adjust_for": "age"}, "adjust_for"),
        ("ill", {**TEXTBOOK, "cuts": "entropy"}, "entropy"),
        ("cost", {"quality": "median"}, "median"),
        (np.ones(6000), {}, "array"),
        (standout.AUC("ill", "cost"), TEXTBOOK, "AUC"),
        ("ill", {**TEXTBOOK, "bins": "all"}, "bins='all'"),
        ("ill", {"within": "age > 200"}, "No row meets"),
        ("illl", {}, "Did you mean 'ill'"),
    ],
)
def test_what_cannot_run_is_refused_by_name(folder, sampled, target, options, named):
    with pytest.raises(InputError, match=named):
        find_subgroups(folder, target, **options)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("option", ["types", "missing"])
def test_a_misspelt_column_in_a_reading_option_is_refused(frame, tmp_path, suffix, option):
    table = scan_table(write(frame, tmp_path, suffix=suffix), **{option: {"agee": "category"}})
    with pytest.raises(InputError, match="Did you mean 'age'"):
        find_subgroups(table, "ill")


@pytest.mark.parametrize("target", ["cost", standout.Correlation("age", "cost")])
def test_an_infinite_target_is_refused_without_a_count_from_the_sample(frame, tmp_path, sampled, target):
    frame = frame.with_columns(cost=pl.when(pl.col("ward") == 3).then(np.inf).otherwise("cost"))
    with pytest.raises(InputError, match="'cost' has infinite values"):
        find_subgroups(write(frame, tmp_path), target)


def test_hot_spots_of_a_small_folder_are_those_of_the_table(frame, folder):
    found, expected = (standout.find_hotspots(data, "cost", clusters=4) for data in (folder, frame))
    assert_same(found, expected)
    assert found.labels.tolist() == expected.labels.tolist()


def test_hot_spots_fit_on_a_sample_and_score_on_all_rows(frame, folder, sampled):
    found = standout.find_hotspots(folder, "ill", clusters=4)
    assert_true_of(found, frame, "ill")
    labelled = frame.with_columns(cluster=found.assign(frame))
    counted = labelled.group_by("cluster").agg(pl.len(), pl.mean("ill")).sort("cluster")
    clusters = found.clusters.sort("cluster")
    assert clusters["size"].to_list() == counted["len"].to_list()
    assert clusters["score"].to_list() == pytest.approx(counted["ill"].to_list())
    with pytest.raises(InputError, match="clustering of your own"):
        standout.find_hotspots(folder, "ill", clusters="town")


def test_segments_are_fitted_on_a_sample_and_counted_on_all_rows(frame, folder, sampled):
    found = standout.find_hotspots(folder, clusters=4)
    labels = found.assign(frame)
    assert [(each.size, each.rule_size) for each in found] == [
        ((labels == each.cluster).sum(), each.mask(frame).sum()) for each in found
    ]


def test_the_command_streams_with_its_reading_options(folder, capsys):
    main(["subgroups", str(folder), "--target", "ill", "--missing", "Moon"])
    streamed = capsys.readouterr().out
    assert "smoker = true" in streamed
    assert "Moon" not in streamed


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="lists open files as Linux does")
def test_the_columns_on_disk_are_freed(frame, folder, tmp_path):
    def unnamed():
        return sum(link.is_symlink() and "(deleted)" in str(link.readlink()) for link in fds.iterdir())

    fds, during = Path("/proc/self/fd"), []
    before = unnamed()
    watch = {"progress": lambda stage, _: stage == "Searching" and during.append(unnamed())}
    find_subgroups(folder, "ill", **watch, **TEXTBOOK)
    assert unnamed() <= before < during[0]

    file = write(frame, tmp_path, suffix="csv") / "part-5.csv"
    file.write_bytes(file.read_bytes()[:-25])
    # The traceback stays, as it does in a notebook.
    with pytest.raises(InputError, match="cut short") as _caught:
        find_subgroups(tmp_path, "ill")
    assert unnamed() <= before
