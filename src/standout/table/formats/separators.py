"""Guess what separates the cells of a table, or the items of a basket."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

# In order of preference: commas are the likeliest to turn up inside cells.
MARKS = "\t;|,"
QUOTED = r'"[^"]*(?:""[^"]*)*"'
MOST_TITLES = 6
_QUOTED_CELL = re.compile(rf"(?<![^\s,;|\0]){QUOTED}")
_EVEN_SHARE = 0.9
_SAMPLE_LINES = 200


class Separator(NamedTuple):
    """The best mark, if any is used, and another that fits as well."""

    mark: str | None
    rival: str | None = None


def guess_separator(lines: Sequence[str], weak: str = " ", more: str = "") -> Separator:
    """The mark that gives all lines the same number of cells, or else the one whose cells recur most.

    The `weak` marks are common inside cells, so they count only where the usual ones are rare.
    Those in `more` count as usual ones.
    """
    text = _QUOTED_CELL.sub(lambda cell: re.sub(r"\W", "_", cell[0]), "\0".join(lines))
    lines = [line.strip(" \r\n") for line in text.split("\0") if line.strip()]
    usual = more.strip(MARKS + weak) + MARKS
    uses = {mark: sum(mark in line for line in lines) for mark in usual + weak}
    most = max(uses[mark] for mark in usual)
    # A mark on a few of the many lines that have another is part of a cell, or of a title.
    marks = [mark for mark in usual if uses[mark] > min(MOST_TITLES, most // 20)]
    marks += [mark for mark in weak if uses[mark] > 20 * most]
    if len(marks) < 2:
        return Separator(marks[0] if marks else None)

    def evenness(mark: str) -> float:
        widths = Counter(len(line.split(mark) if mark != " " else line.split()) for line in lines)
        return max((count for width, count in widths.items() if width > 1), default=0) / len(lines)

    def variety(mark: str) -> float:
        """The wrong mark leaves cells glued together, in many combinations."""
        cells = [cell.strip() for line in lines for cell in line.split(mark)]
        return len(set(cells)) / len(cells) if most else len(set(cells))

    # Of equally even marks, the first is taken.
    even = {mark: evenness(mark) for mark in marks}
    steadiest, rival = sorted(marks, key=even.__getitem__, reverse=True)[:2]
    if most and even[steadiest] >= _EVEN_SHARE:
        is_tied = even[steadiest] == even[rival] and lines[-1].count(steadiest) == lines[-1].count(rival)
        return Separator(steadiest, rival if is_tied and steadiest != "\t" else None)
    best, second = sorted(marks, key=variety)[:2]
    if not most or (1.5 * variety(best) <= variety(second) and (best in usual or most <= MOST_TITLES)):
        return Separator(best)
    return Separator(steadiest, rival)


def plain_lines(content: bytes) -> tuple[bytes, str | None]:
    """Text as its first writer meant it, and the separator that it declares.

    A `sep=` line becomes blank, so that lines keep their numbers.
    """
    # Old programs end a file with Ctrl-Z.
    content, declared = content.removesuffix(b"\x1a"), None
    if b"\r\r\n" in content or (b"\r" in content and content.find(b"\n", 0, -2) < 0):
        content = re.sub(b"\r+\n|\r", b"\n", content)
    if hint := re.match(rb'"?sep=([ -~\t])"?[,;\t]*(?=\r?\n)', content):
        content, declared = content[hint.end() :], hint[1].decode()
    return _without_line_quotes(content), declared


def _without_line_quotes(content: bytes) -> bytes:
    """A spreadsheet that took each line for one cell saves whole lines in quotes, or those that need them."""
    lines = re.split("[\r\n]", content[: 1 << 16].decode(errors="ignore"))
    lines = list(filter(None, lines[:-1] or lines))[:_SAMPLE_LINES]
    if not any(line.startswith('"') for line in lines):
        return content
    sample = "\n".join(lines).encode()
    if not (mark := guess_separator(_unwrapped(sample, MARKS).decode().split("\n"), "").mark):
        return content
    # The table's own separator after a quoted cell only means that the other cells are empty.
    filler = MARKS.replace(mark, "")
    inner = _unwrapped(sample, filler).decode().split("\n")
    # A column of quoted text has no mark in its header.
    if inner == lines or mark not in inner[0]:
        return content
    if guess_separator(lines, "").mark and len({len(row) for row in csv.reader(inner, delimiter=mark)}) > 1:
        return content
    return _unwrapped(content, filler)


def _unwrapped(content: bytes, filler: str) -> bytes:
    whole_line = rf"(?m)^({QUOTED})[{filler}]*(?=\r?$)".encode()
    return re.sub(whole_line, lambda line: line[1][1:-1].replace(b'""', b'"'), content)
