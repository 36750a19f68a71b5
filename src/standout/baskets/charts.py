"""The charts of baskets: how well the model fits, and itemsets or rules by support and lift."""

from typing import Any

import altair as alt
import numpy as np
import polars as pl

from standout.baskets import text as basket_text
from standout.baskets.fit import NBFit
from standout.baskets.network import network
from standout.baskets.text import BasketResult
from standout.errors import InputError, unknown
from standout.present.charts import style
from standout.present.charts.plane import Dot, Extent, Plane
from standout.present.charts.style import Chart
from standout.table.forks import require_polars

_POINTS = 400
_NUMBERED = 10
_ALL_DRAWN = 500
_SPOTS = 45  # Along each axis. One dot a spot bounds the chart's size, and still shows the whole cloud.


def available(result: BasketResult) -> list[str]:
    return ["overview", "network", "fit"] if result.model else ["overview", "network"]


def plot(result: BasketResult, kind: str, width: int | None) -> Chart:
    if kind == "fit":
        if not result.model:
            raise InputError(f"These {result.noun}s were mined without a model, so there is no fit to draw.")
        return fit_chart(result.model, width)
    if kind not in available(result):
        raise unknown("chart", kind, available(result))
    require_polars(f"draw {result.noun}s")
    if kind == "network":
        return network(result.to_polars(), style.checked_width(width))
    return support_and_lift(result, style.checked_width(width))


def fit_chart(model: NBFit, width: int | None) -> Chart:
    """Items with a frequency above r, trimmed ones included. A good trim lays the model on the data."""
    width, highest = style.checked_width(width), model.frequencies[-1][0]
    frequency = np.unique(np.geomspace(1, highest + 1, _POINTS).round().astype(np.int64) - 1)
    points = [
        {"r": r, "items": round(items, 3), "source": source}
        for source, curve in zip(("data", "model"), model.above(frequency), strict=True)
        for r, items in zip(frequency.tolist(), curve.tolist(), strict=True)
    ]
    # Frequencies span several orders of magnitude, and start at 0.
    ticks = [0, *(10**power for power in range(len(str(highest))))]
    chart = (
        style.marks(points)
        .mark_line()
        .encode(
            x=alt.X("r:Q", axis=style.axis("Frequency r (log scale)", width, values=ticks)).scale(
                type="symlog", nice=False
            ),
            y=alt.Y("items:Q", axis=style.axis("Number of items with a frequency above r", 280, tickCount=5)),
            color=alt.Color("source:N", title=None).scale(range=[style.LOW, style.HIGH]),
            strokeDash=alt.StrokeDash("source:N", title=None).scale(range=[[1, 0], [6, 3]]),
            tooltip=["source:N", "r:Q", "items:Q"],
        )
    )
    remark = "The closer the two lines, the better the fit."
    if model.trimmed:
        remark += f" The most frequent items ({model.trimmed:,}) took no part in it."
    title = f"Item frequencies and the model, at trim {model.trim:g}"
    return style.finish(style.fitted(chart, width, 280), title, [remark], width)


def support_and_lift(result: BasketResult, width: int) -> Chart:
    table = result.to_polars()
    if "rhs" in table:
        # Numbered as in the printed list, where a pair stands once.
        sides = pl.col("lhs").list.first(), pl.col("rhs")
        is_longer = pl.col("lhs").list.len() > 1
        pair = pl.struct(low=pl.min_horizontal(sides), high=pl.max_horizontal(sides), is_longer=is_longer)
        table = table.filter(is_longer | pair.is_first_distinct())
    table = table.with_row_index("rank", 1).filter(
        pl.col("support") > 0, pl.col("lift") > 0, pl.col("lift").is_finite()
    )
    if table.is_empty():
        return style.blank(f"No {result.noun}s to draw", f"In {result.transactions:,} transactions.", width)
    supports, lifts = table["support"].to_numpy(), table["lift"].to_numpy()
    across = Extent(
        "Support: share of baskets", supports.min() / 1.2, min(supports.max() * 1.2, 1), ".3~%", is_log=True
    )
    up = Extent(
        "Lift: times more than chance",
        min(lifts.min(), 1) / 1.1,
        max(lifts.max(), 1) * 1.2,
        ",~r",
        is_log=True,
    )
    spots = [
        (
            (pl.col(name).log() - np.log(extent.low)) * (_SPOTS / (np.log(extent.high) - np.log(extent.low)))
        ).floor()
        for name, extent in (("support", across), ("lift", up))
    ]
    drawn = table.filter((pl.col("rank") <= _NUMBERED) | pl.struct(spots).is_first_distinct())
    rows: list[dict[str, Any]] = (table if table.height <= _ALL_DRAWN else drawn).to_dicts()
    dots = [
        Dot(
            row["support"],
            row["lift"],
            str(row["rank"]),
            basket_text.parts(row),
            style.HIGH,
            basket_text.sentence(row),
        )
        for row in rows
        if row["rank"] <= _NUMBERED
    ]
    plane = Plane(width, across, up)
    others = style.marks(
        {"x": row["support"], "y": row["lift"], "hint": " ".join(basket_text.parts(row))}
        for row in rows[len(dots) :]
    )
    chart = plane.chart(
        dots,
        *plane.guides(1),
        others.mark_circle(size=30, color=style.LOW, opacity=0.45, aria=False).encode(
            x=plane.x, y=plane.y, tooltip="hint:N"
        ),
    )
    remark = "Further right is more common, and higher is a stronger link. The dashed line is chance."
    if len(rows) > len(dots):
        remark += f" The first {len(dots)} are orange."
    if len(rows) < table.height:
        remark += f" Where several of the {table.height:,} fall on one spot, one is drawn."
    return style.finish(chart, f"{result.noun.capitalize()}s by support and lift", [remark], width)
