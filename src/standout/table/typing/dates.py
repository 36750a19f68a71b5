"""Read dates, times of day and durations in their usual spellings."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import polars as pl

from standout.errors import Setting
from standout.table.frames.arrays import DAY
from standout.table.typing.patterns import DURATION, WITH_CLOCK, day_text, possible_days
from standout.table.typing.spellings import Ambiguous, Parsed
from standout.table.zones import zone_with_offsets

_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_BIRTH_NAME = re.compile(r"(?i)birth|born|(?<![a-z])(dob|b_?day)|geb(urt|oren)|naiss|naci")
_FUTURE_NAME = re.compile(r"(?i)expir|matur|due|until|end|valid|retire|renew")
_YEARS_AHEAD = 10
_FEW_DAYS = 12
# A spreadsheet's numbers for 1927, 1970 and 2100.
_FIRST_SERIAL, _EPOCH_SERIAL, _LAST_SERIAL = 10_000, 25_569, 73_051
_DATE_NAME = re.compile(
    r"(?<![a-z])(?i:date|datum|fecha|day|dob|timestamp)(?![a-z])|Date(?![a-z])|_(?:at|on)$"
)


def orders_in(cells: list[str]) -> set[str]:
    """The orders of day, month and year that some cell can be read in and no other."""
    readings = (possible_days(day_text(cell)) for cell in cells)
    return {order for days in readings if len(days) == 1 for order in days if order}


def _are_serials(numbers: pl.Series) -> bool:
    """Days as SAS, Stata or Unix count them do not reach a spreadsheet's 1970 before 2030."""
    return numbers.is_between(_FIRST_SERIAL, _LAST_SERIAL).all() and (numbers >= _EPOCH_SERIAL).any()


def may_be_serials(cells: pl.Series) -> bool:
    """Whether numbers, by their name and size, may be dates that lost their format in a spreadsheet."""
    return bool(_DATE_NAME.search(cells.name)) and cells.dtype.is_numeric() and _are_serials(cells)


def from_serials(cells: pl.Series) -> Parsed | None:
    """Cells that must be dates, if they are a spreadsheet's count of days."""
    numbers = cells.str.replace(",([0-9]{4,}|[0-9]{1,2})$", ".$1").cast(pl.Float64, strict=False)
    if 2 * numbers.count() <= cells.count() or not _are_serials(numbers):
        return None
    seconds = ((numbers - _EPOCH_SERIAL) * 86_400).round().cast(pl.Int64)
    moments = _without_midnights((seconds * 1_000_000).cast(pl.Datetime("us")))
    return Parsed(moments, ("Read numbers as a spreadsheet's dates, counted from 1900, in {}.",))


