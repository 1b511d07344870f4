import shutil

import pytest

from idiovox import Entry, Recording, Run, enroll


@pytest.fixture(scope="session")
def enrolled(tmp_path_factory, examples):
    path = tmp_path_factory.mktemp("gallery") / "voices.db"
    files = {"Allison": "allison-en-1.flac", "June": "june-fr-1.flac"}
    enroll(path, [Entry(Recording(examples / file), name) for name, file in files.items()], run=Run(jobs=1))
    return path


@pytest.fixture
def gallery(enrolled, tmp_path):
    """Allison and June, with a recording each, in a file to change."""
    return shutil.copy(enrolled, tmp_path / "voices.db")
