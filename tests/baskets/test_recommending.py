import csv
import io
import json

import numpy as np
import polars as pl
import pytest
from basket_samples import by_key, lines, planted

import standout
from standout import InputError, find_rules
from standout.cli import main

BASKETS = [{f"item {item}" for item in basket} for basket in planted(1, 1000) if basket]


@pytest.mark.parametrize("options", [{}, {"min_support": 5}, {"variant": "paper", "pi": 0.5}])
def test_each_recommendation_has_a_true_reason(options):
    rules = find_rules(BASKETS, **options)
    for basket in [*BASKETS[:40], {"never seen"}, set()]:
        advice = rules.recommend(basket)
        assert advice.columns == ["item", "confidence", "because"]
        assert len(set(advice["item"]) - basket) == advice.height == 5
        assert advice["confidence"].is_sorted(descending=True)
        for item, confidence, because in advice.iter_rows():
            assert set(because) <= basket
            assert confidence == pytest.approx(
                np.mean([item in each for each in BASKETS if each >= set(because)])
            )


def test_classic_rules_recommend_by_their_highest_confidence():
    rules = find_rules(BASKETS, min_support=3)
    confidences = by_key(rules, "confidence")
    shares = {item: np.mean([item in each for each in BASKETS]) for item in set().union(*BASKETS)}
    for basket in BASKETS[:20]:
        best = dict(shares)
        for (lhs, rhs), confidence in confidences.items():
            best[rhs] = max(best[rhs], confidence * (lhs <= basket))
        expected = sorted((best[item] for item in best.keys() - basket), reverse=True)[:5]
        assert rules.recommend(basket)["confidence"].to_list() == pytest.approx(expected)


def test_an_item_that_the_basket_rules_out_is_not_recommended():
    values = np.random.default_rng(0).choice(3, (3000, 4), p=[0.6, 0.3, 0.1]) + 3 * np.arange(4)
    assert find_rules(values.tolist()).recommend([2, 5, 8], 3)["item"].to_list() == [9, 10, 11]


def test_the_default_beats_bestsellers_and_classic_rules_on_unseen_baskets(shared):
    baskets = lines(shared, "Agrawal.db")
    seen, unseen = standout.read_baskets(baskets[:16_000]), [each for each in baskets[16_000:] if each[1:]]

    def hits(**options):
        advice = find_rules(seen, **options).recommend_each([each[1:] for each in unseen])
        return sum(unseen[number - 1][0] == item for number, item in advice[:, :2].iter_rows())

    assert hits() > hits(min_support=10) > hits(min_support=1.0)


def test_saved_rules_recommend_the_same_in_python_and_on_the_command_line(tmp_path, capsys):
    rules = find_rules(BASKETS)
    rules.save(saved := tmp_path / "rules.json")
    assert standout.load(saved).recommend(BASKETS[0], 99).equals(rules.recommend(BASKETS[0], 99))
    (tmp_path / "new.txt").write_text("".join(",".join(basket) + "\n" for basket in BASKETS[:30]))
    main(["recommend", str(saved), str(tmp_path / "new.txt"), "-k", "2"])
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert [(int(row["basket"]), row["item"], json.loads(row["because"])) for row in rows] == [
        (number, item, because)
        for number, basket in enumerate(BASKETS[:30], 1)
        for item, _, because in rules.recommend(basket, 2).iter_rows()
    ]


def test_rules_saved_without_their_assortment_recommend_from_the_rules_alone(tmp_path):
    rules = find_rules(BASKETS)
    content, (lhs, rhs, *_) = json.loads(rules.to_json()), rules.to_polars().row(0)
    assortment = content.pop("assortment")
    (saved := tmp_path / "rules.json").write_text(json.dumps(content))
    assert standout.load(saved).recommend(lhs).row(0)[::2] == (rhs, lhs)
    for damage in (
        {"pairs": [0, 999, 1]},
        {"frequency": [1]},
        {"labels": list(range(len(assortment["labels"])))},
    ):
        saved.write_text(json.dumps(content | {"assortment": assortment | damage}))
        with pytest.raises(InputError, match="assortment is damaged"):
            standout.load(saved)


@pytest.fixture
def log(tmp_path):
    baskets = [["gin, dry", "tonic"]] * 20 + [[f"tea {n % 30}", f"cake {n % 31}"] for n in range(900)]
    rows = [(f"R{n}", item, 1, "Leeds") for n, basket in enumerate(baskets) for item in basket]
    path = tmp_path / "log.csv"
    pl.DataFrame(rows, ["receipt", "product", "qty", "shop"], orient="row").write_csv(path)
    return path


def test_a_new_log_is_read_as_the_mined_one_and_keeps_its_receipts(log, tmp_path, capsys):
    found = find_rules(log, transaction="receipt", item="product", quantity="qty")
    new = pl.DataFrame({"receipt": ["Z9", None, "A1"], "product": ["gin, dry", "tea 1", "tonic"]})
    expected = [("A1", "gin, dry"), ("Z9", "tonic")]
    assert found.recommend_each(new, 1).select("receipt", "item").rows() == expected
    assert found.recommend_each([["tonic"]], 1).columns == ["basket", "item", "confidence", "because"]

    found.save(saved := tmp_path / "rules.json")
    new.write_csv(tmp_path / "new.csv")
    main(["recommend", str(saved), str(tmp_path / "new.csv"), "-k", "1"])
    assert pl.read_csv(capsys.readouterr().out.encode()).select("receipt", "item").rows() == expected
    (tmp_path / "new.txt").write_text("tonic\ntea 1\n")
    main(["recommend", str(saved), str(tmp_path / "new.txt"), "-k", "1"])
    assert pl.read_csv(capsys.readouterr().out.encode())["item"][0] == "gin, dry"


def test_the_command_takes_an_item_with_a_comma(log, capsys):
    main(["rules", str(log), "--transaction", "receipt", "--item", "product", "--lhs", "gin, dry"])
    assert "gin, dry => tonic" in capsys.readouterr().out


def test_advice_lists_columns_as_they_are_typed(tmp_path, capsys):
    rows = [f"{n // 2},{n * 1.5},{'tea' if n % 2 else 'jam'}" for n in range(200)]
    (tmp_path / "log.csv").write_text("\n".join(["receipt,unit price,product", *rows]))
    with pytest.raises(SystemExit):
        main(["rules", str(tmp_path / "log.csv")])
    assert "--ignore 'receipt,unit price" in capsys.readouterr().err


def test_a_file_of_single_items_keeps_their_names_whole(tmp_path):
    others = [[f"tea {n % 30}", f"cake {n % 31}"] for n in range(900)]
    found = find_rules([["whole milk", "rye bread"]] * 20 + others)
    (tmp_path / "new.txt").write_text("whole milk\nrye bread\n")
    assert found.recommend_each(tmp_path / "new.txt", 1)["item"].to_list() == ["rye bread", "whole milk"]


def test_letter_case_need_not_match():
    rules = find_rules(BASKETS)
    assert rules.recommend([" Item 3"]).equals(rules.recommend(["item 3"]))
    assert not rules.recommend([" Item 3"]).equals(rules.recommend([]))


def test_a_bestseller_that_the_basket_shuns_is_not_recommended():
    fillers = [[f"tea {n % 5}", *["milk"] * (n % 2)] for n in range(900)]
    rules = find_rules(
        [*fillers, *[["gin", f"tea {n % 5}"] for n in range(100)], *[["gin", "milk"]] * 2], groups=False
    )
    assert rules.recommend([], k=1)["item"].to_list() == ["milk"]
    assert "milk" not in rules.recommend(["gin"], k=3)["item"]