@dataclass(frozen=True)
class DateReader:
    """`format` is the user's. `file_order` asks the rest of the file about a cell such as "03/04/2020"."""

    format: str | None = None
    file_order: Callable[[], str | None] = lambda: None
    past_years: bool = False

    def with_format(self, cells: pl.Series) -> Parsed | None:
        """The cells in the user's format, if it fits them all."""
        pattern = (self.format or "").replace(".%f", "%.f")
        if not pattern or _strptime(cells.head(50).drop_nulls(), pattern) is None:
            return None
        # polars would read the year 20 as it stands, and the number 2020111 as a date.
        if "%Y" in pattern and not cells.str.contains("[0-9]{4}").all():
            return None
        if pattern.count("%") == 3 == len(pattern) // 2 and cells.str.len_bytes().n_unique() > 2:
            return None
        if (moments := _strptime(cells, pattern)) is None:
            return None
        parsed = _on_local_clock(cells, Parsed(moments, (), {"date_order": self._given_order()}))
        return self._in_their_century(parsed) if "%y" in pattern else parsed

    def read(self, cells: pl.Series) -> Parsed:
        if cells.str.contains(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}").all():
            # polars finds an ISO format by itself, but bare dates are five times quicker if it is told.
            pattern = "%F" if cells.str.len_bytes().max() == len("2024-01-25") else None
            if (moments := _strptime(cells, pattern)) is not None:
                return _on_local_clock(cells, Parsed(moments))
        distinct = cells.drop_nulls().unique(maintain_order=True)
        parsed = _on_local_clock(distinct, self._read_distinct(distinct))
        parsed = parsed._replace(cells=parsed.cells.alias(cells.name))
        if parsed.cells.dtype in (pl.Date, pl.Datetime) and not distinct.str.contains("[0-9]{4}").any():
            parsed = self._in_their_century(parsed)
        return parsed._replace(cells=parsed.cells.gather(cells.cast(pl.Enum(distinct)).to_physical()))

    def _in_their_century(self, parsed: Parsed) -> Parsed:
        """Two-digit years stand for 1969 to 2068, unless that puts births, or a run of years, far ahead."""
        moments, today = parsed.cells, date.today()
        days, name = moments.cast(pl.Date), moments.name
        far = days.dt.year() > today.year + _YEARS_AHEAD
        spans_centuries = days.n_unique() > _FEW_DAYS and (days.dt.year() < 2000).any()
        misplaced = far.any() and (far.all() or spans_centuries) and not _FUTURE_NAME.search(name)
        if not (self.past_years or misplaced or _BIRTH_NAME.search(name)):
            return parsed._replace(guesses=(*parsed.guesses, "Read two-digit years as 1969 to 2068 in {}."))
        moments = moments.dt.offset_by("-100y").zip_with((days > today).fill_null(False), moments)
        guesses = (*parsed.guesses, "Read two-digit years as the last hundred years in {}.")
        return Parsed(moments, guesses, {**parsed.notation, "past_years": True})

    def _read_distinct(self, cells: pl.Series) -> Parsed:
        clock = cells.str.extract_groups(WITH_CLOCK).struct.unnest()
        texts = cells.str.replace(WITH_CLOCK, "").str.to_lowercase()
        time = clock.select(_time_of_day()).to_series()
        durations = cells.str.extract_groups(DURATION).struct.unnest().select(_duration()).to_series()
        if durations.count() > time.filter(texts == "").count() and 2 * durations.count() > len(cells):
            return Parsed(durations.cast(pl.Duration("us")))
        if 2 * (texts == "").sum() > len(cells):
            times = time.cast(pl.Datetime("us")).cast(pl.Time)
            return Parsed(times.scatter(((texts != "") | clock["zone"].is_not_null()).arg_true(), None))
        days, order = self._days(cells.name, texts.unique(maintain_order=True).to_list())
        guesses = (
            (f"Read dates with the {_ORDER_NAMES[order]} in {{}}.",)
            if order and not self._given_order()
            else ()
        )
        midnights = texts.replace_strict(days, return_dtype=pl.Date).cast(pl.Datetime("us")).cast(pl.Int64)
        moments = midnights + time.zip_with(
            clock["hour"].is_not_null(), pl.zeros(len(time), pl.Int64, eager=True)
        )
        zones = clock["zone"].filter(moments.is_not_null())
        if not zones.count():
            return Parsed(_without_midnights(moments.cast(pl.Datetime("us"))), guesses, {"date_order": order})
        if zones.has_nulls():
            raise Ambiguous(
                f"In column {cells.name!r}, some times have a time zone and some do not. Write them "
                "alike, or keep them as text with ",
                Setting("types", {cells.name: "category"}),
                ".",
            )
        instants = (moments - clock.select(_offset()).to_series()).cast(pl.Datetime("us", "UTC"))
        return Parsed(instants, guesses, {"date_order": order})

    def _days(self, name: str, texts: list[str]) -> tuple[dict[str, date | None], str | None]:
        """The day that each text means, and the order of their parts if that had to be settled."""
        readings = {text: possible_days(text) for text in texts}
        doubtful = {text: days for text, days in readings.items() if days and "" not in days}
        order = self._given_order() or self._order(name, doubtful) if doubtful else None
        return {text: days.get("") or days.get(order or "") for text, days in readings.items()}, order

    def _given_order(self) -> str | None:
        order = "".join(re.findall("%-?([dmyY])", self.format or "")).lower()
        return order if order in _ORDER_NAMES else None

    def _order(self, name: str, readings: dict[str, dict[str, date]]) -> str:
        orders = [order for order in _ORDER_NAMES if all(order in days for days in readings.values())]
        unclear = [text for text, days in readings.items() if len({days[order] for order in orders}) > 1]
        if orders and not unclear:
            return orders[0]
        if orders and (order := self.file_order()) in orders:
            return str(order)
        # Nobody writes the month first with dots.
        if "dmy" in orders and all("." in text for text in unclear):
            return "dmy"
        example = (unclear or list(readings))[0]
        mark, year = re.sub(r"\d", "", example)[0], "%Y" if re.search(r"\d{4}", example) else "%y"
        cause = "could have the day or the month first" if orders else "and other dates differ in their order"
        raise Ambiguous(
            f"In column {name!r}, {example!r} {cause}. Say which is meant, with ",
            Setting("date_format", f"%d{mark}%m{mark}{year}"),
            " or ",
            Setting("date_format", f"%m{mark}%d{mark}{year}"),
            ".",
        )


