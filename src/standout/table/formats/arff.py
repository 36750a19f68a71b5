"""Read Weka's ARFF format, dense or sparse."""

import re

import arff
import polars as pl

from standout.errors import InputError, Message, Setting
from standout.table.formats.part import Part
from standout.table.names import distinct_names

_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s+('(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|[^\s{]+)[ \t]*(.*?)[ \t]*$""",
    re.I | re.M,
)
_JAVA_FIELDS = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "mm": "%M",
    "ss": "%S",
    "EEEE": "%A",
    "m": "%M",
    "s": "%S",
    "z": "%Z",
    "zzz": "%Z",
    "XX": "%#z",
    "a": "%p",
    "EEE": "%a",
    "Z": "%#z",
    "X": "%#z",
    "XXX": "%#z",
}
_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
# What follows the values on a line: a row's weight, a comment, or both.
_ROW_END = re.compile(rf"({_QUOTED})|(?:,[ \t]*\{{([-+.\deE]+)\}})?[ \t]*(?:(?<![^\s'\"}}])%.*)?$")
_DEFAULT_DATE = "yyyy-MM-dd'T'HH:mm:ss"


def read_arff(file: str, text: str) -> Part:
    labels: list[str] = []
    types: list[str] = []

    def simplify(attribute: re.Match[str]) -> str:
        """liac-arff refuses dates and some names, and cuts the fraction off a value declared an integer."""
        label, declared = attribute.groups()
        declared = re.sub(r"""\s*%[^'"}]*$""", "", declared)
        labels.append(_unquoted(label))
        types.append(declared)
        word = re.split(r"[\s[(]", declared.lower())[0]
        simple = (
            "numeric" if word in ("integer", "real", "numeric") else "string" if word == "date" else declared
        )
        return f"@attribute a{len(labels)} {simple}"

    text = re.sub(r"\r\n?", "\n", text)
    header, *data = re.split(r"(?im)^[ \t]*@data\b.*$", text, maxsplit=1)
    if not data:
        raise InputError(f"{file} is empty." if not text.strip() else f"{file} has no @data line.")
    header = re.sub(r"(?im)^[ \t]*@relation\b.*$", "@relation r", _ATTRIBUTE.sub(simplify, header))
    rows, weights = _plain_rows(data[0])
    try:
        content = arff.loads(f"{header}@data{rows}")
    except (arff.ArffException, ValueError, IndexError) as error:
        raise InputError(f"{file} is cut short or not valid ARFF. {_cause(error)}") from None
    names, notes = distinct_names([*labels, "weight"] if weights else labels)
    weight = names.pop() if weights else ""
    part = Part(file, pl.DataFrame(), notes)
    cells = zip(*content["data"], strict=True) if content["data"] else [()] * len(names)
    columns = []
    for name, declared, (_, parsed), values in zip(names, types, content["attributes"], cells, strict=True):
        column = pl.Series(name, values, pl.Float64 if parsed == "NUMERIC" else pl.String)
        if isinstance(parsed, list):
            levels = [level for level in dict.fromkeys(parsed) if level is not None]
            if sorted(level.lower() for level in levels) == ["false", "true"]:
                column = column.str.to_lowercase() == "true"
            else:
                part.declared[name] = levels
        elif declared.lower().startswith("date"):
            column = _dates(file, column, _unquoted(declared[4:].strip()) or _DEFAULT_DATE)
        columns.append(column)
    if weights:
        columns.append(pl.Series(weight, weights, pl.Float64, strict=False))
        use = Setting("weights", weight)
        notes.append(Message(f"The rows' weights are in column {weight!r}. To use them, give ", use, "."))
    part.frame = pl.DataFrame(columns)
    return part


def _plain_rows(text: str) -> tuple[str, list[str]]:
    """Rows as liac-arff takes them: with commas, and no comments or weights. Then the weights, if any."""
    if not re.search(r"[%\t]|,\s*\{", text):
        return text, []
    lines, weights = [], []
    for line in text.split("\n"):
        end = next(match for match in _ROW_END.finditer(line) if not match[1])
        if line := line[: end.start()].strip():
            weights.append(end[2])
        tabs = rf"({_QUOTED})|[ \t]*,[ \t]*|[ \t]*\t[ \t]*"
        lines.append(line if line.startswith("{") else re.sub(tabs, lambda match: match[1] or ",", line))
    return "\n".join(lines), [weight or "1" for weight in weights] if any(weights) else []


def _cause(error: Exception) -> str:
    # liac-arff puts the offending text into a format string, and trips over a percent sign in it.
    message = str(getattr(error, "message", error))
    return repr(message.replace("%d", str(getattr(error, "line", "?")))[:200])[1:-1]


def _unquoted(text: str) -> str:
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if quoted else text


def _dates(file: str, cells: pl.Series, java_format: str) -> pl.Series:
    def translate(field: re.Match[str]) -> str:
        return field[0][1:-1] if field[0].startswith("'") else _JAVA_FIELDS.get(field[0], field[0])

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
