"""`--host`: all that Streamlit must be told to serve others, from the address that they will type."""

import argparse
import re
import threading
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

_LOOPBACK = ("localhost", "127.0.0.1")
_EVERY_INTERFACE = "0.0.0.0"
_ADDRESS = re.compile(r"(https?://)?[a-z0-9][\w.-]*(:\d+)?(/[\w.~/-]*)?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Host:
    """An address with a `scheme` is a proxy's. Without one, visitors come straight to this server.

    >>> Host.read("https://Maths.example.edu/permlearn/")
    Host(scheme='https', name='maths.example.edu', port=None, path='/permlearn')
    """

    scheme: str
    name: str
    port: int | None
    path: str

    @classmethod
    def read(cls, text: str) -> "Host":
        """The `type` of the option."""
        try:
            parts = urlsplit(text if "://" in text else f"//{text}")
            if _ADDRESS.fullmatch(text) and parts.hostname and parts.hostname != _EVERY_INTERFACE:
                return cls(parts.scheme, parts.hostname, parts.port, parts.path.rstrip("/"))
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(
            f"{text!r} is not an address that visitors could type, such as lectern.example.edu, "
            "192.168.1.20:8600 or https://example.edu/permlearn"
        )

    def options(self) -> list[str]:
        """For `streamlit run`. The user's own come after these, so they replace a value or add to a list."""
        options = [f"--server.allowedHosts={name}" for name in (*_LOOPBACK, self.name)]
        # Without these two, Streamlit asks an outside service for this machine's address: the first when a
        # proxy rewrites the Host header, and the second as it starts.
        options += [f"--server.corsAllowedOrigins=http://{self.name}", "--browser.serverAddress=localhost"]
        if self.path:
            options.append(f"--server.baseUrlPath={self.path}")
        if not self.scheme and self.name not in _LOOPBACK:
            options.append(f"--server.address={_EVERY_INTERFACE}")
        if not self.scheme and self.port:
            options.append(f"--server.port={self.port}")
        return options

    def announce_when_serving(self) -> None:
        """Only then is the port known: Streamlit takes the next one if its own is busy."""
        threading.Thread(target=self._announce, daemon=True).start()

    def _announce(self) -> None:
        from streamlit import get_option
        from streamlit.runtime import Runtime, RuntimeState

        while not Runtime.exists() or Runtime.instance().state == RuntimeState.INITIAL:
            time.sleep(0.1)
        address, own_port = get_option("server.address"), get_option("server.port")
        scheme = self.scheme or ("https" if get_option("server.sslCertFile") else "http")
        port = self.port or (None if self.scheme else own_port)
        lines = [f"Hand out this address: {scheme}://{self.name}{f':{port}' if port else ''}{self.path}/"]
        if address not in _LOOPBACK:
            lines.append(f"There is no login: anyone who can reach port {own_port} can use the dashboard.")
        elif self.scheme:
            lines.append(
                f"A proxy on this machine must pass it on to http://{address}:{own_port}{self.path}/"
            )
            lines.append(f"If there is no proxy, start again with --host {self.name}")
        print("".join(f"  {line}\n" for line in lines), flush=True)
