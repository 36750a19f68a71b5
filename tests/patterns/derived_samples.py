"""Columns of dates, tags and text, conditions on their parts, and the slow, obvious way to apply one."""

import functools
import unicodedata
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import polars as pl
from hypothesis import strategies as st

from standout.patterns.conditions.calendar import Calendar
from standout.patterns.conditions.has import HasTag, HasWord
from standout.patterns.terms import PRINTED, Joining

ROWS = 96
CYCLES = {"weekday": range(1, 8), "hour": range(24), "month": range(1, 13), "day": range(1, 32)}
# Changes of the clock: by an hour, by half an hour, at midnight, and by a whole day.
CHANGES = {
    "Europe/Paris": [datetime(2021, 3, 28, 1), datetime(2021, 10, 31, 1)],
    "Australia/Lord_Howe": [datetime(2021, 4, 3, 15), datetime(2021, 10, 2, 15, 30)],
    "America/Sao_Paulo": [datetime(2018, 11, 4, 3), datetime(2018, 2, 18, 2)],
    "Pacific/Apia": [datetime(2011, 12, 30, 10), datetime(2011, 9, 24, 14)],
    "UTC": [datetime(2021, 1, 1), datetime(2020, 3, 1)],
}
TAGS = ["Drama", "drama", "Sci-Fi", "Film Noir", "50%", "é_", "back\\", "and", "has"]
TEXTS = [
    "I want a REFUND, now!",
    "refunded; no-refund_policy",
    "Refund",
    "pre-refund\nCafé",
    "cafés and caf, 404x",
    "«CAFÉ» — error 404.",
    "ΟΔΟΣ возврат İstanbul",
    "ВОЗВРАТ、οδος",
    "हिन्दी। has",
    "हिन्दीभाषी érefund",
    "",
]
WORDS = ["refund", "café", "caf", "404", "возврат", "οδος", "हिन्दी", "İstanbul", "and", "has", "absent"]
JOININGS = {"piped": Joining("|"), "with commas": Joining(","), "printed": PRINTED, "lists": None}


@functools.cache
def _lists():
    return [
        [TAGS[(row * step + row // 9) % len(TAGS)] for step in (1, 2, 4)[: row % 4]] for row in range(ROWS)
    ]


def frame():
    moments = [datetime(1968, 12, 25) + row * timedelta(days=11, hours=5, minutes=7) for row in range(ROWS)]
    steps = [timedelta(minutes=15 * step, seconds=-(step % 2 == 0)) for step in range(-24, 24)]
    steps[0] = timedelta()
    columns = {
        "day": [moment.date() for moment in moments],
        "at": moments,
        "clock": [moment.time() for moment in moments],
        "piped": ["|".join(tags) for tags in _lists()],
        "with commas": [", ".join(tags) for tags in _lists()],
        "printed": ["[" + ", ".join(f"'{tag}'" for tag in tags) + "]" for tags in _lists()],
        "lists": _lists(),
        "has text": [TEXTS[row % len(TEXTS)] for row in range(ROWS)],
    }
    for zone, changes in CHANGES.items():
        instants = [(change + step).replace(tzinfo=UTC) for change in changes for step in steps]
        columns[zone] = pl.Series(instants).dt.convert_time_zone(zone)
    data = pl.DataFrame(columns)
    return pl.concat([data, data.clear(1)])


@st.composite
def conditions(draw, without=()):
    name = draw(st.sampled_from([name for name in frame_columns() if name not in without]))
    if name in JOININGS:
        return HasTag(name, draw(st.sampled_from(TAGS)), JOININGS[name])
    if name == "has text":
        return HasWord(name, draw(st.sampled_from(WORDS)))
    part = draw(st.sampled_from({"day": ["weekday", "month", "day"], "clock": ["hour"]}.get(name, [*CYCLES])))
    cycle = list(CYCLES[part])
    start, length = draw(st.integers(0, len(cycle) - 1)), draw(st.integers(0, len(cycle)))
    values = draw(st.just((2 * cycle)[start : start + length]) | st.lists(st.sampled_from(cycle)))
    return Calendar(name, part, tuple(values), name if name in CHANGES else None)


def frame_columns():
    return ["day", "at", "clock", *CHANGES, *JOININGS, *3 * ["has text"]]


def holds(condition, row, cell):
    if cell is None:
        return False
    if isinstance(condition, HasTag):
        return condition.term in _lists()[row]
    if isinstance(condition, HasWord):
        letters = [c if unicodedata.category(c)[0] in "LMN" or c == "_" else " " for c in cell.lower()]
        return condition.term in "".join(letters).split()
    assert isinstance(cell, date | time)
    cell = cell.astimezone(ZoneInfo(condition.zone)) if condition.zone else cell
    value = cell.isoweekday() if condition.part == "weekday" else getattr(cell, condition.part)
    return value in condition.values


def expected_rows(condition, data):
    return [holds(condition, row, cell) for row, cell in enumerate(data[condition.column])]
