"""`align` for every recording of a corpus."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from idiovox.errors import InputError
from idiovox.io.labels import write_textgrid
from idiovox.io.outputs import claim, input_files
from idiovox.io.tables.corpus import CorpusLike, as_corpus
from idiovox.names import folded, naming
from idiovox.recording import Entry, StrPath
from idiovox.runs.parallel import Run, map_recordings
from idiovox.verbs.aligning import Alignment, align
from idiovox.verbs.listing import without_shared_folder


@dataclass(frozen=True)
class AlignedFile:
    """What became of one row. With ``kept``, a file was already at ``path`` and was left alone."""

    entry: Entry
    path: Path
    kept: bool = False
    error: str | None = None
    cautions: tuple[str, ...] = ()


def align_corpus(
    corpus: CorpusLike,
    folder: StrPath,
    *,
    language: str | None = None,
    run: Run | None = None,
    force: bool = False,
) -> list[AlignedFile]:
    """Write a TextGrid for each row under ``folder``, in the layout of the audio.

    Args:
        language: For the rows that name none.
        force: Replace the TextGrids that are there, which are otherwise kept. The corpus's own files still are.
    """
    entries, folder = as_corpus(corpus), Path(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. For a corpus, give a folder to write into.")
    paths = [folder / name for name in _names(entries)]
    inputs = {os.path.realpath(file) for file in input_files(entries)} if force else set()

    def is_free(path: Path) -> bool:
        return not os.path.lexists(path) or (force and os.path.realpath(path) not in inputs)

    new = {row: entry for row, entry in enumerate(entries) if is_free(paths[row])}
    for row in new:
        claim(paths[row], force=force)
    wanted = [replace(entry, language=entry.language or language) for entry in new.values()]
    done = [AlignedFile(entry, path, kept=True) for entry, path in zip(entries, paths, strict=True)]
    for row, found in zip(new, map_recordings(_align, wanted, run=run, label="Aligning"), strict=True):
        if isinstance(found, InputError):
            done[row] = replace(done[row], kept=False, error=naming(entries[row].recording, found))
        elif is_free(paths[row]):
            write_textgrid(paths[row], found.tiers, found.duration_s, force=force)
            done[row] = replace(done[row], kept=False, cautions=found.cautions)
    return done


def _align(entry: Entry) -> Alignment:
    return align(entry.recording, text=entry.text, language=entry.language)


def _names(entries: Sequence[Entry]) -> list[Path]:
    """Each audio file's place under the folder that holds them all. Rows that would share one are numbered."""
    sources = (entry.recording.path or Path(entry.recording.name) for entry in entries)
    parts = [Path(os.path.abspath(source)).with_suffix("").parts for source in sources]  # noqa: PTH100 - links stay
    stems = without_shared_folder(["/".join(own[1:]) for own in parts])  # without the drive
    counts = Counter(folded(stem) for stem in stems)
    names = []
    for row, stem in enumerate(stems, 1):
        if counts[folded(stem)] > 1:
            while folded(stem) in counts:
                stem = f"{stem}-{row}"
        names.append(Path(f"{stem}.TextGrid"))
    return names
