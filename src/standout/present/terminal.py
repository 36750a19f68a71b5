"""A result as plain text. It has no colours or markup, so it is the same in a terminal, a log or a mail."""

import shutil
import textwrap

from standout.present.listing import Listing

_GAP = "  "
_WIDEST = 140


def render(listing: Listing, width: int | None = None) -> str:
    """The table, with descriptions wrapped to fit `width` or else the terminal."""
    width = width or min(shutil.get_terminal_size((110, 24)).columns, _WIDEST)
    blocks = [
        [line for text in listing.heading for line in _fill(text, width)],
        _table(listing, width) if listing.labels else [],
        [line for note in listing.notes for line in _fill(f"Note: {note}", width)],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _fill(text: str, width: int) -> list[str]:
    letters = width if _width(text) <= len(text) else width // 2  # Some scripts take two cells a letter.
    return textwrap.wrap(text, max(letters, 4), subsequent_indent="  ", break_on_hyphens=False)


def _table(listing: Listing, width: int) -> list[str]:
    labels = _aligned(["#", *listing.labels], right=True)
    columns = [_aligned([name, *cells], right=name != "class") for name, cells in listing.columns.items()]
    figures = [_GAP.join(row) for row in zip(*columns, strict=True)]
    indent = " " * len(labels[0]) + _GAP
    room = width - len(indent) - len(_GAP) - _width(figures[0])
    wrapped = [_wrap(parts, room, width - len(indent)) for parts in [[listing.noun], *listing.descriptions]]
    used = max((_width(line) for lines in wrapped for line in lines if _width(line) <= room), default=0)
    table = []
    for label, lines, figure in zip(labels, wrapped, figures, strict=True):
        # The figures go beside the first line that leaves them room, or else below the last.
        at = next((at for at, line in enumerate(lines) if _width(line) <= room), len(lines))
        lines = [*lines, ""] if at == len(lines) else lines
        lines[at] += " " * (used - _width(lines[at])) + _GAP + figure
        table += [label + _GAP + lines[0], *(indent + line for line in lines[1:])]
    return [line.rstrip() for line in table]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _aligned(cells: list[str], right: bool) -> list[str]:
    widest = max(map(_width, cells))
    pads = [" " * (widest - _width(cell)) for cell in cells]
    return [pad + cell if right else cell + pad for pad, cell in zip(pads, cells, strict=True)]


def _wrap(parts: list[str], room: int, width: int) -> list[str]:
    """Break between conditions to fit `room`, and inside one only if it exceeds the whole `width`."""
    lines: list[str] = []
    for part in parts:
        if lines and _width(lines[-1]) + 1 + _width(part) <= room:
            lines[-1] += " " + part
        elif _width(part) <= width:
            lines.append(part)
        else:
            lines += _fill(part, width)
    return lines
