"""Label files: Praat, ELAN, Audacity, TIMIT, HTK, ESPS, WaveSurfer, CTM, RTTM, SRT, WebVTT and Whisper's JSON."""

from idiovox.io.labels.formats import read_labels
from idiovox.io.labels.tiers import FileTier, NotLabelsError, holds_phones
from idiovox.io.labels.turns import read_turns, turn_speakers
from idiovox.io.labels.writer import textgrid_text, write_textgrid

__all__ = [
    "FileTier",
    "NotLabelsError",
    "holds_phones",
    "read_labels",
    "read_turns",
    "textgrid_text",
    "turn_speakers",
    "write_textgrid",
]
