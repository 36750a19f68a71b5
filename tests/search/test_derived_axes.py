"""The search's calendar parts, tags and words: what is offered, what it costs, and that it counts rightly."""

import itertools
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from tickets import tickets

import standout
from standout.execution.run import Run
from standout.patterns.mask import mask
from standout.rows.scope import MemorySource
from standout.search.statistics import load_statistics
from standout.search.vocabulary import TermAxis, term_sums
from standout.subgroups.options import Options
from standout.subgroups.prepare import prepare
from standout.subgroups.question import Question
from standout.table.read import as_table
from standout.targets.catalogue import as_target


def encoded(data, **options):
    table, checked = as_table(data.with_columns(y=pl.int_range(len(data)) % 7)), Options(**options)
    question = Question.of(MemorySource(table), as_target("y"), None, checked)
    return table, prepare(question, checked, Run(1)).searcher.encoded


def offered(data, **options):
    space = encoded(data, **options)[1].space
    return {axis.condition(choice).text for axis in space.axes for choice in axis.listed.tolist()}


def with_gaps(rows):
    keep = pl.int_range(rows) % 11 > 0
    return tickets(rows).with_columns(pl.when(keep).then(pl.col("opened", "tags", "comment")))


def test_each_choice_counts_the_rows_of_its_mask():
    table, coded = encoded(with_gaps(700))
    numbers = load_statistics(coded.rows, lambda part: [np.arange(len(part))])
    choices, _ = coded.space.joined([axis.listed for axis in coded.space.axes])
    sizes, totals = numbers.floats(coded.choice_sums(numbers, choices))
    for choice, size, total in zip(choices.tolist(), sizes, totals, strict=True):
        members = mask([coded.space.condition(choice)], table).nonzero()[0]
        assert (size, total) == (len(members), members.sum()), coded.space.condition(choice)

    words = next(a.vocabulary for a in coded.space.axes if isinstance(a, TermAxis) and a.name == "comment")
    sums = coded.rows.total(term_sums, "comment", words.lists, len(words.names), numbers.array, ())
    slowly = [mask([words.has(word)], table).nonzero()[0].sum() for word in words.names]
    assert len(slowly) > 100 and numbers.floats(sums)[1].tolist() == slowly


@pytest.mark.parametrize("method", ["bsd", "sdmap", "beam"])
def test_ranges_that_wrap_are_searched_exactly(method):
    data = with_gaps(300).select("opened")
    table, coded = encoded(data, bins=2)
    masks = [
        np.array([mask([a.condition(c)], table) for c in a.choices().tolist()], float)
        for a in coded.space.axes
    ]
    y = (
        np.random.default_rng(0).normal(size=300)
        + 2 * (data["opened"].dt.hour().is_in([23, 0, 1])).fill_null(False).to_numpy()
    )
    y -= y.mean()
    best = max(((one * y) @ other.T).max() for one, other in itertools.combinations(masks, 2))
    best = max(best, *((one @ y).max() for one in masks))
    options = {"diverse": False, "alpha": None, "quality": "wracc", "bins": 2, "depth": 2, "min_size": 1}
    found = standout.find_subgroups(data, y, derive=True, method=method, k=30, **options)
    assert found[0].quality == pytest.approx(best / 300, rel=0.1 if method == "beam" else 1e-6)
    assert all(each.mean == pytest.approx(y[each.mask(data)].mean()) for each in found)


def test_they_pay_from_their_own_columns_share():
    data = with_gaps(2000)
    space = encoded(data)[1].space
    shares = dict.fromkeys(data.columns, 0.0)
    for place, axis in enumerate(space.axes):
        own = np.exp(-space.choice_costs(axis.choices() | place << 48)).sum()
        is_term = isinstance(axis, TermAxis)
        shares[axis.name] += own * (len(axis.vocabulary.names) * (axis.number == 0) if is_term else 1)
    assert list(shares.values()) == pytest.approx([1 / 5] * 5)


def test_the_textbook_top_k_has_them_only_if_told():
    data, textbook = with_gaps(500), {"diverse": False, "alpha": None}
    new = ("weekday(", " has ", "is not missing")
    for options, expected in [
        ({}, True),
        (textbook, False),
        ({"derive": False}, False),
        (textbook | {"derive": True}, True),
    ]:
        texts = offered(data, **options)
        assert [any(sign in text for text in texts) for sign in new] == [expected] * 3
    with pytest.raises(standout.InputError, match="must be True, False or 'auto'"):
        offered(data, derive="yes")


def days(count, step=1):
    return pl.DataFrame({"d": [date(2020, 1, 1) + timedelta(step * day) for day in range(count)]})


def test_a_part_must_come_round_again():
    def parts(data):
        return {text.partition("(")[0].split()[-1] for text in offered(data) if "(" in text}

    assert parts(days(7)) == set()
    assert parts(days(28)) == {"weekday"}
    assert parts(days(365)) == {"weekday", "day"}
    assert parts(days(200, step=7)) == {"month", "day"}
    assert parts(days(1500).filter(pl.col("d").dt.day() == 1)) == {"month"}
    months = {text for text in offered(days(366 + 59)) if "month" in text}
    assert months == {"month(d) = Jan", "month(d) = Feb", "month(d) in {Jan, Feb}"}


def test_rare_words_and_whole_texts_are_not_offered():
    texts = [
        f"the parcel for Smith{row // 3} came {'late' if row % 2 else 'early'} as usual" for row in range(300)
    ]
    assert offered(pl.DataFrame({"note": texts}), min_size=1) == {"note has early", "note has late"}
    assert offered(pl.DataFrame({"note": texts}), ignore_values={"note": ["Late"]}) == {"note has early"}
