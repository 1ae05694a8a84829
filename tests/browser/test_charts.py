"""Reading and zooming a chart, by mouse, keyboard and touch."""

import functools
import http.server
import json
import re
import threading
from datetime import UTC, datetime
from pathlib import Path

import pytest
from page import Page
from reports import API, BURST, DAY, HELD, START, STEP, Report, cpu_at, replay
from selenium.webdriver import ActionChains, Keys

CPU = "[data-resource=cpu]"
PLOT = f"{CPU} .u-over"
CAPTION = f"{CPU} .caption"


def reading(page: Page) -> tuple[int, float]:
    """The time and the cores that the CPU chart shows."""
    time = datetime.strptime(f"2026 {page.text(CAPTION)}", "%Y %d %b, %H:%M UTC")
    usage = page.text(f"{CPU} .line-usage b")
    cores = int(usage[:-1]) / 1000 if usage.endswith("m") else int(usage)
    return int(time.replace(tzinfo=UTC).timestamp()), cores


def assert_reads_what_was_recorded(page: Page) -> int:
    time, cores = reading(page)
    assert cores == pytest.approx(cpu_at(time, 0.2), abs=0.0025 * cores + 0.0006)
    return time


def test_every_line_is_drawn_and_can_be_hidden(page: Page, replayed: Report) -> None:
    page.open(replayed)
    for line in ["usage", "ours", "vpa", "krr", "tortoise"]:
        assert page.drawn_width("cpu", line) > 50, line
    page.hover("[data-resource=memory] .u-over", 0.5)
    assert "Usage 300Mi" in page.text("[data-resource=memory] .legend")
    page.click(".line-vpa")
    assert page.drawn_width("cpu", "vpa") == 0
    assert page.has_focus(".line-vpa[aria-pressed=false]")


def test_dragging_over_a_day_zooms_to_it(page: Page, scan: Report) -> None:
    page.open(scan)
    whole = page.text(CAPTION)
    assert whole.startswith("5 Jan, 00:00 to 19 Jan, 00:00")
    page.drag(PLOT, 4 / 14, 5 / 14)
    zoom = re.search(r"@(\d+)-(\d+)", page.browser.current_url)
    assert zoom
    days = [(int(time) - START) / DAY for time in zoom.groups()]
    assert days == pytest.approx([4, 5], abs=0.05)
    assert page.text(CAPTION).endswith(f"a point every {STEP // 60} minutes")
    assert page.text("[data-resource=memory] .caption") == page.text(CAPTION)
    assert int(page.one(".plot").get_attribute("aria-valuemax") or 0) > 0.95 * DAY / STEP
    for share in (0.1, 0.45, 0.9):
        page.hover(PLOT, share)
        time = assert_reads_what_was_recorded(page)
        assert (time - START) / DAY == pytest.approx(4 + share, abs=0.05)
    ActionChains(page.browser).double_click(page.one(".plot")).perform()
    page.hover("h1", 0.5)
    assert page.text(CAPTION) == whole


def test_the_whole_history_hides_no_burst(page: Page, scan: Report) -> None:
    page.open(scan)
    page.hover(PLOT, (BURST - START) / (14 * DAY))
    assert reading(page) == (BURST, 0.8)


def test_gaps_zeros_and_leaps_are_read_back(page: Page, tmp_path: Path) -> None:
    usage = ["1", "0", "0", "0", "64", "0.002", "", "", "0.002", "0.002", "0.25"]
    rows = (f"{START + 300 * i},{cores}\n" for i, cores in enumerate(usage + ["1"] * 100) if cores)
    (tmp_path / "usage.csv").write_text("timestamp,cpu\n" + "".join(rows))
    page.open(replay(tmp_path / "usage.csv"))
    page.tab_to(".plot")
    shown = []
    for _ in usage:
        page.press(Keys.RIGHT)
        shown.append(page.text(".line-usage b"))
    gap = "\N{EN DASH}"
    assert shown[1:-1] == ["0", "0", "0", "64", "2m", gap, gap, "2m", "2m"]
    assert shown[-1] in ("249m", "250m", "251m")


