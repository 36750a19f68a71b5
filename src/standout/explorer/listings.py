"""A result's written tables, whichever miner made it."""

from standout.change.result import Change
from standout.hotspots import text as hotspot_text
from standout.hotspots.result import Hotspots
from standout.hotspots.segments import Segmentation
from standout.present.listing import Listing, listing
from standout.subgroups.findings import Findings


def main_listing(found: Findings) -> Listing:
    return hotspot_text.listings(found)[0] if isinstance(found, Hotspots) else listing(found)


def glossary(result: object) -> dict[str, str]:
    """What each heading means, in the report's words."""
    from standout.baskets import report as baskets
    from standout.change import report as change
    from standout.hotspots import report as hotspots
    from standout.hotspots import segment_report
    from standout.present.report import subgroups

    if isinstance(result, Segmentation):
        return segment_report.GLOSSARY
    if isinstance(result, Change):
        return change.GLOSSARY
    if not isinstance(result, Findings):
        return baskets.GLOSSARY
    own = hotspots.GLOSSARY if isinstance(result, Hotspots) else result.wording.glossary()
    return subgroups.GLOSSARY | own
