"""The page loses no work and shows nothing stale: with reloads, two tabs, and slow or failed requests."""

import pytest
from playwright.sync_api import expect

from explorer.pages import BEST, button, column, downloaded, expect_rows, search
from explorer.serving import FAULTS


def test_a_reload_and_a_second_tab_have_the_form_the_edit_and_the_file(found):
    page, other = found, found.context.new_page()
    other.goto(page.url)
    page.get_by_label("Most conditions").fill("2")
    page.get_by_role("button", name="Add plant = Porto").click()
    page.get_by_label("SQL for").select_option("sqlite")
    page.get_by_role("link", name="Data").click()
    page.get_by_label("Search torque").uncheck()
    expect(page.locator(".more .count")).to_have_text("1")
    page.reload()
    expect(page.get_by_label("Search torque")).not_to_be_checked()
    page.go_back()
    for tab in (page, other):
        expect(tab.get_by_label("Most conditions")).to_have_value("2")
        expect(tab.get_by_label("As text")).to_have_value(f"{BEST} and plant = Porto")
        expect(tab.get_by_label("SQL for")).to_have_value("sqlite")

    button(other, "Close run 1").click()
    other.get_by_label("File to open").set_input_files(
        {"name": "b.csv", "mimeType": "", "buffer": b"x,y\n1,a\n2,b"}
    )
    expect(page.locator("#file strong")).to_have_text("b.csv")
    expect(page.get_by_role("article")).to_have_count(2)
    expect(page.get_by_role("link", name="1 fault")).to_have_count(0)
    button(page, "Undo opening b.csv").click()
    button(page, "Undo closing run 1").click()
    page.get_by_role("link", name="1 fault").click()
    expect(page.get_by_label("As text")).to_have_value(f"{BEST} and plant = Porto")


def test_slow_reads_lose_no_type_and_no_order(page, serve, held_reads):
    page.goto(serve(FAULTS).link)
    page.get_by_label("Type of shift").select_option("ordered")
    page.get_by_label("Change the order of shift").click()
    button(page, "Move night up").click()
    held_reads.hold("faults.csv")
    page.get_by_label("Type of torque").select_option("category")
    page.get_by_label("Type of plant").select_option("ordered")
    expect(page.get_by_text("Reading the file again")).to_be_visible()
    search(page, "fault")
    held_reads.release()
    expect(page.locator(".about")).to_contain_text("torque: categoryplant: ordered")
    page.go_back()
    expect(page.get_by_label("Type of torque")).to_have_value("category")
    expect(page.get_by_role("article", name="shift").locator("li span")).to_have_text(
        ["day", "night", "evening"]
    )


def test_failed_requests_are_sent_again_and_done_once(page, serve):
    page.goto(serve(FAULTS).link)
    # The server does the work, and only its answer is lost.
    page.route("**/api/start?*", lambda route: (route.fetch(), route.abort()), times=1)
    for name in ("sync?*", "result", "zoom"):
        page.route(f"**/api/{name}", lambda route: route.abort(), times=2)
    search(page, "fault")
    expect(page.get_by_role("button", name="Add plant = Porto")).to_be_visible()
    expect(column(page, "rows").first).to_have_text("183")
    expect(page.locator("#views .tab")).to_have_count(3)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert {"Failed to load" in problem for problem in page.problems} == {True}
    page.problems.clear()


def test_a_double_click_does_one_thing(found):
    page, text = found, found.get_by_label("As text")
    button(page, "Drop seal_supplier = Borealis").dblclick(delay=150)
    expect_rows(page, "cure_temperature >= 185")
    page.locator(".zoom button.value").first.dblclick(delay=150)
    expect(page.locator("[aria-busy]")).to_have_count(0)
    expect(page.locator(".conditions li")).to_have_count(2)
    button(page, "Undo").click()
    expect(text).to_have_value("cure_temperature >= 185")
    button(page, "Find subgroups").dblclick(delay=150)
    expect(page.get_by_role("link", name="2 fault")).to_have_attribute("aria-current", "page")
    expect(page.locator("#views .tab")).to_have_count(4)


def test_undo_returns_to_the_edit(found):
    page, text, edit = found, found.get_by_label("As text"), f"{BEST} and plant = Porto"
    page.get_by_role("button", name="Add plant = Porto").click()
    expect(text).to_have_value(edit)
    column(page, "rows").last.click()
    expect(text).not_to_have_value(edit)
    button(page, "Undo").click()
    expect(text).to_have_value(edit)
    text.fill("torque > 1000")
    expect(page.get_by_role("alert")).to_contain_text("No row")
    button(page, "Undo").click()
    expect(text).to_have_value(edit)
    for _ in range(3):
        page.keyboard.press("Enter")
    expect(text).to_have_value(BEST)
    button(page, "Redo").click()
    expect(text).to_have_value(edit)


def test_a_saved_workspace_outlasts_the_command(found, serve, tmp_path):
    page = found
    button(page, "Drop cure_temperature >= 185").click()
    button(page, "Pin").click()
    saved = downloaded(page, "Save the workspace")
    saved.save_as(path := tmp_path / saved.suggested_filename)
    page.goto(serve().link)
    expect(button(page, "Choose a file…")).to_be_visible()
    page.get_by_label("File to open").set_input_files(path)
    expect(page.get_by_role("status")).to_contain_text("Open faults.csv to go on")
    page.get_by_label("File to open").set_input_files(FAULTS)
    page.get_by_role("link", name="1 fault").click()
    expect_rows(page, "seal_supplier == 'Borealis'")
    expect(button(page, "Unpin")).to_be_visible()


@pytest.mark.parametrize("start", ["suggestion", "example"])
def test_one_click_gives_a_first_answer(page, serve, start):
    page.goto(serve(FAULTS if start == "suggestion" else None).link)
    page.get_by_role(
        "button", name="Where is fault = yes" if start == "suggestion" else "customers.csv"
    ).click()
    expect(page.locator(".subgroup .badge")).to_contain_text("Significant")
