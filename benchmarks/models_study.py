"""How often the default call reports a false finding for a model target, and how often it finds a true one.

Usage: models_study.py [RUNS [WORD]], where WORD picks the scenarios that contain it.
"""

import sys
from functools import partial

import model_scenarios as scenarios
import numpy as np
from scenarios import jaccard

import standout

SIZES = 300, 2000
TOWNS = [
    f"{kind}: a baseline for each of 25 towns" for kind in ("Regression", "Correlation", "AUC", "Labels")
]
find = partial(standout.find_subgroups, threads=1)


def false_alarms(runs: int, word: str) -> None:
    print("| nothing to find | " + " | ".join(f"{rows:,} rows" for rows in SIZES) + " |\n|---|--:|--:|")

    def alarm(kind: str, seed: int, rows: int) -> bool:
        has_sign = not kind.startswith(("Distribution", "Means", "Labels", "Preferences"))
        direction = ("high", "low", "both")[seed % 3] if has_sign else "high"
        if kind in scenarios.NULLS:
            return bool(find(*scenarios.null(seed, kind, rows), direction=direction))
        if kind in TOWNS:
            return bool(find(*scenarios.by_town(seed, kind.partition(":")[0], rows), direction=direction))
        return bool(find(*scenarios.repeated(seed, rows), direction=direction, groups="unit"))

    for kind in (kind for kind in [*scenarios.NULLS, *TOWNS, "Regression: repeated units"] if word in kind):
        shares = (np.mean([alarm(kind, seed, rows) for seed in range(runs)]) for rows in SIZES)
        print(f"| {kind} | " + " | ".join(f"{share:.0%}" for share in shares) + " |", flush=True)


def recovery(runs: int, word: str) -> None:
    print("\n| one group in 2,000 rows | comes first (Jaccard 0.7) | anything else listed |\n|---|--:|--:|")
    for kind in (kind for kind in scenarios.PLANTED if word in kind):
        outcomes = []
        for seed in range(runs):
            frame, target, direction, group = scenarios.planted(seed, kind, 2000)
            found = find(frame, target, direction=direction)
            outcomes.append([bool(found) and jaccard(found[0].mask(frame), group) >= 0.7, len(found) > 1])
        print(
            f"| {kind} | " + " | ".join(f"{share:.0%}" for share in np.mean(outcomes, 0)) + " |", flush=True
        )


if __name__ == "__main__":
    settings = int(sys.argv[1]) if len(sys.argv) > 1 else 60, sys.argv[2] if len(sys.argv) > 2 else ""
    false_alarms(*settings)
    recovery(*settings)
