"""The page in Chromium. The `page` fixture fails a test on a console error or a request to elsewhere."""

import json
import re
from functools import wraps

import numpy as np
import pandas as pd
import polars as pl
import pytest
from playwright.sync_api import expect

import standout
from explorer.pages import BEST, PUMPS, button, card, column, downloaded, expect_rows, fits_the_window, search
from explorer.serving import FAULTS
from standout.explorer import guard


def test_from_an_upload_to_the_exports(page, serve, tmp_path):
    page.goto(serve().link)
    expect(page.get_by_text("Up to 1,000 MB")).to_be_visible()
    assert "token" not in page.url
    page.get_by_label("File to open").set_input_files(FAULTS)
    expect(page.get_by_role("article", name="plant")).to_contain_text(
        f"Brno{(PUMPS.plant == 'Brno').mean():.0%}"
    )

    expect(page.locator("#file strong")).to_be_in_viewport(ratio=1)
    page.get_by_label("Type of plant").select_option("number")
    expect(page.get_by_role("alert")).to_contain_text("should hold numbers")
    page.get_by_label("Type of shift").select_option("ordered")
    page.get_by_label("Change the order of shift").click()
    button(page, "Move night up").click()
    button(page, "Use this order").click()
    expect(page.get_by_role("article", name="shift").locator(".name")).to_have_text(
        ["day", "night", "evening"]
    )
    page.get_by_label("Search torque").uncheck()
    button(page, "Make fault the target").click()
    expect(page.get_by_label("Target", exact=True)).to_have_value("fault")  # The form is drawn anew.
    page.get_by_label("Most conditions").fill("2")
    button(page, "Find subgroups").click()

    expect(column(page, "rows")).to_have_text(["183", "140", "137"])
    button(page.locator("thead"), "Rows").click()
    button(page.locator("thead"), "Rows").click()
    expect(column(page, "rows")).to_have_text(["137", "140", "183"])
    page.get_by_label("Filter the results").fill("no such words")
    expect(page.get_by_text("No subgroup holds these words")).to_be_visible()
    page.get_by_label("Filter the results").fill("LEEDS")
    expect(column(page, "rows")).to_have_text(["137"])
    column(page, "rows").click()
    expect_rows(page, "plant == 'Leeds' and shift == 'night'")

    subgroup, result = card(page, "Subgroup"), card(page, "Result")
    button(subgroup, "Rows").click()
    button(subgroup, "Next rows").click()
    expect(subgroup.get_by_text("21–40 of 137 rows")).to_be_visible()
    expect(subgroup.locator("tbody tr").first).to_contain_text(
        PUMPS.query("plant == 'Leeds' and shift == 'night'").serial.iloc[20]
    )
    assert len(pd.read_csv(downloaded(page, "Download these rows").path())) == 137
    button(subgroup, "Charts").click()
    expect(subgroup.locator("svg.marks").first).to_contain_text("of 137")
    button(subgroup, "SQL").click()
    page.get_by_label("Dialect", exact=True).select_option("mysql")
    expect(subgroup.locator("pre")).to_contain_text("`plant`")
    button(result, "Charts").click()
    button(result, "ROC space").click()
    expect(result.locator("svg.marks")).to_contain_text("ROC")
    button(result, "Python").click()
    expect(result.locator("pre")).to_contain_text(
        re.compile(r"'day', 'night', 'evening'.*ignore=\['torque'\].*depth=2", re.S)
    )

    expect(result).to_contain_text("Export the 1 shown")
    assert list(pd.read_csv(downloaded(page, "CSV").path())["size"]) == [137]
    button(result, "Table").click()
    page.get_by_label("Filter the results").fill("")
    assert json.loads(downloaded(page, "JSON").path().read_text())["subgroups"][0]["description"] == BEST
    button(subgroup, "Zoom").click()
    with page.expect_download() as queries:
        button(result, "SQL").click()
    assert queries.value.path().read_text().count("SELECT") == 3
    report = downloaded(page, "Report")
    assert report.suggested_filename == "faults-run1.html"
    report.save_as(saved := tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto(saved.as_uri())
    expect(page.locator("body")).to_contain_text("Borealis")


def test_the_figures_follow_every_kind_of_edit(found):
    page, text, badge = found, found.get_by_label("As text"), found.locator(".subgroup .badge")
    expect(badge).to_contain_text("Significant")
    page.get_by_role("button", name="Add plant = Porto").click()
    expect_rows(page, "seal_supplier == 'Borealis' and cure_temperature >= 185 and plant == 'Porto'")
    expect(badge).to_contain_text("untested")
    expect(page.locator(".tile[data-name=p], tr.selected")).to_have_count(0)
    page.get_by_label("Condition on plant").select_option("plant != Leeds")
    expect_rows(page, "seal_supplier == 'Borealis' and cure_temperature >= 185 and plant != 'Leeds'")
    button(page, "Drop plant != Leeds").click()
    expect(badge).to_contain_text("Significant")

    slider = page.get_by_label("Upper end of cure_temperature")
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    page.mouse.move(box["x"] + box["width"] - 8, middle := box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.85 * box["width"], middle, steps=4)
    expect(badge).to_contain_text("untested")  # While the button is still down.
    page.mouse.up()
    expect(page.locator("[aria-busy]")).to_have_count(0)
    expect_rows(page, f"seal_supplier == 'Borealis' and {text.input_value().split(' and ')[1]}")
    assert re.search(r"185 <= cure_temperature < \d", text.input_value())
    button(page, "Undo").click()
    expect(text).to_have_value(BEST)

    page.get_by_label("Add a condition").fill("humidty < 50")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'humidity'?")
    page.get_by_label("Add a condition").fill("humidity < 50")
    page.keyboard.press("Enter")
    expect_rows(page, "seal_supplier == 'Borealis' and cure_temperature >= 185 and humidity < 50")
    text.fill("torque > 1000")
    expect(page.get_by_role("alert")).to_contain_text("No row")
    text.fill("model=p300")
    expect_rows(page, "model == 'P300'")
    expect(text).to_have_value("model=p300")


def test_searching_inside_pinning_and_comparing(found):
    page = found
    button(page, "Pin").click()
    page.get_by_label("As text").fill("model = P300")
    expect_rows(page, "model == 'P300'")
    button(page, "Search inside").click()
    expect(card(page, "Result")).to_contain_text(f"{(PUMPS.model == 'P300').sum()} rows with model = P300")
    page.locator("tr", has_text="built").first.click()
    expect(page.get_by_label("As text")).to_have_value(re.compile("built"))
    button(page, "Pin").click()
    expect(button(page, "Unpin")).to_be_visible()
    page.get_by_role("link", name="Compare").click()
    page.reload()
    both = PUMPS.query(
        "seal_supplier == 'Borealis' and cure_temperature >= 185 "
        "and model == 'P300' and '2024-03-01' <= built < '2024-06-01'"
    )
    expect(column(page, "rows")).to_have_text(["183", "140"])
    expect(card(page, "Shared rows")).to_contain_text(f"{len(both) / 183:.0%}{len(both)} rows")
    page.get_by_role("link", name="Run 1").click()
    expect(page.get_by_label("As text")).to_have_value(BEST)
    button(page, "Search inside").click()
    expect(page.get_by_role("heading", name="Nothing stands out")).to_be_visible()
    button(page, "Close run 1").click()
    expect(page.get_by_role("link", name="Compare")).to_have_text("Compare1")


def test_drivers_without_a_group_are_not_called_nothing(page, serve, monkeypatch):
    find = standout.find_subgroups
    monkeypatch.setattr(
        standout, "find_subgroups", wraps(find)(lambda *given, **named: find(*given, **named)[:0])
    )
    page.goto(serve(FAULTS).link)
    search(page, "fault")
    expect(page.get_by_role("heading", name="No subgroups")).to_be_visible()


def test_the_keyboard_alone_will_do(found):
    page, focused = found, found.locator(":focus")

    def tab_to(name):
        for _ in range(60):
            page.keyboard.press("Tab")
            if name in page.evaluate(
                "document.activeElement.ariaLabel ?? document.activeElement.textContent"
            ):
                return
        pytest.fail(f"Tab never reaches {name}")

    tab_to("Borealis")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("heading", name="Subgroup 2")).to_be_visible()
    page.keyboard.press("ArrowUp")
    expect(page.get_by_label("As text")).to_have_value(BEST)
    tab_to("Lower end")
    page.keyboard.press("Home")
    expect_rows(page, "seal_supplier == 'Borealis'")
    page.keyboard.press("ArrowRight")
    expect(focused).to_have_attribute("aria-valuetext", re.compile(r"cure_temperature >= 1[56]"))
    tab_to("Add a condition")
    tab_to(" rows, ")
    page.keyboard.press("Enter")
    expect(page.locator(".conditions li")).to_have_count(3)
    expect(page.locator(".zoom[aria-busy]")).to_have_count(0)
    expect(page.locator(".zoom :focus")).to_have_count(1)


