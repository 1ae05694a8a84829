"""A report on a large fleet, straight from `replay`."""

import math

import pytest
from page import Page
from reports import START, Report, replay
from selenium.webdriver import Keys

HOSTILE = "<img src=x onerror=alert(1)>&amp;<!--.csv"


@pytest.fixture(scope="module")
def fleet(tmp_path_factory: pytest.TempPathFactory) -> Report:
    """1,000 series, each using more CPU than the one before."""
    folder = tmp_path_factory.mktemp("usage")
    for i in range(1000):
        rows = (
            f"{START + 3600 * hour},{(i + 20) / 1000 * (1.5 + math.sin(hour / 3.82)):.4f},3e8"
            for hour in range(336)
        )
        name = HOSTILE if i == 0 else f"service-{i:04}.csv"
        (folder / name).write_text("timestamp,cpu,memory\n" + "\n".join(rows))
    return replay(folder)


def names(page: Page) -> list[str]:
    script = "return [...document.querySelectorAll('.toggle b')].map((name) => name.textContent)"
    return list(page.browser.execute_script(script))


def test_it_is_one_file_that_sums_up_the_fleet(page: Page, fleet: Report) -> None:
    page.open(fleet)
    assert "than VPA for 1,000 containers" in page.text("#headline")
    assert page.browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert page.file.stat().st_size < 10e6
    assert not page.one("#team").is_displayed()
    assert len(names(page)) == 100
    assert "The first 100 of 1,000 containers" in page.text("#shown")
    page.one("#more").send_keys(Keys.ENTER)
    assert len(names(page)) == 1000
    assert page.rows(":focus") == page.rows()[100:101]


def test_it_carries_the_chart_librarys_licence(replayed: Report) -> None:
    assert "Permission is hereby granted, free of charge" in replayed.html()


def test_it_sorts_by_number_in_both_directions(page: Page, fleet: Report) -> None:
    page.open(fleet)
    page.click("#sort-cpu-krr")
    assert names(page)[:2] == ["service-0999.csv", "service-0998.csv"]
    page.click("#sort-cpu-krr")
    assert names(page)[:2] == [HOSTILE, "service-0001.csv"]


def test_it_finds_names_and_shows_them_as_text(page: Page, fleet: Report) -> None:
    page.open(fleet)
    page.one("#filter").send_keys("ONERROR")
    page.click(".toggle[aria-expanded=false]")
    page.visit(page.browser.current_url)
    assert names(page) == [HOSTILE]
    assert len(page.open_rows()) == 1
    assert page.all("img") == []
    page.one("#filter").send_keys(" absent")
    assert "No container matches" in page.text("#containers")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_follows_the_colour_scheme_until_told_otherwise(
    page: Page, replayed: Report, scheme: str
) -> None:
    def is_dark() -> bool:
        return int(page.one("body").value_of_css_property("background-color").split(",")[1]) < 128

    page.open(replayed)
    page.emulate_media(scheme=scheme)
    assert is_dark() == (scheme == "dark")
    assert page.drawn_width("cpu", "ours") > 300
    page.click("#theme")
    assert is_dark() != (scheme == "dark")
    assert page.drawn_width("cpu", "ours") > 300
