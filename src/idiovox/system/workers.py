"""Running one function on this machine: in this process, or in a pool of others."""

import functools
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, wait
from typing import Any, Protocol

import cloudpickle
from threadpoolctl import ThreadpoolController

from idiovox.errors import InputError

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_thread_pools = functools.cache(ThreadpoolController)
_function: Callable  # in a worker


class Workers(Protocol):
    """Somewhere to run one function on many items."""

    capacity: int  # items that may be on their way at once

    def submit(self, item: object) -> Callable[[], Any]:
        """Start on an item. Calling the answer waits for its result."""

    def close(self) -> None:
        """Stop at once."""


def attempt(function: Callable, item: object) -> Any:
    """The result or the InputError. BLAS gets one thread, so sums round alike wherever this runs."""
    try:
        with _thread_pools().limit(limits=1):
            return function(item)
    except InputError as error:
        return InputError(str(error))  # a traceback would keep the audio in memory


class Processes:
    """Fresh processes that each receive the function once. Loky never imports the user's script again."""

    def __init__(self, pickled_function: bytes, count: int) -> None:
        from loky import ProcessPoolExecutor

        self.capacity = 8 * count
        self._pool = ProcessPoolExecutor(
            count, timeout=60, initializer=_start, initargs=(pickled_function, os.getpid()), env=_ONE_THREAD
        )

    def submit(self, item: object) -> Callable[[], Any]:
        future: Future = Future()
        try:
            future = self._pool.submit(_work, item)
        except BrokenExecutor as error:
            future.set_exception(error)
        return functools.partial(_result, future)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


def _result(future: Future) -> Any:
    while not wait([future], timeout=0.2).done:  # Windows does not let Ctrl-C into an endless wait
        pass
    try:
        return future.result()
    except BrokenExecutor as error:
        raise InputError(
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
