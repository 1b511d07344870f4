"""Gathers what the report of a case says."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from idiovox.engine import verbal
from idiovox.engine.resampling import LEAST_TOKENS
from idiovox.io.times import clock
from idiovox.report import case_figures, comparison_tables, listening, sound_tables, voice_figures
from idiovox.report.ledger import CUE_TEXTS, ledger, signed
from idiovox.report.naming import isolated
from idiovox.report.repeating import command_words, exhibits
from idiovox.report.style import figure_uri, figure_with_margins
from idiovox.report.system_tables import PAIRING_NAMES
from idiovox.verbs.comparison import Comparison

_WIDTH_IN = 8  # a little wider than the printed page, so that the lettering matches the captions
_MARGINS_IN = {"left_in": 0.7, "top_in": 0.28, "bottom_in": 0.45}


def case_context(comparison: Comparison, *, audio: bool) -> dict[str, Any]:
    """The variables of the template ``case.html``."""
    listed, pairing = exhibits(comparison), comparison.system.pairings[comparison.pairing]
    log10_lr = comparison.log10_lr
    tables = (comparison_tables.description_table, comparison_tables.distance_table)
    return {
        "case": comparison,
        "ratio": comparison_tables.ratio_text,
        "signed": signed,
        "clock": clock,
        "isolated": isolated,
        "ledger": ledger(comparison),
        "meanings": dict(CUE_TEXTS.values()),
        "classes": sound_tables.class_table(comparison),
        "phones": sound_tables.phone_table(comparison),
        "phone_figures": sound_tables.phone_figure_table(comparison),
        "examples": listening.examples(comparison, audio=audio),
        "most_examples": listening.MOST_TOKENS,
        "least_tokens": LEAST_TOKENS,
        "strength": verbal.strength(log10_lr),
        "support": comparison_tables.support_text(log10_lr),
        "scale_name": verbal.SCALE,
        "scale": _scale(comparison),
        "cautions": _cautions(comparison),
        "pairing_name": PAIRING_NAMES[comparison.pairing],
        "performance": pairing.performance,
        "reached_pct": [
            _reached_pct(quantiles, log10_lr)
            for quantiles in (pairing.same_quantiles, pairing.different_quantiles)
        ],
        "figures": _figures(comparison),
        "descriptions": [table(comparison) for table in tables],
        "quality": comparison_tables.quality_table(comparison_tables.named_recordings(comparison)),
        "exhibits": listed,
        "command": command_words(comparison, listed),
    }


def _figures(comparison: Comparison) -> dict[str, str]:
    bars = len(ledger(comparison).by_cue)
    rows = math.ceil(len(comparison.named_phones) / voice_figures.PHONES_IN_A_ROW)

    def drawn(size_in: tuple[float, float], *plots: Any, **margins_in: float) -> str:
        return figure_uri(comparison, plots, figure_with_margins(size_in, **_MARGINS_IN | margins_in))

    return {
        "tippett": drawn((_WIDTH_IN, 2.9), case_figures.plot_case_tippett),
        "sum": drawn((_WIDTH_IN, 0.6 + 0.3 * bars), case_figures.plot_sum, left_in=1.8, top_in=0.05),
        "class_terms": drawn((_WIDTH_IN, 2.1), case_figures.plot_class_terms, left_in=1.8, top_in=0.05),
        "ltas": drawn((_WIDTH_IN, 3.9), voice_figures.plot_ltas, voice_figures.plot_ltas_difference),
        "phone_spectra": drawn(
            (_WIDTH_IN, 0.9 + min(1.25 * rows, 8.6)), voice_figures.plot_phone_spectra, left_in=0.1
        ),
        "vowels": drawn((_WIDTH_IN / 2, 3.4), voice_figures.plot_vowels),
        "f0": drawn((_WIDTH_IN / 2, 3.4), voice_figures.plot_f0),
    }


def _reached_pct(quantiles: np.ndarray, log10_lr: float) -> float:
    """The share of pairs whose LR lies as far in the case's direction, or further."""
    return 100 * float(np.mean(math.copysign(1, log10_lr) * quantiles >= abs(log10_lr) - 1e-5))


def _scale(comparison: Comparison) -> dict[str, Any]:
    """The verbal scale as a strip with a step for each power of ten. Places are percentages of its width."""
    reach = max(3, math.ceil(max(map(abs, comparison.bounds))))
    low, high, mark = (50 + 50 * value / reach for value in (*comparison.bounds, comparison.log10_lr))
    return {"reach": reach, "low": low, "high": high, "mark": mark}


def _cautions(comparison: Comparison) -> list[str]:
    """With each file's name in place of its path."""
    recordings = [found.recording for _, found in comparison_tables.named_recordings(comparison)]
    paths = [path for r in recordings for path in (r.path, r.turns, r.labels) if path is not None]
    forms = {str(form) for path in paths for form in (path, Path(path), Path(path).name)}
    spellings = sorted(forms, key=len, reverse=True)
    any_path = re.compile("|".join(map(re.escape, spellings)) or "(?!)")
    return [any_path.sub(lambda found: isolated(Path(found[0]).name), text) for text in comparison.cautions]
