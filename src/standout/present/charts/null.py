"""How good the best subgroup looks on shuffled data, beside the real one."""

import math
from collections.abc import Sequence
from typing import Protocol

import altair as alt
import numpy as np

from standout import figures
from standout.present.charts import style
from standout.present.charts.ladder import span
from standout.present.charts.style import Chart

_HEIGHT = 220


class Null(Protocol):
    @property
    def qualities(self) -> Sequence[float]: ...
    @property
    def observed(self) -> float: ...
    @property
    def quality(self) -> str: ...
    @property
    def alpha(self) -> float: ...
    @property
    def threshold(self) -> float: ...
    def p_value(self) -> float: ...


def null_distribution(null: Null, width: int | None) -> Chart:
    width = style.checked_width(width)
    qualities = [each for each in null.qualities if math.isfinite(each)]
    low, high = span([*qualities, null.observed], False)
    counts, edges = np.histogram(qualities, 90, (low, high))
    if np.count_nonzero(counts) > 2 * math.sqrt(len(qualities)):
        counts, edges = np.histogram(qualities, 30, (low, high))
    bars = [
        {"x": start, "end": end, "runs": count, "hint": f"{count:,} from {start:.3g} to {end:.3g}"}
        for start, end, count in zip(edges.tolist(), edges[1:].tolist(), counts.tolist(), strict=False)
        if count
    ]
    x = alt.X("x:Q", scale=alt.Scale(domain=[low, high], nice=False, zero=False))
    x = x.axis(style.axis(f"Best {null.quality} of a search", width - 60, grid=False))
    y = alt.Y("runs:Q", axis=style.axis("Shuffles", _HEIGHT, tickCount=4, tickMinStep=1))
    layers = [
        style.marks(bars)
        .mark_rect(color=style.GREY, stroke="white", strokeWidth=0.5)
        .encode(x=x, x2=alt.X2("end:Q"), y=y, y2=alt.datum(0), **style.hint())
    ]
    lines = [
        (null.threshold, f"Significant at {null.alpha:g}: above", style.INK, [4, 3], -8),
        (null.observed, "The real data:", style.HIGH, [1, 0], -24),
    ]
    for value, name, colour, dashes, top in lines:
        if math.isfinite(value):
            line = style.marks([{"x": value, "label": f"{name} {figures.short(value)}"}]).encode(x=x)
            side = "right" if value > (low + high) / 2 else "left"
            layers += [
                line.mark_rule(color=colour, strokeDash=dashes, strokeWidth=2, y=top + 6, y2=_HEIGHT).encode(
                    **style.hint("label")
                ),
                style.words(line, "label", y=top - 2, align=side, color=colour, fontWeight="bold"),
            ]
    remark = (
        f"Grey bars are the best subgroup of each of {len(null.qualities):,} searches on a shuffled target. "
        f"For the real one, {figures.p_equals(null.p_value())}."
    )
    return style.finish(
        style.fitted(alt.layer(*layers), width, _HEIGHT), "Could it be chance?", [remark], width
    )
