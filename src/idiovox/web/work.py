"""What the page asks of the library, with the answers as plain data."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from idiovox.engine.model import System
from idiovox.errors import ChannelNeededError, InputError, SeveralVoicesError
from idiovox.intervals import Interval, Tier, phone_tier
from idiovox.io.audio.reader import open_sound
from idiovox.io.labels import textgrid_text
from idiovox.recording import Recording
from idiovox.report.comparison_tables import named_recordings, signed
from idiovox.report.html import report_parts, whole_page
from idiovox.verbs.comparing import compare
from idiovox.verbs.inspecting import Inspection, inspect
from idiovox.web.uploads import PEAKS_PER_S, PLAY_RATE_HZ, Uploads

# The library's remedies name options; the page has controls instead.
_REMEDIES = {
    ChannelNeededError: "Choose the speaker's channel.",
    SeveralVoicesError: "Select one speaker's turns, or tick “I hear only one person”.",
}


@dataclass
class Selection:
    """One upload, and the part of it to use."""

    key: str
    channel: int | None = None
    spans: tuple[tuple[float, float], ...] = ()
    one_voice: bool = False


@dataclass
class Case:
    known: list[Selection]
    questioned: list[Selection]


@dataclass(frozen=True)
class Desk:
    uploads: Uploads
    system: System
    system_name: str

    def look(self, key: str, channel: int | None) -> dict[str, Any]:
        """A recording's inspection and waveform; or ``ask``, if its channels hold different talkers."""
        recording = Recording(self.uploads.path(key), channel=channel)
        try:
            found = inspect(recording, system=self.system)
        except ChannelNeededError as error:
            return {"ask": self.message(error), "channels": open_sound(recording).channels}
        peaks = self.uploads.decode(key, found.facts.channel)
        return found.to_dict() | {
            "channel": found.facts.channel,
            "peaks": base64.b64encode(peaks.tobytes()).decode(),
            "peaks_per_s": PEAKS_PER_S,
            "play_rate_hz": PLAY_RATE_HZ,
        }

    def compared(self, case: Case, on_step: Callable[[str], object]) -> dict[str, Any]:
        """The report, and for each recording in order the tokens that were used and their TextGrid."""
        known, questioned = (
            [
                Recording(self.uploads.path(s.key), channel=s.channel, spans=s.spans, one_voice=s.one_voice)
                for s in side
            ]
            for side in (case.known, case.questioned)
        )
        comparison = compare(known, questioned, system=self.system, on_step=on_step)
        on_step("Drawing the report")
        title, body = report_parts(comparison, system_name=self.system_name)
        return {
            "body": body,
            "report": whole_page(title, body),
            "terms": [(ipa, signed(term)) for ipa, term in comparison.by_phone.items()],
            "recordings": [_used(found) for _, found in named_recordings(comparison)],
        }

    def message(self, error: Exception) -> str:
        """An error in the page's terms."""
        remedy = next((text for kind, text in _REMEDIES.items() if isinstance(error, kind)), None)
        text = f"{error.finding} {remedy}" if remedy and isinstance(error, InputError) else str(error)
        return self.uploads.without_folders(text)


def _used(found: Inspection) -> dict[str, Any]:
    selection = Tier("selection", tuple(Interval(*span, "used") for span in found.spans))
    return {
        "phones": found.to_dict()["phones"],
        "textgrid": textgrid_text([selection, phone_tier(found.phones)], found.duration_s),
        "textgrid_name": f"{Path(found.recording.name).stem}.TextGrid",
    }
