"""A million rows and 30 columns: the exact search, and the default call against gradient boosting."""

import tracemalloc

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from subgroup_peers import best_time

import standout


def tall_table(rows: int = 1_000_000) -> tuple[pd.DataFrame, np.ndarray]:
    """Normal columns, and a target that is noise plus four groups."""
    random = np.random.default_rng(0)
    x = random.normal(size=(30, rows))
    groups = [(x[0] > 1) & (x[1] < 0), (x[2] > 0.5) & (x[3] > 0.5) & (x[4] < 1), abs(x[5]) < 0.1, x[6] > 2]
    return pd.DataFrame({f"x{i}": cells for i, cells in enumerate(x)}), random.normal(
        [0.5, 0.3, 0.4, 0.3] @ np.array(groups)
    )


def exact(frame: pd.DataFrame, y: np.ndarray) -> None:
    def search(target: np.ndarray, threads: int, rows: int = len(frame)) -> None:
        options = {"numeric": "thresholds", "bins": 16, "diverse": False, "alpha": None, "threads": threads}
        assert standout.find_subgroups(frame[:rows], target[:rows], **options).exact

    search(y, 2, 20_000)
    print("| target | 1 thread | 2 threads | ratio | extra memory ÷ table |\n|---|--:|--:|--:|--:|")
    for name, target in (("four groups", y), ("pure noise", np.random.default_rng(1).permutation(y))):
        one, two = (best_time(lambda: search(target, threads), 2) for threads in (1, 2))  # noqa: B023
        tracemalloc.start()
        search(target, 2)
        peak = tracemalloc.get_traced_memory()[1] / frame.memory_usage().sum()
        tracemalloc.stop()
        print(f"| {name} | {one:.2f} s | {two:.2f} s | {one / two:.2f} | {peak:.2f} |", flush=True)


def default(frame: pd.DataFrame, y: np.ndarray) -> None:
    print("\n| default call | findings | standout | 100 trees | ratio |\n|---|--:|--:|--:|--:|")
    models = (
        ("numeric", y, HistGradientBoostingRegressor),
        ("binary", y > 1, HistGradientBoostingClassifier),
    )
    for name, target, model in models:
        found = standout.find_subgroups(frame, target)
        ours = best_time(lambda: standout.find_subgroups(frame, target), 3)  # noqa: B023
        theirs = best_time(lambda: model(max_iter=100, early_stopping=False).fit(frame, target), 2)  # noqa: B023
        print(f"| {name} | {len(found)} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    table = tall_table()
    exact(*table)
    default(*table)
