"""Works a case: every pair of exhibits, their consistency, and the pooled results."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from idiovox.casework.bench import Bench, OnStep
from idiovox.casework.conditions import conditions_of
from idiovox.casework.model import SIDES, Case, Exhibit
from idiovox.casework.reading import read_case
from idiovox.casework.results import Agreement, CaseResult, Finding, Names
from idiovox.casework.seals import checked_digests
from idiovox.casework.validating import calibrated_for
from idiovox.casework.validation import CaseValidation
from idiovox.engine.consistency import check_consistency
from idiovox.engine.file import SystemLike, load_system
from idiovox.engine.model import System
from idiovox.engine.weighing import Scales, prepared
from idiovox.errors import InputError
from idiovox.names import listed
from idiovox.recording import StrPath
from idiovox.runs.parallel import Run
from idiovox.verbs.comparing import Side, one_person_side


def work_case(
    case: Case | StrPath,
    *,
    system: SystemLike = None,
    bench: Bench | None = None,
    run: Run | None = None,
    on_step: OnStep = lambda step: None,
) -> CaseResult:
    """Compare every known exhibit with every questioned one, and pool those that agree with being one person.

    An exhibit that can give no LR is listed as such, and the rest of the case is still worked.

    Args:
        case: A case, or its file.
        system: In place of the case's own.
        bench: Give the same one again, and what has not changed is not measured again.
        on_step: Told of each piece of work as its turn comes.

    Raises:
        InputError: An exhibit is missing or changed, or no pair gives an LR.
    """
    case, bench = case if isinstance(case, Case) else read_case(case), bench or Bench()
    for side in SIDES:
        if not getattr(case, side):
            raise InputError(f"The case has no {side} exhibit.", f"Add a [[{side}]] with a name and a path.")
    digests = checked_digests(case)
    bench.start_run()
    system = base = load_system(system or case.system)
    validation = None
    parts, refusals = _measured(case, system, bench, run, on_step)
    conditions = {name: conditions_of(part.recordings[0]) for name, part in parts.items()}
    if case.population:
        known, questioned = (
            {e.name: conditions[e.name] for e in getattr(case, side) if e.name in parts} for side in SIDES
        )
        audio = {own["audio"] for own in digests.values()}
        system, validation = calibrated_for(
            case.population, base, known, questioned, audio, bench, run, on_step
        )
        if (system.cues, system.most_hz) != (base.cues, base.most_hz):  # else it hears as its base does
            parts, refusals = _measured(case, system, bench, run, on_step)

    on_step("Comparing")
    speakers = [_usable(case.speakers(side), parts) for side in SIDES]
    consistency = tuple(
        one for group in itertools.chain(*speakers) for one in _agreements(group, parts, system)
    )
    singles = _crossed([[(e,) for e in getattr(case, side)] for side in SIDES])
    wanted = _crossed(speakers)
    if any(agreement.bars_pooling for agreement in consistency):
        wanted = singles
    sides: dict[Names, Side | InputError] = {(name,): error for name, error in refusals.items()}
    for names in itertools.chain(*singles, *wanted):
        if names not in sides:
            sides[names] = _pooled([parts[name] for name in names], system, bench)
    findings = _findings(list(dict.fromkeys([*singles, *wanted])), sides, system)
    if all(finding.refusal for finding in findings.values()):
        raise _refusal([finding.refusal for finding in findings.values() if finding.refusal])
    pooled = [pair for pair in wanted if len(names := pair[0] + pair[1]) > 2 and parts.keys() >= set(names)]
    result = CaseResult(
        case,
        system,
        tuple(findings[pair] for pair in singles),
        tuple(findings[pair] for pair in pooled),
        tuple(findings[pair] for pair in wanted),
        consistency,
        {names: side for names, side in sides.items() if isinstance(side, Side)},
        {name: part.recordings[0] for name, part in parts.items()},
        digests,
        conditions,
        refusals,
        validation,
        tuple(dict.fromkeys(_cautions(case, base, parts, refusals, consistency, validation))),
    )
    return dataclasses.replace(result, cautions=(*_unsupported(result), *result.cautions))


def _measured(
    case: Case, system: System, bench: Bench, run: Run | None, on_step: OnStep
) -> tuple[dict[str, Side], dict[str, InputError]]:
    parts, errors = bench.measured(case.exhibits, system, run, on_step)
    refusals = {e.name: _about(e, errors[e.name]) for e in case.exhibits if e.name in errors}
    if any(all(exhibit.name in refusals for exhibit in getattr(case, side)) for side in SIDES):
        raise _refusal(list(refusals.values()))
    return parts, refusals


def _about(exhibit: Exhibit, error: InputError) -> InputError:
    """The same error, led by the exhibit's name."""
    return type(error)(exhibit.without_folders(error.finding), error.remedy, subject=exhibit.name)


