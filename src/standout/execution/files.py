"""Write a file so that a failure leaves the old one as it was."""

import contextlib
import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

from standout.errors import InputError

# These come of the path that the user gave. Any other, such as a full disk, is the machine's failure.
_BAD_PATH = {
    getattr(errno, name)
    for name in ("ENOENT", "ENOTDIR", "EISDIR", "EACCES", "EPERM", "EROFS", "ENAMETOOLONG", "ELOOP", "EINVAL")
}


class WriteError(InputError, OSError):
    """The machine failed to write a file. A caller can catch it as either of its bases."""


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
    except BrokenPipeError:
        raise
    except OSError as error:
        failure = InputError if error.errno in _BAD_PATH else WriteError
        raise failure(f"Cannot write {given}: {error.strerror or error}.") from error
