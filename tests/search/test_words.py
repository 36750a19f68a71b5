"""The kernels that work on whole words and vectors, against plain NumPy and Python."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest

import standout
from standout.rows.partitions import as_bits
from standout.stats.binning import find_bins
from standout.stats.shapley import MOST_CONDITIONS, Subsets
from standout.table.frames.text_kernels import number_words


@pytest.mark.parametrize("height", [0, 1, 63, 64, 65, 1000])
def test_rows_pack_into_bits(height):
    rows = np.random.default_rng(height).random(height) < 0.5
    unpacked = np.unpackbits(as_bits(rows).view(np.uint8), bitorder="little")
    assert unpacked.tolist() == [*rows, *[False] * (-height % 64)]


@pytest.mark.parametrize("levels", [1, 2, 4, 5, 15, 16, 24, 25, 100])
@pytest.mark.parametrize("stride", [1, 3])
def test_objects_keep_their_text_wherever_a_level_first_occurs(levels, stride):
    random = np.random.default_rng(levels)
    texts = np.array([f"level {number}" for number in random.permutation(levels)], object)
    cells = texts[random.integers(0, np.linspace(1, levels, 6000).round())]
    frame = pd.DataFrame({"x": pd.Series(cells, dtype=object)})[::stride]
    column = standout.read_table(frame).column("x")
    assert column.levels == tuple(sorted(set(frame["x"])))
    assert [column.levels[code] for code in column.values] == frame["x"].tolist()


@pytest.mark.parametrize("apart", [16, 1 << 32, 1 << 46])
def test_addresses_that_share_either_half_are_told_apart(apart):
    places = np.random.default_rng(0).integers(0, np.linspace(1, 9, 1000).round())
    codes, firsts = np.empty(len(places), np.int32), np.empty(20, np.int64)
    assert number_words(0x7F0000001000 + apart * places, codes, firsts) == len(set(places))
    assert codes.tolist() == pd.factorize(places)[0].tolist()


@pytest.mark.parametrize("levels", [3, 32, 33, 256, 257])
def test_bitsets_hold_each_level_of_few_or_many(levels):
    random = np.random.default_rng(levels)
    codes = {name: random.permutation(2600) % levels for name in "abcde"}
    hits = random.random(2600) < 0.3
    options = {"diverse": False, "alpha": None, "min_size": 1, "nominal": "values", "method": "bsd"}
    texts = {name: [f"v{code}" for code in own] for name, own in codes.items()}
    found = standout.find_subgroups(texts, hits, **options, quality="ps", depth=1, k=3 * levels)
    expected = np.concatenate([np.bincount(own, hits - hits.mean()) for own in codes.values()])
    assert [each.quality for each in found] == pytest.approx(sorted(expected, reverse=True)[: 3 * levels])


@pytest.mark.parametrize("count", [0, 1, 2, 3, 31, 32, 700])
def test_bins_are_those_of_a_plain_search_however_the_edges_lie(count):
    random = np.random.default_rng(count)
    odd = [-np.inf, -1.7e308, -0.0, 5e-324, 1.7e308, np.inf]
    for draw in (random.normal, random.standard_cauchy, lambda size: 1e9 + random.random(size) / 1e5):
        for extra in ([], odd[:1], odd[-1:], odd[1:-1], odd):
            edges = np.unique([*draw(size=count), *extra])
            cells = np.concatenate([draw(size=3000), edges, np.nextafter(edges, 0), odd, [np.nan]])
            bins = np.empty(len(cells), np.uint16)
            find_bins(cells, edges, bins)
            assert bins.tolist() == [*edges.searchsorted(cells[:-1], "right"), len(edges) + 1]


def test_shapley_values_are_the_mean_over_all_orders():
    random = np.random.default_rng(0)
    descriptions = [tuple(random.permutation(12)[:length].tolist()) for length in (1, 2, 2, 3, 5, 12, 5, 4)]
    descriptions += [descriptions[4][:3], descriptions[3]]

    def gain(items):
        return math.sin(sum(3.0**item for item in items))

    subsets = Subsets(descriptions)
    members = [tuple(subsets.items[at] for at in own if at >= 0) for own in subsets.members]
    assert len(set(members)) == len(members)
    assert [members[at] for at in subsets.wholes] == descriptions
    for own, values in zip(
        descriptions, subsets.shapley_values(np.array(list(map(gain, members)))), strict=True
    ):
        if len(own) > MOST_CONDITIONS:
            assert values == ()
            continue
        orders = list(itertools.permutations(own))
        expected = [
            np.mean(
                [gain(order[: order.index(item) + 1]) - gain(order[: order.index(item)]) for order in orders]
            )
            for item in own
        ]
        assert values == pytest.approx(expected)
