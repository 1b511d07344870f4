"""Writing a file so that it is either complete or left as it was."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from idiovox.errors import InputError, ResourceError
from idiovox.recording import StrPath


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield an empty temporary file that takes the place of ``path`` if the block succeeds.

    It has the same folder and suffix as ``path``. Missing folders are made on entry, so entering
    before long work finds an unwritable destination early. A device or a pipe is written in place.
    """
    path = Path(path)
    temporary = None
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file to write.")
        if path.exists() and not path.is_file():
            yield path
            return
        target = path.resolve()  # writes through a symbolic link, as a plain open would
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f".{os.urandom(6).hex()}.part{path.suffix}")
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)  # a private file stays private
        yield temporary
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
