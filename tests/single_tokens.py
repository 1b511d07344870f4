"""The phoneme study's bulk routines, called on single arrays."""

import numpy as np

from idiovox.dsp.token_spectra import frame_spectra, token_frames
from idiovox.stats.distances import SpectrumSet


def token_spectra(samples, middles_s, **choices):
    """Of samples at 16 kHz."""
    return frame_spectra(token_frames([samples], middles_s), **choices)


def spectral_distance(test, reference, centres_hz, recipe):
    pairs = np.stack(np.broadcast_arrays(test, reference))
    spectra = pairs.reshape(-1, pairs.shape[-1])
    tokens = SpectrumSet(spectra, centres_hz, [recipe], np.zeros(len(spectra), int))
    return tokens.between(*np.arange(len(spectra)).reshape(2, -1)).reshape(pairs.shape[1:-1])
