"""Subgroups as numbered points: ROC space, and size against effect."""

import math
from collections.abc import Sequence
from typing import Any

import altair as alt

from standout.present.charts import style
from standout.present.charts.ladder import span
from standout.present.charts.scene import Scene
from standout.present.charts.style import Chart

Point = tuple[float, float]

_AXIS = 62
_HEIGHT = 320
_DOT = 19


def roc(scene: Scene) -> Chart:
    size, points = scene.result.population.size, []
    for each in scene.subgroups:
        positives, hits = each.baseline * size, each.mean * each.size
        points.append(((each.size - hits) / (size - positives), hits / positives))
    plane = Plane(scene, square=True)
    is_one = len({each.value for each in scene.subgroups}) == 1
    outcome = scene.outcome(scene.subgroups[0]) if is_one else "its class"
    scale = alt.Scale(domain=[0, 1], padding=_DOT / 2, nice=False)
    x = alt.X("x:Q", scale=scale, axis=style.axis("Share of the other rows covered", plane.width, format="%"))
    y = alt.Y(
        "y:Q",
        scale=scale,
        axis=style.axis(f"Share of the rows with {outcome} covered", plane.height, format="%"),
    )

    def line(corners: Sequence[Point], **look: Any) -> Chart:
        records = ({"x": a, "y": b, "step": at} for at, (a, b) in enumerate(corners))
        return (
            style.marks(records)
            .mark_line(aria=False, strokeWidth=1.5, **look)
            .encode(x=x, y=y, order="step:Q")
        )

    layers = [line([(0, 0), (1, 1)], color=style.GREY, strokeDash=[4, 3])]
    if is_one:  # Each class has an ROC space of its own, so a hull across classes would mean nothing.
        below = [(b, a) for a, b in hull([(b, a) for a, b in points])]
        layers += [line(corners, color=style.INK) for corners in (hull(points), below) if len(corners) > 2]
    return scene.finish(
        plane.chart(layers, x, y, points, points),
        f"ROC space for {outcome}" if is_one else "ROC space, for each subgroup's class",
        "The dashed diagonal is chance.",
        "The solid line is the convex hull: the best trade-offs among these subgroups." if is_one else "",
    )


def hull(points: Sequence[Point]) -> list[Point]:
    """The upper convex hull from (0, 0) to (1, 1)."""
    corners: list[Point] = []
    for x, y in sorted({(0.0, 0.0), *points, (1.0, 1.0)}):
        while len(corners) > 1:
            (x0, y0), (x1, y1) = corners[-2:]
            if (x1 - x0) * (y - y0) < (y1 - y0) * (x - x0):
                break
            corners.pop()
        corners.append((x, y))
    return corners


def size_and_effect(scene: Scene) -> Chart:
    subgroups, plane = scene.subgroups, Plane(scene)
    points = [(float(each.size), each.mean - each.baseline) for each in subgroups]
    bars = [
        {"x": each.size, "y": each.interval[0] - each.baseline, "end": each.interval[1] - each.baseline}
        | {"colour": scene.colour(each)}
        for each in subgroups
        if each.interval
    ]
    low, high = span([0, *(y for _, y in points), *(bar[end] for bar in bars for end in ("y", "end"))], False)
    least, most = min(each.size for each in subgroups) / 1.5, scene.result.population.size
    title = f"Difference from {scene.everyone}" + (" (percentage points)" if scene.is_share else "")
    x = alt.X("x:Q", scale=alt.Scale(type="log", domain=[least, most], nice=False))
    x = x.axis(style.axis("Rows (log scale)", plane.width, values=style.log_ticks(least, most), format=",~f"))
    y = alt.Y("y:Q", scale=alt.Scale(domain=[low, high], nice=False))
    y = y.axis(style.axis(title, plane.height, tickCount=6, format="+" + scene.number_format))
    layers = [style.marks([{"y": 0}]).mark_rule(color=style.INK, strokeDash=[4, 3], aria=False).encode(y=y)]
    if bars:
        rules = style.marks(bars).mark_rule(strokeWidth=3, opacity=0.45, aria=False)
        layers.append(rules.encode(x=x, y=y, y2="end:Q", color=style.colour()))
    places = [(math.log(a / least) / math.log(most / least), (b - low) / (high - low)) for a, b in points]
    return scene.finish(
        plane.chart(layers, x, y, points, places),
        f"{scene.measure()}: size against effect",
        "Subgroups further right hold more rows, and those further from the dashed line differ more.",
        "Bars are 95% intervals." if bars else "",
    )


class Plane:
    """A plot of numbered points, with a key to the numbers beside it where there is room."""

    def __init__(self, scene: Scene, square: bool = False) -> None:
        self.scene = scene
        inner = scene.width - 2 * style.PADDING - _AXIS - 10
        self.width = inner if scene.width < style.NARROW else round(inner * 0.58)
        self.height = min(self.width, 400) if square else _HEIGHT
        self.width = self.height if square else self.width
        self._key_room = 0 if scene.width < style.NARROW else inner - self.width - 44

    def chart(
        self, layers: list[Chart], x: Any, y: Any, points: Sequence[Point], places: Sequence[Point]
    ) -> Chart:
        """`places` says where each point falls, from 0 to 1 on both axes."""
        scene, records = self.scene, []
        numbered = clear_of_each_other([(a * self.width, b * self.height) for a, b in places[:99]], _DOT - 4)
        for at, ((label, each), (a, b)) in enumerate(zip(scene.entries, points, strict=True)):
            shown = label if at in numbered and len(label) < 3 else ""
            records.append(
                {
                    "x": a,
                    "y": b,
                    "label": shown,
                    "area": _DOT**2 if shown else 60,
                    "colour": scene.colour(each),
                }
                | {"hint": f"{label}. " * bool(label) + scene.hint(each)}
            )
        dots = style.marks(sorted(records, key=lambda each: each["area"])).encode(x=x, y=y)  # type: ignore[arg-type, return-value]
        layers = [
            *layers,
            dots.mark_circle(opacity=1, stroke="white", strokeWidth=1).encode(
                color=style.colour(), **style.pixels(size="area"), **style.hint()
            ),
            style.words(dots, "label", color="white", fontSize=11, fontWeight="bold", dy=0.5),
            *self._key(),
        ]
        return alt.layer(*layers).properties(width=self.width, height=self.height)

    def _key(self) -> list[Chart]:
        records, top = [], 0
        for label, each in self.scene.entries if self._key_room else ():
            text = style.wrap(self.scene.parts(each), self._key_room, 4)
            if top + style.height_of(text) > self.height + 30:
                records.append({"rank": "", "label": "…", "top": top - 6})
                break
            records.append({"rank": label, "label": text, "top": top})
            top += style.height_of(text) + 7
        key = style.marks(records).encode(**style.pixels(y="top"))
        return [
            style.words(key, "rank", x=self.width + 44, align="right", baseline="top", fontWeight="bold"),
            style.words(key, "label", x=self.width + 52, align="left", baseline="top"),
        ]


def clear_of_each_other(points: Sequence[Point], distance: float) -> list[int]:
    """The positions of the points that no earlier chosen one is near."""
    chosen: list[int] = []
    for at, point in enumerate(points):
        if all(math.dist(point, points[other]) >= distance for other in chosen):
            chosen.append(at)
    return chosen
