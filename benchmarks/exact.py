"""The exact top 20 against VIKAMINE's BSD and pysubgroup's Apriori: whole calls, on the same frames.

Numbers are cut into five bins first and every column holds text, so all three search the same conditions.
"""

import math
import statistics
import sys

import numpy as np
import pandas as pd
import tables
from subgroup_peers import Peer, best_time

import standout

LIMIT = 10.0
TASKS = [
    ("credit", "bin", 5),
    ("credit", "ps", 7),
    ("adult", "bin", 4),
    ("attrition", "bin", 5),
    ("churn", "bin", 6),
    ("lending", "bin", 4),
    ("caravan", "bin", 3),
    ("ames", "ps", 3),
    ("diamonds", "ps", 5),
    ("fertility", "bin", 7),
]


def binned(frame: pd.DataFrame, target: str, numeric: bool) -> pd.DataFrame:
    def text(cells: pd.Series) -> pd.Series:
        if cells.dtype.kind in "if" and cells.nunique() > 5:
            cuts = cells.quantile([0.2, 0.4, 0.6, 0.8], interpolation="lower").unique()
            cells = pd.Series(cuts.searchsorted(cells)).where(cells.notna())
        codes, levels = pd.factorize(cells, use_na_sentinel=False)
        return pd.Series(np.array([str(level) for level in levels], object)[codes], dtype=object)

    columns = {
        name: cells.astype(float) if numeric and name == target else text(cells)
        for name, cells in frame.items()
    }
    return pd.DataFrame({name: cells for name, cells in columns.items() if cells.nunique() > 1})


def compare(peer: Peer, frame: pd.DataFrame, task: dict) -> tuple[float | None, float]:
    """The peer's seconds, or None if it took too long, and ours on the same formula."""
    answer = peer.best_of(frame, LIMIT, **task)
    if peer.name == "vikamine" and task["quality"] == "bin":
        task = task | {"quality": "z"}  # This build's "bin" has the factor √(N / (N − n)).

    def search() -> standout.Findings:
        return standout.find_subgroups(frame, **task, diverse=False, alpha=None, min_size=1, nominal="values")

    found = search()
    assert found.exact
    assert not answer or answer["covers"][0] == found[0].mask(frame).nonzero()[0].tolist(), peer.name
    return answer and answer["seconds"], best_time(search)


def main() -> None:
    peers, ratios = [Peer("vikamine"), Peer("pysubgroup")], {"binary": [], "numeric": []}
    print(
        "| table | rows × columns | target | quality | depth | VIKAMINE / ours | pysubgroup / ours | ratio |"
    )
    print("|---|--:|---|---|--:|--:|--:|--:|")
    for name, quality, depth in (task for task in TASKS if task[0] in sys.argv or len(sys.argv) == 1):
        for kind, own in ratios.items():
            target, value = tables.target(name, kind)
            frame = binned(tables.load(name), target, kind == "numeric")
            task = {"target": target, "value": value, "quality": quality, "depth": depth, "k": 20}
            pairs = [compare(peer, frame, task) for peer in peers]
            ratio, finished = min(((theirs or LIMIT) / ours, bool(theirs)) for theirs, ours in pairs)
            own.append(ratio)
            times = [
                f"{'' if theirs else '>'}{(theirs or LIMIT) * 1000:,.0f} / {ours * 1000:.1f}"
                for theirs, ours in pairs
            ]
            cells = [name, f"{len(frame):,} × {frame.shape[1] - 1}", kind, quality, str(depth), *times]
            print(f"| {' | '.join(cells)} | {'' if finished else '>'}{math.floor(ratio):,}× |", flush=True)
    for kind, own in ratios.items():
        print(f"\n{kind}: geometric mean {statistics.geometric_mean(own):.0f}×, lowest {min(own):.0f}×")


if __name__ == "__main__":
    main()
