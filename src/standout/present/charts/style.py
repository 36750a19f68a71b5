"""The look that all charts share, and the one door by which users' text enters them.

Field names are fixed words, and users' text is only ever a value or a title: Vega reads a field such as
`a.b[0]` as a path.
"""

import math
import re
import unicodedata
from bisect import bisect
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, islice, takewhile
from operator import eq
from typing import Any

import altair as alt

from standout.errors import whole_number
from standout.patterns.text import printable
from standout.present import embedding

# Altair's chained calls and its several chart classes gain nothing from static types.
Chart = Any
Record = Mapping[str, Any]

WIDTH = 720
NARROW = 560  # Below this width, keys give way and long labels go above their marks.
LINE = 15
PADDING = 8
# Okabe and Ito's orange and blue stay apart in every kind of colour blindness.
HIGH, LOW = "#d55e00", "#0072b2"
INK, MUTED, GREY, PALE, FAINT = "#1f2933", "#5b6673", "#8f9aa6", "#d5dae0", "#edf0f3"
_FONT = "Arial, 'Liberation Sans', Helvetica, sans-serif"
_ENDS_SCRIPT = re.compile(r"<(?=[/!])")
_JOINT = re.compile(r"(?:and|\+|=>) ")  # What joins a part of a label to the one before.


def checked_width(width: int | None) -> int:
    return WIDTH if width is None else whole_number("width", width, 280, 4000)


def data(records: Iterable[Record]) -> Any:
    return {"values": [{key: _safe(cell) for key, cell in each.items()} for each in records]}


def marks(records: Iterable[Record]) -> Chart:
    """The start of a layer that draws these records."""
    return alt.Chart(data(records))


def _safe(cell: Any) -> Any:
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    # Altair puts a chart into a notebook's or a saved page's script element as it is.
    return _ENDS_SCRIPT.sub("<\u200b", clipped(cell, 600)) if isinstance(cell, str) else cell


def pixels(**fields: str) -> dict[str, Any]:
    """Encodings that take their fields' numbers as they are, through no scale."""
    return {
        channel: getattr(alt, channel.title())(f"{name}:Q", scale=None) for channel, name in fields.items()
    }


def colour() -> Any:
    return alt.Color("colour:N", scale=None)


def hint(field: str = "hint") -> dict[str, Any]:
    """Encodings that show a field under the pointer, and say it to a screen reader."""
    return {"tooltip": alt.Tooltip(f"{field}:N"), "description": alt.Description(f"{field}:N")}


def words(layer: Chart, field: str, **look: Any) -> Chart:
    return layer.mark_text(lineBreak="\n", lineHeight=LINE, aria=False, **look).encode(
        text=alt.Text(f"{field}:N")
    )


def axis(title: str | None, room: float, **look: Any) -> Any:
    """An axis whose title, which may be a user's text, fits in `room` pixels."""
    look.setdefault("tickCount", max(round(room / 80), 3))
    return alt.Axis(title=title and _safe(wrap(title, room, 2)).split("\n"), **look)


