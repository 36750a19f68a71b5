"""Measure how often `recommend` names an item that was taken out of an unseen basket.

    python benchmarks/recommend_study.py [FOLDER]

FOLDER holds the data sets as NAME.tsv.gz. The table is that of docs/baskets.md.
"""

import time
from statistics import median

import numpy as np
import polars as pl
from baskets import lists, row, table
from scipy.sparse import csr_array

import standout

K, MOST_QUESTIONS, SEED = 5, 5000, 1
# The least counts to try for classic rules. Lower ones give many millions of rules.
COUNTS = {
    "Groceries": (200, 100, 50, 20, 10),
    "Epub": (10, 5, 3, 2),
    "Agrawal.db": (50, 20, 10, 5, 3),
    "T10I4D100K": (50, 20, 10, 6),
    "BMS-WebView-1": (100, 50, 30),
    "retail": (100, 50, 20, 10, 5),
    "Adult": (5000, 2000, 500, 200),
}
Questions = list[tuple[list[str], str]]


def split(name: str, seed: int = SEED) -> tuple[standout.Baskets, Questions]:
    """Four fifths of the baskets to learn from, and others of two or more items with one taken out."""
    random, baskets = np.random.default_rng(seed), lists(name)
    order, cut = random.permutation(len(baskets)), len(baskets) * 4 // 5
    unseen = [random.permutation(baskets[at]).tolist() for at in order[cut:] if len(baskets[at]) > 1]
    questions = [(rest, hidden) for hidden, *rest in unseen[:MOST_QUESTIONS]]
    return standout.read_baskets([baskets[at] for at in order[:cut]]), questions


def by_rules(rules: standout.Rules, questions: Questions) -> float:
    advice = rules.recommend_each([rest for rest, _ in questions], K)
    hidden = pl.Series([hidden for _, hidden in questions]).gather(advice["basket"] - 1)
    return float((advice["item"] == hidden).sum()) / len(questions)


def by_similarity(seen: standout.Baskets, questions: Questions, weight: float) -> float:
    """Rank items by their summed cosine with the basket's items. With no weight, bestsellers win."""
    code = {label: number for number, label in enumerate(seen.labels)}
    cells = seen.frequency[seen.items] ** -0.5, seen.items.astype(int), seen.starts.astype(int)
    columns = csr_array(cells, shape=(len(seen), len(code)))
    cosine, hits = (columns.T @ columns).tocsr(), 0
    for rest, hidden in questions:
        held = [code[item] for item in rest if item in code]
        score = 1e-12 * seen.frequency + (cosine[held].sum(axis=0) if weight else 0)
        score[held] = -1
        hits += code.get(hidden) in np.argpartition(score, -K)[-K:]
    return hits / len(questions)


def milliseconds(rules: standout.Rules, questions: Questions) -> float:
    seconds = []
    for rest, _ in questions[:300]:
        start = time.perf_counter()
        rules.recommend(rest, K)
        seconds.append(time.perf_counter() - start)
    return 1000 * median(seconds)


def main() -> None:
    columns = "baskets", "bestsellers", "item to item", "classic rules", "at count", "recommend", "ms"
    table(f"Hit rate in the top {K}", "data", *columns)
    for name, counts in COUNTS.items():
        seen, questions = split(name)
        classic, count = max(
            (by_rules(standout.find_rules(seen, min_support=n), questions), n) for n in counts
        )
        baselines = [f"{by_similarity(seen, questions, weight):.3f}" for weight in (0, 1)]
        rules = standout.find_rules(seen)
        own = f"{by_rules(rules, questions):.3f}"
        row(name, len(questions), *baselines, f"{classic:.3f}", count, own, milliseconds(rules, questions))


if __name__ == "__main__":
    main()
