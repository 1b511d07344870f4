"""Users' text files: UTF-8, UTF-16 or Windows-1252, with any line ends."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from idiovox.errors import InputError
from idiovox.recording import StrPath

MAX_BYTES = 200_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_BYTES = 1 << 20
_MAX_LINE = 10_000_000  # characters; a manifest's row may hold a long transcript
# Any bytes pass for Windows-1252. These are what other code pages look like in it, and Western text does not.
_OTHER_CODE_PAGE = re.compile(
    r"[À-ÿ]{3}|\b[²À-ÿ]{2}\b(?<![Çç]à)"  # Cyrillic, Greek, Hebrew, Arabic
    r"|[ˆƒ]|[^\x00-\x7f][†‡‰‚]|[À-ÿ][¡-ª¬-³µ¶¸-º¼-¿]|[¡-¾]{3}|[€°][\xad¶]|—[À-Þ]\b"  # East Asian
    r"|[a-zA-Z][ðþýÐÞÝ]|[ðþýÐÞÝ][a-zA-Z]|ø[áéíì]|iæ\b|õ\b|\bÈ[a-z]"  # Turkish, Central European
    r"|[a-z]{2}[³¹¥¾]|[³¹£¯¥ªº¼][a-zà-ÿ]{2}"
    r"|[a-z][ŽŠ‚‡‰‘]|[a-zA-Z][Ÿ”¡][a-z]"  # old Macs and DOS
)


def read_text(path: StrPath) -> str:
    """The whole file, with ``\\n`` line ends."""
    return decode(read_bytes(path), path)


def read_bytes(path: StrPath) -> bytes:
    with reading(path), Path(path).open("rb") as file:
        if file.seek(0, io.SEEK_END) > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
        file.seek(0)
        return file.read()


def decode(data: bytes, path: StrPath) -> str:
    text = data.decode(_encoding(data, path))
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def stream_lines(path: Path) -> Iterator[str]:
    """The lines of a file of any size."""
    with reading(path):
        with path.open("rb") as file:
            while (sample := file.read(_SAMPLE_BYTES)) and sample.isascii() and b"\0" not in sample:
                pass  # ASCII says nothing of the encoding
            while not sample[-2:].isascii() and (more := file.read(2)):  # end between two characters
                sample += more
        with path.open(encoding=_encoding(sample, path)) as text:
            line = text.readline(_MAX_LINE).removeprefix("\ufeff")
            while len(line) < _MAX_LINE - 1:
                yield line
                if not (line := text.readline(_MAX_LINE)):
                    return
    raise InputError(f"{path} has a line of {_MAX_LINE:,} characters or more. Give a table with rows.")


@contextmanager
def reading(path: StrPath) -> Iterator[None]:
    """Turn a failure to read the file into a message."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}. Give a readable file.") from None
    except UnicodeDecodeError:
        raise _not_text(path) from None


def _encoding(data: bytes, path: StrPath) -> str:
    # A chunk of one byte turns off the guess by plausibility, which takes IPA and rare letters for noise.
    match = from_bytes(data, steps=1, chunk_size=1, threshold=99, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise _not_text(path)
    if match.encoding == "cp1252" and _OTHER_CODE_PAGE.search(str(match)):
        raise InputError(
            f"{path} is in a code page that it does not name, so its letters cannot be known.",
            "Save it as UTF-8; a spreadsheet calls that 'CSV UTF-8'.",
        )
    return match.encoding


def _not_text(path: StrPath) -> InputError:
    return InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
