"""The tables that stand beside a result's main one. Each line has links that lead back into the result."""

from collections.abc import Callable
from typing import Any

from standout.baskets import text as basket_text
from standout.baskets.results import Associations
from standout.errors import unknown
from standout.hotspots import text as hotspot_text
from standout.hotspots.result import Hotspots
from standout.patterns.driver import Driver
from standout.patterns.text import describe, value_text
from standout.present.drivers import band_writer, driver_listing
from standout.present.listing import Listing
from standout.subgroups.findings import Findings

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
    return {"Drivers": _drivers} if isinstance(result, Findings) and result.drivers else {}


def _clusters(found: Hotspots) -> tuple[Listing, Links]:
    ranked = list(enumerate(found.subgroups, 1))
    return hotspot_text.listings(found)[1], [
        [
            {"text": f"Rule {rank}", "where": rule.description}
            for rank, rule in ranked
            if rule.cluster == each.label
        ]
        for each in found.scores
    ]


def _drivers(found: Findings) -> tuple[Listing, Links]:
    """Each level of a driver can be taken in hand as a subgroup."""

    def links(driver: Driver) -> list[dict[str, Any]]:
        value, write = None if driver.value is None else value_text(driver.value), band_writer(found, driver)
        return [
            {
                "text": f"{band.label}: {write(band.excess)}",
                "where": describe(band.conditions),
                "value": value,
            }
            for band in driver.bands
            if band.conditions
        ]

    return driver_listing(found), list(map(links, found.drivers))


def _bundles(found: Associations) -> tuple[Listing, Links]:
    bundles = found.bundles()
    links = [
        [{"text": str(item), "item": str(item)} for item in own[:_ITEMS_LINKED]] for own in bundles["items"]
    ]
    return basket_text.bundle_listing(bundles, found), links
