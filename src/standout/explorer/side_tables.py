"""The tables that stand beside a result's main one. Each line has links that lead back into the result."""

from collections.abc import Callable
from typing import Any

from standout.baskets import text as basket_text
from standout.baskets.results import Associations
from standout.errors import unknown
from standout.hotspots import text as hotspot_text
from standout.hotspots.result import Hotspots
from standout.present.listing import Listing

Links = list[list[dict[str, Any]]]
_ITEMS_LINKED = 12


def names(result: object) -> list[str]:
    return list(_tables(result))


def side_table(result: object, name: str) -> dict[str, Any]:
    """A link has its `text`, and the subgroup that it opens (`where`, `value`) or the `item` to filter by."""
    tables = _tables(result)
    if name not in tables:
        raise unknown("table", name, tables)
    listed, links = tables[name](result)
    return {**vars(listed), "notes": [], "links": links}


def _tables(result: object) -> dict[str, Callable[[Any], tuple[Listing, Links]]]:
    if isinstance(result, Hotspots):
        return {"Clusters": _clusters}
    if isinstance(result, Associations) and len(result):
        return {"Bundles": _bundles}
    return {}


def _clusters(found: Hotspots) -> tuple[Listing, Links]:
    ranked = list(enumerate(found.subgroups, 1))
    return hotspot_text.listings(found)[1], [
        [{"text": f"Rule {rank}", "where": rule.description} for rank, rule in ranked if rule.cluster == each.label]
        for each in found.scores
    ]


def _bundles(found: Associations) -> tuple[Listing, Links]:
    bundles = found.bundles()
    links = [[{"text": str(item), "item": str(item)} for item in own[:_ITEMS_LINKED]] for own in bundles["items"]]
    return basket_text.bundle_listing(bundles, found), links
