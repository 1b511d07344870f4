"""What is said of a case's results, alike in the terminal, the report and the summary."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from idiovox.calibration.passages import USUAL_CHANNELS
from idiovox.casework.conditions import Conditions
from idiovox.casework.results import CaseResult, Finding
from idiovox.engine import verbal
from idiovox.names import listed
from idiovox.report.comparison_tables import direction_text, ratio_text, support_text
from idiovox.report.naming import shortened
from idiovox.report.system_tables import PAIRING_NAMES
from idiovox.report.table import span

MEANING = (
    "A likelihood ratio (LR) is the weight of the speech evidence. It is not the probability that the speakers are "
    f"the same, which also depends on the rest of the case. Wording: {verbal.SCALE}."
)
_MOST_STATED = 3
_SHORT_S = 3
_NOISY_DB = 10
_USUAL_CODECS = ("mulaw", "alaw", "g722", "g723", "g726", "gsm", "mp3", "opus")


def title(result: CaseResult) -> str:
    return result.case.title or "Untitled case"


def details(result: CaseResult) -> list[tuple[str, str]]:
    case = result.case
    rows = (
        ("Reference", case.reference),
        ("Examiner", case.examiner),
        ("Proposition 1", case.propositions.same),
        ("Proposition 2", case.propositions.different),
        ("Population", result.system.population),
        ("Notes", case.notes),
    )
    return [(label, text) for label, text in rows if text]


def ratio(finding: Finding) -> str:
    return "none" if finding.log10_lr is None else ratio_text(finding.log10_lr, bounded=finding.bounded)


def support(finding: Finding) -> str:
    return "No likelihood ratio" if finding.log10_lr is None else support_text(finding.log10_lr)


def barred(result: CaseResult) -> str:
    """Why nothing is pooled; empty if the exhibits allow it."""
    return (
        "Exhibits that are said to be one person disagree, so there is no pooled conclusion. Until that is "
        "resolved, each LR below speaks only of its own two exhibits."
    ) * any(agreement.bars_pooling for agreement in result.consistency)


def stated(result: CaseResult) -> list[Finding]:
    """The conclusions to state in full. There are none if they are many, so that none is picked out."""
    found = [finding for finding in result.conclusions if not finding.refusal]
    return found if len(found) <= _MOST_STATED and not barred(result) else []


def tally(result: CaseResult) -> str:
    """In place of conclusions that are too many to state."""
    if stated(result) or barred(result):
        return ""
    lrs = [finding.log10_lr for finding in result.conclusions]
    counts = Counter("without an LR" if lr is None else direction_text(lr) for lr in lrs)
    found = ", ".join(f"{count:,} {words}" for words, count in counts.most_common())
    return f"There are {len(result.conclusions):,} separate results: {found}."


def statement(result: CaseResult, finding: Finding) -> str:
    """A finding's LR in words, and what the validation says of it. A doubt comes first."""
    parts = [verbal.sentence(finding.log10_lr or 0, bounded=finding.bounded), tested(result, finding)]
    return " ".join(parts[:: -1 if result.doubt(finding) else 1]).strip()


def cautions(result: CaseResult) -> list[str]:
    """The case's, then those of its conclusions."""
    own: dict[str, list[Finding]] = {}
    for finding in result.conclusions:
        for text in finding.cautions:
            if text not in result.cautions:
                own.setdefault(text, []).append(finding)
    refused = [f.refusal for f in (*result.pairs, *result.pooled) if f.refusal]
    others = [error.finding for error in refused if error not in result.refusals.values()]
    texts = [*_merged(result), *dict.fromkeys(others), *(_led(text, own[text], result) for text in own)]
    names = sorted((exhibit.name for exhibit in result.case.exhibits), key=len, reverse=True)
    return [re.sub("|".join(map(re.escape, names)), lambda name: shortened(name[0]), text) for text in texts]


def _merged(result: CaseResult) -> list[str]:
    """The case's cautions, with one for all the exhibits of which the same is said."""
    owners = {
        text: name for name in result.inspections for text in result.cautions if text.startswith(f"{name}: ")
    }
    said: dict[str, list[str]] = {}
    for text in result.cautions:
        names = [owners[text]] if text in owners else []
        said.setdefault(text.removeprefix(f"{names[0]}: ") if names else text, []).extend(names)
    return [f"{', '.join(names)}: {text}" if names else text for text, names in said.items()]


