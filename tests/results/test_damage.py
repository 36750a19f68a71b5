"""A damaged saved result is refused with an InputError, or else it opens and works."""

import copy
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
from results.results import SMOKERS, findings

import standout
from standout import InputError
from standout.patterns.conditions.calendar import Calendar
from standout.patterns.conditions.has import HasTag, HasWord
from standout.patterns.terms import Joining

TEXTS = {path.stem: path.read_text() for path in sorted((Path(__file__).parent / "format-1").glob("*.json"))}
DERIVED = (
    Calendar("at", "hour", (22, 23), "Europe/Paris"),
    HasTag("a", "b", Joining("|")),
    HasWord("c", "d"),
)
TEXTS["derived"] = findings(replace(SMOKERS, conditions=DERIVED, contributions=())).to_json()
STRANGERS = [None, True, 0, -1, 1.5, 1e308, 5e-324, 10**400, "", "../x", "nan", "inf", "classes", "\ud800"]
STRANGERS += [[], [[]], [1, 2, 3], {}, {"date": "x"}, {"microseconds": 10**30}, "0001-01-01T00:00+09:00"]
DAMAGES = 150


def places(content):
    """Each container with each of its keys. Only the first two items of a list, which stand for the rest."""
    keys = content if isinstance(content, dict) else range(min(len(content), 2))
    for key in keys:
        yield content, key
        if isinstance(content[key], dict | list):
            yield from places(content[key])


def damaged(text, chance):
    content = json.loads(text)
    every = list(places(content))
    (container, key), (other, other_key) = chance.choice(every), chance.choice(every)
    if chance.random() < 0.15:
        del container[key]
    else:
        container[key] = copy.deepcopy(chance.choice([*STRANGERS, *4 * [other[other_key]]]))
    return json.dumps(content), key


@pytest.mark.parametrize("name", TEXTS)
def test_one_damaged_value(tmp_path, name):
    chance, path, refused = random.Random(name), tmp_path / "damaged.json", 0
    for _ in range(DAMAGES):
        text, key = damaged(TEXTS[name], chance)
        path.write_text(text)
        try:
            result = standout.load(path)
        except InputError:
            refused += 1
            continue
        assert str(result).replace("\n", "").isprintable(), key
        assert json.loads(result.to_json(), parse_constant=pytest.fail)["format"] == 2, key
        result.to_polars()
        if hasattr(result, "subgroups"):
            assert len(result.sentences()) == len([each.to_sql() for each in result]), key
    assert 0 < refused < DAMAGES


@pytest.mark.parametrize("name", ["hotspots", "rules"])
def test_damaged_bytes(tmp_path, name):
    chance, whole = random.Random(name), TEXTS[name].encode()
    for _ in range(50):
        (tmp_path / "cut.json").write_bytes(whole[: chance.randrange(len(whole) - 2)] + chance.randbytes(2))
        with pytest.raises(InputError):
            standout.load(tmp_path / "cut.json")
