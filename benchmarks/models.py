"""Model targets against Cortana, and AUC against pysubgroup: whole calls for the top 10, on the same frames.

Numbers are cut into five bins beforehand, so both sides search every conjunction of the same conditions.
Correlation and AUC have the same quality on both sides. The others have each tool's own form of it.
"""

import math
import statistics
import sys

import numpy as np
import pandas as pd
import tables
from exact import binned
from subgroup_peers import Peer, best_time

import standout

LIMIT, MIN_SIZE = 5.0, 50
# name: two numbers, and the depth
TABLES = {
    "credit": ("duration", "credit_amount", 3),
    "churn": ("tenure", "monthly_charges", 3),
    "adult": ("age", "hours-per-week", 2),
}
# ours: its columns, its options, and Cortana's target and measure
TASKS = {
    "Correlation": (["x", "y"], {"quality": "statistic"}, "doubleCorrelationTarget", "CORRELATION_R"),
    "Regression": (["x", "y"], {"direction": "both"}, "doubleRegressionTarget", "REGRESSION_SSD_COMPLEMENT"),
    "Effect": (["label", "arm"], {"quality": 1}, "doubleBinaryTarget", "ABSOLUTE_WRACC"),
    "Distribution": (["y"], {"quality": 0.5}, "singleNumericTarget", "SQUARED_HELLINGER_WEIGHTED"),
    "Means": (["x", "y"], {"quality": 0.5}, "multiNumericTarget", "SQUARED_HELLINGER_WEIGHTED_2D"),
    "AUC": (["label", "score"], {"quality": 0.5, "direction": "low"}, None, None),
}


def prepared(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The binned columns to search, and the targets' variables. The arm is drawn at random."""
    from sklearn.linear_model import LogisticRegression

    frame, (x, y, _), (label, value) = tables.load(name), TABLES[name], tables.target(name, "binary")
    searched, hits = binned(frame.drop(columns=[x, y, label]), "", False), frame[label] == value
    features = pd.get_dummies(searched)
    variables = {
        "x": frame[x],
        "y": frame[y],
        "label": hits,
        "arm": np.random.default_rng(0).random(len(frame)) < 0.5,
        "score": LogisticRegression(max_iter=500).fit(features, hits).predict_proba(features)[:, 1],
    }
    return searched, pd.DataFrame(variables).astype(float)


def compare(
    peers: dict[str, Peer], frame: pd.DataFrame, kind: str, depth: int
) -> tuple[str, float | None, float]:
    """The peer, its seconds or None if it took too long, and ours."""
    columns, options, model, measure = TASKS[kind]
    task = {"model": model or kind, "columns": columns, "depth": depth, "k": 10}
    settings = {
        "qualityMeasure": measure,
        "qualityMeasureMinimum": 0.0,
        "minimumCoverage": MIN_SIZE,
        "maximumCoverageFraction": 1.0,
        "maximumSubgroups": 10,
        "filterSubgroups": False,
        "searchStrategy": "BREADTH_FIRST",
    }
    peer = peers["cortana" if model else "pysubgroup"]
    task |= {"settings": settings} if model else {"quality": "bin", "min_size": MIN_SIZE}
    answer = peer.best_of(frame, LIMIT, **task)

    def search() -> standout.Findings:
        textbook = {"diverse": False, "alpha": None, "nominal": "values", "method": "sdmap"}
        target = getattr(standout, kind)(*columns)
        return standout.find_subgroups(frame, target, depth=depth, min_size=MIN_SIZE, **textbook, **options)

    if answer and kind == "Correlation":
        assert answer["covers"][0] == search()[0].mask(frame).nonzero()[0].tolist()
    return peer.name, answer and answer["seconds"], best_time(search)


def main() -> None:
    peers, ratios = {name: Peer(name) for name in ("cortana", "pysubgroup")}, {}
    print("| target | table | rows × columns | depth | peer | peer, ms | ours, ms | ratio |")
    print("|---|---|--:|--:|---|--:|--:|--:|")
    data = {name: prepared(name) for name in TABLES}
    for kind in (kind for kind in TASKS if kind in sys.argv or len(sys.argv) == 1):
        for name, (searched, variables) in data.items():
            depth = TABLES[name][2]
            peer, theirs, ours = compare(peers, searched.join(variables[TASKS[kind][0]]), kind, depth)
            ratio, over = (theirs or LIMIT) / ours, "" if theirs else ">"
            ratios.setdefault(kind, []).append(ratio)
            cells = [kind, name, f"{len(searched):,} × {searched.shape[1]}", str(depth), peer]
            cells += [
                f"{over}{(theirs or LIMIT) * 1000:,.0f}",
                f"{ours * 1000:.1f}",
                f"{over}{math.floor(ratio):,}×",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)
    means = {kind: statistics.geometric_mean(own) for kind, own in ratios.items()}
    print("\nGeometric means: " + ", ".join(f"{kind} {mean:.0f}×" for kind, mean in means.items()))
    print(f"Over all targets: {statistics.geometric_mean(means.values()):.0f}×")


if __name__ == "__main__":
    main()
