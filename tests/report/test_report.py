"""What a report says, read from its HTML."""

import html
import re
from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from charts.cases import FAULTS, TEXTBOOK, baskets, case, wordy_table

import standout
from standout.cli import main
from standout.errors import Message, Setting


def words(page):
    return " ".join(html.unescape(re.sub(r"(?s)<(style|script|svg).*?</\1>|<[^>]*>", " ", page)).split())


def code(page):
    return html.unescape(re.findall(r"(?s)<pre><code>(.*?)</code>", page)[-1])


def test_it_tells_the_findings_in_order_and_holds_no_rows(tmp_path):
    found = case("share")
    found.save(tmp_path / "found.json")
    standout.load(tmp_path / "found.json").report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    text = words(page)
    parts = [
        "Findings " + " ".join(f"{rank} {each}" for rank, each in enumerate(found.sentences(), 1)),
        "The figures",
        *(" ".join(found.rows_sql(each).split()) for each in found),
        *found.notes,
        "How to repeat",
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert "mere chance is at most 5%" in text
    assert "SN-4" not in page


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("classes", ["Each class of plant", "Nothing was tested"], "p-value"),
        ("within", ["rows with plant = Leeds"], "Nothing was tested"),
        ("adjusted", ["beyond what is predicted by model", "Predicted by known drivers"], "Share of y"),
        ("miss", ["Nothing stands out", "It is not a finding", "The closest miss"], "Findings"),
        ("nothing", ["no group that meets its limits"], "The figures"),
        ("tiny groups", ["In detail"], "95% interval"),
    ],
)
def test_it_claims_no_more_than_was_shown(name, said, unsaid):
    text = words(case(name).to_html())
    assert [each for each in said if each not in text] == []
    assert unsaid not in text


def test_hot_spots_say_which_rules_may_be_chance(tmp_path):
    case("hot spots").save(tmp_path / "hot.json")
    found = standout.load(tmp_path / "hot.json")
    real, unsure = replace(found[0], p_value=0.01), replace(found[0], p_value=0.2)
    page = replace(found, subgroups=(real, unsure)).to_html()
    assert "4 clusters of similar rows, and 1 of the 2 rules for them passes" in words(page)
    assert words(page).count("This may be chance.") == 1
    assert all(title in page for title in ("Clusters by size and score", "What sets each cluster apart"))
    assert "none differs by more than chance explains" in found[:0].to_html()


def test_alternatives_are_named():
    table = pl.read_csv(FAULTS).with_columns(seal_code=pl.col("seal_supplier").str.head(2))
    found = standout.find_subgroups(table, "fault", "yes", k=1)
    assert f"in common): {found[0].alternatives[0].description}" in words(found.to_html())


@pytest.mark.parametrize("name", ["within", "adjusted", "classes", "tiny groups", "hot spots"])
def test_the_code_repeats_the_search(name):
    scope = {"data": FAULTS}
    exec(case(name).to_python(), scope)
    assert scope["found"] == case(name)


@pytest.mark.parametrize("options", [{"pi": 0.9}, {"min_support": 30, "min_confidence": 0.5}])
def test_rules(options):
    rules = standout.find_rules(baskets(), **options)
    page, scope = rules.to_html(), {"baskets": baskets()}
    exec(code(page), scope)
    assert scope["found"].to_json() == rules.to_json()
    first = rules.to_polars().row(0, named=True)
    assert f"{first['confidence']:.0%} also hold {first['rhs']} ({first['count']} baskets)" in words(page)
    assert ("Nothing was tested" in page) == ("min_support" in options)
    assert "no rules" in rules[:0].to_html()


def test_it_stays_under_2_mb_with_many_long_findings():
    # Ampersands take five bytes each in HTML.
    table = wordy_table(words=150, word="&&&&&&&&")
    found = standout.find_subgroups(table, "y", k=5000, depth=6, quality="gain", **TEXTBOOK)
    page = replace(found, notes=["&" * 5000] * 5000).to_html()
    assert len(page.encode()) < 2_000_000
    assert f"first 200 of {len(found):,}" in page


