"""Nothing is cut off, on a screen of any width or on paper."""

import base64
import re

import pytest
from page import Page
from reports import API, HELD, Report, add_templates, as_explain

OPEN = f"#open={API}&open={HELD}&open=hpa:shop/api"
# Both sides of each width at which the layout changes.
WIDTHS = [390, 600, 719, 720, 979, 980, 1100, 1279, 1280]
A4_INCHES = {"paperWidth": 8.27, "paperHeight": 11.69}
A4_TEXT_PIXELS = 703


@pytest.fixture(params=["replay", "scan", "scan after adoption", "explain"])
def report(request: pytest.FixtureRequest, replayed: Report, scan: Report) -> Report:
    if request.param == "scan after adoption":
        add_templates(scan)
    if request.param == "explain":
        as_explain(scan, "live")
    return replayed if request.param == "replay" else scan


def open_with_charts(page: Page, report: Report) -> None:
    page.open(report, OPEN if "today" in report.data["totals"] else "")
    assert len(page.all("canvas")) >= 2


def test_everything_is_readable_at_any_width(page: Page, report: Report) -> None:
    open_with_charts(page, report)
    for width in WIDTHS:
        page.resize(width)
        page.hover(".u-over", 0.5)
        assert page.cut_off() == [], width


def test_a_phone_labels_each_figure_and_can_sort(page: Page, scan: Report) -> None:
    page.resize(390, touch=True)
    page.open(scan)
    assert page.browser.execute_script("return innerWidth") == 390
    assert page.cut_off() == []
    labels = page.browser.execute_script(
        "return [...document.querySelector('.row').cells].filter((td) => td.checkVisibility())"
        ".map((td) => getComputedStyle(td, '::before').content)"
    )
    assert {'"CPU today"', '"CPU fixed size"', '"Memory forecast"', '"Pods"'} < set(labels)
    page.choose("#sort", "Pods")
    assert page.rows()[-2:] == [HELD, API]


def test_everything_fits_on_a4(page: Page, report: Report) -> None:
    open_with_charts(page, report)
    page.emulate_media("print", scheme="dark")
    page.resize(A4_TEXT_PIXELS)
    assert page.cut_off() == []
    assert (
        page.one("#summary").value_of_css_property("background-color") == "rgba(255, 255, 255, 1)"
    )
    assert page.drawn_width("cpu", "ours") > 500
    assert not page.one("#filter").is_displayed()


def test_printing_from_a_phone_draws_each_chart_for_paper(page: Page, scan: Report) -> None:
    page.resize(390, touch=True)
    open_with_charts(page, scan)
    page.browser.execute_script(
        "addEventListener('beforeprint', () => { window.printed = "
        "[...document.querySelectorAll('canvas')].map(({ width, height }) => [width, height]) })"
    )
    pdf = base64.b64decode(page.browser.execute_cdp_cmd("Page.printToPDF", A4_INCHES)["data"])
    pages = re.findall(rb"/MediaBox \[0 0 59[56][\d.]* 84[12]", pdf)
    assert 2 <= len(pages) <= 4
    assert page.browser.execute_script("return printed") == [[1020, 510]] * 4
    page.settle()
    assert page.cut_off() == []
