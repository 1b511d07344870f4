"""A gallery's speakers, an enrolment and a search, as plain tables."""

from collections.abc import Sequence

from idiovox.gallery.enrolling import Enrolment
from idiovox.gallery.identifying import SUPPORTED, Candidate, Identification
from idiovox.gallery.speakers import EnrolledSpeaker
from idiovox.names import listed
from idiovox.report.comparison_tables import quality_table, ratio_text
from idiovox.report.ledger import signed
from idiovox.report.table import MISSING, Table, number

_SHOWN_SOURCES = 3


def enrolment_text(enrolment: Enrolment) -> str:
    counts = (
        f"Recordings: {enrolment.added:,} enrolled, {enrolment.already_there:,} already there, "
        f"{len(enrolment.refused):,} refused. Speakers in the gallery: {enrolment.speakers:,}."
    )
    return "\n".join([counts, *(f"Refused: {message}" for message in enrolment.refused)])


def speaker_table(speakers: Sequence[EnrolledSpeaker]) -> Table:
    rows = []
    for one in speakers:
        names = list(dict.fromkeys(origin.name for origin in one.recordings))
        sources = listed(names, _SHOWN_SOURCES)
        rows.append((one.speaker, sources, number(len(one.recordings)), number(one.speech_s, 1)))
    return Table(
        f"Speakers: {len(rows):,}", ("Speaker", "From", "Recordings", "Speech s"), tuple(rows), labels=2
    )


def identification_heading(found: Identification) -> str:
    return f"{found.sentence}\nSystem: {found.system.name}. Population: {found.system.population}."


def _ranking_row(candidate: Candidate) -> tuple[str, ...]:
    if candidate.log10_lr is None:
        return candidate.speaker, "the same audio" if candidate.same_audio else "not searched", *[MISSING] * 4
    return (
        candidate.speaker,
        " ".join(f"/{ipa}/" for ipa, _ in candidate.phones) or MISSING,
        signed(candidate.log10_lr),
        ratio_text(candidate.log10_lr),
        MISSING if candidate.search_log10_lr is None else ratio_text(candidate.search_log10_lr),
        "yes" if candidate.supported else "no",
    )


def identification_tables(found: Identification, top: int = 10) -> list[Table]:
    shown = found.ranking[:top]
    ranking = Table(
        "Ranking"
        + f", the first {len(shown):,} of {len(found.ranking):,}" * (len(shown) < len(found.ranking)),
        ("Speaker", "Phones to check", "log10 LR", "LR", f"LR / {found.searched:,}", "Supported"),
        tuple(map(_ranking_row, shown)),
        f"The LR is that of a one-to-one comparison. Supported: {10**SUPPORTED:g} or more after dividing it by the "
        "speakers searched. The phones have the largest terms, which may be chance; compare gives their intervals.",
        labels=2,
    )
    return [ranking, quality_table([(found.questioned.recording.name, found.questioned)])]
