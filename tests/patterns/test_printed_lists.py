"""Lists that pandas wrote to a CSV file select the rows that the lists themselves do."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import standout


@pytest.mark.parametrize("container", [list, tuple, np.array])
@pytest.mark.parametrize(
    "tags", [[f"a rather long tag {n}" for n in range(8)], [1, 2, 3, 10, 11, 13, 30, 31]]
)
def test_a_tag_selects_the_same_rows_in_a_frame_its_file_and_sql(container, tags, tmp_path):
    chance = np.random.default_rng(0)
    lists = [chance.choice(tags, chance.integers(0, 6), replace=False).tolist() for _ in range(500)]
    expected = [tags[2] in each for each in lists]
    frame = pd.DataFrame({"tags": list(map(container, lists)), "hit": expected ^ (chance.random(500) < 0.1)})
    frame.to_csv(path := tmp_path / "rows.csv", index=False)

    for searched in (frame, path):
        best = standout.find_subgroups(searched, "hit")[0]
        assert list(best.mask(frame)) == list(best.mask(path)) == expected
    with closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv(path).to_sql("data", database)
        selected = database.execute(f"SELECT {best.to_sql('sqlite')} FROM data").fetchall()
    assert [bool(cell) for (cell,) in selected] == expected
