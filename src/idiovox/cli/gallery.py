"""``idiovox gallery``"""

import typer

import idiovox
from idiovox.cli._options import AsJson, Gallery, print_json

command = typer.Typer(help="List, rename or remove a gallery's speakers.", no_args_is_help=True)


@command.command("list")
def list_(gallery: Gallery, as_json: AsJson = False) -> None:
    """Show the speakers and the sources of their speech."""
    from idiovox.report.gallery_tables import speaker_table
    from idiovox.report.table import print_tables

    speakers = idiovox.list_speakers(gallery)
    if as_json:
        print_json({"speakers": [speaker.to_dict() for speaker in speakers]})
    else:
        print_tables(gallery.name, [speaker_table(speakers)], ())


@command.command()
def rename(gallery: Gallery, old: str, new: str) -> None:
    """Give a speaker another name."""
    from idiovox.names import printable

    idiovox.rename_speaker(gallery, old, new)
    print(printable(f"Renamed {old} to {new}."))


@command.command()
def remove(gallery: Gallery, speakers: list[str]) -> None:
    """Erase speakers' names, speech and profiles from the file. This cannot be undone."""
    from idiovox.names import printable

    idiovox.remove_speakers(gallery, *speakers)
    print(printable(f"Removed {', '.join(speakers)}."))
    print(
        "If they were enrolled with --cache, that folder still holds their speech and profiles. Its files "
        "bear no names, so delete the whole folder. Backups of the gallery hold them too."
    )
