"""Turn a file into bytes, and bytes into text."""

import bz2
import codecs
import gzip
import io
import lzma
import math
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from standout.errors import InputError, Message, Setting
from standout.table.addresses import without_password
from standout.table.names import listed
from standout.table.options import FileOptions

PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY|\x17rE)": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# Every office document is a zip that holds one of these.
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}
_NOT_DATA = re.compile(r"(^|/)([._~]|readme|licen[cs]e)|\.(pdf|md|names)$|/$", re.IGNORECASE)
# Tables look like noise to charset-normalizer, so it is asked to judge by validity, and not by looks.
_BY_VALIDITY: dict[str, Any] = {
    "steps": 1,
    "chunk_size": 1,
    "threshold": math.inf,
    "preemptive_behaviour": False,
}


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    with file_errors(path):
        return Path(path).expanduser().read_bytes()


@contextmanager
def file_errors(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        shown = without_password(os.fspath(path))
        advice = "" if shown == os.fspath(path) else " Give a database as a URL: postgresql://user@host/name."
        raise InputError(f"There is no file {shown!r}.{advice}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if cause := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {os.fspath(path)}: {cause}.") from None
        raise InputError(f"{os.fspath(path)} is cut short or damaged: {error}.") from None


def suffix(path: Path) -> str:
    """The suffix of what a file holds: ".csv" for sales.csv.gz."""
    return Path(path.stem.lower()).suffix if is_packed(path) else path.suffix.lower()


def is_packed(path: Path) -> bool:
    return path.suffix.lower() in PACKED_SUFFIXES


def unpacking(path: Path, stream: IO[bytes]) -> tuple[str, IO[bytes]]:
    """The suffix and content of a file, from inside it if it is compressed or a zip of one file."""
    start = stream.read(8)
    stream.seek(0)
    for mark, opener in _COMPRESSIONS.items():
        if re.match(mark, start):
            return suffix(path), opener(stream)
    if start.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(stream)
        if _OFFICE_MEMBERS.isdisjoint(archive.namelist()):
            names = [name for name in archive.namelist() if not _NOT_DATA.search(name)]
            if len(names) != 1:
                held = listed(names) or "no table"
                raise InputError(f"{path} is a zip of {held}. Unpack it, and name a file or the folder.")
            try:
                return suffix(Path(names[0])), archive.open(names[0])
            except RuntimeError as error:
                raise InputError(f"{path} is a zip that we cannot open: {error}. Unpack it first.") from None
        stream.seek(0)
    return suffix(path), stream


def unpacked(path: Path, content: bytes) -> tuple[str, bytes]:
    with file_errors(path):
        held, stream = unpacking(path, packed := io.BytesIO(content))
        return held, content if stream is packed else stream.read()


def to_utf_8(content: bytes, name: str, options: FileOptions, notes: list[str]) -> bytes:
    """New data may be in the encoding that was named for the earlier data, or be saved again as Unicode."""
    from charset_normalizer import from_bytes

    candidates = ["utf_8", "utf_16", options.earlier.get("encoding", "cp1252")]
    try:
        text = (
            content.decode(options.encoding)
            if options.encoding
            else from_bytes(content, cp_isolation=candidates, **_BY_VALIDITY).best()
        )
    except UnicodeError as error:
        raise InputError(f"{name} is not {options.encoding} text: {error}.") from None
    if text is None:
        problem = f"{name} is not UTF-8, UTF-16 or Windows-1252 text. Name its encoding with "
        raise InputError(problem, Setting("encoding", ...), ".")
    if (found := getattr(text, "encoding", None)) == "cp1252":
        guess = "Read the text as Windows-1252. If letters look wrong, give "
        notes.append(Message(guess, Setting("encoding", ...), "."))
    return (content if found == "utf_8" else str(text).encode()).removeprefix(codecs.BOM_UTF8)
