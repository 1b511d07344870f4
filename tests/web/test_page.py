"""The page in a browser: selecting, finding the way, keeping the case, and reading the result."""

import re
import zipfile

import numpy as np
import pytest
from audio_files import RATE_HZ, speech, write
from case_files import CHANGES_S
from page_driver import add, choose, download, drag, enter, expect, point, press, saved, server, until
from report_reading import idiovox, report_command

from idiovox import Recording, load_system, read_phones, read_samples, read_turns
from idiovox.casework.reading import read_case
from idiovox.io.times import parse_seconds
from idiovox.phones.inventory import CLASSES

DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
  document.querySelector("#questioned").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
FITS = "document.documentElement.scrollWidth <= innerWidth"


@pytest.fixture(scope="module")
def ten_s(tmp_path_factory):
    return write(tmp_path_factory.mktemp("ten") / "ten.wav", speech("allison-en-1")[: 10 * RATE_HZ], RATE_HZ)


def selection(client):
    return np.ravel(client.state["exhibits"][0]["selection"]).tolist()


def near(*times_s):
    return pytest.approx(list(times_s), abs=0.05)


def in_sight(card):
    label = card.locator(".lanes").get_attribute("aria-label")
    return [parse_seconds(time) for time in re.findall(r"\d[\d:.]*", label)]


def is_played_from(heard, recording, time_s):
    """To within 20 ms."""
    around = read_samples(recording, RATE_HZ)[max(round((time_s - 0.02) * RATE_HZ), 0) :][: len(heard) + 640]
    stretches = np.lib.stride_tricks.sliding_window_view(around, len(heard))
    return max(stretches @ heard / np.linalg.norm(stretches, axis=1)) > 0.9 * np.linalg.norm(heard)


def figures(cells):
    return [float(text.replace("−", "-").split()[-1]) for text in cells.all_inner_texts()]


def test_the_pointer_selects_and_a_slip_or_an_emptied_selection_changes_nothing(page, client, ten_s):
    card = add(page, "known", ten_s)
    drag(card, 0.6, 0.2)
    assert selection(client) == near(2, 6)
    drag(card, 0.3, 0.4, shift=True)
    assert selection(client) == near(2, 3, 4, 6)
    drag(card, 0.597, 0.797)  # by the stretch's edge
    assert selection(client) == near(2, 3, 4, 8)
    drag(card, 0.403, 0.503)
    assert selection(client) == near(2, 3, 5, 8)

    drag(card, 0.1, 0.9, shift=True)
    expect(card.get_by_role("alert")).to_contain_text("That would leave nothing selected")
    assert selection(client) == near(2, 3, 5, 8)

    press(card, "Clear")
    x, y = point(card, 0.5)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 5, y + 15)
    page.mouse.up()
    until(lambda: page.evaluate("heard.length"))
    assert selection(client) == []
    assert is_played_from(page.evaluate("heard[0][1]"), ten_s, 5)


def test_typed_stretches(page, client, ten_s):
    card = add(page, "known", ten_s)
    for typed, shown in [
        ("0:01-0:02,0:03-0:04", "0:01-0:02  0:03-0:04"),
        ("2 – 4,5, 1-3; 7,25-10", "0:01-0:04.5  0:07.25-0:10"),
    ]:
        expect(enter(card, "Selection", typed)).to_have_value(shown)
    for typed, message in [
        ("3-1", "“3-1” is not a stretch of time"),
        ("1-2,5,7-9", "is not a stretch of time"),
        ("0:05-0:11", "“0:05-0:11” runs past the end of the recording, at 0:10."),
    ]:
        enter(card, "Selection", typed)
        expect(card.get_by_role("alert")).to_contain_text(message)
        expect(page.locator("#status")).to_have_text("ten.wav has a selection that cannot be read.")
    assert selection(client) == [1, 4.5, 7.25, 10]


