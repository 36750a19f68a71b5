"""One pass through the page and a report in the system's Firefox, which Playwright cannot drive."""

import os
import shutil
import socket

import pytest
from marionette_driver import By, Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from explorer.pages import BEST, PATIENCE_MS, PUMPS
from explorer.serving import FAULTS


class Firefox(Marionette):
    def shown(self, selector, text=""):
        """The first visible element that holds a text, once there is one."""

        def first(_):
            return next(
                (
                    each
                    for each in self.find_elements(By.CSS_SELECTOR, selector)
                    if text in each.text and each.is_displayed()
                ),
                None,
            )

        waiting = Wait(self, PATIENCE_MS / 1000, ignored_exceptions=errors.StaleElementException)
        return waiting.until(first, message=f"No {selector} holds {text!r}")

    def fits_the_window(self):
        return self.execute_script("return document.documentElement.scrollWidth <= window.innerWidth")


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Firefox on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    browser = Firefox(port=port, bin=program, headless=True, gecko_log=str(tmp_path / "firefox.log"))
    browser.start_session()
    browser.set_window_rect(width=1280, height=900)
    yield browser
    profile = browser.instance.profile
    browser.cleanup()
    profile.cleanup()


def test_the_page_and_a_report(firefox, serve, tmp_path):
    served, borealis = serve(), PUMPS[PUMPS.seal_supplier == "Borealis"]
    firefox.navigate(served.link)
    firefox.shown("#examples button")
    firefox.execute_script("document.getElementById('chooser').hidden = false")  # Or it takes no keys.
    firefox.find_element(By.ID, "chooser").send_keys(str(FAULTS))
    firefox.shown(".suggestions button", "fault = yes").click()
    firefox.shown(".slider input").send_keys(Keys.HOME)
    firefox.shown(".tile[data-name=rows] strong", str(len(borealis)))
    firefox.refresh()
    firefox.shown(".zoom button", "Porto").click()
    firefox.shown(".tile[data-name=rows] strong", str((borealis.plant == "Porto").sum()))
    firefox.shown("[aria-label=Result] button", "Charts").click()
    firefox.shown("svg.marks text", "by subgroup")
    assert firefox.fits_the_window()

    (report := tmp_path / "report.html").write_text(served.ask("export", run=1, form="html")["text"], "utf-8")
    firefox.navigate(report.as_uri())
    firefox.shown("svg text", "Borealis")
    firefox.shown("td", BEST)
    firefox.shown("th button", "rows").click()
    firefox.shown("th[aria-sort=descending]", "rows")
    assert firefox.fits_the_window()
