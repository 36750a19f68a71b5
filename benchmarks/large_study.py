"""How small a group the sample of a large table still finds, and how often it lists one in pure noise.

Each run plants one group of two conditions among 3 million rows of 19 columns. The sample has its usual
half a million rows, so the shares hold for any larger table too.
"""

import numpy as np
import polars as pl
from large import table

import standout

ROWS, RUNS = 3_000_000, 6
# The target, how many times its usual level the group has, and the group's shares of the rows.
CASES = [
    ("a rate of 5%", 6, [4_000, 12_000, 40_000]),
    ("a rate of 5%", 2, [400, 1_200, 4_000]),
    ("a mean of skewed amounts", 6, [4_000, 12_000, 40_000]),
    ("a rate of 5%", 1, [4_000]),
]


def run(frame: pl.DataFrame, kind: str, times: int, one_in: int, seed: int) -> bool:
    """Whether a line holds most of the group and little else; with no group, whether there is any line."""
    random = np.random.default_rng([seed, times, one_in])
    sensor = frame[f"sensor_{seed % 6}"]
    inside = (
        (frame["product"] == f"product {seed}") & (sensor >= sensor.quantile(1 - 40 / one_in))
    ).to_numpy()
    level = np.where(inside, times, 1)
    target = random.random(ROWS) < 0.05 * level if "rate" in kind else random.lognormal(0, 1, ROWS) * level
    found = standout.find_subgroups(frame.with_columns(y=target).lazy(), "y", seed=seed)
    masks = [each.mask(frame) for each in found]
    return any(times == 1 or (rows & inside).sum() > 0.5 * (rows | inside).sum() for rows in masks)


if __name__ == "__main__":
    frame = table(0, ROWS).drop("failed")
    print("| target | the group has | 1 row in | listed |\n|---|---|--:|--:|")
    for kind, times, shares in CASES:
        for one_in in shares:
            runs = RUNS * (1 if times > 1 else 3)
            hits = sum(run(frame, kind, times, one_in, seed) for seed in range(runs))
            print(f"| {kind} | {times} times that | {one_in:,} | {hits} of {runs} |", flush=True)
