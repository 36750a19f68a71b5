"""How people and programs spell a missing cell."""

MISSING = frozenset(
    {"NA", "N/A", "n/a", "N/a", "n.a.", "N.A.", "NaN", "nan", "NAN", "NaT", "<NA>", "?"}
    | {"NULL", "null", "(null)", "\\N"}
    | {"#NA", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
    | {"#SPILL!", "#CALC!", "#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#ERROR!"}
)
# These can be real categories, but not among numbers, dates or truth values.
MISSING_AMONG_VALUES = MISSING | {"None", "na", "Null", "nil", "missing", "(blank)"}
MISSING_AMONG_VALUES |= {"-", "--", "–", "—", ".", ".."}
# CSV readers make these missing. So if a frame still holds one as text, someone wanted it so.
KNOWN_TO_READERS = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "None", "NULL", "null"})
