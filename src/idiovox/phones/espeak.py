"""eSpeak NG's text-to-phoneme conversion, through the library that the `align` extra installs."""

import ctypes
import functools
import re
import threading

from idiovox.errors import InputError, import_extra

_UTF8, _NO_AUDIO, _DO_NOT_EXIT = 1, 2, 0x8000
_IPA_WITH_SPACES = 0x02 | ord(" ") << 8
_VOICES = {"en": "en-us", "fr": "fr-fr", "zh": "cmn", "no": "nb", "pt-pt": "pt", "zh-hk": "yue"}
_lock = threading.Lock()  # the library keeps its voice in global state


@functools.cache
def _library() -> ctypes.CDLL:
    loader = import_extra("espeakng_loader", extra="align")
    library = ctypes.CDLL(loader.get_library_path())
    if library.espeak_Initialize(_NO_AUDIO, 0, loader.get_data_path().encode(), _DO_NOT_EXIT) < 0:
        raise InputError("eSpeak NG cannot read its data. Reinstall espeakng-loader under a shorter path.")
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    return library


def _choose_voice(language: str) -> None:
    code = language.strip().lower().replace("_", "-")
    if re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]+)*", code):
        for name in (code, code.split("-")[0]):
            wanted = (ctypes.c_char_p * 8)(None, _VOICES.get(name, name).encode())  # espeak_VOICE.languages
            if _library().espeak_SetVoiceByProperties(wanted) == 0:
                return
    raise InputError(
        f"eSpeak NG has no language {language!r}. Give a code such as en, en-gb, fr, nl, de or es."
    )


def symbols(texts: list[str], language: str) -> list[list[str]]:
    """Each text's phonemes as eSpeak NG writes them in IPA, without stress or changes of language."""
    found = []
    with _lock:
        _choose_voice(language)
        for text in texts:
            # The library reads ahead, and without the padding hands a last letter to the next text.
            rest, clauses = ctypes.c_char_p(buffer := text.replace("\0", " ").encode() + b"   "), []
            while buffer and rest.value:
                clause = _library().espeak_TextToPhonemes(ctypes.byref(rest), _UTF8, _IPA_WITH_SPACES)
                clauses.append((clause or b"").decode(errors="ignore"))
            found.append(re.sub(r"\([a-z-]+\)|[ˈˌ]", "", " ".join(clauses)).split())
    return found
