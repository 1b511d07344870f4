"""Starts the page's server. This module loads without the extra."""

import signal
import socket
import threading
import webbrowser
from contextlib import suppress

from idiovox.engine.file import SystemLike
from idiovox.errors import InputError, import_extra

_LOOPBACK = "127.0.0.1"


def serve(*, port: int = 0, system: SystemLike = None, browser: bool = True, limit_mb: int = 4000) -> None:
    """Print the page's address, and serve it to this computer alone until interrupted.

    Args:
        port: Any free port if 0.
        browser: Whether to open the page.
        limit_mb: The largest file that the page takes.
    """
    uvicorn = import_extra("uvicorn", extra="web")
    import_extra("fastapi", extra="web")
    from idiovox.web.app import create_app

    app = create_app(system, most_bytes=limit_mb * 10**6)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Give another, or none.") from error
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))
    if hasattr(signal, "SIGHUP") and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGHUP, server.handle_exit)  # a closed terminal, too, deletes the uploads
    address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
    print(f"The page is at {address}\nCtrl+C stops it and deletes its uploads.", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    with listener, suppress(KeyboardInterrupt):
        server.run([listener])
