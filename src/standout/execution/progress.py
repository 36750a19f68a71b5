"""A progress bar on standard error that appears only once a call has proved slow."""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress

Progress = Callable[[str, float | None], None]
"""Receives the name of the stage and the share of it that is done, if that is known."""

_QUIET_SECONDS = 0.5


def wants_bar(progress: bool | None) -> bool:
    """By default there is a bar on a terminal and in a notebook."""
    if progress is None:
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return progress


class ProgressBar:
    def __init__(self) -> None:
        self._shows_at = time.monotonic() + _QUIET_SECONDS
        self._display: rich.progress.Progress | None = None

    def __call__(self, stage: str, done: float | None) -> None:
        if time.monotonic() < self._shows_at:
            return
        if self._display is None:
            self._display = _open_display()
        self._display.update(self._display.task_ids[0], description=stage, completed=done or 0)

    def close(self) -> None:
        if self._display:
            self._display.stop()


def _open_display() -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    display = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    display.add_task("", total=1)
    display.start()
    return display
