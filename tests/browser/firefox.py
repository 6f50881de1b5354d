"""A stock Firefox, driven over WebDriver BiDi. Playwright drives only its own build."""

import base64
import itertools
import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from benchmarks.driving import SCREEN, SETTLED

KEYS = {"ArrowLeft": "\ue012", "ArrowRight": "\ue014", "Enter": "\ue007"}
_CENTRE = """selector => {
  const found = document.querySelector(selector);
  found.scrollIntoView({ block: 'nearest' });
  const { x, y, width, height } = found.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def running(profile):
    """A headless Firefox that keeps its settings and downloads in the empty folder `profile`."""
    preferences = {
        "network.dns.disabled": True,  # So that it cannot call home.
        "browser.download.folderList": 2,
        "browser.download.dir": str(profile / "downloads"),
        "browser.download.alwaysOpenPanel": False,
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items())
    (profile / "user.js").write_text("\n".join(lines))
    log = profile / "log"
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with log.open("wb") as output:
        process = subprocess.Popen([find_firefox(), *options], stdout=output, stderr=output)
    try:
        address = _poll(lambda: re.search(r"BiDi listening on (\S+)\n", log.read_text()), "Firefox to start")
        with connect(f"{address[1]}/session", max_size=None, proxy=None, ping_interval=None) as socket:
            yield Firefox(socket, profile / "downloads")
    finally:
        process.kill()
        process.wait()


class Firefox:
    """`faults` are the uncaught errors of its pages, and `requests` the addresses that they asked for."""

    def __init__(self, socket, downloads):
        self.downloads, self.faults, self.requests = downloads, [], []
        self._socket, self._numbers = socket, itertools.count()
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])

    def send(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(timeout=120))).get("id") != number:
            event = message["params"]
            if message["method"] == "network.beforeRequestSent":
                self.requests.append(event["request"]["url"])
            elif event["type"] == "javascript":
                self.faults.append(event["text"])
        assert message["type"] == "success", message
        return message["result"]

    @contextmanager
    def tab(self):
        """A new tab, which must end without a fault."""
        self.faults.clear()
        self.requests.clear()
        context = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.setViewport", context=context, viewport=SCREEN)
        yield Tab(self, context)
        self.send("browsingContext.close", context=context)
        assert self.faults == []


class Tab:
    """Scripts are JavaScript functions, whose arguments and results are anything that JSON holds."""

    def __init__(self, browser, context):
        self.browser, self._context = browser, context

    def open(self, url):
        self.browser.send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, script, *arguments):
        call = f"(async () => JSON.stringify(await ({script})(...{json.dumps(arguments)}) ?? null))()"
        target = {"context": self._context}
        answer = self.browser.send("script.evaluate", expression=call, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def wait_until(self, script, *arguments):
        return _poll(lambda: self.evaluate(script, *arguments), f"{script} with {arguments}")

    def wait_for(self, selector):
        self.wait_until("selector => Boolean(document.querySelector(selector))", selector)

    def settle(self):
        """Wait for a page of the dashboard."""
        self.evaluate("() => window.busyAt = performance.now()")
        self.wait_until(SETTLED)

    def text(self, selector="body"):
        self.wait_for(selector)
        return self.evaluate("selector => document.querySelector(selector).textContent", selector)

    def hover(self, selector):
        """Move the mouse to the middle of an element."""
        self.wait_for(selector)
        x, y = map(round, self.evaluate(_CENTRE, selector))
        self._act("pointer", *({"type": "pointerMove", "x": x + near, "y": y} for near in (-2, 0)))

    def click(self, selector):
        self.hover(selector)
        self._act("pointer", {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0})

    def press(self, key):
        self._act("key", *({"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")))

    def downloaded(self, name):
        """The file, once it is whole. Firefox first makes an empty one."""
        file = self.browser.downloads / name
        _poll(lambda: file.exists() and file.stat().st_size, f"the download of {name}")
        return file

    def screenshot(self, path):
        picture = self.browser.send("browsingContext.captureScreenshot", context=self._context)
        path.write_bytes(base64.b64decode(picture["data"]))

    def _act(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self.browser.send("input.performActions", context=self._context, actions=[source])


def _poll(look, awaited, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"Gave up waiting for {awaited}"
        time.sleep(0.1)
    return found
