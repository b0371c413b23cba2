"""The list of arrays: reference and model side by side, on one colour scale."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle

from mtesim.report import canvas
from mtesim.report.canvas import Drawing, log
from mtesim.report.labels import short
from mtesim.spec import workloads
from mtesim.validation import digest, wording
from mtesim.validation.scoring import Pair

WORKLOAD = "array-list"
_AXES = ("size", "length", "stride")
_MAX_COLUMNS = 8
_CELL_WIDTH, _CELL_HEIGHT, _LEFT, _TOP, _GAP, _BOTTOM = 0.54, 0.26, 1.5, 0.6, 0.25, 0.55


class _Map(NamedTuple):
    variant: str
    machine: str
    mte: str
    source: str
    others: str

    def __str__(self) -> str:
        variant = f"with {self.variant}" if self.variant else ""
        parts = (self.machine, f"MTE {self.mte}", self.others, self.source, variant)
        return ", ".join(filter(None, parts))


_Cells = dict[tuple[tuple[int, int], int], Pair]  # by (size, length) and stride


def draw(
    slowdowns: Sequence[Pair], reference: str, limits: digest.Limits
) -> tuple[list[Drawing], str]:
    """A figure for each machine, mode and source, and what the limits left out."""
    chosen = [pair for pair in slowdowns if pair.reference.experiment.workload == WORKLOAD]
    maps: dict[_Map, _Cells] = {}
    for pair in chosen[: limits.markers]:
        params = digest.parameters(pair)
        size, length, stride = (workloads.parse_size(params.pop(key, "")) for key in _AXES)
        if size is not None and length is not None and stride is not None:
            source, others = wording.origin(pair), " ".join(map("=".join, params.items()))
            key = _Map(
                pair.model.variant, digest.machine_of(pair), pair.reference.mte, source, others
            )
            maps.setdefault(key, {}).setdefault(((size, length), stride), pair)
    shown = {key: _cropped(maps[key], limits) for key in sorted(maps)[: limits.heat_maps]}
    if not shown:
        return [], ""
    pairs = [pair for cells in shown.values() for pair in cells.values()]
    values = [1, 1.5, *(value for p in pairs for value in (p.predicted, p.reference.value))]
    scale = ScalarMappable(Normalize(log(min(values)), log(max(values))), colormaps["YlGnBu"])
    note = f"These are {len(pairs):,} of {len(chosen):,} cells." if len(pairs) < len(chosen) else ""
    return [_figure(key, cells, scale, reference) for key, cells in shown.items()], note


def _cropped(cells: _Cells, limits: digest.Limits) -> _Cells:
    rows = sorted({row for row, _ in cells})[: limits.figure_rows]
    strides = sorted({stride for row, stride in cells if row in rows})[:_MAX_COLUMNS]
    return {key: pair for key, pair in cells.items() if key[0] in rows and key[1] in strides}


def _figure(key: _Map, cells: _Cells, scale: ScalarMappable, reference: str) -> Drawing:
    rows, strides = sorted({row for row, _ in cells}), sorted({stride for _, stride in cells})
    width, height = max(len(strides) * _CELL_WIDTH, 1.1), max(len(rows) * _CELL_HEIGHT, 0.8)
    figure = canvas.page(_LEFT + 2 * (width + _GAP) + 0.85, _TOP + height + _BOTTOM)
    heading = short(str(key), int(figure.get_figwidth() / canvas.LETTER))
    figure.text(0.5, 1 - 0.08 / figure.get_figheight(), heading, ha="center", va="top")
    for index, side in enumerate((reference, "model")):
        axes = canvas.panel(figure, _LEFT + index * (width + _GAP), _TOP, width, height)
        axes.set(xlim=(-0.5, len(strides) - 0.5), ylim=(len(rows) - 0.5, -0.5), yticks=[])
        axes.set_facecolor("#f2f2f2")
        axes.spines[:].set_visible(False)
        axes.set_title(side, weight="bold")
        axes.set_xticks(range(len(strides)), [short(str(s), 7) for s in strides])
        canvas.caption(axes, "stride, bytes", width / 2, -0.36)
        if index == 0:
            labels = (f"{wording.size(size)} \N{MULTIPLICATION SIGN} {n:,}" for size, n in rows)
            axes.set_yticks(range(len(rows)), [short(label, 20) for label in labels])
            canvas.caption(axes, "array size \N{MULTIPLICATION SIGN} length", -0.72, height + 0.14)
        for (row, stride), pair in cells.items():
            value = pair.predicted if index else pair.reference.value
            _draw_cell(axes, (strides.index(stride), rows.index(row)), value, pair, scale)

    bar = canvas.panel(figure, _LEFT + 2 * (width + _GAP), _TOP, 0.13, height)
    ends = scale.get_clim()
    figure.colorbar(scale, cax=bar).outline.set_visible(False)
    canvas.mark(bar.yaxis, ends, min(height, 1.6), "x")
    canvas.caption(bar, "slowdown", 0.68, height / 2, rotation=90)
    return Drawing(f"{WORKLOAD}-{key.machine}-{key.mte}", f"{WORKLOAD}: {key}", figure)


def _draw_cell(
    axes: Axes, place: tuple[int, int], value: float, pair: Pair, scale: ScalarMappable
) -> None:
    low, high = scale.get_clim()
    depth = (log(value) - low) / (high - low)
    x, y = place
    axes.add_artist(
        Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=scale.cmap(depth), edgecolor="white")
    )
    text = wording.number(value)
    axes.text(
        x,
        y,
        text if pair.is_scored else f"({text})",
        ha="center",
        va="center_baseline",
        size=8.5,
        color="white" if depth > 0.55 else "black",
        weight="bold" if pair.role == "holdout" else "normal",
    )
