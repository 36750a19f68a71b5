"""Read a file, a folder or a pattern of files into one table."""

import glob
import io
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from standout.errors import InputError
from standout.table.forks import require_polars
from standout.table.formats.part import Part
from standout.table.formats.text import decode, read_bytes
from standout.table.names import listed

STRUCTURED_SUFFIXES = {".parquet", ".pq", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".arff"}
_SUFFIXES = {".csv", ".tsv", ".tab", *STRUCTURED_SUFFIXES}
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARFF_START = re.compile(r"(?:\s*%.*\n)*\s*@relation\s", re.IGNORECASE)


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def find_files(source: str | os.PathLike[str]) -> list[Path]:
    """The file itself, or the tables in a folder and below it, or the files that match a pattern."""
    path = Path(source).expanduser()
    if not os.fspath(source) or "\0" in str(path) or "\n" in str(path):
        raise InputError(f"{os.fspath(source)[:60]!r} is not the name of a file.")
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        # Editors' lock files and writers' bookkeeping start with these.
        inside = [
            file
            for file in path.rglob("*")
            if not re.search(r"(^|/)[._~]", file.relative_to(path).as_posix())
        ]
        inside = [file for file in inside if file.is_file()]
        files = [file for file in inside if suffix(file) in _SUFFIXES]
        files = files or [file for file in inside if suffix(file) == ".txt"]
        if not files:
            raise InputError(f"The folder {path} holds no CSV, TSV, Parquet, xlsx or ARFF file.")
    elif re.search(r"[*?[]", str(path)) and not os.path.lexists(path):
        matches = map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
        if not (files := [file for file in matches if file.is_file()]):
            raise InputError(f"No file matches {str(path)!r}.")
    else:
        return [path]
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file)))


def read_files(
    source: str | os.PathLike[str], sheet: str | int | None, separator: str | None, encoding: str | None
) -> Part:
    require_polars("read files")
    files = find_files(source)
    parts = [read_content(file, read_bytes(file), sheet, separator, encoding) for file in files]
    if files == [Path(source).expanduser()]:
        return parts[0]
    for file, part in zip(files, parts, strict=True):
        add_folder_columns(part, folder_cells(file, source))
    return joined(os.fspath(source), parts)


def folder_cells(file: Path, source: str | os.PathLike[str]) -> dict[str, str | None]:
    """Folders named like year=2024 hold a column that the files in them leave out."""
    folders = [name.partition("=") for name in file.parent.parts if name not in Path(source).parts]
    return {
        key: None if cell == "__HIVE_DEFAULT_PARTITION__" else unquote(cell)
        for key, sign, cell in folders
        if sign and key
    }


def add_folder_columns(part: Part, cells: Mapping[str, str | None]) -> None:
    part.folder_columns = [key for key in cells if key not in part.frame]
    for key in part.folder_columns:
        part.frame = part.frame.with_columns(pl.lit(cells[key], pl.String).alias(key))


def read_content(
    path: Path,
    content: bytes,
    sheet: str | int | None,
    separator: str | None,
    encoding: str | None,
    goes_on: bool = False,
) -> Part:
    """The content tells the format, since an "xls" export is often text."""
    file = str(path)
    if not content:
        raise InputError(f"{file} is empty.")
    if content.startswith(_WORKBOOK_MARKS):
        from standout.table.formats.workbook import read_workbook

        return read_workbook(file, content, sheet)
    if sheet is not None:
        raise InputError(f"{file} is not a workbook, so it has no sheet {sheet!r}.")
    if suffix(path) in (".parquet", ".pq") or content[:4] == content[-4:] == b"PAR1":
        with parquet_errors(file):
            return parquet_part(file, pl.read_parquet(io.BytesIO(content)), io.BytesIO(content))
    text = decode(content, file, encoding)
    if suffix(path) == ".arff" or _ARFF_START.match(text[:4096]):
        from standout.table.formats.arff import read_arff

        return read_arff(file, text)
    if re.match(r'\s*(<(\?xml|!doctype|html|table)|\[?\s*\{\s*"|%PDF)', text[:100], re.IGNORECASE):
        raise InputError(f"{file} is not a CSV, TSV, Parquet, xlsx or ARFF file.")
    from standout.table.formats.delimited import read_delimited

    part = read_delimited(file, text, separator, goes_on)
    if encoding is None and len(text) == len(content) and not text.isascii():
        part.notes.insert(0, "Read the text as Windows-1252. If letters look wrong, give encoding=.")
    return part


