import json
import signal
import time
from pathlib import Path

import httpx
import numpy as np
import pytest
from audio_files import RATE_HZ, write
from case_files import CHANGES_S, write_case
from page_driver import CHROMIUM, PATIENCE_MS, add, chromium, expect, press, server
from report_reading import idiovox, report_command

from idiovox import Recording, read_phones, read_samples, read_turns

# Notes what is sent to the loudspeakers, and each text that the progress line shows.
WATCH = """
window.heard = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function () {
  heard.push([document.querySelector("#playing").textContent, [...this.buffer.getChannelData(0).slice(0, 2000)]]);
  start.call(this);
};
window.steps = [];
addEventListener("DOMContentLoaded", () => location.host && new MutationObserver((changes) => {
  steps.push(...changes.flatMap((change) => [...change.addedNodes].map((node) => node.data)));
}).observe(document.querySelector("#status"), { childList: true }));
"""
DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
  document.querySelector("#questioned").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return write_case(tmp_path_factory.mktemp("case"))


@pytest.fixture(scope="module")
def temporary(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def address(temporary):
    with server(temporary, "--limit-mb", "2") as (_, address):
        yield address


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, address, temporary):
    page, faults = browser.new_page(viewport={"width": 1300, "height": 1100}), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda r: r.url.startswith((address, "data:", "blob:")) or faults.append(r.url))
    page.add_init_script(WATCH)
    page.goto(address)
    yield page
    page.goto("about:blank")
    until(lambda: not uploads(temporary))
    page.close()
    assert not faults


def uploads(temporary):
    return list(temporary.glob("idiovox-*/*"))


def until(condition):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def drag(page, card, start, end):
    """Between two shares of the waveform's width."""
    card.locator("canvas").hover(timeout=PATIENCE_MS)
    box = card.locator("canvas").bounding_box()
    for share, button in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + 50)
        button()


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    started.value.save_as(folder / name)
    return folder / name


def test_a_case_from_dropping_the_files_to_the_downloads(page, case, monkeypatch):
    interview, call = add(page, "known", case / "interview.wav"), add(page, "questioned", case / "call.wav")
    page.evaluate(DROP, ["note-1.m4a", list((case / "note-1.m4a").read_bytes())])
    expect(call.get_by_role("alert")).to_contain_text("never mixed. Choose the speaker's channel.")
    expect(page.locator("#status")).to_have_text("call.wav needs a channel.")
    expect(page.locator("#compare")).to_be_disabled()
    press(call, "Channel 2")
    press(page, "Compare")
    expect(page.locator("#problem")).to_contain_text("interview.wav: it seems to hold more than one voice")
    expect(page.locator("#problem")).not_to_contain_text("--")

    press(interview, "Select voice 2")
    drag(page, call, 1 - 0.001, 0.5)
    page.keyboard.down("Shift")
    drag(page, call, 0.7, 0.75)
    page.keyboard.up("Shift")
    press(page, "Compare")
    expect(page.locator(".answer h2")).to_contain_text("support for the same speaker")
    assert {"Measuring note-1.m4a…", "Drawing the report…"} <= set(page.evaluate("steps"))
    assert (
        page.locator("#report img").evaluate_all("all => Promise.all(all.map((i) => i.decode()))")
        == [None] * 7
    )

    turns = read_turns(download(page, "interview.TextGrid", case), "selection")
    assert np.ravel(turns) == pytest.approx(CHANGES_S, abs=1.2)
    labels = download(page, "call.TextGrid", case)
    assert np.ravel(read_turns(labels, "selection")) == pytest.approx([9, 12.6, 13.5, 18], abs=0.1)
    assert len(read_phones(Recording(case / "call.wav", labels=labels), duration_s=18, rate_hz=8000)[0]) > 40

    page.locator("#phones button").first.click()
    until(lambda: page.evaluate("heard.length") >= 2)
    for (text, samples), side in zip(page.evaluate("heard"), ("known:", "questioned:"), strict=False):
        _, heard_side, name, _, clock = text.split()
        original = read_samples(Recording(case / name, channel=2 if name == "call.wav" else 1), RATE_HZ)
        token = original[round(float(clock[2:]) * RATE_HZ) :][: len(samples)]
        assert heard_side == side
        assert np.corrcoef(samples, token)[0, 1] > 0.9

    report = download(page, "report.html", case).read_text(encoding="utf-8")
    monkeypatch.chdir(case)
    assert idiovox(*report_command(report), "--report", "again.html")[0] == 0
    assert Path("again.html").read_text(encoding="utf-8") == report

    press(call, "Clear")
    expect(page.locator("#result")).to_be_hidden()


