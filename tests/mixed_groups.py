"""A table of mixed types with four planted groups, which `truth` numbers."""

from datetime import date, timedelta

import numpy as np
import polars as pl

RATES = np.array([0.7, 0.45, 0.1, 0.05])


def planted(rows=3000, seed=0):
    """0: young, with a big spend. 1: recent sign-ups on the web. 2: no score. 3: the rest."""
    random = np.random.default_rng(seed)
    truth = random.choice(4, rows, p=[0.15, 0.2, 0.25, 0.4])
    days = np.where(truth == 1, random.integers(1100, 1400, rows), random.integers(0, 700, rows))
    frame = pl.DataFrame(
        {
            "age": np.where(truth == 0, random.integers(18, 28, rows), random.integers(40, 70, rows)),
            "spend": random.lognormal(np.where(truth == 0, 8, 4), 0.5).round(2),
            "joined": [date(2020, 1, 1) + timedelta(int(day)) for day in days],
            "channel": np.where(truth == 1, "web", random.choice(["shop", "phone", "post"], rows)),
            "score": np.where(truth == 2, np.nan, random.normal(600, 50, rows).round()),
            "plan": np.where(truth == 2, "trial", "paid"),
            "noise": random.normal(size=rows),
            "member": random.random(rows) < 0.5,
            "left": random.random(rows) < RATES[truth],
        }
    )
    return frame, truth