def test_it_stays_under_2_mb_with_many_long_clusters():
    table = wordy_table(words=150, word="&&&&&&&&")
    labels = ["&" * 900 + str([cell == "no" for cell in row]) for row in table.drop("y").rows()]
    found = standout.find_hotspots(table, "y", clusters=labels, depth=6)
    assert len(found.scores) > 50
    assert len(replace(found, notes=["&" * 5000] * 5000).to_html().encode()) < 2_000_000


def test_it_stays_under_2_mb_with_many_long_rules():
    rules = standout.find_rules([[item + "&" * 400 for item in each] for each in baskets()], min_support=1)
    assert len(rules) > 10_000
    assert len(rules.to_html().encode()) < 2_000_000


def test_it_opens_with_its_data_its_date_three_sentences_and_a_picture(tmp_path):
    opening = case("share").to_html().partition('<section id="findings">')[0].partition("<main>")[2]
    assert f'Data: faults.csv · Made on <time datetime="{date.today()}">' in opening
    assert (opening.count("<p>"), opening.count('<figure class="wide">')) == (3, 1)
    assert case("share").sentences()[0] in words(opening) and not re.search(r"\blift\b", words(opening))
    case("nothing").report(tmp_path / "report.html", data_name="Pumps, <March>")
    assert "Data: Pumps, &lt;March&gt;" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_notes_are_in_plain_words_also_after_loading(tmp_path):
    note = Message("For all of them, use ", Setting("diverse", False), " and ", Setting("within", ...), ".")
    replace(case("nothing"), notes=[note]).save(tmp_path / "found.json")
    loaded = standout.load(tmp_path / "found.json")
    assert loaded.notes == ["For all of them, use diverse=False and within=."]
    assert "adds something new: off” and the setting “Search inside”." in words(loaded.to_html())


@pytest.mark.parametrize(("cell", "said"), [("${}", "$41.3"), ("{}%", "41.3%"), ("{} €", "41.3 €")])
def test_a_mean_has_the_unit_of_its_cells(tmp_path, cell, said):
    pl.read_csv(FAULTS).with_columns(repair_cost=pl.format(cell, "repair_cost")).write_csv(
        tmp_path / "units.csv"
    )
    found = standout.find_subgroups(tmp_path / "units.csv", "repair_cost", depth=1, k=1)
    assert f"the average repair_cost is {said}." in words(found[:0].to_html())
    assert f"the {said} overall" in found.sentences()[0] or f"against {said} overall" in found.sentences()[0]


def test_an_effect_on_a_share_is_in_percentage_points():
    table = (
        pl.read_csv(FAULTS).with_columns(borealis=pl.col("seal_supplier") == "Borealis").drop("seal_supplier")
    )
    found = standout.find_subgroups(table, standout.Effect("fault", "borealis"), depth=1)
    assert f"is +{100 * found[0].mean:.1f} percentage points, against " in words(found.to_html())


def test_a_bad_path_is_named(tmp_path):
    with pytest.raises(standout.InputError, match="Cannot write"):
        case("nothing").report(tmp_path / "no folder" / "report.html")


@pytest.mark.parametrize("command", ["subgroups", "hotspots", "itemsets", "rules"])
def test_the_commands_write_one_that_shows_the_command(command, tmp_path, capsys):
    source, report = tmp_path / "my baskets.txt", tmp_path / "report.html"
    source.write_text("\n".join("\t".join(each) for each in baskets()))
    given = [str(source)] if command in ("itemsets", "rules") else [str(FAULTS), "--target", "fault=yes"]
    given += ["--clusters", "3", "--parts", "0"] if command == "hotspots" else []
    main([command, *given, "--format", "csv", "--report", str(report)])
    assert code(report.read_text(encoding="utf-8")).startswith(f"standout {command} ")
    assert f"Data: {Path(given[0]).name}" in report.read_text(encoding="utf-8")
    assert capsys.readouterr().out.count("\n") > 1


@pytest.mark.parametrize("more", [["--report", "data.csv"], ["--report", "one", "--save", "./one"]])
def test_a_report_overwrites_neither_the_data_nor_the_result(more, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_bytes(FAULTS.read_bytes())
    with pytest.raises(SystemExit, match="2"):
        main(["subgroups", "data.csv", "--target", "fault", *more])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [FAULTS.read_bytes()]
