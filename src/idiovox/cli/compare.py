"""``idiovox compare``"""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

import idiovox
from idiovox.cli import _options as shared
from idiovox.errors import InputError


def _per_recording(metavar: str, text: str) -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Which speech")


More = Annotated[
    list[Path] | None, typer.Option(metavar="AUDIO", help="One more recording of that speaker. Repeatable.")
]
Channel = Annotated[list[str] | None, _per_recording("N", "The channel, from 1.")]
Spans = Annotated[list[str] | None, _per_recording("START-END", "A stretch, as in 1:05-2:30. Repeatable.")]
Turns = Annotated[
    list[str] | None, _per_recording("FILE", "Turns: TextGrid, ELAN, Audacity, RTTM, SRT, VTT, Whisper.")
]
Speaker = Annotated[list[str] | None, _per_recording("NAME", "Whose turns to use.")]
Labels = Annotated[list[str] | None, _per_recording("FILE", "Phone labels, in place of the labeller's.")]
TierName = Annotated[list[str] | None, _per_recording("NAME", "The labels' phone tier.")]
Alphabet = Annotated[list[str] | None, _per_recording("NAME", "The labels' alphabet.")]

_OPTIONS = ("channel", "span", "turns", "speaker", "labels", "tier", "alphabet")


def command(
    context: typer.Context,
    known: Annotated[Path, typer.Argument(help="The known speaker's recording.")],
    questioned: Annotated[Path, typer.Argument(help="The questioned recording.")],
    known_also: More = None,
    questioned_also: More = None,
    system: shared.SystemFile = None,
    report: shared.Report = None,
    with_audio: Annotated[
        bool, typer.Option("--with-audio", help="Put tokens of the named phones in the report, to listen to.")
    ] = False,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    known_channel: Channel = None,
    known_span: Spans = None,
    known_turns: Turns = None,
    known_speaker: Speaker = None,
    known_labels: Labels = None,
    known_tier: TierName = None,
    known_alphabet: Alphabet = None,
    questioned_channel: Channel = None,
    questioned_span: Spans = None,
    questioned_turns: Turns = None,
    questioned_speaker: Speaker = None,
    questioned_labels: Labels = None,
    questioned_tier: TierName = None,
    questioned_alphabet: Alphabet = None,
    one_voice: shared.OneVoice = False,
    one_person: Annotated[
        bool, typer.Option("--one-person", help="Vouch that each side's recordings are of one person.")
    ] = False,
) -> None:
    """Compare two recordings: a likelihood ratio, explained phone by phone.

    "Which speech" applies to a side's first recording. For its second, start the value with 2=, as in
    --questioned-channel 2=1.
    """
    from idiovox.report.comparison_tables import comparison_heading, comparison_tables

    sides = [
        _recordings(side, [first, *(more or ())], context.params)
        for side, first, more in (("known", known, known_also), ("questioned", questioned, questioned_also))
    ]
    if report:
        from idiovox.io.outputs import claim, own_report
        from idiovox.report.html import COMPARISON_TITLE, write_report

        claim(report, inputs=[system, sides], force=force, own=own_report(COMPARISON_TITLE))
    elif with_audio:
        raise InputError("--with-audio puts audio in a report.", "Give {report} too.")
    try:
        comparison = idiovox.compare(*sides, system=system, one_person=one_person)
    except InputError as error:
        raise InputError(_for_its_side(error)) from error
    if report:
        write_report(comparison, report, audio=with_audio, force=force)
    shared.show(comparison, comparison_heading, comparison_tables, as_json=as_json)


def _for_its_side(error: InputError) -> str:
    """The message, with the options of the recording that it is about."""
    side, number = error.place or (None, 1)
    text = error.worded(lambda name: f"--{side}-{name}" if side and name in _OPTIONS else f"--{name}")
    is_later = number > 1 and text != str(error)
    return text + f" For this recording, start each value with {number}=." * is_later


def _recordings(side: str, paths: list[Path], given: dict[str, Any]) -> list[idiovox.Recording]:
    """A side's recordings, each with the selection that the command's parameters give it."""
    selections: list[dict[str, Any]] = [{"spans": ()} for _ in paths]
    for option in _OPTIONS:
        for text in given[f"{side}_{option}"] or ():
            typed, numbered = f"--{side}-{option} {text}", re.fullmatch(r"(\d{1,9})=(.*)", text, re.S)
            number, value = (int(numbered[1]), numbered[2]) if numbered else (1, text)
            if not 1 <= number <= len(paths):
                raise InputError(f"{typed}: that side has no recording {number}. Add it with --{side}-also.")
            selection = selections[number - 1]
            if option == "span":
                selection["spans"] += shared.parse_spans([value])
            elif option in selection:
                raise InputError(
                    f"{typed}: {paths[number - 1]} already has that option. "
                    "For the side's second recording, start the value with 2=."
                )
            elif option == "channel" and not re.fullmatch(r"0*[1-9]\d{0,8}", value.strip()):
                raise InputError(f"{typed}: that is not a channel. Give its number, counted from 1.")
            else:
                selection[option] = int(value) if option == "channel" else value
    for path, selection in zip(paths, selections, strict=True):
        if "speaker" in selection and "turns" not in selection:
            raise InputError(
                f"{path}: --{side}-speaker needs that recording's turns. Give --{side}-turns too."
            )
    return [
        idiovox.Recording(path, **selection, one_voice=given["one_voice"])
        for path, selection in zip(paths, selections, strict=True)
    ]