def test_finding_the_way_in_a_long_recording(page, tmp_path):
    samples = np.zeros(16 * 60 * 8000, np.float32)
    samples[880 * 8000 : 892 * 8000] = 0.3 * np.sin(2 * np.pi * 1000 / 8000 * np.arange(12 * 8000))
    page.route(
        "**/inspection?*", lambda route: route.abort()
    )  # all of this works before the phones are found
    card = add(page, "known", write(tmp_path / "long.wav", samples, 8000))
    field = enter(card, "Selection", "14:40-14:52,15:01-15:10")
    expect(field).to_have_value("14:40-14:52  15:01-15:10")
    press(card, "Zoom to selection")
    until(lambda: in_sight(card) == pytest.approx([878.5, 911.5], abs=0.2))

    page.mouse.move(*point(card, 0.25))
    under_pointer = parse_seconds(card.locator("[part=hover-label]").inner_text())
    assert under_pointer == pytest.approx(886.75, abs=0.2)
    page.mouse.wheel(0, -100)
    until(lambda: np.diff(in_sight(card)) < 30)
    assert np.interp(0.25, (0, 1), in_sight(card)) == pytest.approx(under_pointer, abs=0.2)

    expect(card.locator(".lanes")).to_have_attribute("aria-busy", "false")
    column = card.locator(".lanes").evaluate(
        "c => [...c.getContext('2d').getImageData(c.width / 4, 0, 1, 96).data].filter((_, i) => i % 4 == 3)"
    )
    assert 4000 * (1 - np.argmax(column) / 96) == pytest.approx(1000, abs=100)

    enter(card, "Go to", "3:00")
    until(lambda: in_sight(card) == pytest.approx([170, 190], abs=0.2))
    card.locator(".overview").click()
    until(lambda: np.mean(in_sight(card)) == pytest.approx(480, abs=3))
    press(card, "Show all")
    until(lambda: in_sight(card) == [0, 960])
    page.unroute_all()


def test_a_case_begun_on_the_page_outlives_a_reload_and_is_saved(page, client, ten_s, tmp_path):
    card = add(page, "known", ten_s)
    enter(card, "Exhibit's name", "K1")
    field = enter(card, "Selection", "1-5")
    page.get_by_text("Title, reference").click()
    enter(page, "Title", 'R v "X"')
    page.reload()
    expect(field).to_have_value("0:01-0:05")
    expect(page).to_have_title('R v "X" · idiovox')
    press(page, "Undo")
    expect(page).to_have_title("idiovox")
    page.keyboard.press("Control+z")
    expect(field).to_have_value("")
    page.keyboard.press("Control+Shift+z")
    expect(field).to_have_value("0:01-0:05")
    press(page, "Redo")

    path = tmp_path / "case.toml"
    path.write_text("mine")
    page.get_by_label("Case file").fill(str(path))
    press(page, "Save")
    expect(page.locator("#case-problem")).to_contain_text(
        "already exists, and would be lost. Name another file."
    )
    assert path.read_text() == "mine"
    page.get_by_label("Case file").fill(str(path := tmp_path / "new" / "case.toml"))
    press(page, "Save")
    expect(page.locator("#saved")).to_contain_text(str(path))
    enter(card, "Selection", "2-6")
    case = read_case(path.parent.rename(tmp_path / "moved") / "case.toml")
    assert (case.title, case.known[0].name, case.known[0].selection) == ('R v "X"', "K1", ((2, 6),))
    assert case.known[0].path.read_bytes() == ten_s.read_bytes()


def test_turns_and_label_files(page, client, ten_s, tmp_path):
    (tmp_path / "turns.txt").write_text("0\t4\tofficer\n4\t9\tsuspect\n")
    phones = "".join(f"{n / 10}\t{(n + 1) / 10}\t{'ʃa'[n % 2]}\n" for n in range(90))
    (tmp_path / "phones.txt").write_text(phones, encoding="utf-8")
    card = add(page, "known", ten_s)
    card.get_by_text("Turns, labels and notes").click()
    card.get_by_label("Turns file…").set_input_files(ten_s)
    expect(card.get_by_role("alert")).to_contain_text("ten.wav")
    card.get_by_label("Turns file…").set_input_files(tmp_path / "turns.txt")
    expect(card.get_by_role("alert")).to_contain_text(
        "several speakers: 'officer', 'suspect'. Name one with “Speaker”"
    )
    card.get_by_role("combobox").select_option("suspect")
    expect(card.get_by_role("alert")).to_have_count(0)
    assert client.state["exhibits"][0]["used"] == [[4, 9]]

    with page.expect_response(lambda one: "inspection" in one.url and '"ʃ"' in one.text()[:2000]):
        card.get_by_label("Phone labels…").set_input_files(tmp_path / "phones.txt")
    enter(card, "Alphabet", "arpabet")
    expect(card.get_by_role("alert")).to_contain_text("phones.txt has symbols that are not phones in arpabet")
    press(card, "Drop the labels")
    expect(card.get_by_role("alert")).to_have_count(0)


def test_vouching_is_withdrawn_when_the_selection_changes(page, client, files):
    card = add(page, "known", files / "interview.wav")
    enter(card, "Selection", "7-15")
    tick = card.get_by_label("I hear only one person")
    tick.click()
    until(lambda: client.state["exhibits"][0]["one_voice"])
    press(card, "Clear")
    expect(tick).not_to_be_checked()
    assert not client.state["exhibits"][0]["one_voice"]


