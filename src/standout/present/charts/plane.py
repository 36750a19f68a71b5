"""The layout of charts that show numbered points, with a key to the numbers beside or below."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import altair as alt

from standout.present.charts import style
from standout.present.charts.style import Chart

_AXIS = 72
_HEIGHT = 320
_DOT = 19
_KEYED = 20


class Dot(NamedTuple):
    x: float
    y: float
    label: str
    parts: Sequence[str]  # Its entry in the key.
    colour: str
    hint: str


class Extent(NamedTuple):
    title: str
    low: float
    high: float
    number_format: str
    is_log: bool = False

    def place(self, number: float) -> float:
        """Where a number falls, from 0 to 1."""
        low, high, number = (
            math.log(each) if self.is_log else each for each in (self.low, self.high, number)
        )
        return (number - low) / (high - low)

    def look(self, room: float) -> dict[str, Any]:
        ticks = {"values": style.log_ticks(self.low, self.high)} if self.is_log else {"tickCount": 5}
        kind: Any = "log" if self.is_log else "linear"
        title = self.title + " (log scale)" * self.is_log
        zero: Any = alt.Undefined if self.is_log else False  # Vega warns of either value on a log scale.
        return {
            "scale": alt.Scale(
                type=kind, domain=[self.low, self.high], nice=False, zero=zero, padding=_DOT / 2
            ),
            "axis": style.axis(title, room, format=self.number_format, labelOverlap="greedy", **ticks),
        }


class Plane:
    def __init__(self, width: int, across: Extent, up: Extent, square: bool = False) -> None:
        inner, is_narrow = width - 2 * style.PADDING - _AXIS, width < style.NARROW
        self._width = inner if is_narrow else round(inner * 0.56)
        self._height = min(self._width, 400) if square else _HEIGHT
        self._width = self._height if square else self._width
        # The key's left and top, from the plot's corner.
        self._key_at = (-20, self._height + 62) if is_narrow else (self._width + 46, 0)
        self._key_room = inner + 10 - self._key_at[0]
        self._across, self._up = across, up
        self.x, self.y = alt.X("x:Q", **across.look(self._width)), alt.Y("y:Q", **up.look(self._height))

    def guides(self, level: float, intervals: Chart | None = None) -> list[Chart]:
        """A dashed line at a level, and bars from `y` to `end`."""
        line = style.marks([{"y": level}]).mark_rule(color=style.INK, strokeDash=[4, 3], aria=False)
        if intervals is None:
            return [line.encode(y=self.y)]
        bars = intervals.mark_rule(strokeWidth=3, opacity=0.45, aria=False)
        return [
            line.encode(y=self.y),
            bars.encode(x=self.x, y=self.y, y2=alt.Y2("end:Q"), color=style.colour()),
        ]

    def chart(self, dots: Sequence[Dot], *layers: Chart, shape: str = "circle") -> Chart:
        """Dots in front of the layers. One that is not in the key, or would hide a number, is small."""
        numbered: dict[str, tuple[float, float]] = {}
        records: list[dict[str, Any]] = []
        keyed = []
        for at, dot in enumerate(dots):
            is_keyed = at < _KEYED and (bool(dot.label) or len(dots) == 1)
            spot = (self._across.place(dot.x) * self._width, self._up.place(dot.y) * self._height)
            near = [label for label, other in numbered.items() if math.dist(spot, other) < _DOT - 4]
            if fits := is_keyed and 0 < len(dot.label) < 3 and not near:
                numbered[dot.label] = spot
            if is_keyed and dot.parts:
                keyed.append(dot._replace(parts=[*dot.parts, f"(near {near[0]})"]) if near else dot)
            records.append(
                {"x": dot.x, "y": dot.y, "label": dot.label * fits, "area": _DOT**2 if fits else 60}
                | {"colour": dot.colour, "hint": f"{dot.label}. " * bool(dot.label) + dot.hint}
            )
        points = style.marks(sorted(records, key=lambda each: each["area"])).encode(x=self.x, y=self.y)
        circles = getattr(points, f"mark_{shape}")(opacity=1, stroke="white", strokeWidth=1)
        return alt.layer(
            *layers,
            circles.encode(color=style.colour(), **style.pixels(size="area"), **style.hint()),
            style.words(points, "label", color="white", fontSize=11, fontWeight="bold", dy=0.5),
            *self._key(keyed),
        ).properties(width=self._width, height=self._height)

    def _key(self, dots: Sequence[Dot]) -> list[Chart]:
        records, (left, top) = [], self._key_at
        texts = style.wrap_each([dot.parts for dot in dots], self._key_room, 4)
        for dot, text in zip(dots, texts, strict=True):
            records.append({"rank": dot.label, "label": text, "top": top})
            top += style.height_of(text) + 7
        key = style.marks(records).encode(**style.pixels(y="top"))
        return [
            style.words(key, "rank", x=left - 8, align="right", baseline="top", fontWeight="bold"),
            style.words(key, "label", x=left, align="left", baseline="top"),
        ]
