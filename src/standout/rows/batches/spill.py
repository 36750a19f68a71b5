"""Arrays that wait on disk until a step needs them."""

import mmap
import tempfile
import threading
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from standout.errors import InputError


class _File:
    """It has no name, so it goes when its last user does, even if the process is killed."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile(prefix="standout-")  # noqa: SIM115
        self.lock = threading.Lock()
        weakref.finalize(self, self.file.close)

    def append(self, array: NDArray[Any]) -> int:
        with self.lock:
            place = -(-self.file.tell() // 8) * 8
            self.file.seek(place)
            self.file.write(np.ascontiguousarray(array).data)
            self.file.flush()
        return place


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
        size = lead + length * dtype.itemsize
        with self._file.lock:
            mapped = mmap.mmap(self._file.file.fileno(), size, access=mmap.ACCESS_WRITE, offset=place - lead)
        return np.frombuffer(mapped, dtype, length, lead)

    def close(self) -> None:
        """Close the file of the whole call. Arrays that are mapped stay valid."""
        with self._file.lock:
            self._file.file.close()

    def __getstate__(self) -> tuple[str, dict[object, NDArray[Any]]]:
        return self._call, {key: self[key] for key in self._places}

    def __setstate__(self, state: tuple[str, dict[object, NDArray[Any]]]) -> None:
        Spill.__init__(self, state[0])
        for key, array in state[1].items():
            self[key] = array
