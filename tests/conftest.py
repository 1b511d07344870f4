import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import idiovox
from idiovox.cli import main

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def one_blas_thread():
    """Tests run side by side, and BLAS threads that wait for each other on a busy machine crawl."""
    import scipy.linalg  # noqa: F401 (it brings a BLAS of its own)

    with threadpool_limits(1):
        yield


os.environ.pop("IDIOVOX_SYSTEM", None)
ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared():
    """The folder of evaluation data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the evaluation data in ../shared")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def voices(examples):
    """The example recordings' samples at 16 kHz, by name."""
    return {path.stem: idiovox.read_samples(path, 16000) for path in examples.glob("*.flac")}


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command line in this process, and gives (exit status, standard output, standard error)."""

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["idiovox", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return (stop.value.code, *capsys.readouterr())

    return run
