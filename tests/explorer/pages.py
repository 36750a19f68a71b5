"""What the tests of the page share."""

import pandas as pd
from playwright.sync_api import expect

from explorer.serving import FAULTS

PUMPS = pd.read_csv(FAULTS)
BEST = "seal_supplier = Borealis and cure_temperature >= 185"

PATIENCE_MS = 90_000  # Long enough for a first search to be compiled.

expect.set_options(timeout=PATIENCE_MS)


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def card(page, name):
    return page.get_by_role("region", name=name, exact=True).first


def column(page, name):
    return page.locator(f".results td[data-name={name}]")


def search(page, target, what="subgroups"):
    page.get_by_label("Target", exact=True).select_option(target)
    button(page, f"Find {what}").click()


def expect_rows(page, query):
    """The live figures are those of these pumps."""
    pumps = PUMPS.query(query)
    expect(page.locator(".tile[data-name=rows] strong")).to_have_text(f"{len(pumps):,}")
    expect(page.locator(".tile[data-name=share] strong")).to_have_text(f"{(pumps.fault == 'yes').mean():.1%}")


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return download.value


def fits_the_window(page):
    expect(page.locator("[aria-busy]")).to_have_count(0)
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
