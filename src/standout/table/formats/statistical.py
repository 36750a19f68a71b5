"""Read the files of SAS, Stata and SPSS, with their value labels."""

import io
from pathlib import Path
from typing import Any

import polars as pl

from standout.errors import InputError
from standout.table.formats.part import Part
from standout.table.frames.arrays import label_of
from standout.table.names import listed

_PROGRAMS = {"sas7bdat": "SAS", "xport": "SAS", "dta": "Stata", "sav": "SPSS", "por": "SPSS"}


def read_statistical(file: str, content: bytes, form: str, encoding: str | None) -> Part:
    """`form` is pyreadstat's name for the format."""
    program = _PROGRAMS[form]
    try:
        import pyreadstat
    except ImportError:
        raise InputError(f"{file} is a {program} file. To read it: pip install 'standout[stats]'") from None
    more: dict[str, Any] = {"encoding": encoding} if encoding and form != "por" else {}
    try:
        read = getattr(pyreadstat, f"read_{form}")
        frame, about = read(io.BytesIO(content), output_format="polars", **more)
        labels = about.variable_value_labels
        # SAS keeps its labels in a catalog beside the data.
        catalogs = [Path(file).with_suffix(".sas7bcat"), Path(file).with_name("formats.sas7bcat")]
        if form == "sas7bdat" and (catalog := next(filter(Path.is_file, catalogs), None)):
            formats = pyreadstat.read_sas7bcat(catalog, output_format="polars")[1].value_labels
            labels = {name: formats[own] for name, own in about.variable_to_label.items() if own in formats}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(f"{file} is cut short or not a {program} file that we can read: {error}.") from None
    # These programs write missing text as a blank.
    narrow = [name for name, own in about.readstat_variable_types.items() if own == "float"]
    frame = frame.with_columns(
        frame[name].cast(pl.Float32) for name in narrow if frame[name].dtype == pl.Float64
    )
    part, unlabelled = Part(file, frame.with_columns(pl.col(pl.String).replace("", None))), []
    for name, meanings in labels.items():
        cells = part.frame[name]
        used = cells.drop_nulls().unique().to_list()
        # A label for 99 alone, or for the two ends of a scale, does not make a measurement a category.
        if 2 * sum(code in meanings for code in used) <= len(used):
            unlabelled += [name] if any(code in meanings for code in used) else []
            continue
        levels = {code: meanings.get(code) or label_of(code) for code in sorted(used)}
        part.frame = part.frame.with_columns(cells.replace_strict(levels, return_dtype=pl.String))
        part.declared[name] = list(dict.fromkeys(levels.values()))
        if about.variable_measure.get(name) == "ordinal":
            part.ordered.add(name)
    if unlabelled:
        part.notes.append(f"Kept the codes of {listed(unlabelled)}, since most of them have no label.")
    return part
