import csv
import io
import json
import pickle

import pytest
from basket_samples import planted

import standout
from standout import InputError, find_itemsets, find_rules, read_baskets
from standout.cli import main

BASKETS = [[f"item {item}" for item in basket] for basket in planted(1) if basket]


@pytest.fixture
def command(tmp_path, capsys):
    path = tmp_path / "baskets.txt"
    path.write_text("".join(",".join(basket) + "\n" for basket in BASKETS))

    def command(name, *options):
        main([name, str(path), *map(str, options)])
        return capsys.readouterr().out

    return command


@pytest.mark.parametrize("find", [find_itemsets, find_rules])
@pytest.mark.parametrize(
    ("baskets", "options"), [(BASKETS, {}), (planted(1), {"min_support": 9}), (BASKETS, {"min_support": 1.0})]
)
def test_a_result_survives_saving_pickling_and_pandas(find, baskets, options, tmp_path):
    found = find(baskets, **options)
    found.save(tmp_path / "found.json")
    for again in (standout.load(tmp_path / "found.json"), pickle.loads(pickle.dumps(found))):
        assert again.to_polars().equals(found.to_polars())
        assert (str(again), again.model, again.options, again.transactions) == (
            str(found),
            found.model,
            found.options,
            len(baskets),
        )
    assert list(found.to_pandas().columns) == list(found.columns) == found.to_polars().columns
    assert found.to_pandas().iloc[:, 0].tolist() == found.to_polars()[:, 0].to_list()
    assert found[:3].to_polars().equals(found.to_polars().head(3))


def test_damaged_rows_are_refused(tmp_path):
    content = json.loads(find_rules(BASKETS).to_json())
    for rows in (None, [{}], [content["rules"][0] | {"count": "many"}], [content["rules"][0] | {"lhs": "a"}]):
        (tmp_path / "rules.json").write_text(json.dumps(content | {"rules": rows}))
        with pytest.raises(InputError, match="rules are damaged"):
            standout.load(tmp_path / "rules.json")


def test_labels_stay_text_in_a_terminal_and_a_notebook():
    found = find_rules([["<b>", "\x1b[2J"]] * 3 + [["tea"]], min_support=2)
    assert "2 rules in 4 transactions, with a count of at least 2." in str(found)
    assert "<b> =>" in str(found)
    assert "\x1b" not in str(found)
    assert "&lt;b&gt;" in found._repr_html_()


def test_the_commands_mirror_the_functions(command, tmp_path):
    assert command("itemsets") == f"{find_itemsets(BASKETS)}\n"
    assert (
        command("itemsets", "--min-support", "2%", "--top", 3)
        == find_itemsets(BASKETS, min_support=0.02).to_text(3) + "\n"
    )
    options = {
        "pi": 0.9,
        "theta": 1.0,
        "max_length": 3,
        "min_confidence": 0.5,
        "trim": "auto",
        "variant": "paper",
    }
    flags = [part for name, value in options.items() for part in ("--" + name.replace("_", "-"), value)]
    found = find_rules(read_baskets(tmp_path / "baskets.txt"), **options)
    assert command("rules", *flags, "--format", "json") == found.to_json()


def test_csv_has_every_row_with_its_items_as_json(command):
    rows = list(csv.DictReader(io.StringIO(command("itemsets", "--min-support", 2, "--format", "csv"))))
    assert [json.loads(row["items"]) for row in rows] == find_itemsets(BASKETS, min_support=2).to_polars()[
        "items"
    ].to_list()


def test_a_model_goes_from_nb_fit_to_the_miner(command, tmp_path):
    model, chart = tmp_path / "model.json", tmp_path / "fit.svg"
    printed = command("nb-fit", "--trim", 0.1, "--variant", "paper", "--save", model, "--plot", chart)
    assert printed == f"{standout.fit_nb(BASKETS, trim=0.1, variant='paper')}\n"
    assert "items with a frequency above r" in chart.read_text()
    assert command("itemsets", "--model", model) == command("itemsets", "--trim", 0.1, "--variant", "paper")


@pytest.mark.parametrize(
    "arguments", [("itemsets", "--pi", 2), ("rules", "--top", 0), ("nb-fit", "--plot", "fit.doc")]
)
def test_bad_input_exits_with_2(command, arguments):
    with pytest.raises(SystemExit, match="2"):
        command(*arguments)


def test_apply_says_that_it_does_not_take_itemsets(tmp_path, capsys):
    standout.find_itemsets([["a", "b"], ["a"]], min_support=1).save(saved := tmp_path / "sets.json")
    with pytest.raises(SystemExit, match="2"):
        main(["apply", str(saved), "rows.csv"])
    assert "about baskets" in capsys.readouterr().err
