"""The one way in which long runs map work over recordings. This module loads no numerical library."""

import contextlib
import functools
import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import cloudpickle

from idiovox.errors import InputError
from idiovox.runs.workers import Pending, Processes, Workers, attempt

if TYPE_CHECKING:
    from idiovox.runs.cache import ResultCache


_TRIAL_S = 0.25  # of work in this process, which shows how long the rest will take
_WORK_PER_PROCESS_S = 2.0  # starting one costs about a third of this


@dataclass(frozen=True)
class Run:
    """Where and how a long run works. None of this changes its results.

    Attributes:
        jobs: Processes to use. If None, as many of the cores as the work is worth.
        scheduler: The address of a Dask scheduler, to use in place of this machine.
        cache: A folder that keeps each recording's result.
        progress: Show a bar on standard error.
    """

    jobs: int | None = None
    scheduler: str | None = None
    cache: str | os.PathLike[str] | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs is {self.jobs}. Give 1 or more, or leave it out to use all cores.")


def map_recordings[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    run: Run | None,
    label: str,
    key: Callable[[Item], str] | None = None,
) -> Iterator[Result | InputError]:
    """Yield each item's result, or the InputError that it raised, in the items' order and in bounded memory.

    Args:
        function: Picklable, and sent to each worker once. Its return annotation is the type that is read
            back from the cache.
        label: Names the work in the progress bar.
        key: Text that changes whenever an item's result would, such as `cache.recording_key` plus the
            hash of the system. Without it nothing is cached.
    """
    run = run or Run()
    total = len(items) if isinstance(items, Sized) else None
    cache = None
    if run.cache and key:
        from idiovox.runs.cache import ResultCache

        cache = ResultCache(run.cache, function, label, key)
    waiting: deque[Pending] = deque()
    with (
        _progress(label, total, shown=run.progress) as counted,
        contextlib.closing(_Work(function, run)) as work,
    ):
        for index, item in enumerate(items):
            waiting.append(_started(work, cache, item, left=math.inf if total is None else total - index))
            while waiting and (waiting[0].is_ready() or len(waiting) >= work.capacity):
                yield counted(waiting.popleft().result())
        while waiting:
            yield counted(waiting.popleft().result())


def _started(work: _Work, cache: ResultCache | None, item: object, *, left: float) -> Pending:
    """Look an item up or start on it."""
    if not cache or not (place := cache.place(item)):
        return work.submit(item, left)
    with contextlib.suppress(KeyError):
        kept = cache.load(place)
        return Pending(lambda: kept)
    awaited = work.submit(item, left)

    def saved() -> Any:
        if not isinstance(result := awaited.result(), InputError):
            cache.save(place, result)
        return result

    return Pending(saved, awaited.is_ready)


class _Work:
    """Starts in this process, and adds workers once they are asked for or are worth their start."""

    def __init__(self, function: Callable, run: Run) -> None:
        self._function, self._run = function, run
        self._workers: Workers | None = None
        self._done, self._spent_s, self._first_s = 0, 0.0, 0.0

    @property
    def capacity(self) -> int:
        return self._workers.capacity if self._workers else 1

    def submit(self, item: object, left: float) -> Pending:
        self._workers = self._workers or self._new_workers(left)
        if self._workers and self._workers.takes_next(left):
            return self._workers.submit(item)
        start = time.perf_counter()
        result = attempt(self._function, item)
        self._spent_s += time.perf_counter() - start
        self._done, self._first_s = self._done + 1, self._first_s or self._spent_s
        return Pending(lambda: result)

    def close(self) -> None:
        if self._workers:
            self._workers.close()

    def _new_workers(self, left: float) -> Workers | None:
        if self._run.scheduler:
            from idiovox.runs.cluster import Cluster

            return Cluster(cloudpickle.dumps(self._function), self._run.scheduler)
        count = int(min(left, self._run.jobs or self._worthwhile_processes(left)))
        return Processes(cloudpickle.dumps(self._function), count - 1) if count > 1 else None

    def _worthwhile_processes(self, left: float) -> float:
        # The first item also loads libraries and models, so it counts only if it was long.
        done, spent_s = self._done, self._spent_s
        if done and self._first_s < _WORK_PER_PROCESS_S:
            done, spent_s = done - 1, spent_s - self._first_s
        if spent_s < (_TRIAL_S if left < math.inf else _WORK_PER_PROCESS_S):
            return 1
        worth = spent_s / done * left / _WORK_PER_PROCESS_S
        return min(worth, _cores()) if worth >= 2 else 1


@functools.cache
def _cores() -> int:
    """Those that this process may use, also in a container or a batch job."""
    from loky import cpu_count

    return cpu_count()


@contextlib.contextmanager
def _progress(label: str, total: int | None, *, shown: bool) -> Iterator[Callable[[Any], Any]]:
    """Gives a function that counts one result and passes it on."""
    if not shown:
        yield lambda result: result
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
    )
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False, refresh_per_second=4) as bar:
        task = bar.add_task(label, total=total)

        def counted(result: Any) -> Any:
            bar.advance(task)
            return result

        yield counted
