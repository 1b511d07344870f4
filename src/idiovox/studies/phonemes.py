"""The experiment of Bonastre and Méloni: how much of the speaker is in one token of each phone?"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from idiovox.dsp.token_spectra import SCALES, SPECTRA, lpc_order
from idiovox.engine.file import load_system
from idiovox.errors import InputError
from idiovox.io.tables.corpus import CorpusLike, as_corpus
from idiovox.phones.inventory import CLASSES
from idiovox.runs.parallel import Run
from idiovox.stats.identification import decisions, identified, identified_from, own_and_rivals
from idiovox.stats.separation import (
    describe,
    f_terms,
    pooled_f_ratio,
    safety_factor,
    sigma_m,
    tokens_needed,
)
from idiovox.studies.comp import DISTANCES, spectrum_set
from idiovox.studies.matching import CONTEXTS, MATCHINGS, Trials, plan_trials
from idiovox.studies.measuring import need_two_speakers
from idiovox.studies.phoneme_results import (
    RUN_LENGTHS,
    TOTAL,
    Accumulation,
    Method,
    Outcomes,
    PhonemeStudy,
    Point,
    Row,
)
from idiovox.studies.tokens import Token, TokenSet, collect_tokens

_FEW_TESTS = 500


def study_phonemes(
    corpus: CorpusLike | TokenSet,
    *,
    spectra: Sequence[str] = SPECTRA,
    scales: Sequence[str] = SCALES,
    contexts: Sequence[str] = CONTEXTS,
    matchings: Sequence[str] = MATCHINGS,
    distance: str = "comp",
    margin_pct: float = 95,
    run: Run | None = None,
) -> PhonemeStudy:
    """Compare every repeated token with each speaker's reference, under every mix of the choices.

    Args:
        corpus: A manifest, a folder or entries; or tokens already measured. Its order decides which
            tokens are references.
        spectra: ``fft``, or ``lpc`` with an order.
        distance: One of `DISTANCES`.
        margin_pct: The safety margin of ``n_margin`` and of the decisions.
    """
    spectra, scales = _chosen("spectrum", spectra), _chosen("scale", scales, SCALES)
    contexts, matchings = _chosen("context", contexts, CONTEXTS), _chosen("matching", matchings, MATCHINGS)
    (distance,) = _chosen("distance", distance, DISTANCES)
    safety_factor(margin_pct)
    if not isinstance(corpus, TokenSet):
        corpus = collect_tokens(as_corpus(corpus), spectra=spectra, scales=scales, run=run)
    need_two_speakers(token.speaker for token in corpus.tokens)
    plans = {name: trials for name in contexts if len((trials := plan_trials(corpus.tokens, name)).tests)}
    if not plans:
        raise InputError(
            f"No speaker repeats a phone in a context ({', '.join(contexts)}) that another also has, "
            "so there is nothing to test. Add speech, best of all the same text from everyone."
        )
    groups = {name: _groups(corpus.tokens, trials.tests) for name, trials in plans.items()}
    rows, accumulations, outcomes = list[Row](), [], {}
    for spectrum, scale in product(spectra, scales):
        prepared = spectrum_set(corpus, spectrum, scale, distance)
        levels_db = corpus.levels_db[spectrum, scale]
        levels_db = levels_db - levels_db.mean(axis=1, keepdims=True)
        for context, trials in plans.items():
            terms = f_terms(levels_db, trials.speakers, trials.contexts)
            for matching in matchings:
                method = Method(spectrum, scale, context, matching)
                distances = trials.distances(prepared, matching)
                rows += _rows(method, distances, trials, groups[context], terms, margin_pct)
                outcomes[method] = _outcomes(distances, trials)
                if matching == "explicit":
                    accumulations += _accumulate(method, distances, trials.truth, margin_pct)
    cautions = corpus.cautions + _cautions(corpus, contexts, plans)
    return PhonemeStudy(
        tuple(rows),
        tuple(accumulations),
        distance,
        margin_pct,
        corpus.sources,
        cautions,
        corpus.tokens,
        outcomes,
        load_system() if set(corpus.sources) - {"labels"} else None,
    )


def _chosen(what: str, names: Sequence[str], known: Sequence[str] | None = None) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name.lower() for name in ([names] if isinstance(names, str) else names)))
    for name in names or ("",):
        if known is None:
            lpc_order(name)
        elif name not in known:
            raise InputError(f"There is no {what} '{name}'. Choose from {', '.join(known)}.")
    return names


def _groups(tokens: Sequence[Token], tests: np.ndarray) -> dict[str, np.ndarray]:
    """Which tests are in the total, in each class and in each phone, in that order."""
    phones = np.array([tokens[test].phone.ipa for test in tests])
    classes = np.array([CLASSES.index(tokens[test].phone.phone_class) for test in tests])
    by_class = dict.fromkeys(phones[np.lexsort([phones, classes])].tolist())
    return (
        {TOTAL: np.arange(len(tests))}
        | {CLASSES[number]: np.flatnonzero(classes == number) for number in np.unique(classes)}
        | {ipa: np.flatnonzero(phones == ipa) for ipa in by_class}
    )


def _rows(
    method: Method,
    distances: np.ndarray,
    trials: Trials,
    groups: dict[str, np.ndarray],
    terms: np.ndarray,
    margin_pct: float,
) -> Iterator[Row]:
    own, rivals = own_and_rivals(distances, trials.truth)
    right, met = identified(distances, trials.truth), ~np.isnan(rivals)
    counts, beaten = met.sum(axis=1), (rivals > own[:, None]).sum(axis=1)
    for group, tests in groups.items():
        intra, inter = describe(own[tests]), describe(rivals[tests][met[tests]])
        yield Row(
            group,
            method,
            intra,
            inter,
            sigma_m(intra, inter),
            pooled_f_ratio(terms[np.unique(trials.contexts[trials.tests[tests]])]),
            id_pct=100 * float(right[tests].mean()),
            chance_pct=100 * float(np.mean(1 / (counts[tests] + 1))),
            beaten_pct=100 * float(np.mean(beaten[tests] / counts[tests])),
            n95=tokens_needed(intra, inter),
            n_margin=tokens_needed(intra, inter, margin_pct=margin_pct),
        )


def _outcomes(distances: np.ndarray, trials: Trials) -> Outcomes:
    own, rivals = own_and_rivals(distances, trials.truth)
    counts = np.count_nonzero(~np.isnan(rivals), axis=1)
    return Outcomes(trials.tests, own, np.nanmin(rivals, axis=1), np.nanmean(rivals, axis=1), counts)


def _accumulate(
    method: Method, distances: np.ndarray, truth: np.ndarray, margin_pct: float
) -> list[Accumulation]:
    complete = ~np.isnan(distances).any(axis=1)
    if not complete.any():
        return []
    distances, truth = distances[complete], truth[complete]
    runs = {tokens: identified_from(distances, truth, tokens) for tokens in RUN_LENGTHS}
    curve = tuple(Point(n, len(right), 100 * float(right.mean())) for n, right in runs.items() if len(right))
    return [Accumulation(method, curve, decisions(distances, truth, margin_pct=margin_pct))]


def _cautions(corpus: TokenSet, contexts: Sequence[str], plans: dict[str, Trials]) -> tuple[str, ...]:
    cautions = []
    if empty := [context for context in contexts if context not in plans]:
        cautions.append(
            f"No speaker repeats a context that another has, so no results for: {', '.join(empty)}."
        )
    if thin := [name for name, trials in plans.items() if len(trials.tests) < _FEW_TESTS]:
        cautions.append(
            f"Fewer than {_FEW_TESTS} tests, too few to rank classes or phones: {', '.join(thin)}."
        )
    if partial := [name for name, trials in plans.items() if (trials.references >= 0).mean() < 0.9]:
        cautions.append(
            f"Many tests meet only some speakers, as the others lack their context ({', '.join(partial)}). "
            "Read identification beside its chance level, or compare the share of rivals beaten."
        )
    if "labeller" in corpus.sources:
        cautions.append("Some phones are model-labelled. The labeller's errors weaken explicit matching.")
    return tuple(cautions)
