"""Generated files of each layout are read rightly, or refused with options that then read them rightly."""

import csv
import io
import random

import pandas as pd
import pytest
from basket_samples import contents

from standout import InputError, read_baskets

LABELS = {
    "words": lambda n: "bcdfg"[n % 5] + "aeiou"[n // 5 % 5] + "st"[n // 25],
    "phrases": lambda n: ["", "fresh ", "dried red "][n % 3] + LABELS["words"](n),
    "numbers": lambda n: str(n + 1),
    "codes": lambda n: f"SKU-{n * 37:04}",
}


def one_hot(baskets):
    items = sorted(set().union(*baskets))
    return [items, *([int(item in basket) for item in items] for basket in baskets)]


def padded(baskets):
    width = max(map(len, baskets))
    return [[f"Item {n + 1}" for n in range(width)], *(row + [""] * (width - len(row)) for row in baskets)]


def log(baskets):
    return [[f"R{n}", item] for n, basket in enumerate(baskets) for item in basket]


# The rows of each layout, and the options that its user would give if asked.
LINES = {
    "plain": (lambda baskets: baskets, None),
    "title": (lambda baskets: [["Sales of the corner shop"], [], *baskets], None),
    "id first": (lambda baskets: [[f"R{n}", *row] for n, row in enumerate(baskets)], None),
    "id last": (lambda baskets: [[*row, f"R{n}"] for n, row in enumerate(baskets)], None),
    "day first": (
        lambda baskets: [[f"2024-03-0{n % 3 + 1}", *row] for n, row in enumerate(baskets)],
        {"ignore": ["column_1"]},
    ),
    "log with no header": (log, {"header": False, "transaction": "column_1", "item": "column_2"}),
}
TABLES = {
    "lists": (lambda baskets: [["bill", "goods"], *enumerate(map(repr, baskets))], None),
    "an item in each cell": (padded, None),
    "one-hot": (one_hot, None),
    "log": (lambda baskets: [["bill", "good"], *log(baskets)], {"transaction": "bill", "item": "good"}),
}


@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.parametrize("layout", [*LINES, *TABLES])
def test_a_layout_is_read_or_its_advice_works(tmp_path, layout, kind):
    rows_of, options = (LINES | TABLES)[layout]
    draw = random.Random(layout + kind)
    for size in (7, 30, 300):
        labels = list(map(LABELS[kind], range(draw.choice([8, 50]))))
        baskets = [draw.sample(labels, draw.randint(1, 5)) for _ in range(size)]
        separator = draw.choice(",;\t|")
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows_of(baskets))
        (path := tmp_path / "baskets.csv").write_text(text.getvalue(), newline="")
        for source in [path, pd.read_csv(path, sep=separator)] if layout in TABLES else [path]:
            if options:
                with pytest.raises(InputError) as refusal:
                    read_baskets(source)
                assert all(f"{option}=" in str(refusal.value) for option in options)
            found = contents(read_baskets(source, **options or {}))
            assert sorted(sorted(map(str, row)) for row in found) == sorted(map(sorted, baskets))
