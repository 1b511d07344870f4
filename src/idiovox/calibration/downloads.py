"""Fetches published files, and keeps them. Only `calibrate` downloads anything, and only on request."""

import functools
import hashlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from idiovox.errors import InputError, import_extra

VARIABLE = "IDIOVOX_DOWNLOADS"
_TIMEOUT_S = 60


@dataclass(frozen=True)
class Download:
    url: str
    megabytes: int
    sha256: str

    @property
    def path(self) -> Path:
        return folder() / self.url.rpartition("/")[2]


def folder() -> Path:
    named = os.environ.get(VARIABLE)
    return Path(named or import_extra("pooch", extra="neural").os_cache("idiovox")).expanduser()


def announce(downloads: Sequence[Download]) -> None:
    if missing := [one for one in downloads if not one.path.exists()]:
        names = ", ".join(one.path.name for one in missing)
        size = sum(one.megabytes for one in missing)
        print(f"Fetching {size} MB, unless it is already here: {names}.", file=sys.stderr)


def unreachable(download: Download, error: Exception, wanted: Sequence[Download]) -> InputError:
    """Says how to supply by other means all that is still missing of ``wanted``."""
    addresses = "".join(f"\n  {one.url}" for one in wanted if not one.path.exists())
    return InputError(
        f"{download.path.name} could not be fetched ({type(error).__name__}).",
        f"Run the command again to resume. Without a connection, put these files in {folder()}:{addresses}",
    )


def checked(path: Path, download: Download) -> Path:
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != download.sha256:
            raise InputError(
                "it does not have the expected SHA-256.", "Remove it and try again.", subject=path
            )
    return path


def fetch(download: Download, wanted: Sequence[Download], *, progress: bool) -> Path:
    """The file, checked. One that is already in the folder is never replaced."""
    pooch, requests = (import_extra(name, extra="neural") for name in ("pooch", "requests"))
    if (path := download.path).exists():
        return checked(path, download)
    downloader = functools.partial(_resume, download, progress)
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(
            download.url, f"sha256:{download.sha256}", path.name, path.parent, downloader=downloader
        )
    except requests.RequestException as error:
        raise unreachable(download, error, wanted) from error
    except ValueError as error:
        cause = "what arrived does not have the expected SHA-256, and was discarded."
        raise InputError(cause, "Run the command again.", subject=download.url) from error
    return path


def _resume(download: Download, progress: bool, url: str, output: str, _: object) -> None:
    """A downloader for pooch, whose own would start from nothing after every interruption."""
    import requests
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    partial = download.path.with_name(f"{download.path.name}.part")
    done = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={done}-"} if done else {})
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_S) as response:
        if response.status_code != requests.codes.range_not_satisfiable:  # which says that nothing is left
            response.raise_for_status()
            done *= response.status_code == requests.codes.partial_content
            columns = (*Progress.get_default_columns(), DownloadColumn())
            bar = Progress(*columns, console=Console(stderr=True), disable=not progress)
            with bar, partial.open("ab" if done else "wb") as file:
                task = bar.add_task(download.path.name, total=download.megabytes * 10**6, completed=done)
                for block in response.iter_content(1 << 16):
                    bar.advance(task, file.write(block))
    partial.replace(output)