def _refusal(errors: Sequence[InputError]) -> InputError:
    distinct = list({str(error): error for error in errors}.values())
    if len(distinct) == 1:
        return distinct[0]
    remedies = dict.fromkeys(error.remedy for error in distinct if error.remedy)
    return InputError(listed([error.finding for error in distinct], between=" "), " ".join(remedies))


def _usable(groups: list[tuple[Exhibit, ...]], parts: dict[str, Side]) -> list[list[Exhibit]]:
    """Each speaker's exhibits without the refused ones, unless that leaves none."""
    return [[e for e in group if e.name in parts] or [group[0]] for group in groups]


def _crossed(sides: Sequence[Sequence[Sequence[Exhibit]]]) -> list[tuple[Names, Names]]:
    """Each known group against each questioned one."""
    known, questioned = ([tuple(e.name for e in group) for group in side] for side in sides)
    return list(itertools.product(known, questioned))


def _agreements(group: Sequence[Exhibit], parts: dict[str, Side], system: System) -> Iterator[Agreement]:
    for check in check_consistency([parts[e.name].profile for e in group if e.name in parts], system):
        one, other = group[check.first], group[check.second]
        figures = (check.log10_lr, check.unbounded_log10_lr, check.agrees)
        yield Agreement(one.name, other.name, *figures, one.vouched and other.vouched)


def _pooled(parts: Sequence[Side], system: System, bench: Bench) -> Side | InputError:
    """Exhibits that disagree come here only if the examiner vouches for them."""
    key = (system.sha256, *((part.recordings[0], part.profile.prints[0].name) for part in parts))
    try:
        return bench.kept(key, lambda: one_person_side(parts, system, vouched=True))
    except InputError as error:
        return error


def _findings(
    pairs: Sequence[tuple[Names, Names]], sides: dict[Names, Side | InputError], system: System
) -> dict[tuple[Names, Names], Finding]:
    rows, scales = {names: row for row, names in enumerate(sides)}, Scales(system, len(sides))
    for names, side in sides.items():
        scales[rows[names]] = prepared(side.profile, system) if isinstance(side, Side) else side
    first, second = np.array([[rows[names] for names in pair] for pair in pairs]).T
    weights, found = scales.weigh(first, second, thorough=True), {}
    for place, pair in enumerate(pairs):
        if place in weights.refusals:
            own = [side for names in pair if isinstance(side := sides[names], InputError)]
            found[pair] = Finding(*pair, refusal=own[0] if own else weights.refusals[place])
        else:
            cautions = scales.cautions(first[place], second[place], weights.flags[place])
            lrs = float(weights.log10_lr[place]), float(weights.unbounded_log10_lr[place])
            found[pair] = Finding(*pair, *lrs, cautions)
    return found


def _unsupported(result: CaseResult) -> Iterator[str]:
    doubted: dict[str, list[str]] = {}
    for finding in result.conclusions:
        if doubt := result.doubt(finding):
            doubted.setdefault(doubt, []).append(finding.name)
    return (f"{listed(names, between='; ')}: {doubt}" for doubt, names in doubted.items())


def _cautions(
    case: Case,
    base: System,
    parts: dict[str, Side],
    refusals: dict[str, InputError],
    consistency: Sequence[Agreement],
    validation: CaseValidation | None,
) -> Iterator[str]:
    """Those of the whole case and of its exhibits. A finding has its own."""
    kinds = (
        (lambda one: one.bars_pooling, "are said to be one person but disagree, so nothing is pooled."),
        (
            lambda one: one.vouched and not one.agrees,
            "disagree, but the examiner vouches that they are one person.",
        ),
        (lambda one: one.log10_lr is None, "are said to be one person, which could not be checked."),
    )
    for holds, text in kinds:
        if pairs := [f"{one.first} and {one.second}" for one in consistency if holds(one)]:
            yield f"{listed(pairs, between='; ')} {text}"
    yield from (f"{error.finding} It was left out." for error in refusals.values())
    yield from (caution for part in parts.values() for caution in part.profile.cautions)
    yield from validation.cautions if validation else ()
    if case.system_sha256 not in ("", base.sha256):
        yield f"The case was sealed with another system ({case.system_sha256[:12]}), so its LRs may have changed."
    if unsealed := [exhibit.name for exhibit in case.exhibits if not exhibit.sha256]:
        yield f"The case file has no SHA-256 for {listed(unsealed)}, so a change would go unnoticed."
