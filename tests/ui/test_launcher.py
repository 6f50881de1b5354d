import http.client
import socket
import subprocess
import sys

from benchmarks import driving


def handshake(port, host):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    headers = {
        "Host": host,
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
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
