"""What is measured over all of one speaker's tokens: vowel normalisation, and the speaker's own row."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from idiovox.studies.measurements import Columns

LEAST_VOWELS = 3
"""Different vowels that a speaker needs, for their vowel space to have a centre and a size."""

_SYLLABIC = "\u0329\u030d"


def normalised(formants_hz: np.ndarray, ipa: np.ndarray, vowels: np.ndarray) -> Columns:
    """Lobanov's z-scores, and Nearey's logs less each formant's own mean log, each (points, tokens).

    Args:
        formants_hz: (tokens, points, 3). The first points of the vowels set the scale for all.
        vowels: Which tokens are vowels. The others get NaN.
    """
    columns = {}
    for number, own_hz in enumerate(np.where(vowels, formants_hz.T, np.nan), 1):
        found = ~np.isnan(own_hz[0])
        scale_hz = own_hz[0, found] if len(set(ipa[found])) >= LEAST_VOWELS else np.full(2, np.nan)
        columns[f"f{number}_lobanov"] = (own_hz - scale_hz.mean()) / (scale_hz.std(ddof=1) or np.nan)
        columns[f"f{number}_nearey"] = np.log(own_hz) - np.log(scale_hz).mean()
    return columns


def speaker_figures(tokens: Columns, voiced_hz: np.ndarray, long_term_hz: np.ndarray) -> dict[str, float]:
    """From the speaker's tokens, the F0 of their voiced frames, and (n, 3) formants at even steps of their vowels."""
    vowels, speech_s = int(np.sum(tokens["class"] == "vowel")), float(tokens["duration_s"].sum())
    syllabic = sum(ipa.endswith(tuple(_SYLLABIC)) for ipa in tokens["ipa"][tokens["class"] != "vowel"])
    return {
        "tokens": len(tokens["ipa"]),
        "vowels": vowels,
        "speech_s": speech_s,
        "articulation_rate_per_s": (vowels + syllabic) / speech_s,
        "ceiling_hz": Counter(tokens["ceiling_hz"].tolist()).most_common(1)[0][0],
        "f0_mean_hz": _of_known(voiced_hz, np.mean),
        "f0_median_hz": _of_known(voiced_hz, np.median),
        "f0_sd_hz": _of_known(voiced_hz, lambda hz: hz.std(ddof=1)),
        "f0_sd_semitones": _of_known(12 * np.log2(voiced_hz), lambda steps: steps.std(ddof=1)),
        "f0_p5_hz": _of_known(voiced_hz, lambda hz: np.percentile(hz, 5)),
        "f0_p95_hz": _of_known(voiced_hz, lambda hz: np.percentile(hz, 95)),
        **{f"ltf{number}_hz": _of_known(own, np.mean) for number, own in enumerate(long_term_hz.T, 1)},
    }


def _of_known(values: np.ndarray, statistic: Callable[[np.ndarray], float]) -> float:
    known = values[~np.isnan(values)]
    return float(statistic(known)) if len(known) > 1 else np.nan
