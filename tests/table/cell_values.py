"""The slow, obvious way to see what a column holds."""

from datetime import UTC, datetime, timedelta


def cells(column):
    if column.kind in ("category", "ordered", "boolean"):
        assert column.values.dtype == "int32"
        return [None if code < 0 else column.levels[code] for code in column.values.tolist()]
    assert column.values.dtype == "float64"
    return [None if number != number else _value(column, number) for number in column.values.tolist()]


def _value(column, number):
    if column.kind == "number":
        return number
    span = timedelta(microseconds=number)
    if column.kind == "duration":
        return span
    moment = datetime(1970, 1, 1, tzinfo=UTC if column.zone else None) + span
    return {"date": moment.date(), "time": moment.time(), "datetime": moment}[column.kind]


def contents(table):
    return {name: cells(table.column(name)) for name in table.columns}
