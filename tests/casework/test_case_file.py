"""The case file: what it reads as, what it refuses, and what saving keeps."""

import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from idiovox.casework.model import Case, Exhibit, Population, Propositions
from idiovox.casework.reading import parse_case, read_case
from idiovox.casework.saving import case_text, save_case
from idiovox.errors import InputError

TYPED = """\
# Opened on Monday
title = "R v Smith"   # as on the indictment
reference = 2041
notes = '''
[[known]]
# only a note'''

[propositions]
same = "Smith is the caller."

# The first interview
[[known]]
name = "K1"
path = 'audio\\k1.wav'
selection = ["0:06-0:17", "1:00-"]  # checked by ear

# The call
[[questioned]]
name = "Q1"
path = "audio/call.wav"
channel = 2

# The second interview
[[known]]
name = "K2"
path = "audio/k2.wav"
selection = [
  [1, 2.5],
]
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "case").mkdir()
    (tmp_path / "case" / "case.toml").write_text(TYPED)
    return tmp_path / "case" / "case.toml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_typed_file_is_read(path, encoding):
    path.write_text(TYPED.replace("R v Smith", "R v Zoë"), encoding=encoding, newline="\r\n")
    audio = path.parent / "audio"
    assert read_case(path) == Case(
        "R v Zoë",
        (
            Exhibit("K1", audio / "k1.wav", selection=((6, 17), (60, math.inf))),
            Exhibit("K2", audio / "k2.wav", selection=((1, 2.5),)),
        ),
        (Exhibit("Q1", audio / "call.wav", channel=2),),
        reference="2041",
        notes="[[known]]\n# only a note",
        propositions=Propositions(same="Smith is the caller."),
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("channel = 2", "chanel = 2", "exhibit \"Q1\": 'chanel' is not a key here. Did you mean channel?"),
        ("channel = 2", "channel = 0", "channel: 0 is not a channel"),
        ("channel = 2", 'one_voice = "false"', "neither true nor false"),
        ("channel = 2", 'system = "ours.idiovox"', "Move it to the top"),
        ("channel = 2", 'sha256 = "abc"', "is not a SHA-256"),
        ("channel = 2", 'speaker = "A"', "a speaker but no turns"),
        ("channel = 2", 'selection = ["5", "9"]', "is not a stretch"),
        ('name = "Q1"', "", "questioned exhibit 1: it has no name"),
        ('name = "Q1"', 'name = "k1"', 'Two exhibits are named "k1"'),
        ("[[questioned]]", "[questioned]", "Start each exhibit with [[questioned]]"),
        ('"audio/call.wav"', '"audio\\call.wav"', "backslashes in single"),
    ],
)
def test_a_mistake_is_named(path, old, new, message):
    path.write_text(TYPED.replace(old, new))
    with pytest.raises(InputError) as error:
        read_case(path)
    assert str(error.value).startswith(str(path))
    assert message in str(error.value)


def test_saving_changes_only_what_changed(path):
    case = save_case(read_case(path), path)
    assert path.read_text() == TYPED
    renamed = replace(case.known[0], name="Interview")
    save_case(replace(case, title="R v Jones", known=(renamed, case.known[1])), path)
    assert path.read_text() == TYPED.replace("R v Smith", "R v Jones").replace("K1", "Interview")


def test_an_exhibits_comments_go_with_it_and_come_back(path):
    before = read_case(path)
    after = save_case(replace(before, questioned=()), path)
    assert "# The call" not in after.text
    assert '# The second interview\n[[known]]\nname = "K2"' in after.text
    save_case(before, path, over=after)
    assert path.read_text() == TYPED


def test_saving_never_loses_an_edit_made_elsewhere(path):
    case = read_case(path)
    path.write_text(edited := TYPED + "# a colleague's remark\n")
    for other in (case, Case("Another")):
        with pytest.raises(InputError, match="changed elsewhere"):
            save_case(other, path)
    assert path.read_text() == edited


def test_the_folder_can_be_moved(path, tmp_path):
    inside, outside = Exhibit("a", path.parent / "new" / "a.wav"), Exhibit("b", tmp_path / "b.wav")
    save_case(replace(read_case(path), questioned=(inside, outside)), path)
    moved = read_case(path.parent.rename(tmp_path / "court") / "case.toml")
    assert [exhibit.path for exhibit in moved.questioned] == [tmp_path / "court/new/a.wav", outside.path]


texts = st.text(st.sampled_from("a \n\t\r\"'\\#[]=ë\0\x7f"), max_size=8)
times = st.floats(0, 1e5)
details = st.fixed_dictionaries(
    {},
    optional={
        "notes": texts,
        "channel": st.integers(1, 9),
        "vouched": st.booleans(),
        "selection": st.lists(st.tuples(times, times | st.just(math.inf)), max_size=2).map(tuple),
    },
)


@given(
    st.sampled_from(["", TYPED, 'known = [{name = "K1", path = "a.wav"}]\npopulation.corpus = "p"']),
    st.permutations(["K1", "K2", "Q1", "new"]),
    st.integers(0, 4),
    st.lists(details, min_size=4, max_size=4),
    texts,
    st.booleans(),
)
def test_any_case_reads_back_as_it_was_saved(tmp_path_factory, start, names, cut, more, text, populated):
    folder = tmp_path_factory.getbasetemp()
    exhibits = tuple(
        Exhibit(name, folder / f"{name}.wav", **own) for name, own in zip(names, more, strict=True)
    )
    case = replace(
        parse_case(start, folder),
        title=text,
        known=exhibits[:cut],
        questioned=exhibits[cut:3],
        propositions=Propositions(different=text + "."),
        population=Population(folder / "people.csv", text) if populated else None,
    )
    saved = parse_case(case_text(case, folder), folder)
    assert saved == case
    assert case_text(saved, folder) == saved.text


@pytest.mark.parametrize("typed", ["0:05-0:07.5,1:00-1:10", "5-7,5; 60-70", "5 – 7,5, 60 – 70"])
def test_one_text_may_hold_several_stretches(typed, tmp_path):
    text = f"[[known]]\nname = 'K'\npath = 'k.wav'\nselection = '{typed}'"
    (tmp_path / "case.toml").write_text(text, "utf-8")
    assert read_case(tmp_path / "case.toml").known[0].selection == ((5, 7.5), (60, 70))
