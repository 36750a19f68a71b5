"""Model targets in the explorer."""

import model_oracle as oracle
import pytest
from playwright.sync_api import expect

FRAME = oracle.table(5, 900)


@pytest.fixture
def served(serve, tmp_path):
    FRAME.to_csv(tmp_path / "models.csv", index=False)
    return serve(tmp_path / "models.csv")


@pytest.mark.parametrize("kind", oracle.COLUMNS)
def test_the_zoom_table_has_each_models_statistic(served, kind):
    run = served.search(list(oracle.COLUMNS[kind]), kind=kind, columns=list(oracle.SEARCHED))
    zoom, part = served.ask("zoom", run=run, where="a = p", text="b"), FRAME[FRAME.a == "p"]
    (values,) = (each["values"] for each in zoom["columns"] if each["name"] == "b")
    expected = [oracle.statistic(kind, rows, FRAME) for rows in (part, *(part[part.b == b] for b in "pqr"))]
    assert [each["mean"] for each in (zoom, *values)] == pytest.approx(expected)


def test_a_model_is_picked_searched_and_drawn(page, served):
    page.goto(served.link)
    page.get_by_label("Kind of target").select_option(label="A treatment's effect")
    page.get_by_label("Outcome", exact=True).select_option("y")
    page.get_by_label("Treatment", exact=True).select_option("arm")
    page.get_by_role("button", name="Find subgroups", exact=True).click()
    expect(page.get_by_label("As text")).to_have_value("a = p", timeout=20_000)
    effect = oracle.statistic("Effect", FRAME[FRAME.a == "p"], FRAME)
    expect(page.locator(".tile[data-name=effect] strong")).to_have_text(f"{effect:.2f}")
    page.get_by_role("group", name="Subgroup", exact=True).get_by_role("button", name="Charts").click()
    expect(page.get_by_text("Each arm, inside and outside")).to_be_visible(timeout=20_000)
