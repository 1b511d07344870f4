"""A grouping as plain tables, and as a folder of files."""

from collections.abc import Iterable
from pathlib import Path

from idiovox.io.outputs import claim_folder, own_text
from idiovox.io.tables.table import write_csv
from idiovox.recording import StrPath
from idiovox.report.as_json import write_json
from idiovox.report.table import MISSING, Table, number
from idiovox.verbs.grouping import Grouping

TITLE = "Groups of recordings"


def grouping_heading(grouping: Grouping) -> str:
    joined = sum(len(own.members) > 1 for own in grouping.groups)
    return (
        f"{len(grouping.recordings):,} recordings. Groups of two or more: {joined:,}. "
        f"Alone: {len(grouping.groups) - joined:,}. Refused: {len(grouping.recordings) - len(grouping.order):,}.\n"
        f"Two groups were joined while the mean log10 LR between them was at least {grouping.threshold_log10_lr:g}, "
        f"by the system {grouping.system.name}."
    )


def grouping_tables(grouping: Grouping) -> list[Table]:
    members, links = grouping.recordings, []
    for own in grouping.groups:
        if link := own.weakest_link:
            ends = f"{members[link.first].name} and {members[link.second].name}"
            links.append((str(own.group), ends, number(link.log10_lr, 2), number(len(own.members))))
        elif len(own.members) > 1:
            links.append((str(own.group), "the same audio", MISSING, number(len(own.members))))
    listed = tuple(
        (str(m.group or "refused"), m.name, number(m.mean_log10_lr, 2))
        for m in sorted(members, key=lambda member: member.group or len(members) + 1)
    )
    note = "The weakest link is the pair with the lowest LR. Listen first where its log10 LR is below 0."
    return [
        Table(
            "Groups", ("Group", "Weakest link", "Its log10 LR", "Recordings"), tuple(links), note, labels=2
        ),
        Table("Recordings", ("Group", "Recording", "Mean log10 LR with its group"), listed, labels=2),
    ]


def claim_grouping(folder: StrPath | None, *, inputs: Iterable[object] = (), force: bool = False) -> None:
    names, own = ("groups.csv", "heat-map.svg"), own_text('"threshold_log10_lr"', '"recordings"')
    claim_folder(folder, names, last="groups.json", own=own, inputs=inputs, force=force)


def write_grouping(grouping: Grouping, folder: StrPath, *, force: bool = False) -> None:
    """Write ``groups.csv``, ``groups.json`` and ``heat-map.svg`` into a folder."""
    from idiovox.report.group_figures import GROUP_FIGURES
    from idiovox.report.style import write_figures

    claim_grouping(folder, force=force)
    folder, system = Path(folder), grouping.system.name
    rows = ((m.path, m.group, m.mean_log10_lr, m.refusal, system) for m in grouping.recordings)
    write_csv(folder / "groups.csv", ("path", "group", "mean_log10_lr", "refusal", "system"), rows)
    write_figures(grouping, GROUP_FIGURES, folder, "svg")
    write_json(grouping.to_dict(), folder / "groups.json")
