"""`standout apply`"""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from standout.cli.output import check_destination, print_csv, say, say_notes
from standout.cli.reading import ReadFlags
from standout.errors import InputError

if TYPE_CHECKING:
    import polars as pl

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
    import polars as pl

    from standout.loading import load
    from standout.patterns.mask import mask
    from standout.subgroups.findings import Findings

    suffix = output.suffix.lower() if output else ""
    if output:
        if suffix not in _SUFFIXES:
            raise InputError(f"--output writes .csv, .tsv or .parquet files, not {suffix}.")
        check_destination(output, saved, file)
    found = load(saved)
    if not isinstance(found, Findings):
        raise InputError(
            f"{saved} holds a result about baskets. Only subgroups and hot spots can be applied."
        )
    table = (reading or ReadFlags()).read(file, found.column_kinds(), found.reading)
    rows = table.to_polars() if suffix == ".parquet" else table.as_written()
    prefix = "subgroup_"
    while any(f"{prefix}{rank}" in rows.columns for rank in range(1, len(found) + 1)):
        prefix = "new_" + prefix
    members = [
        pl.Series(f"{prefix}{rank}", mask(each.conditions, table)) for rank, each in enumerate(found, 1)
    ]
    say_notes([*table.notes, *([] if found else ["The result has no subgroups, so no column was added."])])
    for member, subgroup in zip(members, found, strict=True):
        say(f"{member.name} ({member.sum():,} of {len(member):,} rows): {subgroup.description}")
    _write(rows.with_columns(members), output, suffix)


def _write(rows: "pl.DataFrame", output: Path | None, suffix: str) -> None:
    from standout.execution.files import replacing
    from standout.present.spreadsheet import for_csv

    if output is None:
        print_csv(rows)
        return
    with replacing(output) as draft, draft.open("wb") as file:
        if suffix == ".parquet":
            # polars would report a full disk as a fault in the data.
            rows.write_parquet(content := io.BytesIO())
            file.write(content.getbuffer())
        else:
            for_csv(rows).write_csv(file, separator="\t" if suffix == ".tsv" else ",")
