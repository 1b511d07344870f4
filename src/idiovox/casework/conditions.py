"""An exhibit's duration, band, codec and noise, and how to give them to other speech."""

from dataclasses import dataclass

import numpy as np

from idiovox.dsp.channels import Channel
from idiovox.dsp.codecs import CODECS
from idiovox.dsp.quality import WIDEBAND_HZ
from idiovox.verbs.inspecting import Inspection

LONGEST_S = 60
_QUIET_DB = 40  # noise further below the speech is not simulated
_CODECS = {
    "pcm_mulaw": "mulaw",
    "pcm_alaw": "alaw",
    "gsm": "gsm",
    "gsm_ms": "gsm",
    "adpcm_g726": "g726",
    "adpcm_g726le": "g726",
    "adpcm_g722": "g722",
    "g723_1": "g723",
    "opus": "opus",
    "mp3": "mp3",
    "aac": "aac",
}
_STAND_INS = {"amr_nb": ("g723", None), "g729": ("g723", None), "amr_wb": ("opus", 12.0)}
_LOSSLESS = ("pcm_", "flac", "alac", "wavpack", "array")


@dataclass(frozen=True)
class Conditions:
    """``codec`` is FFmpeg's name of the file's last coding, and ``kbps`` its bit rate for each channel."""

    speech_s: float
    bandwidth_hz: float
    snr_db: float
    codec: str
    kbps: float | None

    @property
    def narrow(self) -> bool:
        return self.bandwidth_hz < WIDEBAND_HZ

    @property
    def encoder(self) -> str | None:
        """What a `Channel` calls its codec."""
        return _CODECS.get(self.codec)

    @property
    def lacks_encoder(self) -> bool:
        return self.codec not in _CODECS and not self.codec.startswith(_LOSSLESS)


@dataclass(frozen=True)
class Match:
    """What is done to a corpus's speech. It is rounded, so that like exhibits share one."""

    speech_s: int
    narrow: bool
    channel: Channel


def conditions_of(found: Inspection) -> Conditions:
    path, facts = found.recording.path, found.facts
    kbps = path.stat().st_size / 125 / facts.duration_s / facts.channels if path else None
    return Conditions(found.speech_s, found.bandwidth_hz or 0, found.snr_db or 0, facts.codec, kbps)


def match(exhibit: Conditions, corpus: Conditions) -> Match:
    """Only what the corpus lacks is added to it, and always an unknown microphone unless both are calls."""
    added = 10 ** (-exhibit.snr_db / 10) - 10 ** (-corpus.snr_db / 10)
    snr_db = min(5.0 * round(-2 * np.log10(max(added, 1e-8))), _QUIET_DB)
    telephone = exhibit.narrow and not corpus.narrow
    channel = Channel(
        snr_db=snr_db if snr_db < _QUIET_DB or telephone else None,
        handset=not exhibit.narrow,
        telephone=telephone,
        codecs=_codecs(exhibit) if exhibit.codec != corpus.codec or telephone else (),
    )
    speech_s = int(np.clip(exhibit.speech_s, 2, LONGEST_S))
    return Match(speech_s if speech_s < 30 else speech_s // 5 * 5, exhibit.narrow or corpus.narrow, channel)


def _codecs(exhibit: Conditions) -> tuple[tuple[str, float | None], ...]:
    if not (name := exhibit.encoder):
        return (_STAND_INS[exhibit.codec],) if exhibit.codec in _STAND_INS else ()
    if not (limits := CODECS[name].kbps) or not exhibit.kbps:
        return ((name, None),)
    return ((name, float(np.clip(8 * round(exhibit.kbps / 8), limits[0], limits[2]))),)
