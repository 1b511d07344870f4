"""The labeller and the aligner against TIMIT's labels: python -m benchmarks.labeller

German and French have no human labels here, so there the phones are held against the text's pronunciation.
"""

import difflib
import time

import numpy as np
import pocketsphinx
from rapidfuzz.distance import Levenshtein
from threadpoolctl import threadpool_limits

from benchmarks.measuring import SPEECH, Row, print_rows
from idiovox.dsp.features import FRAME_S, RATE_HZ
from idiovox.intervals import Phone
from idiovox.io.audio.reader import read_samples
from idiovox.io.tables.corpus import read_corpus
from idiovox.phones.alphabets import to_ipa
from idiovox.phones.inventory import nearest_unit, phone_class
from idiovox.phones.labelled import read_phones
from idiovox.phones.pronunciation import units_of
from idiovox.phones.transcript import pronounce
from idiovox.verbs.aligning import align

TIMIT = SPEECH / "timit-sample" / "manifest.csv"
SPOKEN = {
    "German training sentences": (SPEECH / "train" / "manifest.csv", "de"),
    "French commands": (SPEECH / "french-commands" / "manifest.csv", "fr"),
}
TOLERANCE_S = 0.025
# Lee and Hon's folding to 39 phones, and the English phone nearest to each unit that English lacks
FOLDED = {"ɔ": "ɑ", "ə": "ʌ", "ɨ": "ɪ", "ʒ": "ʃ"} | {
    "y": "u", "e": "eɪ", "ø": "ʌ", "œ": "ʌ", "a": "ɑ", "o": "oʊ", "ɛ̃": "æ", "ɑ̃": "ɑ", "ɔ̃": "ɑ",
    "ç": "h", "x": "h", "ɣ": "h", "ɲ": "n", "r": "ɹ", "ʁ": "ɹ",
}  # fmt: skip
UNSCORED = ("ʔ", "ɾ")  # PocketSphinx has no symbol for them


def folded(ipa: str) -> str:
    unit = nearest_unit(ipa) or ipa
    return FOLDED.get(unit, unit)


def frames(phones, count: int) -> np.ndarray:
    """(frames, 3): the folded phone, the class and the symbol, all empty in a pause."""
    rows = np.full((count, 3), "", object)
    for phone in phones:
        rows[round(phone.start / FRAME_S) : round(phone.end / FRAME_S)] = (
            folded(phone.ipa),
            phone.phone_class,
            phone.ipa,
        )
    return rows


def phone_loop() -> pocketsphinx.Decoder:
    """With the settings that PocketSphinx's manual gives for phoneme recognition."""
    model = pocketsphinx.get_model_path("en-us/en-us-phone.lm.bin")
    return pocketsphinx.Decoder(allphone=model, lm=None, lw=2.0, beam=1e-20, pbeam=1e-20, loglevel="FATAL")


def sphinx_phones(decoder: pocketsphinx.Decoder, samples: np.ndarray) -> list[Phone]:
    decoder.start_utt()
    decoder.process_raw((samples * 32767).astype(np.int16).tobytes(), full_utt=True)
    decoder.end_utt()
    segments = list(decoder.seg())
    if len(samples) / RATE_HZ - segments[-1].end_frame * FRAME_S > 0.1:
        raise RuntimeError("PocketSphinx stopped early: widen its beam.")
    # Its frame i is centred on (i + 1.28) × 10 ms, so it covers our frame i + 1.
    return [
        Phone((s.start_frame + 1) * FRAME_S, (s.end_frame + 2) * FRAME_S, ipa, phone_class(ipa))
        for s in segments
        if (ipa := to_ipa(s.word, "arpabet"))
    ]


def edges_s(phones) -> np.ndarray:
    return np.unique(np.round([(phone.start, phone.end) for phone in phones], 4))


def nearest_errors_s(truth, found) -> np.ndarray:
    """From each true boundary to the nearest one found, whatever its phones."""
    return np.abs(edges_s(truth)[:, None] - edges_s(found)).min(axis=1)


