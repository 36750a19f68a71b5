"""A result's written tables, whichever miner made it."""

from standout.api.findings import Findings
from standout.api.hotspot_result import Hotspots
from standout.present import hotspot_text, model_text
from standout.present.listing import Listing, listing


def listings(found: Findings) -> tuple[Listing, Listing | None]:
    """Its subgroups and, if it has them, its clusters."""
    return hotspot_text.listings(found) if isinstance(found, Hotspots) else (listing(found), None)


def glossary(result: object) -> dict[str, str]:
    """What each heading means, in the report's words."""
    from standout.present.report import baskets, hotspots, subgroups

    if not isinstance(result, Findings):
        return baskets.GLOSSARY
    own = hotspots.GLOSSARY if isinstance(result, Hotspots) else model_text.glossary(result.target)
    return subgroups.GLOSSARY | own
