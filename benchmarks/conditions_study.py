"""How often planted weekends, nights, seasons, tags and words are found, and what other findings pay.

Usage: conditions_study.py [RUNS]
"""

import sys
from functools import cache, partial

import numpy as np
import polars as pl
from scenarios import jaccard
from tickets import PLANTS, planted, tickets

import standout

ROWS = 4000
find = partial(standout.find_subgroups, threads=1)
table = cache(partial(tickets, ROWS))


def recovery(runs: int) -> None:
    print(
        "| planted | rows | comes first | in these very words | anything else listed |\n|---|--:|--:|--:|--:|"
    )
    for description in PLANTS:
        outcomes, sizes = [], []
        for seed in range(runs):
            data, group = planted(table(seed), description, seed)
            found = find(data, "y")
            is_first = bool(found) and jaccard(found[0].mask(data), group) >= 0.7
            is_exact = is_first and set(found[0].description.split(" and ")) == set(
                description.split(" and ")
            )
            outcomes.append([is_first, is_exact, len(found) > 1])
            sizes.append(group.sum())
        shares = " | ".join(f"{share:.0%}" for share in np.mean(outcomes, 0))
        print(f"| `{description}` | {np.mean(sizes):,.0f} | {shares} |", flush=True)


def false_alarms(runs: int) -> None:
    targets = {
        "normal": lambda random: random.normal(size=ROWS),
        "log-normal": lambda random: random.lognormal(size=ROWS),
        "a share of 30%": lambda random: random.random(ROWS) < 0.3,
        "a share of 2%": lambda random: random.random(ROWS) < 0.02,
    }
    print("\n| target of pure noise | any finding |\n|---|--:|")
    for name, draw in targets.items():
        alarms = [
            bool(find(table(seed % runs), draw(np.random.default_rng([seed, 2])), direction=direction))
            for seed, direction in enumerate(["high", "both"] * runs)
        ]
        print(f"| {name} | {np.mean(alarms):.1%} |", flush=True)


def other_columns(runs: int) -> None:
    print("\n| `region = north`, at z | found with `derive=False` | found by default |\n|---|--:|--:|")
    for z in (3.5, 4.5):
        outcomes = []
        for seed in range(runs):
            group = (table(seed)["region"] == "north").to_numpy()
            y = np.random.default_rng([seed, 3]).normal(z * group / np.sqrt(group.sum() * 0.75))
            data = table(seed).with_columns(y=pl.Series(y))
            results = (find(data, "y", derive=derive) for derive in (False, True))
            outcomes.append(
                [any(jaccard(each.mask(data), group) >= 0.7 for each in found) for found in results]
            )
        print(f"| {z} | " + " | ".join(f"{share:.0%}" for share in np.mean(outcomes, 0)) + " |", flush=True)


if __name__ == "__main__":
    for study in (recovery, false_alarms, other_columns):
        study(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
