"""How often `explain_change` is right: the tables of docs/change.md.

python benchmarks/change_study.py [public] [forecasts] [quiet] [planted] [--runs N] [--only TEXT]
"""

import argparse
from collections.abc import Iterable
from functools import partial
from statistics import mean
from typing import NamedTuple

from change_cases import Case, Maker, cells, events, forecasts, public, values, wild_plan

FEW = {"channel": 3, "region": 4}
SOME = {"channel": 3, "device": 4, "region": 5}

QUIET: dict[str, Maker] = {
    "events: equal shift": partial(events, shift=15),
    "events: equal ratio": partial(events, ratio=1.3, value="skewed"),
    "events: total, uniform growth": partial(
        events, measure="total", rows=(8000, 10400), ratio=1.1, value="skewed"
    ),
    "events: log-normal revenue, σ = 2": partial(events, measure="total", value="heavy"),
    "events: Pareto revenue, sides of 8 to 1": partial(events, value="pareto", rows=(12000, 1500)),
    "events: a share, sides of 8 to 1": partial(events, value="share", rows=(12000, 1500), ratio=1.3),
    "events: overdispersed counts": partial(events, measure="count", bursts=0.5),
    "events: overdispersed counts, 60 cells": partial(events, measure="count", bursts=0.3, levels=SOME),
    "events: overdispersed counts, 12 cells": partial(events, measure="count", bursts=0.3, levels=FEW),
    "events: mildly overdispersed counts, 60 cells": partial(
        events, measure="count", bursts=0.08, levels=SOME
    ),
    "events: mildly overdispersed counts, 12 cells": partial(
        events, measure="count", bursts=0.04, levels=FEW
    ),
    "events: overdispersed, a mean": partial(events, bursts=0.5, value="skewed"),
    "events: repeated customers, mean": partial(events, customers=1500, value="skewed"),
    "events: repeated customers, total": partial(events, measure="total", customers=1500, value="skewed"),
    "events: repeated customers, equal shift": partial(events, customers=1500, shift=15),
    "events: repeated customers, equal ratio": partial(events, customers=1500, ratio=1.3, value="heavy"),
    "events: repeated customers, noisy days": partial(events, customers=1500, daily=0.2),
    "events: noisy days": partial(events, daily=0.2),
    "cells: Poisson, uniform growth": partial(cells, growth=1.3),
    "cells: sparse, sides of 4 to 1": partial(cells, size=3, growth=0.25),
    "cells: overdispersed": partial(cells, bursts=0.7, growth=1.3),
    "cells: overdispersed, 60 cells": partial(cells, bursts=0.3, levels=SOME),
    "cells: overdispersed, 12 cells": partial(cells, size=500, bursts=0.3, levels=FEW),
    "cells: mildly overdispersed, 12 cells": partial(cells, size=500, bursts=0.06, levels=FEW),
    "cells: Poisson, 12 cells": partial(cells, size=500, levels=FEW),
    "cells: heavy-tailed revenue": partial(cells, tail=1.5, growth=1.1),
    "cells: a rate": partial(cells, form="rate", growth=1.3, bursts=0.2),
    "plan: two draws": partial(cells, form="plan", size=10),
    "plan: exact, with small counts": partial(cells, form="exact plan", size=3),
    "plan: exact, overdispersed": partial(cells, form="exact plan", size=20, bursts=0.7),
    "plan: heavy-tailed misses": wild_plan,
}
PLANTED: dict[str, Maker] = {
    "events: rate of a mean": partial(events, plant="rate", shift=3),
    "events: rate of a total": partial(
        events, measure="total", plant="rate", value="skewed", rows=(15000, 16500)
    ),
    "events: mix of a mean": partial(events, plant="mix", value="skewed"),
    "events: volume of a total": partial(events, measure="total", plant="volume", value="skewed"),
    "events: volume of a count": partial(events, measure="count", plant="volume", rows=(8000, 4000)),
    "events: rate, repeated customers": partial(
        events, plant="rate", customers=6000, rows=(30000, 30000), value="skewed"
    ),
    "cells: total": partial(cells, plant=True, bursts=0.2, growth=1.1),
    "cells: total, 12 cells": partial(cells, plant=True, size=500, levels=FEW),
    "cells: rate": partial(cells, form="rate", plant=True),
    "plan: exact": partial(cells, form="exact plan", plant=True),
}
FORECASTS: dict[str, Maker] = {
    "like S": partial(
        forecasts,
        levels={"a": 10, "b": 12, "c": 10, "d": 8, "e": 5},
        most_noise=0.25,
        lengths=(1, 2, 3, 4, 5),
        least_drop=0.2,
    ),
    "like L": partial(
        forecasts, levels={"a": 10, "b": 24, "c": 10, "d": 15}, most_noise=0.1, lengths=(4,), least_drop=0.5
    ),
}


class Scores(NamedTuple):
    cases: int
    right: int
    listed: int
    true: int

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.listed + self.true)

    def __str__(self) -> str:
        return f"{self.cases} | {self.f1:.2f} | {self.listed - self.right} | {self.true - self.right}"


def scores(cases: Iterable[Case], first_only: bool = False) -> Scores:
    """A segment counts only if its conditions are exactly those of a cause."""
    counts = []
    for case in cases:
        found = list(map(values, case.explain(threads=1)))[: 1 if first_only else None]
        counts.append((1, sum(each in case.causes for each in found), len(found), len(case.causes)))
    return Scores(*map(sum, zip(*counts, strict=True)))


def is_right(case: Case) -> bool:
    found = case.explain(threads=1)
    if not found or values(found[0]) != case.causes[0]:
        return False
    return case.kind in (None, "mix" if abs(found[0].mix) > abs(found[0].rate) else "rate")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["public", "forecasts", "quiet", "planted"])
    parser.add_argument("--runs", type=int, default=100, help="Quiet cases get twice as many.")
    parser.add_argument("--only", default="")
    given = parser.parse_args()

    def chosen(makers: dict[str, Maker], runs: int) -> Iterable[tuple[str, Iterable[Case]]]:
        return ((name, map(make, range(runs))) for name, make in makers.items() if given.only in name)

    if {"public", "forecasts"} & set(given.parts):
        print("| set | cases | F1 | wrong | missed |\n|---|--:|--:|--:|--:|")
    for name in ("S", "L", "B0", "RS") if "public" in given.parts else ():
        print(f"| {name} | {scores(public(name), first_only=name == 'RS')} |", flush=True)
    for name, cases in chosen(FORECASTS, given.runs) if "forecasts" in given.parts else ():
        print(f"| {name} | {scores(cases)} |", flush=True)
    if "quiet" in given.parts:
        print("\n| quiet case | runs with a segment |\n|---|--:|")
        for name, cases in chosen(QUIET, 2 * given.runs):
            print(f"| {name} | {mean(bool(case.explain(threads=1)) for case in cases):.1%} |", flush=True)
    if "planted" in given.parts:
        print("\n| planted change | right segment and kind |\n|---|--:|")
        for name, cases in chosen(PLANTED, given.runs):
            print(f"| {name} | {mean(map(is_right, cases)):.0%} |", flush=True)


if __name__ == "__main__":
    main()
