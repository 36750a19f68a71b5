import json
import math
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from results.results import SMOKERS, findings, of_every_type

import standout
from standout import Findings, InputError

FIXTURE = Path(__file__).parent / "format-1" / "every-type-of-value.json"


def test_it_is_a_sequence():
    found = of_every_type()
    assert (len(found), found[0], found[-1].size) == (2, SMOKERS, 3)
    assert isinstance(found[:1], Findings)
    assert list(found[:1]) == [SMOKERS]
    assert found.notes == ["Skipped id."]
    assert len({*found, SMOKERS}) == 2
    assert not findings()


def test_lift():
    assert SMOKERS.lift == pytest.approx(3.1)
    assert math.isnan(replace(SMOKERS, baseline=0).lift)


@pytest.mark.parametrize("found", [of_every_type(), findings()])
def test_frames(found):
    polars, pandas = found.to_polars(), found.to_pandas()
    assert polars.columns == list(pandas.columns)
    assert polars["description"].to_list() == list(pandas["description"]) == [s.description for s in found]
    assert polars["size"].to_list() == list(pandas["size"]) == [s.size for s in found]


def test_round_trips(tmp_path):
    found = of_every_type()
    found.save(tmp_path / "found.json")
    for copy in (standout.load(tmp_path / "found.json"), pickle.loads(pickle.dumps(found))):
        assert copy == found
        assert [s.to_sql("duckdb") for s in copy] == [s.to_sql("duckdb") for s in found]
        assert "\"x\" = CAST('NaN'" in copy[1].to_sql("duckdb")


def test_format_1_still_loads():
    assert standout.load(FIXTURE) == of_every_type()


def test_the_saved_form_is_strict_json_even_from_numpy_scalars():
    subgroup = replace(SMOKERS, size=np.int64(312), mean=np.float32(0.5), quality=math.nan, value=np.True_)
    text = findings(subgroup, options={"k": np.int64(3)}).to_json()
    saved = json.loads(text, parse_constant=pytest.fail)
    assert (saved["format"], saved["population"]) == (2, {"size": 5200, "mean": 0.1})
    expected = {"description": "smoker = true and 50 <= age < 70", "size": 312, "mean": 0.5, "lift": 5.0}
    assert saved["subgroups"][0].items() >= (expected | {"p_value": 2e-8, "value": True}).items()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[1]", "no format number"),
        ('{"format": 3}', "format 3.*Upgrade"),
        ('{"format": 1, "type": "findings"}', "lacks 'target'"),
        (FIXTURE.read_text().replace("312", '"312"'), r'subgroups\[0\].size cannot be "312"'),
    ],
    ids=range(6),
)
def test_bad_files_are_refused(tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(InputError, match=message):
        standout.load(tmp_path / "bad.json")


def test_bad_paths_are_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        standout.load(tmp_path / "absent.json")
    with pytest.raises(InputError, match="Cannot write"):
        findings().save(tmp_path / "absent" / "found.json")
