"""The tables of a language study. Tables 1 to 3 are those of the paper."""

from idiovox.report.table import Table, number, span
from idiovox.studies.conditions import Condition
from idiovox.studies.language_results import LanguageStudy

INDEX_NAMES = {"sddd": "SDDD", "r": "R", "euclidean": "Euclidean"}


def language_heading(study: LanguageStudy) -> str:
    kind, data = "Pitch-corrected LTAS" if study.pitch_corrected else "LTAS", study.spectra
    return (
        f"{kind} of {len(data.names):,} recordings by {len(set(data.speakers)):,} speakers, "
        f"compared by {study.by} from {study.band_hz[0]:g} to {study.band_hz[1]:g} Hz, "
        f"pauses {'left out' if study.speech_only or study.pitch_corrected else 'included'}."
    )


def language_tables(study: LanguageStudy) -> list[Table]:
    """Every table that has rows, in reading order."""
    tables = [
        _distributions(study, "sddd", "Table 1. SDDD, in dB"),
        _distributions(study, "r", "Table 2. Correlation coefficient R"),
        _areas(study),
        _ranking(study),
        _relative_powers(study),
        _leads(study),
        _bands(study),
    ]
    return [table for table in tables if table.rows]


def _name(languages: tuple[str, str]) -> str:
    return "/".join(languages)


def _distributions(study: LanguageStudy, index: str, title: str) -> Table:
    rows = tuple(
        (_name(c.languages), kind, number(d.n), *(number(x, 3) for x in (d.mean, d.sd, d.min, d.max)))
        for c in study.conditions
        if c.index == index
        for kind, d in (("intra", c.intra), ("inter", c.inter))
    )
    return Table(title, ("Condition", "Speakers", "Pairs", "Mean", "SD", "Min", "Max"), rows, labels=2)


def _areas(study: LanguageStudy) -> Table:
    together: dict[tuple[str, str], list[Condition]] = {}
    for condition in study.conditions + study.classical:
        together.setdefault(condition.languages, []).append(condition)
    rows = tuple(
        (_name(languages), *(number(area, 3) for c in three for area in (c.auc, c.auc_polynomial)))
        for languages, three in together.items()
    )
    header = ("Condition", *(cell for name in INDEX_NAMES.values() for cell in (name, "(fit)")))
    note = "Exact areas, each with the area beneath a polynomial of degree 7, as in the paper."
    return Table("Table 3. Areas beneath the ROC curves", header, rows, note)


def _ranking(study: LanguageStudy) -> Table:
    rows = tuple(
        (
            f"{rank}.",
            _name(c.languages),
            INDEX_NAMES[c.index],
            number(c.intra.n),
            number(c.auc, 3),
            span(c.auc_interval, 3),
            number(c.eer, 1, scale=100),
            span(c.eer_interval, 1, scale=100),
        )
        for rank, c in enumerate(study.ranking, 1)
    )
    header = ("Rank", "Condition", "Index", "Intra", "Area", "95% interval", "EER %", "95% interval")
    note = "Intra: the number of intra-speaker pairs. Intervals come from a bootstrap over speakers."
    return Table("Ranking", header, rows, note, labels=3)


def _relative_powers(study: LanguageStudy) -> Table:
    ratios = {(power.languages, power.index): power.ratio for power in study.relative_powers}
    rows = tuple(
        (_name(languages), *(number(ratios.get((languages, index)), scale=100) for index in INDEX_NAMES))
        for languages in dict.fromkeys(languages for languages, _ in ratios)
    )
    note = "The area across the two, over the mean of the areas within each."
    return Table("Relative power, in %", ("Condition", *INDEX_NAMES.values()), rows, note)


def _leads(study: LanguageStudy) -> Table:
    rows = tuple(
        (_name(lead.languages), number(lead.auc_difference, 3), span(lead.interval, 3), number(lead.p, 3))
        for lead in study.sddd_leads
    )
    note = "SDDD's area less R's. The lead is significant at the 5% level where p is below 0.05."
    return Table("Is SDDD better than R?", ("Condition", "Lead", "95% interval", "p"), rows, note)


def _bands(study: LanguageStudy) -> Table:
    rows = tuple(
        (
            f"{b.low_hz:g} to {b.high_hz:g}",
            *(number(x, 2) for x in (b.repeat_db2, b.speaker_db2, b.language_db2)),
        )
        for b in study.bands
    )
    header = ("Band, Hz", "Repetition", "Other speaker", f"Other {study.by}")
    note = f"A band carries the speaker, or the {study.by}, by as much as that column exceeds the first."
    return Table("Each band's mean part of SDDD², in dB²", header, rows, note)
