"""`find_dependence`: the ways in which the rows of some columns in memory go together."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from standout.errors import Message, Setting
from standout.execution.arrays import Floats, Ints, dot
from standout.patterns.design import Dependence
from standout.rows.dependence.copies import copies
from standout.rows.dependence.keys import FEWEST_UNITS, Key, keys
from standout.rows.dependence.names import names_identifier, names_unit
from standout.rows.dependence.timeline import Timeline, by_order, by_time, is_time, order_is_time
from standout.stats.likeness import correlation_within, is_alike, is_serial, standardised
from standout.stats.variance import UnitVariance
from standout.table.column import Column
from standout.table.screening import skip_reason

_FEWEST_ROWS = 30
_FEWEST_EVEN_UNITS = 20
_CLEARLY_ALIKE = 0.05
_MOST_COLUMNS = 100
_MOST_KEYS = 6
_MOST_KINDS_OF_UNIT = 2
_MOST_DATE_COLUMNS = 4


class Related(NamedTuple):
    """Rows that go together: those that share one of the `codes`.

    For steps of time, so do those with neighbouring codes. Blocks of `span` steps are then nearly
    independent, and `patterns` are the timeline's.
    """

    about: Dependence
    codes: Ints
    span: int = 1
    patterns: Floats | None = None

    @property
    def blocks(self) -> Ints:
        """A code for each row. Rows with different codes may be taken as independent."""
        return self.codes // self.span


class Examined(NamedTuple):
    """`identifiers` names the columns of numbers that turned out to be labels."""

    related: list[Related]
    identifiers: set[str]


def find_dependence(
    columns: Sequence[Column],
    outcomes: Sequence[Column],
    scores: Sequence[Floats],
    counts: Ints | None = None,
    others: Sequence[Column] = (),
) -> Examined:
    """Look for repeated units, copied rows and serial dependence.

    `columns` are the searched ones, and `others` may name units or dates too. `outcomes` are the target's
    columns, and each of `scores` has what the rows add to a figure that will be tested, such as the target.

    >>> random = np.random.default_rng(0)
    >>> x, y = (Column(name, "number", random.normal(size=200).repeat(2)) for name in "xy")
    >>> find_dependence([x, y], [y], [y.values]).related[0].about
    Dependence(kind='copies', column=None, count=200)
    """
    columns, others = _likeliest(columns), _likeliest(others)
    height, every = len(outcomes[0].values), [*columns, *others]
    if height < _FEWEST_ROWS or not columns:
        return Examined([], set())
    picked, sample = _sample(every)
    found = sorted(keys(every, sample), key=lambda key: (not key.is_named, not key.is_label, -key.levels))

    rows = _Examination(
        [standardised(each) for each in scores], None if counts is None else counts.astype(np.float64), picked
    )
    for key in found:
        if key.is_named:
            rows.try_units(key)
    if counts is None:
        rows.try_copies(columns, outcomes, sample[: len(columns)])
    for key in [key for key in found if not key.is_named][:_MOST_KEYS]:
        rows.try_units(key)
    dates = [(column, cells) for column, cells in zip(every, sample, strict=True) if is_time(column)]
    timed = any(rows.try_time(by_time(*each), each[0].name) for each in dates[:_MOST_DATE_COLUMNS])
    if not (timed or rows.units or counts is not None):
        rows.try_order(every, outcomes)
    return Examined(rows.related, {key.column.name for key in found if key.is_identifier})


def find_identifiers(columns: Sequence[Column]) -> set[str]:
    """The columns of numbers that only label a repeated unit, such as a teacher. No target is needed."""
    columns = _likeliest(columns)
    found = keys(columns, _sample(columns)[1]) if len(columns[0].values) >= _FEWEST_ROWS else ()
    return {key.column.name for key in found if key.is_identifier and not key.column.coded}


def _sample(columns: Sequence[Column]) -> tuple[Ints, Floats]:
    """Some random rows, and their cells as [column, row]."""
    height = len(columns[0].values)
    # So many random rows hold some hundreds of pairs, even if each unit has only two rows.
    picked = np.random.default_rng(0).choice(
        height, min(height, max(2000, int(25 * math.sqrt(height)))), False
    )
    sample = np.array([each.values[picked] for each in columns], np.float64)
    sample[np.isinf(sample) | (np.array([[each.coded] for each in columns]) & (sample < 0))] = np.nan
    return picked, sample


def _likeliest(columns: Sequence[Column]) -> Sequence[Column]:
    """Each column is compared with every other, so a very wide table is known by some of them."""

    def place(column: Column) -> tuple[bool, bool]:
        is_named = is_time(column) or names_identifier(column.name) or names_unit(column.name)
        return not is_named, not (column.coded and len(column.levels) >= FEWEST_UNITS)

    return columns if len(columns) <= _MOST_COLUMNS else sorted(columns, key=place)[:_MOST_COLUMNS]


def dependence_note(found: Sequence[Dependence], height: int) -> Message:
    """What was found and done, in one line."""
    said = {
        "units": "rows with the same {column!r} are alike, so they count as {count:,} units",
        "copies": "{copies:,} rows repeat others, so duplicates count once",
        "time": "rows close in {column!r} are alike, so they count as one time series",
        "order": "neighbouring rows are alike, so they count as one time series",
    }
    parts = [said[each.kind].format(**vars(each), copies=height - each.count) for each in found]
    return Message(
        f"The tests allow for dependence: {'; '.join(parts)}. To take the rows as independent, use ",
        Setting("groups", False),
        ".",
    )


class _Examination:
    """What has been found so far. Each further kind of dependence must add to that."""

    def __init__(self, scores: list[Floats], counts: Floats | None, picked: Ints) -> None:
        self.scores, self.counts, self.picked = scores, counts, picked
        self.related: list[Related] = []
        self.units: list[Ints] = []

    def try_units(self, key: Key) -> None:
        if len(self.units) == _MOST_KINDS_OF_UNIT or self._are_related(*self.picked[key.pairs]):
            return
        if self.related and not key.is_label:
            return
        codes, known = label_codes(key.column), self.units[0] if self.units else None
        sizes = np.bincount(codes)
        # A few levels that hold most of the rows make an ordinary category, however many others there are.
        if len(codes) ** 2 < _FEWEST_EVEN_UNITS * (sizes @ sizes):
            return
        if not key.is_label and not self._is_plain_unit(codes, sizes):
            return
        if any(is_alike(each, codes, self.counts, known) for each in self.scores):
            self.related.append(Related(Dependence("units", key.column.name, len(sizes)), codes))
            self.units.append(codes)

    def try_copies(self, columns: Sequence[Column], outcomes: Sequence[Column], sample: Floats) -> None:
        # One column without a repeated value rules copies out, unless it only numbers the rows.
        ordered = np.sort(sample[[not each.coded for each in columns]][:4], axis=1)
        numbers = [each for each in columns if not each.coded]
        unique = (ordered[:, 1:] != ordered[:, :-1]).all(axis=1).tolist()
        if any(own and not skip_reason(each) for own, each in zip(unique, numbers, strict=False)):
            return
        places = [place for place, each in enumerate(columns) if not skip_reason(each)]
        cells = [columns[place].values for place in places]
        codes = copies(cells, [each.values for each in outcomes], list(sample[places])) if places else None
        if codes is None:
            return
        firsts = np.empty(codes.max() + 1, np.intp)
        firsts[codes] = np.arange(len(codes))
        (repeats,) = (firsts[codes] != np.arange(len(codes))).nonzero()
        if not self._are_related(repeats, firsts[codes[repeats]]):
            self.related.append(Related(Dependence("copies", None, len(firsts)), codes))
            self.counts = np.ones(len(codes))
            self.counts[repeats] = 0

    def try_time(self, timeline: Timeline | None, name: str) -> bool:
        scores = timeline and self._serial(timeline)
        if timeline and scores is not None:
            self._add_steps(timeline, scores, name)
        return scores is not None

    def try_order(self, columns: Sequence[Column], outcomes: Sequence[Column]) -> None:
        timeline = by_order(len(self.scores[0]))
        if timeline and (scores := self._serial(timeline)) is not None and order_is_time(columns, outcomes):
            self._add_steps(timeline, scores, None)

    def _is_plain_unit(self, codes: Ints, sizes: Ints) -> bool:
        """More is asked of a quantity: most rows share their value, and their targets are clearly alike."""
        are_shared = int(np.count_nonzero(sizes == 1)) <= len(codes) / 2
        return are_shared and any(correlation_within(each, codes) > _CLEARLY_ALIKE for each in self.scores)

    def _are_related(self, one: Ints, other: Ints) -> bool:
        """Whether nearly all these pairs of rows are known to go together."""
        return any(np.mean(each.codes[one] == each.codes[other]) > 0.9 for each in self.related)

    def _serial(self, timeline: Timeline) -> Floats | None:
        """The first of the scores that is serially dependent, beyond what the units explain."""
        for scores in self.scores:
            for codes in self.units:
                scores = scores - (np.bincount(codes, scores) / np.bincount(codes))[codes]
            if dot(scores, scores) > 1e-6 and is_serial(
                scores, timeline.codes, self.counts, timeline.patterns
            ):
                return scores
        return None

    def _add_steps(self, timeline: Timeline, scores: Floats, name: str | None) -> None:
        codes, patterns = timeline
        sizes = np.bincount(codes).astype(np.float64)
        span = UnitVariance(sizes, patterns).span(np.bincount(codes, scores).astype(np.float64))
        self.related.append(
            Related(Dependence("time" if name else "order", name, len(sizes)), codes, span, patterns)
        )


def label_codes(column: Column) -> Ints:
    """Each row's unit, numbered without gaps. A row with no unit is a unit of its own."""
    missing, cells = column.missing(), column.values
    if not column.coded:
        cells = np.unique(cells, return_inverse=True)[1]
    codes = np.where(missing, cells.max() + missing.cumsum(), cells)
    return np.asarray((np.bincount(codes) > 0).cumsum()[codes] - 1, np.int64)
