"""Whether the explanation is true, steady and cheap: ``python -m benchmarks.explanation [--system FILE] [--train]``.

It reads the wideband readers of ``../shared/speech/eval``. With ``--train`` it reads those of ``train``, on whom
settings may be chosen.
"""

import argparse
import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import signal

import idiovox
from benchmarks.inputs import read_rows, recordings
from benchmarks.measuring import PAIR, SPEECH, cpu_s
from idiovox.cues import CUES
from idiovox.cues.pieces import MOST_PIECES
from idiovox.engine.examining import examine
from idiovox.engine.explaining import explain
from idiovox.engine.resampling import sound_terms

RATE_HZ = 16_000
HALF = round(7.5 * RATE_HZ)
FADE = 80  # samples
REPLACED = {"fricative": "by_class", "nasal": "by_class", "s": "by_phone", "n": "by_phone"}


@functools.cache
def readers(train: bool) -> list[tuple[str, list[np.ndarray]]]:
    """(sex, two sessions of 15 to 18 s) of each reader who has them."""
    if train:
        rows = [row for row in read_rows(SPEECH / "train" / "manifest.csv") if row["corpus"] == "librispeech"]
        files = [(SPEECH / "train" / r["path"], r["speaker"], r["session"], r["sex"]) for r in rows]
    else:
        files = recordings("wide")
    sessions: dict = defaultdict(lambda: defaultdict(list))
    for path, speaker, session, sex in sorted(files):
        sessions[speaker, sex][session].append(path)
    found = []
    for (_, sex), own in sorted(sessions.items()):
        takes = [_joined(paths) for paths in list(own.values())[:2]] if len(own) > 1 else []
        if takes and min(map(len, takes)) >= 2 * HALF:
            found.append((sex, takes))
    return found


def _joined(paths: list[Path]) -> np.ndarray:
    samples = np.zeros(0, np.float32)
    for path in paths:
        if len(samples) < 2 * HALF:
            samples = np.r_[samples, idiovox.read_samples(path, RATE_HZ)]
    return samples[: 18 * RATE_HZ]


