"""A file, and how the user has asked for it to be read."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from standout import figures
from standout.baskets.read import read_baskets
from standout.baskets.transactions import Baskets
from standout.errors import InputError, unknown
from standout.table.read import read_table
from standout.table.table import Table

BASKET_READING = ("sheet", "separator", "encoding", "table", "query")
_READING = (*BASKET_READING, "types", "decimal", "date_format", "missing")
_ITEMS_SHOWN = 12


@dataclass(frozen=True, eq=False)
class Dataset:
    """`name` is what the user calls the file. One that is no table has a `problem`, and may hold baskets."""

    path: str | Path
    name: str
    reading: dict[str, Any]
    content: Table | Baskets | None
    problem: str | None = None

    @classmethod
    def read(cls, path: str | Path, name: str, reading: dict[str, Any]) -> Self:
        for option in reading.keys() - _READING:
            raise unknown("reading option", option, _READING)
        try:
            return cls(path, name, reading, read_table(path, **reading))
        except InputError as error:
            problem, baskets = str(error).replace(os.fspath(path), name), None
        if not reading.keys() - BASKET_READING:
            with contextlib.suppress(InputError):
                baskets = read_baskets(path, **reading)
        return cls(path, name, reading, baskets, problem)

    @property
    def table(self) -> Table:
        if not isinstance(self.content, Table):
            raise InputError(f"This needs a table. {self.problem}")
        return self.content

    def read_again(self, reading: dict[str, Any]) -> Self:
        """From the file, as the Python call would. A mistake in the options costs no table that was read."""
        dataset = self.read(self.path, self.name, reading)
        if dataset.problem and not self.problem:
            raise InputError(dataset.problem)
        return dataset

    def named(self, message: str) -> str:
        """A message that calls an upload by its name, and not by the place where it is kept."""
        return message.replace(os.fspath(self.path), self.name)

    def summary(self) -> dict[str, Any]:
        content = self.content
        return {
            "name": self.name,
            "reading": self.reading,
            "problem": self.problem,
            "rows": 0 if content is None else len(content),
            "notes": [] if content is None else list(map(self.named, content.notes)),
            "columns": _kinds(content) if isinstance(content, Table) else [],
            "items": _items(content) if isinstance(content, Baskets) else None,
        }


def _kinds(table: Table) -> list[dict[str, str]]:
    return [
        {"name": name, "kind": table.column(name).kind} for name in filter(table.searchable, table.columns)
    ]


def _items(baskets: Baskets) -> dict[str, Any]:
    commonest = zip(baskets.labels[-_ITEMS_SHOWN:], baskets.frequency[-_ITEMS_SHOWN:].tolist(), strict=True)
    levels = [
        {"label": str(label), "count": count, "share": figures.percent(count / len(baskets))}
        for label, count in commonest
    ]
    return {"distinct": len(baskets.labels), "levels": levels[::-1]}
