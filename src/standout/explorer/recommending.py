"""What a run's rules recommend for a basket."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from standout import figures
from standout.baskets.results import Rules
from standout.errors import InputError
from standout.explorer.search import Search

_RECOMMENDED, _OFFERED = 8, 30


def recommendations(search: Search, basket: Sequence[str]) -> dict[str, Any]:
    rows = _rules(search).recommend(list(basket), _RECOMMENDED).iter_rows()
    return {
        "rows": [
            {
                "item": str(item),
                "confidence": figures.percent(confidence, 1),
                "because": list(map(str, because)),
            }
            for item, confidence, because in rows
        ]
    }


def items_like(search: Search, text: str) -> list[str]:
    """Items that lead to a rule and whose names hold a text: the one that matches, then the commonest."""
    items = _rules(search).to_polars().select(item=pl.col("lhs").explode().cast(pl.String))
    name, wanted = pl.col("item").str.to_lowercase(), text.strip().lower()
    counts = items.filter(name.str.contains(wanted, literal=True)).group_by("item").len()
    ordered = counts.sort(name == wanted, "len", "item", descending=[True, True, False])
    return ordered["item"][:_OFFERED].to_list()


def _rules(search: Search) -> Rules:
    if not isinstance(search.result, Rules):
        raise InputError(f"Run {search.number} found no rules.")
    return search.result
