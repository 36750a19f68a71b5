"""How far the subgroups hold the same rows."""

import altair as alt

from standout import figures
from standout.present.charts import style
from standout.present.charts.ladder import Ladder
from standout.present.charts.scene import Entry, Scene
from standout.present.charts.style import Chart, Record


def measured(scene: Scene) -> list[tuple[Entry, int]]:
    """The entries whose overlaps are known, each with its place in the aggregates."""
    places = (scene.result.aggregates.place(each.conditions) for each in scene.subgroups)
    return [(entry, place) for entry, place in zip(scene.entries, places, strict=True) if place is not None]


def overlap(scene: Scene) -> Chart:
    known, shared = measured(scene), scene.result.aggregates.shared
    subgroups, ranks = [entry.subgroup for entry, _ in known], [entry.label for entry, _ in known]
    sizes = {"rows": [f"{each.size:,}" for each in subgroups]}
    ladder = Ladder(scene.width, [scene.parts(each) for each in subgroups], sizes, ranks)
    is_dense = ladder.step(len(known)) < 32

    def cell(one: Entry, other: Entry, both: int) -> Record:
        share = both / one.subgroup.size
        jaccard = figures.percent(both / (one.subgroup.size + other.subgroup.size - both))
        return {
            "share": share,
            "is_own": one is other,
            "cell": "" if one is other or is_dense else "<1%" if 0 < share < 0.01 else f"{share:.0%}",
            "hint": f"{one.label} and {other.label} share {figures.rows(both)} (Jaccard {jaccard})",
        }

    squares, texts = ladder.matrix(
        ranks, [[cell(one, other, shared[i][j]) for other, j in known] for one, i in known]
    )
    legend = alt.Legend(title=None, format="%", gradientLength=140, gradientThickness=9, tickCount=2)
    shade = alt.Fill("share:Q", legend=legend if is_dense else None)
    shade = shade.scale(domain=[0, 1], range=["#f4f8fb", "#4ba3d6"], interpolate="rgb")
    chart = ladder.chart(
        squares.transform_filter("datum.is_own").mark_rect(fill=style.PALE, stroke="white", aria=False),
        squares.transform_filter("!datum.is_own").mark_rect(stroke="white").encode(fill=shade),
        *texts,
    )
    remark = "Read along a line: the share of that subgroup's rows that are also in each of the others."
    return scene.finish(chart, "Overlap between subgroups", remark)
