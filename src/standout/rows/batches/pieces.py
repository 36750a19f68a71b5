"""Read one piece of a table: some small files, a slice of a large one, or part of a frame."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from standout.table.formats.content import read_content
from standout.table.formats.files import add_folder_columns
from standout.table.formats.header import SAMPLE_ROWS
from standout.table.formats.parquet import read_parquet
from standout.table.formats.part import Part
from standout.table.formats.text import file_errors, read_bytes, suffix, unpacking
from standout.table.from_frames import lazy_errors
from standout.table.options import FileOptions
from standout.table.read import as_table
from standout.table.table import Table

if TYPE_CHECKING:
    from standout.table.databases.database import Database

TEXT_BYTES = 1 << 25

# Each item is a frame's rows, or those of some files, and fits in memory.
Piece = Callable[[], Iterator[Table | list[Part]]]


@dataclass(frozen=True)
class Span:
    """A file, or some rows of a Parquet file. The number of cells is a guess for other formats."""

    file: Path
    folders: Mapping[str, str | None]
    cells: int
    start: int | None = None
    rows: int = 0
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class RowRange:
    """The `height` rows from `start` on, of which any columns can be read alone, as often as needed."""

    start: int
    height: int
    read: Callable[[Sequence[str]], Iterator[Part]]


def span_columns(spans: Sequence[Span], names: Sequence[str]) -> Iterator[Part]:
    """Some columns of Parquet files."""
    for span in spans:
        # A column of folder names alone would have no rows.
        places = [place for place, name in enumerate(span.names) if name in names] or [0]
        start = span.start or 0
        part = read_parquet(str(span.file), span.file, slice(start, start + span.rows), places)
        add_folder_columns(part, {key: cell for key, cell in span.folders.items() if key in names})
        part.frame = part.frame.select(part.frame[name] for name in names if name in part.frame)
        yield part


def query_columns(query: pl.LazyFrame, names: Sequence[str]) -> Iterator[Part]:
    with lazy_errors("LazyFrame"):
        places = [place for place, name in enumerate(query.collect_schema()) if name in names]
        yield Part("The LazyFrame", query.select(pl.nth(places)).collect())


def database_parts(database: "Database") -> Iterator[Table | list[Part]]:
    for frame in database.frames(f"SELECT * FROM {database.from_clause}"):
        if database.dialect != "sqlite":
            yield _untyped(frame)
        else:  # Any cell there may be text, so batches agree only if all are.
            yield [database.part(frame.cast(dict.fromkeys([pl.Int64, pl.Float64, pl.Null], pl.String)))]


def _untyped(frame: Any) -> Table:
    """With its text as it is: a part on its own might be read otherwise than the next."""
    return as_table(frame, kinds={})


def frame_parts(frame: Any) -> Iterator[Table]:
    yield _untyped(frame)


def lazy_parts(query: pl.LazyFrame, rows: int) -> Iterator[Table]:
    with lazy_errors("LazyFrame"):
        yield as_table(pl.DataFrame(schema=query.collect_schema()))  # In case it has no rows.
        yield from map(_untyped, query.collect_batches(chunk_size=rows))


def file_parts(layout: FileOptions, spans: Sequence[Span]) -> Iterator[list[Part]]:
    parts: list[Part] = []
    for span in spans:
        for part in _parts(span, layout):
            add_folder_columns(part, span.folders)
            if parts and parts[-1].file == part.file:
                yield parts
                parts = []
            parts.append(part)
    yield parts


def _parts(span: Span, layout: FileOptions) -> Iterator[Part]:
    file = span.file
    if span.start is not None and layout.sheet is None:
        yield read_parquet(str(file), file, slice(span.start, span.start + span.rows))
    elif span.cells and suffix(file) in (".csv", ".tsv", ".tab", ".txt") and layout.sheet is None:
        yield from _text_parts(file, layout)
    else:
        yield read_content(file, read_bytes(file), layout).whole()


def _text_parts(file: Path, layout: FileOptions) -> Iterator[Part]:
    """Each chunk is read below the file's first lines, so that it finds the same header and separator."""
    chunks = _chunks(file)
    first, goes_on = next(chunks)
    if not goes_on or b"\0" in first[:4096]:  # UTF-16 cannot be cut at a byte.
        yield read_content(file, read_bytes(file) if goes_on else first, layout).whole()
        return

    def read(content: bytes, name: str, goes_on: bool) -> Part:
        part = read_content(Path(name), content, layout, goes_on).whole()
        part.file = str(file)
        return part

    lines = first.split(b"\n", 2 * SAMPLE_ROWS)
    head = first[: _last_break(first[: len(first) - len(lines[-1])])]
    yield read(first, str(file), True)
    known = read(head, str(file), True)
    for number, (chunk, goes_on) in enumerate(chunks, 2):
        part = read(head + chunk, f"{file} (its first lines and part {number})", goes_on)
        part.frame = part.frame.slice(known.frame.height)
        part.notes = [note for note in part.notes if note not in known.notes]
        yield part


def _chunks(file: Path) -> Iterator[tuple[bytes, bool]]:
    """Whole rows, and whether more follow. Some lines are held back, so that a footer stays together."""
    with file_errors(file), file.open("rb") as raw:
        stream = unpacking(file, raw)[1]
        chunk = stream.read(TEXT_BYTES)
        while more := stream.read(TEXT_BYTES):
            if end := _last_break(chunk[: len(chunk) - TEXT_BYTES // 64]):
                yield chunk[:end], True
            chunk = chunk[end:] + more
    yield chunk, False


def _last_break(content: bytes) -> int:
    """Where the last line ends that leaves no quote open. If none does, the quote is a stray inch mark."""
    end = len(content)
    quotes = content.count(b'"')
    while (before := content.rfind(b"\n", 0, end)) >= 0:
        quotes -= content.count(b'"', before, end)
        if quotes % 2 == 0:
            return before + 1
        end = before
    return content.rfind(b"\n") + 1
