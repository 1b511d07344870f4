"""Degradations of log-mel chunks (batch, frames, 64), drawn afresh at every step of training."""

import math

import numpy as np
import scipy.fft
import torch
from torch import Tensor

from idiovox.dsp.features import DYNAMIC_RANGE, INPUT_SCALE, MELS_HZ
from idiovox.dsp.quality import NARROW_TOP_HZ

from .loop import DEVICE, on_device

BANDS = on_device(np.arange(64, dtype=np.float32))
_HZ = on_device(MELS_HZ.astype(np.float32))
_COSINES = on_device(scipy.fft.dct(np.eye(64, dtype=np.float32), norm="ortho")[:, :16])
_LOW_BANDS = ((2200 - _HZ) / 1000).clamp(0, 1)  # where harmonics are resolved
_FLICKER = torch.linspace(0.8, 0.35, 64, device=DEVICE)  # of noise in each band, in natural-log units


def uniform(low: float, high: float, mel: Tensor) -> Tensor:
    """(batch, 1, 1) a draw for each chunk."""
    return torch.empty(len(mel), 1, 1, device=DEVICE).uniform_(low, high)


def _some(share: float, changed: Tensor, mel: Tensor) -> Tensor:
    return torch.where(uniform(0, 1, mel) < share, changed, mel)


def ripple(knots: int, mel: Tensor) -> Tensor:
    """(batch, 1, 64) a smooth curve through standard normal draws."""
    draws = torch.randn(1, len(mel), knots, device=DEVICE)
    return (draws @ (1 - (BANDS[:knots, None] - BANDS * (knots - 1) / 63).abs()).relu()).transpose(0, 1)


def _lags(count: int) -> Tensor:
    places = torch.arange(count, device=DEVICE, dtype=torch.float32)
    return places[:, None] - places


def moved(mel: Tensor, sources: Tensor) -> Tensor:
    """Each band takes the level at ``sources`` (batch, 1, 64), which are places among the bands."""
    return mel @ (1 - (BANDS[:, None] - sources.clamp(0, 63)).abs()).relu()


def _warped(mel: Tensor, log_factors: Tensor) -> Tensor:
    first, second = np.log1p(MELS_HZ[:2] / 700).tolist()
    return moved(mel, ((_HZ / log_factors.exp() / 700).log1p() - first) / (second - first))


def _envelope(mel: Tensor) -> Tensor:
    return mel @ _COSINES @ _COSINES.T


def with_other_pitch(mel: Tensor, share: float) -> Tensor:
    """Some chunks with their harmonics moved under the same envelope, as emotion and effort move them."""
    harmonics = (mel - _envelope(mel)) * _LOW_BANDS
    return _some(share, mel - harmonics + _warped(harmonics, uniform(-0.15, 0.2, mel)), mel)


def with_echo(mel: Tensor, share: float) -> Tensor:
    """Some chunks with the late reverberation of yet another room."""
    lags = _lags(mel.shape[1])
    decay = (-0.138 * lags.abs() / uniform(0.15, 0.8, mel)).exp() * (lags > 0)  # by the time to fall 60 dB
    tail = ((decay @ mel.exp()) / decay[:, -1:].sum(2, keepdim=True) + 1e-20).log()
    tail = tail + uniform(-3.5, 0, mel) + 0.6 * ripple(6, mel) + _FLICKER * torch.randn_like(mel)
    return _some(share, torch.logaddexp(mel, tail), mel)


def with_background(mel: Tensor, noise_mel: Tensor, share: float) -> Tensor:
    """Some chunks with real noise, steady noise or other chunks' voices mixed in."""
    power = mel.exp()
    spectrum = power.mean(1, keepdim=True)
    voices = (power / spectrum.sum(2, keepdim=True)).flip(1)
    babble = voices.roll(2, 0) + voices.roll(4, 0) + voices.roll(6, 0)
    starts = torch.randint(len(noise_mel) - mel.shape[1], (len(mel), 1), device=DEVICE)
    real = noise_mel[starts + torch.arange(mel.shape[1], device=DEVICE)].exp() + 1e-9
    steady = (
        ripple(6, mel) + uniform(0, 1, mel) * _envelope(spectrum.log()) + _FLICKER * torch.randn_like(mel)
    )
    noise = _some(0.25, babble, _some(0.45, real, steady.exp()))
    gain = spectrum.mean(2, keepdim=True) / noise.mean((1, 2), keepdim=True) * 10 ** uniform(-3.5, -0.8, mel)
    return _some(share, (power + gain * noise).log(), mel)


def with_distortion(mel: Tensor) -> Tensor:
    """Some chunks with noise that follows the speech, blurred as by a codec, denoised, compressed or gated."""
    mean = mel.mean(1, keepdim=True)
    level = (mel - mean).logsumexp(2, keepdim=True) - math.log(64)
    following = mean + level - uniform(2, 6, mel) + 0.5 * torch.randn_like(mel)
    mel = _some(0.25, torch.logaddexp(mel, following), mel)
    over_time, over_bands = (
        (-0.5 * _lags(count) ** 2 / uniform(0.1, widest, mel) ** 2).softmax(2)
        for count, widest in ((mel.shape[1], 1), (64, 1.5))
    )
    blurred = over_time @ mel @ over_bands.mT + 0.3 * torch.randn_like(mel)
    mel = _some(0.25, torch.where(uniform(8, 30, mel) < BANDS, blurred, mel), mel)
    floor = mean + uniform(-2.5, 0.3, mel) + 0.6 * ripple(6, mel)
    mel = _some(0.12, mel - uniform(1, 6, mel) * (2.5 * (floor - mel)).sigmoid(), mel)
    mel = _some(0.3, mel - uniform(-0.15, 0.4, mel) * level, mel)
    quiet = level.argsort(1).argsort(1) < uniform(0.05, 0.3, mel) * mel.shape[1]
    return _some(0.1, mel - uniform(1, 8, mel) * quiet, mel)


def network_input(mel: Tensor, means: Tensor, narrow: Tensor) -> tuple[Tensor, Tensor]:
    """Chunks as `normalised` gives them, with random band limits, contrast and gaps; and which are narrow."""
    narrow = narrow[:, None, None] | (uniform(0, 1, mel) < 0.06)
    top_hz = _some(0.15, uniform(5000, 7600, mel), uniform(7600, 8000, mel)).masked_fill(
        narrow, NARROW_TOP_HZ
    )
    gap = (BANDS - uniform(0, 64, mel)).abs() < uniform(-3.5, 3.5, mel)
    scale = INPUT_SCALE * uniform(0.88, 1.12, mel) * (top_hz >= _HZ) * ~gap
    return (mel - means).clamp(min=-DYNAMIC_RANGE) * scale, narrow