def _led(text: str, findings: list[Finding], result: CaseResult) -> str:
    """A caution with the least that says which conclusions it is about."""
    usable = [finding for finding in result.conclusions if not finding.refusal]
    if len(findings) == len(usable):
        return text
    if len(findings) > 2 and findings == [finding for finding in usable if finding.bounded]:
        return f'Where a result says "at least" or "at most": {text}'
    for side in ("questioned", "known"):
        names = dict.fromkeys(getattr(finding, side) for finding in findings)
        if findings == [finding for finding in usable if getattr(finding, side) in names]:
            return f"{listed([' + '.join(group) for group in names], between='; ')}: {text}"
    return f"{listed([finding.name for finding in findings], between='; ')}: {text}"


def validity(result: CaseResult) -> str:
    """How far the LRs have been tested, in a sentence or two."""
    if not (validation := result.validation):
        return (
            "The system was not validated under this case's conditions, since the case names no population corpus. "
            "The LRs are for the system's own population, which may not be that of Proposition 2."
        )
    figures = "; ".join(
        f"{trials.performance.cllr:.2f} ({PAIRING_NAMES[name]}"
        + (f", 95% interval {span(trials.cllr_interval, 2)})" if trials.cllr_interval else ")")
        for name, trials in validation.pairings.items()
    )
    return (
        f"Validated on {validation.speakers:,} speakers under the case's conditions: Cllr is {figures}. "
        "A Cllr of 0 is perfect, and at 1 or more the LRs are of no use."
    )


def tested(result: CaseResult, finding: Finding) -> str:
    """What the case's validation says of one LR; empty if there is none."""
    trials, log10_lr = result.trials(finding), finding.log10_lr
    if (doubt := result.doubt(finding)) or not trials or not log10_lr:
        return doubt
    reached = np.sign(log10_lr) * trials.log10_lrs >= abs(log10_lr) - 1e-5
    same, different = (f"{reached[kind].sum():,} of {kind.sum():,}" for kind in (trials.same, ~trials.same))
    return (
        f"In the validation, with a Cllr of {trials.performance.cllr:.2f}, an LR this "
        f"{'high' if log10_lr > 0 else 'low'} was reached by {same} same-speaker pairs and "
        f"{different} different-speaker pairs."
    )


def method(result: CaseResult) -> str:
    used = result.system
    if not (validation := result.validation):
        return (
            f"The system was calibrated on pairs of {used.speakers[1]:,} speakers, as recorded and through "
            f"simulated channels ({'; '.join(used.channels)}). Its population is {used.population}. Whether "
            "that matches the exhibits' language, accent and manner of speaking is for the examiner to judge. The "
            "calibration was fitted on the pairs that are plotted, and in this case it may do worse."
        )
    procedure = (
        "The case's LRs come from a system that was calibrated on the whole population. To validate it, the "
        f"speakers were dealt into {validation.folds} parts, and each was scored by a system calibrated on the rest. "
        "The case's LRs are held within the range that this gave."
        if validation.folds
        else "The system that gave the case's LRs was tested as it is."
    )
    return (
        f"{procedure} In each pair, one recording was given the length, band, codec and noise of a known exhibit, and "
        "the other those of a questioned exhibit. Pooled exhibits hold more speech than these pairs. Echo, "
        "language and manner of speaking are the corpus's own."
    )


def differences(own: Conditions, result: CaseResult) -> Iterator[str]:
    """How an exhibit differs from the speech that the system was calibrated and validated on."""
    used = result.system
    if own.speech_s < _SHORT_S:
        yield "shorter"
    if own.speech_s > _longest_s(result):
        yield "longer, which adds no confidence"
    if own.snr_db < _NOISY_DB:
        yield "noisier"
    if own.narrow and used.most_hz > own.bandwidth_hz and any("telephone" in x for x in used.channels):
        yield "a real narrowband channel, where the calibration's calls were simulated"
    simulated = _USUAL_CODECS if used.channels == USUAL_CHANNELS else " ".join(used.channels)
    if own.lacks_encoder or (own.encoder and own.encoder not in simulated):
        yield "a codec that was not simulated"


def differences_sought(result: CaseResult) -> str:
    return (
        f"Sought: speech under {_SHORT_S} s or over {_longest_s(result):.0f} s, a signal-to-noise ratio (SNR) under "
        f"{_NOISY_DB} dB, a narrow band, and the file's codec. Echo and earlier codings are not measured."
    )


def _longest_s(result: CaseResult) -> float:
    return max(pairing.longest_s for pairing in result.system.pairings.values())


def system(result: CaseResult) -> str:
    """Which system gave the LRs."""
    is_own = result.validation and result.validation.folds
    return f"calibrated for this case ({result.system.sha256[:12]})" if is_own else result.system.name
