"""The `standout` command: a thin shell over the public functions."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from standout.errors import InputError

# Each command is the function `run` of a module in this folder. Only the one that is asked for is imported.
COMMANDS = {
    "subgroups": "subgroups",
    "change": "change",
    "hotspots": "hotspots",
    "nb-fit": "nb_fit",
    "itemsets": "itemsets",
    "rules": "rules",
    "recommend": "recommend",
    "apply": "apply",
    "explore": "explore",
}


class _Terminated(BaseException):
    """Raised by SIGTERM, so that a half-written file is removed as it is by Ctrl-C."""


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Exit with 2 on bad input, and with 130 on Ctrl-C."""
    has_finished = False
    if arguments is None:
        # Most objects come from imports and last, so looking for garbage often wastes time. So does
        # freeing them one by one on exit. This handler is the first, so it runs after all the others.
        gc.set_threshold(200_000)
        atexit.register(lambda: _leave_at_once(0) if has_finished else gc.freeze())
        signal.signal(signal.SIGTERM, _terminate)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _dispatch(sys.argv[1:] if arguments is None else list(arguments))
        sys.stdout.flush()
        has_finished = True
    except InputError as error:
        _complain(error)
        sys.exit(1 if isinstance(error, OSError) else 2)
    except _Terminated:
        _leave_at_once(143)
    except KeyboardInterrupt:
        _leave_at_once(130)
    except BrokenPipeError:
        _leave_at_once(141)
    except (OSError, MemoryError) as error:
        _complain(f"{error}." if isinstance(error, OSError) else "There is not enough memory for this job.")
        _leave_at_once(1)


def _complain(message: object) -> None:
    from standout.cli.output import say

    say("Error: ", message)


def _leave_at_once(status: int) -> NoReturn:
    # A normal exit would wait for worker threads, and complain again about a closed pipe.
    os._exit(status)


def _version() -> str:
    from importlib.metadata import version

    return f"standout {version('standout')}"


def _dispatch(arguments: list[str]) -> None:
    import shlex

    from cyclopts import App, CycloptsError, Parameter

    from standout.cli.arguments import command_line, data_file, without_passwords
    from standout.table.addresses import without_password

    command_line.set(shlex.join(["standout", *map(without_password, arguments)]))
    app = App(
        name="standout",
        help="Find the groups in data that stand out, and say them in words.",
        help_format="plaintext",
        version=_version,
        default_parameter=Parameter(negative_iterable=(), negative_none=()),
    )
    chosen = arguments[0] if arguments and arguments[0] in COMMANDS else None
    for position, name in enumerate([chosen] if chosen else COMMANDS):
        app.command(import_module(f"standout.cli.{COMMANDS[name]}").run, name=name, sort_key=position)
    try:
        command, given, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        data_file.set(given.arguments.get("file") or "")
        command(*given.args, **given.kwargs)
    except CycloptsError as error:
        advice = f"See: standout {chosen + ' ' if chosen else ''}--help"
        raise without_passwords(InputError(f"{error} {advice}"), arguments) from None
    except InputError as error:
        raise without_passwords(error, arguments) from None
