"""The verbs that every miner's result has."""

import functools
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, ParamSpec, Self, TypeVar

from standout.errors import Setting, worded
from standout.execution.files import replacing
from standout.option_table import OptionTable, in_words
from standout.present import notebook, terminal
from standout.present.listing import Listing
from standout.results import storage
from standout.results.notes import saved_pieces, with_pieces
from standout.results.python_code import python_call
from standout.table.addresses import without_password

if TYPE_CHECKING:
    import polars as pl

    from standout.present.report.page import Page


class FrameColumn(NamedTuple):
    """A column of `to_polars` and `to_pandas`. Its type is "str", "int64" or "float64", or else inferred."""

    name: str
    type: str | None
    cells: Any


class Saved:
    """A dataclass that `standout.load` opens again, once it has its line in `loading.py`."""

    def to_json(self) -> str:
        """The text that `save` writes."""
        return storage.dumps(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a JSON file that `standout.load` reads."""
        _write(path, self.to_json())

    @classmethod
    def restore(cls, path: str | os.PathLike[str], content: dict[str, Any]) -> Self:
        """The instance that a saved file's content holds."""
        return storage.load(path, [cls], content)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class MinerResult(Saved, ABC):
    """A miner's result is a frozen dataclass with `repr=False`, and with the fields `notes` and `options`.

    It names its `option_table`, and supplies the abstract methods. Charts and reports take long to
    import, so it imports them inside `plot`, `plot_kinds` and `_page`.
    """

    option_table: ClassVar[type[OptionTable]]
    # The name of the data's file, for the report. `names_its_data` sets it, and it is not saved.
    data_name: str = field(default="", compare=False, metadata={"saved": False})

    if TYPE_CHECKING:
        notes: Sequence[str]
        options: dict[str, Any]

    @abstractmethod
    def _listings(self) -> Sequence[Listing]:
        """The tables that are printed, in the terminal and in a notebook."""

    @abstractmethod
    def _columns(self) -> Sequence[FrameColumn]:
        """The columns of `to_polars` and `to_pandas`."""

    @abstractmethod
    def _page(self, code: str) -> "Page":
        """What the report says."""

    @abstractmethod
    def sentences(self) -> list[str]:
        """Each finding in one plain sentence."""

    @abstractmethod
    def plot(self, kind: str = "overview", *, width: int | None = None) -> Any:
        """One of the `plot_kinds` as an Altair chart, about `width` pixels wide."""

    @abstractmethod
    def plot_kinds(self) -> list[str]:
        """The charts that `plot` can draw of this result."""

    def _arguments(self) -> list[str]:
        """The call's arguments after the data, as code, as far as they are not options."""
        return []

    def _keywords(self) -> dict[str, Any]:
        """The options that a call must give to repeat this one."""
        return self.option_table.changed(self.options)

    def _hints(self) -> Sequence[str]:
        """What a notebook shows when the pointer rests on each row of the first table."""
        return self.sentences()

    def __repr__(self) -> str:
        return "\n\n".join(map(terminal.render, self._listings()))

    def _repr_html_(self) -> str:
        first, *others = self._listings()
        return notebook.render(first, self._hints()) + "".join(notebook.render(each, ()) for each in others)

    def to_polars(self) -> "pl.DataFrame":
        """A row for each finding."""
        import polars as pl

        types: dict[str | None, Any] = {"str": pl.String, "int64": pl.Int64, "float64": pl.Float64}
        return pl.DataFrame(
            [pl.Series(name, cells, types.get(type_)) for name, type_, cells in self._columns()]
        )

    def to_pandas(self) -> Any:
        """A row for each finding."""
        import pandas as pd

        return pd.DataFrame({name: pd.Series(cells, dtype=type_) for name, type_, cells in self._columns()})

    def to_python(self, data: str = "data") -> str:
        """Code that repeats the call on what the expression `data` gives."""
        return python_call(self.option_table.function, [data, *self._arguments()], self._keywords())

    def to_html(self, code: str | None = None) -> str:
        """The text that `report` writes. `code` replaces the call that it shows for repeating the run."""
        from standout.present.report.page import render

        def plainly(setting: Setting) -> str:
            return f"the setting {in_words(setting, self.option_table.declared())}"

        for_readers = replace(self, notes=[worded(note, plainly) for note in self.notes])
        return render(for_readers._page(code or self.to_python()), self.data_name)

    def report(self, path: str | os.PathLike[str], *, data_name: str | None = None) -> None:
        """Write one HTML file that opens offline, prints well and holds no rows.

        It names the file that was searched. For data that came from no file, give a `data_name`.
        """
        _write(path, replace(self, data_name=data_name or self.data_name).to_html())

    def to_json(self) -> str:
        """The text that `save` writes."""
        pieces = saved_pieces(self.notes)
        return storage.dumps(self, **({"note_pieces": pieces} if pieces else {}))

    @classmethod
    def restore(cls, path: str | os.PathLike[str], content: dict[str, Any]) -> Self:
        found = super().restore(path, content)
        if "note_pieces" not in content:
            return found
        return replace(found, notes=tuple(with_pieces(found.notes, content["note_pieces"])))


Found = TypeVar("Found", bound=MinerResult)
Arguments = ParamSpec("Arguments")


def name_of(data: object) -> str:
    """What a report calls a file or a database: no folders, and no password."""
    return PurePath(without_password(os.fspath(data))).name if isinstance(data, str | os.PathLike) else ""


def names_its_data(find: Callable[Arguments, Found]) -> Callable[Arguments, Found]:
    """Decorates a miner whose first argument is its data."""

    @functools.wraps(find)
    def named(*arguments: Arguments.args, **options: Arguments.kwargs) -> Found:
        data = arguments[0] if arguments else options.get("data", options.get("baskets"))
        found = find(*arguments, **options)
        return replace(found, data_name=name) if (name := name_of(data)) else found

    return named


def _write(path: str | os.PathLike[str], text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
