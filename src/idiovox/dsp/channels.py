"""A channel to simulate, and how users write one."""

import re
from dataclasses import dataclass
from typing import Self

from idiovox.dsp.codecs import CODECS
from idiovox.errors import InputError

_UNAVAILABLE = ("amr", "amrnb", "amrwb", "g729", "evs", "ilbc", "speex")
_FORMS = (
    f"telephone, handset, processed, noise:SNR_DB, babble:SNR_DB, reverb:SECONDS, "
    f"or a codec ({', '.join(CODECS)}) as in opus:12k"
)


@dataclass(frozen=True)
class Channel:
    """A path from mouth to file. Its stages act in the order of these fields.

    Attributes:
        reverb_s: The room's reverberation time (RT60).
        snr_db: Level of the speech over added noise. A telephone draws its own when this is None.
        babble: The noise is a crowd's, made from the speech itself, backwards and in other voices.
        handset: A random, smooth frequency response.
        telephone: A handset, noise, the band from about 300 to 3,400 Hz and, if no codec is named,
            a random one of µ-law, A-law, G.726 and GSM.
        processed: Random noise reduction, compression and limiting, as phones and editors apply them.
        codecs: (name, kbit/s or None for the default) for each coding in turn.
    """

    reverb_s: float | None = None
    snr_db: float | None = None
    babble: bool = False
    handset: bool = False
    telephone: bool = False
    processed: bool = False
    codecs: tuple[tuple[str, float | None], ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """A channel from text such as ``telephone`` or ``reverb:0.4,noise:15,opus:12k``."""
        fields: dict = {}
        for part in re.split(r"[,+]", re.sub(r"(?<=\d),(?=\d)", ".", text.lower())):
            name, _, value = (word.strip() for word in part.partition(":"))
            name = re.sub(r"^[uµμ]law$", "mulaw", re.sub(r"[-.]", "", name))
            if name in ("telephone", "handset", "processed") and not value:
                fields[name] = True
            elif name in ("noise", "babble"):
                if "snr_db" in fields:
                    raise InputError(f"Channel '{text}' names two noises. Give one noise or one babble.")
                fields["babble"] = name == "babble"
                fields["snr_db"] = _number(part, value.removesuffix("db"), -10, 80, "an SNR in dB")
            elif name == "reverb":
                fields["reverb_s"] = _number(part, value.removesuffix("s"), 0.05, 3, "a time in seconds")
            elif name in CODECS:
                fields["codecs"] = (*fields.get("codecs", ()), (name, _bit_rate(part, name, value)))
            elif name in _UNAVAILABLE:
                raise InputError(
                    f"Channel '{part}': there is no encoder for {name.upper()}. Pass the corpus through that "
                    "codec with another tool (SoX writes AMR), or take a like one: telephone,g723."
                )
            else:
                raise InputError(
                    f"Channel '{text}': '{part}' is unknown. Join any of these by commas: {_FORMS}."
                )
        return cls(**fields)

    def __str__(self) -> str:
        parts = [
            self.reverb_s is not None and f"reverb:{self.reverb_s:g}",
            self.snr_db is not None and f"{'babble' if self.babble else 'noise'}:{self.snr_db:g}",
            self.handset and "handset",
            self.telephone and "telephone",
            self.processed and "processed",
            *(f"{name}:{kbps:g}k" if kbps else name for name, kbps in self.codecs),
        ]
        return ",".join(part for part in parts if part)


def _number(part: str, text: str, least: float, most: float, meaning: str) -> float:
    try:
        if least <= (value := float(text)) <= most:
            return value
    except ValueError:
        pass
    raise InputError(f"Channel '{part}': after a colon, give {meaning} from {least:g} to {most:g}.")


def _bit_rate(part: str, name: str, text: str) -> float | None:
    if not text:
        return None
    if not (limits := CODECS[name].kbps):
        raise InputError(f"Channel '{part}': {name} has one bit rate. Write just '{name}'.")
    kbps = _number(part, re.sub(r"k(bps|bit/s)?$", "", text), limits[0], limits[2], "kbit/s")
    if name == "g726" and kbps % 8:
        raise InputError(f"Channel '{part}': G.726 runs at 16k, 24k, 32k or 40k.")
    return kbps
