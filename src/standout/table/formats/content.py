"""Tell a file's format from its content, since an "xls" export is often text, and pick its reader."""

import re
from pathlib import Path

from standout.errors import InputError, Setting
from standout.table.formats.grid import Sheet
from standout.table.formats.part import Part
from standout.table.formats.text import to_utf_8, unpacked
from standout.table.options import FileOptions

_BY_SUFFIX = {".parquet": "parquet", ".pq": "parquet", ".arff": "arff", ".por": "por", ".dta": "dta"}
SUFFIXES = {*_BY_SUFFIX, ".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
SUFFIXES |= {".jsonl", ".ndjson", ".feather", ".arrow", ".sas7bdat", ".xpt", ".sav", ".zsav"}
# How the files of each format start.
_BINARY = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "arrow": rb"ARROW1",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0",
    "sav": rb"\$FL[23]@",
    "por": rb"(?s).{40}ASCII SPSS PORT FILE",
}
_TEXT = {
    "arff": rb"(?i)(?:\s*%.*\n)*\s*@relation\s",
    "json lists": rb"""(?:\s*(?:```|#|//).*\n)*\s*\[\s*\[\s*["'\d\]]""",
    "json": rb'(?:\s*(?:```|#|//).*\n)*\s*\[?\s*\{\s*"[^"]*"\s*:',
}
_FOREIGN = {
    "a SQLite database": rb"SQLite format 3\0",
    "a DuckDB database": rb"(?s).{8}DUCK.\0",
    "an Access database": rb"\0\x01\0\0Standard ",
    "an R data file": rb"RD[XA]\d\n|X\n\0\0\0",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "a NumPy file": rb"\x93NUMPY",
    "an HDF5 file": rb"\x89HDF",
    "a MATLAB file": rb"MATLAB \d\.\d MAT",
    "an Avro file": rb"Obj\x01",
    "an ORC file": rb"ORC[\0-\x08\n\x0b]\W",
    "a PDF document": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a",
    "a web page or XML": rb"(?i)\s*<(\?xml|!doctype|html|table)",
    "a tar archive": rb"(?s).{257}ustar(\0| {2}\0)",
    "a 7z, RAR or Zstandard archive": rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
    "a binary file": rb"(?s).*?(?:[\1-\6]\0\0\0|\0\0\0[\1-\6])",
}
_HEAD = 1 << 12


def identified(path: Path, content: bytes, options: FileOptions, notes: list[str]) -> tuple[str, bytes]:
    """A file's format and unpacked content, which for "text", "arff" and "json" is UTF-8."""
    held, content = unpacked(path, content)
    if not content:
        raise InputError(f"{path} is empty.")
    form = _starting(content, _BINARY) or _BY_SUFFIX.get(held)
    if options.sheet is not None and form != "workbook":
        raise InputError(f"{path} is not a workbook, so it has no sheet {options.sheet!r}.")
    if form not in (None, "arff"):
        return form, content
    _refuse_foreign(path, content)
    content = to_utf_8(content, str(path), options, notes)
    _refuse_foreign(path, content)
    # Fixed-width exports fill up their cells with NULs. Between all letters, they are part of an encoding.
    if re.search(rb"(?:[^\0]\0{1,3}){4}|[\0-\6]{3}[\1-\6]", content[:_HEAD]):
        problem = f"{path} is not a table of text. If it is, name its encoding with "
        raise InputError(problem, Setting("encoding", ...), ".")
    return form or _starting(content, _TEXT) or "text", content.replace(b"\0", b"")


def _refuse_foreign(path: Path, content: bytes) -> None:
    if foreign := _starting(content, _FOREIGN):
        raise InputError(f"{path} is {foreign}, not a table that we can read. Save it as CSV or Parquet.")


def _starting(content: bytes, starts: dict[str, bytes]) -> str | None:
    return next((name for name, start in starts.items() if re.match(start, content[:_HEAD])), None)


def read_content(path: Path, content: bytes, options: FileOptions, goes_on: bool = False) -> Part | Sheet:
    notes: list[str] = []
    form, content = identified(path, content, options, notes)
    part = read_form(str(path), form, content, options, goes_on)
    part.notes[:0] = notes
    return part


def read_form(
    file: str, form: str, content: bytes, options: FileOptions, goes_on: bool = False
) -> Part | Sheet:
    """Each format's library is imported only for a file of that format."""
    match form:
        case "text":
            from standout.table.formats.delimited import read_delimited

            return read_delimited(file, content, options, goes_on)
        case "workbook":
            from standout.table.formats.workbook import read_workbook

            return read_workbook(file, content, options)
        case "parquet" | "arrow":
            from standout.table.formats.parquet import read_arrow, read_parquet

            return read_parquet(file, content) if form == "parquet" else read_arrow(file, content)
        case "arff":
            from standout.table.formats.arff import read_arff

            return read_arff(file, content)
        case "json" | "json lists":
            from standout.table.formats.json_rows import read_json

            return read_json(file, content)
    from standout.table.formats.statistical import read_statistical

    return read_statistical(file, content, form, options.encoding)
