"""The one way in which long runs map work over recordings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from idiovox.errors import InputError
from idiovox.recording import StrPath

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Run:
    jobs: int | None = None
    scheduler: str | None = None
    cache: StrPath | None = None
    progress: bool = False


def map_recordings(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    run: Run | None,
    label: str,
    key: Callable[[Item], str] | None = None,
) -> Iterator[Result | InputError]:
    for item in items:
        try:
            yield function(item)
        except InputError as error:
            yield error
