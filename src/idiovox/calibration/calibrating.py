"""Makes a system for the user's own relevant population."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from idiovox.calibration import open_speech
from idiovox.calibration.downloads import announce
from idiovox.calibration.fitting import LEAST_SPEAKERS, fit_system
from idiovox.calibration.neural_model import MODEL, fetch_default_model, read_model, with_model
from idiovox.calibration.profiled import Recipe, profiled_passages
from idiovox.cues import CUES
from idiovox.cues.source import Networks
from idiovox.dsp.channels import Channel
from idiovox.engine.file import DEFAULT, SystemLike, chosen, load_system
from idiovox.engine.model import Provenance, System
from idiovox.engine.provenance import file_hashes, speakers_met
from idiovox.engine.refusals import LEAST_SPEECH_S
from idiovox.errors import InputError
from idiovox.io.tables.corpus import CorpusLike, as_corpus
from idiovox.recording import Entry, StrPath
from idiovox.runs.parallel import Run

FROM_NOTHING_SPEAKERS = 600
"""With this many, the population statistics are the corpus's alone."""
MOST_SPEAKERS = 1000
_MOST_PAIRED = 300
_WITH_NETWORK = 250, 3
"""Speakers, and passages of each. The large network is slow, and has little to learn of a population."""


def calibrate(
    corpus: CorpusLike | None = None,
    *,
    system: SystemLike = None,
    population: str | None = None,
    channels: Sequence[Channel | str] = (),
    duration_s: float | None = None,
    neural: bool = False,
    neural_model: StrPath | None = None,
    run: Run | None = None,
    on_caution: Callable[[str], object] = warnings.warn,
) -> System:
    """Adapt a system's population statistics, fusion, calibration and bounds to a corpus.

    Args:
        corpus: About 20 speakers or more, each recorded on two occasions or more. Without one, open speech is
            downloaded to calibrate the `neural` cue.
        system: The system to start from; see `starting_system`.
        population: Who the speakers are, in the words that results should use.
        channels: The case's channels, to simulate in place of the usual telephone and rooms.
        duration_s: The length of the case's short recording, to simulate in place of 3 to 9 s.
        neural: Add the `neural` cue with the default model, which is downloaded.
        neural_model: Add it with this WeSpeaker or sherpa-onnx model.
        on_caution: Told of each passage that is left out, for a second voice, shared audio or lack of speech,
            and of a model that cannot be split by phone.
    """
    if corpus is None and not (neural or neural_model):
        raise InputError(
            "There is no corpus to calibrate on.", "Name one, or give {neural} to fetch open speech."
        )
    base = load_system(starting_system(corpus, system))
    if duration_s is not None and not LEAST_SPEECH_S < duration_s <= 18:
        raise InputError(f"The duration to simulate must be over {LEAST_SPEECH_S} s and at most 18 s.")
    parsed = tuple(Channel.parse(channel) if isinstance(channel, str) else channel for channel in channels)
    graph = read_model(neural_model) if neural_model else None
    entries = None if corpus is None else as_corpus(corpus)
    wanted = [*[MODEL] * (neural and not graph), *open_speech.ARCHIVES * (entries is None)]
    if entries is not None:
        _check_size(entries)
    announce(wanted)
    if neural and not graph:
        graph = fetch_default_model(wanted)
    if entries is None:
        entries = open_speech.open_speech(wanted, progress=bool(run and run.progress))
        population = population or open_speech.POPULATION
    count = len({entry.speaker for entry in entries})
    networks = with_model(base.networks, graph, entries, on_caution) if graph else base.networks
    made = build_system(
        entries,
        networks,
        base.trained_on,
        base=None if count >= FROM_NOTHING_SPEAKERS and not networks.neural else base,
        population=population or f"the {count:,} speakers of a corpus that was not described",
        channels=parsed,
        short_s=duration_s,
        judge=base,
        run=run,
        on_caution=on_caution,
    )
    return open_speech.tempered(made) if corpus is None else made


def starting_system(corpus: CorpusLike | None, system: SystemLike) -> SystemLike:
    """The one that is named, in the call or else by ``IDIOVOX_SYSTEM``. Open speech goes on the one that ships."""
    return DEFAULT if corpus is None and system is None else chosen(system)


def _check_size(entries: Sequence[Entry]) -> None:
    if (count := len({entry.speaker for entry in entries})) < LEAST_SPEAKERS:
        raise InputError(
            f"The corpus is too small: it has {count} speakers. A calibration needs {LEAST_SPEAKERS} who were "
            "each recorded twice; aim for 20 or more."
        )


def recipe_for(
    networks: Networks, base: System | None, channels: tuple[Channel, ...] = (), short_s: float | None = None
) -> Recipe:
    """An adapted system keeps its base's cues; a new one tries them all."""
    cues = [cue for cue in (base.cues if base else CUES) if cue != "neural"]
    if networks.neural:
        return Recipe(networks, (*cues, "neural"), channels, short_s, _WITH_NETWORK[1])
    return Recipe(networks, tuple(cues), channels, short_s)


def build_system(
    entries: Sequence[Entry],
    networks: Networks,
    trained_on: Provenance,
    *,
    base: System | None,
    population: str,
    channels: tuple[Channel, ...] = (),
    short_s: float | None = None,
    judge: System | None = None,
    run: Run | None = None,
    on_caution: Callable[[str], object] = warnings.warn,
) -> System:
    """Speakers whom the networks or ``base`` have met would score too well, so they only describe the population.

    A large network that is new to ``base`` has met nobody, so then only our own networks count.
    """
    files, earlier = file_hashes(entries), base.fitted_on if base else trained_on
    adding = base and networks.neural and not base.networks.neural
    met = speakers_met(entries, files, trained_on if adding else earlier)
    sessions = Counter(speaker for speaker, _ in {(entry.speaker, entry.session) for entry in entries})
    # One sitting by name gives no pair, so the large network is spared that speaker's excerpts and shared lines.
    once = {
        e.speaker for e in entries if networks.neural and e.session is not None and sessions[e.speaker] < 2
    }
    size = Counter[str]()
    for entry in entries:
        path = entry.recording.path
        size[entry.speaker] += path.stat().st_size if path else 1
    ranked = sorted(size, key=lambda s: (s in met, sessions[s] < 2, s in once, -size[s], s))
    ranked = ranked[: _WITH_NETWORK[0] if networks.neural else MOST_SPEAKERS]
    paired, used = set(ranked[:_MOST_PAIRED]) - met - once, set(ranked)
    recipe = recipe_for(networks, base, channels, short_s)
    kept = [entry for entry in entries if entry.speaker in used]
    passages, cautions = profiled_passages(kept, recipe, paired=paired, judge=judge, run=run)
    for caution in cautions:
        on_caution(caution)
    # Format 1 also kept hashes of its user's names, which must not travel on.
    public = trained_on if base and base.file and base.file.version == 1 else earlier
    return fit_system(
        passages,
        recipe,
        paired=paired,
        base=base,
        population=population,
        trained_on=trained_on,
        fitted_on=Provenance(public.speakers, np.union1d(earlier.files, files)),
    )
