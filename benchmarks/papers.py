"""The measurements of docs/papers.md: python -m benchmarks.papers ../shared/speech [CACHE_DIR]"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from idiovox.dsp.token_spectra import SCALES, SPECTRA
from idiovox.io.tables.corpus import read_corpus
from idiovox.phones.inventory import CLASSES
from idiovox.recording import Entry
from idiovox.report.language_tables import language_tables
from idiovox.report.phoneme_tables import phoneme_heading, phoneme_tables
from idiovox.report.table import Table, number, print_tables
from idiovox.runs.parallel import Run
from idiovox.studies.comp import DISTANCES
from idiovox.studies.languages import study_languages
from idiovox.studies.phoneme_results import TOTAL
from idiovox.studies.phonemes import study_phonemes
from idiovox.studies.tokens import TokenSet, collect_tokens
from training.tune_comp import split

VARIANTS = {
    "the paper's LTAS": {},
    "speech only": {"speech_only": True},
    "pitch-corrected": {"pitch_corrected": True},
}


def by_session(entries: list[Entry]) -> list[Entry]:
    """Each speaker's first two sessions, in the place of two languages."""
    sessions: dict[str, list[str | None]] = {}
    for entry in entries:
        if entry.session not in sessions.setdefault(entry.speaker, []):
            sessions[entry.speaker].append(entry.session)
    places = ((entry, sessions[entry.speaker].index(entry.session)) for entry in entries)
    return [replace(entry, language=f"session {place + 1}") for entry, place in places if place < 2]


def languages(corpora: dict[str, list[Entry]], run: Run) -> None:
    pooled = [
        entry if entry.language == "en" else replace(entry, language="other")
        for entry in corpora["bilingual"]
    ]
    cases = [(f"bilingual, {name}", pooled, options) for name, options in VARIANTS.items()]
    cases += [(name, corpora[name], {}) for name in ("timit-sample", "french-commands")]
    for name, entries, options in [*cases, ("LibriSpeech", by_session(corpora["LibriSpeech"]), {})]:
        study = study_languages(entries, run=run, **options)
        print_tables(f"\n=== {name}", language_tables(study), study.cautions)


def distances(tokens: TokenSet) -> Iterator[Table]:
    """COMP against each member of its family, and against the plain distance case by case."""
    fixed: dict = {"contexts": "triplet", "matchings": "explicit"}
    studies = {name: study_phonemes(tokens, distance=name, **fixed) for name in DISTANCES}

    def cells(name: str, group: str = TOTAL, **choices: str) -> tuple[str, ...]:
        row = studies[name].select(**choices)[group]
        return number(row.sigma_m, 2), number(row.id_pct, 1), number(row.n95)

    header = ("σ_m", "Id %", "n95")
    yield Table(
        "Distances (lpc21, mel24, triplet)", ("Distance", *header), tuple((d, *cells(d)) for d in DISTANCES)
    )
    cases = [(f"{a} {b}", {"spectrum": a, "scale": b}) for b in SCALES for a in SPECTRA]
    cases += [(group, {"group": group}) for group in CLASSES if group in studies["comp"].select()]
    rows = tuple((name, *cells("comp", **choices), *cells("level", **choices)) for name, choices in cases)
    yield Table("COMP, then the level-adjusted distance", ("Case", *header, *header), rows)


def phonemes(name: str, entries: list[Entry], run: Run) -> None:
    tokens = collect_tokens(entries, spectra=SPECTRA, scales=SCALES, run=run)
    study = study_phonemes(tokens, spectra="lpc21", scales="mel24")
    tables = [*phoneme_tables(study), *distances(tokens)]
    print_tables(f"\n=== {name}: {phoneme_heading(study)}", tables, study.cautions)


def main(speech: Path, cache: Path | None = None) -> None:
    run = Run(cache=cache, progress=True)
    names = ("bilingual", "timit-sample", "french-commands")
    corpora = {name: read_corpus(speech / name / "manifest.csv") for name in names}
    corpora["LibriSpeech"] = split(speech / "train" / "manifest.csv")[1]
    languages(corpora, run)
    for name in ("timit-sample", "french-commands", "LibriSpeech"):
        phonemes(name, corpora[name], run)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
