"""A file, and how the user has asked for it to be read."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from standout.errors import InputError, unknown
from standout.table.read import read_table
from standout.table.table import Table

_READING = ("types", "sheet", "separator", "decimal", "encoding", "date_format", "missing")


@dataclass(frozen=True, eq=False)
class Dataset:
    """`name` is what the user calls the file. One that is no table has a `problem`, and may hold baskets."""

    path: str | Path
    name: str
    reading: dict[str, Any]
    loaded: Table | None
    problem: str | None

    @classmethod
    def read(cls, path: str | Path, name: str, reading: dict[str, Any]) -> Self:
        for option in reading.keys() - _READING:
            raise unknown("reading option", option, _READING)
        try:
            return cls(path, name, reading, read_table(path, **reading), None)
        except InputError as error:
            return cls(path, name, reading, None, str(error).replace(os.fspath(path), name))

    @property
    def table(self) -> Table:
        if self.loaded is None:
            raise InputError(self.problem)
        return self.loaded

    def read_again(self, reading: dict[str, Any]) -> Self:
        """From the file, as the Python call would. A mistake in the options costs no table that was read."""
        dataset = self.read(self.path, self.name, reading)
        if dataset.problem and self.loaded is not None:
            raise InputError(dataset.problem)
        return dataset

    def named(self, message: str) -> str:
        """A message that calls an upload by its name, and not by the place where it is kept."""
        return message.replace(os.fspath(self.path), self.name)

    def summary(self) -> dict[str, Any]:
        about = {"name": self.name, "reading": self.reading, "problem": self.problem}
        if (table := self.loaded) is None:
            return about | {"rows": 0, "columns": [], "notes": []}
        columns = [
            {"name": name, "kind": table.column(name).kind}
            for name in table.columns
            if table.searchable(name)
        ]
        return about | {"rows": len(table), "columns": columns, "notes": list(map(self.named, table.notes))}
