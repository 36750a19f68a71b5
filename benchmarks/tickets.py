"""A made-up table of support tickets with a time, tags and free text, and groups to plant in it."""

import numpy as np
import polars as pl

TAGS = ["billing", "login", "Sci-Fi", "bug", "mobile app", *(f"team{at}" for at in range(60))]
WORDS = [
    f"{a}{b}{c}"
    for a in "bdfgklmnprst"
    for b in ("a", "e", "i", "o", "u")
    for c in ("ble", "ck", "mp", "ng", "sh")
]
WORDS[100], WORDS[110] = "refund", "broken"


def _drawn(random, names, rows, count):
    chances = 1 / (np.arange(len(names)) + 5)
    return np.array(names)[random.choice(len(names), (rows, count), p=chances / chances.sum())]


def tickets(rows=4000, seed=0):
    random = np.random.default_rng(seed)
    seconds = random.integers(0, 3 * 365 * 86_400, rows) + 1_609_459_200
    lists = [
        list(dict.fromkeys(own[: 1 + row % 3]))
        for row, own in enumerate(_drawn(random, TAGS, rows, 3).tolist())
    ]
    return pl.DataFrame(
        {
            "opened": pl.Series(seconds * 1000).cast(pl.Datetime("ms", "America/New_York")),
            "tags": ["|".join(own) for own in lists],
            "comment": [" ".join(own).capitalize() + "." for own in _drawn(random, WORDS, rows, 14).tolist()],
            "region": random.choice(["north", "south", "east", "west"], rows),
            "income": pl.Series(
                np.where(random.random(rows) < 0.8, np.nan, random.normal(size=rows))
            ).fill_nan(None),
        }
    )


def has_word(word):
    return pl.col("comment").str.to_lowercase().str.strip_chars(".").str.split(" ").list.contains(word)


def has_tag(tag):
    return pl.col("tags").str.split("|").list.contains(tag)


_OPENED = pl.col("opened").dt
PLANTS = {
    "weekday(opened) in {Sat, Sun}": _OPENED.weekday() >= 6,
    "22 <= hour(opened) < 3": (_OPENED.hour() >= 22) | (_OPENED.hour() < 3),
    "month(opened) in {Dec, Jan, Feb}": _OPENED.month().is_in([12, 1, 2]),
    "day(opened) >= 28": _OPENED.day() >= 28,
    "tags has Sci-Fi": has_tag("Sci-Fi"),
    "tags has billing and tags has login": has_tag("billing") & has_tag("login"),
    "comment has refund": has_word("refund"),
    "region = north and comment has refund": has_word("refund") & (pl.col("region") == "north"),
    "comment has back and comment has refund": has_word("back") & has_word("refund"),
    "income is not missing": pl.col("income").is_not_null(),
}


def planted(table, description, seed=0, z=12.0):
    """The table with a column `y` whose mean is higher in those rows, by so many standard errors."""
    inside = table.select(PLANTS[description]).to_series().to_numpy()
    shift = z / np.sqrt(inside.sum() * (1 - inside.mean()))
    noise = np.random.default_rng([seed, 1]).normal(size=len(table))
    return table.with_columns(y=noise + shift * inside), inside
