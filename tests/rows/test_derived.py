"""Calendar parts, tags and words in tables that are read in batches, on Dask, or in a database."""

import dask.dataframe as dd
import duckdb
import polars as pl
import pytest
from tickets import planted, tickets

import standout

WANTED = ["22 <= hour(opened) < 3", "tags has Sci-Fi", "comment has refund"]
TICKETS = tickets(8000)
DATA = TICKETS.with_columns(y=sum(planted(TICKETS, each, z=50)[0]["y"] for each in WANTED))
WITH_LISTS = DATA.with_columns(pl.col("tags").str.split("|"))


def stored(form, folder):
    data = WITH_LISTS if form.endswith("lists") else DATA
    if form == "csv":
        data.write_csv(folder / "tickets.csv")
        return folder / "tickets.csv"
    if form.startswith("duckdb"):
        with duckdb.connect(folder / "tickets.duckdb") as database:
            database.from_arrow(data.to_arrow()).create("tickets")
        return folder / "tickets.duckdb"
    for at, part in enumerate(data.iter_slices(2000)):
        part.write_parquet(folder / f"{at}.parquet")
    return dd.read_parquet(folder) if form == "dask" else folder


@pytest.mark.parametrize(
    "form", ["parquet", "parquet with lists", "csv", "dask", "duckdb", "duckdb with lists"]
)
def test_the_default_list_counts_all_rows(sampled, tmp_path, form):
    found = standout.find_subgroups(stored(form, tmp_path), "y")
    used = {condition.text for each in found for condition in each.conditions}
    # A database gives its zoned times in UTC.
    assert used >= set(WANTED[form.startswith("duckdb") :])
    for each in found:
        own = DATA.filter(each.mask(WITH_LISTS))["y"]
        assert (each.size, each.mean) == (len(own), pytest.approx(own.mean()))


def test_the_textbook_top_k_is_the_same_as_in_memory(streamed, tmp_path):
    options = {"derive": True, "diverse": False, "alpha": None, "depth": 2, "bins": 4, "k": 30}
    batched, whole = (
        standout.find_subgroups(each, "y", **options)
        for each in (stored("parquet with lists", tmp_path), DATA)
    )
    assert [(each.description, each.size) for each in batched] == [
        (each.description, each.size) for each in whole
    ]
    assert "comment has refund" in {condition.text for each in batched for condition in each.conditions}
