"""Stand-in for idiovox.system.phones (short recordings only), used until the real module exists."""

import importlib.util
import sys
import types

import numpy as np

if not importlib.util.find_spec("idiovox.system.phones"):
    from idiovox.intervals import Phone
    from idiovox.phones.inventory import phone_class
    from idiovox.phones.labeller import posteriors, runs
    from idiovox.phones.pronunciation import units_of
    from idiovox.phones.speech import hear, listen
    from idiovox.phones.transcript import pronounce
    from idiovox.phones.viterbi import PAUSE, state_frames
    from idiovox.system.file import load_system

    def find_phones(e):
        sound, graph = listen(e.recording), load_system().networks.labeller
        if e.recording.labels is None and e.text and e.language:
            words = pronounce(e.text, e.language)
            scores = np.log(np.vstack([c for _, c in posteriors(sound.spectrogram, graph)]) + 1e-9)
            taken = state_frames(scores, [PAUSE, *(s for w in words for s in w.states)])
            if taken is not None:
                edges, at, found = np.append(0, taken.cumsum()), 1, []
                for w in words:
                    for p in w.phonemes:
                        n = 3 * len(units_of(p))
                        found.append((edges[at], edges[at + n], p))
                        at += n
                    at += 1
                times = sound.file_times(*np.array([f[:2] for f in found]).T)
                return types.SimpleNamespace(
                    phones=tuple(Phone(*t, f[2], phone_class(f[2])) for t, f in zip(times, found)),
                    cautions=(),
                    source="text",
                )
        s = hear(sound, graph)
        return types.SimpleNamespace(
            phones=s.phones,
            cautions=s.cautions,
            source="labeller" if e.recording.labels is None else "labels",
        )

    def speech_spans(r):
        s = hear(listen(r), load_system().networks.labeller)
        a, b = runs(s.spoken)
        k = s.spoken[a]
        return s.sound.file_times(a[k], b[k])

    m = types.ModuleType("idiovox.system.phones")
    m.find_phones = find_phones
    m.speech_spans = speech_spans
    sys.modules[m.__name__] = m
