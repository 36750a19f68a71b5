"""What an xlsx file says about a sheet, and fastexcel does not hand out. Other workbooks say nothing."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from typing import Self
from xml.etree import ElementTree

_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, StopIteration, ElementTree.ParseError)
_NEW_ERROR = re.compile(rb'(t="e"[^>]*>(?:<f[^<]*(?:</f>)?)?<v>)#(?!N/A<)[^<]*')


@dataclass(frozen=True)
class SheetExtras:
    # The column, the first row and the last row of each cell that spans several rows, from 0.
    merged: list[tuple[int, int, int]] = field(default_factory=list)
    hidden_rows: int = 0

    @classmethod
    def read(cls, content: bytes, sheet: str) -> Self:
        try:
            xml = _sheet_xml(zipfile.ZipFile(io.BytesIO(content)), sheet)
        except _DAMAGE:
            return cls()
        spans = re.findall(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"', xml)
        # A cell that is also merged across columns is a title or a remark.
        merged = [(_place(a), int(top) - 1, int(end) - 1) for a, top, b, end in spans if a == b]
        return cls(merged, len(re.findall(rb'row [^>]*\bhidden="(?:1|true)"', xml)))


def with_old_errors(content: bytes) -> bytes | None:
    """The workbook with #N/A for each error, if it has others. fastexcel refuses a sheet with a #SPILL!."""
    mended, changes = io.BytesIO(), 0
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(mended, "w") as new:
            for name in old.namelist():
                member, count = _NEW_ERROR.subn(rb"\1#N/A", old.read(name))
                new.writestr(name, member)
                changes += count
    except _DAMAGE:
        return None
    return mended.getvalue() if changes else None


def _sheet_xml(book: zipfile.ZipFile, sheet: str) -> bytes:
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    own = next(each for each in sheets if each.get("name") == sheet)
    link = next(value for key, value in own.items() if key.endswith("}id"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = next(each.get("Target", "") for each in links if each.get("Id") == link)
    return book.read(target[1:] if target.startswith("/") else f"xl/{target}")


def _place(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
