"""A million rows with a text of 20 words each: the default call against CountVectorizer on the text alone.

Usage: words.py [--quick], which takes a fifth of the rows. Times are CPU seconds.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer

import standout

WORDS_A_ROW, VOCABULARY = 20, 50_000


def reviews(rows: int) -> pl.DataFrame:
    """Words follow Zipf's law. Three of them, and one region, raise the target."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    names = pl.Series(["".join(random.choice(letters, 3 + at % 7)) for at in range(VOCABULARY)])
    drawn = (VOCABULARY ** random.random((WORDS_A_ROW, rows))).astype(np.int32) - 1
    text = pl.select(pl.concat_str([names.gather(each) for each in drawn], separator=" ")).to_series()
    region = random.integers(0, 8, rows)
    shift = 0.3 * np.isin(drawn, [60, 300, 900]).any(axis=0) + 0.1 * (region == 0)
    others = {f"x{at}": random.normal(size=rows) for at in range(4)}
    return pl.DataFrame({"text": text, "region": region.astype(str), **others, "y": random.normal(shift)})


def cpu_time(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


if __name__ == "__main__":
    table = reviews(200_000 if "--quick" in sys.argv else 1_000_000)
    standout.find_subgroups(table[:20_000], "y")
    texts, results = table["text"].to_list(), []
    ours = cpu_time(lambda: results.append(standout.find_subgroups(table, "y", threads=1)))
    theirs = cpu_time(lambda: CountVectorizer(binary=True).fit_transform(texts))
    assert sum(" has " in each.description for each in results[0]) == 3
    print("| rows | standout | CountVectorizer | ratio |\n|--:|--:|--:|--:|")
    print(f"| {len(table):,} | {ours:.1f} s | {theirs:.1f} s | {ours / theirs:.2f} |")
    print("\n| rows | peak memory of Python and NumPy, in bytes a word |\n|--:|--:|")
    for rows in (len(table) // 10, len(table) // 2):
        tracemalloc.start()
        standout.find_subgroups(table[:rows], "y", threads=1)
        print(f"| {rows:,} | {tracemalloc.get_traced_memory()[1] / rows / WORDS_A_ROW:.0f} |")
        tracemalloc.stop()