def test_a_search_shows_progress_leaves_the_page_alive_and_can_be_cancelled(endless, found):
    page = found
    page.get_by_text("More options").click()
    page.get_by_label("Seed").fill("99")
    button(page, "Find subgroups").click()
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "0.4")
    page.get_by_role("link", name="1 fault").click()
    button(page, "Drop cure_temperature >= 185").click()
    expect_rows(page, "seal_supplier == 'Borealis'")
    page.go_back()
    button(page, "Cancel").click()
    expect(page.get_by_text("The search was cancelled")).to_be_visible()
    assert endless.wait(30)
    page.get_by_label("Seed").fill("0.5")
    button(page, "Find subgroups").click()
    expect(page.get_by_role("alert")).to_contain_text("“Seed” must be a whole number")


def test_hot_spots_are_offered_only_targets_that_they_take(page, serve):
    page.goto(serve(FAULTS).link)
    page.get_by_label("Kind of target").select_option("Correlation")
    button(page, "Hot spots").click()
    expect(page.get_by_label("Kind of target")).to_have_count(0)
    search(page, "plant", "hot spots")
    expect(page.get_by_label("Measure")).not_to_contain_text("Each class")
    expect(card(page, "Result")).to_contain_text(f"plant = {PUMPS.plant.value_counts().idxmin()}")
    button(page, "Subgroups").click()
    expect(page.get_by_label("Measure")).to_contain_text("Each class")


