"""Group the items of a result's leading itemsets or rules into a few bundles."""

from collections import defaultdict
from itertools import combinations
from typing import Any, NamedTuple

import polars as pl

# Bundles are formed from this many of the shortest rows, which keeps them small and quick to find.
_LEADING = 300

Link = tuple[Any, Any]


class Bundle(NamedTuple):
    items: list[Any]
    """The most strongly linked first."""
    links: dict[Link, float]
    """The strength of each pair of its items that was found, from 0 to 1."""


def sides_together(table: pl.DataFrame) -> pl.Series:
    return table["items"] if "items" in table else table.select(pl.concat_list("lhs", "rhs")).to_series()


def find_bundles(table: pl.DataFrame) -> tuple[list[Bundle], dict[Link, float]]:
    """The bundles, first the one whose links hold the most baskets beyond chance, and all links."""
    strength, extra = _links(table)
    groups = _communities(strength)
    group_of = {item: number for number, group in enumerate(groups) for item in group}
    inside: list[dict[Link, float]] = [{} for _ in groups]
    for (first, second), weight in strength.items():
        if group_of[first] == group_of[second]:
            inside[group_of[first]][first, second] = weight
    bundles = []
    for links in sorted(filter(None, inside), key=lambda links: -sum(map(extra.__getitem__, links))):
        degree = _degrees(links)
        bundles.append(Bundle(sorted(degree, key=lambda item: -degree[item]), links))
    return bundles, strength


def bundle_table(table: pl.DataFrame, k: int) -> pl.DataFrame:
    sets = table.select("count", item=sides_together(table))
    bundles = find_bundles(table)[0][:k]
    number_of = {item: number for number, bundle in enumerate(bundles) for item in bundle.items}
    numbers = pl.element().replace_strict(number_of, default=-1, return_dtype=pl.Int64)
    number = pl.col("item").list.eval(numbers) if bundles else pl.lit([-1])
    inside = (
        sets.filter(pl.col("item").list.len() > 1)
        .with_columns(low=number.list.min(), high=number.list.max())
        .filter(pl.col("low") == pl.col("high"), pl.col("low") >= 0)
        .group_by("low")
        .agg(pl.len().cast(pl.Int64).alias("findings"), pl.max("count"))
    )
    items = pl.Series("items", [bundle.items for bundle in bundles], sets["item"].dtype)
    every = pl.DataFrame({"items": items, "low": pl.int_range(len(bundles), eager=True)})
    return every.join(inside, "low", "left", maintain_order="left").drop("low").fill_null(0)


def _links(table: pl.DataFrame) -> tuple[dict[Link, float], dict[Link, float]]:
    """Each linked pair's strength, which is close to its correlation, and its baskets beyond chance."""
    sets = table.select("count", "support", "lift", item=sides_together(table))
    length = pl.col("item").list.len()
    leading = sets.filter(length > 1, pl.col("lift") > 1).filter(length == length.min()).head(_LEADING)
    strength: dict[Link, float] = {}
    extra: dict[Link, float] = {}
    for count, support, lift, items in leading.iter_rows():
        n_factors = len(items) if "items" in table else 2
        cosine = support / (support / lift) ** (1 / n_factors)
        for link in combinations(sorted(items), 2):
            strength.setdefault(link, cosine * (1 - 1 / lift))
            extra.setdefault(link, count * (1 - 1 / lift))
    return strength, extra


def _degrees(links: dict[Link, float]) -> dict[Any, float]:
    degree: dict[Any, float] = defaultdict(float)
    for link, weight in links.items():
        for item in link:
            degree[item] += weight
    return degree


def _communities(links: dict[Link, float]) -> list[list[Any]]:
    """Clauset, Newman and Moore's method: keep joining the two groups that raise the modularity most."""
    degree = _degrees(links)
    members, total, between = {item: [item] for item in degree}, sum(degree.values()), dict(links)
    while between:
        gains = {pair: weight - degree[pair[0]] * degree[pair[1]] / total for pair, weight in between.items()}
        kept, joined = best = max(gains, key=gains.__getitem__)
        if gains[best] <= 0:
            break
        members[kept] += members.pop(joined)
        degree[kept] += degree[joined]
        del between[best]
        for pair in [pair for pair in between if joined in pair]:
            other = pair[0] if pair[1] == joined else pair[1]
            link = min(kept, other), max(kept, other)
            between[link] = between.get(link, 0.0) + between.pop(pair)
    return list(members.values())
