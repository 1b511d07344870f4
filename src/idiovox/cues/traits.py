"""Traits of the voice that a small network has learnt, credited to the phones in which they are heard."""

from idiovox.cues.base import Measurement, means_of
from idiovox.cues.cosine import PooledCue
from idiovox.cues.source import Source
from idiovox.phones.inventory import UNITS


class TraitsCue(PooledCue):
    name = "traits"
    parts = UNITS

    def measure(self, source: Source) -> Measurement:
        return means_of(source.traits.counts, source.traits.sums)