def test_the_clusters_box_takes_auto(page, serve, tmp_path):
    path = tmp_path / "three_groups.csv"
    rows = [
        f"{100 * (n % 3) + n % 7 / 10},{100 * (n % 3 == 1) + n % 11 / 10},{n % 3 + n % 5}" for n in range(300)
    ]
    path.write_text("\n".join(["x,y,cost", *rows]))
    page.goto(serve(path).link)
    button(page, "Hot spots").click()
    page.get_by_label("Clusters").fill(" auto ")
    search(page, "cost", "hot spots")
    expect(page.get_by_role("heading", name="Rule 1")).to_be_visible()
    button(page, "Clusters").click()
    expect(column(page, "rows")).to_have_text(["100"] * 3)


def test_hot_spots_and_baskets(page, serve, groceries):
    page.goto(serve(FAULTS).link)
    button(page, "Hot spots").click()
    page.get_by_label("Clusters").fill("4")
    page.get_by_label("Target", exact=True).select_option("repair_cost")
    page.get_by_text("More options").click()
    page.get_by_label("Describe by").select_option("search")
    button(page, "Find hot spots").click()
    expect(page.get_by_role("heading", name="Rule 1")).to_be_visible()
    button(page, "Clusters").click()
    expect(column(page, "rows")).to_have_count(4)
    assert sum(int(cell.replace(",", "")) for cell in column(page, "rows").all_inner_texts()) == len(PUMPS)
    page.locator(".links").get_by_role("button", name="Rule 2", exact=True).click()
    expect(page.get_by_role("heading", name="Rule 2")).to_be_visible()
    page.get_by_label("As text").fill("plant = Brno")
    button(card(page, "Subgroup"), "Charts").click()
    expect(page.locator("svg.marks").first).to_contain_text(f"Inside: {(PUMPS.plant == 'Brno').sum()} rows")

    page.get_by_label("File to open").set_input_files(groceries)
    expect(page.locator("#file strong")).to_have_text("groceries.txt")
    button(page, "Rules").click()
    button(page, "Find rules").click()
    page.get_by_label("Filter the results").fill("jam, bread")
    expect(page.locator(".results tbody tr").first).to_contain_text(
        re.compile(r"(bread ⇒ jam|jam ⇒ bread)100")
    )
    button(page, "Recommend").click()
    page.get_by_label("Find an item").fill("BREA")
    button(page, "bread").first.click()
    expect(page.get_by_role("table", name="Recommendations").locator("tbody tr").first).to_have_text(
        "jam100.0%bread"
    )
    button(page, "Charts").click()
    expect(page.locator("svg.marks")).to_contain_text(re.compile("lift", re.I))
    assert "jam" in downloaded(page, "Report").path().read_text()


