"""Keeps `panel serve dashboard` on this computer unless it is given `--address`.

Left alone, the server listens on every interface while printing "localhost". Bokeh loads this file before it
binds, and offers no setting for the default address, so the two functions that it calls are wrapped.
"""

from typing import Any

from bokeh.server import server, util

LOOPBACK = "127.0.0.1"


def _bind_to_loopback(address: str | None, port: int) -> Any:
    return util.bind_sockets(address or LOOPBACK, port)


def _allow_both_local_names(hosts: list[str] | None, port: int) -> list[str]:
    return util.create_hosts_allowlist(hosts or [f"localhost:{port}", f"{LOOPBACK}:{port}"], port)


server.bind_sockets = _bind_to_loopback
server.create_hosts_allowlist = _allow_both_local_names
