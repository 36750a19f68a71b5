"""A result as plain text. It has no colours or markup, so it is the same in a terminal, a log or a mail."""

import shutil
import textwrap

from standout.present.listing import Listing

_GAP = "  "
_NARROWEST = 24
_WIDEST = 140


def render(listing: Listing, width: int | None = None) -> str:
    """The table, with descriptions wrapped to fit `width` or else the terminal."""
    width = width or min(shutil.get_terminal_size((110, 24)).columns, _WIDEST)
    lines = [line for text in listing.heading for line in textwrap.wrap(text, width, break_on_hyphens=False)]
    if not listing.labels:
        return "\n".join(lines)
    labels = _aligned(["#", *listing.labels], right=True)
    columns = [_aligned([name, *cells], right=name != "class") for name, cells in listing.columns.items()]
    figures = [_GAP.join(row) for row in zip(*columns, strict=True)]
    room = width - len(labels[0]) - _width(figures[0]) - 2 * len(_GAP)
    # Where the figures leave too little room, they go on a line of their own below each description.
    stacked = room < _NARROWEST
    indent = " " * len(labels[0]) + _GAP
    wrapped = [
        _wrap(parts, max(width - len(indent), 8) if stacked else room) for parts in listing.descriptions
    ]
    wrapped.insert(0, ["subgroup"])
    used = max(_width(line) for description in wrapped for line in description)
    lines.append("")
    for label, (first, *rest), figure in zip(labels, wrapped, figures, strict=True):
        beside = "" if stacked else " " * (used - _width(first)) + _GAP + figure
        lines += [label + _GAP + first + beside, *(indent + line for line in rest)]
        if stacked:
            lines.append(indent + figure)
    return "\n".join(line.rstrip() for line in lines)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _aligned(cells: list[str], right: bool) -> list[str]:
    widest = max(map(_width, cells))
    pads = [" " * (widest - _width(cell)) for cell in cells]
    return [pad + cell if right else cell + pad for pad, cell in zip(pads, cells, strict=True)]


def _wrap(parts: list[str], room: int) -> list[str]:
    """Break between conditions, and inside one only if it is longer than a line."""
    lines: list[str] = []
    for part in parts:
        if lines and _width(lines[-1]) + 1 + _width(part) <= room:
            lines[-1] += " " + part
        elif _width(part) <= room:
            lines.append(part)
        else:
            letters = room if _width(part) <= len(part) else room // 2
            lines += textwrap.wrap(part, letters, subsequent_indent="  ", break_on_hyphens=False)
    return lines
