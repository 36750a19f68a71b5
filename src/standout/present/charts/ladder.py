"""The layout of charts that have a labelled row for each thing: label, marks, then columns of figures."""

from collections.abc import Mapping, Sequence

import altair as alt

from standout.present.charts import style
from standout.present.charts.style import Chart, Record

_BAND = 22
_GAP = 14


class Ladder:
    """Rows are placed in pixels, so that each is as tall as its own label needs.

    Each of `places` has a row's `top` and `bottom`, and the `y` of its marks.
    """

    def __init__(
        self,
        width: int,
        labels: Sequence[Sequence[str]],
        columns: Mapping[str, Sequence[str]],
        ranks: Sequence[str] = (),
    ) -> None:
        self._columns = columns
        self._column_widths = [
            max(map(style.text_width, [name, *cells])) + _GAP for name, cells in columns.items()
        ]
        self._indent = max(map(style.text_width, ranks)) + 8 if any(ranks) else 0
        inner = width - 2 * style.PADDING - 3
        beside = inner * 0.42 - self._indent
        longest = max(style.text_width(part) for parts in labels for part in parts)
        self.stacked = width < 380 or (width < style.NARROW and longest > beside + 20)
        room = inner - self._indent if self.stacked else max(beside, min(longest, beside + 20))
        texts = style.wrap_each(labels, room, 6)
        self._left = self._indent + (0 if self.stacked else max(map(style.text_width, texts)) + _GAP)
        self.width = max(inner - self._left - sum(self._column_widths), 60)
        self.height = 0.0
        self.places: list[dict[str, float]] = []
        self._rows = []
        for text, rank in zip(texts, ranks or [""] * len(texts), strict=True):
            tall, start = style.height_of(text), self.height
            top = start + tall + 12 if self.stacked else start
            self.height = top + (_BAND if self.stacked else tall + 16)
            self.places.append({"top": top, "y": (top + self.height) / 2, "bottom": self.height})
            self._rows.append({"label": text, "rank": rank, "start": start, "at": start + 10})

    def x(
        self, field: str, title: str, domain: Sequence[float], number_format: str, is_log: bool = False
    ) -> alt.X:
        ticks = {"values": style.log_ticks(*domain)} if is_log else {}
        # The margin keeps a mark at either end clear of the text beside it.
        return alt.X(
            f"{field}:Q",
            scale=alt.Scale(
                domain=list(domain),
                nice=False,
                zero=False,
                range=[4, self.width - 6],
                type="log" if is_log else alt.Undefined,
            ),
            axis=style.axis(
                title, self.width, format=number_format, grid=not self.stacked, labelFlush=True, **ticks
            ),
        )

    def marks(self, records: Sequence[Record]) -> Chart:
        """The start of a layer with a record for each row."""
        return style.marks({**place, **each} for place, each in zip(self.places, records, strict=True))

    def step(self, columns: int) -> float:
        return self.width / columns

    def matrix(self, heads: Sequence[str], lines: Sequence[Sequence[Record]]) -> tuple[Chart, list[Chart]]:
        """The start of a layer of cells, and the layers that write the heads and each record's `cell`."""
        step = self.step(len(heads))
        cells = style.marks(
            {**place, **record, "left": at * step, "x": (at + 0.5) * step, "right": (at + 1) * step}
            for place, line in zip(self.places, lines, strict=True)
            for at, record in enumerate(line)
        )
        tops = style.marks({"x": (at + 0.5) * step, "head": head} for at, head in enumerate(heads))
        texts = [
            style.words(cells, "cell", fontSize=11).encode(**style.pixels(x="x", y="y")),
            style.words(tops, "head", y=-9, fontWeight="bold", fontSize=12 if step > 18 else 9).encode(
                **style.pixels(x="x")
            ),
        ]
        squares = cells.encode(
            x2=alt.X2("right:Q"), y2=alt.Y2("bottom:Q"), **style.hint(), **style.pixels(x="left", y="top")
        )
        return squares, texts

    def chart(self, *layers: Chart) -> Chart:
        rows, y = style.marks(self._rows), style.pixels(y="at")
        right = self.width + sum(self._column_widths)
        cells, edge = [], self.width
        for (name, texts), room in zip(self._columns.items(), self._column_widths, strict=True):
            edge += room
            cells += [{"x": edge, "y": -9, "cell": name, "colour": style.MUTED}] if name else []
            cells += [
                {"x": edge, "y": place["y"], "cell": text, "colour": style.INK}
                for place, text in zip(self.places, texts, strict=True)
            ]
        frame = [
            rows.mark_rule(color=style.FAINT, aria=False, x=-self._left, x2=right).encode(
                **style.pixels(y="start")
            ),
            style.words(rows, "rank", align="left", baseline="top", x=-self._left, fontWeight="bold").encode(
                **y
            ),
            style.words(rows, "label", align="left", baseline="top", x=self._indent - self._left).encode(**y),
            style.words(style.marks(cells), "cell", align="right").encode(
                color=style.colour(), **style.pixels(x="x", y="y")
            ),
        ]
        return alt.layer(*frame, *layers, width=self.width, height=self.height)


def span(values: Sequence[float], from_zero: bool) -> tuple[float, float]:
    """A domain that holds the values with a little to spare."""
    low, high = min(values), max(values)
    spare = 0.04 * (high - low) or abs(high) / 10 or 1.0
    return (0.0, min(high + spare, 1.0)) if from_zero else (low - spare, high + spare)
