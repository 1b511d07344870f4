"""The rule that no audio counts twice: not on both sides, and not twice on one."""

from collections.abc import Sequence

from idiovox.dsp.landmarks import share_audio
from idiovox.engine.model import AudioPrint
from idiovox.errors import SharedAudioError


def first_shared(a: Sequence[AudioPrint], b: Sequence[AudioPrint]) -> tuple[AudioPrint, AudioPrint] | None:
    """The first two recordings, one of each lot, that hold the same audio."""
    pairs = ((one, other) for one in a for other in b)
    return next(
        (pair for pair in pairs if pair[0] is pair[1] or share_audio(*(x.landmarks for x in pair))), None
    )


def shared_between_sides(a: Sequence[AudioPrint], b: Sequence[AudioPrint]) -> SharedAudioError | None:
    if not (pair := first_shared(a, b)):
        return None
    return SharedAudioError(
        f"{pair[0].name} and {pair[1].name} hold the same audio, so their likeness says nothing about the speakers.",
        "Give two different recordings, or select parts that do not overlap.",
    )


def refuse_repeats(prints: Sequence[AudioPrint], *, checked: int = 1) -> None:
    """Among one speaker's recordings, of which the first ``checked`` are known to differ."""
    for later in range(checked, len(prints)):
        if pair := first_shared(prints[:later], [prints[later]]):
            raise SharedAudioError(
                f"{pair[0].name} and {pair[1].name} hold the same audio, which would count twice.",
                "Leave one out, or select only its new part.",
            )
