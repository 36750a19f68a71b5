"""How people and programs spell a missing cell."""

MISSING = frozenset(
    {"NA", "N/A", "n/a", "N/a", "n.a.", "N.A.", "NaN", "nan", "NAN", "NaT", "<NA>", "?"}
    | {"NULL", "null", "(null)", "\\N"}
    | {"#NA", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
    | {"#SPILL!", "#CALC!", "#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#ERROR!"}
)
# These can be real categories, but not among numbers, dates or truth values.
MISSING_AMONG_VALUES = MISSING | {"None", "na", "Null", "nil", "missing", "-", "--", "–", "—", ".", ".."}
