"""Read a table into a store, and make its batches agree on each column's type and levels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from standout.errors import InputError, Setting
from standout.rows.batches import sampling
from standout.rows.batches.batch import Batch, Outline, read_piece
from standout.rows.batches.sampling import Sample
from standout.rows.batches.scan import Scan
from standout.rows.batches.spelling import settle_text
from standout.rows.batches.store import Store
from standout.table.column import CODED_KINDS, Column, Kind, Value
from standout.table.frames.column_source import ColumnSource
from standout.table.frames.source import Source
from standout.table.options import plain_options
from standout.table.reading import Reading
from standout.table.table import Table
from standout.table.typing.conform import conform


@dataclass(frozen=True)
class Dataset:
    """`source` has the columns, but no rows. `crowded` columns have their own levels in each batch."""

    store: Store
    source: Source
    notes: list[str]
    height: int
    kept: set[str]
    crowded: set[str]
    reading: Reading

    def require(self, name: str, role: str) -> None:
        if name in self.crowded:
            raise InputError(f"Column {name!r} cannot be {role}: {crowded_reason()}.")


def crowded_reason() -> str:
    return f"it has too many different values to be read in batches (the limit is {sampling.MOST_ROWS:,})"


class _Type(NamedTuple):
    """What some batches hold in a column."""

    kinds: frozenset[Kind]
    zone: str | None
    levels: tuple[Value, ...] | None  # In order of appearance, or None if there are too many.
    were_sorted: bool
    alike: bool = True
    blank: bool = False


class _Bare(ColumnSource):
    def __init__(self, columns: Sequence[Column], unsearchable: set[str]) -> None:
        super().__init__(columns)
        self._unsearchable = unsearchable

    def searchable(self, name: str) -> bool:
        return name not in self._unsearchable


def read_dataset(store: Store, scan: Scan, wanted: Callable[[str], bool]) -> Dataset:
    read = partial(read_piece, scan=Scan(None, scan.options), wanted=wanted, call=store.call)
    store.fill(scan.pieces(store.slots), read, scan.is_dask)
    outlines = store.each(_outline, changes=False)
    files = [part for outline in outlines for part in outline.files]
    example = scan.joined(files) if files else None
    names, notes = outlines[0].names, [*(example.notes if example else ())]
    unsearchable = set().union(*(outline.unsearchable for outline in outlines))
    if any(set(outline.names) != set(names) for outline in outlines):
        raise InputError("The partitions of the table do not all have the same columns.")
    if isinstance(table := scan.source, Table):  # Its pieces hold only what can be searched.
        names, notes = table.columns, [*table.notes]
        unsearchable |= {name for name in names if not table.searchable(name)}
    scan.check_columns(names)
    *starts, height = accumulate((outline.height for outline in outlines), initial=0)
    if not height:
        raise InputError(
            f"{example.file} has no rows below its header." if example else "The table has no rows."
        )
    store.become(partial(_placed, {each.key: start for each, start in zip(outlines, starts, strict=True)}))

    store.run.report("Typing columns")
    columns: dict[str, Column] = {}
    crowded: set[str] = set()
    reading = scan.source.reading if isinstance(scan.source, Table) else Reading(plain_options(scan.options))
    if example and (example.separator is not None or example.folder_columns):
        text, crowded = settle_text(store, scan, example, Sample.of(height, len(names)))
        columns = {name: text.column(name).take(np.arange(0)) for name in text.columns}
        names = names if example.separator is None else text.columns
        notes += text.notes
        reading = replace(text.reading, options=reading.options)
    typed = [name for name in names if name not in columns and name not in unsearchable and wanted(name)]
    if typed:
        types = store.fold(partial(_types, typed), _merged, changes=False)
        if mixed := {name: _common(own.kinds) for name, own in types.items() if len(own.kinds) > 1}:
            store.each(partial(_conform, mixed))
            types = store.fold(partial(_types, typed), _merged, changes=False)
        crowded |= {name for name, own in types.items() if own.levels is None}
        columns |= {name: _bare(name, own) for name, own in types.items()}
        store.each(partial(_agree, [columns[name] for name in typed if name not in crowded]))
    crowded |= set.intersection(*(outline.tags for outline in outlines if outline.height))
    notes += dict.fromkeys(note for outline in outlines for note in outline.notes)
    bare = [columns.get(name) or Column(name, "number", np.zeros(0)) for name in names]
    return Dataset(
        store, _Bare(bare, unsearchable), notes, height, columns.keys() - crowded, crowded, reading
    )


def _outline(batch: Batch) -> Outline:
    return batch.outline


def _placed(starts: Mapping[tuple[int, int], int], batch: Batch) -> Batch | None:
    batch.start = starts[batch.outline.key]
    return batch if batch.outline.height else None


def _types(names: Sequence[str], batch: Batch) -> dict[str, _Type]:
    types = {}
    for column in map(batch.own, names):
        blank = bool(column.take(slice(1)).missing().all() and column.missing().all())
        is_sorted = list(column.levels) == sorted(column.levels)
        types[column.name] = _Type(
            frozenset([column.kind]), column.zone, column.levels, is_sorted, blank=blank
        )
    return types


def _merged(types: dict[str, _Type], others: dict[str, _Type]) -> dict[str, _Type]:
    return {name: _both(one, others[name]) for name, one in types.items()}


def _both(one: _Type, other: _Type) -> _Type:
    # A column with no value has no type to speak of.
    if (one.blank or other.blank) and one.kinds != other.kinds:
        return one if other.blank else other
    levels = None
    if one.levels is not None and other.levels is not None:
        levels = one.levels if one.levels == other.levels else tuple(dict.fromkeys(one.levels + other.levels))
    return _Type(
        one.kinds | other.kinds,
        one.zone or other.zone,
        levels if levels is None or len(levels) <= sampling.MOST_ROWS else None,
        one.were_sorted and other.were_sorted,
        one.alike and other.alike and one.levels == other.levels,
        one.blank and other.blank,
    )


def _common(kinds: frozenset[Kind]) -> Kind:
    return "datetime" if kinds == {"date", "datetime"} else "category"


def _conform(kinds: Mapping[str, Kind], batch: Batch) -> None:
    for name, kind in kinds.items():
        batch.put(conform(batch.own(name), kind))


def _bare(name: str, agreed: _Type) -> Column:
    (kind,), levels = agreed.kinds, agreed.levels or ()
    if kind not in CODED_KINDS:
        return Column(name, kind, np.zeros(0), zone=agreed.zone)
    if agreed.alike or (kind == "category" and not agreed.were_sorted):
        return Column(name, kind, np.zeros(0, np.int32), levels)
    column = Column(name, "category", np.arange(len(levels), dtype=np.int32), tuple(sorted(levels)))
    return conform(column, kind).take(slice(0))


def _agree(columns: Sequence[Column], batch: Batch) -> None:
    for bare in columns:
        own = batch.own(bare.name)
        if own.kind != bare.kind:
            batch.put(own := conform(own, bare.kind))
        if own.levels == bare.levels:
            batch.agree(bare)
        else:
            code = {level: place for place, level in enumerate(bare.levels)}
            codes = [code.get(level, -1) for level in own.levels]
            if bare.kind == "ordered" and codes != sorted(codes):
                raise InputError(
                    f"The partitions disagree on the levels of {bare.name!r}. Give their order with ",
                    Setting("types", ...),
                    ".",
                )
            batch.agree(bare, np.array([*codes, -1], np.int32))
