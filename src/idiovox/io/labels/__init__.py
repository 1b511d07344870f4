"""Label files: Praat, ELAN, Audacity, TIMIT, HTK, ESPS, WaveSurfer, CTM and RTTM."""

from idiovox.io.labels.formats import read_labels
from idiovox.io.labels.tiers import FileTier, NotLabelsError, holds_phones
from idiovox.io.labels.turns import read_turns
from idiovox.io.labels.writer import textgrid_text, write_textgrid

__all__ = [
    "FileTier",
    "NotLabelsError",
    "holds_phones",
    "read_labels",
    "read_turns",
    "textgrid_text",
    "write_textgrid",
]
