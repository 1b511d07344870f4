"""The split of an LR by class and by phone, and its intervals."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from report_reading import report_command, report_text
from scipy.stats import bootstrap

import idiovox
from idiovox import Recording
from idiovox.cues import CUES
from idiovox.cues.base import Measurement
from idiovox.cues.pieces import MOST_PIECES
from idiovox.engine.examining import examine
from idiovox.engine.explaining import explain, phone_totals
from idiovox.engine.resampling import sound_terms
from idiovox.intervals import phone_tier
from idiovox.phones.inventory import CLASSES, NO_UNIT, UNIT_CLASS, UNITS
from idiovox.verbs.comparing import compare_sides

RATE = 16000


@pytest.fixture(scope="module")
def same(examples):
    return idiovox.compare(examples / "allison-en-1.flac", examples / "allison-en-2.flac")


@pytest.fixture(scope="module")
def short(voices):
    return idiovox.compare(*((voices[name][: 4 * RATE], RATE) for name in ("allison-en-1", "june-fr-1")))


@pytest.fixture(scope="module")
def several(voices):
    """Two recordings on one side, of which one is narrowband."""
    first, second = np.array_split(voices["allison-en-2"], 2)
    questioned = [(first, RATE), (soxr.resample(second, RATE, 8000), 8000)]
    return idiovox.compare((voices["allison-en-1"], RATE), questioned, one_person=True)


@pytest.fixture(params=["same", "short", "several"])
def case(request):
    return request.getfixturevalue(request.param)


def test_the_offset_and_the_terms_are_the_score(case):
    offset, contributions, _ = explain(case.known.profile, case.questioned.profile, case.system)
    assert offset == pytest.approx(case.offset, abs=1e-3)
    assert phone_totals(contributions) == pytest.approx(case.by_phone, abs=1e-4)
    assert {term.part: term.log10_lr for term in case.phone_terms} == pytest.approx(case.by_phone)
    for name, value in case.by_class.items():
        assert value == pytest.approx(sum(x for ipa, x in case.by_phone.items() if UNIT_CLASS[ipa] == name))
    shown = sum(term.log10_lr for term in case.named_phones) + case.remainder + sum(case.unsplit.values())
    assert shown + case.offset == pytest.approx(case.unbounded_log10_lr)


def test_only_phones_that_were_said_have_terms_and_named_ones_are_on_both_sides(case):
    known, questioned = (
        Counter(phone.ipa for found in side.recordings for phone in found.phones)
        for side in (case.known, case.questioned)
    )
    assert {term.part for term in case.contributions} & set(UNITS) <= set(known + questioned) < set(UNITS)
    for term in case.phone_terms:
        assert (term.known_tokens, term.questioned_tokens) == (known[term.part], questioned[term.part])
        assert term.low <= term.log10_lr <= term.high
        assert term.low <= 0 <= term.high or min(known[term.part], questioned[term.part]) >= 2
        assert sum(map(len, case.questioned.tokens(term.part))) == term.questioned_tokens


@pytest.mark.parametrize("cue", ["phones", "traits"])
@pytest.mark.parametrize("ipa", ["ɪ", "s", "t", "n", "l"])
def test_a_phone_that_is_made_unlike_takes_the_loss_and_its_neighbours_do_not(cue, ipa, same):
    """The phone is mirrored about the population's mean, which leaves the vector's length as it was."""
    side, model = same.questioned, same.system.pairings["wide"].models[cue]
    whole = side.profile.measurements[cue]
    cells = np.repeat(np.array(UNITS) == ipa, len(whole.counts) // len(UNITS))[:, None]
    changed = Measurement(whole.counts, np.where(cells, 2 * model["mean_wide"] - whole.values, whole.values))
    profile = replace(side.profile, measurements=side.profile.measurements | {cue: changed})
    after = compare_sides(same.known, replace(side, profile=profile), same.system)
    before = {term.part: term.log10_lr for term in same.contributions if term.cue == cue}
    terms = {term.part: term.log10_lr for term in after.contributions if term.cue == cue}
    others = [part for part in before if part != ipa]
    scale = sum(terms[part] for part in others) / sum(before[part] for part in others)
    losses = {part: scale * before[part] - terms[part] for part in before}
    assert max(losses, key=losses.get) == ipa


def test_swapping_the_sides_swaps_only_the_tokens(same):
    swapped = compare_sides(same.questioned, same.known, same.system)
    for one, other in zip(same.class_terms, swapped.class_terms, strict=True):
        assert (one.part, one.known_tokens) == (other.part, other.questioned_tokens)
        assert one.log10_lr == pytest.approx(other.log10_lr, abs=1e-4)
        assert (one.low, one.high) == pytest.approx((other.low, other.high), abs=0.1 * (one.high - one.low))


def test_a_piece_holds_its_own_tokens(same, examples, tmp_path):
    found = same.known.recordings[0]
    idiovox.write_textgrid(tmp_path / "own.TextGrid", [phone_tier(found.phones)], found.duration_s)
    recording = Recording(examples / "allison-en-1.flac", labels=tmp_path / "own.TextGrid")
    source = replace(examine(recording, same.system), most_pieces=MOST_PIECES)
    speech, piece_of, (starts, ends, units) = source.speech, source.piece_of, source.speech.tokens
    assert np.array_equal(piece_of[starts], piece_of[ends - 1])
    assert np.ptp(np.bincount(piece_of[starts][units != NO_UNIT], minlength=MOST_PIECES)) <= 1

    unit, spectra = UNITS.index("n"), speech.sound.spectrogram.normalised(slice(None))
    frames = (speech.labelling.units == unit) & (piece_of == np.arange(MOST_PIECES)[:, None])
    own = CUES["phones"].pieces(source)
    counts, values = own.counts[:, 3 * unit : 3 * unit + 3], own.values[:, 3 * unit : 3 * unit + 3, :50]
    assert counts.sum(axis=1) == pytest.approx(frames.sum(axis=1), abs=0.05)  # shares are kept in 8 bits
    expected = frames @ (spectra - spectra[speech.labelling.units != NO_UNIT].mean(axis=0))
    assert np.einsum("kc,kcd->kd", counts, values) == pytest.approx(expected[:, :50], rel=0.005, abs=0.05)
    assert np.array_equal(
        CUES["traits"].pieces(source).counts[:, unit], frames[:, speech.spoken][:, ::4].sum(1)
    )
    heard = CUES["context"].pieces(source).counts[:, 9 * unit : 9 * unit + 9].sum(axis=1) > 1e-6
    assert np.array_equal(heard, frames.any(axis=1))


def test_an_interval_is_the_percentile_bootstrap_of_both_sides():
    rng, terms = np.random.default_rng(1), np.zeros((20, 12, len(UNITS)))
    terms[..., 0] = rng.normal(1, 1, (20, 1)) + rng.normal(0, 1, 12) + rng.normal(0, 2, (20, 12))
    terms[..., 1] = 1 + rng.normal(0, 0.1, (20, 12))
    classes, phones = sound_terms(terms, (Counter({"i": 9, "ɪ": 9}), Counter({"i": 9, "ɪ": 1})))
    for term, table in (
        (classes[0], terms.sum(axis=2)),
        *((x, terms[..., 0]) for x in phones if x.part == "i"),
    ):
        expected = bootstrap(
            (np.arange(20), np.arange(12)),
            lambda rows, columns, table=table: table[np.ix_(rows, columns)].sum(),
            method="percentile",
            confidence_level=0.9,
            n_resamples=4000,
            rng=rng,
        ).confidence_interval
        assert (term.low, term.high) == pytest.approx(expected, abs=0.04 * np.ptp(expected))
    assert [(term.low, term.named) for term in phones if term.part == "ɪ"] == [(0, False)]


def test_a_phone_s_figures_are_placed_in_the_system_s_population(same):
    """In this population, every figure of the known side is the 25th percentile."""
    table = same.known.segments.values + np.linspace(-24, 74, 50) / 1000
    placed = compare_sides(same.known, same.questioned, replace(same.system, norms={"wide": table}))
    assert {found.known_percentile for found in placed.phone_figures} == {25}
    for found in placed.phone_figures:
        expected = np.clip(25 + 1000 * np.log(found.questioned / found.known), 1, 99)
        assert found.questioned_percentile == pytest.approx(expected, abs=0.6)
    bare = compare_sides(same.known, same.questioned, replace(same.system, norms={}))
    assert {found.known_percentile for found in bare.phone_figures} == {None}


def test_the_json_has_the_classes_and_the_phones(cli, examples):
    _, out, _ = cli("compare", examples / "allison-en-1.flac", examples / "allison-en-2.flac", "--json")
    found = json.loads(out)
    assert [term["part"] for term in found["by_class"]] == list(CLASSES)
    for terms in (found["by_class"], found["by_phone"]):
        assert found["offset"] + sum(term["log10_lr"] for term in terms) == pytest.approx(
            found["unbounded_log10_lr"]
        )
        assert any(term["named"] and term["low"] > 0 for term in terms)
    assert found["system_sha256"][:12] in found["system"]


def test_two_people_on_one_side_are_refused_until_the_user_vouches(cli, examples, voices, tmp_path):
    soundfile.write(tmp_path / "man.wav", voices["june-fr-1"], 12000)
    command = ["compare", examples / "allison-en-1.flac", examples / "allison-en-2.flac"]
    command += ["--known-also", tmp_path / "man.wav"]
    status, _, err = cli(*command)
    assert status == 2
    assert all(words in err for words in ("man.wav", "different speakers", "--one-person"))
    assert cli(*command, "--one-person", "--report", tmp_path / "a.html")[0] == 0
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "vouched that they are one person" in report_text(page)
    assert "--one-person" in report_command(page)
    assert tmp_path.name not in page


def test_scoring_measures_nothing_in_pieces(same, examples, monkeypatch):
    monkeypatch.setattr("idiovox.cues.phones.PhonesCue.pieces", None)
    assert len(examine(examples / "allison-en-1.flac", same.system).traits.piece_counts) == 1
    (found,) = idiovox.score(
        [(examples / "allison-en-1.flac", examples / "allison-en-2.flac")], run=idiovox.Run(jobs=1)
    )
    assert found.log10_lr == pytest.approx(same.log10_lr, abs=1e-4)
