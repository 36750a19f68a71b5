"""Files that the page sends. They lie in a folder of this user's alone, until the explorer stops."""

import contextlib
import re
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request

from standout.errors import InputError
from standout.table.formats.text import file_errors, unpacking

UPLOAD_LIMIT = 1_000_000_000
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_LONGEST_NAME = 60  # Characters, of up to four bytes each.


class TooLargeError(InputError):
    pass


class Uploads:
    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._folder = tempfile.TemporaryDirectory(prefix="standout-", ignore_cleanup_errors=True)
        self._released: set[Path] = set()
        self._refusal = (
            f"An upload can hold up to {most_bytes / 1e6:,g} MB, packed or unpacked. "
            "For a larger file, run: standout explore FILE"
        )

    def limit(self) -> dict[str, Any]:
        """So that the page can state the limit, and refuse a file without sending it."""
        return {"bytes": self._most_bytes, "refusal": self._refusal}

    def place_for(self, name: str) -> Path:
        """A new path. The name that a file came with is kept for its suffix, and never as a path."""
        name = _NOT_IN_A_NAME.sub("_", name)[-_LONGEST_NAME:]
        return Path(tempfile.mkdtemp(dir=self._folder.name), name.strip(". ") or "upload")

    async def receive(self, request: Request, name: str) -> Path:
        """Save a request's body."""
        self._check(int(request.headers.get("content-length", 0)))
        path = self.place_for(name)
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
        return path

    def release(self, path: str | Path, needed: Collection[object]) -> None:
        """A file has been dealt with. From now on it stays only while it is among those `needed`."""
        self._released.add(Path(path))
        for each in [each for each in self._released.copy() if each not in needed]:
            self._released.discard(each)
            shutil.rmtree(each.parent, ignore_errors=True)

    def close(self) -> None:
        self._folder.cleanup()

    def _check(self, size: int) -> None:
        if size > self._most_bytes:
            raise TooLargeError(self._refusal)

    def _check_unpacked(self, path: Path) -> None:
        size = 0
        # The reader explains a damaged file.
        with contextlib.suppress(InputError), file_errors(path), path.open("rb") as file:
            content = unpacking(path, file)[1]
            while content is not file and size <= self._most_bytes and (chunk := content.read(1 << 24)):
                size += len(chunk)
        self._check(size)
