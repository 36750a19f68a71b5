"""`standout change`"""

from dataclasses import replace
from pathlib import Path

from standout.change.options import ChangeOptions
from standout.cli.flags import Flags, flags_of
from standout.cli.model_targets import any_target
from standout.cli.output import Reporting, compiling_notice
from standout.cli.reading import ReadFlags
from standout.errors import InputError


@flags_of(ChangeOptions, "Sides and search")
class Comparing(Flags):
    pass


def run(
    file: str,
    /,
    *,
    target: str | None = None,
    value: str | None = None,
    comparing: Comparing | None = None,
    output: Reporting | None = None,
    reading: ReadFlags | None = None,
) -> None:
    """Explain why a mean, share, ratio, total or count moved between two periods, cohorts or tables.

    Parameters
    ----------
    file
        A table of events or of added-up cells: a file, a folder or pattern of files, or a database.
    target
        COLUMN for a mean or a total, COLUMN=VALUE or a description for a share, or "Rate(A, B)" for one
        sum over another.
    value
        The target's value, if --target names only the column.
    """
    output, reading, comparing = output or Reporting(), reading or ReadFlags(), comparing or Comparing()
    output.check(file)
    table = reading.open(file, False, keeps_text=True)
    name, value = (None, value) if target is None else any_target(target, value, table.columns)
    options = comparing.options(table.columns)
    if isinstance(baseline := options.get("baseline"), str) and baseline not in table.columns:
        if baseline.casefold().startswith("rate("):
            options["baseline"], _ = any_target(baseline, None, table.columns)
        elif set(baseline) & set("./\\*"):
            output.check(baseline)
            options["baseline"] = reading.read(baseline)
    if "segments" in options:
        options["segments"] = _descriptions(vars(comparing)["segments"], output)
    with compiling_notice():
        from standout.change.find import explain_change

        change = explain_change(table, name, value, **options)
    is_printed = output.format == "table"
    notes = [note for note in change.notes if not (is_printed and note in change.caveats)]
    output.show(change, notes, table=replace(change, notes=()))


def _descriptions(texts: list[str], output: Reporting) -> object:
    """Descriptions, commas and all, or the segments of a saved result."""
    if len(texts) > 1 or not texts[0].endswith(".json"):
        return texts
    from standout.loading import load

    output.check(texts[0])
    saved = load(Path(texts[0]))
    if not hasattr(saved, "column_kinds"):
        raise InputError(f"{texts[0]} holds a result about baskets, which has no segments.")
    return saved
