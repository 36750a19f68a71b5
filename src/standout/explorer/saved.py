"""A workspace as a file: reading options, forms, pins and edits. It holds no rows and no results.

Opening one runs its searches again, on the files as they are then, so nothing that it shows is stale.
"""

from dataclasses import dataclass, field
from typing import Any

SUFFIX = ".standout"


@dataclass(frozen=True)
class SavedStep:
    where: str
    value: str | None = None
    origin: int | None = None
    is_edit: bool = False


@dataclass(frozen=True)
class SavedForm:
    """A form, and how the file that it asks about was read."""

    file: str
    reading: dict[str, Any]
    miner: str
    values: dict[str, Any]


@dataclass(frozen=True)
class SavedRun:
    form: SavedForm
    is_cancelled: bool = False
    pins: tuple[SavedStep, ...] = ()
    steps: tuple[SavedStep, ...] = ()
    at: int = 0


@dataclass(frozen=True)
class SavedWorkspace:
    form: SavedForm | None = None
    runs: tuple[SavedRun, ...] = field(default=())
    dialect: str | None = None

    saved_as = "workspace"

    @property
    def files(self) -> list[str]:
        """The names of the files that it needs, that of the form last."""
        last = [self.form.file] if self.form else []
        return [*dict.fromkeys(run.form.file for run in self.runs if run.form.file not in last), *last]