def test_each_of_many_voices_can_be_selected(page, client, ten_s):
    def four_voices(route):
        turns = [{"start": n, "end": n + 1, "voice": f"voice {4 - n % 4}"} for n in range(10)]
        route.fulfill(json={"speech_s": 10, "snr_db": 30, "cautions": [], "phones": [], "voices": turns})

    page.route("**/inspection?*", four_voices)
    card = add(page, "known", ten_s)
    expect(card.locator(".voices button")).to_have_text([f"Select voice {n}" for n in (1, 2, 3, 4)])
    press(card, "Select voice 3")
    saved(page)
    assert selection(client) == [1, 2, 5, 6, 9, 10]
    page.unroute_all()


def test_a_case_from_dropping_the_files_to_the_downloads(page, files, tmp_path, monkeypatch):
    interview, call = add(page, "known", files / "interview.wav"), add(page, "questioned", files / "call.wav")
    page.evaluate(DROP, ["note-1.m4a", list((files / "note-1.m4a").read_bytes())])
    expect(call.get_by_role("alert")).to_contain_text("Choose the speaker's channel.")
    expect(page.locator("#status")).to_have_text("call.wav needs a channel.")
    expect(page.locator("#compare")).to_be_disabled()
    press(call, "Channel 2")
    press(page, "Compare")
    expect(page.locator("#problem")).to_contain_text("interview.wav: it seems to hold")
    expect(page.locator("#problem")).not_to_contain_text("--")

    press(interview, "Select voice 2")
    drag(call, 1 - 0.001, 0.5)
    drag(call, 0.7, 0.75, shift=True)
    page.get_by_label("These recordings are of one person").click()
    press(page, "Compare")
    expect(page.locator(".answer h2")).to_contain_text("support for the same speaker")
    assert "Measuring interview.wav…" in page.evaluate("steps")
    assert page.locator("#report img").evaluate_all("all => Promise.all(all.map((i) => i.decode()))")
    expect(page.locator("#tables tbody:has(button) td:nth-child(2)")).to_have_text(
        ["call.wav + note-1.m4a", "call.wav", "note-1.m4a"]
    )
    expect(page.locator("#system")).to_contain_text(load_system().name)

    page.reload()
    expect(page.locator("#classes tr").first).to_be_visible()
    names = page.locator("#classes td:first-child").all_inner_texts()
    terms = figures(page.locator("#classes td:last-child"))
    assert {name.lower().removesuffix("s") for name in names[:6]} == set(CLASSES)
    total = names.index("Sum")
    assert sum(terms[:total]) == pytest.approx(terms[total])
    assert f"{terms[-1]:+.2f}" in page.locator(".ratio").inner_text()
    assert ("at least" in page.locator(".ratio").inner_text()) == (terms[-1] < terms[total])
    by_phone, closing = figures(page.locator("#phones small, #phones td:last-child")), terms[6:]
    assert by_phone[-len(closing) :] == closing
    assert sum(by_phone[: -len(closing)]) == pytest.approx(sum(terms[:6]))
    assert page.locator("#phones tr").count() == 1 + len(closing)  # every named phone has a button
    expect(page.locator("#report dt:text-is('Learnt traits') + dd")).to_contain_text("neural network")

    turns = read_turns(download(page, "interview.TextGrid", tmp_path), "selection")
    assert np.ravel(turns) == pytest.approx(CHANGES_S, abs=1.2)
    labels = download(page, "call.TextGrid", tmp_path)
    assert np.ravel(read_turns(labels, "selection")) == pytest.approx([9, 12.6, 13.5, 18], abs=0.1)
    assert len(read_phones(Recording(files / "call.wav", labels=labels), duration_s=18, rate_hz=8000)[0]) > 40
    with zipfile.ZipFile(download(page, "case-summary.docx", tmp_path)) as summary:
        assert b"note-1.m4a" in summary.read("word/document.xml")

    page.get_by_text("Hear the other phones").click()
    page.locator("#unnamed button").last.click()  # the most against
    until(lambda: page.evaluate("heard.length") >= 2)
    for (text, samples), side in zip(page.evaluate("heard"), ("known:", "questioned:"), strict=False):
        _, heard_side, name, _, clock = text.split()
        recording = Recording(files / name, channel=2 if name == "call.wav" else 1)
        assert heard_side == side
        assert is_played_from(samples, recording, parse_seconds(clock))

    report = download(page, "report.html", tmp_path).read_text(encoding="utf-8")
    monkeypatch.chdir(files)
    status, printed = idiovox(*report_command(report))
    assert status == 0
    assert page.locator(".sentence").inner_text() in " ".join(printed.split())

    press(call, "Clear")
    expect(page.locator("#result")).to_be_hidden()


