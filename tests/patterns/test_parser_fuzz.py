"""Whatever is typed, the parser raises an InputError, or gives conditions that work and read back."""

import random

import polars as pl
from patterns import derived_samples, samples

from standout import InputError
from standout.patterns.mask import mask
from standout.patterns.parse import parse
from standout.patterns.sql import to_sql
from standout.patterns.text import describe
from standout.table.read import as_table

TABLE = as_table(
    pl.concat(
        [samples.frame(), derived_samples.frame().drop("day", "at", "clock").head(60)], how="horizontal"
    )
)
DESCRIPTIONS = [
    "text in { a , 50 } and crl.tot != 0.3",
    "0 <= crl.tot < 50 and took > 1h",
    "at in [ 2020-01-01 , 2021-01-01T10:00 ) and clock is not missing",
    "zoned-at >= 2020-01-01T00:00+01:00 and text not in { A }",
    "22 <= hour ( zoned-at ) < 3 and weekday ( day ) not in { Sat , Sun }",
    "month ( at ) in [ Nov , Feb ] and day ( day ) >= 28",
    "piped has Drama and has text has refund and lists has Sci-Fi",
]
ODD = [
    "'",
    '"',
    "`",
    "\\",
    "\0",
    "\ud800",
    "²",
    "٣",
    "İ",
    "nan",
    "-inf",
    "1e999",
    "9" * 400,
    "0001-01-01",
    "or",
]
ODD += ["9999-12-31T23:59-23:00", "24:00", "10:00+01:00", "99999999999d", '""', '"\\ud800"', "all rows", "&&"]
PIECES = [piece for text in DESCRIPTIONS for piece in text.split()] + ODD


def test_damaged_descriptions():
    chance, read = random.Random(0), 0
    for _ in range(6000):
        pieces = chance.choice(DESCRIPTIONS).split()
        for _ in range(chance.choice([1, 1, 2, 5])):
            at = chance.randrange(len(pieces) + 1)
            pieces[at : at + chance.choice([0, 1, 1, 3])] = chance.choices(PIECES, k=chance.choice([0, 1, 1]))
        text = chance.choice(["", " ", " ", " "]).join(pieces)
        try:
            conditions = parse(text, TABLE)
        except InputError as error:
            assert str(error).startswith("At character"), text
            continue
        read += 1
        assert (mask(parse(describe(conditions), TABLE), TABLE) == mask(conditions, TABLE)).all(), text
        assert to_sql(conditions, {}, "duckdb") and all(each.phrase and each.subject for each in conditions)
    assert read > 300
