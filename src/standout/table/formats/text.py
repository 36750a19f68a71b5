"""Turn a file into bytes or text."""

import gzip
import math
import os
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from standout.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
GZIP_MARK = b"\x1f\x8b"


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """A file's content, unpacked if it is gzipped."""
    with file_errors(path):
        content = Path(path).expanduser().read_bytes()
        return gzip.decompress(content) if content.startswith(GZIP_MARK) else content


@contextmanager
def file_errors(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"There is no file {os.fspath(path)!r}.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{os.fspath(path)} is cut short or damaged: {error}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {os.fspath(path)}: {error.strerror}.") from None


def decode(content: bytes, name: str, encoding: str | None = None) -> str:
    """Text without a byte-order mark. Unless told, it is UTF-8, UTF-16 or Windows-1252."""
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except LookupError:
            raise InputError(f"There is no encoding {encoding!r}. Try 'utf-8' or 'cp1252'.") from None
        except UnicodeError as error:
            raise InputError(f"{name} is not {encoding} text: {error}.") from None
    from charset_normalizer import from_bytes

    # Tables of signs and digits look like noise to the library, which would then reject them, or take
    # valid UTF-8 for Windows-1252. So no candidate is dropped for its looks, and UTF-8 comes first.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None:
        raise InputError(
            f"{name} is not UTF-8, UTF-16 or Windows-1252 text. Name its encoding with encoding=."
        )
    return str(match).removeprefix("\ufeff")


def read_text(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    """The text of a file, which may be gzipped, with each accent joined to its letter."""
    return unicodedata.normalize("NFC", decode(read_bytes(path), os.fspath(path), encoding))
