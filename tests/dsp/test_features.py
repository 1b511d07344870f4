import numpy as np
import scipy.signal

from idiovox.dsp.features import log_mel_of


def test_log_mel_is_triangles_over_scipy_s_spectrogram():
    samples = np.random.default_rng(0).standard_normal(4000, np.float32)
    taper = scipy.signal.windows.hann(402)[1:-1]
    hz, _, spectra = scipy.signal.spectrogram(
        np.pad(samples, 120).astype(float),
        16000,
        taper,
        400,
        240,
        512,
        False,
        scaling="spectrum",
        mode="complex",
    )
    mels = np.linspace(*(2595 * np.log10(1 + np.array([20, 7600]) / 700)), 66)
    edges = 700 * (10 ** (mels / 2595) - 1)[:, None]
    rising, falling = (
        (hz - edges[:-2]) / (edges[1:-1] - edges[:-2]),
        (edges[2:] - hz) / (edges[2:] - edges[1:-1]),
    )
    expected = np.log(np.minimum(rising, falling).clip(0) @ np.abs(spectra * taper.sum()) ** 2).T
    np.testing.assert_allclose(log_mel_of(samples), expected, atol=1e-4)
