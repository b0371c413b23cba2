"""Model against reference, where a perfect model lies on the diagonal."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon

from mtesim.report import canvas
from mtesim.report.canvas import Drawing, log
from mtesim.validation import digest, wording
from mtesim.validation.scoring import CLIFF, Comparison, Pair

# In the order of drawing, so that the hold-out points are on top.
_MARKERS = {"suspect": "x", "what-if": "^", "fit": "o", "holdout": "o"}
_BAND = 0.1
_LEFT, _TOP, _BOTTOM, _RIGHT = 0.68, 0.1, 0.5, 0.15


def scatter(comparison: Comparison) -> Figure:
    """The slowdowns of a comparison."""
    slowdowns = [pair for pair in comparison.pairs if pair.is_slowdown]
    limit = digest.limits(comparison.pairs).markers
    with canvas.style():
        return draw("slowdowns", slowdowns, comparison.reference_name, limit)[0].figure


def draw(name: str, pairs: Sequence[Pair], reference: str, limit: int) -> list[Drawing]:
    """Slowdowns in one panel, or times in a panel for each unit."""
    if not pairs:
        return []
    shown, note = pairs, ""
    if len(pairs) > limit:
        worst = digest.worst(pairs, limit // 10)
        step = -(-len(pairs) // (limit - len(worst)))
        shown = list({id(pair): pair for pair in (*worst, *pairs[::step])}.values())
        note = (
            f"Of {len(pairs):,} points, this shows the worst {len(worst):,} "
            f"and one in {step:,} of the rest."
        )
    machines = sorted(set(map(digest.machine_of, shown)))
    colours = dict(zip(machines, canvas.COLOURS, strict=False))
    panels = digest.grouped(shown, lambda pair: pair.reference.metric)
    side = 4.3 if "slowdown" in panels else 3.3
    pitch = _LEFT + side + _RIGHT
    figure = canvas.page(pitch * len(panels), _TOP + side + _BOTTOM, _legend(shown, colours))
    for index, (metric, chosen) in enumerate(sorted(panels.items())):
        axes = canvas.panel(figure, _LEFT + index * pitch, _TOP, side, side)
        what = wording.METRICS[metric]
        canvas.caption(axes, f"{reference}: {what}", side / 2, -0.34, size=10)
        canvas.caption(axes, f"model: {what}", -0.55, side / 2, size=10, rotation=90)
        _draw_frame(axes, chosen, side)
        _draw_points(axes, chosen, colours)
    return [Drawing(name, f"Model against {reference}: {name}", figure, note, is_dense=True)]


def _draw_frame(axes: Axes, pairs: Sequence[Pair], side: float) -> None:
    values = [value for pair in pairs for value in (pair.predicted, pair.reference.value)]
    is_slowdown = pairs[0].is_slowdown
    low, high = ends = canvas.span([*values, 1, 2] if is_slowdown else values)
    axes.set(xlim=ends, ylim=ends)
    for axis in (axes.xaxis, axes.yaxis):  # as for a short axis, or the labels would crowd
        inches = side if axis is axes.xaxis else side * 0.17 / 0.34
        canvas.mark(axis, ends, inches, "x" if is_slowdown else "")
    under, over = log(1 - _BAND), log(1 + _BAND)
    corners = [(low, low + under), (high, high + under), (high, high + over), (low, low + over)]
    axes.add_patch(Polygon(corners, color=canvas.FAINT, linewidth=0))
    axes.add_line(Line2D(ends, ends, color=canvas.GREY, linewidth=0.8))
    if is_slowdown:
        edge = (log(CLIFF), log(CLIFF))
        axes.add_line(
            canvas.bars([edge, ends], [ends, edge], color=canvas.GREY, linewidth=0.7, linestyle=":")
        )
        inset = 0.012 * (high - low)
        axes.text(low + inset, high - inset, "cliffs\ninvented", color="#666666", va="top")
        axes.text(
            high - inset, low + inset, "cliffs\nmissed", color="#666666", ha="right", va="bottom"
        )


def _draw_points(axes: Axes, pairs: Sequence[Pair], colours: dict[str, str]) -> None:
    size = 5.5 if len(pairs) < 100 else 3.6
    groups = digest.grouped(
        pairs, lambda p: (p.role, colours.get(digest.machine_of(p), canvas.GREY))
    )
    for (role, colour), group in groups.items():
        x = [log(pair.reference.value) for pair in group]
        y = [log(pair.predicted) for pair in group]
        spread = [(log(pair.reference.low), log(pair.reference.high)) for pair in group]
        axes.add_line(
            canvas.bars(spread, zip(y, y, strict=True), color=colour, linewidth=0.55, alpha=0.45)
        )
        axes.add_line(_marks(x, y, colour, role, size))


def _marks(x: Sequence[float], y: Sequence[float], colour: str, role: str, size: float) -> Line2D:
    return canvas.marks(
        x,
        y,
        _MARKERS[role],
        color=colour,
        markersize=size,
        markeredgewidth=0.75,
        fillstyle="full" if role == "holdout" else "none",
        alpha=0.85,
        zorder=3 + list(_MARKERS).index(role),
    )


def _legend(pairs: Sequence[Pair], colours: dict[str, str]) -> canvas.Legend:
    names = dict(colours)
    if any(digest.machine_of(pair) not in colours for pair in pairs):
        names["other machines"] = canvas.GREY
    roles = {pair.role for pair in pairs}
    return [
        *((name, Patch(color=colour)) for name, colour in names.items()),
        *(
            (label, _marks([], [], canvas.INK, role, 6))
            for role, label in wording.ROLES.items()
            if role in roles
        ),
    ]
