import enum
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from standout import InputError, find_itemsets, read_baskets
from standout.baskets.numbering import numbered, numbered_by_dict, sizes_of

# Python gives -1 and -2 one hash, and so 0, 2**61 - 1 and the empty text.
WHOLE = st.sampled_from([0, 1, -1, -2, 2**61 - 1, 2**63, 2**64, -(2**63)])
TEXTS = st.sampled_from(["", "1", "tea", "thé", "a\0b", "\ud800", "ab", "\u6261"]) | st.text(max_size=2)
OTHERS = st.sampled_from([None, 1.0, True, np.str_("tea"), np.int64(1), ("tea", 1)])


def by_hand(baskets):
    distinct = list(dict.fromkeys(item for basket in baskets for item in basket))
    place = {item: number for number, item in enumerate(distinct)}
    return [place[item] for basket in baskets for item in basket], distinct


@pytest.mark.parametrize("items", [TEXTS, WHOLE, WHOLE | TEXTS, WHOLE | TEXTS | OTHERS])
@given(data=st.data())
def test_items_are_numbered_as_a_dict_would(items, data):
    kinds = st.sampled_from([list, tuple, set, frozenset])
    baskets = data.draw(st.lists(st.builds(lambda kind, held: kind(held), kinds, st.lists(items))))
    codes, distinct = numbered(baskets, sizes_of(baskets)) or numbered_by_dict(baskets)
    assert (codes.tolist(), distinct) == by_hand(baskets)


def test_the_table_grows_for_many_items_and_for_one_long_basket():
    baskets = [[n, n // 3] for n in range(9000)] + [list(range(-80_000, 0))]
    codes, distinct = numbered(baskets, sizes_of(baskets))
    assert (codes.tolist(), distinct) == by_hand(baskets)


def test_reading_leaves_every_reference_count_as_it_was():
    item = "".join(["te", "a"])
    baskets = [[item, "jam"], (item,), {item, "egg"}]
    watched = [item, *baskets]
    read_baskets(baskets)
    before = list(map(sys.getrefcount, watched))
    read_baskets(baskets)
    assert list(map(sys.getrefcount, watched)) == before


def test_a_basket_that_changed_since_it_was_measured_is_not_read_past_its_end():
    baskets = [["tea", "jam"], ["tea"]]
    sizes = sizes_of(baskets)
    baskets[0].pop()
    assert numbered(baskets, sizes) is None


def test_a_basket_that_changes_while_it_is_read_shifts_no_item(monkeypatch):
    baskets = [["tea", "jam"], ["egg"]]

    def measure_then_change(own):
        sizes = sizes_of(own)
        baskets[0].pop()
        return sizes

    monkeypatch.setattr("standout.baskets.lists.sizes_of", measure_then_change)
    assert counts(baskets) == {("tea",): 1, ("egg",): 1}


def counts(baskets):
    found = find_itemsets(baskets, min_support=1, min_length=1).to_polars()
    return {tuple(items): count for items, count in found.select("items", "count").iter_rows()}


def test_texts_with_the_same_bytes_in_memory_stay_apart():
    texts = ["ab", "\u6261", "\u6261\u0001", "ab\x01\x00", "\U00016261"]
    assert counts([[text] for text in texts]) == {(text,): 1 for text in texts}


def test_equal_items_have_one_label_whichever_comes_first():
    drink = enum.Enum("Drink", {"TEA": "tea"}, type=str).TEA
    assert counts([[drink], ["tea"]]) == counts([["tea"], [drink]]) == {("tea",): 2}
    assert counts([[np.True_], [1]]) == counts([[np.float32(1)], [True]]) == {(1,): 2}


@pytest.mark.parametrize(
    ("baskets", "message"),
    [
        ([["tea"], "jam"], "Each basket must be a list"),
        ([[["tea"]]], "must be labels"),
        ([["\ud800"]], "must be labels"),
    ],
)
def test_what_is_no_basket_or_no_item_is_refused(baskets, message):
    with pytest.raises(InputError, match=message):
        read_baskets(baskets)
