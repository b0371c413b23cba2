"""The model-against-reference scatter plot."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from mtesim.validation.scoring import Comparison, Pair

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_OTHERS = "#999999"
_MARKERS = {"holdout": "o", "fit": "s", "suspect": "x", "what-if": "^"}
_BAND = 0.1
_MAX_SPREAD_BARS = 2000
_MAX_LABEL = 24


def scatter(comparison: Comparison) -> Figure:
    """Slowdowns, and baselines beside them. A perfect model lies on the diagonal."""
    pairs = comparison.pairs
    machines = sorted({pair.reference.experiment.machine for pair in pairs})
    colours = dict(zip(machines, _COLOURS, strict=False))
    panels = {
        title: chosen
        for title, metric in (
            ("Slowdown with MTE", "slowdown"),
            ("Baseline, ns per operation", "ns_per_op"),
            ("Baseline, cycles per operation", "cycles_per_op"),
        )
        if (chosen := [pair for pair in pairs if pair.reference.metric == metric])
    }
    figure = Figure(figsize=(max(4.2 * len(panels), 6.5), 5), layout="constrained")
    for index, (title, chosen) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(1, len(panels), index)
        axes.set(title=title, xlabel=comparison.reference_name, ylabel="model")
        _draw_diagonal(axes, chosen)
        _draw_points(axes, chosen, colours)
    _add_legend(figure, pairs, colours)
    return figure


def _draw_diagonal(axes: Axes, pairs: Sequence[Pair]) -> None:
    values = [value for pair in pairs for value in (pair.predicted, pair.reference.value)]
    low, high = min(values) / 1.25, max(values) * 1.25
    axes.set(xscale="log", yscale="log", xlim=(low, high), ylim=(low, high), aspect="equal")
    edges = [[limit * (1 + sign * _BAND) for limit in (low, high)] for sign in (-1, 1)]
    axes.fill_between([low, high], edges[0], edges[1], color="#e8e8e8", linewidth=0)
    axes.plot([low, high], [low, high], color="#888888", linewidth=0.8)
    ticks = (1, 1.5, 2, 3, 5, 7) if high / low < 20 else (1, 3) if high / low < 2000 else (1,)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(LogLocator(subs=ticks))
        axis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axis.set_minor_formatter(NullFormatter())


def _draw_points(axes: Axes, pairs: Sequence[Pair], colours: dict[str, str]) -> None:
    groups: dict[tuple[str, str], list[Pair]] = {}
    for pair in pairs:
        colour = colours.get(pair.reference.experiment.machine, _OTHERS)
        groups.setdefault((colour, pair.role), []).append(pair)
    for (colour, role), group in groups.items():
        predicted = [pair.predicted for pair in group]
        if len(pairs) <= _MAX_SPREAD_BARS:
            lows = [pair.reference.low for pair in group]
            highs = [pair.reference.high for pair in group]
            axes.hlines(predicted, lows, highs, color=colour, linewidth=0.8)
        axes.add_line(_marks([pair.reference.value for pair in group], predicted, colour, role))


def _marks(x: Sequence[float], y: Sequence[float], colour: str, role: str) -> Line2D:
    return Line2D(
        x,
        y,
        linestyle="none",
        marker=_MARKERS[role],
        color=colour,
        fillstyle="full" if role == "holdout" else "none",
    )


def _add_legend(figure: Figure, pairs: Sequence[Pair], colours: dict[str, str]) -> None:
    roles = {pair.role for pair in pairs}
    entries = [
        (name[:_MAX_LABEL], Line2D([], [], color=c, linewidth=6)) for name, c in colours.items()
    ]
    if any(pair.reference.experiment.machine not in colours for pair in pairs):
        entries.append(("other machines", Line2D([], [], color=_OTHERS, linewidth=6)))
    entries += [(role, _marks([], [], "#444444", role)) for role in _MARKERS if role in roles]
    legend = figure.legend(
        [handle for _, handle in entries],
        ["label"] * len(entries),
        loc="outside lower center",
        ncols=min(len(entries), int(figure.get_figwidth() / 1.6)),
        frameon=False,
    )
    # Set afterwards, because matplotlib reads "$" as mathematics and "_name" as hidden.
    for text, (label, _) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, parse_math=False)
