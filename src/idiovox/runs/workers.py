"""Running one function on this machine: in this process, or in a pool of others."""

import copy
import functools
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, wait
from typing import Any, NamedTuple, Protocol

import cloudpickle
from threadpoolctl import ThreadpoolController

from idiovox.errors import InputError, ResourceError

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Otherwise glibc hands each recording's arrays back to the kernel, which must clear them again for the next.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
_BACKLOG = 4  # items for each process
_thread_pools = functools.cache(ThreadpoolController)
_function: Callable  # in a worker


class Pending(NamedTuple):
    """An item that has been started on. Calling ``result`` waits for it."""

    result: Callable[[], Any]
    is_ready: Callable[[], bool] = lambda: True


class Workers(Protocol):
    """Somewhere to run one function on many items."""

    capacity: int  # items that may be on their way at once

    def takes_next(self, left: float) -> bool:
        """Whether the first of the ``left`` items should come here, and not stay in the calling process."""

    def submit(self, item: object) -> Pending:
        """Start on an item."""

    def close(self) -> None:
        """Stop at once."""


def attempt(function: Callable, item: object) -> Any:
    """The result or the InputError. BLAS gets one thread, so sums round alike wherever this runs."""
    try:
        with _thread_pools().limit(limits=1):
            return function(item)
    except InputError as error:
        return copy.copy(error)  # a traceback would keep the audio in memory


class Processes:
    """Fresh processes that share the work with this one, and each receive the function once.

    Loky never imports the user's script again.
    """

    def __init__(self, pickled_function: bytes, count: int) -> None:
        from loky import ProcessPoolExecutor

        self.capacity = 32 + 2 * _BACKLOG * count  # enough for this process to work on while they start
        self._count, self._unfinished = count, set[Future]()
        self._pool = ProcessPoolExecutor(
            count,
            timeout=60,
            initializer=_start,
            initargs=(pickled_function, os.getpid()),
            env=_ONE_THREAD | _KEEP_MEMORY,
        )

    def takes_next(self, left: float) -> bool:
        """Each has enough waiting to stay busy, but no more than its share of what is left."""
        return len(self._unfinished) < self._count * min(_BACKLOG, left)

    def submit(self, item: object) -> Pending:
        future: Future = Future()
        try:
            self._unfinished.add(future := self._pool.submit(_work, item))
            future.add_done_callback(self._unfinished.discard)
        except BrokenExecutor as error:
            future.set_exception(error)
        return Pending(functools.partial(_result, future), future.done)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


def _result(future: Future) -> Any:
    while not wait([future], timeout=0.2).done:  # Windows does not let Ctrl-C into an endless wait
        pass
    try:
        return future.result()
    except BrokenExecutor as error:
        raise ResourceError(
            "A worker process died, most often for want of memory. Run again with fewer --jobs."
        ) from error


def _start(pickled_function: bytes, parent: int) -> None:
    global _function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    if os.name == "posix":  # elsewhere, the pool's idle timeout ends an orphan
        threading.Thread(target=_follow_parent, args=(parent,), daemon=True).start()
    _function = cloudpickle.loads(pickled_function)


def _follow_parent(parent: int) -> None:
    """Leave with a parent that was killed."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _work(item: object) -> Any:
    return attempt(_function, item)
