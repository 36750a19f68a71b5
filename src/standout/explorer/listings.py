"""A result's written tables, whichever miner made it."""

from standout.hotspots import text as hotspot_text
from standout.hotspots.result import Hotspots
from standout.present.listing import Listing, listing
from standout.subgroups.findings import Findings


def listings(found: Findings) -> tuple[Listing, Listing | None]:
    """Its subgroups and, if it has them, its clusters."""
    return hotspot_text.listings(found) if isinstance(found, Hotspots) else (listing(found), None)


def glossary(result: object) -> dict[str, str]:
    """What each heading means, in the report's words."""
    from standout.baskets import report as baskets
    from standout.hotspots import report as hotspots
    from standout.present.report import subgroups

    if not isinstance(result, Findings):
        return baskets.GLOSSARY
    own = hotspots.GLOSSARY if isinstance(result, Hotspots) else result.wording.glossary()
    return subgroups.GLOSSARY | own
