"""``idiovox compare``"""

from pathlib import Path
from typing import Annotated

import typer

from idiovox.cli import _options as shared

More = Annotated[
    list[Path] | None, typer.Option(metavar="AUDIO", help="One more whole recording. Repeatable.")
]


def command(
    known: Annotated[Path, typer.Argument(help="The known speaker's recording.")],
    questioned: Annotated[Path, typer.Argument(help="The questioned recording.")],
    known_also: More = None,
    questioned_also: More = None,
    system: shared.SystemFile = None,
    as_json: shared.AsJson = False,
    known_channel: shared.Channel = None,
    known_span: shared.Spans = None,
    known_turns: shared.Turns = None,
    known_speaker: shared.Speaker = None,
    known_labels: shared.Labels = None,
    known_tier: shared.TierName = None,
    known_alphabet: shared.Alphabet = None,
    questioned_channel: shared.Channel = None,
    questioned_span: shared.Spans = None,
    questioned_turns: shared.Turns = None,
    questioned_speaker: shared.Speaker = None,
    questioned_labels: shared.Labels = None,
    questioned_tier: shared.TierName = None,
    questioned_alphabet: shared.Alphabet = None,
    one_voice: shared.OneVoice = False,
) -> None:
    """Compare two recordings: a likelihood ratio, explained phone by phone."""
    from idiovox.recording import Recording
    from idiovox.report.comparison_tables import comparison_heading, comparison_tables
    from idiovox.report.table import print_tables
    from idiovox.system.comparing import compare

    first = Recording(
        known,
        channel=known_channel,
        spans=shared.parse_spans(known_span),
        turns=known_turns,
        speaker=known_speaker,
        labels=known_labels,
        tier=known_tier,
        alphabet=known_alphabet,
        one_voice=one_voice,
    )
    second = Recording(
        questioned,
        channel=questioned_channel,
        spans=shared.parse_spans(questioned_span),
        turns=questioned_turns,
        speaker=questioned_speaker,
        labels=questioned_labels,
        tier=questioned_tier,
        alphabet=questioned_alphabet,
        one_voice=one_voice,
    )
    sides = (
        [main, *(Recording(path, one_voice=one_voice) for path in more or ())]
        for main, more in ((first, known_also), (second, questioned_also))
    )
    comparison = compare(*sides, system=system)
    if as_json:
        shared.print_json(comparison.to_dict())
    else:
        print_tables(comparison_heading(comparison), comparison_tables(comparison), comparison.cautions)
