"""Calendar parts, tags and words in the editor and the zoom table."""

import polars as pl
import pytest
from tickets import planted, tickets

import standout


@pytest.mark.parametrize("where", ["tags has Sci-Fi", "comment has refund", "weekday(opened) in {Sat, Sun}"])
def test_each_offer_selects_the_rows_that_it_shows(serve, tmp_path, where):
    data = planted(tickets(1500), where)[0].with_columns(pl.col("tags").str.split("|"))
    data.write_parquet(tmp_path / "tickets.parquet")
    served = serve(tmp_path / "tickets.parquet")
    subject = {"run": served.search("y", depth=1), "where": where}

    def size(description):
        return standout.score_subgroup(data, "y", where=description).size

    shown = served.ask("subgroup", **subject)
    (condition,) = shown["conditions"]
    assert shown["status"] == "significant" and where in condition["choices"]
    assert len(condition["choices"]) > 7 and all(map(size, condition["choices"][:8]))
    assert served.ask("rows", **subject)["page"]["total"] == size(where)

    columns = {each["name"]: each["values"] for each in served.ask("zoom", **subject)["columns"]}
    assert {"tags", "comment", "hour(opened)"} <= set(columns)
    assert ("weekday(opened)" in columns) == (" has " in where)
    for line in (values[-1] for values in columns.values()):
        assert line["size"] == size(f"{where} and {line['condition']}")
