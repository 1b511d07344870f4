"""Embeddings as files: NumPy's npz, or Kaldi's ark and scp. They describe voices, so only their owner reads them."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from idiovox.errors import InputError, import_extra
from idiovox.io.atomic import replacing
from idiovox.io.outputs import claim, own_archive
from idiovox.recording import StrPath
from idiovox.verbs.embedding import Embeddings
from idiovox.verbs.listing import entry_path


def embeddings_heading(embeddings: Embeddings) -> str:
    count, width = embeddings.vectors.shape
    refused = f", and {len(embeddings.refusals):,} recordings were refused" * bool(embeddings.refusals)
    return f"The system {embeddings.system.name} gave {count:,} vectors of {width} numbers{refused}."


def claim_embeddings(
    path: StrPath, *, kaldi: bool, inputs: Iterable[object] = (), force: bool = False
) -> None:
    path, inputs = Path(path), list(inputs)
    if path.suffix.lower() != ".npz":
        raise InputError(
            f"{path} is no .npz file.", "End the name in .npz. For an ark and an scp beside it, add {kaldi}."
        )
    ours = own_archive("vectors.npy", "system_sha256.npy")
    claim(path, inputs=inputs, force=force, own=ours)
    if kaldi:
        import_extra("kaldi_native_io", extra="kaldi")

        def unchanged(file: Path) -> bool:
            return path.is_file() and ours(path) and file.stat().st_mtime_ns <= path.stat().st_mtime_ns

        for suffix in (".ark", ".scp"):
            claim(path.with_suffix(suffix), inputs=inputs, force=force, own=unchanged)


def write_embeddings(
    embeddings: Embeddings, path: StrPath, *, kaldi: bool = False, force: bool = False
) -> None:
    """Write an ``.npz`` file that loads without pickle and, with ``kaldi``, an ark and an scp of the same name."""
    claim_embeddings(path, kaldi=kaldi, inputs=embeddings.entries, force=force)
    if kaldi:
        _write_kaldi(embeddings, Path(path).with_suffix(".ark"))
    entries = embeddings.entries
    texts = {
        "paths": embeddings.paths,
        "speakers": embeddings.speakers,
        "sessions": [entries[row].session or "" for row in embeddings.rows],
        "refused_paths": [entry_path(entries[row]) for row in embeddings.refusals],
        "refusals": list(embeddings.refusals.values()),
        "system": embeddings.system.name,
        "system_sha256": embeddings.system.sha256,
    }
    arrays: dict = {name: np.array(text, str) for name, text in texts.items()}
    with replacing(path, private=True) as temporary, temporary.open("wb") as file:
        np.savez(file, vectors=embeddings.vectors, rows=embeddings.rows, **arrays)


def kaldi_keys(embeddings: Embeddings) -> list[str]:
    """The paths, with ``_`` for a space. Rows that would share a key get ``#`` and their place, from 1."""
    keys = [
        "".join(c if c.isprintable() else "_" for c in re.sub(r"[\s#]", "_", path))
        for path in embeddings.paths
    ]
    counts = Counter(keys)
    return [
        key if counts[key] == 1 else f"{key}#{row + 1}"
        for key, row in zip(keys, embeddings.rows, strict=True)
    ]


def _write_kaldi(embeddings: Embeddings, ark: Path) -> None:
    kaldi, keys = import_extra("kaldi_native_io", extra="kaldi"), kaldi_keys(embeddings)
    with replacing(ark, private=True) as temporary, kaldi.FloatVectorWriter(f"ark:{temporary}") as writer:
        for key, vector in zip(keys, embeddings.vectors, strict=True):
            writer.write(key, vector)
    # Each record is its key, a space and a vector, and all the vectors are of one size.
    key_sizes = np.array([len(key.encode()) + 1 for key in keys])
    offsets = key_sizes.cumsum() + np.arange(len(keys)) * (
        (ark.stat().st_size - key_sizes.sum()) // len(keys)
    )
    with replacing(ark.with_suffix(".scp")) as temporary:
        lines = (f"{key} {ark}:{offset}\n" for key, offset in zip(keys, offsets, strict=True))
        temporary.write_text("".join(lines), encoding="utf-8", newline="\n")
