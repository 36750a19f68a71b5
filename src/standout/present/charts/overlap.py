"""How far the subgroups hold the same rows."""

import altair as alt

from standout.present import figures
from standout.present.charts import style
from standout.present.charts.ladder import Ladder
from standout.present.charts.scene import Entry, Scene
from standout.present.charts.style import Chart


def measured(scene: Scene) -> list[tuple[Entry, int]]:
    """The entries whose overlaps are known, each with its place in the aggregates."""
    places = (scene.result.aggregates.place(each.conditions) for each in scene.subgroups)
    return [(entry, place) for entry, place in zip(scene.entries, places, strict=True) if place is not None]


def overlap(scene: Scene) -> Chart:
    known, shared = measured(scene), scene.result.aggregates.shared
    subgroups, ranks = [entry.subgroup for entry, _ in known], [entry.label for entry, _ in known]
    sizes = {"rows": [f"{each.size:,}" for each in subgroups]}
    ladder = Ladder(scene.width, [scene.parts(each) for each in subgroups], sizes, ranks)
    step, cells = ladder.width / len(known), []
    for (entry, one), place in zip(known, ladder.places, strict=True):
        for at, (across, other) in enumerate(known):
            both, size = shared[one][other], entry.subgroup.size
            share, is_own = both / size, entry is across
            jaccard = figures.percent(both / (size + across.subgroup.size - both))
            cells.append(
                place
                | {"left": at * step, "x": (at + 0.5) * step, "right": (at + 1) * step, "share": share}
                | {
                    "is_own": is_own,
                }
                | {"cell": "" if is_own or step < 34 else "<1%" if 0 < share < 0.01 else f"{share:.0%}"}
                | {"hint": f"{entry.label} and {across.label} share {figures.rows(both)} (Jaccard {jaccard})"}
            )
    table = style.marks(cells)
    squares = table.encode(x2="right:Q", y2="bottom:Q", **style.pixels(x="left", y="top"))
    legend = alt.Legend(title=None, format="%", gradientLength=140, gradientThickness=9, tickCount=2)
    shade = alt.Fill("share:Q", legend=legend if step < 34 else None)
    shade = shade.scale(domain=[0, 1], range=["#f4f8fb", "#4ba3d6"], interpolate="rgb")
    heads = style.marks({"x": (at + 0.5) * step, "rank": rank} for at, rank in enumerate(ranks))
    chart = ladder.chart(
        squares.transform_filter("datum.is_own").mark_rect(fill=style.PALE, stroke="white", aria=False),
        squares.transform_filter("!datum.is_own")
        .mark_rect(stroke="white")
        .encode(fill=shade, **style.hint()),
        style.words(table, "cell").encode(**style.pixels(x="x", y="y")),
        style.words(heads, "rank", y=-9, fontWeight="bold", fontSize=12 if step > 16 else 9).encode(
            **style.pixels(x="x")
        ),
    )
    remark = "Read along a line: the share of that subgroup's rows that are also in each of the others."
    return scene.finish(chart, "Overlap between subgroups", remark)
