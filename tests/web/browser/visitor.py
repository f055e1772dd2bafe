"""A person at the page. Their clock stands still unless a test moves it, so load changes nothing."""

import time

from playwright.sync_api import expect

expect.set_options(timeout=30_000)

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
TYPING, READING, PAUSE = 150, 300, 500  # milliseconds: between two keys, to read a card, and a clear pause


class Visitor:
    def __init__(self, page):
        self.page, self.find, self._requests = page, page.locator, set()
        self.box, self.last, self.receipt = map(page.locator, ["#typed", "#last", "#receipt"])
        self.card, self.refusal = page.locator("article.node"), page.locator(".refusal")
        page.on("request", lambda request: self._requests.add(request))
        page.on("requestfinished", lambda request: self._requests.discard(request))
        page.on("requestfailed", lambda request: self._requests.discard(request))

    def wait(self, milliseconds):
        self.page.clock.run_for(milliseconds)

    def until(self, locator):
        """Let time pass until this is there. The page then polls, and tries again what has failed."""
        deadline = time.monotonic() + 60
        while not locator.count():
            assert time.monotonic() < deadline, f"{locator} never came"
            if not self._requests:
                self.wait(1000)
            self.page.wait_for_timeout(20)

    @property
    def node(self):
        return self.card.get_attribute("data-node")

    def read(self):
        """Look at the card for long enough, and return its node."""
        node = self.node
        self.wait(READING)
        return node

    def type(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.wait(TYPING)

    def answer(self, *keys):
        """Read the card, type at it, and return its node."""
        node = self.read()
        self.type(*keys)
        self.wait(PAUSE)
        return node

    def hold(self, key):
        for _ in range(12):
            self.page.keyboard.down(key)
            self.wait(100)
        self.page.keyboard.up(key)

    def double(self, target, how="click"):
        """Two presses on one spot, 150 ms apart, which the browser does not know for a pair."""
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        press = self.page.touchscreen.tap if how == "tap" else self.page.mouse.click
        for _ in range(2):
            press(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            self.wait(TYPING)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name)

    def choice(self, name):
        return self.find("#choices").get_by_text(name, exact=True)

    def row(self, listed, node):
        return self.find(f".{listed} li[data-node='{node}']")

    def go(self, view):
        self.page.get_by_role("link", name=view, exact=True).click()
        ready = {"Review": ".history", "Overview": "#map svg", "Search": "#query", "Label": "#desk"}
        expect(self.find(ready[view])).to_be_visible()
        self.wait(READING)

    def open(self, node):
        self.page.evaluate("node => { location.hash = `node/${encodeURIComponent(node)}` }", node)
        expect(self.card).to_have_attribute("data-node", node)

    def saved(self):
        expect(self.find("#saving")).to_have_text("✓ Saved")

    def fits(self):
        """Whether nothing sticks out to the side."""
        return self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]


def given(project):
    return {(answer.node, answer.who): answer.label for answer in project.answers() if answer.who != "owner"}


def labels_given(project):
    return {node: label for (node, _), label in given(project).items()}
