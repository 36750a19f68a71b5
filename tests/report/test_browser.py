"""Reports in real Chromium. The `page` fixture fails a test on any console error or outside request."""

import re

import pytest
from charts.cases import PATH_LIKE, QUOTES, SCRIPT, baskets, case

import standout
from standout.present import embedding


@pytest.fixture
def show(page, tmp_path):
    def open_offline(text):
        (tmp_path / "page.html").write_text(text, encoding="utf-8")
        page.context.set_offline(True)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    return open_offline


def column(page, name):
    place = page.locator("th").all_text_contents().index(name)
    return page.locator(f"tbody td:nth-child({place + 1})").all_text_contents()


def test_it_is_one_file_whose_links_lead_to_cards(page, show):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    show(case("share").to_html())
    assert len(requests) == 1
    assert page.locator("svg:visible").count() == 3 + 2 * len(case("share"))
    page.get_by_label("Details of finding 2").click()
    assert case("share")[1].description in page.locator(":target").inner_text()


def test_the_keyboard_sorts_the_table(page, show):
    found = case("textbook")[::8]
    show(found.to_html())
    sizes = [f"{size:,}" for size in sorted(each.size for each in found)]
    page.get_by_role("button", name="#", exact=True).focus()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert column(page, "rows") == sizes[::-1]
    page.keyboard.press("Space")
    assert column(page, "rows") == sizes
    assert page.locator("th[aria-sort=ascending]").all_text_contents() == ["rows"]
    page.get_by_role("button", name="#", exact=True).click()
    assert column(page, "subgroup") == [each.description for each in found]


def test_p_values_sort_as_numbers(page, show):
    show(case("share")[::-1].to_html())
    page.get_by_role("button", name="p", exact=True).click()
    assert column(page, "p") == sorted(column(page, "p"), key=float)
    assert column(page, "#") != ["1", "2", "3"]


@pytest.mark.parametrize("name", ["hostile mean", "hostile share", "rules"])
def test_users_text_stays_text(page, show, name):
    found = standout.find_rules(baskets()) if name == "rules" else case(name)
    text = show(found.to_html()).locator("#findings").inner_text()
    assert all(each in text for each in (SCRIPT, QUOTES, *([] if name == "rules" else [PATH_LIKE])))
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert "How to repeat" in page.locator("main").inner_text()


def test_names_of_clusters_stay_text(page, show):
    assert SCRIPT in show(case("hostile clusters").to_html()).locator("#cards").inner_text()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_long_descriptions_fit_a_phone_and_paper(page, show):
    show(case("wordy").to_html())
    for media, width in (("screen", 360), ("screen", 700), ("print", 690)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        scales = page.locator("svg:visible").evaluate_all(
            "all => all.map(svg => svg.getBoundingClientRect().width / svg.viewBox.baseVal.width)"
        )
        assert min(scales) > 0.7  # So that the text in them can still be read.
    assert 1 < len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) < 8


def test_it_can_be_read_without_scripts(browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.set_content(case("one mean").to_html())
        assert page.locator("svg:visible").count() == 4
        assert page.locator("tbody tr").count() == 1


def test_the_bundle_draws_every_chart_offline(page, show):
    charts = [
        found.plot(kind).to_json(validate=False)
        for found in map(case, ("hostile mean", "hostile share"))
        for kind in found.plot_kinds()
    ]
    place = "document.body.appendChild(document.createElement('div'))"
    draw = f"chart => vegaEmbed({place}, chart, {{renderer: 'svg', actions: false}})"
    show(
        f"<meta charset=utf-8><body><script type=module>{embedding.vega_bundle()}</script>"
        f"<script type=module>window.done = Promise.all([{','.join(charts)}].map({draw}))</script>"
    )
    assert (
        page.evaluate("done.then(views => views.length)") == page.locator("svg.marks").count() == len(charts)
    )
    page.locator(".mark-symbol path").first.hover()
    assert SCRIPT in page.locator("#vg-tooltip-element").inner_text().replace("\u200b", "")
    assert page.locator("img").count() == 0
