"""What the reader of a format hands back."""

from dataclasses import dataclass, field

import polars as pl


@dataclass
class Part:
    """What one file holds."""

    file: str
    frame: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    # The separator of a text file, "" for a workbook, and None where the format itself gives the types.
    separator: str | None = None
    declared: dict[str, list[str]] = field(default_factory=dict)
    # The header's own spelling of each name that differs from it.
    headings: dict[str, str] = field(default_factory=dict)
    # Text columns that came from the names of folders, and still need a type.
    folder_columns: list[str] = field(default_factory=list)
    # How many lines of totals and remarks were left out at the end.
    footer_rows: int = 0
