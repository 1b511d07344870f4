"""Running one function on a Dask cluster whose workers see the same files."""

import io
import ipaddress
import uuid
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import cloudpickle

from idiovox.errors import InputError, ResourceError, import_extra
from idiovox.recording import Recording
from idiovox.runs.workers import Pending, attempt

distributed: Any = import_extra("distributed", extra="cluster")

_VOUCHED = "unencrypted://"


def safe_address(address: str) -> str:
    """The address for Dask. Speech and profiles leave this machine in clear only if the address says so."""
    if address.startswith(_VOUCHED):
        return "tcp://" + address.removeprefix(_VOUCHED)
    scheme, _, place = address.rpartition("://")
    with suppress(ValueError):  # not an IP address
        host = urlsplit(f"//{place}").hostname or ""
        if (
            scheme in ("tls", "wss", "inproc")
            or host == "localhost"
            or ipaddress.ip_address(host).is_loopback
        ):
            return address
    raise InputError(
        "people's voices would cross the network unencrypted.",
        "Set up TLS as the manual's page on large runs shows, and give a tls:// address. "
        f"If the network is private, write {_VOUCHED}HOST:PORT.",
        subject=address,
    )


class Cluster:
    """Workers may come and go: the scheduler gives the function to each, and repeats lost items."""

    capacity = 1024

    def __init__(self, pickled_function: bytes, address: str) -> None:
        self._address, self._name = address, f"idiovox-{uuid.uuid4().hex}"
        checked = safe_address(address)
        try:
            self._client = distributed.Client(checked, set_as_default=False)
        except TypeError as error:  # how Dask says that it has no certificate
            raise InputError(
                "Dask has no TLS certificate to connect with.",
                "Name one in its configuration, as the manual's page on large runs shows.",
                subject=address,
            ) from error
        except (OSError, ValueError) as error:
            raise InputError(
                f"{address}: no Dask scheduler answers there. Start one with 'dask scheduler' and give the "
                "address that it prints."
            ) from error
        try:
            self._client.register_plugin(_Function(pickled_function), name=self._name)
        except ImportError as error:
            self.close()
            raise ResourceError(
                f"{address}: a worker lacks {error.name}. Install idiovox on every worker."
            ) from error

    def takes_next(self, left: float) -> bool:
        return True

    def submit(self, item: object) -> Pending:
        _AbsolutePaths(buffer := io.BytesIO()).dump(item)
        try:
            future = self._client.submit(_work, self._name, buffer.getvalue(), pure=False)
        except Exception as error:
            if self._client.status == "running":
                raise
            raise self._lost() from error

        def result() -> Any:
            try:
                return future.result()
            except distributed.KilledWorker:
                return InputError(
                    f"{getattr(item, 'recording', item)}: several workers died on it. Give them more memory."
                )
            except (CancelledError, OSError) as error:
                if future.status == "error":
                    raise
                raise self._lost() from error

        return Pending(result, future.done)

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be gone, and that has been reported
            if self._client.status == "running":
                self._client.unregister_worker_plugin(self._name)
        self._client.close()

    def _lost(self) -> ResourceError:
        return ResourceError(
            f"{self._address}: the scheduler was lost. Start it and run again; --cache keeps results."
        )


class _Function(distributed.WorkerPlugin):
    def __init__(self, pickled: bytes) -> None:
        self.pickled, self.version = pickled, version("idiovox")

    def setup(self, worker: object) -> None:
        self.local_version = version("idiovox")
        self.function = cloudpickle.loads(self.pickled)


def _work(name: str, pickled_item: bytes) -> Any:
    plugin = distributed.get_worker().plugins[name]
    if plugin.local_version != plugin.version:
        raise ResourceError(
            f"A worker has idiovox {plugin.local_version}. Install {plugin.version} on every worker."
        )
    return attempt(plugin.function, cloudpickle.loads(pickled_item))


class _AbsolutePaths(cloudpickle.Pickler):
    """Workers start in other folders, where a relative path would name another file."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Path):
            return Path, (str(value.absolute()),)
        if isinstance(value, Recording):
            fields = vars(value)
            paths = {
                name: Path(fields[name])
                for name in ("source", "turns", "labels")
                if isinstance(fields[name], str)
            }
            return Recording, ("",), fields | paths | {"given_as": str(value)}
        return super().reducer_override(value)
