"""Files that were joined end to end, whose sample rate or channels change on the way."""

from dataclasses import dataclass, field
from typing import NamedTuple

from idiovox.errors import InputError
from idiovox.io.audio.sound import Ranges
from idiovox.io.times import clock

_SLACK_S = 0.15  # a damaged frame or two, or the rounding of a time that the user typed


class Form(NamedTuple):
    rate_hz: int
    channels: int

    def __str__(self) -> str:
        return f"{({1: 'mono', 2: 'stereo'}).get(self.channels, f'{self.channels} channels')} at {self.rate_hz} Hz"


class OtherFormError(InputError):
    """The selection is not all in the form that the file was opened in. ``form`` may fit it."""

    form: Form | None = None


@dataclass
class Parts:
    """Where each form starts, in samples of the form that is being read."""

    read_as: Form
    starts: list[tuple[int, Form]] = field(default_factory=list)

    def check(self, ranges: Ranges, reached: int, name: str) -> None:
        """Converting a part would mix its talkers or cut its band, so a selection must keep to one form."""
        if all(form == self.read_as for _, form in self.starts):
            return
        ends = [start for start, _ in self.starts[1:]] + [reached]
        used = [
            (start, form)
            for (start, form), end in zip(self.starts, ends, strict=True)
            if end - start > _SLACK_S * self.read_as.rate_hz
            and sum(max(0, min(end, b) - max(start, a)) for a, b in ranges) > _SLACK_S * self.read_as.rate_hz
        ]
        if all(form == self.read_as for _, form in used):
            return
        later = [(start, form) for start, form in used if form != used[0][1]]
        (start, form), before = (later[0], used[0][1]) if later else (used[0], self.read_as)
        error = OtherFormError(
            f"changes from {before} to {form} at {clock(start / self.read_as.rate_hz)}, as joined recordings do.",
            "Select times on one side of the change with {span}, or export each part as a file.",
            subject=name,
        )
        error.form = None if later else form
        raise error
