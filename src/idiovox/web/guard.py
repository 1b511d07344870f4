"""Keeps other sites away from the server, and the page away from other hosts."""

import re
from collections.abc import Mapping

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src-attr 'unsafe-inline'; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # or the browser would keep a copy of the audio
}

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, for the sake of SSH tunnels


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
