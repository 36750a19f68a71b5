"""Read Weka's ARFF format, dense or sparse."""

import re
from collections.abc import Iterator

import polars as pl

from standout.errors import InputError, Message, Setting
from standout.table.formats.part import Part
from standout.table.names import counted, distinct_names

_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*["]"""
_ATTRIBUTE = re.compile(rf"(?im)^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)[ \t]*(.*)")
# A value with the comma or tab before it.
_CELL = rf"\s*[,\t]\s*(?:{_QUOTED})?[^,\t]*"
_PADDING = ", \t"
# The sign in a value such as 50% starts no comment.
_COMMENT = rf"""^((?:{_QUOTED}|[^'"%\s}}]%?|[\s}}])*?(?:^|\s|\}}|{_QUOTED}))%.*"""
_WEIGHT = r",\s*\{([-+.\deE]+)\}$"
# Java's letters for the parts of a date. Only years, months and weekdays differ by their number.
_JAVA_FIELDS = {
    "yy": "%y",
    "MMM": "%b",
    "MMMM": "%B",
    "EEEE": "%A",
    "y": "%Y",
    "M": "%m",
    "d": "%d",
    "E": "%a",
}
_JAVA_FIELDS |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "a": "%p", "z": "%Z", "Z": "%#z", "X": "%#z"}
_DEFAULT_DATE = "yyyy-MM-dd'T'HH:mm:ss"


def read_arff(file: str, content: bytes) -> Part:
    header, *data = re.split(r"(?im)^[ \t]*@data\b.*$", re.sub(r"\r\n?", "\n", content.decode()), maxsplit=1)
    if not data:
        raise InputError(f"{file} is empty." if not header.strip() else f"{file} has no @data line.")
    attributes = _ATTRIBUTE.findall(header)
    lines = pl.LazyFrame({"line": data.pop().split("\n")}).with_row_index("number", header.count("\n") + 1)
    line = pl.col("line")
    lines = lines.with_columns(line.str.replace(_COMMENT, "$1").str.strip_chars()).filter(line != "")
    rows = lines.with_columns(line.str.replace(_WEIGHT, ""), weight=line.str.extract(_WEIGHT)).collect()
    weights = [rows["weight"].cast(pl.Float64, strict=False).fill_null(1)] if rows["weight"].count() else []
    names, notes = distinct_names(
        [*(_unquoted(label) for label, _ in attributes), *["weight"] * len(weights)]
    )
    part = Part(file, pl.DataFrame(), notes)
    texts = _cells(file, rows, len(attributes))
    columns = [
        _typed(part, cells.alias(name), declared, rows["number"])
        for name, (_, declared), cells in zip(names, attributes, texts, strict=False)
    ]
    part.frame = pl.DataFrame(dict(zip(names, columns + weights, strict=True)))
    if weights:
        use = Setting("weights", names[-1])
        notes.append(Message(f"The rows' weights are in column {names[-1]!r}. To use them, give ", use, "."))
    return part


def _cells(file: str, rows: pl.DataFrame, width: int) -> Iterator[pl.Series]:
    """Each column's cells as they are written, and null for those that a sparse row leaves out."""
    is_sparse = rows["line"].str.starts_with("{")
    dense = ("," + rows["line"].set(is_sparse, None)).str.extract_all(_CELL)
    sparse = rows["line"].set(~is_sparse, None).str.extract_all(rf"\d+\s+(?:{_QUOTED}|[^,}}]+)")
    pairs = sparse.to_frame().with_row_index("row").filter(is_sparse).explode("line").drop_nulls()
    cell = pl.col("line").str.extract(r"\s+(.*\S)")
    pairs = pairs.select("row", cell, place=pl.col("line").str.extract(r"\d+", 0).cast(pl.Float64))
    is_cut = (dense.list.len() != width).fill_null(~rows["line"].str.ends_with("}"))
    for row in [*is_cut.arg_true(), *pairs.filter(pl.col("place") >= width)["row"]][:1]:
        raise _invalid(file, rows["number"][row], f"does not hold {counted(width, 'value')}")
    by_place = pairs.partition_by("place", as_dict=True)
    for place in range(width):
        cells, own = dense.list.get(place).str.strip_chars(_PADDING), by_place.get((place,))
        yield cells if own is None else cells.scatter(own["row"], own["line"])


