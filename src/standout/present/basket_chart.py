"""The chart that shows how well a basket model fits."""

from typing import Any, cast

import altair as alt
import numpy as np

from standout.baskets.fit import Fit

_POINTS = 400


def fit_chart(model: Fit) -> alt.Chart:
    """Items with a frequency above r, trimmed ones included. A good trim lays the model on the data."""
    highest = model.frequencies[-1][0]
    frequency = np.unique(np.geomspace(1, highest + 1, _POINTS).round().astype(np.int64) - 1)
    points = [
        {"r": r, "items": round(items, 3), "source": source}
        for source, curve in zip(("data", "model"), model.above(frequency), strict=True)
        for r, items in zip(frequency.tolist(), curve.tolist(), strict=True)
    ]
    # Frequencies span several orders of magnitude, and start at 0.
    ticks = [0, *(10**power for power in range(len(str(highest))))]
    chart: Any = alt.Chart(
        {"values": points}, title=f"Item frequencies and the model, at trim {model.trim:g}"
    )
    chart = chart.mark_line().encode(
        x=alt.X("r:Q", title="frequency r").scale(type="symlog", nice=False).axis(values=ticks),
        y=alt.Y("items:Q", title="items with a frequency above r"),
        color=alt.Color("source:N", title=None).scale(range=["#4c78a8", "#e45756"]),
        strokeDash=alt.StrokeDash("source:N", title=None),
        tooltip=["source:N", "r:Q", "items:Q"],
    )
    return cast(alt.Chart, chart.properties(width=520, height=300))
