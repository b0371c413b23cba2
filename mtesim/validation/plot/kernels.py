"""The numeric kernels: a row for each, and a panel for each machine."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mtesim.report import canvas
from mtesim.report.canvas import Drawing, log
from mtesim.report.labels import short
from mtesim.validation import digest, wording
from mtesim.validation.scoring import Pair

_FORM = re.compile(r"(?:^| )form=(?:wasm|native)(?: |$)")
_USUAL = ("form=wasm", "dataset=large", "sync")
_MEAN = "geometric mean"
_ROW, _TOP, _BOTTOM, _GAP = 0.19, 0.35, 0.55, 0.25


class _Mark(NamedTuple):
    row: int
    reference: float  # these two are places on the axis
    model: float
    role: str
    is_what_if: bool


def draw(slowdowns: Sequence[Pair], reference: str, limits: digest.Limits) -> list[Drawing]:
    """One figure, or none if no workload has form=wasm or form=native."""
    chosen = [
        pair
        for pair in slowdowns
        if "form=" in (params := pair.reference.experiment.params) and _FORM.search(params)
    ]
    if not chosen:
        return []
    machines = digest.grouped(chosen[: limits.markers], digest.machine_of)
    panels = {
        machine: _rows(machines[machine])
        for machine in sorted(machines)[: min(limits.machines, limits.panels)]
    }
    tallest: dict[str, float] = {}
    for rows in panels.values():
        for name, group in rows.items():
            tallest[name] = max(tallest.get(name, 0), *(pair.reference.value for pair in group))
    names = sorted(tallest, key=lambda name: (-tallest[name], name))[: limits.figure_rows]
    pairs = [pair for rows in panels.values() for name in names for pair in rows.get(name, [])]

    labels = [*(short(name, 40) for name in names), _MEAN]
    left, height = 0.2 + canvas.LETTER * max(map(len, labels)), _ROW * len(labels)
    width = min(2.4, max(9.6 / len(panels) - _GAP, 1.2))
    legend = [
        (reference, canvas.measured([], [], "o", canvas.INK, "holdout")),
        ("model", _model([], False)),
        *([("model, what-if", _model([], True))] if any(p.model.variant for p in pairs) else []),
        *canvas.role_key({pair.reference.role for pair in pairs}),
    ]
    figure = canvas.page(left + len(panels) * (width + _GAP), _TOP + height + _BOTTOM, legend)
    ends = canvas.span(
        [1, 2, *(v for pair in pairs for v in (pair.predicted, pair.reference.value))]
    )
    for index, (machine, rows) in enumerate(panels.items()):
        axes = canvas.panel(figure, left + index * (width + _GAP), _TOP, width, height)
        axes.set(xlim=ends, ylim=(len(labels) - 0.5, -0.5), yticks=[])
        axes.set_title(short(machine, int(width / canvas.LETTER)))
        axes.spines["left"].set_visible(False)
        canvas.mark(axes.xaxis, ends, width, "x")
        axes.grid(True, axis="x", color="#dddddd")
        canvas.caption(axes, "slowdown", width / 2, -0.36)
        if index == 0:
            axes.set_yticks(range(len(labels)), labels)
            axes.get_yticklabels()[-1].set_fontweight("bold")
        _draw_panel(axes, [rows.get(name, []) for name in names])
    note = (
        f"These are {len(pairs):,} of {len(chosen):,} points." if len(pairs) < len(chosen) else ""
    )
    return [Drawing("kernels", "Slowdowns of the numeric kernels", figure, note)]


def _rows(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    """One machine's pairs by label. A kernel that two sources measured has a row for each."""
    sources = Counter(name for name, _ in {(_name(p), wording.origin(p)) for p in pairs})
    return digest.grouped(
        pairs, lambda p: f"{_name(p)}, {wording.origin(p)}" if sources[_name(p)] > 1 else _name(p)
    )


def _name(pair: Pair) -> str:
    _, workload, params = pair.reference.experiment
    words = (word for word in (*params.split(), pair.reference.mte) if word not in _USUAL)
    return " ".join([workload, *(word.removeprefix("form=") for word in words)])


def _model(marks: Sequence[_Mark], is_what_if: bool) -> Line2D:
    x, y = [mark.model for mark in marks], [mark.row for mark in marks]
    if is_what_if:
        return canvas.marks(x, y, "^", color=canvas.BLUE, fillstyle="none", markersize=5, zorder=4)
    return canvas.marks(x, y, "|", color=canvas.VERMILION, markersize=9, markeredgewidth=1.8)


def _marks(rows: Sequence[Sequence[Pair]]) -> list[_Mark]:
    """A mark for each pair, and under them the geometric mean of those that are scored."""
    marks = [
        _Mark(y, log(p.reference.value), log(p.predicted), p.reference.role, bool(p.model.variant))
        for y, group in enumerate(rows)
        for p in group
    ]
    if scored := [mark for mark in marks if mark.role != "suspect" and not mark.is_what_if]:
        theirs = statistics.fmean(mark.reference for mark in scored)
        ours = statistics.fmean(mark.model for mark in scored)
        role = "fit" if any(mark.role == "fit" for mark in scored) else "holdout"
        marks.append(_Mark(len(rows), theirs, ours, role, False))
    return marks


def _draw_panel(axes: Axes, rows: Sequence[Sequence[Pair]]) -> None:
    stripes = [(y, y) for y in range(0, len(rows) + 1, 2)]
    across = [axes.get_xlim()] * len(stripes)
    axes.add_line(canvas.bars(across, stripes, color="#f5f5f5", linewidth=72 * _ROW, zorder=0))

    marks = _marks(rows)
    plain = [mark for mark in marks if not mark.is_what_if]
    gaps, heights = [(m.reference, m.model) for m in plain], [(m.row, m.row) for m in plain]
    axes.add_line(canvas.bars(gaps, heights, color=canvas.VERMILION, linewidth=1, alpha=0.4))
    axes.add_line(_model(plain, False))
    axes.add_line(_model([mark for mark in marks if mark.is_what_if], True))
    for role in ("holdout", "fit", "suspect"):
        own = [mark for mark in marks if mark.role == role]
        x, y = [mark.reference for mark in own], [mark.row for mark in own]
        axes.add_line(canvas.measured(x, y, "o", canvas.INK, role))
