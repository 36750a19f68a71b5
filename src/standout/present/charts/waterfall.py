"""A figure, the steps that lead from it, and the figure that they reach."""

from collections.abc import Sequence

import altair as alt

from standout.present.charts import style
from standout.present.charts.ladder import Ladder
from standout.present.charts.style import Chart


def waterfall(
    ladder: Ladder, x: alt.X, levels: Sequence[float], colours: Sequence[str], hints: Sequence[str]
) -> Chart:
    """`levels` are the figure at the start and after each step, and `x` encodes the field "end"."""
    starts, ends, last = [levels[0], *levels], [*levels, levels[-1]], len(levels)
    rows = ladder.marks(
        [
            {
                "start": start,
                "end": end,
                "colour": colour,
                "hint": hint,
                "is_step": 0 < at < last,
                "next": ladder.places[at + 1]["y"] if at < last and not ladder.stacked else None,
            }
            for at, (start, end, colour, hint) in enumerate(zip(starts, ends, colours, hints, strict=True))
        ]
    )
    row = rows.encode(x=x, color=style.colour(), **style.pixels(y="y"), **style.hint())
    return ladder.chart(
        rows.transform_filter("datum.next")
        .mark_rule(color=style.GREY, strokeDash=[2, 2], aria=False)
        .encode(x=x, y2=alt.Y2("next:Q"), **style.pixels(y="y")),
        row.transform_filter("datum.is_step").mark_rule(strokeWidth=12).encode(x2=alt.X2("start:Q")),
        row.transform_filter("!datum.is_step").mark_circle(size=110, opacity=1),
    )
