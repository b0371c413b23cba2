"""The comparison as a short table on standard output."""

from collections import Counter
from itertools import groupby
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from mtesim.validation import wording
from mtesim.validation.scoring import Comparison, Pair

_MAX_ROWS = 60
_MAX_UNMATCHED = 5
_PIPE_WIDTH = 160


def show(comparison: Comparison, max_error: float | None, report: Path) -> None:
    """Print slowdowns (or baselines, if there are only those), leftovers, and the verdict."""
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    pairs = [pair for pair in comparison.pairs if pair.is_slowdown] or comparison.pairs
    console.print(_table(wording.worst(pairs, _MAX_ROWS), comparison.reference_name))

    lines = []
    if len(pairs) > _MAX_ROWS:
        lines.append(f"These are the worst {_MAX_ROWS} of {len(pairs)} points.")
    if comparison.unmatched:
        counts = Counter(item.why for item in comparison.unmatched)
        lines.append("Unmatched: " + ", ".join(f"{n} {why}" for why, n in counts.items()) + ".")
        for item in comparison.unmatched[:_MAX_UNMATCHED]:
            lines.append(f"  {item.point.experiment} mte={item.point.mte}: {item.why}")
        if len(comparison.unmatched) > _MAX_UNMATCHED:
            lines.append("  ... and more in the report")
    if lines:
        console.print("\n" + "\n".join(lines), soft_wrap=True)
    headline, *details = wording.verdict(comparison, max_error)
    console.print("\n" + headline, style="bold", soft_wrap=True)
    console.print("\n".join([*details, f"Report: {report}"]), soft_wrap=True)


def _table(pairs: list[Pair], reference_name: str) -> Table:
    """Sections carry what their rows share, so that a row fits in 80 columns."""
    table = Table(box=None, pad_edge=False)
    table.add_column("point", overflow="fold")
    table.add_column("mte", no_wrap=True)
    for heading in ("model", reference_name, "error"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("role", no_wrap=True)

    for section, group in groupby(sorted(pairs, key=_section), key=_section):
        table.add_row(Text(", ".join(filter(None, section)), style="bold"))
        for pair in group:
            point = pair.reference
            cells = (
                f" {point.experiment.workload} {point.experiment.params}",
                point.mte,
                wording.quantity(pair.predicted, point.metric),
                wording.quantity(point.value, point.metric),
                wording.error(pair),
                pair.role,
            )
            table.add_row(*map(Text, cells), style=None if pair.is_scored else "dim")
    return table


def _section(pair: Pair) -> tuple[str, ...]:
    return (pair.reference.experiment.machine, pair.reference.source, *wording.remarks(pair))