def log_ticks(low: float, high: float) -> list[float]:
    """Round numbers for a logarithmic axis, where Vega would draw a line at every digit."""
    decades = math.log10(high / low)
    digits = (
        (1,)
        if decades > 3
        else (1, 3)
        if decades > 1.7
        else (1, 2, 5)
        if decades > 0.8
        else (1, 1.2, 1.5, 2, 3, 4, 5, 6, 8)
    )
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1, 1 + int(decades // 7))
    return [
        tick for power in powers for digit in digits if low <= (tick := float(f"{digit}e{power}")) <= high
    ]


def finish(chart: Chart, title: str, remarks: Sequence[str], width: int) -> Chart:
    """Give a chart its heading and the common look."""
    heading = alt.Title(
        _safe(wrap(title, (width - 2 * PADDING) * 0.8, 3)).split("\n"),
        subtitle=[line for each in remarks for line in _safe(wrap(each, width - 2 * PADDING, 5)).split("\n")],
    )
    text = {"labelColor": MUTED, "labelFontSize": 11, "titleColor": MUTED, "titleFontSize": 12}
    file_name = "-".join(re.findall(r"\w+", title.lower()))[:60] or "chart"
    # `properties` and `configure` would each copy every layer.
    chart = chart.copy(deep=False)
    chart.title, chart.padding, chart.description = heading, PADDING, _safe(printable(title))
    chart.usermeta = {"embedOptions": {"downloadFileName": file_name}}
    chart.config = alt.Config(
        font=_FONT,
        background="white",
        view={"stroke": None},
        text={"fontSize": 12, "color": INK},
        axis={
            **text,
            "titleFontWeight": "normal",
            "gridColor": FAINT,
            "labelSeparation": 8,
            "domainColor": PALE,
            "tickColor": PALE,
        },
        legend={**text, "titleFontWeight": "normal", "orient": "bottom", "labelFontSize": 12},
        title={
            "anchor": "start",
            "frame": "bounds",
            "offset": 14,
            "fontSize": 14,
            "color": INK,
            "subtitleColor": MUTED,
            "subtitleFontSize": 12,
            "subtitleLineHeight": LINE,
            "subtitlePadding": 5,
        },
    )
    return embedding.guarded(chart)


def blank(title: str, remark: str, width: int) -> Chart:
    """A chart that says why there is nothing to draw."""
    return finish(fitted(marks([]).mark_text(), width, 1), title, [remark], width)


def fitted(chart: Chart, width: int, height: float) -> Chart:
    """A plot of this height that takes the width which its axes leave."""
    return chart.properties(width=width, height=height, autosize={"type": "fit-x", "contains": "padding"})


def clipped(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "…"


def text_width(text: str) -> float:
    """About how many pixels the longest line takes at the usual size."""
    return max(sum(map(_letter_width, line)) for line in text.split("\n"))


@cache
def _letter_width(letter: str) -> float:
    if letter in " .,:;!|'ijlftrI()[]-/":
        return 3.6
    if letter in "mwMW%@…" or unicodedata.east_asian_width(letter) in "WF":
        return 12.0 if letter > "~" else 10.6
    return 8.4 if letter.isupper() else 6.8


def wrap(text: str | Sequence[str], room: float, most_lines: int) -> str:
    """Lines that fit in `room` pixels. Given parts, it breaks between them where it can."""
    return wrap_each([[text] if isinstance(text, str) else text], room, most_lines)[0]


def wrap_each(labels: Sequence[Sequence[str]], room: float, most_lines: int) -> list[str]:
    """As `wrap`, for labels that are shown together: what tells a long part from the others is kept."""
    labels = [list(map(printable, parts)) for parts in labels]
    names = {_name(part) for parts in labels for part in parts}
    return [_wrapped(parts, names, room, most_lines) for parts in labels]


def _wrapped(parts: Sequence[str], names: Collection[str], room: float, most_lines: int) -> str:
    # Cutting the middle out of long parts keeps the later ones, and the values at their ends, in sight.
    for half in (500, 150, 100, 70, 50, 35, 25, 18, 12):
        lines = list(islice(_lines([_shortened(part, half, names) for part in parts], room), most_lines + 1))
        if len(lines) <= most_lines:
            return "\n".join(lines)
    return "\n".join(lines[:most_lines])[:-2] + "…"


def _name(part: str) -> str:
    return part[joint.end() :] if (joint := _JOINT.match(part)) else part


def _shortened(part: str, half: int, names: Collection[str]) -> str:
    """A part's two ends and, if another name has the same ends, the place where the two first differ."""
    if len(part) <= 2 * half + 1:
        return part
    name = _name(part)
    shared = (len(list(takewhile(bool, map(eq, name, other)))) for other in names if other != name)
    fork = len(part) - len(name) + max(shared, default=0)
    if not half - 2 <= fork < len(part) - half:
        return f"{part[:half]}…{part[-half:]}"
    end = half // 2
    start = max(part.rfind(" ", fork - end, fork) + 1, fork - end)
    return f"{part[:end]}…{part[start : start + half]}…{part[-end:]}"


def _lines(parts: Sequence[str], room: float) -> Iterator[str]:
    line = ""
    for part in parts:
        if line and text_width(f"{line} {part}") <= room:
            line += " " + part
            continue
        yield from filter(None, [line])
        line = part
        while (fitting := bisect(list(accumulate(map(_letter_width, line))), room)) < len(line):
            space = line.rfind(" ", len("and "), fitting + 1)
            end = space if space > 0 else max(fitting, 1)
            yield line[:end]
            line = line[end:].lstrip(" ")
    yield line


def height_of(text: str) -> int:
    return LINE * (text.count("\n") + 1)
