"""Once polars has used its threads, a forked copy of the process waits for them for ever."""

import os
import sys
import threading
from functools import cache

from standout.errors import InputError

_FIRST_PROCESS = os.getpid()
_PATIENCE_SECONDS = 2


def polars_is_stuck() -> bool:
    multiprocessing = sys.modules.get("multiprocessing")
    child = os.getpid() != _FIRST_PROCESS or bool(multiprocessing and multiprocessing.parent_process())
    return child and _hangs(os.getpid())


def require_polars(job: str) -> None:
    """Refuse a job that would hang."""
    if polars_is_stuck():
        raise fork_error(job, "used polars")


def fork_error(job: str, past: str) -> InputError:
    return InputError(
        f"Cannot {job} in a process that was forked after it {past}. Do that before forking, or start "
        "processes with multiprocessing.get_context('spawn')."
    )


@cache
def _hangs(process: int) -> bool:
    """The process number is only the key of the cache."""
    import polars as pl

    trial = threading.Thread(target=pl.read_csv, args=[b"a\n1\n"], daemon=True)
    trial.start()
    trial.join(_PATIENCE_SECONDS)
    return trial.is_alive()
