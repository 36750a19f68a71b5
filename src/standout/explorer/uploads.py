"""Files that the page sends. They lie in a folder of this user's alone, until the explorer stops."""

import contextlib
import gzip
import re
import shutil
import tempfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request

from standout.errors import InputError

UPLOAD_LIMIT = 1_000_000_000
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_LONGEST_NAME = 60  # Characters, of up to four bytes each.


class TooLargeError(InputError):
    pass


class Uploads:
    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._folder = tempfile.TemporaryDirectory(prefix="standout-", ignore_cleanup_errors=True)
        self._received: set[Path] = set()
        self._refusal = (
            f"An upload can hold up to {most_bytes / 1e6:,g} MB, packed or unpacked. "
            "For a larger file, run: standout explore FILE"
        )

    def limit(self) -> dict[str, Any]:
        """So that the page can state the limit, and refuse a file without sending it."""
        return {"bytes": self._most_bytes, "refusal": self._refusal}

    async def receive(self, request: Request) -> Path:
        """Save a request's body. The name that it came with is kept for its suffix, and never as a path."""
        self._check(int(request.headers.get("content-length", 0)))
        name = _NOT_IN_A_NAME.sub("_", request.query_params.get("name", ""))[-_LONGEST_NAME:]
        path = Path(tempfile.mkdtemp(dir=self._folder.name), name.strip(". ") or "upload")
        try:
            with path.open("wb") as file:
                async for chunk in request.stream():
                    self._check(file.tell() + len(chunk))
                    file.write(chunk)
            await run_in_threadpool(self._check_unpacked, path)
        except (InputError, OSError, ClientDisconnect) as error:
            shutil.rmtree(path.parent)
            if isinstance(error, InputError):
                raise
            raise InputError(f"The upload was not saved: {str(error) or 'it was cut short'}.") from None
        self._received.add(path)
        return path

    def keep_only(self, needed: Collection[object]) -> None:
        for path in [path for path in self._received if path not in needed]:
            self._received.remove(path)
            shutil.rmtree(path.parent, ignore_errors=True)

    def close(self) -> None:
        self._folder.cleanup()

    def _check(self, size: int) -> None:
        if size > self._most_bytes:
            raise TooLargeError(self._refusal)

    def _check_unpacked(self, path: Path) -> None:
        # A file that is not gzipped passes, and the reader explains a damaged one.
        with contextlib.suppress(gzip.BadGzipFile, EOFError, zlib.error), gzip.open(path) as file:
            self._check(file.seek(self._most_bytes + 1))
