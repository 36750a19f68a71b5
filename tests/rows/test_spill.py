import mmap
import pickle
from pathlib import Path

import numpy as np
import pytest

from standout.rows.batches.spill import Spill


def test_a_map_that_resets_the_file_position_loses_nothing(monkeypatch):
    """As on Windows."""
    spill, mapped = Spill("windows"), mmap.mmap

    def resetting(*arguments, **keywords):
        spill._file.file.seek(0)
        return mapped(*arguments, **keywords)

    monkeypatch.setattr(mmap, "mmap", resetting)
    for number in range(3):
        spill[number] = np.full(5, number)
        assert [spill[each][0] for each in range(number + 1)] == list(range(number + 1))


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="lists open files as Linux does")
def test_moving_many_batches_holds_one_map():
    spills = [Spill("moving") for _ in range(30)]
    for number, spill in enumerate(spills):
        for column in range(20):
            spill[column] = np.arange(column) + number
    before, buffers = len(list(Path("/proc/self/fd").iterdir())), []
    content = pickle.dumps(spills, protocol=5, buffer_callback=buffers.append)
    assert len(list(Path("/proc/self/fd").iterdir())) <= before + 1
    assert pickle.loads(content, buffers=buffers)[7][3].tolist() == [7, 8, 9]
