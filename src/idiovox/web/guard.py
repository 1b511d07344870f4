"""Keeps other sites and other users away from the server, and the page away from other hosts."""

import os
import re
import secrets
import socket
import sys
from collections.abc import Mapping
from pathlib import Path

_WAVEFORM_STYLE = (
    "sha256-x/KmdM/SGREoWmRNaCGscEMcg0v66RABBc4c26fxqKA="  # the one <style> that wavesurfer.js writes
)

HEADERS = {
    "Content-Security-Policy": f"default-src 'self'; img-src 'self' data:; style-src 'self' '{_WAVEFORM_STYLE}'; "
    "style-src-attr 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # or the browser would keep a copy of the audio
}
KEY_HEADER = "idiovox-key"

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, for the sake of SSH tunnels
_CONNECTIONS = Path("/proc/net/tcp")

KNOWS_USERS = _CONNECTIONS.exists()
"""Whether the system says whose a connection is, as Linux does."""

Address = tuple[str, int]


def refusal(headers: Mapping[str, str], most_bytes: int) -> tuple[int, str] | None:
    """The status and the message for a request that must not be served."""
    host = headers.get("host", "")
    if not _OWN_HOST.fullmatch(host):
        return 403, "This page answers only at 127.0.0.1 and localhost."
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return 403, "This page takes no requests from other sites."
    if "transfer-encoding" in headers:
        return 411, "A request must state its length."
    if int(headers.get("content-length", 0)) > most_bytes:
        return 413, f"The request is larger than the limit of {most_bytes / 10**6:,g} MB."
    return None


def stranger(
    headers: Mapping[str, str], key: str, client: Address, server: Address
) -> tuple[int, str] | None:
    """The same, for a request about the case from anyone but the user who started the server.

    The page always sends the header, which no other site can make a browser do. Its value must be the key,
    unless the system says that the connection is that user's own: then the page outlives a restart.
    """
    given = headers.get(KEY_HEADER)
    if given is not None and (secrets.compare_digest(given.encode(), key.encode()) or _own(client, server)):
        return None
    return 403, "To see this case, open the whole address that idiovox serve printed in the terminal."


def _own(client: Address, server: Address) -> bool:
    if not KNOWS_USERS:
        return False
    ends = [
        f"{int.from_bytes(socket.inet_aton(ip), sys.byteorder):08X}:{port:04X}"
        for ip, port in (client, server)
    ]
    rows = (line.split() for line in _CONNECTIONS.read_text().splitlines())
    established = "01"  # a closed connection is listed as root's
    return any(row[1:4] == [*ends, established] and row[7] == str(os.geteuid()) for row in rows)
