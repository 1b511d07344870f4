"""A case's results and exhibits, as plain tables."""

import dataclasses

from idiovox.casework.model import SIDES, Exhibit
from idiovox.casework.results import Agreement, CaseResult, Finding, Names
from idiovox.engine.consistency import LEAST_LOG10_LR
from idiovox.io.times import clock
from idiovox.report import case_wording as wording
from idiovox.report.comparison_tables import ratio_text
from idiovox.report.ledger import signed
from idiovox.report.naming import shortened
from idiovox.report.system_tables import PAIRING_NAMES, performance_table
from idiovox.report.table import MISSING, Table, number

_KNOWN_COLUMNS = 5
_MOST_CHECKS = 45  # of more, only the lowest and those that disagree are shown


def case_heading(result: CaseResult) -> str:
    stated = (f"{f.name}: {wording.statement(result, f)}" for f in wording.stated(result))
    source = f"Population: {result.system.population}. System: {wording.system(result)}."
    lead = wording.barred(result) or wording.tally(result)
    return "\n".join(filter(None, (wording.title(result), lead, *stated, wording.validity(result), source)))


def case_tables(result: CaseResult) -> list[Table]:
    tables = (*result_tables(result), *validation_tables(result))
    return [table for table in (conclusion_table(result), *tables) if table.rows]


def result_tables(result: CaseResult) -> list[Table]:
    return [*pair_tables(result), consistency_table(result)]


def _log10_lr(finding: Finding | Agreement) -> str:
    if finding.log10_lr is None:
        return MISSING
    limit = ("≥ " if finding.log10_lr > 0 else "≤ ") * (finding.log10_lr != finding.unbounded_log10_lr)
    return limit + signed(finding.log10_lr)


def _pool(names: Names, side: tuple[Exhibit, ...]) -> str:
    return f"All {len(side)} exhibits" if len(names) == len(side) > 2 else " + ".join(map(shortened, names))


def conclusion_table(result: CaseResult) -> Table:
    rows = tuple(
        (
            _pool(f.known, result.case.known),
            _pool(f.questioned, result.case.questioned),
            wording.support(f) + ", but the validation does not bear it out" * bool(result.doubt(f)),
            wording.ratio(f),
            _log10_lr(f),
        )
        for f in result.conclusions
    )
    note = "These LRs rest on some of the same speech, so they must not be multiplied." * (len(rows) > 1)
    title = "Each pair by itself" if wording.barred(result) else "Results"
    return Table(title, ("Known", "Questioned", "Finding", "LR", "log10 LR"), rows, note, labels=3)


def pair_tables(result: CaseResult) -> list[Table]:
    """A row for each questioned exhibit and a column for each known one; nothing if the results say as much."""
    if set(result.pairs) <= set(result.conclusions):
        return []
    cells = {(*pair.known, *pair.questioned): _log10_lr(pair) for pair in result.pairs}
    known, questioned = ([exhibit.name for exhibit in getattr(result.case, side)] for side in SIDES)
    return [
        Table(
            "log10 LR of each known against each questioned exhibit",
            ("Questioned", *map(shortened, columns)),
            tuple((shortened(name), *(cells[column, name] for column in columns)) for name in questioned),
            "Above 0 supports the same speaker, and below 0 different speakers.",
        )
        for columns in (
            known[start : start + _KNOWN_COLUMNS] for start in range(0, len(known), _KNOWN_COLUMNS)
        )
    ]


def _verdict(one: Agreement) -> str:
    if one.log10_lr is None:
        return "not checked"
    if not one.agrees:
        return "disagree, but vouched for" if one.vouched else "DISAGREE"
    return "agree" if one.log10_lr >= LEAST_LOG10_LR else "low, but joined by the others"


