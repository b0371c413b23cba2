"""Size sweeps: a figure for each workload, with slowdown above time for each machine."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.typing import LineStyleType

from mtesim.report import canvas
from mtesim.report.canvas import Drawing, log
from mtesim.report.labels import short
from mtesim.spec import workloads
from mtesim.validation import digest, wording
from mtesim.validation.plot import heatmaps
from mtesim.validation.scoring import Pair

_SIZE = re.compile(r"(?:^| )size=([0-9]\S*)")
_MODES = {"sync": canvas.VERMILION, "async": canvas.BLUE, "asymm": canvas.GREEN, "off": canvas.INK}
_SHAPES = ("o", "s", "D", "v")
_SOLID: LineStyleType = "-"
_DASHES: tuple[LineStyleType, ...] = ("--", ":", "-.")
_MAX_POINTS = 400  # in a panel
_MAX_FIGURES = 12
_WIDTHS = {1: 4.6, 2: 3.0, 3: 3.0, 4: 2.3}  # of a panel, by the number of columns
_HEIGHT, _LABEL, _LEFT, _TITLE, _BETWEEN, _BOTTOM = 1.3, 0.25, 0.55, 0.45, 0.14, 0.2


class _Sweep(NamedTuple):
    workload: str
    others: str  # the parameters other than size
    machine: str


class _Line(NamedTuple):
    """Sources differ in clock and compiler, so each has its own run of the model."""

    source: str
    variant: str


def draw(pairs: Sequence[Pair], reference: str, limit: int) -> tuple[list[Drawing], str]:
    """The figures, and what `limit` panels left out."""
    found = list(islice(_longest_first(pairs), limit + 1))
    figures: dict[str, dict[_Sweep, list[Pair]]] = defaultdict(dict)
    for sweep, chosen in found[:limit]:
        if sweep.workload in figures or len(figures) < min(_MAX_FIGURES, limit // 2):
            figures[sweep.workload][sweep] = chosen
    shown = sum(map(len, figures.values()))
    note = f"There is room here for only {wording.count(shown, 'sweep')}, the longest."
    names = sorted(figures, key=lambda name: (-_tallest(figures[name]), name))
    return [_figure(name, figures[name], reference) for name in names], note if shown < len(
        found
    ) else ""


def _tallest(sweeps: dict[_Sweep, list[Pair]]) -> float:
    pairs = (pair for chosen in sweeps.values() for pair in chosen)
    return max((pair.reference.value for pair in pairs if pair.is_slowdown), default=0)


def _longest_first(pairs: Sequence[Pair]) -> Iterator[tuple[_Sweep, list[Pair]]]:
    groups: dict[tuple[str, str, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        machine, workload, params = pair.reference.experiment
        if "size=" in params and workload != heatmaps.WORKLOAD and (size := _SIZE.search(params)):
            others = params[: size.start()] + params[size.end() :]
            groups[workload, others.strip(), machine].append(pair)
    for key in sorted(groups, key=lambda key: -len(groups[key])):
        group = groups[key]
        varies = len({pair.reference.experiment for pair in group}) > 1
        if varies and len(set(map(_size, _thinned(group)))) > 1:
            yield _Sweep(*key), group


def _size(pair: Pair) -> int:
    """Zero for what has no place on a logarithmic axis."""
    return workloads.parse_size(digest.parameters(pair)["size"]) or 0


def _figure(workload: str, sweeps: dict[_Sweep, list[Pair]], reference: str) -> Drawing:
    panels = {sweep: _thinned(sweeps[sweep]) for sweep in sorted(sweeps)}
    pairs = [pair for chosen in panels.values() for pair in chosen]
    metrics = [m for m in wording.METRICS if any(p.reference.metric == m for p in pairs)]
    dashes = _dashes(list(panels.values()))
    shapes = dict(zip(dict.fromkeys(line.source for line in dashes), cycle(_SHAPES)))

    columns = 3 if len(panels) in (5, 6, 9) else min(len(panels), 4)
    width = _WIDTHS[columns]
    pitch = _TITLE + len(metrics) * (_HEIGHT + _BETWEEN) + _BOTTOM
    figure = canvas.page(
        _LABEL + columns * (_LEFT + width) + 0.3,
        math.ceil(len(panels) / columns) * pitch,
        list(_legend(pairs, shapes, dashes, reference)),
    )
    for index, (sweep, chosen) in enumerate(panels.items()):
        row, column = divmod(index, columns)
        alike = (group for other, group in panels.items() if other.others == sweep.others)
        sizes = sorted({_size(pair) for group in alike for pair in group})
        by_metric = digest.grouped(chosen, lambda pair: pair.reference.metric)
        present = [metric for metric in metrics if metric in by_metric]
        for metric in present:
            left = _LABEL + _LEFT + column * (_LEFT + width)
            top = row * pitch + _TITLE + metrics.index(metric) * (_HEIGHT + _BETWEEN)
            axes = canvas.panel(figure, left, top, width, _HEIGHT)
            _mark_sizes(axes, sizes, labelled=metric == present[-1])
            _draw_panel(axes, by_metric[metric], shapes, dashes)
            if metric == present[0]:
                names = filter(None, (sweep.machine, sweep.others))
                axes.set_title("\n".join(short(name, 34) for name in names), size=9)
            if column == 0 or len(present) < len(metrics) or len(metrics) > 2:
                label = wording.METRICS[metric].replace(" an operation", " / op")
                canvas.caption(axes, label, -0.47, _HEIGHT / 2, rotation=90)
    notes = []
    if len(pairs) < (total := sum(map(len, sweeps.values()))):
        notes.append(f"This is a sample: {len(pairs):,} of {total:,} points.")
    if len(shapes) > len(_SHAPES) or sum(d != _SOLID for d in dashes.values()) > len(_DASHES):
        notes.append("There are more sources or variants than the key can tell apart.")
    return Drawing(f"sweep-{workload}", workload, figure, " ".join(notes))


def _thinned(pairs: Sequence[Pair]) -> list[Pair]:
    """Each series is thinned alone, since a stride through them all could miss one wholly."""
    step = math.ceil(len(pairs) / _MAX_POINTS)
    series = digest.grouped(pairs, lambda pair: pair.reference.mte).values()
    return [pair for group in series for pair in group[::step] if _size(pair)]


def _line(pair: Pair) -> _Line:
    return _Line(wording.origin(pair), pair.model.variant)


def _dashes(panels: Sequence[Sequence[Pair]]) -> dict[_Line, LineStyleType]:
    """A run of the model is solid, unless it is a what-if or shares a panel with a longer one."""
    lengths = Counter(_line(pair) for pairs in panels for pair in pairs)
    lines = sorted(lengths, key=lambda line: (line.variant, -lengths[line], line.source))
    together = [set(map(_line, pairs)) for pairs in panels]
    dashes: dict[_Line, LineStyleType] = {}
    broken = cycle(_DASHES)
    for line in lines:
        crowded = any(line in own and not own.isdisjoint(dashes) for own in together)
        dashes[line] = next(broken) if crowded or line.variant else _SOLID
    return dashes


def _mark_sizes(axes: Axes, sizes: Sequence[int], labelled: bool) -> None:
    low, high = math.log2(sizes[0]), math.log2(sizes[-1])
    margin = 0.06 * (high - low) or 1
    axes.set_xlim(low - margin, high + margin)
    step = next((n for n in (1, 2, 3, 4, 5, 10, 20) if n >= (high - low) / 3.9), 40)
    ticks = [1 << n for n in range(math.ceil(low), math.floor(high) + 1, step)]
    if len(ticks) < 2 or len(sizes) == 2:
        ticks = [sizes[0], sizes[-1]]
    axes.set_xticks([math.log2(tick) for tick in ticks], map(wording.size, ticks))
    axes.tick_params(labelbottom=labelled)


def _draw_panel(
    axes: Axes, pairs: Sequence[Pair], shapes: dict[str, str], dashes: dict[_Line, LineStyleType]
) -> None:
    is_slowdown = pairs[0].is_slowdown
    values = [value for pair in pairs for value in (pair.predicted, pair.reference.value)]
    values += [edge for p in pairs if p.is_scored for edge in (p.reference.low, p.reference.high)]
    ends = canvas.span([*values, 1, 1.25] if is_slowdown else values)
    axes.set_ylim(ends)
    canvas.mark(axes.yaxis, ends, _HEIGHT, "x" if is_slowdown else "")
    axes.grid(True)
    series = digest.grouped(sorted(pairs, key=_size), lambda p: (p.reference.mte, _line(p)))
    for (mode, line), group in series.items():
        x, y = [math.log2(_size(pair)) for pair in group], [log(pair.predicted) for pair in group]
        if len(group) == 1:  # a short stroke, since one point makes no line
            reach = 0.045 * (axes.get_xlim()[1] - axes.get_xlim()[0])
            x, y = [x[0] - reach, x[0] + reach], y * 2
        # Modes often cost the same, so sync is wider and lies underneath.
        width, depth = (2.0, 1.9) if mode == "sync" else (1.1, 2)
        axes.add_line(
            Line2D(x, y, color=_MODES[mode], linestyle=dashes[line], linewidth=width, zorder=depth)
        )
    kinds = digest.grouped(pairs, lambda p: (p.reference.mte, wording.origin(p), p.reference.role))
    for (mode, source, role), group in kinds.items():
        x = [math.log2(_size(pair)) for pair in group]
        spread = [(log(pair.reference.low), log(pair.reference.high)) for pair in group]
        colour = _MODES[mode]
        axes.add_line(
            canvas.bars(zip(x, x, strict=True), spread, color=colour, linewidth=0.8, alpha=0.55)
        )
        y = [log(pair.reference.value) for pair in group]
        axes.add_line(canvas.measured(x, y, shapes[source], colour, role))


def _legend(
    pairs: Sequence[Pair],
    shapes: dict[str, str],
    dashes: dict[_Line, LineStyleType],
    reference: str,
) -> Iterator[tuple[str, Artist]]:
    modes = {pair.reference.mte for pair in pairs}
    for mode, colour in _MODES.items():
        if mode in modes:
            yield f"MTE {mode}", Patch(color=colour)
    for source, shape in list(shapes.items())[: len(_SHAPES)]:
        label = f"{reference}: {source}" if source else reference
        yield label, canvas.measured([], [], shape, canvas.INK, "holdout")
    labels: dict[LineStyleType, str] = {}
    for line, dash in dashes.items():
        label = f"model with {line.variant}" if line.variant else "model"
        named = dash != _SOLID and line.source and len(shapes) > 1
        labels.setdefault(dash, f"{label}: {line.source}" if named else label)
    for dash, label in labels.items():
        yield label, Line2D([], [], color=canvas.INK, linestyle=dash, linewidth=1.3)
    yield from canvas.role_key({pair.reference.role for pair in pairs})