def triples(train: bool, count: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """A reader's two sessions, and one of another reader of the same sex."""
    rng, people = np.random.default_rng(0), readers(train)
    for own in rng.permutation(len(people))[:count]:
        sex, takes = people[own]
        others = [row for row, person in enumerate(people) if person[0] == sex and row != own]
        yield *takes, people[rng.choice(others)][1][1]


def compared(known: np.ndarray, questioned: np.ndarray, system: idiovox.System) -> idiovox.Comparison:
    return idiovox.compare(
        *(idiovox.Recording(side, RATE_HZ, one_voice=True) for side in (known, questioned)), system=system
    )


def spliced(own: np.ndarray, other: np.ndarray, sound: str, system: idiovox.System) -> np.ndarray:
    """``own`` with the other's tokens of a class or phone, each matched in level and long-term spectrum."""
    targets, donors = (
        [p for p in idiovox.inspect((x, RATE_HZ), system=system).phones if sound in (p.phone_class, p.ipa)]
        for x in (own, other)
    )
    (hz, wanted), (_, given) = (signal.welch(x, RATE_HZ, nperseg=256) for x in (own, other))
    other = signal.fftconvolve(other, signal.firwin2(257, hz, np.sqrt(wanted / given), fs=RATE_HZ), "same")
    result, done, uses = [], 0, dict.fromkeys(donors, 0)
    for target in targets:
        length_s = target.end - target.start
        donor = min(donors, key=lambda p: (p.ipa != target.ipa, uses[p], abs(p.end - p.start - length_s)))
        uses[donor] += 1
        start, end = round(target.start * RATE_HZ), round(target.end * RATE_HZ)
        old, new = own[start:end], other[round(donor.start * RATE_HZ) : round(donor.end * RATE_HZ)]
        new, ramp = new * old.std() / new.std(), np.linspace(0, 1, FADE)
        new[:FADE] += (1 - ramp) * (old[:FADE] - new[:FADE])
        new[-FADE:] += ramp * (old[-FADE:] - new[-FADE:])
        result, done = [*result, own[done:start], new], end
    return np.concatenate([*result, own[done:]]).astype(np.float32)


def truth(system: idiovox.System, train: bool) -> None:
    """The LR's loss includes what the offset loses or gains; the terms' loss does not."""
    losses = defaultdict(list)
    for known, questioned, other in triples(train, 20):
        before = compared(known, questioned, system)
        for sound, field in REPLACED.items():
            after = compared(known, spliced(questioned, other, sound, system), system)
            fall = {
                part: x - getattr(after, field).get(part, 0) for part, x in getattr(before, field).items()
            }
            lost = before.unbounded_log10_lr - after.unbounded_log10_lr
            of_terms = lost - (before.offset - after.offset)
            losses[sound].append((lost, of_terms, fall[sound], max(fall, key=fall.__getitem__) == sound))
    for sound, rows in losses.items():
        lost, of_terms, own, first = np.sum(rows, axis=0)
        print(
            f"Truth, {sound} replaced in {len(rows)} pairs: the log10 LR loses {lost / len(rows):.2f} on average. "
            f"That sound takes {own / lost:.0%} of the LR's loss and {own / of_terms:.0%} of the terms', "
            f"and falls most in {first:.0f} pairs"
        )


def halves(train: bool, count: int) -> Iterator[list[tuple[np.ndarray, np.ndarray]]]:
    """For ``count`` pairs, of one speaker and of two in turn: the two sides' first halves, and their second."""
    for known, questioned, other in triples(train, count // 2):
        for second in (questioned, other):
            yield [(known[start : start + HALF], second[start : start + HALF]) for start in (0, HALF)]


def steadiness(results: list[list[idiovox.Comparison]]) -> None:
    """Each half's terms are held against the other half's. A term that the other half lacks has not kept its sign."""
    for kind, field in (("phones", "phone_terms"), ("classes", "class_terms")):
        kept, against, alike, covered, correlations = [], [], [], [], []
        for number, pair in enumerate(results):
            first, second = ({term.part: term for term in getattr(half, field)} for half in pair)
            for half, own, other in ((pair[0], first, second), (pair[1], second, first)):
                for part, term in own.items():
                    if term.named:
                        kept.append(part in other and other[part].log10_lr * term.log10_lr > 0)
                        alike += kept[-1:] * (number % 2 == 0)
                        against += kept[-1:] * (term.log10_lr * sum(half.by_class.values()) < 0)
            both = [(first[part], second[part]) for part in first if part in second]
            correlations.append(np.corrcoef([(a.log10_lr, b.log10_lr) for a, b in both], rowvar=False)[0, 1])
            covered += [
                abs(a.log10_lr - b.log10_lr) <= np.hypot(a.high - a.low, b.high - b.low) / 2 for a, b in both
            ]
        print(
            f"Steadiness of {kind} in {len(results)} pairs: {len(kept)} named, {np.mean(kept):.1%} keep their sign "
            f"({sum(alike)} of {len(alike)} in same-speaker pairs, and {sum(against)} of the {len(against)} that "
            "oppose their half's sum); the halves correlate at "
            f"{np.mean(correlations):.2f} within a pair, and {np.mean(covered):.1%} differ by no more than "
            "their intervals allow"
        )


def cost(system: idiovox.System) -> None:
    """Everything that a comparison does in pieces, less the same in one piece."""
    found = idiovox.compare(*PAIR, system=system)
    sides, sources = (found.known, found.questioned), [examine(path, system) for path in PAIR]
    profiles = [side.profile for side in sides]

    def whole() -> None:
        for source in map(replace, sources):
            [CUES[cue].measure(source) for cue in sides[0].pieces]
        explain(*profiles, system)

    def in_pieces() -> None:
        for source in (replace(source, most_pieces=MOST_PIECES) for source in sources):
            [(CUES[cue].measure(source), CUES[cue].pieces(source)) for cue in sides[0].pieces]
        by_pieces = explain(*profiles, system, [side.pieces for side in sides]).by_pieces
        sound_terms(by_pieces, [side.token_counts for side in sides])

    print(
        f"Cost of the intervals for two recordings of 22 s: {cpu_s(in_pieces, 5) - cpu_s(whole, 5):.3f} CPU s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--system", type=Path)
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--pairs", type=int, default=28, help="for the steadiness")
    options = parser.parse_args()
    chosen = idiovox.load_system(options.system)
    print(f"System: {chosen.name}")
    truth(chosen, options.train)
    steadiness([[compared(*half, chosen) for half in pair] for pair in halves(options.train, options.pairs)])
    cost(chosen)
