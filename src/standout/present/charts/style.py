"""The look that all charts share, and the one door by which users' text enters them.

Field names are fixed words, and users' text is only ever a value or a title: Vega reads a field such as
`a.b[0]` as a path.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import altair as alt

from standout.errors import whole_number
from standout.patterns.text import printable

# Altair's chained calls and its several chart classes gain nothing from static types.
Chart = Any
Record = Mapping[str, Any]

WIDTH = 720
NARROW = 560  # Below this width, labels go above their marks.
LINE = 15
PADDING = 8
# Okabe and Ito's orange and blue stay apart in every kind of colour blindness.
HIGH, LOW = "#d55e00", "#0072b2"
INK, MUTED, GREY, PALE, FAINT = "#1f2933", "#5b6673", "#8f9aa6", "#d5dae0", "#edf0f3"
_FONT = "Arial, 'Liberation Sans', Helvetica, sans-serif"
_ENDS_SCRIPT = re.compile(r"<(?=[/!])")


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
    return _ENDS_SCRIPT.sub("<\u200b", clipped(cell, 400)) if isinstance(cell, str) else cell


def pixels(**fields: str) -> dict[str, Any]:
    """Encodings that take their fields' numbers as they are, through no scale."""
    return {
        channel: getattr(alt, channel.title())(f"{name}:Q", scale=None) for channel, name in fields.items()
    }


def colour(field: str = "colour") -> Any:
    return alt.Color(f"{field}:N", scale=None)


def hint(field: str = "hint") -> dict[str, Any]:
    """Encodings that show a field under the pointer, and say it to a screen reader."""
    return {"tooltip": alt.Tooltip(f"{field}:N"), "description": alt.Description(f"{field}:N")}


def words(layer: Chart, field: str, **look: Any) -> Chart:
    return layer.mark_text(lineBreak="\n", lineHeight=LINE, aria=False, **look).encode(text=f"{field}:N")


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
    return chart.properties(title=heading, padding=PADDING, description=_safe(printable(title))).configure(
        font=_FONT,
        background="white",
        view={"stroke": None},
        text={"fontSize": 12, "color": INK},
        axis={
            **text,
            "titleFontWeight": "normal",
            "gridColor": FAINT,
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


def _letter_width(letter: str) -> float:
    if letter in " .,:;!|'ijlftrI()[]-/":
        return 3.6
    if letter in "mwMW%@…" or unicodedata.east_asian_width(letter) in "WF":
        return 12.0 if letter > "~" else 10.6
    return 8.4 if letter.isupper() else 6.8


def wrap(text: str | Sequence[str], room: float, most_lines: int) -> str:
    """Lines that fit in `room` pixels. Given parts, it breaks between them where it can."""
    lines: list[str] = []
    for part in [text] if isinstance(text, str) else text:
        part = printable(part[:1000])
        fits = text_width(part) <= room
        for at, word in enumerate([part] if fits else part.split(" ")):
            if lines and (fits or at) and text_width(f"{lines[-1]} {word}") <= room:
                lines[-1] += " " + word
                continue
            lines.append("")
            for letter in word:
                if lines[-1] and text_width(lines[-1] + letter) > room:
                    lines.append("")
                lines[-1] += letter
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [lines[most_lines - 1][:-2] + "…"]
    return "\n".join(lines)


def height_of(text: str) -> int:
    return LINE * (text.count("\n") + 1)
