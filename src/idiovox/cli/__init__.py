"""The command line. Each public module here is one verb and defines ``command``."""

import errno
import importlib
import io
import os
import pkgutil
import sys
import warnings
from typing import Any

import typer

from idiovox.cli._options import say
from idiovox.errors import InputError, ResourceError


def build() -> typer.Typer:
    app = typer.Typer(
        help="Is this the same speaker, how strong is the evidence, and which sounds carry it?",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for verb in (found.name for found in pkgutil.iter_modules(__path__) if not found.name.startswith("_")):
        command = importlib.import_module(f"{__name__}.{verb}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=verb)
        else:
            app.command(verb)(command)
    return app


def main() -> None:
    # Otherwise each of OpenBLAS's idle threads spins for a tenth of a second, at the start and after each use.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # IPA on any console
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            build()(prog_name="idiovox")
    except (InputError, ResourceError, OSError) as error:
        say(f"idiovox: {error}")
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        sys.exit(1 if isinstance(error, ResourceError) or is_full else 2)


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    say(f"Caution: {message}")
