"""Write a file so that a failure leaves the old one as it was."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

from standout.errors import InputError


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` once the block has succeeded."""
    given = Path(path).expanduser()
    try:
        if given.exists() and not given.is_file():
            yield given  # A pipe or device cannot be replaced, only written to.
            return
        final = given.resolve()
        draft = final.with_name(f".{uuid.uuid4().hex}{final.suffix}")
        try:
            yield draft
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {given}: {error.strerror or error}.") from error
