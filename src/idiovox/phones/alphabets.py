"""From the symbols in label files to IPA."""

import functools
import re
from collections.abc import Callable

from idiovox.errors import InputError
from idiovox.phones.inventory import is_phone, tidy_ipa


def _pairs(text: str) -> dict[str, str]:
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


_ARPABET = _pairs("""
    aa ɑ  ae æ  ah ʌ  ah0 ə  ao ɔ  aw aʊ  ax ə  axr ɚ  ay aɪ  eh ɛ  er ɝ  er0 ɚ  ey eɪ  ih ɪ  ix ɨ  iy i
    ow oʊ  oy ɔɪ  uh ʊ  uw u  ux ʉ  b b  ch tʃ  d d  dh ð  dx ɾ  el l̩  em m̩  en n̩  f f  g ɡ  hh h  jh dʒ
    k k  l l  m m  n n  ng ŋ  nx ɾ̃  p p  q ʔ  r ɹ  s s  sh ʃ  t t  th θ  v v  w w  wh ʍ  y j  z z  zh ʒ
""")
_TIMIT = _ARPABET | _pairs("ax-h ə̥  eng ŋ̍  hv ɦ  bcl b  dcl d  gcl ɡ  pcl p  tcl t  kcl k")
_BURSTS = {"bcl": "b", "dcl": "d jh", "gcl": "g", "pcl": "p", "tcl": "t ch", "kcl": "k"}
# What follows the backslash in Praat
_TRIGRAPHS = _pairs("""
    ab ɒ  ae æ  as ɑ  at ɐ  ay ɒ  ct ɔ  ef ɛ  ep ɛ  er ɜ  e- ɘ  hs ʊ  ic ɪ  id ɿ  ir ʅ  i- ɨ  kb ɞ  mt ɯ  oe œ
    o- ɵ  o/ ø  Oe ɶ  rh ɤ  sr ɚ  sw ə  u- ʉ  vt ʌ  yc ʏ  a~ ã  o~ õ  a" ä  e" ë  i" ï  o" ö  u" ü
    9e ʕ  9- ʢ  ?g ʔ  ?- ʡ  bc ʙ  be β  bf β  b^ ɓ  cc ɕ  cf χ  ci χ  c, ç  dh ð  d. ɖ  d^ ɗ  ff ɸ  fh ɾ  f. ɽ
    gc ɢ  gf ɣ  gs ɡ  g^ ɠ  G^ ʛ  hc ʜ  hj ɧ  ht ɥ  h- ħ  h^ ɦ  jc ʝ  j- ɟ  j^ ʄ  lc ʟ  lz ɮ  l- ɬ  l. ɭ  l~ ɫ
    mj ɱ  ml ɰ  nc ɴ  ng ŋ  nj ɲ  n. ɳ  rc ʀ  ri ʁ  rl ɺ  rt ɹ  r. ɻ  sh ʃ  s. ʂ  te θ  tf θ  ts ts  tS tʃ
    t. ʈ  vs ʋ  wt ʍ  yt ʎ  zc ʑ  zh ʒ  z. ʐ  O. ʘ  |1 ǀ  |2 ǁ  |- ǂ
    :f ː  .f ˑ  '1 ˈ  '2 ˌ  ap ʼ  hr ˞  _u ‿  ^h ʰ  ^H ʱ  ^j ʲ  ^w ʷ  ^g ˠ  ^9 ˁ  ^? ˀ  ^l ˡ  ^m ᵐ  ^n ⁿ  ^N ᵑ
    ^s ˢ  ^x ˣ  ^f ᶠ  ^y ʸ  ^Y ᶣ  ^M ᵚ  ^G ᶭ  ^| ↑  _| ↓
    li \u0361  ~^ \u0303  ~v \u0330  ~< \u0334  0v \u0325  0^ \u030a  |v \u0329  nv \u032f  Nv \u032a
    N^ \u0306  Dv \u033b  Uv \u033a  Tv \u031e  T^ \u031d  T( \u0318  T) \u0319  +v \u031f  -v \u0320
    :v \u0324  :^ \u0308  3v \u0339  cv \u031c  cn \u031a  '^ \u0301  `^ \u0300  -^ \u0304  ^^ \u0302
    v^ \u030c
""")
_NOISE = re.compile(r"spn|nsn|epi|noise|<\w+>|\+\w+\+|\[\w{4,}\]|\{[A-Z]{2,}\}", re.IGNORECASE)


@functools.lru_cache(maxsize=10_000)  # each file of a corpus is tried in every alphabet
def to_ipa(symbol: str, alphabet: str) -> str | None:
    """The phone in IPA, or None if the alphabet has no such symbol."""
    ipa = _READERS[alphabet_named(alphabet)](symbol)
    return tidy_ipa(ipa) if is_phone(ipa) else None


def alphabet_named(name: str) -> str:
    """The member of `ALPHABETS` that the name means, in any case and with or without a hyphen."""
    for alphabet in ALPHABETS:
        if name.strip().lower().replace("-", "") == alphabet.replace("-", ""):
            return alphabet
    raise InputError(f"There is no alphabet {name!r}.", f"Give {{alphabet}} one of: {', '.join(ALPHABETS)}.")


def is_noise(symbol: str) -> bool:
    """Whether the symbol is one that aligners and corpora give to what is not a speech sound."""
    return _NOISE.fullmatch(symbol) is not None


def is_release(closure: str, symbol: str) -> bool:
    """Whether two TIMIT symbols are the two halves of one occlusive."""
    return symbol.lower() in _BURSTS.get(closure.lower(), "").split()


def _ipa(symbol: str) -> str:
    return re.sub(r"\\(..)", lambda match: _TRIGRAPHS.get(match[1], match[0]), symbol.strip("[]"))


def _sampa(symbol: str) -> str:
    from phonecodes.phonecodes import xsampa2ipa

    if not re.fullmatch(r"[!-~]+", symbol) or re.search(r"(?<!_)[*/-](?!\\)", symbol):
        return ""  # phonecodes lets other characters through, and drops these three
    symbol = re.sub(r"^=(\w)", r"\1=", symbol.lstrip("'"))  # SAMPA puts the syllabic mark first
    symbol = symbol.replace("n_d", "n-_d")  # a dental n, which phonecodes would read as nd
    return re.sub("[_) ]", "", xsampa2ipa(symbol))


def _from_table(table: dict[str, str]) -> Callable[[str], str]:
    return lambda symbol: table.get(symbol.lower()) or table.get(re.sub("[012]$", "", symbol.lower()), "")


# X-SAMPA extends SAMPA, so one reader serves both.
_READERS = {
    "ipa": _ipa,
    "sampa": _sampa,
    "x-sampa": _sampa,
    "arpabet": _from_table(_ARPABET),
    "timit": _from_table(_TIMIT),
}
ALPHABETS = tuple(_READERS)
