"""A file, how the user has asked for it to be read, and what it then holds."""

import contextlib
import filecmp
import itertools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from standout import figures
from standout.baskets.read import read_baskets
from standout.baskets.transactions import Baskets
from standout.errors import InputError, unknown
from standout.explorer.fields import Field
from standout.option_table import TEXT, Option, Takes
from standout.patterns.sql import DIALECTS
from standout.table.addresses import is_database
from standout.table.databases.database import Database
from standout.table.formats.workbook import sheet_names
from standout.table.read import read_table
from standout.table.table import Table

TABLE, BASKETS = "table", "baskets"
_LAYOUTS = {None: "Whichever it looks like", TABLE: "A table", BASKETS: "A basket on each line"}
_HEADERS = {None: "Whichever it looks like", True: "A heading", False: "Data"}
READING = {
    "layout": Option(None, Takes("choice", choices=_LAYOUTS), "The file holds", ""),
    "header": Option(None, Takes("choice", choices=_HEADERS), "The first line is", ""),
    "sheet": Option(None, TEXT, "Sheet", ""),
    "table": Option(None, TEXT, "Table", ""),
    "separator": Option(None, TEXT, "Separator", "", "such as ; or tab"),
    "decimal": Option(None, TEXT, "Decimal mark", "", "a point or a comma"),
    "date_format": Option(None, TEXT, "Date format", "", "such as %d/%m/%Y"),
    "encoding": Option(None, TEXT, "Encoding", "", "such as cp1250"),
    "missing": Option(None, TEXT, "Also means missing", "One on each line.", "such as -999"),
    "types": Option(None, TEXT, "Types", "", form=None),
}
# A change of these gives other columns, to which the earlier types do not apply.
_COLUMNS_FOLLOW = ("layout", "header", "sheet", "table", "separator")
_OF_BASKETS = ("header", "sheet", "separator", "encoding", "table", "query")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ITEMS_SHOWN = 12
_revisions = itertools.count(1)


@dataclass(frozen=True, eq=False)
class DataFile:
    """`name` is what the user calls it. `reading` has the options of `read_table`, and the `layout`."""

    path: str | Path
    name: str
    reading: Mapping[str, Any] = field(default_factory=dict)

    def read_as(self, changes: Mapping[str, Any]) -> Self:
        """With some options changed, or set to None. Only the form's pass: another might name a file."""
        for option in changes.keys() - READING.keys():
            raise unknown("reading option", option, READING)
        reading = dict(self.reading)
        if any(changes[name] != reading.get(name) for name in _COLUMNS_FOLLOW if name in changes):
            reading.pop("types", None)
        if changes.get("table"):
            reading.pop("query", None)
        kept = {name: value for name, value in {**reading, **changes}.items() if value not in (None, [], {})}
        return replace(self, reading=kept)

    def retyped(self, column: str, kind: str | list[str]) -> Self:
        return self.read_as({"types": {**self.reading.get("types", {}), column: kind}})

    @property
    def table_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.reading.items() if name != "layout"}

    @property
    def basket_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.reading.items() if name in _OF_BASKETS}

    @property
    def stem(self) -> str:
        """The start of the name of a file that is made from it."""
        return Path(self.name).name.partition(".")[0] or "standout"

    def named(self, message: str) -> str:
        """A message that calls an upload by its name, and not by the place where it is kept."""
        return message.replace(os.fspath(self.path), self.name)

    @cached_property
    def dialect(self) -> str | None:
        """The dialect of SQL that it speaks, if it is a database."""
        with contextlib.suppress(InputError):
            return next((name for name in DIALECTS if name == Database(self.path).dialect), None)
        return None

    @cached_property
    def fields(self) -> list[Field]:
        """The form for reading it again."""
        fields = {name: Field.of(name, option) for name, option in READING.items() if option.form}
        fields["missing"] = fields["missing"]._replace(control="lines")
        for name, parts in _parts(self.path).items():
            choices = [(None, "Choose…"), *((each, each) for each in parts)]
            fields[name] = fields[name]._replace(control="choice", choices=choices)
        return [
            each._replace(value=self.reading.get(name))
            for name, each in fields.items()
            if name not in ("sheet", "table") or len(each.choices) > 2
        ]


