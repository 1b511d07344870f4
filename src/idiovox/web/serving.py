"""Starts the page's server. This module loads without the extra."""

import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from idiovox.engine.file import SystemLike
from idiovox.errors import InputError, import_extra
from idiovox.recording import StrPath
from idiovox.web.guard import KNOWS_USERS

_LOOPBACK = "127.0.0.1"


def serve(
    case: StrPath | None = None,
    *,
    port: int = 0,
    system: SystemLike = None,
    browser: bool = True,
    limit_mb: int = 4000,
) -> None:
    """Print the page's address, and serve it to this computer alone until interrupted.

    Args:
        case: The case file to edit, which need not exist yet. Without one, the page begins an unsaved case.
        port: Any free port if 0.
        system: Takes the place of the system that the case names.
        browser: Whether to open the page.
        limit_mb: The largest file that the page takes.
    """
    uvicorn = import_extra("uvicorn", extra="web")
    import_extra("fastapi", extra="web")
    from idiovox.web.app import create_app
    from idiovox.web.desk import Desk

    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Give another, or none.") from error
    with listener, tempfile.TemporaryDirectory(prefix="idiovox-", ignore_cleanup_errors=True) as folder:
        key, desk = secrets.token_urlsafe(24), Desk(Path(folder), case, system)
        app = create_app(desk, key=key, most_bytes=limit_mb * 10**6)
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2, proxy_headers=False)
        server = uvicorn.Server(config)
        for name in ("SIGTERM", "SIGHUP"):  # a closed terminal, too, deletes the copies
            if hasattr(signal, name) and threading.current_thread() is threading.main_thread():
                signal.signal(getattr(signal, name), server.handle_exit)
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        ending = (
            f"Each change is saved in {case}." if case else "A case that you have not saved is then deleted."
        )
        print(f"The page is at {address}#{key}\nCtrl+C stops it. {ending}", flush=True)
        if browser:
            opened = address if KNOWS_USERS else f"{address}#{key}"  # there others can read a command line
            threading.Thread(target=webbrowser.open, args=(opened,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run([listener])
