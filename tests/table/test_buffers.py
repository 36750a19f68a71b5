"""Seeded fuzzing of the kernels that read Arrow's and NumPy's memory in place, against plain Python."""

import ctypes
import mmap
import os
import sys
from itertools import pairwise

import numba  # noqa: F401  The fast way is taken only once numba is loaded.
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from standout.table.frames.arrow_text import few_levels_column
from standout.table.read import as_table

CASES = int(os.environ.get("STANDOUT_FUZZ_CASES", "300"))


def random_cells(random, longest=32):
    """Near twins of every length in bytes, which differ in one place or only by trailing NULs."""
    words = {""}
    for _ in range(random.integers(1, 12)):
        word = "".join(random.choice(["a", "b", " ", "é", "語", "🙂"], random.integers(0, 34)))
        word = word.encode()[: random.integers(0, longest + 1)].decode(errors="ignore")
        at = random.integers(0, len(word) + 1)
        words |= {word, word[:at], word[:at] + "\0" + word[at + 1 :], word[:at] + "c" + word[at + 1 :]}
    words = sorted(word for word in words if len(word.encode()) <= longest) + [None] * random.integers(0, 3)
    return [words[at] for at in random.integers(0, len(words), random.integers(0, 150))]


def cells_of(column):
    assert list(column.levels) == sorted(set(column.levels))
    return [None if code < 0 else column.levels[code] for code in column.values.tolist()]


def in_chunks(random, cells, kind):
    """Slices of longer arrays, so that offsets and validity bits start anywhere. Some are empty."""
    ends = [0, *sorted(random.integers(0, len(cells) + 1, random.integers(0, 5)).tolist()), len(cells)]
    chunks = []
    for start, stop in pairwise(ends):
        before, after = ([*random_cells(random, 60), None][: random.integers(0, 20)] for _ in range(2))
        chunks.append(pa.array(before + cells[start:stop] + after, kind).slice(len(before), stop - start))
    return pa.chunked_array(chunks, kind)


@pytest.mark.parametrize("kind", [pa.large_string(), pa.string_view()])
def test_any_chunks_of_text_give_their_cells(kind):
    for seed in range(CASES):
        random = np.random.default_rng(seed)
        cells = random_cells(random, 32 if seed % 4 else 40)
        strings = in_chunks(random, cells, kind)
        is_short = all(len(cell.encode()) <= 32 for cell in cells if cell)
        for holder in (strings, pl.Series(strings)):
            column = few_levels_column("x", holder)
            assert (column is not None) == is_short, seed
            assert column is None or cells_of(column) == cells, seed


@pytest.mark.skipif(sys.platform == "win32", reason="It needs mprotect.")
def test_no_byte_outside_the_text_is_read():
    """The text touches a page that may not be read, so one byte too many would end the process."""
    page = mmap.PAGESIZE
    memory = mmap.mmap(-1, 4 * page)
    start = np.frombuffer(memory, np.uint8).ctypes.data
    for guard in (start, start + 3 * page):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard), ctypes.c_size_t(page), 0) == 0
    for seed in range(CASES):
        cells = random_cells(np.random.default_rng(seed))
        for kind in (pa.large_string(), pa.string_view()):
            *others, text = pa.array(cells, kind).buffers()
            if len(others) < 2 or text is None:
                continue
            at = page if seed % 2 else 3 * page - text.size
            memory[at : at + text.size] = text.to_pybytes()
            moved = pa.foreign_buffer(start + at, text.size, memory)
            strings = pa.chunked_array([pa.Array.from_buffers(kind, len(cells), [*others, moved])])
            assert cells_of(few_levels_column("x", strings)) == cells, seed


def test_objects_at_any_stride_give_their_cells():
    for seed in range(CASES):
        random = np.random.default_rng(seed)
        cells = ["x" + cell if cell else cell for cell in random_cells(random)] * 3 + ["y"]
        if seed % 3:
            cells = [cell and sys.intern(cell) for cell in cells]
        step = int(random.choice([1, 2, -1, -3]))
        frame = pd.DataFrame(np.array([cells, cells], object).T.copy(), columns=["a", "b"], dtype=object)
        assert cells_of(as_table(frame[::step], kinds={}).column("b")) == cells[::step], seed
