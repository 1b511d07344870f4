"""Rebuilds the default system: trains both networks, then fits and calibrates the rest."""

import argparse
import dataclasses
from pathlib import Path

import numpy as np

from idiovox.calibration.calibrating import build_system
from idiovox.dsp.features import RATE_HZ
from idiovox.engine.file import load_system, save_system
from idiovox.engine.model import Provenance
from idiovox.engine.provenance import file_hashes, id_hashes
from idiovox.io.audio.reader import read_samples
from idiovox.io.tables.corpus import read_corpus
from idiovox.recording import Recording
from idiovox.runs.parallel import Run

from .channels import Channels
from .corpus import decoded, held_out, in_sittings
from .networks import trained_networks

POPULATION = "adults and children reading, acting or saying single words, mostly in English"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the training corpus's manifest")
    parser.add_argument("noise", type=Path, help="a folder of recorded noises")
    parser.add_argument(
        "work", type=Path, help="a folder for 12 GB of features and checkpoints; a run resumes from it"
    )
    parser.add_argument("-o", "--output", type=Path, default=Path("src/idiovox/data/default.idiovox"))
    parser.add_argument(
        "--start", type=Path, help="a system whose networks to start from, which is far quicker"
    )
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    entries = read_corpus(options.corpus)
    clips = decoded(entries, options.work)
    start = options.start and load_system(options.start)
    unheard = held_out(entries, clips)
    rows = [row for row, entry in enumerate(entries) if entry.speaker not in unheard]
    heard = [entries[row] for row in rows]
    noises = [read_samples(Recording(path), RATE_HZ) for path in sorted(options.noise.iterdir())]
    channels = Channels(options.work / "noise.npy")
    np.save(channels.noise_file, np.concatenate([0.05 * noise / noise.std() for noise in noises]))
    networks = trained_networks(
        heard, [clips[row] for row in rows], channels, options.work, start and start.networks
    )
    run = Run(cache=options.work / "profiles", progress=True)
    trained_on = Provenance(id_hashes(sorted({e.speaker for e in heard})), np.unique(file_hashes(heard)))
    if start:
        earlier = start.trained_on
        trained_on = Provenance(
            np.union1d(trained_on.speakers, earlier.speakers), np.union1d(trained_on.files, earlier.files)
        )
    system = build_system(
        in_sittings(entries, clips),
        networks,
        trained_on,
        base=None,
        population=POPULATION,
        run=run,
        on_caution=print,
    )
    everybody = Provenance(id_hashes(sorted({e.speaker for e in entries})), system.fitted_on.files)
    save_system(dataclasses.replace(system, fitted_on=everybody), options.output)


if __name__ == "__main__":
    main()
