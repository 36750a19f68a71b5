"""The report on a change."""

from dataclasses import replace
from functools import partial

from standout.change import charts, text
from standout.change.records import Explanation
from standout.present.report.page import SENTENCES, Card, Finding, Page

GLOSSARY = {
    "before": "The segment's own figure. A row counts only in the first segment that it meets.",
    "impact": "Its part of the change, beyond moving as the rest did. This column adds up to the change.",
    "mix": "The part of the impact that comes from its having more or fewer rows.",
    "rate": "The part of the impact that comes from its rows' own values.",
    "p": "How often chance alone would give a segment this marked, with the whole search accounted for.",
}


def page(result: Explanation, code: str) -> Page:
    table, segments = text.listing(result), result.segments
    directions = ["low" if each.impact < 0 else "high" for each in segments]
    cards = (
        Card(
            label=table.labels[place],
            title=" ".join(table.descriptions[place]),
            direction=directions[place],
            facts={name: cells[place] for name, cells in table.columns.items() if cells[place]},
            charts=[],
            remarks=[text.sentence(result, segment)],
            sql=f"WHERE {segment.to_sql()}",
        )
        for place, segment in enumerate(segments)
    )
    figures = [partial(charts.overview, result)]
    figures += [partial(charts.over_time, result, result.timeline)] if result.timeline else []
    earlier, later = (side.label for side in result.sides)
    return Page(
        kicker="Change report",
        title=f"{text.ChangeWording(result).title}: {later} against {earlier}",
        lead=text.summary(result),
        count=len(segments),
        findings=[
            Finding(text.sentence(result, each), way)
            for each, way in zip(segments[:SENTENCES], directions, strict=False)
        ],
        figures=figures,
        table=replace(table, notes=list(result.notes)),
        glossary=GLOSSARY,
        cards=cards,
        method=[
            "A segment shows where the number moved, which need not be why.",
            "Run this on the same data:",
        ],
        code=code,
    )