def _on_local_clock(cells: pl.Series, parsed: Parsed) -> Parsed:
    """Times with offsets in a zone that has those offsets. If none has them all, they stay in UTC."""
    moments = parsed.cells
    if getattr(moments.dtype, "time_zone", None) is None:
        return parsed
    zones = cells.filter(moments.is_not_null()).str.extract(r"([-+][0-9]{2}:?(?:[0-9]{2})?)$").fill_null("Z")
    offsets = zones.to_frame("zone").select(_offset()).to_series().to_numpy()
    if zone := zone_with_offsets(moments.drop_nulls().to_physical().to_numpy(), offsets):
        return parsed._replace(cells=moments.dt.convert_time_zone(zone))
    return parsed._replace(guesses=(*parsed.guesses, "Read the times in {} as UTC, since no one zone fits."))


def _strptime(cells: pl.Series, pattern: str | None) -> pl.Series | None:
    try:
        if pattern and not re.search("%-?[YyFDs]", pattern):
            return cells.str.to_time(pattern)
        return _without_midnights(cells.str.to_datetime(pattern, time_unit="us", cache=False))
    except pl.exceptions.PolarsError:
        return None


def _without_midnights(moments: pl.Series) -> pl.Series:
    """Spreadsheets and databases write a date as its midnight."""
    if moments.dtype != pl.Datetime("us", None):
        return moments
    days = moments.cast(pl.Date)
    return days if days.cast(moments.dtype).equals(moments) else moments


def _microseconds(hour: pl.Expr) -> pl.Expr:
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
    return (hour * 60 + pl.col("minute").cast(pl.Int64)) * 60_000_000 + (second * 1e6).round().cast(pl.Int64)


def _time_of_day() -> pl.Expr:
    hour, half = pl.col("hour").cast(pl.Int64), pl.col("half").str.to_lowercase()
    hour = (
        pl.when(half.is_null())
        .then(hour)
        .when(hour <= 12)
        .then(hour % 12 + 12 * (half == "p").cast(pl.Int64))
    )
    return pl.when(hour < 24).then(_microseconds(hour))


def _duration() -> pl.Expr:
    days = pl.col("days").str.extract("(-?[0-9]+)").cast(pl.Int32, strict=False).cast(pl.Int64) * DAY
    rest = _microseconds(pl.col("hour").cast(pl.Int32, strict=False).cast(pl.Int64))
    return pl.coalesce(days + rest, days, rest)


def _offset() -> pl.Expr:
    digits = pl.col("zone").str.replace_all("[^0-9]", "").str.pad_end(4, "0").cast(pl.Int64)
    minutes = digits // 100 * 60 + digits % 100
    return pl.when(pl.col("zone").str.starts_with("-")).then(-minutes).otherwise(minutes) * 60_000_000
