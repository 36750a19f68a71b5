"""Split a large, clean text file a few columns at a time.

As text, a cell takes 16 bytes or more. If each group is typed before the next is split, the text of all
cells is never in memory at once.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from standout.errors import InputError

LARGE_BYTES = 1 << 24
_BLOCK_BYTES = 1 << 20
_GROUPS = 8
# Each pass pays for every column, and in a very wide file more passes save no memory.
_WIDE, _GROUPS_IF_WIDE = 2000, 5


@dataclass(frozen=True)
class ColumnGroups:
    """The first `height` rows below so many lines of `content`, each with `width` cells."""

    file: str
    content: bytes
    lines_above: int
    separator: str
    width: int
    height: int

    def split(self, places: range, height: int | None = None) -> pl.DataFrame:
        try:
            frame = pl.read_csv(
                self.content,
                has_header=False,
                separator=self.separator,
                schema=dict.fromkeys(map(str, range(self.width)), pl.String),
                skip_lines=self.lines_above,
                columns=list(places),
                n_rows=height,
            )
        except pl.exceptions.PolarsError as error:
            raise InputError(f"{self.file} has a quote out of place: {str(error).splitlines()[0]}.") from None
        return frame.head(self.height) if frame.height > self.height else frame

    def columns(self, names: list[str]) -> Iterator[pl.Series]:
        step = math.ceil(self.width / (_GROUPS if self.width < _WIDE else _GROUPS_IF_WIDE))
        for first in range(0, self.width, step):
            group = self.split(range(first, min(first + step, self.width))).get_columns()[::-1]
            for name in names[first : first + step]:
                yield group.pop().alias(name)


def even_height(body: memoryview, separator: str, width: int) -> int | None:
    """The number of rows, if each has `width` cells and quotes stand only around whole cells."""
    codes, mark = np.frombuffer(body, np.uint8), ord(separator)
    quote, line_end = b'"\n'
    ends = quotes = 0
    for start in range(0, len(codes), _BLOCK_BYTES):
        block = codes[start : start + _BLOCK_BYTES]
        places = np.flatnonzero((block == mark) | (block == line_end))
        own = np.flatnonzero(block == quote)
        if quotes % 2 or len(own):
            places = places[(np.searchsorted(own, places) + quotes) % 2 == 0]
            before, after = own[quotes % 2 :: 2] + start - 1, own[1 - quotes % 2 :: 2] + start + 1
            beside = np.concatenate([codes[before[before >= 0]], codes[after[after < len(codes)]]])
            if not np.isin(beside, [mark, quote, line_end, ord("\r")]).all():
                return None
        # Every `width`th cell, and no other, ends its line.
        if not np.array_equal(
            np.flatnonzero(block[places] == line_end), np.arange((-ends - 1) % width, len(places), width)
        ):
            return None
        ends, quotes = ends + len(places), quotes + len(own)
    return None if quotes % 2 or (ends + 1) % width else (ends + 1) // width
