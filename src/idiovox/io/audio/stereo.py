"""Which of several channels to use. They are never mixed: that would join talkers, or colour one voice."""

from collections.abc import Iterable

import numpy as np

from idiovox.errors import ChannelNeededError
from idiovox.io.audio.sound import in_blocks

_MAX_AUTOMATIC_CHANNELS = 8

_FRAME_S = 0.064
_BAND_HZ = (250, 3400)
_TURN_FRAMES = 8  # half a second evens out delays and echoes
_SPEECH_RANGE_DB = 10  # steady noise and hum vary less
_SILENT_DB = 45  # below the loudest channel
_TURN_DB = 9  # a change in the balance of two channels that means another source
_SAME_DETAIL = 0.15  # correlation of the spectra's fine detail, which for two talkers is near 0


def choose_channel(chunks: Iterable[np.ndarray], rate_hz: float, name: str) -> tuple[int, list[str]]:
    """The index of the best channel, with cautions, provided that all those with speech hold one source.

    Args:
        chunks: The audio, as arrays (n, channels).

    Raises:
        InputError: The channels hold different talkers.
    """
    blocks = [_measure(block, rate_hz, name) for block in in_blocks(chunks, 32 * round(_FRAME_S * rate_hz))]
    if not blocks:
        return 0, []
    power, likeness = (np.concatenate(part) for part in zip(*blocks, strict=True))
    sounding = power.max(axis=1) > power.max(initial=0) * 1e-9
    power, likeness = power[sounding], likeness[sounding]
    if not len(power):
        return 0, []
    level_db = 10 * np.log10(power + power.max() * 1e-12)
    top_db, floor_db = np.sort(level_db, axis=0)[-5:][0], np.percentile(level_db, 10, axis=0)
    range_db = top_db - floor_db
    speaks = range_db > _SPEECH_RANGE_DB
    if not speaks.any():
        speaks = top_db > top_db.max() - 20
    speaks &= top_db > top_db[speaks].max() - _SILENT_DB
    clear = speaks & (range_db > min(range_db[speaks].max(), 40) - 6)
    best = int(np.argmax(clear & (top_db > top_db[clear].max() - 1)))

    active = level_db >= np.maximum(top_db - 20, floor_db + np.minimum(range_db / 2, _SPEECH_RANGE_DB))
    for other in map(int, np.flatnonzero(speaks)):
        pair, both = [best, other], active[:, best] & active[:, other]
        is_unlike = not both.any() or likeness[both, best, other].mean() < _SAME_DETAIL
        if other != best and (is_unlike or _take_turns(power[:, pair], active[:, pair])):
            first, second = sorted(index + 1 for index in pair)
            raise ChannelNeededError(
                f"channels {first} and {second} hold different talkers or sounds, which are never mixed.",
                f"Choose the speaker's with {{channel}} {first} or {{channel}} {second}.",
                subject=name,
            )
    if likeness[level_db[:, best] >= top_db[best] - 20, best].mean(axis=0).min() > 0.9:
        return best, []  # copies of one signal
    reason = "the clearest of those that hold this sound" if speaks.sum() > 1 else "the only one with speech"
    return best, [f"Channel {best + 1} of {len(speaks)} was used, as {reason}."]


def _measure(block: np.ndarray, rate_hz: float, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Power in the speech band (frames, channels) and the spectra's likeness (frames, channels, channels)."""
    channels, length = block.shape[1], round(_FRAME_S * rate_hz)
    if channels > _MAX_AUTOMATIC_CHANNELS:
        raise ChannelNeededError(
            f"has {channels} channels.", "Choose the speaker's with {channel}.", subject=name
        )
    frames = block[: len(block) // length * length].reshape(-1, length, channels).transpose(0, 2, 1)
    frames = np.multiply(frames, np.hanning(length).astype(np.float32), order="C")
    size = 1 << (length - 1).bit_length()
    low, high = (round(edge_hz * size / rate_hz) for edge_hz in _BAND_HZ)
    power = np.square(np.abs(np.fft.rfft(frames, size, norm="ortho")[..., low:high]))
    level = np.log(power + 1e-4 * power.mean(axis=2, keepdims=True) + 1e-30)
    # Harmonics stand out at this spacing, and the spectrum's slope does not.
    step = round(60 * size / rate_hz)
    detail = 2 * level[..., step:-step] - level[..., : -2 * step] - level[..., 2 * step :]
    detail /= np.linalg.norm(detail, axis=2, keepdims=True) + 1e-6
    return power.sum(axis=2), detail @ detail.transpose(0, 2, 1)


def _take_turns(power: np.ndarray, active: np.ndarray) -> bool:
    """Whether one of two channels is at times far louder, against the other, than it usually is."""
    count = len(power) // _TURN_FRAMES
    power, active = (part[: count * _TURN_FRAMES].reshape(count, _TURN_FRAMES, 2) for part in (power, active))
    speaks = active.mean(axis=1) >= 0.25
    if not speaks.any():
        return False
    level_db = 10 * np.log10(power.mean(axis=1) + power.max() * 1e-12)
    balance_db = level_db[:, 0] - level_db[:, 1]
    first, second = balance_db[speaks[:, 0]], balance_db[speaks[:, 1]]
    usual_db = np.quantile(balance_db[speaks.any(axis=1)], 0.5, method="lower")
    unusual = (first > usual_db + _TURN_DB).sum() + (second < usual_db - _TURN_DB).sum()
    return bool(unusual >= max(2, 0.03 * speaks.any(axis=1).sum()))  # a second, and 3% of the speech
