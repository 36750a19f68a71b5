"""Tables as CSV that is safe to open in a spreadsheet."""

import polars as pl

_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
# Numbers as people write them, and a lone dash. None of these can call a function or name a cell.
_HARMLESS = r"(?i)^\s*[+\-](?:[0-9.,'%$€£¥\s]*(?:[0-9]e[+\-]?[0-9]+)?|inf|infinity)$"


def _defused(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before each text cell or header that a spreadsheet would run as a formula."""
    texts = (pl.String, pl.Categorical, pl.Enum)
    columns = [_defuse(cells.cast(pl.String)) if cells.dtype in texts else cells for cells in frame]
    names: dict[str, None] = {}
    for name in _defuse(pl.Series(frame.columns, dtype=pl.String)):
        while name in names:
            name = "'" + name
        names[name] = None
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def for_csv(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with text in place of the types that CSV lacks, and safe for spreadsheets."""
    return _defused(pl.DataFrame([_flat(cells) for cells in frame]))


def _flat(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.Duration:
        return cells.dt.to_string()
    if cells.dtype == pl.List(pl.String):
        as_json = cells.to_frame("_").to_struct(cells.name).struct.json_encode()
        return as_json.str.strip_prefix('{"_":').str.strip_suffix("}").set(cells.is_null(), None)
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object):
        return pl.Series(
            cells.name, [None if cell is None else str(cell) for cell in cells.to_list()], pl.String
        )
    return cells


def _defuse(cells: pl.Series) -> pl.Series:
    risky = cells.str.contains(_FORMULA)
    if not risky.any():
        return cells
    return ("'" + cells).zip_with(risky & ~cells.str.contains(_HARMLESS), cells)
