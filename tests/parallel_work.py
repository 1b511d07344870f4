"""Work for other processes, which must be able to import it."""

import os
import time

from idiovox.errors import InputError
from idiovox.intervals import Interval
from idiovox.io.audio.reader import AudioFacts, AudioReader


class Constant:
    times_sent = 0

    def __init__(self, value):
        self.value = value

    def __reduce__(self):
        Constant.times_sent += 1
        return Constant, (self.value,)


def scaled(constant, number):
    if number < 0:
        raise InputError(f"{number} is negative")
    return constant.value * number


def noted(log, number) -> dict[str, Interval]:
    with log.open("a") as file:
        print(number, file=file)
    return {"a": Interval(0.0, scaled(Constant(1.0), number), "é")}


def slow_pid(seconds):
    time.sleep(seconds)
    return os.getpid()


def die_elsewhere(pid):
    if os.getpid() != pid:
        os._exit(1)


def facts(recording, pause_s=0) -> AudioFacts:
    time.sleep(pause_s)
    reader = AudioReader(recording)
    list(reader.blocks(16000))
    return reader.facts
