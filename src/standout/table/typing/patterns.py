"""Whether one cell is written as a number, a date or a time. It needs no polars."""

import re
from collections.abc import Callable, Sequence
from datetime import date

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3])
} | {"sept": 9}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_YEAR_FIRST = re.compile(r"(?P<y>\d{4})([-/.])(?P<m>\d\d?|[a-z]{3})\2(?P<d>\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/]|\. ?)(\d\d?)\2(\d{4}|\d\d)")
_NAMED = [
    re.compile(_WEEKDAY + pattern + r"(?P<y>\d{4}|\d\d)")
    for pattern in (
        r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<m>[a-z]{3,9})[.,]?[-/ ]?",
        r"(?P<m>[a-z]{3,9})\.?[-/ ](?P<d>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])",
    )
]
_CLOCK = (
    r"(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9](?:[.,][0-9]+)?))?"
    r"\s?(?P<half>[AaPp])?(?:\.?[Mm]\.?)?\s?(?P<zone>Z|UTC|GMT|[-+][0-9]{2}(?::?[0-9]{2})?)?$"
)
WITH_CLOCK = r"(?:^|T|,? +)" + _CLOCK
DURATION = (
    r"^(?P<days>-?[0-9]+ days?,? ?)?(?:\+?(?P<hour>[0-9]+):(?P<minute>[0-5][0-9]):(?P<second>[0-9.]+))?$"
)
_CENTURY_PIVOT = 69
UNIT = r"(?:US|R|A|C|NZ|HK)?\$|[€£¥₹₩₽₺₪%]|USD|EUR|GBP|CHF|JPY|CAD|AUD|zł|kr\.?"
OTHER_MARK = {".": ",", ",": "."}
_SPACE = "[ \xa0\u202f\u2009]"
GAP = "[ \xa0\u202f\u2009'’]"


def _pattern(mark: str) -> str:
    """Digits with a unit on either side, and a sign, or an accountant's brackets or closing minus."""
    digits = f"(?:{_whole(mark)}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    unit = f"(?:{UNIT})"
    before = f"(?:{unit}{_SPACE}?)?"
    after = f"(?:{_SPACE}?{unit})?"
    return (
        rf"(?:(?:[-+−]{_SPACE}?{before}|{before}[-+−]?){digits}{after}"
        rf"|{before}\({before}{digits}{after}\){after}|{before}{_whole(mark)}[{mark}][0-9]+-)"
    )


def _whole(mark: str) -> str:
    thousands = rf"[1-9][0-9]{{0,2}}(?:(?:[{OTHER_MARK[mark]}][0-9]{{3}})+|(?:{GAP}[0-9]{{3}})+)"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    return f"(?:[0-9]+|{thousands}{lakhs})"


NUMBER_PATTERNS = {mark: _pattern(mark) for mark in ".,"}
NUMBER_LIKE = re.compile("|".join(NUMBER_PATTERNS.values()))
# A first look, which turns most words away in a tenth of the time.
_MAY_BE_VALUE = re.compile(
    rf"(?![^<>=_]*[<>=_])(?:[^a-z]|t\d|mon|tue|wed|thu|fri|sat|sun|{'|'.join(_MONTHS)}|{UNIT})", re.IGNORECASE
)


def day_text(cell: str) -> str:
    return re.sub(WITH_CLOCK, "", cell).lower()


def _day(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) == 4 else 1900 if int(year) >= _CENTURY_PIVOT else 2000
    try:
        return date(century + int(year), _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None


def possible_days(text: str) -> dict[str, date]:
    """The dates that a text may mean, by the order of their parts; "" if its spelling leaves no doubt."""
    days: dict[str, date | None] = {}
    if match := _YEAR_LAST.fullmatch(text):
        first, mark, second, last = match.groups()
        # 1.2.10 is a version.
        if len(last) == 4 or mark == "/" or len(text) == 8:
            days = {"dmy": _day(last, second, first), "mdy": _day(last, first, second)}
        if mark == "-" and len(text) == 8 and len(last) == 2:
            days["ymd"] = _day(first, second, last)
    elif match := next(filter(None, (pattern.fullmatch(text) for pattern in (_YEAR_FIRST, *_NAMED))), None):
        days = {"": _day(match["y"], match["m"], match["d"])}
    return {order: day for order, day in days.items() if day}


def looks_temporal(cell: str) -> bool:
    if len(cell) > 60 or not any(map(str.isdigit, cell)):
        return False
    return not (day := day_text(cell)) or bool(possible_days(day) or re.match(DURATION, cell))


def is_value(cell: str) -> bool:
    return bool(_MAY_BE_VALUE.match(cell) and (NUMBER_LIKE.fullmatch(cell) or looks_temporal(cell)))


def mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    return 2 * len(list(filter(test, cells))) >= len(cells)
