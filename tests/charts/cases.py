"""Results of every shape that a chart or report has to show."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import standout

FAULTS = Path(__file__).parents[2] / "examples" / "faults.csv"
TEXTBOOK = {"diverse": False, "alpha": None, "bins": 4}
SCRIPT = "</script><img src=x onerror=alert(1)><!--"
QUOTES = 'it\'s "q" \\ {{7*7}} &amp;'
PATH_LIKE = "a.b[0]"


def hostile_table(rows=600):
    random = np.random.default_rng(0)
    one, other = random.random((2, rows)) < 0.4
    amount = random.normal(size=rows) + 3 * one + 2 * other
    return pl.DataFrame(
        {
            PATH_LIKE: np.where(one, SCRIPT, "plain"),
            QUOTES: np.where(other, "=1+1\u202e\n", "plain"),
            SCRIPT: amount,
            f"{QUOTES}?": np.where(amount > 2, SCRIPT, PATH_LIKE),
        }
    )


def wordy_table(rows=800, words=14, word="long"):
    random = np.random.default_rng(1)
    flags = random.random((6, rows)) < 0.6
    cells = {
        f"Question {at}: how {' '.join([word] * words)}?": np.where(flag, f"{'Very' * words} 满意", "no")
        for at, flag in enumerate(flags)
    }
    return pl.DataFrame(
        cells | {"y": random.random(rows) < 0.1 + 0.7 * (flags[:3].all(0) | flags[3:].all(0))}
    )


def _faults(*target, **options):
    return standout.find_subgroups(FAULTS, *target, **options)


def _noise():
    random = np.random.default_rng(2)
    return pl.DataFrame({name: random.normal(size=300) for name in "abcy"})


def _scaled(factor, shift=0.0):
    table = pl.read_csv(FAULTS).with_columns(pl.col("repair_cost") * factor + shift)
    return standout.find_subgroups(table, "repair_cost", k=2, **TEXTBOOK)


CASES = {
    "share": lambda: _faults("fault", "yes"),
    "one mean": lambda: _faults("repair_cost", k=1),
    "classes": lambda: _faults("plant", k=4, depth=1, **TEXTBOOK),
    "within": lambda: _faults("fault", "yes", within="plant = Leeds", k=2),
    "adjusted": lambda: _faults("repair_cost", adjust_for="model", direction="both", k=2),
    "textbook": lambda: _faults("fault", "yes", k=40, direction="both", **TEXTBOOK),
    "tiny groups": lambda: _faults("repair_cost", k=2, quality="lift", min_size=1, max_size=3, **TEXTBOOK),
    "huge numbers": lambda: _scaled(1e300),
    "narrow range": lambda: _scaled(-0.001, -1e9),
    "miss": lambda: standout.find_subgroups(_noise(), "y"),
    "nothing": lambda: _faults("fault", "yes", min_quality=1e6, **TEXTBOOK),
    "hostile mean": lambda: standout.find_subgroups(hostile_table(), SCRIPT, ignore=[f"{QUOTES}?"]),
    "hostile share": lambda: standout.find_subgroups(hostile_table(), f"{QUOTES}?", SCRIPT, ignore=[SCRIPT]),
    "hot spots": lambda: standout.find_hotspots(
        FAULTS, "repair_cost", columns=["humidity", "model"], clusters=4, parts=0
    ),
    "hostile clusters": lambda: standout.find_hotspots(hostile_table(), SCRIPT, clusters=PATH_LIKE, parts=0),
    "wordy": lambda: standout.find_subgroups(wordy_table(), "y"),
}


@cache
def case(name):
    return CASES[name]()


@cache
def baskets():
    random = np.random.default_rng(3)
    shares = random.gamma(1.0, size=60)
    rows = [[f"item {at}" for at in random.choice(60, 4, p=shares / shares.sum())] for _ in range(1500)]
    return [[*row, SCRIPT, QUOTES] if at % 20 == 0 else row for at, row in enumerate(rows)]
