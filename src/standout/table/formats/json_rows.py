"""Read JSON lines, or a JSON list of records."""

import json
import re
from typing import Any

import polars as pl

from standout.errors import InputError
from standout.table.formats.part import Part
from standout.table.names import distinct_names

# Comments and Markdown's fences. No line of JSON starts so.
_REMARK = re.compile(rb"(?m)^[ \t]*(?:```|#|//).*")


def read_json(file: str, content: bytes) -> Part:
    """A record inside a record gives columns such as `address.city`."""
    try:
        frame = pl.read_ndjson(_REMARK.sub(b"", content), infer_schema_length=None)
    except pl.exceptions.PolarsError:
        frame = pl.DataFrame()
    if frame.height < 2:
        frame = _from_records(file, json_values(file, content))
    columns = [flat for cells in frame for flat in _flattened(cells)]
    names, notes = distinct_names([cells.name for cells in columns])
    # If every value is in quotes, these say nothing, and the text is typed like a workbook's.
    separator = "" if {cells.dtype for cells in columns} == {pl.String} else None
    return Part(file, pl.DataFrame(dict(zip(names, columns, strict=True))), notes, separator)


def json_values(file: str, content: bytes) -> list[Any]:
    """The values on the lines, or those of the one list that the file holds."""
    content = _REMARK.sub(b"", content)
    try:
        try:
            whole = json.loads(content)
        except json.JSONDecodeError as error:
            if not error.doc[: error.pos].rstrip().endswith(("}", "]")):
                raise
            return [json.loads(line) for line in content.splitlines() if line.strip()]
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is cut short or not valid JSON: {error}.") from None
    return whole if isinstance(whole, list) else [whole]


def _from_records(file: str, records: list[Any]) -> pl.DataFrame:
    # One record that holds others is a wrapper, or a table by columns.
    if not all(isinstance(record, dict) for record in records) or (
        len(records) == 1 and any(isinstance(each, dict | list) for each in records[0].values())
    ):
        raise InputError(f"{file} is JSON, but not a list of records with one for each row.")
    names = dict.fromkeys(name for record in records for name in record)
    return pl.DataFrame([_series(name, [record.get(name) for record in records]) for name in names])


def _series(name: str, cells: list[Any]) -> pl.Series:
    """Values of several types become text, which is then typed as a file's would be."""
    types = set(map(type, cells)) - {type(None)}
    try:
        if len(types) < 2 or types == {int, float}:
            return pl.DataFrame([[cell] for cell in cells], [name], orient="row", infer_schema_length=None)[
                name
            ]
    except (pl.exceptions.PolarsError, TypeError, OverflowError):
        pass
    texts = [cell if cell is None or isinstance(cell, str) else json.dumps(cell) for cell in cells]
    return pl.Series(name, texts, pl.String)


def _flattened(cells: pl.Series) -> list[pl.Series]:
    if cells.dtype != pl.Struct:
        return [cells]
    return [
        flat for each in cells.struct.unnest() for flat in _flattened(each.alias(f"{cells.name}.{each.name}"))
    ]
