"""What commands share in writing: results go to standard output, and all else to standard error."""

import contextlib
import io
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol

from cyclopts import Group, Parameter

from standout.cli.arguments import as_flag, command_line, data_file
from standout.errors import InputError, Message, worded

if TYPE_CHECKING:
    import polars as pl

    from standout.subgroups.findings import Findings

OUTPUT = Group("Output", sort_key=8)


class Printable(Protocol):
    """A result whose `str` is its table."""

    def to_polars(self) -> "pl.DataFrame": ...
    def to_json(self) -> str: ...


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Output:
    format: Annotated[Literal["table", "json", "csv"], Parameter(help="JSON is the saved form.")] = "table"
    save: Annotated[Path | None, Parameter(help="Also save the result in this JSON file.")] = None

    def check(self, source: str | Path) -> None:
        """Refuse a bad path before the work is done, not after."""
        if self.save:
            check_destination(self.save, source)

    def show(self, result: Printable, notes: Iterable[str] = (), table: object = None) -> None:
        if self.save:
            _write(self.save, result.to_json())
        say_notes(notes)
        if self.format == "csv":
            print_csv(result.to_polars())
        elif self.format == "json":
            print(result.to_json().rstrip("\n"))
        else:
            print(result if table is None else table)

    def show_findings(self, found: "Findings") -> None:
        """As `show`, but the notes that end a printed table go to standard error only."""
        self.show(found, found.notes, table=replace(found, notes=()))


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Reporting(Output):
    report: Annotated[Path | None, Parameter(help="Also write a report in this HTML file.")] = None

    def check(self, source: str | Path) -> None:
        super().check(source)
        if self.report:
            check_destination(self.report, source)
            if self.save and self.save.expanduser().resolve() == self.report.expanduser().resolve():
                raise InputError("--save and --report name the same file. Give each its own.")

    def show(self, result: Any, notes: Iterable[str] = (), table: object = None) -> None:
        if self.report:
            from standout.results.base import name_of

            named = replace(result, data_name=name_of(data_file.get()))
            _write(self.report, named.to_html(command_line.get()))
        super().show(result, notes, table)


def _write(path: Path, text: str) -> None:
    from standout.execution.files import replacing

    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def check_destination(path: Path, *sources: str | Path) -> None:
    path = path.expanduser()
    with contextlib.suppress(OSError):  # Writing will meet the same error, and report it.
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(
                f"Cannot write {path}: {'it is a' if path.is_dir() else 'there is no such'} folder."
            )
        if path.is_file() and any(path.samefile(Path(source).expanduser()) for source in sources):
            raise InputError(f"{path} is an input of this command. Choose another name for the output.")


def say(*pieces: object) -> None:
    """Write to standard error, with control characters spelled out, and options named by their flags."""
    from standout.patterns.text import printable

    message = worded(Message(*pieces), as_flag)
    print(printable(message), file=sys.stderr, flush=True)


def say_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say("Note: ", note)


def compiling_notice() -> contextlib.AbstractContextManager[None]:
    """Wrap work that runs kernels, to explain the wait when they have to be compiled."""
    from standout.execution.kernel import on_first_compile

    return on_first_compile(lambda: say("Compiling for this machine. Later runs will start quickly."))


def print_csv(frame: "pl.DataFrame", has_header: bool = True) -> None:
    """Write CSV that is safe for spreadsheets: UTF-8 to a file or pipe, and printable text to a terminal."""
    from standout.patterns.text import printable
    from standout.present.spreadsheet import for_csv

    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    frame = for_csv(frame)
    for start in range(0, max(frame.height, 1), 50_000):
        text = frame.slice(start, 50_000).write_csv(include_header=has_header and start == 0)
        sys.stdout.write("\n".join(map(printable, text.split("\n"))) if sys.stdout.isatty() else text)
