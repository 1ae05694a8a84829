import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from page import Page
from reports import Report, as_scan, replay, write_usage
from selenium import webdriver

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Every name fails to resolve, so the page has to work offline.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=1360,1000",
]


@pytest.fixture(scope="session")
def browser(tmp_path_factory: pytest.TempPathFactory) -> Iterator[webdriver.Chrome]:
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    driver = shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in [*FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


@pytest.fixture
def page(browser: webdriver.Chrome, tmp_path: Path) -> Iterator[Page]:
    """A wide screen with a mouse. Any error in the browser's console fails the test."""
    page = Page(browser, tmp_path)
    page.resize(1360)
    page.emulate_media()
    yield page
    browser.get("about:blank")
    assert browser.get_log("browser") == []


@pytest.fixture(scope="session")
def replayed(tmp_path_factory: pytest.TempPathFactory) -> Report:
    """What `replay` makes of five files of 14 days."""
    folder = tmp_path_factory.mktemp("usage")
    for i in range(5):
        write_usage(folder / f"{i}.csv", cores=0.2 * (i + 1))
    return replay(folder)


@pytest.fixture
def scan(replayed: Report) -> Report:
    return as_scan(replayed)
