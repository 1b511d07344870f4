"""The errors that users are meant to see."""

import importlib
import re
from collections.abc import Callable
from types import ModuleType


class InputError(ValueError):
    """Input that cannot give an answer.

    Attributes:
        cause: What is wrong. Users' own text belongs here.
        remedy: What to do. It names a field of `Recording` as ``{channel}``, for each interface to word.
        subject: The file or thing that it is about, if the cause does not name it.
        place: In a comparison, the side and the recording's number there, from 1.
    """

    place: tuple[str, int] | None = None

    def __init__(self, cause: str, remedy: str = "", *, subject: object = None) -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy, self.subject = cause, remedy, None if subject is None else str(subject)

    @property
    def finding(self) -> str:
        """The subject and the cause."""
        return self.cause if self.subject is None else f"{self.subject}: {self.cause}"

    def worded(self, option: Callable[[str], str] = "--{}".format) -> str:
        """The whole message, with each field in the remedy as ``option`` names it."""
        remedy = re.sub(r"\{([a-z-]+)\}", lambda field: option(field[1]), self.remedy)
        return f"{self.finding} {remedy}".rstrip()

    def __str__(self) -> str:
        return self.worded()


class ChannelNeededError(InputError):
    """The channels hold different talkers, so one must be chosen."""


class SeveralVoicesError(InputError):
    """More than one person seems to speak."""


class SharedAudioError(InputError):
    """Two recordings hold the same audio."""


class UnusableSpeechError(InputError):
    """The audio holds too little speech, or none that the system can judge."""


class ResourceError(RuntimeError):
    """The input may be fine, but something else is lacking: a worker, disk space, a cluster or an extra."""


def import_extra(module: str, *, extra: str) -> ModuleType:
    """Import a module of an optional extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ResourceError(
            f"This needs the '{extra}' extra. In the idiovox folder, run: pip install \".[{extra}]\""
        ) from error
