"""Label files with one label on each line: Audacity, TIMIT, HTK, WaveSurfer, ESPS, CTM and RTTM."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePosixPath
from statistics import median

from idiovox.intervals import Interval
from idiovox.io.labels.tiers import FileTier, FormatError, number

Lines = list[tuple[int, str]]
_NUMBER = r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?"
_TIMED = re.compile(rf"{_NUMBER}\s+{_NUMBER}(\s|$)")
_DECIMAL = r"\d*[.,]\d+(?:[eE][-+]?\d+)?"
_NONE = r"(?i:<NA>|NA)"
# Names may hold spaces, so the fields are found from the times outwards: recording, channel, start, duration, label.
_RTTM = re.compile(
    rf"(?i:SPEAKER)\s+(\S.*?)\s+(\S+)\s+({_NUMBER})\s+({_NUMBER})\s+{_NONE}\s+\S+\s+(\S.*?)"
    rf"(?:\s+(?:{_NONE}|{_DECIMAL})){{0,2}}$"
)
_CTM = re.compile(rf"(\S.*?)\s+(\S+)\s+({_NUMBER})\s+({_DECIMAL})\s+(?!{_DECIMAL}(?:\s|$))(\S+)")
_LONGEST_LINE = 1000  # that those two patterns are tried on
_HTK_UNITS_PER_S = 10_000_000


def parse(text: str, suffix: str, rate_hz: float, audio_name: str) -> list[FileTier]:
    """The file's tiers; none if its lines have no times."""
    lines = [
        (at, line.replace("\xa0", " ").strip(" \t\0").strip()) for at, line in enumerate(text.split("\n"), 1)
    ]
    lines = [(at, line) for at, line in lines if line and not line.startswith((";;", "\\"))]
    texts = [line for _, line in lines]
    if not lines:
        return []
    if suffix == ".rttm" or _RTTM.match(texts[0][:_LONGEST_LINE]):
        return _by_recording(
            [(at, line) for at, line in lines if line.split()[0].upper() == "SPEAKER"], _rttm, audio_name
        )
    if suffix == ".ctm":
        return _by_recording(lines, _ctm, audio_name)
    if texts[0] == "#!MLF!#":
        return _master_label_file(lines[1:], audio_name)
    if "#" in texts[:30] and _TIMED.match("".join(texts[texts.index("#") + 1 :][:1])):
        return [_esps(lines[texts.index("#") + 1 :])]
    if re.match(r"(start|begin|tmin)\S*\s+(end|stop|tmax)", texts[0], re.I):
        lines = lines[1:]
    if 2 * sum(bool(_TIMED.match(line)) for _, line in lines) <= len(lines):
        return []
    if len(lines) == 1 and suffix in (".txt", ".lab") and "\t" not in texts[0] and len(texts[0].split()) > 3:
        return []  # a sentence after two numbers, as in TIMIT's transcripts
    return [_start_end_label(lines, suffix, rate_hz)]


def _each(lines: Lines, read: Callable[[str], tuple]) -> list[tuple]:
    rows = []
    for at, line in lines:
        try:
            rows.append(read(line))
        except FormatError as error:
            raise FormatError(f"on line {at}, {error}") from None
        except IndexError, ValueError:
            raise FormatError(f"line {at} has too few fields") from None
    return rows


def _three_fields(line: str) -> tuple[float, float, str]:
    start, end, *label = line.split(maxsplit=2)
    return number(start), number(end), "".join(label)


def _start_end_label(lines: Lines, suffix: str, rate_hz: float) -> FileTier:
    rows = _each(lines, _three_fields)
    whole = all(re.match(r"\d+\s+\d+(\s|$)", line) for _, line in lines)
    typical = median(end - start for start, end, _ in rows)
    if whole and suffix in (".phn", ".wrd"):
        return FileTier("", _scaled(rows, rate_hz), audio_s=rows[-1][1] / rate_hz)
    if whole and typical >= _HTK_UNITS_PER_S / 200:
        return FileTier(
            "", _scaled([(*row[:2], *(row[2].split() or [""])[:1]) for row in rows], _HTK_UNITS_PER_S)
        )
    if whole and typical > 20 and suffix != ".txt":  # a score or a word may follow an HTK label
        raise FormatError(
            "its times are whole numbers that may be samples or milliseconds; samples go in .phn"
        )
    return FileTier("", _scaled(rows, 1))


def _scaled(rows: list[tuple], units_per_s: float) -> tuple[Interval, ...]:
    return tuple(Interval(start / units_per_s, end / units_per_s, label) for start, end, label in rows)


def _esps(lines: Lines) -> FileTier:
    rows = _each(lines, _three_fields)  # end, colour, label
    starts = [0.0] + [row[0] for row in rows[:-1]]
    pairs = zip(starts, rows, strict=True)
    return FileTier("", tuple(Interval(start, end, label.split(";")[0]) for start, (end, _, label) in pairs))


def _rttm(line: str) -> tuple[str, str, Interval]:
    if found := _RTTM.match(line[:_LONGEST_LINE]):
        return _timed(*found.groups())
    if len(fields := line.split()) > 10 or re.fullmatch(_NUMBER, fields[5]):
        raise FormatError(
            "the fields cannot be told apart; write <NA> <NA> between the duration and the speaker"
        )
    return _timed(fields[1], fields[2], fields[3], fields[4], fields[7])


def _ctm(line: str) -> tuple[str, str, Interval]:
    found = _CTM.match(line[:_LONGEST_LINE])
    recording, channel, start, duration, label = found.groups() if found else line.split()[:5]
    return _timed(recording, channel, start, duration, label)


def _timed(recording: str, channel: str, start: str, duration: str, label: str) -> tuple[str, str, Interval]:
    return recording, channel, Interval(number(start), round(number(start) + number(duration), 9), label)


def _by_recording(lines: Lines, read: Callable[[str], tuple], audio_name: str) -> list[FileTier]:
    """A tier for each channel of the audio's recording."""
    recordings: dict[str, dict[str, list[Interval]]] = defaultdict(lambda: defaultdict(list))
    for recording, channel, interval in _each(lines, read):
        recordings[recording][channel].append(interval)
    if not recordings:
        return []
    channels = recordings[_own_recording(list(recordings), audio_name)]
    return [
        FileTier(f"channel {name}" * (len(channels) > 1), tuple(items)) for name, items in channels.items()
    ]


def _master_label_file(lines: Lines, audio_name: str) -> list[FileTier]:
    recordings: dict[str, Lines] = {}
    current: Lines = []
    for at, line in lines:
        if line.startswith('"'):
            current = recordings.setdefault(line.strip('"'), [])
        elif line != ".":
            current.append((at, line))
    own = recordings[_own_recording(list(recordings), audio_name)] if recordings else []
    return [_start_end_label(own, ".lab", _HTK_UNITS_PER_S)] if own else []


def _own_recording(names: list[str], audio_name: str) -> str:
    own = [name for name in names if name == audio_name] or [
        name for name in names if audio_name in (PurePosixPath(name).stem, name.replace("_", " "))
    ]
    if len(own or names) > 1:
        raise FormatError(
            f"it covers several recordings ({', '.join(names[:10])}), and exactly one of them must have "
            f"the audio's name, {audio_name!r}"
        )
    return (own or names)[0]