def consistency_table(result: CaseResult) -> Table:
    checks = result.consistency
    lowest = set(sorted(checks, key=lambda one: one.log10_lr or 0)[:_MOST_CHECKS])
    rows = tuple(
        (shortened(one.first), shortened(one.second), _verdict(one), _log10_lr(one))
        for one in checks
        if one in lowest or not one.agrees
    )
    note = (
        f"Exhibits disagree if they fall into groups with an average LR below {ratio_text(LEAST_LOG10_LR)} between "
        "them. Agreement does not prove that they are one person."
    ) + f" These are the lowest of {len(checks):,} pairs." * (len(rows) < len(checks))
    header = ("Exhibit", "Exhibit", "Check", "log10 LR")
    return Table("Exhibits that are said to be one person", header, rows, note, labels=3)


def validation_tables(result: CaseResult) -> list[Table]:
    """The exhibits' conditions, beside what was simulated for them or how they differ from the calibration."""
    validation, rows = result.validation, []
    for name, own in result.conditions.items():
        if validation:
            match = validation.matches[name]
            remark = f"{match.speech_s} s, {str(match.channel) or 'as recorded'}"
        else:
            remark = "; ".join(wording.differences(own, result)) or "none found"
        quality = number(own.speech_s, 1), number(own.bandwidth_hz), number(own.snr_db)
        rows.append((shortened(name), remark, own.codec, *quality))
    header = ("Codec", "Speech s", "Bandwidth Hz", "SNR dB")
    if not validation:
        title = "How the exhibits differ from what the system was validated on"
        return [
            Table(
                title, ("Exhibit", "Difference", *header), tuple(rows), wording.differences_sought(result), 3
            )
        ]
    reached = "; ".join(
        f"{side}, {own.speech_s:.0f} s of speech, {own.bandwidth_hz:,.0f} Hz and {own.snr_db:.0f} dB"
        for side, own in validation.reached.items()
    )
    figures = {PAIRING_NAMES[name]: trials.performance for name, trials in validation.pairings.items()}
    return [
        performance_table("Validation under the case's conditions", figures),
        Table(
            "The exhibits' conditions",
            ("Exhibit", "Simulated as", *header),
            tuple(rows),
            f"Medians of the simulated recordings: {reached}.",
            labels=3,
        ),
    ]


@dataclasses.dataclass(frozen=True)
class Listing:
    """An exhibit as a report lists it. ``files`` are (role, name, SHA-256), and ``facts`` (label, text)."""

    side: str
    name: str
    files: list[tuple[str, str, str]]
    facts: list[tuple[str, str]]


def listings(result: CaseResult) -> list[Listing]:
    return [
        Listing(
            side.capitalize(),
            exhibit.name,
            [
                (role.capitalize(), p.name, result.digests[exhibit.name][role])
                for role, p in exhibit.files.items()
            ],
            [(label, text) for label, text in _facts(exhibit, result) if text],
        )
        for side in SIDES
        for exhibit in getattr(result.case, side)
    ]


def _facts(exhibit: Exhibit, result: CaseResult) -> list[tuple[str, str]]:
    person = (exhibit.person, "The examiner vouches for who speaks." * exhibit.vouched)
    stated = [("Person", ". ".join(filter(None, person))), ("Notes", exhibit.notes)]
    if not (found := result.inspections.get(exhibit.name)):
        return [("Left out", result.refusals[exhibit.name].cause), *stated]
    facts = found.facts
    channel = "mono" if facts.channels == 1 else f"channel {facts.channel} of {facts.channels}"
    selection = (
        f"The turns of {exhibit.speaker}:" if exhibit.speaker else "",
        ", ".join(f"{clock(start)}–{clock(end)}" for start, end in found.spans) + ".",
        f"The phones are {'those of the label file' if exhibit.labels else 'model-labelled'}.",
        "The examiner vouches that one person speaks." * exhibit.one_voice,
    )
    return [
        ("Format", f"{facts.codec}, {facts.rate_hz:g} Hz, {channel}, {clock(facts.duration_s)} long"),
        ("Selection", " ".join(filter(None, selection))),
        *stated,
    ]
