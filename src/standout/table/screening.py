"""Tell the columns that are not worth searching."""

import numpy as np

from standout.table.column import Column


def skip_reason(column: Column) -> str | None:
    missing = column.missing()
    if missing.all():
        return "it is empty"
    if (column.values == column.values[0]).all():
        return "it is constant"
    rows = len(missing)
    if rows >= 30 and column.kind == "category" and len(column.levels) > 0.7 * rows:
        return "it looks like an identifier"
    if rows >= 30 and column.kind == "number" and (np.diff(np.sort(column.values)) == 1).all():
        return "it looks like an identifier"
    return None
