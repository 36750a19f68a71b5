"""The written tables of a result of either miner of rows."""

from standout.api.findings import Findings
from standout.api.hotspot_result import Hotspots
from standout.present import hotspot_text
from standout.present.listing import Listing, listing


def listings(found: Findings) -> tuple[Listing, Listing | None]:
    """Its subgroups and, if it has them, its clusters."""
    return hotspot_text.listings(found) if isinstance(found, Hotspots) else (listing(found), None)
