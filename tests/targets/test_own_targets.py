"""A user's own target needs nothing but its class."""

from dataclasses import dataclass

import model_oracle as oracle
import pytest

import standout
from standout.targets.models.numbers import number
from standout.targets.models.target import ModelTarget
from standout.targets.regression import Slope


class Claims(standout.Rate):
    pass


@dataclass(frozen=True, eq=False)
class Steepness(ModelTarget):
    """It has no wording of its own."""

    run: object
    rise: object

    def model(self, columns, weights, value):
        return Slope(number(columns[0], "run"), number(columns[1], "rise"), "steepness")


@pytest.mark.parametrize(
    ("target", "words"),
    [(Claims("events", "exposure"), "the rate of events"), (Steepness("x", "y"), "the steepness is")],
)
def test_it_searches_prints_draws_reports_and_saves(target, words, tmp_path):
    frame = oracle.table(3, 900)
    found = standout.find_subgroups(frame, target, columns=oracle.SEARCHED)
    assert "a = p" in str(found) and words in found.sentences()[0] and words in found.to_html()
    assert "model" in found.plot_kinds()
    assert all(found.plot(kind).to_dict() for kind in found.plot_kinds())
    found.save(tmp_path / "found.json")
    assert standout.load(tmp_path / "found.json").evaluate(frame)["mean"][0] == pytest.approx(found[0].mean)