def test_two_speakers_with_awkward_names_on_a_phone(page, ten_s, tmp_path):
    page.set_viewport_size({"width": 375, "height": 600})
    longest, arabic = "x" * 251 + ".wav", "مكالمة 12 ب.wav"
    add(page, "known", ten_s, longest)
    deeper = write(tmp_path / "june.wav", speech("june-fr-1", 10), round(0.8 * RATE_HZ))
    add(page, "questioned", deeper, longest)
    twin = add(page, "questioned", ten_s, arabic)
    expect(page.locator(".card .name").nth(1)).to_have_value(f"{longest} (2)")
    assert page.locator(".name").nth(1).evaluate("name => name.scrollHeight <= name.clientHeight")
    press(page, "Compare")
    expect(page.locator(".answer h2")).to_contain_text("support for different speakers")
    expect(page.locator("#tables .doubts")).to_contain_text("hold the same audio")
    assert figures(page.locator("#phones small").first)[0] < 0
    assert page.evaluate(FITS)
    assert page.locator(".sentence").bounding_box()["width"] > 250
    expect(page.locator("#sides")).to_have_text(f"{longest} against {longest} (2)")
    show = page.locator("#tables button:enabled")
    assert show.evaluate("button => button.getBoundingClientRect().right < innerWidth")
    show.click()
    expect(page.locator("#sides")).to_be_in_viewport()
    assert page.locator("#listen").bounding_box()["y"] < page.locator("#report img").first.bounding_box()["y"]

    ways = page.locator(f"#overview bdi:has-text('{arabic[:6]}')").evaluate_all(
        "all => all.map((name) => getComputedStyle(name).direction)"
    )
    assert len(ways) == 3  # in the table, the caution and the download
    assert set(ways) == {twin.locator(".name").evaluate("name => getComputedStyle(name).direction")}
    names = [name for name in page.locator("#downloads button").all_inner_texts() if name.startswith("x")]
    assert len({download(page, name, tmp_path).read_bytes() for name in names}) == 2


def test_errors_come_into_view(page, ten_s, tmp_path):
    page.set_viewport_size({"width": 375, "height": 500})
    add(page, "known", ten_s)
    for name, size, message in [
        ("<img src=x>.wav", 100, "<img src=x>.wav: "),
        ("empty.wav", 0, "empty.wav: the file is empty."),
        ("huge.wav", 20_000_001, "huge.wav is larger than 20 MB."),
    ]:
        page.evaluate("scrollTo(0, 0)")
        (path := tmp_path / name).write_bytes(b"x" * size)
        choose(page, "questioned", path)
        expect(page.get_by_role("alert")).to_have_text(re.compile(f"^{re.escape(message)}"))
        expect(page.get_by_role("alert")).to_be_in_viewport(ratio=0.99)
    add(page, "questioned", ten_s)
    expect(page.locator("#compare")).to_be_enabled()
    page.locator("#compare").evaluate("button => { button.click(); scrollTo(0, 0); }")
    expect(page.locator("#problem")).to_contain_text("hold the same audio")
    expect(page.locator("#problem")).to_contain_text("ten.wav (2)")
    expect(page.locator("#problem")).to_be_in_viewport(ratio=0.99)


def test_a_case_file_outlives_its_server_and_names_a_changed_exhibit(tab, ten_s, tmp_path):
    (audio := tmp_path / "a.wav").write_bytes(ten_s.read_bytes())
    (path := tmp_path / "case.toml").write_text('# mine\n[[known]]\nname = "K1"\npath = "a.wav"\n')
    card = tab.locator("#known .card")
    with server(tmp_path, path) as (process, address):
        tab.goto(address)
        enter(card, "Selection", "1-5")
        add(tab, "questioned", audio)
        press(tab, "Seal")
        expect(tab.locator("#seal")).to_have_text("Sealed")
        tab.reload()
        expect(card.locator(".facts")).to_contain_text("of speech")
        process.kill()
        enter(card, "Selection", "1-6")
        expect(card.locator(".mishap")).to_contain_text("The server did not answer.")
        expect(card.get_by_label("Selection", exact=True)).to_have_value("0:01-0:05")
    assert "# mine\n[[known]]" in path.read_text()
    case = read_case(path)
    assert case.questioned[0].path == audio
    assert (case.known[0].sha256, case.system_sha256) == (case.questioned[0].sha256, load_system().sha256)
    with server(tmp_path, path) as (_, address):
        tab.goto(address)
        expect(card.get_by_label("Selection", exact=True)).to_have_value("0:01-0:05")
        write(audio, speech("june-fr-1"), RATE_HZ)
        tab.reload()
        expect(tab.locator("#questioned").get_by_role("alert")).to_contain_text("a.wav: it has changed")
        tab.goto("about:blank")
