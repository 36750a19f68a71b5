"""The files in format-1/ were saved by release 0.1.0, from made-up data. They must never be rewritten."""

import json
from pathlib import Path

import pytest

import standout

FILES = sorted((Path(__file__).parent / "format-1").glob("*.json"))


def lost(old, new, where="result"):
    """The places where the new content lacks or changes something of the old."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [place for key in old for place in lost(old[key], new.get(key, ...), f"{where}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [place for at, item in enumerate(old) for place in lost(item, new[at], f"{where}[{at}]")]
    return [] if old == new else [where]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_it_opens_whole_and_prints(path):
    old, result = json.loads(path.read_text()), standout.load(path)
    assert old["format"] == 1
    assert lost(old, json.loads(result.to_json())) == ["result.format"]
    assert len(result.to_polars()) > 0
    printed = " ".join(str(result).split())
    for subgroup in old.get("subgroups", [])[:1]:
        assert subgroup["description"].split(" and ")[0] in printed
        assert f"{subgroup['size']:,} rows" in result.sentences()[0]
    assert printed


def test_every_kind_of_result_has_a_file():
    contents = [json.loads(path.read_text()) for path in FILES]
    assert {each["type"] for each in contents} == {"findings", "hotspots", "nb_model", "itemsets", "rules"}
    targets = [each["target"] for each in contents if "target" in each]
    kinds = {each["model"]["kind"] if each.get("model") else each["kind"] for each in targets}
    models = {"AUC", "Correlation", "Distribution", "Effect", "Means", "Rate", "Regression"}
    assert kinds == {"share", "mean", "classes", *models}
