"""Makes a system for the user's own relevant population."""

import dataclasses
import hashlib
import warnings
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from idiovox.calibration.fitting import LEAST_SPEAKERS, fit_system
from idiovox.calibration.neural_model import fetch_default_model, read_model
from idiovox.calibration.profiled import Recipe, profiled_passages
from idiovox.cues import CUES
from idiovox.cues.source import Networks
from idiovox.dsp.channels import Channel
from idiovox.engine.file import SystemLike, load_system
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


def calibrate(
    corpus: CorpusLike,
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
        corpus: About 20 speakers or more, each recorded on two occasions or more.
        system: The system to start from; the default one if None.
        population: Who the speakers are, in the words that results should use.
        channels: The case's channels, to simulate in place of the usual telephone and rooms.
        duration_s: The length of the case's short recording, to simulate in place of 3 to 9 s.
        neural: Add the `neural` cue with the default model, which is downloaded.
        neural_model: Add it with this WeSpeaker or sherpa-onnx model.
        on_caution: Told of each passage that is left out, for a second voice, shared audio or lack of speech.
    """
    base, entries = load_system(system), as_corpus(corpus)
    if duration_s is not None and not LEAST_SPEECH_S < duration_s <= 18:
        raise InputError(f"The duration to simulate must be over {LEAST_SPEECH_S} s and at most 18 s.")
    parsed = tuple(Channel.parse(channel) if isinstance(channel, str) else channel for channel in channels)
    if (count := len({entry.speaker for entry in entries})) < LEAST_SPEAKERS:
        raise InputError(
            f"The corpus is too small: it has {count} speakers. A calibration needs {LEAST_SPEAKERS} who were "
            "each recorded twice; aim for 20 or more."
        )
    networks = base.networks
    if neural or neural_model:
        graph = read_model(neural_model) if neural_model else fetch_default_model()
        if base.neural_sha256 not in (None, hashlib.sha256(graph).hexdigest()):
            raise InputError(
                f"The system was calibrated with another neural model (SHA-256 {base.neural_sha256}). "
                "Give that one, or start from the default system."
            )
        networks = dataclasses.replace(networks, neural=graph)
    return build_system(
        entries,
        networks,
        base.trained_on,
        base=None if count >= FROM_NOTHING_SPEAKERS else base,
        population=population or f"the {count:,} speakers of a corpus that was not described",
        channels=parsed,
        short_s=duration_s,
        judge=base,
        run=run,
        on_caution=on_caution,
    )


def recipe_for(
    networks: Networks, base: System | None, channels: tuple[Channel, ...] = (), short_s: float | None = None
) -> Recipe:
    """An adapted system keeps its base's cues; a new one tries them all."""
    cues = [cue for cue in (base.cues if base else CUES) if cue != "neural"]
    return Recipe(networks, (*cues, "neural") if networks.neural else tuple(cues), channels, short_s)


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
    """Speakers whom the networks or ``base`` have met would score too well, so they only describe the population."""
    files, earlier = file_hashes(entries), base.fitted_on if base else trained_on
    met = speakers_met(entries, files, earlier)
    sessions = Counter(speaker for speaker, _ in {(entry.speaker, entry.session) for entry in entries})
    size = Counter[str]()
    for entry in entries:
        path = entry.recording.path
        size[entry.speaker] += path.stat().st_size if path else 1
    ranked = sorted(size, key=lambda s: (s in met, sessions[s] < 2, -size[s], s))[:MOST_SPEAKERS]
    paired, used = set(ranked[:_MOST_PAIRED]) - met, set(ranked)
    recipe = recipe_for(networks, base, channels, short_s)
    chosen = [entry for entry in entries if entry.speaker in used]
    passages, cautions = profiled_passages(chosen, recipe, paired=paired, judge=judge, run=run)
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
