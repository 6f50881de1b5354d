"""What a visitor can do and see, in the words that the tests use."""

from urllib.parse import parse_qsl, urlsplit

import numpy as np
from playwright.sync_api import expect

from benchmarks.driving import settle


class Visitor:
    def __init__(self, page, url):
        self.page = page
        self.url = url
        self.faults = []
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("request", self._check_local)
        page.on("console", self._check_redraw)

    def _check_redraw(self, message):
        """The player gets by without plotly.js's internals, but slowly."""
        if "plotly.js has other internals" in message.text:
            self.faults.append(message.text)

    def _check_local(self, request):
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.faults.append(f"left the server for {request.url}")

    def open(self, path):
        self.page.goto(self.url + path)
        self.settle()

    def settle(self):
        settle(self.page)
        assert self.page.get_by_test_id("stException").all_inner_texts() == []

    def leave(self):
        self.page.close()
        assert self.faults == []

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def type(self, label, text):
        box = self.page.get_by_label(label, exact=True)
        box.fill(str(text))
        box.blur()
        self.settle()

    def scrubber(self, name):
        return self.page.get_by_role("slider", name=name, exact=True)

    def scrub(self, name, frame):
        self.scrubber(name).fill(str(frame))
        self.expect_frame(name, frame)

    def expect_frame(self, name, frame):
        player = self.page.locator(".pl-player").filter(has=self.scrubber(name))
        expect(player).to_have_attribute("data-frame", str(frame), timeout=30_000)

    def link(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    def readouts(self):
        return dict(self.page.eval_on_selector_all(".pl-readouts > div", _PAIRS))

    def plotted(self, panel, trace, attribute):
        """An attribute of a trace, as Plotly drew it."""
        values = self._plot(panel).evaluate(_PLOTTED, [trace, attribute])
        return np.array(values)

    def hover(self, panel, x, y, subplot="xy"):
        """Move the mouse to a point given in the axes' units, and read the label."""
        plot = self._plot(panel)
        plot.scroll_into_view_if_needed()
        self.page.mouse.move(*plot.evaluate(_PIXEL, [x, y, subplot]), steps=3)
        self.page.wait_for_timeout(150)
        label = plot.locator(".hovertext text").last
        return "\n".join(label.locator(".line").all_text_contents()) or label.text_content()

    def _plot(self, panel):
        return self.page.locator(f'[data-panel="{panel}"] .pl-plot')


_PAIRS = "tiles => tiles.map(tile => [...tile.children].map(part => part.textContent))"
_PLOTTED = """(plot, [trace, attribute]) => {
  const plain = value => typeof value === 'object' && value ? Array.from(value, plain) : value;
  return plain(plot._fullData.find(drawn => drawn.index === trace || drawn.name === trace)[attribute]);
}"""
_PIXEL = """(plot, [x, y, subplot]) => {
  const { xaxis, yaxis } = plot._fullLayout._plots[subplot];
  const { left, top } = plot.getBoundingClientRect();
  return [left + xaxis._offset + xaxis.d2p(x), top + yaxis._offset + yaxis.d2p(y)];
}"""