def paired_errors_s(truth, found) -> list[float]:
    """At the start of each phone that both sequences have, and at its end before a true pause.

    A phone that stands in the place of another, one for one, counts as that phone.
    """
    matcher = difflib.SequenceMatcher(
        None, *([folded(p.ipa) for p in own] for own in (truth, found)), autojunk=False
    )
    errors = []
    for _, low, high, first, last in matcher.get_opcodes():
        for row, phone in zip(range(low, high), found[first:last], strict=False):
            if high - low == last - first:
                errors.append(abs(phone.start - truth[row].start))
                if row + 1 == len(truth) or truth[row + 1].start > truth[row].end + 1e-4:
                    errors.append(abs(phone.end - truth[row].end))
    return errors


def against_text(name: str) -> list[Row]:
    """Substitutions, deletions and insertions for each 100 phones of the text."""
    (manifest, language), decoder, edits, total = SPOKEN[name], phone_loop(), np.zeros((2, 2)), 0
    entries = [entry for entry in read_corpus(manifest) if entry.language == language]
    for entry in entries:
        samples = read_samples(entry.recording, RATE_HZ)
        said = [
            unit for word in pronounce(entry.text, language) for x in word.phonemes for unit in units_of(x)
        ]
        total += len(said)
        for side, found in enumerate((align((samples, RATE_HZ)).phones, sphinx_phones(decoder, samples))):
            for row, kind in enumerate((folded, phone_class)):
                edits[row, side] += Levenshtein.distance([*map(kind, said)], [kind(p.ipa) for p in found])
    return [
        Row(f"{len(entries)} {name}: {kind} errors, beside PocketSphinx", *(100 * own / total), "%")
        for kind, own in zip(("phone", "class"), edits, strict=True)
    ]


def against_timit() -> list[Row]:
    entries, decoder = read_corpus(TIMIT), phone_loop()
    align(entries[0].recording)  # loads the network, as the peer's models are loaded
    wrong, spent_s, total_s, paired, nearest = ([], [], []), np.zeros(2), 0.0, [], []
    for entry in entries:
        samples = read_samples(entry.recording, RATE_HZ)
        total_s += (duration_s := len(samples) / RATE_HZ)
        truth = read_phones(entry.recording, duration_s=duration_s, rate_hz=RATE_HZ)[0]
        wanted = frames(truth, int(duration_s / FRAME_S))
        scored = ~np.isin(wanted[:, 2], UNSCORED)
        for side in (0, 1):
            start = time.process_time()
            phones = sphinx_phones(decoder, samples) if side else align((samples, RATE_HZ)).phones
            spent_s[side] += time.process_time() - start
            wrong[side].extend((frames(phones, len(wanted)) != wanted)[scored])
        found = align(entry.recording, text=entry.text, language=entry.language).phones
        wrong[2].extend((frames(found, len(wanted)) != wanted)[scored])
        paired.extend(paired_errors_s(truth, found))
        nearest.extend(nearest_errors_s(truth, found))
    by_phone, by_class, _ = 100 * np.mean(wrong, axis=1).T
    rows = [
        Row("Labelling TIMIT, beside PocketSphinx", *(1000 * spent_s / total_s), "CPU ms per audio second"),
        Row("Frames with the wrong phone, beside PocketSphinx", *by_phone[:2], "%"),
        Row("Frames in the wrong class, beside PocketSphinx", *by_class[:2], "%"),
        Row("Frames with the wrong phone, given the text", by_phone[2], None, "%"),
        Row("Frames in the wrong class, given the text", by_class[2], None, "%"),
    ]
    for name, errors_s in (("the same phone's", paired), ("the nearest", nearest)):
        share = 100 * np.mean(np.array(errors_s) <= TOLERANCE_S)
        rows.append(Row(f"Of {len(errors_s):,} boundaries, within 25 ms of {name}", share, None, "%"))
    return rows


@threadpool_limits.wrap(1)
def run() -> list[Row]:
    return [*against_timit(), *(row for name in SPOKEN for row in against_text(name))]


if __name__ == "__main__":
    print_rows(run())
