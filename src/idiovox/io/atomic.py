"""Writing a file so that it is either complete or left as it was."""

import errno
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from idiovox.errors import InputError, ResourceError
from idiovox.recording import StrPath

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_unfinished: set[Path] = set()


@contextmanager
def replacing(path: StrPath, *, private: bool = False, durable: bool = True) -> Iterator[Path]:
    """Yield an empty temporary file that takes the place of ``path`` if the block succeeds.

    It has the same folder and suffix as ``path``, and missing folders are made. A device or a pipe is
    written in place. Whether ``path`` may be replaced is for `outputs.claim` to say, beforehand.

    Args:
        private: Only the owner may read the file. For whatever holds or describes a voice.
        durable: Wait for the disk, so that a power cut leaves the old file or the new one.
    """
    path = Path(path)
    temporary = None
    caught = _catch_stop_signals()
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file to write.")
        if path.exists() and not path.is_file():
            yield path
            return
        target = path.resolve()  # writes through a symbolic link, as a plain open would
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f".{os.urandom(6).hex()}.part{path.suffix}")
        _unfinished.add(temporary)
        temporary.touch(0o600 if private else 0o666, exist_ok=False)
        if target.exists() and not private:  # a private file stays private
            temporary.chmod(target.stat().st_mode & 0o777 | 0o200)
        yield temporary
        if durable:
            with temporary.open("r+b") as file:
                os.fsync(file.fileno())
        temporary.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        if temporary and error.filename and Path(os.fsdecode(error.filename)) not in (temporary, target):
            raise  # the block failed on another file
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise ResourceError(f"{path} cannot be written: the disk is full. Free some space.") from error
        raise InputError(
            f"{path} cannot be written: {error.strerror or error}. "
            "Close it if another program has it open, or choose another place."
        ) from error
    finally:
        if temporary:
            with suppress(OSError):
                temporary.unlink()
            _unfinished.discard(temporary)
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


def _catch_stop_signals() -> list[signal.Signals]:
    """Take over the signals that would end the process without running any ``finally``."""
    if threading.current_thread() is not threading.main_thread():
        return []
    caught = [number for number in _STOP_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in caught:
        signal.signal(number, _tidy_and_end)
    return caught


def _tidy_and_end(number: int, frame: object) -> None:
    for temporary in list(_unfinished):
        with suppress(OSError):
            temporary.unlink()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
