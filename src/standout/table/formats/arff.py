"""Read Weka's ARFF format, dense or sparse, by handing liac-arff the part of it that it takes."""

import re

import arff
import polars as pl

from standout.errors import InputError, Message, Setting
from standout.table.formats.part import Part
from standout.table.names import distinct_names

_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*["]"""
_ATTRIBUTE = re.compile(rf"(?im)^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)[ \t]*(.*)")
# The sign in a value such as 50% starts no comment.
_COMMENT = re.compile(rf"""({_QUOTED})|(?<![^\s'"}}])%.*""")
_TABS = re.compile(rf"({_QUOTED}|\{{.*)|[ \t]*[,\t][ \t]*")
_WEIGHT = re.compile(r",\s*\{([-+.\deE]+)\}$")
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
    text = _COMMENT.sub(r"\1", text) if "%" in (text := re.sub(r"\r\n?", "\n", content.decode())) else text
    header, *data = re.split(r"(?im)^[ \t]*@data\b.*$", text, maxsplit=1)
    if not data:
        raise InputError(f"{file} is empty." if not header.strip() else f"{file} has no @data line.")
    attributes = _ATTRIBUTE.findall(header)
    lines = [line.strip() for line in data[0].split("\n")]
    weights = [_WEIGHT.search(line) if line.endswith("}") else None for line in lines if line]
    if any(weights) or "\t" in data[0]:
        lines = [_TABS.sub(lambda match: match[1] or ",", _WEIGHT.sub("", line)) for line in lines]
    header = re.sub(r"(?im)^[ \t]*@relation\b.*$", "@relation r", _ATTRIBUTE.sub(_plain_attribute, header))
    try:
        loaded = arff.loads(header + "@data" + "\n".join(lines))
    except (arff.ArffException, ValueError, IndexError) as error:
        raise InputError(f"{file} is cut short or not valid ARFF. {_cause(error)}") from None
    names, notes = distinct_names(
        [*(_unquoted(label) for label, _ in attributes), *["weight"] * any(weights)]
    )
    part, columns = Part(file, pl.DataFrame(), notes), []
    cells = zip(*loaded["data"], strict=True) if loaded["data"] else [()] * len(attributes)
    for name, (_, declared), (_, kind), values in zip(names, attributes, loaded["attributes"], cells):  # noqa: B905
        column = pl.Series(name, values, pl.Float64 if kind == "NUMERIC" else pl.String)
        if isinstance(kind, list):
            levels = [level for level in dict.fromkeys(kind) if level is not None]
            if sorted(level.lower() for level in levels) == ["false", "true"]:
                column = column.str.to_lowercase() == "true"
            else:
                part.declared[name] = levels
        elif declared.lower().startswith("date"):
            column = _dates(file, column, _unquoted(declared[4:].strip()) or _DEFAULT_DATE)
        elif "?" in values:  # In quotes it is no missing cell, and declared levels are never taken for one.
            part.declared[name] = column.drop_nulls().unique().sort().to_list()
        columns.append(column)
    if any(weights):
        columns.append(
            pl.Series(names[-1], [own[1] if own else "1" for own in weights], pl.Float64, strict=False)
        )
        use = Setting("weights", names[-1])
        notes.append(Message(f"The rows' weights are in column {names[-1]!r}. To use them, give ", use, "."))
    part.frame = pl.DataFrame(columns)
    return part


def _plain_attribute(attribute: re.Match[str]) -> str:
    """liac-arff refuses dates and some names, and cuts the fraction off a value declared an integer."""
    declared = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", attribute[2].strip())
    return f"@attribute a{attribute.start()} {re.sub(r'(?i)^date.*', 'string', declared)}"


def _cause(error: Exception) -> str:
    # liac-arff puts the offending text into a format string, and trips over a percent sign in it.
    message = str(getattr(error, "message", error))
    return repr(message.replace("%d", str(getattr(error, "line", "?")))[:200])[1:-1]


def _unquoted(text: str) -> str:
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if quoted else text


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
