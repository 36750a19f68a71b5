"""However a list, an id, a mark or a quantity is written, the baskets are the same."""

import json
import random
import re

import pandas as pd
import pytest
from basket_samples import contents

from standout import InputError, read_baskets

ITEMS = ["whole milk", "rolls/buns", "soda", "7up", "root vegetables", "salt", "eggs 12 pack", "tea"]
_draw = random.Random(0)
BASKETS = [_draw.sample(ITEMS, _draw.randint(1, 4)) for _ in range(90)]
SETS = list(map(set, BASKETS))


@pytest.fixture
def read(tmp_path):
    def read(lines, **options):
        (path := tmp_path / "baskets.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return list(map(set, contents(read_baskets(path, **options))))

    return read


def one_hot(yes, no):
    return [",".join(yes.format(item) if item in basket else no for item in ITEMS) for basket in BASKETS]


@pytest.mark.parametrize(
    "write",
    [
        *(joiner.join for joiner in (" and ", " / ", " -> ", " - ", "#", "~", "，", "、")),
        lambda basket: ", ".join(map(repr, basket)),
        lambda basket: json.dumps(dict.fromkeys(basket, 2)),
    ],
)
def test_a_list_in_a_cell(write):
    frame = pd.DataFrame({"cart": map(write, BASKETS)})
    assert list(map(set, contents(read_baskets(frame, item="cart")))) == SETS


def test_lists_of_records_are_refused():
    frame = pd.DataFrame({"cart": [json.dumps([{"name": item} for item in basket]) for basket in BASKETS]})
    with pytest.raises(InputError, match="records"):
        read_baskets(frame, item="cart")


@pytest.mark.parametrize(
    "line",
    [
        "{n}) {items}",
        "({n}) {items}",
        "[{n}] {{{items}}}",
        "user{n}@shop.example\t{items}",
        "2024-03-01T{n:02}:00:00+01:00;{items}",
        "2024-03-0{day} {items}",
        "R{n};{items};",
        '"{items}";;',
    ],
)
def test_what_surrounds_a_list_takes_none_of_its_items(read, line):
    lines = (line.format(n=n, day=n // 10 + 1, items=",".join(row)) for n, row in enumerate(BASKETS))
    assert read(lines) == SETS


def test_a_first_basket_of_rare_items_is_known_by_its_id(read):
    lines = (f"R{n};{','.join(row)}" for n, row in enumerate([["Crème Brûlée Pot"], *BASKETS]))
    assert read(["bill;goods", *lines]) == [{"Crème Brûlée Pot"}, *SETS]


@pytest.mark.parametrize(("yes", "no"), [("{}", ""), ("X", "-"), ("ja", "nein")])
def test_the_marks_of_a_one_hot_table(read, yes, no):
    lines = [",".join(ITEMS), *one_hot(yes, no)]
    assert read(lines) == SETS
    assert read(f"{n or 'bill'},{line}" for n, line in enumerate(lines)) == SETS


def test_marks_that_name_their_items_need_no_header(read):
    assert read(one_hot("{}", "")) == SETS


def test_the_index_that_pandas_saves_in_parquet_names_the_baskets(tmp_path):
    frame = pd.DataFrame({item: [item in basket for basket in BASKETS] for item in ITEMS})
    frame.set_axis(pd.Index([7 * n for n in range(len(frame))], name="bill")).to_parquet(
        tmp_path / "a.parquet"
    )
    assert list(map(set, contents(read_baskets(tmp_path / "a.parquet")))) == SETS


@pytest.mark.parametrize("two", ["2x {}", "2 × {}", "{} x 2", "{}*2"])
def test_quantities_in_labels(read, two):
    lines = (",".join([two.format(row[0]), *row[1:]]) for row in BASKETS)
    assert read(lines) == SETS


def test_sizes_are_no_quantities(read):
    baskets = [[*row, f"screw {n % 3} x {n % 4}0"] for n, row in enumerate(BASKETS)]
    assert read(",".join(sorted(row)) for row in baskets) == list(map(set, baskets))


def test_returns_with_a_closing_minus_and_blank_items_are_left_out(read):
    bought = [f"{n:03},{item},2" for n, row in enumerate(BASKETS) for item in [*row, "(blank)"]]
    returned = [f"{n},tea,1-" for n in range(100, 190)]
    assert read(["bill,good,qty", *bought, *returned], transaction="bill", item="good") == SETS


@pytest.mark.parametrize(
    "line", ["2024-03-0{day},{n},{item}", "{item};2;2024-03-0{day};R{n}", "{n},1.50,{item}"]
)
def test_the_columns_that_a_refusal_names_are_those_of_the_log(read, line):
    lines = [
        line.format(n=n, day=n // 10 - 9, item=item) for n, row in enumerate(BASKETS, 100) for item in row
    ]
    with pytest.raises(InputError) as refusal:
        read(lines)
    named = dict(re.findall(r"(transaction|item)='(\w+)'", str(refusal.value)))
    assert read(lines, header=False, **named) == SETS


def test_ratings_with_some_left_out_are_categories(read):
    draw = random.Random(1)
    rows = [[draw.choice(["", *"12345"]) for _ in range(6)] for _ in range(200)]
    wanted = [{f"Q{place}={cell}" for place, cell in enumerate(row, 1) if cell} for row in rows]
    assert read(["Q1,Q2,Q3,Q4,Q5,Q6", *map(",".join, rows)]) == wanted
