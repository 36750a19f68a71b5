"""Arrays that wait on disk until a step needs them."""

import mmap
import tempfile
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError


class _File:
    """It has no name, so it goes when its last user does, even if the process is killed."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile(prefix="standout-")  # noqa: SIM115
        self.lock = threading.Lock()
        self._end = 0  # The file's own position will not do: on Windows, mapping it resets that.
        self._whole: Callable[[], mmap.mmap | None] = lambda: None
        weakref.finalize(self, self.file.close)

    def append(self, array: NDArray[Any]) -> int:
        with self.lock:
            place = -(-self._end // 8) * 8
            self.file.seek(place)
            self.file.write(np.ascontiguousarray(array).data)
            self.file.flush()
            self._end = place + array.nbytes
        return place

    def mapped(self, start: int, size: int) -> mmap.mmap:
        with self.lock:
            return mmap.mmap(self.file.fileno(), size, access=mmap.ACCESS_WRITE, offset=start)

    def whole(self) -> mmap.mmap | bytes:
        """One map for any number of arrays, as each map counts as an open file."""
        mapped, size = self._whole(), self._end
        if size and (mapped is None or len(mapped) < size):
            self._whole = weakref.ref(mapped := self.mapped(0, size))
        return b"" if mapped is None else mapped


# A process has one file for each call, since thousands of batches could not each keep one open.
_FILES: weakref.WeakValueDictionary[str, _File] = weakref.WeakValueDictionary()


class Spill:
    """Flat arrays by key, mapped while in use. A pickle holds their contents, so it can travel."""

    def __init__(self, call: str) -> None:
        self._call = call
        self._file = _FILES.setdefault(call, _File())
        self._places: dict[object, tuple[int, np.dtype[Any], int]] = {}

    def __setitem__(self, key: object, array: NDArray[Any]) -> None:
        try:
            self._places[key] = self._file.append(array), array.dtype, len(array)
        except OSError as error:
            raise InputError(
                f"Cannot keep the columns in {tempfile.gettempdir()}: {error.strerror}. "
                "Point TMPDIR to a disk with more room."
            ) from None

    def __getitem__(self, key: object) -> NDArray[Any]:
        place, dtype, length = self._places[key]
        if not length:
            return np.zeros(0, dtype)
        lead = place % mmap.ALLOCATIONGRANULARITY
        mapped = self._file.mapped(place - lead, lead + length * dtype.itemsize)
        return np.frombuffer(mapped, dtype, length, lead)

    def close(self) -> None:
        """Close the file of the whole call. Arrays that are mapped stay valid."""
        with self._file.lock:
            self._file.file.close()

    def __getstate__(self) -> tuple[str, dict[object, NDArray[Any]]]:
        whole, places = self._file.whole(), self._places.items()
        return self._call, {
            key: np.frombuffer(whole, dtype, length, place if length else 0)
            for key, (place, dtype, length) in places
        }

    def __setstate__(self, state: tuple[str, dict[object, NDArray[Any]]]) -> None:
        Spill.__init__(self, state[0])
        for key, array in state[1].items():
            self[key] = array
