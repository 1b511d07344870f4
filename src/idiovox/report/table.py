"""A table as plain text cells, which the terminal and a page can both show."""

from collections.abc import Iterable
from dataclasses import dataclass

from idiovox.names import printable

MISSING = "–"


@dataclass(frozen=True)
class Table:
    """The first ``labels`` columns name the row, and the others hold numbers. No cell is markup."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    note: str = ""
    labels: int = 1


def number(value: float | None, digits: int = 0, *, scale: float = 1) -> str:
    return MISSING if value is None else f"{value * scale:z,.{digits}f}"


def span(ends: tuple[float, float] | None, digits: int, *, scale: float = 1) -> str:
    return MISSING if ends is None else " to ".join(number(end, digits, scale=scale) for end in ends)


def print_tables(heading: str, tables: Iterable[Table], cautions: Iterable[str]) -> None:
    """Print to standard output. A table is never squeezed, so that no number is cut short."""
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid

    prose = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    wide = Console(markup=False, emoji=False, highlight=False, width=10_000)
    prose.print(printable(heading, lines=True))
    for table in tables:
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column, name in enumerate(table.header):
            grid.add_column(printable(name, lines=True), justify="left" if column < table.labels else "right")
        for row in table.rows:
            grid.add_row(*map(printable, row))
        prose.print(f"\n{printable(table.title)}", style="bold")
        wide.print(grid)
        if table.note:
            prose.print(printable(table.note, lines=True), style="dim")
    for position, caution in enumerate(cautions):
        prose.print("\n" * (position == 0) + f"Caution: {printable(caution)}")
