import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from benchmarks import driving
from benchmarks.uploads import upload
from tests.browser.conftest import need
from tests.browser.visitor import Visitor
from tests.ui.test_launcher import WITHOUT_LOOKUPS, printed

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


@contextmanager
def proxy(port, server, folder):
    """nginx, with the very block that the manual gives."""
    location = re.search(r"```nginx\n(.*?)```", (driving.ROOT / "docs/serving.md").read_text(), re.DOTALL)[1]
    scratch = " ".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    site = f"server {{ listen 127.0.0.1:{port}; {location.replace('8501', str(server.port))} }}"
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch} {site} }}"
    )
    process = subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "log"])
    try:
        driving.wait_until_listening(driving.Server(port, process, folder / "log"))
        yield
    finally:
        process.kill()
        process.wait()


@pytest.mark.deployment
def test_a_class_is_served_through_a_proxy_under_a_path(context, tmp_path):
    need(NGINX, "nginx")
    port = driving.free_port()
    address = f"http://class.localhost:{port}/permlearn"  # Browsers take any such name to be loopback.
    with driving.serving([*WITHOUT_LOOKUPS, "--host", address]) as server, proxy(port, server, tmp_path):
        student = Visitor(context.new_page(), address)
        student.open("/trials?n=4&trials=600")
        student.scrub("Trial", 590)
        student.page.wait_for_url(f"{address}/trials?*trial=590*")
        student.page.get_by_text("Take it away").click()
        with student.page.expect_download() as download:
            student.page.get_by_role("button", name="Trials (CSV)").click()
        assert len(download.value.path().read_text().splitlines()) == 601

        student.open("/your_rankings")
        names = [letter * 400 for letter in "xyz"]
        # Above nginx's default limit of 1 MB.
        upload(student.page, "votes.txt", f"{' > '.join(names)}\n".encode() * 1000)
        assert "votes.txt" in student.text()
        assert "xxxxx" in student.text()
        student.leave()

        teacher = Visitor(context.new_page(), f"{server.url}/permlearn")
        teacher.open("")
        assert teacher.page.locator(".js-plotly-plot").count()
        teacher.leave()
        log = printed(server, "Hand out")
        assert f"Hand out this address: {address}/" in log
        assert "LOOKED UP" not in log
