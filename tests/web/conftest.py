"""One server and one browser for all of the page's tests. Each test begins with a new case."""

import pytest
from case_files import write_case
from page_driver import CHROMIUM, PATIENCE_MS, Client, chromium, server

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


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    return write_case(tmp_path_factory.mktemp("case"))


@pytest.fixture(scope="session")
def temporary(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="session")
def address(temporary):
    with server(temporary, "--limit-mb", "20") as (_, address):
        yield address


@pytest.fixture
def client(address, temporary):
    with Client(address) as client:
        yield client
        client.change("POST", "case/close").raise_for_status()
    assert not [path for path in temporary.glob("idiovox-*/**/*") if path.is_file()]


@pytest.fixture(scope="module")  # Playwright's event loop must not outlast these tests
def tab():
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(WATCH)
        page.on("dialog", lambda dialog: dialog.accept())
        yield page


@pytest.fixture
def page(tab, address, client):
    faults, own = [], (address.split("#")[0], "data:", "blob:")
    watchers = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda line: "Content Security Policy" in line.text and faults.append(line.text),
        "request": lambda request: request.url.startswith(own) or faults.append(request.url),
    }
    for event, watcher in watchers.items():
        tab.on(event, watcher)
    tab.set_viewport_size({"width": 1300, "height": 1100})
    tab.goto(address)
    yield tab
    tab.goto("about:blank")
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert not faults
