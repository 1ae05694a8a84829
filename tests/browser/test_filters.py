"""Choosing a namespace or a team, and keeping a view in the URL."""

import pytest
from page import Page
from reports import API, HELD, Report, add_templates, total_of
from selenium.webdriver import Keys


def totals_row(page: Page, name: str) -> list[str]:
    row = next(row for row in page.all("#totals tbody tr") if row.text.startswith(name))
    return row.text.split()[-5:]


def test_a_namespace_is_exact_and_has_its_own_totals(page: Page, scan: Report) -> None:
    page.open(scan)
    whole = page.text("main")
    page.choose("#namespace", "shop")
    assert page.rows() == [API, HELD]
    # Five pods of 2.25 cores and 4 GiB, in two containers whose risks are 0% and 2%.
    assert totals_row(page, "Today") == ["$321", "11.3", "20", "1%", "1%"]
    ours = total_of(scan.data | {"containers": scan.data["containers"][:2]}, "ours")
    assert totals_row(page, "Neural")[0] == f"${ours['monthlyCost']:.0f}"
    assert f"${321.2 - ours['monthlyCost']:.0f} a month less" in page.text("#headline")
    assert "for 2 containers" in page.text("#headline")
    assert "of namespace shop" in page.text("#summary h2")
    shown = [name for name in ("nodes", "skipped", "hpas") if page.one(f"#{name}").is_displayed()]
    assert shown == ["hpas"]
    page.click("#everything")
    assert page.text("main") == whole


def test_a_team_is_exact_and_combines_with_a_namespace(page: Page, scan: Report) -> None:
    page.open(scan)
    page.choose("#team", "pay")
    assert page.rows() == [API, "shop-staging/Deployment/api/app"]
    assert totals_row(page, "Today") == ["$385", "13.5", "24", "2%", "2%"]
    assert totals_row(page, "Fixed")[1:] == ["2.1", "11.7", "0.7%", "0.7%"]
    assert "CronJob/backup" in page.text("#skipped")
    page.choose("#namespace", "shop")
    assert page.rows() == [API]
    page.choose("#namespace", "All")
    page.choose("#team", "(no team)")
    assert [row.split("/")[0] for row in page.rows()] == ["observability-platform-production"]
    assert not page.one("#hpas").is_displayed()


def test_totals_of_a_filter_agree_with_the_programs_own(page: Page, replayed: Report) -> None:
    page.open(replayed)
    whole = page.text("#totals")
    page.open(replayed, f"#namespace={replayed.data['containers'][0]['namespace']}")
    assert page.one("#everything").is_displayed()
    assert page.text("#totals") == whole


def test_subtotals_lead_to_their_team_or_namespace(page: Page, scan: Report) -> None:
    page.open(scan)
    freed = sum(one["monthlyFreed"] for one in scan.data["containers"] if one.get("team") == "pay")
    assert f"pay ${freed:.0f} $385" in page.text("#subtotals")
    page.click("#by")
    page.click("[id='group shop']")
    assert page.rows() == [API, HELD]
    assert page.has_focus("#namespace")


def test_after_adoption_it_compares_with_the_templates(page: Page, scan: Report) -> None:
    add_templates(scan)
    page.open(scan, "#namespace=shop")
    assert totals_row(page, "Templates")[:3] == ["$584", "20", "40"]
    assert "than the templates' requests" in page.text("#headline")
    assert "$263 a month less (45%) than the templates, already" in page.text("#key-figures")
    assert page.text(".row .template") == "4"


def test_a_link_gives_the_same_view(page: Page, scan: Report) -> None:
    page.open(scan)
    page.click(f"[id='row {API}']")
    page.choose("#team", "payments")
    page.click("#view-frees")
    page.click("#sort-pods")
    page.one("#filter").send_keys("shop app")
    page.click(f"[id='row {HELD}']")
    page.drag("[data-resource=cpu] .u-over", 0.3, 0.5)
    page.click(".line-vpa")
    page.hover("h1", 0.5)
    view, url = page.text("body"), page.browser.current_url

    page.browser.refresh()
    page.settle()
    assert page.text("body") == view
    page.visit(url)
    assert page.text("body") == view
    assert page.rows() == ["workshop/Deployment/shop/app", HELD]
    assert page.open_rows() == [HELD]
    top = "return document.querySelector('.detail').getBoundingClientRect().top"
    assert 0 < page.browser.execute_script(top) < 200
    assert page.one("#filter").get_property("value") == "shop app"
    assert page.text(".caption").startswith("9 Jan")
    assert page.drawn_width("cpu", "vpa") == 0


def test_a_link_keeps_closed_rows_closed_and_an_hpa_open(page: Page, scan: Report) -> None:
    page.open(scan)
    assert page.open_rows() == [API]
    page.click(".toggle")
    page.one("#hpas summary").send_keys(Keys.ENTER)
    page.wait(lambda: "hpa" in page.browser.current_url.split("#")[1])
    page.visit(page.browser.current_url)
    assert page.open_rows() == []
    assert "Its minimum covers its peak" in page.text("#hpas")


def test_a_link_pasted_over_the_open_page_is_followed(page: Page, scan: Report) -> None:
    page.open(scan)
    page.browser.get(f"{page.file.as_uri()}#namespace=shop&open={HELD}")
    page.wait(lambda: page.open_rows() == [HELD])
    assert page.rows() == [API, HELD]


@pytest.mark.parametrize("view", ["view=constructor&sort=%&by=x", f"zoom={API}@1-2&zoom=@x"])
def test_what_a_link_gets_wrong_is_ignored(page: Page, scan: Report, view: str) -> None:
    page.open(scan)
    whole = page.text("body")
    page.open(scan, f"#{view}")
    assert page.text("body") == whole


def test_a_link_to_a_namespace_that_is_gone_says_so(page: Page, scan: Report) -> None:
    page.open(scan, "#namespace=sho")
    assert "of namespace sho " in page.text("#summary h2")
    assert "No container matches" in page.text("#containers")
    assert "NaN" not in page.text("body")
