"""The bundles as a network: each bundle a ring of items, and a line for each pair that goes together."""

import math
from typing import Any

import altair as alt
import polars as pl

from standout.baskets.bundles import find_bundles
from standout.present.charts import style
from standout.present.charts.style import Chart

_BUNDLES, _ITEMS = 6, 8
_CELL_WIDTH, _CELL_HEIGHT = 340, 190
_RADIUS = 58
# Okabe and Ito's colours, less the yellow, which is too pale for a line.
_COLOURS = (style.HIGH, style.LOW, "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def network(table: pl.DataFrame, width: int) -> Chart:
    bundles, links = find_bundles(table)
    if not bundles:
        return style.blank("No bundles to draw", "No items were found to go together.", width)
    shown, inner = bundles[:_BUNDLES], width - 2 * style.PADDING
    n_across = max(1, min(inner // _CELL_WIDTH, len(shown)))
    cell, height = inner / n_across, _CELL_HEIGHT * -(-len(shown) // n_across)
    nodes: dict[Any, dict[str, Any]] = {}
    for number, bundle in enumerate(shown):
        row, column = divmod(number, n_across)
        centre = (column + 0.5) * cell, (row + 0.5) * _CELL_HEIGHT
        nodes |= _ring(bundle.items[:_ITEMS], centre, cell, _COLOURS[number])
    drawn = {link: strength for link, strength in links.items() if all(item in nodes for item in link)}
    strongest = max(drawn.values())
    lines = [_line(nodes[a], nodes[b], strength / strongest) for (a, b), strength in drawn.items()]
    at = style.pixels(x="x", y="y")
    layers = [
        style.marks(lines)
        .mark_rule(strokeCap="round", opacity=0.55)
        .encode(
            **at,
            x2="x2:Q",
            y2="y2:Q",
            color=style.colour(),
            strokeWidth=alt.StrokeWidth("thickness:Q", scale=None),
            **style.hint(),
        ),
        style.marks(nodes.values())
        .mark_circle(size=110, opacity=1)
        .encode(**at, color=style.colour(), **style.hint()),
    ]
    for align, gap in (("left", 10), ("right", -10)):
        labels = style.marks(node for node in nodes.values() if node["align"] == align)
        layers.append(style.words(labels, "label", align=align, dx=gap, baseline="middle").encode(**at))
    remark = "A line joins two items that go together, and is thicker the more closely they do."
    if len(bundles) > len(shown):
        remark += f" These are the first {len(shown)} bundles."
    if any(len(bundle.items) > _ITEMS for bundle in shown):
        remark += f" A large bundle shows its {_ITEMS} most linked items."
    chart = alt.layer(*layers).properties(width=inner, height=height)
    return style.finish(chart, "Bundles of items that go together", [remark], width)


def _ring(items: list[Any], centre: tuple[float, float], cell: float, colour: str) -> dict[Any, Any]:
    """No item stands at the very top or bottom of an even ring, so every label has a line to itself."""
    radius, nodes = min(_RADIUS, cell / 8), {}
    for place, item in enumerate(items):
        angle = 2 * math.pi * (place + 0.5) / len(items)
        nodes[item] = {
            "x": round(centre[0] - radius * math.sin(angle), 1),
            "y": round(centre[1] - 1.2 * _RADIUS * math.cos(angle), 1),
            "align": "right" if angle < math.pi else "left",
            "label": style.wrap(str(item), cell / 2 - radius - 16, 2),
            "hint": str(item),
            "colour": colour,
        }
    return nodes


def _line(one: dict[str, Any], other: dict[str, Any], strength: float) -> dict[str, Any]:
    return {
        "x": one["x"],
        "y": one["y"],
        "x2": other["x"],
        "y2": other["y"],
        "thickness": round(0.6 + 4.4 * strength, 2),
        "colour": one["colour"] if one["colour"] == other["colour"] else style.PALE,
        "hint": f"{one['hint']} + {other['hint']}",
    }
