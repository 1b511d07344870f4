"""Enrolls 3 s pieces of the examples one by one, and prints each name once `enroll` has returned.

Arguments: the gallery, the pieces' numbers, and optionally the most bytes that a file may reach and what
passing that does ("fail", as on a full disk, or "die" in the middle of the write).
"""

import signal
import sys
from pathlib import Path

from idiovox import Recording, ResourceError, enroll, inspect

FILES = sorted((Path(__file__).parents[1] / "examples").glob("*-[12].flac"))
PIECES = [Recording(file, spans=((at, at + 3),), one_voice=True) for file in FILES for at in range(0, 18, 3)]

if __name__ == "__main__":
    gallery, numbers, *limit = sys.argv[1:]
    inspect(PIECES[0])  # what libraries write as they load is not limited
    if limit:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit[0]),) * 2)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if limit[1] == "die" else signal.SIG_IGN)
    try:
        for number in numbers.split(","):
            enroll(gallery, PIECES[int(number)], speaker=number)
            print(number, flush=True)
    except ResourceError as error:
        sys.exit(str(error))