def test_hostile_text_stays_text_in_a_narrow_window(page, serve, hostile):
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto(serve(hostile).link)
    expect(page.get_by_role("heading", name="</script><img src=x onerror=alert(1)>")).to_be_visible()
    assert fits_the_window(page)
    page.get_by_label("Target", exact=True).select_option("=y")
    page.get_by_label("Measure").select_option("Share of <i>bad</i>")
    button(page, "Find subgroups").click()
    subgroup = card(page, "Subgroup")
    expect(subgroup.get_by_role("status")).to_contain_text("=y = <i>bad</i>")
    page.get_by_label("Condition on a.b[0]").select_option('"a.b[0]" = "</script><script>alert(2)</script>"')
    expect(subgroup.get_by_role("status")).to_contain_text("a.b[0] is </script><script>alert(2)</script>")
    for tab, text in (
        ("Zoom", 'it\'s "so"'),
        ("Charts", "a.b[0]"),
        ("Rows", "</script><script>"),
        ("SQL", "'''; DROP"),
    ):
        button(subgroup, tab).click()
        expect(subgroup.locator(".detail")).to_contain_text(text)
        assert fits_the_window(page)
    button(page, "Pin").click()
    page.get_by_role("link", name="Compare 1").click()
    expect(card(page, "Pinned subgroups")).to_contain_text("DROP TABLE")
    assert fits_the_window(page) and page.locator("main :is(img, script, b)").count() == 0


def test_a_wide_table_comes_a_page_at_a_time(page, serve, tmp_path):
    cells = np.random.default_rng(0).integers(2, size=(5000, 120))
    pl.DataFrame({f"c{at}": each for at, each in enumerate(cells)} | {"y": cells[4321]}).write_parquet(
        path := tmp_path / "wide.parquet"
    )
    served = serve(path)
    run = served.search("y", depth=1)
    page.goto(served.link)
    expect(page.get_by_text("1–24 of 5,001 columns")).to_be_visible()
    page.get_by_label("Find a column").fill("c499")
    expect(page.get_by_role("article")).to_have_count(11)
    page.goto(f"{served.address}#run-{run}")
    button(page, "Start from all rows").click()
    expect(page.locator(".zoom h3").first).to_have_text("c4321")
    expect(page.locator(".zoom h3")).to_have_count(12)


def test_refusals_are_put_into_words(page, serve, monkeypatch, tmp_path):
    served = serve(upload_limit=1000)
    monkeypatch.setattr(guard, "_SOCKETS", tmp_path / "absent")
    page.goto(served.address)
    expect(page.get_by_role("alert")).to_contain_text("Open the whole link")
    page.goto(served.link)
    expect(page.get_by_text("Up to 0.001 MB")).to_be_visible()  # Only then does the page take a file.
    page.get_by_label("File to open").set_input_files(FAULTS)
    expect(page.get_by_role("alert")).to_contain_text("For a larger file, run: standout explore FILE")
    served.stop()
    page.get_by_label("File to open").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": b"x\n1"}
    )
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    assert ["Failed to load" in problem for problem in page.problems] == [True, True]
    page.problems.clear()


def test_a_change_with_its_waterfall(page, serve):
    page.goto(serve(FAULTS).link)
    button(page, "Change").click()
    page.get_by_label("Compare by").select_option("plant")
    page.get_by_label("Before").select_option("Brno")
    page.get_by_label("After").select_option("Leeds")
    page.get_by_label("Target", exact=True).select_option("fault")
    button(page, "Explain the change").click()
    shares = (PUMPS.fault == "yes").groupby(PUMPS.plant).mean()
    expect(page.locator("svg.marks")).to_contain_text(
        re.compile(f"{shares['Brno']:.1%}.*{shares['Leeds']:.1%}")
    )
    change = standout.explain_change(FAULTS, "fault", by="plant", before="Brno", after="Leeds")
    expect(page.locator(".results .description")).to_have_text(
        [*(each.description for each in change), "everywhere"]
    )


def test_a_drivers_level_can_be_taken_in_hand(found):
    button(found, "Drivers").click()
    found.locator(".links").get_by_role("button", name="Borealis").click()
    expect_rows(found, "seal_supplier == 'Borealis'")
