"""One call of a miner, on a thread of its own, with its progress and its result."""

import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from standout.baskets.read import read_baskets
from standout.errors import InputError
from standout.execution.kernel import on_first_compile
from standout.explorer.dataset import BASKET_READING, Dataset
from standout.explorer.miners import Miner
from standout.explorer.targets import ChosenTarget
from standout.rows.scope import MemoryScope
from standout.subgroups.findings import Findings

_BASKET_COLUMNS = ("transaction", "item")


class _Cancelled(Exception):
    pass


def fault_text(error: Exception) -> str:
    """What the page says of an error that is not the user's."""
    return f"standout failed with {error!r:.200}. Its terminal has the details."


@dataclass(eq=False)
class Search:
    """It keeps the dataset that it ran on, so a later change of file or types leaves it as it was."""

    number: int
    dataset: Dataset
    miner: Miner
    target: ChosenTarget | None
    options: dict[str, Any]
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    stage: str = "Starting"
    share_done: float | None = None
    error: str | None = None
    seconds: float | None = None
    _result: Any = None
    _started: float = field(default_factory=time.monotonic)

    def start(self, afterwards: Callable[["Search"], object]) -> None:
        """`afterwards` readies what exploring the subgroups needs, while the progress bar still shows."""
        threading.Thread(target=self._work, args=[afterwards], daemon=True).start()

    def cancel(self) -> None:
        self._end("cancelled")

    @property
    def result(self) -> Any:
        if self._result is None:
            raise InputError(f"Run {self.number} has no result.")
        return self._result

    @property
    def findings(self) -> Findings:
        if not isinstance(self.result, Findings):
            raise InputError(f"Run {self.number} found items, and not subgroups of rows.")
        return self.result

    @cached_property
    def scope(self) -> MemoryScope:
        """The rows that were searched."""
        assert self.target
        return self.target.scope(self.dataset.table, self.options.get("within"), self.options.get("weights"))

    def summary(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "miner": self.miner.label,
            "title": self.target.title if self.target else self.dataset.name,
            "file": self.dataset.name,
            "options": self.options,
            "baskets": self.miner.takes_baskets,
            "state": self.state,
            "stage": self.stage,
            "share_done": self.share_done,
            "error": self.error,
            "seconds": time.monotonic() - self._started if self.seconds is None else self.seconds,
            "found": len(self._result) if self.state == "done" else None,
        }

    def python(self) -> str:
        """A program that repeats the search."""
        reader, reading, _ = self._plan()
        data = ", ".join([repr(self.dataset.name), *(f"{name}={value!r}" for name, value in reading.items())])
        return f"{self.result.to_python(f'standout.{reader}({data})' if reading else data)}\nprint(found)\n"

    def _plan(self) -> tuple[str, dict[str, Any], dict[str, Any]]:
        """The function that reads the file, its options, and the miner's."""
        if not self.miner.takes_baskets:
            return "read_table", self.dataset.reading, self.options
        options = dict(self.options)
        reading = {name: options.pop(name) for name in _BASKET_COLUMNS if name in options}
        reading |= {name: value for name, value in self.dataset.reading.items() if name in BASKET_READING}
        return "read_baskets", reading, options

    def _work(self, afterwards: Callable[["Search"], object]) -> None:
        try:
            with on_first_compile(self._compiling):
                self._result = self._mine()
                if self.target:
                    self._report("Preparing the zoom table", None)
                    afterwards(self)
            self._end("done")
        except _Cancelled:
            self._result = None
        except InputError as error:
            self._end("failed", self.dataset.named(str(error)))
        except MemoryError:
            self._end("failed", "There is not enough memory for this job.")
        except Exception as error:
            traceback.print_exc()
            self._end("failed", fault_text(error))

    def _mine(self) -> Any:
        _, reading, options = self._plan()
        if self.target:
            arguments = [self.dataset.table, *self.target.arguments]
        else:
            self._report("Reading baskets", None)
            arguments = [read_baskets(self.dataset.path, **reading)]
        return self.miner.function(*arguments, **options, progress=self._report)

    def _report(self, stage: str, share_done: float | None) -> None:
        if self.state == "cancelled":
            raise _Cancelled
        self.stage, self.share_done = stage, share_done

    def _compiling(self) -> None:
        self.stage = "Compiling for this machine, which later runs will not need"

    def _end(self, state: Literal["done", "failed", "cancelled"], error: str | None = None) -> None:
        if self.state == "running":
            self.error, self.seconds, self.state = error, time.monotonic() - self._started, state