def _typed(part: Part, cells: pl.Series, declared: str, lines: pl.Series) -> pl.Series:
    kind = re.split(r"[\s[(%]", declared.lower())[0]
    listing = re.match(rf"\{{((?:{_QUOTED}|[^}}])*)\}}", declared)
    written = re.findall(_CELL, "," + listing[1]) if listing else []
    levels = list(dict.fromkeys(_unquoted(text) for each in written if (text := each.strip(_PADDING))))
    is_number = kind in ("integer", "real", "numeric")
    if not (listing or is_number or kind in ("string", "date")):
        raise InputError(f"In {part.file}, {cells.name!r} has a type that we cannot read: {declared[:40]!r}.")
    dtype, is_left_out = (
        pl.Float64 if is_number else pl.Enum(levels) if listing else pl.String,
        cells.is_null(),
    )
    odd = cells.filter(cells.str.contains("^['\"]|^[?]?$")).unique()
    if cut := [text for text in odd if not re.fullmatch(f"{_QUOTED}|[?]?", text)]:
        raise _invalid(part.file, lines[(cells == cut[0]).arg_true()[0]], "has a quote out of place")
    if len(odd):
        cells = cells.replace({text: None if text in ("", "?") else _unquoted(text) for text in odd})
    # A sparse row leaves out zeros and first levels.
    cells = cells.set(is_left_out, levels[0] if levels else "0")
    if (typed := cells.cast(dtype, strict=False)).null_count() > cells.null_count():
        row = (typed.is_null() & cells.is_not_null()).arg_true()[0]
        raise _invalid(part.file, lines[row], f"holds {cells[row]!r}, which {cells.name!r} does not allow")
    if kind == "date":
        pattern = re.sub(_COMMENT, r"\1", declared[4:]).strip()
        return _dates(part.file, cells, _unquoted(pattern) or _DEFAULT_DATE)
    if sorted(level.lower() for level in levels) == ["false", "true"]:
        return cells.str.to_lowercase() == "true"
    if listing:
        part.declared[cells.name] = levels
    return typed if is_number else cells


def _invalid(file: str, line: int, fault: str) -> InputError:
    return InputError(f"{file} is cut short or not valid ARFF: line {line:,} {fault}.")


def _unquoted(text: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        return escape[1] or escape[0].encode().decode("unicode_escape")

    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return (
        re.sub(r"\\(?:u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|[nrtbf]|[0-3]?[0-7]{1,2}|(.))", meaning, text[1:-1])
        if quoted
        else text
    )


def _dates(file: str, cells: pl.Series, java_format: str) -> pl.Series:
    def translate(field: re.Match[str]) -> str:
        return _JAVA_FIELDS.get(field[0]) or _JAVA_FIELDS.get(field[1], field[0].strip("'"))

    pattern = re.sub(r"'[^']*'|([A-Za-z])\1*", translate, re.sub(r"\.S+", "'%.f'", java_format))
    # polars wants a whole date and a whole time, so the fields that the format lacks are added.
    lacking = {"%M": "0"} if re.search("%[HI]", pattern) else {}
    if re.search("%[Yy]", pattern):
        lacking |= {"%d": "1"} | ({} if re.search("%[bB]", pattern) else {"%m": "1"})
    for field, least in lacking.items():
        if field not in pattern:
            cells, pattern = cells + f"|{least}", f"{pattern}|{field}"
    try:
        if not re.search("%[Yy]", pattern):
            return cells.str.to_time(pattern)
        if re.search("%[HI]", pattern):
            return cells.str.to_datetime(pattern, time_unit="us")
        return cells.str.to_date(pattern)
    except pl.exceptions.PolarsError:
        raise InputError(f"In {file}, the dates of {cells.name!r} do not all fit {java_format!r}.") from None
