"""The tables of a phoneme study. Tables 1 to 3 are those of the paper."""

from idiovox.phones.inventory import CLASSES
from idiovox.report.table import MISSING, Table, number
from idiovox.stats.identification import PATIENCE
from idiovox.studies.phoneme_results import RUN_LENGTHS, TOTAL, Accumulation, PhonemeStudy, Row

SUMMARY_GROUPS = (*CLASSES, TOTAL)

_SOURCES = {"labels": "the corpus's labels", "text": "the aligned text", "labeller": "the labeller"}


def phoneme_heading(study: PhonemeStudy) -> str:
    sources = ", ".join(f"{_SOURCES[name]} ({count:,} recordings)" for name, count in study.sources.items())
    distance = "COMP, a reconstruction of the paper's index" if study.distance == "comp" else study.distance
    return (
        f"{len(study.tokens):,} tokens by {study.speakers:,} speakers, from {sources}.\nDistance: {distance}."
    )


def phoneme_tables(study: PhonemeStudy) -> list[Table]:
    """Every table that has rows, in reading order."""
    tables = [_representations(study), _contexts(study), _matchings(study), _curves(study), _decisions(study)]
    return [table for table in tables if table.rows]


def choices(study: PhonemeStudy, field: str) -> list[str]:
    """The values that the study tried for one field of `Method`."""
    return list(dict.fromkeys(getattr(method, field) for method in study.outcomes))


def described(study: PhonemeStudy, *fields: str) -> str:
    """The headline method's values of these fields, for a title."""
    words = {"context": "context ", "matching": "matching "}
    return ", ".join(words.get(field, "") + getattr(study.headline, field) for field in fields)


def headline_accumulations(study: PhonemeStudy) -> list[Accumulation]:
    return [found for found in study.accumulations if found.method[:2] == study.headline[:2]]


def _representations(study: PhonemeStudy) -> Table:
    pairs = [
        (spectrum, scale) for scale in choices(study, "scale") for spectrum in choices(study, "spectrum")
    ]
    columns = [study.select(spectrum=spectrum, scale=scale) for spectrum, scale in pairs]
    rows = tuple(
        (group, number(columns[0][group].intra.n), *(number(column[group].sigma_m, 2) for column in columns))
        for group in SUMMARY_GROUPS
        if group in columns[0]
    )
    title = f"Table 1. σ_m by representation ({described(study, 'context', 'matching')})"
    return Table(title, ("Class", "Tests", *(f"{spectrum}\n{scale}" for spectrum, scale in pairs)), rows)


def _contexts(study: PhonemeStudy) -> Table:
    rows = tuple(
        (
            context,
            group,
            number(row.intra.n),
            *(number(value, 2) for value in (row.sigma_m, row.f_ratio)),
            *map(number, (row.id_pct, row.chance_pct, row.beaten_pct, row.n_margin)),
        )
        for context in choices(study, "context")
        for found in [study.select(context=context)]
        for group in SUMMARY_GROUPS
        if (row := found.get(group))
    )
    header = ("Context", "Class", "Tests", "σ_m", "F", "Id %", "Chance %", "Beaten %", _needed(study))
    note = (
        "Id: identified from one token. Beaten: rivals farther than the own speaker. "
        f"{_needed(study)}: tokens needed at that safety margin."
    )
    title = f"Table 2. Influence of the context ({described(study, 'spectrum', 'scale', 'matching')})"
    return Table(title, header, rows, note, labels=2)


def _matchings(study: PhonemeStudy) -> Table:
    columns = {matching: study.select(matching=matching) for matching in choices(study, "matching")}
    first = study.select()
    groups = sorted(first, key=lambda group: (group == TOTAL, group in CLASSES))
    rows = tuple(
        (
            group,
            number(first[group].intra.n),
            *(cell for found in columns.values() for cell in _cells(found[group])),
        )
        for group in groups
    )
    names = (
        f"{m}\nId %" if name == "Id %" else name
        for m in columns
        for name in ("Id %", "σ %", "Gap", _needed(study))
    )
    title = f"Table 3. Matching, phone by phone ({described(study, 'spectrum', 'scale', 'context')})"
    note = "σ: σ_intra over σ_inter. Gap: m_inter less m_intra, in dB."
    return Table(title, ("Phone", "Tests", *names), rows, note)


def _cells(row: Row) -> tuple[str, ...]:
    ratio = row.intra.sd / row.inter.sd if row.intra.sd is not None and row.inter.sd else None
    gap = row.inter.mean - row.intra.mean
    return number(row.id_pct), number(ratio, scale=100), number(gap, 2), number(row.n_margin)


def _curves(study: PhonemeStudy) -> Table:
    found = headline_accumulations(study)
    columns = [{p.tokens: f"{p.id_pct:.0f} ({p.runs:,})" for p in each.curve} for each in found]
    rows = tuple(
        (str(tokens), *(column.get(tokens, MISSING) for column in columns))
        for tokens in RUN_LENGTHS
        if any(tokens in column for column in columns)
    )
    title = f"Identification from several tokens, in % ({described(study, 'spectrum', 'scale')})"
    note = f"On the tests that met all {study.speakers:,} speakers. In brackets: the number of runs."
    return Table(title, ("Tokens", *(each.method.context for each in found)), rows, note)


def _decisions(study: PhonemeStudy) -> Table:
    rows = tuple(
        (each.method.context, *map(number, (d.right, d.wrong, d.undecided, d.median_tokens)))
        for each in headline_accumulations(study)
        for d in [each.decisions]
    )
    title = f"Decisions that accumulate tokens up to the {study.margin_pct:g}% margin"
    note = (
        f"A run is undecided after {PATIENCE} tokens, or when the speaker's tests run out. "
        "The margin takes tokens to be independent; the wrong decisions show the real risk."
    )
    return Table(title, ("Context", "Right", "Wrong", "Undecided", "Median tokens"), rows, note)


def _needed(study: PhonemeStudy) -> str:
    return f"n{study.margin_pct:g}"
