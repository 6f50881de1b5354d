import http.client
import socket
import subprocess
import sys
import time

import pytest

from benchmarks import driving
from permlearn_ui import launcher
from permlearn_ui.hosting import Host

WITHOUT_LOOKUPS = (
    sys.executable,
    "-c",
    "from streamlit import net_util; from permlearn_ui import launcher;"
    "net_util.get_external_ip = net_util.get_internal_ip = lambda: print('LOOKED UP'); launcher.main()",
)


def printed(server, words):
    for _ in range(300):
        if words in server.log.read_text():
            break
        time.sleep(0.1)
    return server.log.read_text()


def handshake(port, host, **more):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    headers = {
        "Host": host,
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
        **more,
    }
    try:
        connection.request("GET", "/_stcore/stream", headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_by_default_only_loopback_and_its_names_are_served():
    with driving.serving() as server:
        assert handshake(server.port, f"localhost:{server.port}") == 101
        assert handshake(server.port, f"rebound.example:{server.port}") == 403
        if sys.platform == "linux":
            # A server on every interface would hold this port on the rest of the loopback range too.
            with socket.socket() as other:
                other.bind(("127.0.0.2", server.port))
        assert "usage statistics" not in server.log.read_text()


def test_help_explains_the_command_without_loading_the_dashboard():
    command = [sys.executable, "-X", "importtime", *driving.LAUNCHER[1:], "--help"]
    done = subprocess.run(command, cwd=driving.ROOT, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("usage: permlearn")
    assert "--server.port" in done.stdout
    assert "argparse" in done.stderr
    assert not any(heavy in done.stderr for heavy in ("streamlit", "numpy", "plotly"))


def test_a_named_host_is_served_beside_loopback_and_announced():
    options = ["--host", "Lectern.example", "--server.address", "127.0.0.1", "--server.allowedHosts", "alias"]
    with driving.serving([*WITHOUT_LOOKUPS, *options]) as server:
        for name in ("lectern.example", "localhost", "127.0.0.1", "alias"):
            assert handshake(server.port, f"{name}:{server.port}") == 101
        assert handshake(server.port, f"rebound.example:{server.port}") == 403
        # As from a proxy that rewrites the Host header.
        assert handshake(server.port, "127.0.0.1", Origin="https://lectern.example") == 101
        log = printed(server, "Hand out")
        assert f"Hand out this address: http://lectern.example:{server.port}/" in log
        assert f"  URL: http://localhost:{server.port}" in log  # Streamlit's banner that needs no lookup.
        assert "LOOKED UP" not in log
        assert handshake(server.port, "127.0.0.1", Origin="https://stranger.example") == 403
        assert "LOOKED UP" in server.log.read_text()  # As docs/serving.md admits.


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("lectern", {"address": "0.0.0.0"}),
        ("192.168.1.20:8600/a/", {"address": "0.0.0.0", "port": "8600", "baseUrlPath": "/a"}),
        ("localhost", {}),
        ("https://example.edu:8443/a/b", {"baseUrlPath": "/a/b"}),
    ],
)
def test_only_a_bare_name_opens_other_interfaces(address, expected):
    options = dict(option.removeprefix("--server.").split("=") for option in Host.read(address).options())
    assert {name: options[name] for name in ("address", "port", "baseUrlPath") if name in options} == expected


@pytest.mark.parametrize("address", ["*", "0.0.0.0", "", "a b", "a:99999", "ftp://a", "me@a", "a/?b", "[::"])
def test_what_nobody_could_type_is_refused(address, capsys):
    with pytest.raises(SystemExit):
        launcher.serve(["--host", address])
    assert "not an address that visitors could type" in capsys.readouterr().err
