"""A sweep's slowdowns: the last varied key across, the one before in colour, others in panels."""

import math
import re
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from mtesim.report import canvas
from mtesim.report.labels import short
from mtesim.sweeps.table import SPREAD, Row

_MOST_PANELS, _MOST_TICKS, _ACROSS = 24, 48, 3
_WIDTH, _HEIGHT, _LEFT, _TOP = 8.6, 2.1, 0.6, 0.35
_COLOURS = (*canvas.COLOURS[:-1], "#f0e442", canvas.GREY, "#7a4fa3")  # Black is for the marks.
_MARKS: dict[str, tuple[str, dict[str, Any]]] = {
    "common_slowdown": (
        "against the common no-MTE baseline",
        {"marker": "x", "markeredgewidth": 1.2, "markersize": 5},
    ),
    "gem5_slowdown": ("gem5", {"marker": "D", "markerfacecolor": "white", "markersize": 4.5}),
    "published_slowdown": ("published", {"marker": "_", "markeredgewidth": 2, "markersize": 8}),
}
_QUANTITY = re.compile(r"[\d.]+([KMG]iB)?|unlimited")


def draw(title: str, keys: Sequence[str], rows: Sequence[Row]) -> canvas.Drawing | None:
    rows = [row for row in rows if row["role"] == "point" and row.get("slowdown")]
    if not rows:
        return None
    if all(row.get("common_baseline_cycles") == row.get("baseline_cycles") for row in rows):
        rows = [{**row, "common_slowdown": None} for row in rows]  # The marks would add nothing.
    *others, across = [key for key in keys if len(_values(rows, key)) > 1] or ["mte"]
    coloured = ""
    if others and len(_values(rows, others[-1])) <= len(_COLOURS):
        coloured = others.pop()
    panels: dict[str, list[Row]] = {}
    for row in rows:
        panels.setdefault(", ".join(_named(key, row.get(key, "")) for key in others), []).append(
            row
        )
    shown = list(panels.items())[:_MOST_PANELS]

    series = _values(rows, coloured)
    colours = dict(zip(series, _COLOURS, strict=False))
    legend: list[tuple[str, Artist]] = [
        (_named(coloured, name), Patch(color=c)) for name, c in colours.items() if coloured
    ]
    legend += [(name, _marks(key, [], [])) for key, (name, _) in _MARKS.items() if _has(rows, key)]
    most = max(len(_values(its_rows, across)) for _, its_rows in shown)
    bars = most * len(series)
    columns = min(len(shown), _ACROSS if bars <= 24 else 2 if bars <= 45 else 1)
    width = _WIDTH / columns - _LEFT
    longest = max(len(short(tick, 36)) for tick in _values(rows, across))
    tilted = longest * canvas.LETTER * min(most, _MOST_TICKS) > width
    pitch = _TOP + _HEIGHT + 0.55 + (0.05 * longest if tilted else 0)
    figure = canvas.page(_WIDTH + 0.2, pitch * math.ceil(len(shown) / columns), legend)
    # Panels that show different things across have scales of their own.
    alike = len({tuple(_values(its_rows, across)) for _, its_rows in shown}) == 1

    for number, (name, its_rows) in enumerate(shown):
        ticks, scaled = _values(its_rows, across), rows if alike else its_rows
        figures = (row[key] for key in ("slowdown", *SPREAD, *_MARKS) for row in _has(scaled, key))
        ends = canvas.span([1, *figures])
        line, column = divmod(number, columns)
        axes = canvas.panel(
            figure, _LEFT + column * (width + _LEFT), _TOP + line * pitch, width, _HEIGHT
        )
        axes.set(xlim=(-0.5, len(ticks) - 0.5), ylim=ends, title=short(name, 44))
        axes.set(xlabel=across, ylabel="" if column else "slowdown")
        canvas.mark(axes.yaxis, ends, _HEIGHT, "x")
        _label(axes, ticks, tilted)
        axes.grid(axis="y")
        for place, (value, colour) in enumerate(colours.items()):
            own = [row for row in its_rows if row.get(coloured, "") == value]
            _plot(axes, own, across, ticks, colour, (place + 0.5) / len(series), len(series))
    note = f"The first {len(shown)} of {len(panels)} panels." if len(shown) < len(panels) else ""
    return canvas.Drawing("slowdowns", title, figure, note)


def _plot(
    axes: Axes, rows: list[Row], key: str, ticks: list[str], colour: str, place: float, of: int
) -> None:
    """A line where the key is a quantity, and otherwise bars that rise from 1x."""
    rows = sorted(rows, key=lambda row: ticks.index(row.get(key, "")))
    x = [float(ticks.index(row.get(key, ""))) for row in rows]
    y = [canvas.log(row["slowdown"]) for row in rows]
    if all(map(_QUANTITY.fullmatch, ticks)):
        axes.plot(x, y, marker="o", markersize=4, color=colour)
    else:
        x = [at + 0.8 * (place - 0.5) for at in x]
        axes.bar(x, y, width=0.72 / of, color=colour, edgecolor=colour, linewidth=1)
    for at, row in zip(x, rows, strict=True):
        if row.get("slowdown_min"):
            low, high = (canvas.log(row[name]) for name in ("slowdown_min", "slowdown_max"))
            axes.vlines(at, low, high, color=canvas.INK, linewidth=1, zorder=3)
    for column in _MARKS:
        places = [at for at, row in zip(x, rows, strict=True) if row.get(column)]
        axes.add_line(_marks(column, places, [canvas.log(r[column]) for r in _has(rows, column)]))


def _marks(column: str, x: Sequence[float], y: Sequence[float]) -> Line2D:
    return canvas.marks(x, y, color=canvas.INK, zorder=3, **_MARKS[column][1])


def _has(rows: Sequence[Row], column: str) -> list[Row]:
    return [row for row in rows if row.get(column)]


def _label(axes: Axes, ticks: list[str], tilted: bool) -> None:
    places = range(0, len(ticks), math.ceil(len(ticks) / _MOST_TICKS))
    look: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if tilted else {}
    )
    axes.set_xticks(places, [short(ticks[place], 36) for place in places], **look)


def _values(rows: Sequence[Row], key: str) -> list[str]:
    return list(dict.fromkeys(row.get(key, "") for row in rows))


def _named(key: str, value: str) -> str:
    """A label for a value. A number or a boolean needs its key, and a name does not."""
    return f"{key}={value}" if _QUANTITY.fullmatch(value) or value in ("true", "false") else value
