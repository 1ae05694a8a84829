"""Drives the report as its reader would, with real mouse, key and touch events."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from reports import Report
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.ui import Select, WebDriverWait

# Text or a chart that leaves its cell, its card or the page, and anything that scrolls sideways.
CUT_OFF = """
const faults = [];
const page = document.documentElement;
if (page.scrollWidth > page.clientWidth) faults.push("the page scrolls sideways");
function check(what, box, parent) {
  for (let outer = parent; outer; outer = outer.parentElement) {
    if (!outer.matches("td, th, .card, .size, .panel, .plot, .legend > *, html"))
      continue;
    const { left, right } = outer.getBoundingClientRect();
    if (box.width > 0 && (box.left < left - 1 || box.right > right + 1)) faults.push(what);
  }
}
const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (texts.nextNode()) {
  const text = texts.currentNode;
  if (!text.parentElement.checkVisibility()) continue;
  const range = new Range();
  range.selectNode(text);
  check(text.data, range.getBoundingClientRect(), text.parentElement);
  if (parseFloat(getComputedStyle(text.parentElement).fontSize) < 10) faults.push(text.data);
}
for (const canvas of document.querySelectorAll("canvas")) {
  const box = canvas.getBoundingClientRect();
  check("a chart", box, canvas.closest(".plot"));
  if (box.width < 300 || box.height < 150) faults.push("a small chart");
}
return faults;
"""

# How many columns of a canvas have a pixel near to the colour of a line.
COLUMNS_IN_COLOUR = """
const [canvas, swatch] = arguments;
const colour = getComputedStyle(swatch).borderTopColor.match(/\\d+/g);
const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
copy.drawImage(canvas, 0, 0);
const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
const columns = new Set();
for (let i = 0; i < data.length; i += 4) {
  if (data[i + 3] > 100 && [0, 1, 2].every((c) => Math.abs(data[i + c] - colour[c]) < 12))
    columns.add((i / 4) % canvas.width);
}
return columns.size;
"""


class Page:
    def __init__(self, browser: webdriver.Chrome, folder: Path) -> None:
        self.browser = browser
        self.file = folder / "report.html"

    def open(self, report: Report, view: str = "") -> None:
        self.file.write_text(report.html())
        self.visit(self.file.as_uri() + view)

    def visit(self, url: str) -> None:
        self.browser.get("about:blank")
        self.browser.get(url)
        self.settle()

    def settle(self) -> None:
        """Waits for the next frame, in which charts are drawn."""
        self.browser.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def wait(self, condition: Callable[[], Any]) -> None:
        WebDriverWait(self.browser, 20, poll_frequency=0.05).until(lambda _: condition())

    def resize(self, width: int, touch: bool = False) -> None:
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": touch}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": touch})
        self.settle()

    def emulate_media(self, media: str = "", scheme: str = "light") -> None:
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"media": media, "features": features}
        )
        self.settle()

    def one(self, selector: str) -> WebElement:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector: str) -> list[WebElement]:
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector: str) -> str:
        """What is visible, on one line."""
        return " ".join(self.one(selector).text.split())

    def click(self, selector: str) -> None:
        self.one(selector).click()
        self.settle()

    def choose(self, menu: str, option: str) -> None:
        Select(self.one(menu)).select_by_visible_text(option)
        self.settle()

    def rows(self, selector: str = ".toggle") -> list[str]:
        """Each as namespace/workload/container."""
        script = "return [...document.querySelectorAll(arguments[0])].map(({id}) => id.slice(4))"
        return list(self.browser.execute_script(script, selector))

    def open_rows(self) -> list[str]:
        return self.rows(".row:has(+ .detail) .toggle[aria-expanded=true]")

    def cut_off(self) -> list[str]:
        return list(self.browser.execute_script(CUT_OFF))

    def drawn_width(self, resource: str, line: str) -> int:
        panel = f"[data-resource={resource}]"
        canvas, swatch = self.one(f"{panel} canvas"), self.one(f"{panel} .line-{line} .swatch")
        return int(self.browser.execute_script(COLUMNS_IN_COLOUR, canvas, swatch))

    def press(self, *keys: str) -> None:
        ActionChains(self.browser).send_keys(*keys).perform()
        self.settle()

    def has_focus(self, selector: str) -> bool:
        script = "return document.activeElement.matches(arguments[0])"
        return bool(self.browser.execute_script(script, selector))

    def tab_to(self, selector: str) -> None:
        for _ in range(80):
            if self.has_focus(selector):
                return
            ActionChains(self.browser).send_keys(Keys.TAB).perform()
        raise AssertionError(f"Tab does not reach {selector}")

    def places(self, selector: str, *shares: float) -> list[dict[str, float]]:
        """Scrolls to an element, and gives the points at these shares of its width."""
        box = self.browser.execute_script(
            "arguments[0].scrollIntoView({block: 'center'});"
            "return arguments[0].getBoundingClientRect()",
            self.one(selector),
        )
        self.settle()
        middle = box["y"] + box["height"] / 2
        return [{"x": box["x"] + share * box["width"], "y": middle} for share in shares]

    def mouse(self, kind: str, place: dict[str, float], **more: Any) -> None:
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": kind} | place | more)
        self.settle()

    def hover(self, selector: str, share: float) -> None:
        self.mouse("mouseMoved", self.places(selector, share)[0])

    def drag(self, selector: str, start: float, end: float) -> None:
        first, last = self.places(selector, start, end)
        self.mouse("mousePressed", first, button="left", clickCount=1)
        self.mouse("mouseMoved", last, button="left")
        self.mouse("mouseReleased", last, button="left", clickCount=1)

    def touch(self, places: list[dict[str, float]]) -> None:
        """One finger, through each of these places."""
        events = [("touchMove" if i else "touchStart", [place]) for i, place in enumerate(places)]
        for kind, points in [*events, ("touchEnd", [])]:
            if kind == "touchEnd" and len(places) > 1:
                # Lifted while it moves, it would fling, and the next tap would only stop that.
                time.sleep(0.15)
            self.browser.execute_cdp_cmd(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points}
            )
        self.settle()

    def tap(self, selector: str, share: float = 0.5) -> None:
        self.touch(self.places(selector, share))

    def pasted(self) -> str:
        """Pastes the clipboard into a field, once the page has said that it copied."""
        self.wait(lambda: self.text("#toast").startswith("Copied"))
        field = self.browser.execute_script(
            "document.getElementById('toast').replaceChildren();"
            "return document.body.appendChild(document.createElement('textarea'))"
        )
        field.send_keys(Keys.CONTROL, "v")
        return str(
            self.browser.execute_script("arguments[0].remove(); return arguments[0].value", field)
        )
