"""The charts of a change: a waterfall from before to after, and each segment over time."""

from itertools import accumulate

import altair as alt

from standout.change import text
from standout.change.records import Explanation, History
from standout.errors import InputError, Setting, unknown
from standout.patterns.text import value_text
from standout.present.charts import style
from standout.present.charts.ladder import Ladder, span
from standout.present.charts.style import Chart
from standout.present.charts.waterfall import waterfall

_MOST_STEPS = 20
_MOST_PANELS = 6
_PANEL_HEIGHT = 80
_AXIS_ROOM = 64


def plot(result: Explanation, kind: str, width: int | None) -> Chart:
    if kind in ("overview", "waterfall"):
        return overview(result, style.checked_width(width))
    if kind != "time":
        raise unknown("chart", kind, ["overview", "waterfall", "time"])
    if result.timeline is None:
        raise InputError(
            "The chart 'time' needs ", Setting("by"), " to be a column of dates, with three or more."
        )
    return over_time(result, result.timeline, style.checked_width(width))


def overview(result: Explanation, width: int) -> Chart:
    words = text.ChangeWording(result)
    shown, others = result.segments[:_MOST_STEPS], result.segments[_MOST_STEPS:]
    steps = [
        (["Everywhere"], result.everywhere),
        *((text.description_parts(result, each), each.impact) for each in shown),
    ]
    steps += [([f"{len(others)} more segments"], sum(each.impact for each in others))] * bool(others)
    levels = list(accumulate((part for _, part in steps), initial=result.before))
    labels = [[result.sides[0].label], *(label for label, _ in steps), [result.sides[1].label]]
    cells = [
        words.level(result.before),
        *(words.part(part).replace(" points", " pts") for _, part in steps),
        words.level(result.after),
    ]
    colours = [
        style.INK,
        style.GREY,
        *(style.LOW if part < 0 else style.HIGH for _, part in steps[1:]),
        style.INK,
    ]
    ranks = ["", "", *map(str, range(1, len(shown) + 1)), "", ""][: len(labels)]

    ladder = Ladder(width, labels, {"": cells}, ranks)
    x = ladder.x("end", words.title, span(levels, False), _number_format(result))
    hints = [f"{' '.join(label)}: {cell}" for label, cell in zip(labels, cells, strict=True)]
    chart = waterfall(ladder, x, levels, colours, hints)
    remark = "Everywhere is the change had every row moved as those outside the segments did."
    return style.finish(chart, "From before to after", [remark] * bool(shown), width)


def over_time(result: Explanation, timeline: History, width: int) -> Chart:
    places = [*range(len(result.segments))][:_MOST_PANELS]
    panels = [panel(result, timeline, place, width) for place in [*places, len(result.segments)]]
    remarks = [
        "Each panel has its own scale. The later side is in colour, and dashes are each side's average."
    ]
    title = f"{text.ChangeWording(result).title} over time"
    return style.finish(alt.vconcat(*panels, spacing=18), title, remarks, width)


def panel(result: Explanation, timeline: History, place: int, width: int) -> Chart:
    """One segment's figure at each time. The place after the last segment is the rest's."""
    is_rest, words = place == len(result.segments), text.ChangeWording(result)
    if is_rest:
        name, colour = ["The rest" if place else "All rows"], style.INK
    else:
        segment = result.segments[place]
        name, colour = (
            [f"{place + 1}.", *text.description_parts(result, segment)],
            style.LOW if segment.impact < 0 else style.HIGH,
        )
    # Times stand side by side, so that the months between two periods take no room.
    points = [
        {
            "at": at,
            "value": value,
            "side": side,
            "colour": colour if side == 1 else style.GREY,
            "hint": f"{value_text(time)}: {words.level(value)}",
        }
        for at, (time, side, value) in enumerate(
            zip(timeline.times, timeline.sides, timeline.values[place], strict=True)
        )
    ]
    room = width - 2 * style.PADDING - _AXIS_ROOM
    later = timeline.sides.index(1) if 1 in timeline.sides else 0
    ticks = sorted({0, len(points) - 1} | ({later} if 0.25 < later / len(points) < 0.75 else set()))
    labels = (
        " : ".join(
            f"datum.value == {at} ? '{value_text(timeline.times[at]).replace('T', ' ')}'" for at in ticks
        )
        + " : ''"
    )
    x = alt.X(
        "at:Q",
        scale=alt.Scale(domain=[0, len(points) - 1], nice=False),
        axis=style.axis(None, room, values=ticks, labelExpr=labels, labelFlush=True),
    )
    y = alt.Y(
        "value:Q",
        scale=alt.Scale(zero=False),
        axis=style.axis(None, _PANEL_HEIGHT, format=_number_format(result), minExtent=_AXIS_ROOM - 16),
    )
    marks = style.marks(points).encode(x=x, y=y)
    averages = []
    for side in (0, 1):
        own = [at for at, each in enumerate(timeline.sides) if each == side]
        values = [each for at in own if (each := timeline.values[place][at]) is not None]
        segment = result.rest if is_rest else result.segments[place]
        mean = (
            (segment.before, segment.after)[side]
            if result.metric.measure == "mean"
            else sum(values) / max(len(values), 1)
        )
        averages += [{"at": own[0], "end": own[-1], "value": mean}] * (len(own) > 1) if own else []
    layers = (
        marks.mark_line(color=style.PALE, strokeWidth=1.5, aria=False),
        style.marks(averages)
        .mark_rule(color=style.MUTED, strokeDash=[4, 3], aria=False)
        .encode(x=x, x2="end:Q", y=y),
        marks.mark_circle(size=22, opacity=1).encode(color=style.colour(), **style.hint()),
    )
    heading = alt.Title(
        style.data([{"name": style.wrap(name, room, 2)}])["values"][0]["name"].split("\n"),
        fontSize=12,
        offset=4,
    )
    return alt.layer(*layers).properties(width=room, height=_PANEL_HEIGHT, title=heading)


def _number_format(result: Explanation) -> str:
    return (
        "~%"
        if result.metric.is_share
        else "~s"
        if max(abs(result.before), abs(result.after)) >= 1e5
        else ",~f"
    )
