"""The style, scales, layout and legends that the figures share.

Layout is in inches, and a logarithmic axis is a linear one of logarithms. matplotlib's layout
engines and minor ticks would cost several times as much as the drawing.
"""

import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mtesim.report.labels import short

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
BLUE, VERMILION, GREEN = COLOURS[:3]
INK, GREY, FAINT = "#333333", "#999999", "#e9e9e9"

LETTER = 0.075
"""A generous width for a letter of a label, in inches."""
_LEGEND_ROW = 0.21
_MAX_LABEL = 44

_STYLE = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.parse_math": False,  # Users' names may hold "$".
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "mtesim",
}

Legend = Sequence[tuple[str, Artist]]


@dataclass(frozen=True)
class Drawing:
    """A figure, with its title and its note for the page."""

    name: str
    title: str
    figure: Figure
    note: str = ""
    is_dense: bool = False  # True if so many markers make a PNG smaller than an SVG.


@contextmanager
def style(is_sample: bool = False) -> Iterator[None]:
    """Draw and save inside this, so that a user's matplotlibrc changes nothing."""
    # Publishers refuse Type 3 fonts, but embedding TrueType more than doubles the time to save.
    fonts = {"pdf.fonttype": 3 if is_sample else 42}
    with matplotlib.style.context(["default", _STYLE, fonts]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables spell such names out
        yield


def log(value: float) -> float:
    """A value's position on a logarithmic axis."""
    return math.log10(min(max(value, 1e-99), 1e99))


def span(values: Iterable[float]) -> tuple[float, float]:
    """The ends of an axis that holds `values`, and is never so short that noise looks large."""
    places = [log(value) for value in values]
    low, high = min(places), max(places)
    margin = max(0.06 * (high - low), (log(1.52) - (high - low)) / 2)
    return low - margin, high + margin


def mark(axis: Axis, ends: tuple[float, float], inches: float, unit: str = "") -> None:
    """Label a logarithmic axis with the finest round numbers that `inches` has room for."""
    low, high = ends
    gap = (0.34 if axis.axis_name == "x" else 0.17) * (high - low) / inches  # type: ignore[attr-defined]
    step = math.ceil(gap * 1.5)
    decades = [d for d in range(math.floor(low), math.ceil(high) + 1) if d % step == 0]
    for multiples in (
        (1, 1.2, 1.4, 1.7, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8.5),
        (1, 1.5, 2, 3, 5, 7),
        (1, 2, 5),
        (1, 3),
        (1,),
    ):
        if min(map(lambda a, b: log(b / a), multiples, (*multiples[1:], 10))) >= gap:
            break
    ticks = [m * 10.0**d for d in decades for m in multiples if low <= log(m) + d <= high]
    axis.set_ticks([log(tick) for tick in ticks], [f"{tick:g}{unit}" for tick in ticks])


def marks(x: Sequence[float], y: Sequence[float], marker: str, **look: Any) -> Line2D:
    return Line2D(x, y, linestyle="none", marker=marker, **look)


def measured(x: Sequence[float], y: Sequence[float], shape: str, colour: str, role: str) -> Line2D:
    """Reference points: solid if held out, hollow if fitted, and crosses if suspect."""
    face = colour if role == "holdout" else "white"
    shape = "x" if role == "suspect" else shape
    return marks(x, y, shape, color=colour, markerfacecolor=face, markersize=4, zorder=3)


def role_key(roles: set[str]) -> Legend:
    """Legend entries for the hollow and crossed markers that `measured` draws."""
    labels = {"fit": "hollow: fit, not held out", "suspect": "suspect"}
    return [(labels[role], measured([], [], "o", INK, role)) for role in labels if role in roles]


def bars(x: Iterable[tuple[float, float]], y: Iterable[tuple[float, float]], **look: Any) -> Line2D:
    """Many separate strokes as one line with gaps, which is far cheaper than a collection."""
    xs, ys = ([v for ends in side for v in (*ends, math.nan)] for side in (x, y))
    return Line2D(xs, ys, solid_capstyle="butt", **look)


def page(width: float, height: float, legend: Legend = ()) -> Figure:
    """A figure with `height` inches free at its top, and its legend under that."""
    labels = [short(label, _MAX_LABEL) for label, _ in legend]
    if not labels:
        return Figure(figsize=(width, height))
    width = max(width, _legend_width(labels, 1))
    fitting = (n for n in range(len(labels), 0, -1) if _legend_width(labels, n) <= width)
    rows = math.ceil(len(labels) / next(fitting))
    figure = Figure(figsize=(width, height + rows * _LEGEND_ROW + 0.15))
    drawn = figure.legend(
        [handle for _, handle in legend],
        ["label"] * len(labels),
        loc="lower left",
        ncols=math.ceil(len(labels) / rows),
        frameon=False,
        columnspacing=1.2,
        handletextpad=0.5,
    )
    # Set afterwards, because matplotlib takes "_name" for hidden.
    for text, label in zip(drawn.get_texts(), labels, strict=True):
        text.set_text(label)
    return figure


def _legend_width(labels: Sequence[str], columns: int) -> float:
    rows = math.ceil(len(labels) / columns)
    columns = math.ceil(len(labels) / rows)
    full, extra = divmod(len(labels), columns)  # matplotlib makes the first columns the longer
    starts = [n * full + min(n, extra) for n in range(columns + 1)]
    longest = (max(map(len, labels[starts[n] : starts[n + 1]])) for n in range(columns))
    return sum(0.46 + 0.9 * LETTER * letters for letters in longest) + 0.1


def panel(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Axes placed in inches from the figure's top left corner."""
    across, down = figure.get_figwidth(), figure.get_figheight()
    axes = figure.add_axes(
        (left / across, 1 - (top + height) / down, width / across, height / down)
    )
    axes.set_autoscale_on(False)
    return axes


def caption(axes: Axes, text: str, x: float, y: float, **look: Any) -> None:
    """Text centred at a number of inches from the bottom left corner of `axes`."""
    axes.annotate(
        text,
        (0, 0),
        (72 * x, 72 * y),
        "axes fraction",
        "offset points",
        ha="center",
        va="center",
        **look,
    )
