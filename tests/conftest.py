import os
import shutil
import signal
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import servers
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["COLUMNS"] = "110"  # Tables wrap to the terminal.


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and peers' outputs that lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "reference").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the reference data in ../shared")
    return folder


@pytest.fixture(scope="session")
def postgres():
    """A PostgreSQL server of this process's own: see `servers.Server`."""
    yield from _started(servers.postgres_server)


@pytest.fixture(scope="session")
def mariadb():
    yield from _started(servers.mariadb_server)


def _started(start):
    try:
        with start() as server:
            yield server
    except servers.NotInstalled as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def browser():
    """The Chromium on PATH, driven by Playwright."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """A fresh tab. The test fails on a console error, a dialog, or a request that would leave the machine."""
    problems = []

    def is_foreign(url):
        parts = urlsplit(url)
        return parts.scheme not in ("file", "data", "blob") and parts.hostname not in (
            "127.0.0.1",
            "localhost",
        )

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.route(is_foreign, lambda route: (problems.append(route.request.url), route.abort()))
        tab = context.new_page()
        tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
        tab.on("pageerror", lambda error: problems.append(str(error)))
        tab.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        tab.problems = problems  # A test that provokes an error on purpose removes it from here.
        yield tab
    assert problems == []