@contextmanager
def parquet_errors(file: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{file} is cut short or not a Parquet file: {str(error).splitlines()[0]}") from None


def parquet_part(file: str, frame: pl.DataFrame, content: io.BytesIO | Path) -> Part:
    part = Part(file, frame)
    index = part.frame.get_column("__index_level_0__", default=None)
    if index is not None and index.dtype.is_integer():
        part.frame = part.frame.drop(index.name)
        part.notes.append("Left out the row numbers that pandas saved.")
    if ordered := _ordered_by_pandas(content):
        part.notes.append(
            f"The order of the levels of {listed(ordered)} cannot be read. Give it with types=."
        )
    return part


def _ordered_by_pandas(content: io.BytesIO | Path) -> list[str]:
    """pandas keeps the order in the file's dictionaries, which polars does not hand out."""
    try:
        columns = json.loads(pl.read_parquet_metadata(content)["pandas"])["columns"]
        return [str(column["name"]) for column in columns if (column["metadata"] or {}).get("ordered")]
    except (KeyError, TypeError, ValueError):
        return []


def joined(source: str, parts: list[Part]) -> Part:
    first = parts[0]
    whole = Part(source, first.frame, [], first.separator, {}, first.headings, first.folder_columns)
    examples: dict[str, Part] = {}
    files_by_note: dict[str, list[str]] = {}
    for part in parts:
        _check_alike(first, part, examples)
        for note in part.notes:
            files_by_note.setdefault(note, []).append(Path(part.file).name)
        for name, levels in part.declared.items():
            whole.declared[name] = list(dict.fromkeys([*whole.declared.get(name, ()), *levels]))
    whole.notes = [f"In {listed(files)}: {note}" for note, files in files_by_note.items()]
    whole.declared = {
        n: levels for n, levels in whole.declared.items() if all(n in p.declared for p in parts)
    }
    frames = [part.frame.select([part.frame[name] for name in first.frame.columns]) for part in parts]
    for name, example in examples.items():
        dtype = example.frame.schema[name]
        for place, frame in enumerate(frames):
            if frame.schema[name] != dtype and not frame[name].count():
                frames[place] = frame.with_columns(pl.lit(None, dtype).alias(name))
    try:
        whole.frame = pl.concat(frames, how="vertical_relaxed", rechunk=True)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"The files of {source} cannot be joined: {str(error).splitlines()[0]}") from None
    return whole


def _check_alike(first: Part, part: Part, examples: dict[str, Part]) -> None:
    """`examples` gathers, for each column, the first file in which it has a value."""
    if (part.separator is None) != (first.separator is None):
        raise InputError(f"{part.file} and {first.file} are in different formats. Read one format at a time.")
    for one, other in ((part, first), (first, part)):
        names = set(one.frame.columns)
        if lacking := [name for name in other.frame.columns if name not in names]:
            raise InputError(f"{one.file} lacks {listed(lacking)}, which {other.file} has.")
    for cells in part.frame.iter_columns():
        if cells.null_count() < len(cells):
            example = examples.setdefault(cells.name, part)
            expected = example.frame.get_column(cells.name).dtype
            if _family(cells.dtype) != _family(expected):
                raise InputError(
                    f"Column {cells.name!r} is {cells.dtype} in {part.file}, "
                    f"but {expected} in {example.file}."
                )


def _family(dtype: pl.DataType) -> object:
    if isinstance(dtype, pl.Datetime):
        return "datetime", dtype.time_zone
    return "number" if dtype.is_numeric() else pl.String if dtype == pl.Categorical else dtype
