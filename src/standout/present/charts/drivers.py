"""A panel for each driver, with a bar from the overall figure to that of each band. All share one scale."""

from collections.abc import Sequence

import altair as alt

from standout import figures
from standout.patterns.driver import Band, Driver
from standout.patterns.text import listed
from standout.present.charts import style
from standout.present.charts.style import Chart
from standout.present.drivers import band_writer, driver_title, strength_text
from standout.present.result import Result

_MOST_BANDS = 8
_ROW, _HEAD, _GAP = 18, 24, 28


def drivers(result: Result, width: int) -> Chart:
    shown, known = result.drivers, result.options.get("adjust_for")
    if not shown:
        remark = "No single column was found to matter. Only the default list of a share, mean or rate looks."
        return style.blank("No drivers", remark, width)
    columns = 1 if width < style.NARROW or len(shown) == 1 else 2
    inner = width - 2 * style.PADDING - 3
    room = (inner - _GAP * (columns - 1)) / columns
    ends = [each for driver in shown for band in _drawn(driver) for each in (band.excess, _origin(driver))]
    low, span = min(ends), max(ends) - min(ends) or 1.0
    heads, bars, top = [], [], 0
    for first in range(0, len(shown), columns):
        for column, driver in enumerate(shown[first : first + columns]):
            left, write, title = (
                column * (room + _GAP),
                band_writer(result, driver),
                driver_title(result, driver),
            )
            strength = f"explains {strength_text(driver)}"
            name = style.wrap(title, 0.9 * room - style.text_width(strength), 1)
            heads.append({"left": left, "right": left + room, "y": top + 8, "name": name, "text": strength})
            labels = style.wrap_each([[band.label] for band in _drawn(driver)], 0.38 * room, 1)
            start, length = left + 0.4 * room, 0.38 * room
            for row, (band, label) in enumerate(zip(_drawn(driver), labels, strict=True)):
                y, figure = top + _HEAD + row * _ROW, write(band.excess)
                bars.append(
                    {"left": left, "right": left + room, "top": y, "y": y + _ROW / 2, "bottom": y + _ROW}
                    | {"name": label, "text": figure}
                    | {"origin": start + length * (_origin(driver) - low) / span}
                    | {"end": start + length * (band.excess - low) / span}
                    | {"colour": style.HIGH if band.excess > _origin(driver) else style.LOW}
                    | {"hint": f"{title}, {band.label}: {figure} in {figures.rows(band.size)}"}
                )
        top += _HEAD + _ROW * max(len(_drawn(driver)) for driver in shown[first : first + columns]) + 16
    titles, rows = style.marks(heads), style.marks(bars)
    chart = alt.layer(
        style.words(titles, "name", align="left", fontWeight="bold").encode(**style.pixels(x="left", y="y")),
        style.words(titles, "text", align="right", color=style.MUTED).encode(
            **style.pixels(x="right", y="y")
        ),
        style.words(rows, "name", align="left").encode(**style.pixels(x="left", y="y")),
        style.words(rows, "text", align="right").encode(**style.pixels(x="right", y="y")),
        rows.mark_rule(strokeWidth=_ROW - 6, strokeCap="butt").encode(
            x2=alt.X2("end:Q"), color=style.colour(), **style.pixels(x="origin", y="y"), **style.hint()
        ),
        rows.mark_rule(color=style.INK, aria=False).encode(
            y2=alt.Y2("bottom:Q"), **style.pixels(x="origin", y="top")
        ),
    ).properties(width=inner, height=top - 16)
    origin = f"what is predicted by {listed(known, 'and')}" if known else "the figure in all rows"
    remarks = [
        f"Bars start at {origin}. Each driver explains a share of the variance that those before it do not."
    ]
    if any(len(driver.bands) > _MOST_BANDS for driver in shown):
        remarks.append("Of many levels, the highest and the lowest are drawn.")
    return style.finish(chart, f"What {result.wording.subject(result.target)} goes with", remarks, width)


def _drawn(driver: Driver) -> Sequence[Band]:
    if len(driver.bands) <= _MOST_BANDS:
        return driver.bands
    ranked = sorted(driver.bands, key=lambda band: -band.excess)
    return [*ranked[: _MOST_BANDS // 2], *ranked[-_MOST_BANDS // 2 :]]


def _origin(driver: Driver) -> float:
    return driver.baseline if driver.bands[0].expected is None else 0.0