@dataclass(frozen=True, eq=False)
class OpenData:
    """`revision` tells the page whether it has seen this reading of the file."""

    file: DataFile
    content: Table | Baskets
    revision: int = field(default_factory=lambda: next(_revisions))

    @classmethod
    def read(cls, file: DataFile) -> Self:
        layout = file.reading.get("layout")
        if layout == BASKETS:
            return cls(file, read_baskets(file.path, **file.basket_options))
        may_guess = layout is None and file.basket_options == file.table_options
        try:
            table = read_table(file.path, **file.table_options)
        except InputError:
            if not (baskets := may_guess and _plain_baskets(file)):
                raise
            return cls(file, baskets)
        return cls(file, (may_guess and _may_be_baskets(table) and _plain_baskets(file)) or table)

    def read_again(self, file: DataFile) -> Self:
        """Spellings of a missing cell replace the usual ones, so those that this file uses are added."""
        new = self.read(file)
        if "missing" in self.file.reading or "missing" not in file.reading:
            return new
        usual = sorted(new._markers_kept() - self._markers_kept())
        return self.read(file.read_as({"missing": [*file.reading["missing"], *usual]})) if usual else new

    def _markers_kept(self) -> set[str]:
        """Words such as NA that are levels of a column."""
        notations = self.table.reading_of(self.columns).columns.values() if self.is_table else ()
        return {marker for each in notations for marker in each.kept}

    @property
    def is_table(self) -> bool:
        return isinstance(self.content, Table)

    @property
    def table(self) -> Table:
        if not isinstance(self.content, Table):
            raise InputError(f"This needs a table, and {self.file.name} was read with a basket on each line.")
        return self.content

    @cached_property
    def columns(self) -> list[str]:
        """Those that can be searched."""
        names = self.table.columns if self.is_table else []
        return [name for name in names if self.table.searchable(name) or self.table.holds_tags(name)]

    def has_rows_of(self, other: "OpenData") -> bool:
        """Whether both have the same rows in the same order, as when one file was opened twice."""
        one, two = self.file, other.file
        parts = [[each.reading.get(name) for name in ("sheet", "table", "query")] for each in (one, two)]
        if len(self.content) != len(other.content) or parts[0] != parts[1]:
            return False
        try:
            return one.path == two.path or filecmp.cmp(one.path, two.path, shallow=False)
        except OSError:
            return False

    def summary(self) -> dict[str, Any]:
        content = self.content
        return {
            "revision": self.revision,
            "name": self.file.name,
            "reading": [each._asdict() for each in self.file.fields],
            "is_retyped": "types" in self.file.reading,
            "rows": len(content),
            "columns": self.columns,
            "items": _items(content) if isinstance(content, Baskets) else None,
        }


def _parts(path: str | Path) -> dict[str, list[str]]:
    """A workbook's sheets or a database's tables, under the option that chooses one."""
    with contextlib.suppress(InputError, OSError):
        if is_database(path):
            return {"table": Database(path).tables()}
        if Path(path).suffix.lower() in _WORKBOOKS:
            return {"sheet": sheet_names(Path(path).expanduser().read_bytes())}
    return {}


def _may_be_baskets(table: Table) -> bool:
    """Baskets can pass for a table. It then has one column, or headings that recur among its cells."""
    names = table.columns
    columns = (table.column(name) for name in names[:5] if table.searchable(name))
    return len(names) == 1 or any(not set(names).isdisjoint(map(str, each.levels)) for each in columns)


def _plain_baskets(file: DataFile) -> Baskets | None:
    """The file's baskets, if they differ in size as those of a table with a faulty row would not."""
    try:
        baskets = read_baskets(file.path, **file.basket_options)
    except InputError:
        return None
    sizes = np.diff(baskets.starts)
    first = baskets.items[: baskets.starts[1]]
    has_heading = len(first) > 1 and bool((baskets.frequency[first] == 1).all())
    return None if has_heading or np.bincount(sizes).max() > 0.9 * len(sizes) else baskets


def _items(baskets: Baskets) -> dict[str, Any]:
    commonest = zip(baskets.labels[-_ITEMS_SHOWN:], baskets.frequency[-_ITEMS_SHOWN:].tolist(), strict=True)
    levels = [
        {"label": str(label), "count": count, "share": figures.percent(count / len(baskets))}
        for label, count in commonest
    ]
    return {"distinct": len(baskets.labels), "levels": levels[::-1]}
