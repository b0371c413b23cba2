"""Plain text and tables on standard output."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table

_PIPE_WIDTH = 160


def console(width: int | None = None, pipe_width: int = _PIPE_WIDTH) -> Console:
    """A console that prints users' text literally. Without `width`, a terminal's own is used."""
    made = Console(markup=False, highlight=False, emoji=False, width=width)
    if width is None and not made.is_terminal:
        made.width = pipe_width
    return made


def show(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    console().print(table, "")
