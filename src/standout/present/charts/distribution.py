"""The target inside one subgroup, beside the target in all the other rows."""

from itertools import pairwise

import altair as alt

from standout import figures
from standout.patterns.aggregates import Spread
from standout.present.charts import style
from standout.present.charts.ladder import Ladder
from standout.present.charts.scene import Scene
from standout.present.charts.style import Chart


def distribution(scene: Scene) -> Chart:
    everyone, inside = scene.result.aggregates.population, scene.spread(scene.subgroups[0])
    return _histograms(scene, everyone, inside) if everyone and inside else _shares(scene)


def _shares(scene: Scene) -> Chart:
    (subgroup,), size = scene.subgroups, scene.result.population.size
    hits = round(subgroup.mean * subgroup.size)
    sides = [
        ("Inside", hits, subgroup.size, scene.colour(subgroup)),
        ("Outside", round(subgroup.baseline * size) - hits, size - subgroup.size, style.GREY),
    ]
    records = [
        {"label": f"{name}: {count:,} of {rows:,}", "share": count / max(rows, 1), "colour": colour, "all": 1}
        for name, count, rows, colour in sides
    ]
    shares = [scene.write(count / rows) if rows else "" for _, count, rows, _ in sides]
    ladder = Ladder(scene.width, [[str(each["label"])] for each in records], {"": shares})
    rows = ladder.marks(records).encode(x2=alt.datum(0), **style.pixels(y="y"))
    whole, part = (ladder.x(field, scene.measure, (0, 1), "%") for field in ("all", "share"))
    chart = ladder.chart(
        rows.mark_rule(strokeWidth=16, color=style.FAINT, aria=False).encode(x=whole),
        rows.mark_rule(strokeWidth=16).encode(x=part, color=style.colour(), **style.hint("label")),
    )
    return scene.finish(
        chart, "Inside and outside", scene.subject or "The subgroup against all the other rows."
    )


def _histograms(scene: Scene, everyone: Spread, inside: Spread) -> Chart:
    (subgroup,), edges = scene.subgroups, scene.result.aggregates.edges
    outside = [total - own for total, own in zip(everyone.counts, inside.counts, strict=True)]
    names = [
        f"{name}: {figures.rows(sum(counts))}" + (f", median {scene.write(box[2])}" if box else "")
        for name, counts, box in (("Inside", inside.counts, inside.box), ("Outside", outside, inside.outside))
    ]
    x = alt.X("start:Q", scale=alt.Scale(domain=[edges[0], edges[-1]], nice=False, zero=False))
    x = x.axis(style.axis(scene.result.target.name, scene.width - 70, format=scene.number_format, grid=False))
    y = alt.Y("share:Q", axis=style.axis("Share of its rows", 170, format="~%", tickCount=4))
    legend = alt.Legend(
        title=None, direction="vertical", labelLimit=0, symbolType="square", symbolOpacity=1, offset=8
    )
    colour = alt.Color("side:N", legend=legend).scale(
        domain=names, range=[scene.colour(subgroup), style.PALE]
    )

    def bars(name: str, counts: list[int], inset: float) -> Chart:
        records = (
            {"start": start + inset * (end - start), "end": end - inset * (end - start), "side": name}
            | {
                "share": count / max(sum(counts), 1),
                "hint": f"{figures.rows(count)} {_bin(edges, start, end)}",
            }
            for (start, end), count in zip(pairwise(edges), counts, strict=True)
            if count
        )
        return (
            style.marks(records)
            .mark_rect()
            .encode(x=x, x2=alt.X2("end:Q"), y=y, y2=alt.datum(0), color=colour, **style.hint())
        )

    # Narrow bars in front of wide ones hide nothing, and need no colour to tell apart.
    chart = bars(names[1], outside, 0.02) + bars(names[0], list(inside.counts), 0.24)
    remark = "The bars at each end also count what lies beyond."
    return scene.finish(style.fitted(chart, scene.width, 170), "Inside and outside", scene.subject, remark)


def _bin(edges: tuple[float, ...], start: float, end: float) -> str:
    lower, upper = f"from {start:,.15g}" * (start > edges[0]), f"below {end:,.15g}" * (end < edges[-1])
    return " to ".join(filter(None, (lower, upper)))
