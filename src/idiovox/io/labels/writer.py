"""Writing Praat TextGrids."""

from collections.abc import Iterator, Sequence

from idiovox.intervals import Tier
from idiovox.io.atomic import replacing
from idiovox.io.outputs import claim
from idiovox.recording import StrPath


def write_textgrid(path: StrPath, tiers: Sequence[Tier], duration_s: float, *, force: bool = False) -> None:
    """Write the tiers as a long-form TextGrid in UTF-8. People correct these, so replacing one needs ``force``."""
    claim(path, force=force)
    with replacing(path) as temporary:
        temporary.write_text(textgrid_text(tiers, duration_s), encoding="utf-8", newline="\n")


def textgrid_text(tiers: Sequence[Tier], duration_s: float) -> str:
    """A long-form TextGrid from 0 to ``duration_s``. Gaps become empty intervals, as Praat needs."""
    total = round(float(duration_s), 9)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {total}"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for position, tier in enumerate(tiers, 1):
        intervals = list(_tiled(tier, total))
        lines.append(f"    item [{position}]:")
        fields = ['class = "IntervalTier"', f"name = {_quoted(tier.name)}", "xmin = 0", f"xmax = {total}"]
        fields.append(f"intervals: size = {len(intervals)}")
        for index, (start, end, label) in enumerate(intervals, 1):
            fields += [f"intervals [{index}]:", f"    xmin = {start}", f"    xmax = {end}"]
            fields.append(f"    text = {_quoted(label)}")
        lines += ["        " + field for field in fields]
    return "\n".join(lines) + "\n"


def _tiled(tier: Tier, total: float) -> Iterator[tuple[float, float, str]]:
    """Intervals that cover the whole time once. Rounding joins boundaries that differ by float error."""
    reached = 0.0
    for item in sorted(tier.intervals, key=lambda item: item.start):
        start, end = max(round(float(item.start), 9), reached), min(round(float(item.end), 9), total)
        if end > start:
            if start > reached:
                yield reached, start, ""
            yield start, end, item.label
            reached = end
    if reached < total:
        yield reached, total, ""


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
