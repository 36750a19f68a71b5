"""One call of a miner, with its progress and its result."""

import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from standout.baskets.read import read_baskets
from standout.change.result import Change
from standout.errors import InputError
from standout.execution.kernel import on_first_compile
from standout.explorer import side_tables
from standout.explorer.dataset import READING, OpenData
from standout.explorer.form import FormQuestion
from standout.explorer.miners import BASKET_COLUMNS, page_text
from standout.explorer.targets import ChosenTarget
from standout.hotspots.segments import Segmentation
from standout.option_table import value_in_words
from standout.results.base import name_of
from standout.rows.scope import MemoryScope
from standout.subgroups.breakdown import searched_rows
from standout.subgroups.findings import Findings


class _Cancelled(Exception):
    pass


def failure_text(error: Exception) -> str:
    """What the page says of an error that is not the user's."""
    if isinstance(error, MemoryError):
        return "There is not enough memory for this job."
    return f"standout failed with {error!r:.200}. Its terminal has the details."


@dataclass(eq=False)
class Search:
    """It keeps the dataset that it ran on, so a later change of file or types leaves it as it was."""

    number: int
    dataset: OpenData
    question: FormQuestion
    on_change: Callable[[], object]
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    stage: str = "Waiting to start"
    share_done: float | None = None
    error: str | None = None
    seconds: float | None = None
    _result: Any = None
    _started: float = field(default_factory=time.monotonic)

    def work(self, afterwards: Callable[["Search"], object]) -> None:
        """`afterwards` readies what exploring the subgroups needs, while the progress bar still shows."""
        try:
            with on_first_compile(self._compiling):
                self._report("Starting", None)
                self._result = self._mine()
                if self.has_subgroups:
                    self._report("Preparing the zoom table", None)
                    afterwards(self)
            self._end("done")
        except _Cancelled:
            self._result = None
        except InputError as error:
            self._end("failed", self.worded(error))
        except Exception as error:
            traceback.print_exc()
            self._end("failed", failure_text(error))

    def cancel(self) -> None:
        self._end("cancelled")

    @property
    def options(self) -> dict[str, Any]:
        return self.question.options

    @property
    def result(self) -> Any:
        if self._result is None:
            raise InputError(f"Run {self.number} has no result.")
        return self._result

    @property
    def has_sql(self) -> bool:
        return isinstance(self._result, Findings | Change | Segmentation)

    @property
    def has_subgroups(self) -> bool:
        """Whether its findings can be edited, zoomed into and pinned."""
        return isinstance(self._result, Findings) and self.question.target is not None

    @property
    def can_be_filtered(self) -> bool:
        """Segments make sense only all together."""
        return not isinstance(self._result, Change | Segmentation)

    @property
    def findings(self) -> Findings:
        if not isinstance(self.result, Findings):
            raise InputError(f"Run {self.number} found no subgroups of rows.")
        return self.result

    @property
    def target(self) -> ChosenTarget:
        if self.question.target is None:
            raise InputError(f"Run {self.number} has no target.")
        return self.question.target

    def among(self, *names: str) -> dict[str, Any]:
        """The options that give the rows that the search counted and their weights, and those of these names.

        What the search guessed is spelt out, so that no edit has to guess it again.
        """
        design = self.findings.design
        guessed = {
            "weights_are": design.weights_are or "auto",
            "extremes": "auto" if design.markers else "keep",
        }
        return guessed | {
            name: each for name, each in self.options.items() if name in ("within", "weights", *names)
        }

    @cached_property
    def scope(self) -> MemoryScope:
        """The rows that were searched."""
        return searched_rows(self.dataset.table, *self.target.arguments, **self.among())

    def worded(self, message: object) -> str:
        return self.dataset.file.named(page_text(message, self.question.miner))

    def summary(self) -> dict[str, Any]:
        question, is_done = self.question, self.state == "done"
        return {
            "number": self.number,
            "miner": question.form.miner,
            "label": question.miner.label,
            "title": question.target.title if question.target else name_of(self.dataset.file.name),
            "file": self.dataset.file.name,
            "revision": self.dataset.revision,
            "settings": [*question.settings(), *self._reading_settings()],
            "state": self.state,
            "stage": self.stage,
            "share_done": self.share_done,
            "error": self.error,
            "seconds": time.monotonic() - self._started if self.seconds is None else self.seconds,
            "found": len(self._result) if is_done else None,
            "has_sql": is_done and self.has_sql and len(self._result) > 0,
            "side_tables": side_tables.names(self._result) if is_done else [],
            "can_be_filtered": self.can_be_filtered,
            "editable": is_done and self.has_subgroups,
        }

    def _reading_settings(self) -> list[str]:
        reading = self.dataset.file.reading
        types = [f"{name}: {value_in_words(kind, None)}" for name, kind in reading.get("types", {}).items()]
        return types + [
            f"{option.label}: {value_in_words(reading[name], option)}"
            for name, option in READING.items()
            if option.form and name in reading
        ]

    def python(self) -> str:
        """A program that repeats the search."""
        file = self.dataset.file
        data = repr(file.name)
        # A result knows how its own data was read, but baskets do not know of the table that they came from.
        if self.question.miner.takes_baskets and self.dataset.is_table:
            options = "".join(f", {name}={value!r}" for name, value in file.table_options.items())
            data = f"standout.read_table({data}{options})"
        return f"{self.result.to_python(data)}\nprint(found)\n"

    def _basket_columns(self) -> dict[str, Any]:
        names = BASKET_COLUMNS if self.question.miner.takes_baskets else ()
        return {name: value for name, value in self.options.items() if name in names}

    def _mine(self) -> Any:
        miner, target, columns = self.question.miner, self.question.target, self._basket_columns()
        data = self.dataset.content
        if miner.takes_baskets and self.dataset.is_table:
            self._report("Reading baskets", None)
            data = read_baskets(data, **columns)
        options = {name: value for name, value in self.options.items() if name not in columns}
        return miner.function(data, *(target.arguments if target else ()), **options, progress=self._report)

    def _report(self, stage: str, share_done: float | None) -> None:
        if self.state == "cancelled":
            raise _Cancelled
        self.stage, self.share_done = stage, share_done

    def _compiling(self) -> None:
        self.stage = "Compiling for this machine, which later runs will not need"

    def _end(self, state: Literal["done", "failed", "cancelled"], error: str | None = None) -> None:
        if self.state == "running":
            self.error, self.seconds, self.state = error, time.monotonic() - self._started, state
            self.on_change()
