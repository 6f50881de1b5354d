"""Starting a real server and a real browser, for the browser tests and the page benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
LAUNCHER = (sys.executable, "-m", "permlearn_ui.launcher")
SCREEN = {"width": 1366, "height": 768}
QUIET_SECONDS = 0.25
"""How long a page must be at rest to count as settled."""

SETTLED = """() => {
  const running = document.querySelector('[data-testid=stApp]')?.dataset.testScriptState !== 'notRunning';
  const signs = '[data-testid=stSkeleton], [data-testid^=stBidiComponent]:not(:has(.js-plotly-plot)),'
    + '.pl-waiting, [data-loaded=false]';
  const busy = document.querySelector(signs);
  if (running || busy || !document.querySelector('h1')) window.busyAt = performance.now();
  return performance.now() - window.busyAt > MILLISECONDS;
}""".replace("MILLISECONDS", str(1000 * QUIET_SECONDS))


@dataclass(frozen=True)
class Server:
    port: int
    process: subprocess.Popen[bytes]
    log: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command: Sequence[str] = LAUNCHER, folder: Path = ROOT) -> Iterator[Server]:
    """Run a Streamlit command on a free loopback port."""
    port = free_port()
    with tempfile.TemporaryDirectory() as scratch, (Path(scratch) / "log").open("wb") as log:
        options = ["--server.port", str(port), "--server.headless", "true"]
        environment = os.environ | {"PYTHONUNBUFFERED": "1"}
        process = subprocess.Popen([*command, *options], cwd=folder, stdout=log, stderr=log, env=environment)
        server = Server(port, process, Path(log.name))
        try:
            wait_until_listening(server)
            yield server
        finally:
            process.kill()
            process.wait()


def wait_until_listening(server: Server) -> None:
    for _ in range(1200):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", server.port)) == 0:
                return
        if server.process.poll() is not None:
            break
        time.sleep(0.05)
    raise RuntimeError(f"The server did not start:\n{server.log.read_text()}")


def find_chromium() -> str | None:
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-quic"])


def settle(page: Page, seconds: float = 90) -> None:
    """Wait until the script has run, every curve has filled in and every nearby frame has arrived."""
    page.evaluate("window.busyAt = performance.now()")
    page.wait_for_function(SETTLED, polling=50, timeout=seconds * 1000)
