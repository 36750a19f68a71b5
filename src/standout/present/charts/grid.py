"""A panel for the population and for each subgroup: pies for a share, paired box plots for a mean."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import altair as alt

from standout import figures
from standout.patterns.subgroup import Subgroup
from standout.present.charts import style
from standout.present.charts.scene import Scene
from standout.present.charts.style import Chart

_HEIGHT = 116
_SMALLEST_RADIUS = 9
_SPACING = 14
_AXIS = 48


class _Panel(NamedTuple):
    name: str
    parts: list[str]
    size: int
    mean: float
    subgroup: Subgroup | None = None


def grid(scene: Scene) -> Chart:
    population = scene.result.population
    panels = [
        _Panel(f"Subgroup {label}".strip(), scene.parts(each), each.size, each.mean, each)
        for label, each in scene.entries
    ]
    if population.mean is not None:
        panels.insert(0, _Panel(scene.everyone.capitalize(), [], population.size, population.mean))
    inner = scene.width - 2 * style.PADDING - (0 if scene.is_share else _AXIS)
    columns = min(max(inner // 205, 2), len(panels), 6)
    width = (inner + _SPACING) // columns - _SPACING
    headings = style.wrap_each([panel.parts or [""] for panel in panels], width, 6)
    captions = [style.wrap(_caption(scene, panel), width, 5) for panel in panels]
    records = []
    for at, (panel, heading, caption) in enumerate(zip(panels, headings, captions, strict=True)):
        top = -max(map(style.height_of, headings[at - at % columns :][:columns])) - 6
        records.append(
            {
                "panel": at,
                "part": "text",
                "name": panel.name,
                "heading": heading,
                "caption": caption,
                "top": top,
            }
        )
    shapes, layers, remark = (_pies if scene.is_share else _boxes)(scene, panels, width)
    text = alt.Chart().transform_filter("datum.part == 'text'")
    above = text.encode(**style.pixels(y="top"))
    layers += [
        style.words(above, "name", x=width / 2, dy=-2, baseline="bottom", fontWeight="bold"),
        style.words(above, "heading", x=width / 2, baseline="top"),
        style.words(text, "caption", x=width / 2, y=_HEIGHT + 8, baseline="top", color=style.MUTED),
    ]
    chart = alt.layer(*layers, data=style.data([*records, *shapes])).properties(width=width, height=_HEIGHT)
    chart = chart.facet(
        alt.Facet("panel:O", header=alt.Header(title=None, labelExpr="''", labelFontSize=0, labelPadding=0)),
        columns=columns,
        align="each",
        spacing={"column": _SPACING, "row": 26},
    )
    return scene.finish(chart, f"{scene.measure}, in {scene.everyone} and in each subgroup", remark)


def _caption(scene: Scene, panel: _Panel) -> list[str]:
    subgroup, mean = panel.subgroup, scene.write(panel.mean)
    if scene.is_share:
        parts = [f"{round(panel.size * panel.mean):,} of {panel.size:,}:", mean]
    else:
        parts = [f"{figures.rows(panel.size)},", f"mean {mean}"]
    if subgroup and scene.result.population.mean is None:
        parts.append(f"({scene.write(subgroup.baseline)} overall)")
    if subgroup and subgroup.p_value is not None:
        parts[-1] += ","
        parts.append(figures.p_equals(subgroup.p_value))
    return parts


def _hint(scene: Scene, panel: _Panel) -> str:
    if panel.subgroup:
        return scene.hint(panel.subgroup)
    return f"{scene.everyone.capitalize()}: {' '.join(_caption(scene, panel))}"


def _pies(scene: Scene, panels: Sequence[_Panel], width: int) -> tuple[list[Any], list[Chart], str]:
    largest = max(panel.size for panel in panels)
    radii = [min(_HEIGHT, width) / 2 * math.sqrt(panel.size / largest) for panel in panels]
    slices = [
        {"panel": at, "part": "slice", "radius": max(radius, _SMALLEST_RADIUS), "hint": _hint(scene, panel)}
        | {"start": start * math.tau, "end": end * math.tau, "colour": colour}
        for at, (panel, radius) in enumerate(zip(panels, radii, strict=True))
        for start, end, colour in (
            (0, panel.mean, scene.colour(panel.subgroup) if panel.subgroup else style.MUTED),
            (panel.mean, 1, style.PALE),
        )
    ]
    pie = alt.Chart().transform_filter("datum.part == 'slice'").mark_arc()
    pie = pie.encode(
        theta2="end:Q", color=style.colour(), **style.pixels(theta="start", radius="radius"), **style.hint()
    )
    enlarged = ", but the smallest are enlarged" if min(radii) < _SMALLEST_RADIUS else ""
    return slices, [pie], f"The dark slice is the share. A pie's area shows its rows{enlarged}."


def _boxes(scene: Scene, panels: Sequence[_Panel], width: int) -> tuple[list[Any], list[Chart], str]:
    everyone, boxes = scene.result.aggregates.population, []
    for at, panel in enumerate(panels):
        own = panel.subgroup
        pair = [(everyone, panels[0], -22 if own else 0, style.GREY)]
        pair += [(scene.spread(own), panel, 22, scene.colour(own))] if own else []
        boxes += [
            {"panel": at, "part": "box", "x": width / 2 + shift, "mean": shown.mean, "colour": colour}
            | {"hint": _hint(scene, shown)}
            | dict(
                zip(
                    ("lowest", "low", "median", "high", "highest"), spread.box if spread else (), strict=False
                )
            )
            for spread, shown, shift, colour in pair
        ]

    def y(field: str) -> alt.Y:
        axis = style.axis(None, _HEIGHT, tickCount=4, format=scene.number_format, domain=False, ticks=False)
        return alt.Y(f"{field}:Q", scale=alt.Scale(zero=False, nice=False, padding=6), axis=axis)

    box = alt.Chart().transform_filter("datum.part == 'box'").encode(**style.pixels(x="x"))
    layers = [
        box.mark_rule(strokeWidth=1.5, aria=False).encode(
            y=y("lowest"), y2=alt.Y2("highest:Q"), color=style.colour()
        ),
        box.mark_rule(strokeWidth=28).encode(
            y=y("low"), y2=alt.Y2("high:Q"), color=style.colour(), **style.hint()
        ),
        box.mark_tick(
            orient="horizontal", size=34, thickness=2, color=style.INK, opacity=1, aria=False
        ).encode(y=y("median")),
        box.mark_circle(size=40, fill="white", stroke=style.INK, strokeWidth=1, opacity=1, aria=False).encode(
            y=y("mean")
        ),
    ]
    remark = (
        f"Each left box is {scene.everyone}. A box holds the middle half, whiskers 10% to 90%. "
        "The line is the median, and the dot the mean."
    )
    return boxes, layers, remark
