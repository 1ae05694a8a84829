"""Which size is which, and copying the one that is for Git."""

import pytest
from page import Page
from reports import API, HELD, HOLD, Report, as_explain
from selenium.webdriver import ActionChains, Keys

CPU = "[data-resource=cpu]"


def test_the_fixed_size_and_the_forecast_are_told_apart(page: Page, scan: Report) -> None:
    page.open(scan)
    assert page.text("th.fixed[scope]") == "Fixed size for Git"
    assert page.text("th.ours[scope]") == "Forecast operator only"
    assert page.text(f"{CPU} .size-fixed") == (
        "Fixed size, for Git 350m Exceeded 0.7% of the time, "
        "in a test on 7 days that it was not computed from."
    )
    assert "0.7% of days" in page.text("[data-resource=memory] .size-fixed")
    assert "Do not set it by hand" in page.text(f"{CPU} .size-ours")
    assert page.all(".ours .copy, .size-ours .copy, .size-applied") == []


def test_fixed_sizes_that_could_not_be_tested_claim_no_risk(page: Page, scan: Report) -> None:
    for container in scan.data["containers"]:
        container["cpu"]["fixed"].pop("risk", None)
    page.open(scan)
    assert "\N{EN DASH} 0.7% Neural Autoscaler" in page.text("#totals")


def test_a_held_container_shows_what_we_want_and_would_apply(page: Page, scan: Report) -> None:
    page.open(scan, f"#view=held&open={HELD}")
    assert page.rows() == [HELD]
    assert page.text(".row .ours") == "254m would apply 2"
    assert "CPU held back" in page.text(".row .name")
    assert page.text(f"{CPU} .size-ours").startswith("Forecast: what we want 254m")
    assert page.text(f"{CPU} .size-applied") == (
        f"What we would apply 2 Held back: {HOLD} (GuaranteedQoS)."
    )
    assert page.text(f"{CPU} .rules .ours").startswith("Ours 2 2 ")
    assert "too few days of history to test it. It is Guaranteed." in page.text(".size-fixed")
    page.hover(f"{CPU} .u-over", 0.9)
    assert "Ours, applied 2 We want now 254m" in page.text(f"{CPU} .legend")
    assert page.drawn_width("cpu", "ours") > 400
    assert page.drawn_width("cpu", "wanted") > 100


def test_a_row_whose_risk_we_would_raise_is_flagged(page: Page, scan: Report) -> None:
    page.open(scan)
    assert "1 container whose risk we would raise; for CPU, to at most 5%" in page.text(
        "#key-figures"
    )
    page.click("#view-raises-risk")
    assert page.rows() == ["shop-staging/Deployment/api/app"]
    assert "raises CPU risk to 5%" in page.text(".row .name")
    page.click(".row .pods")
    assert "and above today's request 4% of the time" in page.text(f"{CPU} .warn")


@pytest.mark.parametrize("source", ["live", "backtest"])
def test_explain_labels_live_and_backtest_figures(page: Page, scan: Report, source: str) -> None:
    as_explain(scan, source)
    page.open(scan)
    assert [badge.text for badge in page.all(f"{CPU} .badge")] == [source.title(), "Backtest"]
    assert "Request now 400m" in page.text(f"{CPU} [data-source={source}]")
    assert page.text(CPU).count("Request now") == 1
    assert "CPU request (backtest)" in page.text("#containers > thead")
    assert "request now" not in page.text("#containers > thead").lower()
    assert page.text("#summary .badge") == "Backtest"


def test_explain_without_prometheus_has_only_live_figures(page: Page, scan: Report) -> None:
    as_explain(scan, "live")
    scan.data |= {"totals": {}, "hpas": []}
    for resource in ("cpu", "memory"):
        finding = scan.data["containers"][0][resource]
        scan.data["containers"][0][resource] = {"rules": {}, "chain": finding["chain"]}
    page.open(scan)
    assert {badge.text for badge in page.all(".badge") if badge.is_displayed()} == {"Live"}
    assert "Request now 400m" in page.text(CPU)
    assert page.cut_off() == []


def test_a_size_is_copied_as_a_quantity_and_the_row_stays(page: Page, scan: Report) -> None:
    page.open(scan)
    page.click(f"[id='copy row memory {API}']")
    assert page.pasted() == "1997Mi"
    page.one(f"[id='copy row cpu {HELD}']").send_keys(Keys.ENTER)
    assert page.pasted() == "2"
    page.resize(390, touch=True)
    page.tap(f"[id='copy detail cpu {API}']")
    assert page.pasted() == "350m"
    assert page.open_rows() == [API]


def test_a_manifest_has_the_requests_and_any_limit_that_changes(page: Page, scan: Report) -> None:
    page.open(scan, f"#open={HELD}")
    page.click(".manifest .copy")
    assert page.pasted().splitlines() == [
        "resources:",
        "  requests:",
        '    cpu: "2"',
        "    memory: 1997Mi",
        "  limits:",
        "    memory: 1997Mi",
    ]
    assert page.open_rows() == [HELD]


def test_it_copies_where_the_browser_has_no_clipboard_api(page: Page, scan: Report) -> None:
    page.open(scan)
    page.browser.execute_script("delete Navigator.prototype.clipboard")
    page.click(".manifest .copy")
    page.wait(lambda: page.has_focus(".manifest .copy"))
    assert page.pasted() == "resources:\n  requests:\n    cpu: 350m\n    memory: 1997Mi\n"


def test_selecting_a_size_gives_a_quantity_and_the_row_stays(page: Page, scan: Report) -> None:
    def selected() -> str:
        return str(page.browser.execute_script("return String(getSelection())")).strip()

    scan.data["containers"][0]["memory"]["rules"]["today"]["request"] = 1997 * 2**20
    page.open(scan)
    cell = ".row [data-label='Memory today']"
    page.drag(cell, 0.02, 0.98)
    assert (selected(), page.open_rows()) == ("1997Mi", [API])
    page.click("h1")
    ActionChains(page.browser).double_click(page.one(cell)).perform()
    assert (selected(), page.open_rows()) == ("1997Mi", [API])
