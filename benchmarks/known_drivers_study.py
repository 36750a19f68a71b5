"""With `adjust_for`: how often a mere proxy of a known driver is listed, and how often a true group is.

Give the number of runs as an argument. `--time` times the call with 10 and with 100 known drivers instead.
"""

import sys
import time

import numpy as np
import pandas as pd

import standout

# What the known drivers t and u do to the target, and a column that goes with that.
SHAPES = {
    "line": lambda t, u: (1.5 * t, t),
    "U": lambda t, u: (2 * t**2 - 3, t),
    "step": lambda t, u: (4.0 * (t > 0.83) - 2, t),
    "spike": lambda t, u: (4.0 * (np.abs(t - 0.4) < 0.06) - 2, t),
    "cycle": lambda t, u: (2 * np.sin(4 * t), t),
    "fast cycle": lambda t, u: (1.5 * np.sin(25 * t), np.sin(25 * t)),
    "two drivers": lambda t, u: (t**2 + 2.0 * (u > 0) - 2.5, t**2 + 2.0 * (u > 0)),
    "their product": lambda t, u: (1.5 * t * u, t * u),
}


def case(seed: int, shape: str, binary: bool, rows: int = 3000, shift: float = 0.0):
    """The table, and the known drivers. The rows where `x` is high lie `shift` higher."""
    random = np.random.default_rng([seed, 8])
    t, u, x, blur, more_blur = random.normal(size=(5, rows))
    effect, follower = SHAPES[shape](t, u)
    effect = effect + shift * (x > 1.2)
    y = random.random(rows) < 1 / (1 + np.exp(-effect)) if binary else effect + random.normal(size=rows)
    proxies = {"proxy": follower + 0.3 * blur, "near": follower + 0.05 * more_blur}
    known = ["t", "u"] if shape in ("two drivers", "their product") else ["t"]
    return pd.DataFrame({"t": t, "u": u, "x": x, "y": y, **proxies}), known


def find(frame, known):
    return standout.find_subgroups(frame, "y", adjust_for=known, direction="both", threads=1)


def study(runs: int) -> None:
    print("| shape | false finding: number | yes/no | 30,000 rows | false driver | group found |")
    print("|---|--:|--:|--:|--:|--:|")
    for shape in SHAPES:
        results = [[find(*case(seed, shape, binary)) for seed in range(runs)] for binary in (False, True)]
        results.append([find(*case(seed, shape, seed % 2, 30_000)) for seed in range(runs // 5)])
        planted = (find(*case(seed, shape, False, shift=0.45)) for seed in range(runs // 5))
        shares = [np.mean(list(map(bool, own))) for own in results]
        shares.append(np.mean([bool(found.drivers) for own in results for found in own]))
        shares.append(np.mean([bool(found) and found[0].conditions[0].column == "x" for found in planted]))
        print(f"| {shape} | {' | '.join(f'{share:.0%}' for share in shares)} |", flush=True)


def timing() -> None:
    print("| rows | 10 known drivers, CPU s | 100 | ratio |\n|---|--:|--:|--:|")
    for rows in (20_000, 100_000):
        random = np.random.default_rng(0)
        frame = pd.DataFrame(random.normal(size=(rows, 105))).add_prefix("x")
        frame["y"] = np.sin(frame.x0) + frame.iloc[:, 1:100].sum(axis=1) / 10 + random.normal(size=rows)
        seconds = []
        for count in (10, 10, 100):  # The first call loads the kernels.
            start, known = time.process_time(), list(frame.columns[:count])
            find(frame.drop(columns=frame.columns[count:100]), known)
            seconds.append(time.process_time() - start)
        print(
            f"| {rows:,} | {seconds[1]:.2f} | {seconds[2]:.2f} | {seconds[2] / seconds[1]:.1f} |", flush=True
        )


if __name__ == "__main__":
    timing() if "--time" in sys.argv else study(int(sys.argv[1]) if sys.argv[1:] else 100)
