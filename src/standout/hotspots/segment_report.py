"""The charts and the report of a segmentation."""

from functools import partial

import altair as alt

from standout import figures
from standout.errors import unknown
from standout.hotspots import segment_text
from standout.hotspots.charts import ProfileLine, profiles
from standout.hotspots.segment_text import Segmented
from standout.present.charts import style
from standout.present.charts.ladder import Ladder
from standout.present.charts.style import Chart
from standout.present.listing import NOTHING
from standout.present.report.page import SENTENCES, Finding, Page
from standout.table.names import counted

_BARS = 30
_ARBITRARY = f"{NOTHING} These slices differ only because they were cut so."
GLOSSARY = {
    "rows": "How many rows are in the segment.",
    "of all": "The same, as a share of all rows.",
    "in segment": "The share of the rule's rows that are in its segment.",
    "of segment": "The share of the segment's rows that meet the rule.",
}


def plot(result: Segmented, kind: str, width: int | None) -> Chart:
    if kind not in segment_text.CHARTS:
        raise unknown("chart", kind, segment_text.CHARTS)
    width, segments = style.checked_width(width), result.segments
    if not segments:
        return style.blank("No segments to draw", f"In {figures.rows(result.size)}.", width)
    if kind == "profiles":
        sizes = ProfileLine(
            "Rows", f"{result.size:,}", [f"{each.size:,}" for each in segments], [0.0] * len(segments)
        )
        return profiles(result, sizes, "largest", width, "" if result.stands_out else _ARBITRARY)
    return _sizes(result, width)


def page(result: Segmented, code: str) -> Page:
    segments = result.segments
    sentences = [segment_text.sentence(each, result) for each in segments[:SENTENCES]]
    rows = figures.rows(result.size)
    title, lead = (
        f"{counted(len(segments), 'segment')} of similar rows",
        [
            f"The {rows} were put into segments of rows that are alike.",
            *(f'The largest is "{each.name}", with {figures.rows(each.size)}.' for each in segments[:1]),
            "Each segment has a short rule that picks out about the same rows.",
        ],
    )
    if not result.stands_out:
        title, sentences = "Nothing stands out", []
        lead = [
            f"The {rows} form no natural groups.",
            "Any table can be cut up, and the slices below are no more than that.",
        ]
    return Page(
        kicker="Segment report",
        title=title,
        lead=lead,
        count=len(segments),
        findings=list(map(Finding, sentences)),
        figures=[partial(plot, result, kind) for kind in segment_text.CHARTS],
        table=segment_text.listing(result),
        glossary=GLOSSARY,
        method=["Run this on the same data:"],
        code=code,
    )


def _sizes(result: Segmented, width: int) -> Chart:
    shown = result.segments[:_BARS]
    shares = [figures.percent(each.size / result.size) for each in shown]
    ladder = Ladder(width, [[each.name] for each in shown], {"of all": shares})
    bars = ladder.marks([{"size": each.size, "hint": segment_text.sentence(each, result)} for each in shown])
    x = ladder.x("size", "Rows", (0, max(each.size for each in shown)), ",~f")
    chart = ladder.chart(
        bars.mark_rule(strokeWidth=14, color=style.LOW).encode(
            x=x, x2=alt.X2Datum(0), **style.pixels(y="y"), **style.hint()
        )
    )
    left_out = [f"The largest {len(shown)} of {len(result.segments)}."] * (len(shown) < len(result.segments))
    return style.finish(
        chart, "Segments by size", [*[_ARBITRARY] * (not result.stands_out), *left_out], width
    )
