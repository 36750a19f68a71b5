"""Wide tables and long texts are worked through in blocks, which must not change what is found."""

import numpy as np
import polars as pl
import pytest

import standout
from standout.patterns.conditions.has import HasWord
from standout.search import encoded, space, trend, vocabulary
from standout.subgroups import prepare


@pytest.mark.parametrize(
    "options", [{}, {"nominal": "sets"}, {"diverse": False, "alpha": None, "method": "beam"}]
)
def test_a_table_that_counts_as_wide_gives_the_same_list(options, monkeypatch):
    random = np.random.default_rng(0)
    cells, shop = random.normal(size=(8, 2000)).round(2), random.choice(list("abcdef"), 2000)
    cells[7] = cells[0] + 0.05 * cells[7]
    y = random.normal(size=2000) + 2 * ((cells[0] > 0.3) & (cells[5] < 0)) + (shop == "c")
    frame = pl.DataFrame(cells.T).with_columns(shop=shop, y=pl.Series(y).scatter(3, None))
    whole = standout.find_subgroups(frame, "y", **options)
    monkeypatch.setattr(prepare, "_MANY_COLUMNS", 1)
    monkeypatch.setattr(trend, "_CELLS_AT_A_TIME", 500)
    for module in (space, encoded):
        monkeypatch.setattr(module, "CHOICES_AT_A_TIME", 70)
    assert len(whole) > 1
    assert standout.find_subgroups(frame, "y", **options) == whole


def test_words_that_are_split_in_blocks_need_no_copy_of_the_text(monkeypatch):
    random = np.random.default_rng(0)
    words = np.array(["the", "Late", "late", *(f"word{number}" for number in range(60))])
    texts = [" ".join(own) for own in random.choice(words, (1500, 9))]
    is_late = np.array(["late" in text.lower().split() for text in texts])
    frame = pl.DataFrame({"note": texts, "y": random.random(1500) < 0.1 + 0.6 * is_late})
    with monkeypatch.context() as patched:
        patched.setattr(vocabulary, "_FEW_CHARACTERS", 1)
        patched.setattr(HasWord, "mask", lambda *_: pytest.fail("The search read the text again."))
        (found,) = standout.find_subgroups(frame, "y")
    assert (found.size, found.mean) == (is_late.sum(), pytest.approx(frame["y"].filter(is_late).mean()))
    assert found.mask(frame).tolist() == is_late.tolist()
