"""`standout apply`"""

import io
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from standout.cli.output import check_destination, print_csv, say, say_notes
from standout.cli.reading import ReadFlags
from standout.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from standout.subgroups.findings import Findings

_MOST_NOTES = 20  # Each batch of a large file may have its own count of something.
_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", "")


def run(
    saved: Path,
    file: str,
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    reading: ReadFlags | None = None,
) -> None:
    """Write a file's rows with a true or false column for each saved subgroup.

    Parameters
    ----------
    saved
        A result that --save wrote.
    file
        The table. It needs only the columns that the subgroups name.
    output
        A .csv, .tsv or .parquet file. Without it, CSV goes to standard output.
    """
    from standout.loading import load
    from standout.subgroups.findings import Findings

    suffix = output.suffix.lower() if output else ""
    if output:
        if suffix not in _SUFFIXES:
            raise InputError(f"--output writes .csv, .tsv or .parquet files, not {suffix}.")
        check_destination(output, saved, file)
    found = load(saved)
    if not isinstance(found, Findings) and found.saved_as != "segmentation":
        raise InputError(
            f"{saved} is about baskets or a change. Only subgroups, hot spots and segments can be applied."
        )
    frames = _marked(found, file, reading or ReadFlags(), is_typed=suffix == ".parquet")
    if output is None:
        for place, frame in enumerate(frames):
            print_csv(frame, has_header=not place)
    else:
        _write(frames, output, suffix)


def _marked(found: "Findings", file: str, flags: ReadFlags, is_typed: bool) -> Iterator["pl.DataFrame"]:
    """The rows with their new columns, in batches if they are many."""
    import polars as pl

    from standout.patterns.mask import mask
    from standout.rows.batches.scan import Scan
    from standout.rows.batches.tables import masked_tables
    from standout.rows.opening import as_scan

    scan, kinds = as_scan(Scan(file, flags.options()), found.reading), found.column_kinds()
    descriptions = [each.conditions for each in found]
    if scan.is_large:
        batches = masked_tables(scan, descriptions, kinds, found.reading)
    else:
        whole = flags.read(file, kinds, found.reading)
        batches = iter([(whole, [mask(each, whole) for each in descriptions])])
    notes: dict[str, None] = {}
    height, sizes, names = 0, [0] * len(found), list[str]()
    for table, masks in batches:
        rows = table.to_polars() if is_typed else table.as_written()
        names = names or _new_names(found, rows.columns)
        notes |= dict.fromkeys(table.notes if len(notes) < _MOST_NOTES else ())
        height, sizes = height + len(rows), [size + own.sum() for size, own in zip(sizes, masks, strict=True)]
        yield rows.with_columns(map(pl.Series, names, masks))
    if found and not getattr(found, "stands_out", True):
        notes["Nothing stands out in the saved result, so these columns mark no real groups."] = None
    say_notes([*notes, *([] if found else ["The result has no subgroups, so no column was added."])])
    for name, size, subgroup in zip(names, sizes, found, strict=True):
        say(f"{name} ({size:,} of {height:,} rows): {subgroup.description}")


def _new_names(found: Any, taken: list[str]) -> list[str]:
    """Each has the number under which it was printed."""
    if found.saved_as == "segmentation":
        names = [f"segment_{each.cluster}" for each in found]
    else:
        names = [f"subgroup_{rank}" for rank in range(1, len(found) + 1)]
    while set(names) & set(taken):
        names = [f"new_{name}" for name in names]
    return names


def _write(frames: Iterator["pl.DataFrame"], output: Path, suffix: str) -> None:
    from standout.execution.files import replacing
    from standout.present.spreadsheet import for_csv

    with replacing(output) as draft, draft.open("wb") as file:
        if suffix == ".parquet":
            _write_parquet(frames, file)
            return
        for place, frame in enumerate(frames):
            for_csv(frame).write_csv(
                file, include_header=not place, separator="\t" if suffix == ".tsv" else ","
            )


def _write_parquet(frames: Iterator["pl.DataFrame"], file: IO[bytes]) -> None:
    """Batches wait on disk until all their types are known: a column may hold its first fraction late."""
    import polars as pl

    first, second = next(frames), next(frames, None)
    if second is None:
        # polars would report a full disk as a fault in the data.
        first.write_parquet(content := io.BytesIO())
        file.write(content.getbuffer())
        return
    with tempfile.TemporaryDirectory(prefix="standout-") as folder:
        paths: list[Path] = []
        for frame in chain([first, second], frames):
            paths.append(Path(folder, str(len(paths))))
            paths[-1].write_bytes(frame.write_ipc(None, compression="lz4").getbuffer())
        try:
            pl.concat(map(pl.scan_ipc, paths), how="diagonal_relaxed").sink_parquet(file)
        except pl.exceptions.PolarsError as error:
            raise OSError(str(error).partition("\n")[0]) from None
