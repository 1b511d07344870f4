"""The files of a Kaldi data folder, which say what the ids of a trial list stand for."""

import math
from dataclasses import replace
from pathlib import Path

from idiovox.errors import InputError
from idiovox.io.locate import Locator
from idiovox.io.text import stream_lines
from idiovox.io.times import parse_seconds
from idiovox.recording import Recording


class KaldiFolder:
    """``wav.scp``, and ``segments``, ``spk2utt`` and ``utt2spk`` where they lie beside it."""

    def __init__(self, locator: Locator) -> None:
        self._locator = locator
        self.files: list[Path] = []
        self._audio = dict(self._pairs("wav.scp"))
        self._segments = dict(self._pairs("segments")) if self else {}
        self._speakers = {speaker: rest.split() for speaker, rest in self._pairs("spk2utt")} if self else {}
        if self and not self._speakers:
            for utterance, speaker in self._pairs("utt2spk"):
                self._speakers.setdefault(speaker, []).append(utterance)

    def __bool__(self) -> bool:
        return bool(self._audio)

    def __contains__(self, name: str) -> bool:
        return name in self._segments or name in self._speakers or name in self._audio

    def recordings(self, name: str) -> tuple[Recording, ...]:
        """An utterance, or else all those of a speaker, or else a whole file."""
        is_utterance = name in (self._segments or self._audio)
        names = [name] if is_utterance else self._speakers.get(name, [name])
        return tuple(map(self._utterance, dict.fromkeys(names)))

    def _utterance(self, name: str) -> Recording:
        if name not in self._segments:
            return self._file(name)
        if len(fields := self._segments[name].split()) not in (3, 4) or fields[3:] not in ([], ["0"], ["1"]):
            raise InputError(f"segments has a wrong line for {name}.", "Give its recording, start and end.")
        span = parse_seconds(fields[1]), math.inf if fields[2] in ("-1", "-1.0") else parse_seconds(fields[2])
        file = self._file(fields[0])
        channel = int(fields[3]) + 1 if fields[3:] else None
        return replace(file, spans=(span,), channel=channel, given_as=f"{file} ({name})")

    def _file(self, name: str) -> Recording:
        if name not in self._audio:
            raise InputError(
                f"{name} is not in the wav.scp beside the list.",
                "Add its audio file there, or its parts to segments or spk2utt.",
            )
        if (typed := self._audio[name]).endswith("|"):
            raise InputError(
                f"wav.scp gives a command for {name}, and commands are never run.",
                "Give the audio file's path.",
            )
        return Recording(self._locator.find(typed), given_as=typed)

    def _pairs(self, name: str) -> list[list[str]]:
        """The id that starts each line of a file, and the rest of the line."""
        path = self._locator.child(self._locator.folder, name)
        if not (path and path.is_file()):
            return []
        self.files.append(path)
        return [pair for line in stream_lines(path) if len(pair := line.strip().split(maxsplit=1)) == 2]