def test_files_that_cannot_be_used_say_why_and_are_deleted(page, temporary):
    for name, size, message in [
        ("<img src=x>.wav", 100, "<img src=x>.wav: "),
        ("empty.wav", 0, "empty.wav: the file is empty."),
        ("huge.wav", 2_000_001, "huge.wav is larger than 2 MB."),
    ]:
        card = add(page, "known", {"name": name, "mimeType": "audio/wav", "buffer": b"x" * size})
        expect(card.get_by_role("alert")).to_contain_text(message)
        assert card.get_by_role("alert").inner_text().startswith(message)
        expect(page.locator("#status")).to_have_text(f"{name} cannot be used: remove it.")
        press(card, "Remove")
    until(lambda: not uploads(temporary))


def test_comparisons_that_cannot_be_made_say_why(page, case, tmp_path):
    note = add(page, "known", case / "note-1.m4a")
    silence = add(page, "questioned", write(tmp_path / "silence.wav", np.zeros(RATE_HZ), RATE_HZ))
    press(page, "Compare")
    expect(page.locator("#problem")).to_contain_text("silence.wav: it is silent.")
    press(silence, "Remove")
    expect(page.locator("#status")).to_have_text("Add a recording of the questioned speaker.")
    add(page, "questioned", case / "note-1.m4a")
    press(page, "Compare")
    expect(page.locator("#problem")).to_contain_text("note-1.m4a and note-1.m4a hold the same audio")

    field = note.get_by_label("Selection")
    field.fill("3-1")
    field.press("Enter")
    expect(note.get_by_role("alert")).to_contain_text("“3-1” is not a stretch of time")
    expect(page.locator("#compare")).to_be_disabled()
    field.fill("1:02 – 1:04,5, 60-63")
    field.press("Enter")
    expect(field).to_have_value("1:00-1:04.5")
    press(page, "Compare")
    expect(page.locator("#problem")).to_contain_text("holds none of the audio")


def test_the_user_may_vouch_for_one_voice(page, case):
    add(page, "known", case / "interview.wav").get_by_label("I hear only one person").check(
        timeout=PATIENCE_MS
    )
    add(page, "questioned", case / "note-1.m4a")
    press(page, "Compare")
    expect(page.locator("#report")).to_contain_text("The user vouched that one person speaks.")


@pytest.mark.parametrize(
    ("request_parts", "status"),
    [
        ({"headers": {"Host": "other.test"}}, 403),
        ({"headers": {"Host": "localhost.other.test"}}, 403),
        ({"headers": {"Origin": "http://other.test"}}, 403),
        ({"headers": {"Origin": "null"}}, 403),
        ({"content": b"x" * 2_000_001}, 413),
        ({"content": [b"x"]}, 411),
        *(({"params": {"name": name}}, 400) for name in ("../a.wav", "..", "", "a" * 300)),
    ],
)
def test_a_refused_upload_leaves_nothing(address, temporary, request_parts, status):
    parts = {"params": {"name": "a.wav"}, "content": b"x"} | request_parts
    response = httpx.put(f"{address}recordings", **parts, trust_env=False)
    assert response.status_code == status
    assert str(temporary) not in json.loads(response.text)["error"]
    assert not uploads(temporary)


def test_a_port_in_use_is_explained(address):
    status, printed = idiovox("serve", "--no-browser", "--port", httpx.URL(address).port)
    assert status == 2
    assert "cannot be used" in printed


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGHUP"])
def test_a_stopped_server_deletes_its_uploads_and_the_page_says_so(browser, case, tmp_path, ending):
    with server(tmp_path) as (process, address), browser.new_page() as page:
        assert address.startswith("http://127.0.0.1:")
        page.goto(address)
        expect(add(page, "known", case / "note-1.m4a").locator("canvas")).to_be_visible()
        assert uploads(tmp_path)
        process.send_signal(getattr(signal, ending))
        assert process.wait(PATIENCE_MS / 1000) == 0
        assert not list(tmp_path.glob("idiovox-*"))
        expect(add(page, "known", case / "note-2.opus")).to_contain_text("The server did not answer.")