@pytest.mark.parametrize("width", [1360, 390])
def test_the_keyboard_reads_values_and_zooms(page: Page, scan: Report, width: int) -> None:
    page.resize(width)
    page.open(scan)
    page.tab_to(".plot")
    page.press(Keys.END)
    assert assert_reads_what_was_recorded(page) > START + 13.9 * DAY
    page.press(Keys.HOME, "++++")
    first = assert_reads_what_was_recorded(page)
    page.press(Keys.RIGHT)
    assert assert_reads_what_was_recorded(page) == first + STEP
    assert page.text(f"{CPU} .line-usage") in (
        page.one(":focus").get_attribute("aria-valuetext") or ""
    )
    page.press(Keys.END)
    last = assert_reads_what_was_recorded(page)
    page.press(Keys.RIGHT, Keys.RIGHT)
    assert assert_reads_what_was_recorded(page) > last
    page.press(Keys.ESCAPE)
    assert page.text(CAPTION).startswith("5 Jan, 00:00 to 19 Jan, 00:00")
    assert page.has_focus(f"{CPU} .plot")


def test_every_control_keeps_the_focus(page: Page, scan: Report) -> None:
    page.open(scan)
    for control, key in [
        ("#team", Keys.DOWN + Keys.DOWN),
        ("#theme", Keys.ENTER),
        ("#filter", "a"),
        ("#view-frees", Keys.ENTER),
        ("#sort-name", Keys.SPACE),
        (f"[id='row {API}']", Keys.ENTER),
        (f"[id='row {API}']", Keys.SPACE),
        (".row:has(+ .detail) .copy", Keys.ENTER),
        ("[title='Zoom in']", Keys.ENTER),
        (".line-krr", Keys.ENTER),
    ]:
        page.tab_to(control)
        before = page.browser.current_url, page.text("#toast")
        page.press(key)
        page.wait(lambda before=before: (page.browser.current_url, page.text("#toast")) != before)
        assert page.has_focus(control), control


def test_a_finger_reads_values_zooms_and_scrolls(page: Page, scan: Report) -> None:
    page.resize(390, touch=True)
    page.open(scan)
    page.tap(PLOT, 0.75)
    time = assert_reads_what_was_recorded(page)
    assert (time - START) / DAY == pytest.approx(10.5, abs=0.2)
    page.touch(page.places(PLOT, 0.5, 0.55, 0.6, 0.65))
    assert page.text(CAPTION).startswith(("11 Jan", "12 Jan"))
    assert " to 14 Jan" in page.text(CAPTION)
    page.tap("[title='Show all of the history']")
    page.wait(lambda: page.text(CAPTION).startswith("5 Jan"))
    page.tap(f"[id='row {HELD}']")
    page.wait(lambda: page.open_rows() == [API, HELD])

    [place] = page.places(PLOT, 0.5)
    top = page.browser.execute_script("return scrollY")
    page.touch([place | {"y": place["y"] - 30 * step} for step in range(4)])
    page.wait(lambda: page.browser.execute_script("return scrollY") > top)
    assert "zoom" not in page.browser.current_url.split("#")[1]


def test_a_live_page_keeps_the_focus_the_zoom_and_the_cursor(page: Page, scan: Report) -> None:
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

    scan.data["live"] = True
    page.file.write_text(scan.html())
    data = page.file.with_name("data.json")
    data.write_text(json.dumps(scan.data))
    handler = functools.partial(Quiet, directory=str(page.file.parent))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.visit(f"http://127.0.0.1:{server.server_port}/report.html")
        page.tab_to(".plot")
        page.press("++", Keys.RIGHT, Keys.RIGHT)
        values = "return document.activeElement.getAttribute('aria-valuetext')"
        before = page.browser.execute_script(values)
        newer = data.with_name("newer.json")
        newer.write_text(json.dumps(scan.data | {"title": "Newer"}))
        newer.replace(data)
        page.wait(lambda: page.browser.title == "Newer")
        page.settle()
        assert "Usage" in before
        assert page.browser.execute_script(values) == before
        page.browser.get("about:blank")
        server.shutdown()
