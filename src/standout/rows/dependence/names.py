"""What a column's name says of it."""

import re

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_IDENTIFIERS = {"id", "uid", "uuid", "guid", "identifier", "key", "idno", "idnum", "idcode"}
_BEFORE_ID_IN_WORDS = "abcklmopruv"  # As in unpaid, valid, hybrid or liquid.
_NUMBERS = {"no", "nr", "num", "number", "code"}
_CODES = {"zip", "zipcode", "postcode", "postal", "plz", "fips", "sku", "code"}
_TIMES = {
    "t",
    "time",
    "timestamp",
    "date",
    "hour",
    "day",
    "week",
    "month",
    "quarter",
    "year",
    "period",
    "step",
}
_CATEGORIES = {
    "state",
    "province",
    "country",
    "carrier",
    "airline",
    "make",
    "brand",
    "category",
    "type",
    "industry",
    "occupation",
}
_UNIT_WORDS = """
account acct agent animal batch branch child class clinic cluster company cust customer client device doctor
driver emp employee family farm firm herd hh hospital household individual lot machine member merchant
participant patient person player plot product pupil rater respondent school sensor session shop site
station store student subj subject supplier teacher unit user vehicle vendor worker
"""
_UNITS = set(_UNIT_WORDS.split())


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name)] or [""]


def names_identifier(name: str) -> bool:
    """Such as `customer_id`, `userId`, `custid` or `store_no`."""
    *before, last = words = words_of(name)
    if last in _IDENTIFIERS or words[0] == "id" or words == ["nr"]:
        return last != "key" or bool(before)  # Alone it may be a musical key.
    is_numbered = last in _NUMBERS and bool(before) and before[-1] in _UNITS
    is_glued = last.endswith("id") and (
        last[:-2] in _UNITS or (len(last) > 4 and last[-3] not in _BEFORE_ID_IN_WORDS)
    )
    return is_numbered or is_glued


def names_unit(name: str) -> bool:
    """Such as `patient` or `store_name`."""
    words = [word for word in words_of(name) if word != "name"]
    return len(words) == 1 and words[0] in _UNITS


def names_category(name: str) -> bool:
    """Such as `state` or `product_type`, whose levels are of interest one by one."""
    return words_of(name)[-1] in _CATEGORIES


def names_code(name: str) -> bool:
    """Such as `zip` or `postal_code`."""
    return words_of(name)[-1] in _CODES


def names_time(name: str) -> bool:
    return name.casefold() in _TIMES
