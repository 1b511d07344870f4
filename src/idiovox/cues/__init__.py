"""The kinds of evidence. A new cue is one file here and one entry in `CUES`."""

from idiovox.cues.base import Cue
from idiovox.cues.context import ContextCue
from idiovox.cues.formants import FormantCue
from idiovox.cues.ltas import LtasCue
from idiovox.cues.neural import NeuralCue
from idiovox.cues.phones import PhonesCue
from idiovox.cues.prosody import MicroProsodyCue, ProsodyCue
from idiovox.cues.traits import TraitsCue

CUES: dict[str, Cue] = {
    cue.name: cue
    for cue in (
        PhonesCue(),
        TraitsCue(),
        ContextCue(),
        ProsodyCue(),
        MicroProsodyCue(),
        FormantCue(),
        LtasCue(),
        NeuralCue(),
    )
}
