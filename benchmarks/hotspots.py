"""Time hot spots against scikit-learn's KMeans plus DecisionTreeClassifier, and print a Markdown table.

    python benchmarks/hotspots.py

The tables have 20 columns and ten overlapping groups with rates of their own. Both tools get the same
rows in memory, after a small run to warm up. The rules are judged on 200,000 further rows: by their lift,
and by F1 against each tool's own hot clusters, where a cluster's rule is its best leaf or its best rule.
"""

import time

import numpy as np
import polars as pl
from hotspots_study import first_rule, leaf_places, lifts
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import standout

COLUMNS, GROUPS, UNSEEN = 20, 10, 200_000


def make(rows):
    random = np.random.default_rng(0)
    centres = random.normal(0, 1.5, (GROUPS, COLUMNS))
    groups = random.choice(GROUPS, rows, p=np.arange(3, 13) / 75)
    matrix = (centres[groups] + random.normal(size=(rows, COLUMNS))) * np.geomspace(1, 1000, COLUMNS)
    return matrix, (random.random(rows) < np.geomspace(0.6, 0.02, GROUPS)[groups]).astype(float)


def match(rules, labels, target):
    """The mean over the hot clusters of the best F1 that any rule has."""
    hot = [labels == each for each in np.unique(labels) if target[labels == each].mean() > target.mean()]
    return np.mean([max(2 * (own & rule).sum() / (own.sum() + rule.sum()) for rule in rules) for own in hot])


def peer(matrix, target, unseen, outcome):
    start = time.perf_counter()
    scaler = StandardScaler().fit(matrix)
    clusters = KMeans(GROUPS, random_state=0).fit(scaler.transform(matrix))
    tree = DecisionTreeClassifier(max_leaf_nodes=32, min_samples_leaf=7, random_state=0)
    tree.fit(matrix, clusters.labels_)
    seconds = time.perf_counter() - start
    leaves = tree.apply(unseen)
    f1 = match(
        [leaves == each for each in np.unique(leaves)], clusters.predict(scaler.transform(unseen)), outcome
    )
    return seconds, *lifts(leaf_places(tree, matrix, target, unseen), outcome), f1


def ours(matrix, target, unseen, outcome):
    data, unseen = pl.DataFrame(matrix), pl.DataFrame(unseen)
    start = time.perf_counter()
    found = standout.find_hotspots(data, target, progress=False)
    seconds = time.perf_counter() - start
    f1 = match([rule.mask(unseen) for rule in found], found.assign(unseen), outcome)
    return seconds, *lifts(first_rule(found, unseen), outcome), f1


def main():
    print("| rows | tool | seconds | share of the peer's time | lift at 10% | lift at 20% | F1 |")
    print("|---" * 7 + "|")
    for rows in (2_000, 10_000, 100_000, 1_000_000):
        matrix, target = make(rows + UNSEEN)
        parts = matrix[:rows], target[:rows], matrix[rows:], target[rows:]
        results = {"scikit-learn": peer(*parts), "standout": ours(*parts)}
        for tool, (seconds, *figures) in results.items() if rows > 2_000 else ():
            cells = [seconds, seconds / results["scikit-learn"][0], *figures]
            print(f"| {rows:,} | {tool} |", " | ".join(f"{cell:.2f}" for cell in cells), "|", flush=True)
    print("\n| columns of 500 rows | seconds |\n|---|---|")
    for columns in (2_000, 20_000):
        random = np.random.default_rng(0)
        data, start = pl.DataFrame(random.normal(size=(500, columns))), time.perf_counter()
        standout.find_hotspots(data, random.random(500) < 0.3, progress=False)
        print(f"| {columns:,} | {time.perf_counter() - start:.2f} |", flush=True)


if __name__ == "__main__":
    main()
