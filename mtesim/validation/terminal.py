"""The comparison on standard output, in about 25 lines of 80 columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.table import Table
from rich.text import Text

from mtesim.report import tables
from mtesim.report.labels import short
from mtesim.spec import workloads
from mtesim.validation import breakdown, digest, wording
from mtesim.validation.points import Point
from mtesim.validation.scoring import Comparison, Pair

_WIDTH = 80
_TABLE_LINES = 17
_MAX_MACHINES = 7
_MAX_UNMATCHED = 2
_WORST = 3
_MACHINE_WIDTH = 16


def show(comparison: Comparison, max_error: float | None, report: Path) -> None:
    """Print slowdowns (or times, if there are only those), leftovers, and the verdict."""
    console = tables.console(_WIDTH)
    reference = comparison.reference_name
    pairs = [pair for pair in comparison.pairs if pair.is_slowdown] or comparison.pairs
    leftovers = list(_leftovers(comparison))
    room = _TABLE_LINES - len(leftovers)

    sections = digest.grouped(pairs[:room], _heading)
    if len(pairs) + len(sections) < room:
        lines = _points(dict(sorted(sections.items())), reference, with_machine=False)
    else:
        machines = _machines(comparison.pairs)
        console.print(machines)
        sections = _highlights(pairs, room - machines.row_count - 1)
        lines = _points(sections, reference, with_machine=True)
        if what_ifs := sum(1 for pair in pairs if pair.model.variant):
            leftovers.append(
                f"The report has {wording.count(what_ifs, 'what-if point')}, unscored."
            )
    console.print(*lines, sep="\n")
    for leftover in leftovers:
        console.print(short(leftover, 2 * _WIDTH), style="dim")

    console.print("\n" + wording.headline(comparison.holdout, reference), style="bold")
    console.print("\n".join(_details(comparison, max_error)))
    console.print(f"Report: {report}", soft_wrap=True)


def _heading(pair: Pair) -> str:
    """Sections carry what their rows share, so that a row fits."""
    shared = (digest.machine_of(pair), wording.origin(pair), *wording.remarks(pair))
    return ", ".join(filter(None, shared))


def _highlights(pairs: Sequence[Pair], lines: int) -> dict[str, list[Pair]]:
    cliffs = digest.cliffs((p for p in pairs if p.is_slowdown), max(lines - _WORST - 2, 6))
    worst = digest.worst(pairs, max(lines - len(cliffs) - 2, _WORST))
    sections = {"The tallest cliffs": cliffs, f"The worst of {len(pairs):,} points": worst}
    return {heading: chosen for heading, chosen in sections.items() if chosen}


def _machines(pairs: Sequence[Pair]) -> Table:
    table = Table("Hold-out error", box=None, pad_edge=False)
    for heading in ("points", "mean", "worst", "MTE free", "cliffs found", "invented"):
        table.add_column(heading, justify="right", no_wrap=True)
    scores, left_out = digest.by_machine(pairs, _MAX_MACHINES)
    for machine, held, _ in scores:
        table.add_row(
            short(machine, _MACHINE_WIDTH),
            f"{held.slowdowns:,}",
            wording.percent(held.mean_abs_error_pct),
            wording.percent(held.worst_abs_error_pct),
            wording.percent(held.mte_is_free_mean_abs_error_pct),
            f"{held.cliffs_found} of {held.cliffs_found + held.cliffs_missed}",
            str(held.cliffs_invented),
        )
    if left_out:
        table.add_row(f"and {left_out:,} more", style="dim")
    return table


def _points(sections: dict[str, list[Pair]], reference: str, with_machine: bool) -> Iterator[Text]:
    """Laid out here, because a heading runs across the columns, which a rich Table cannot do."""
    header = ("model", reference, "error", "role")
    figures = [_figures(pair) for chosen in sections.values() for pair in chosen]
    widths = [max(map(len, column)) + 1 for column in zip(header, *figures, strict=True)]
    room = _WIDTH - sum(widths)

    def line(name: str, cells: Sequence[str], style: str) -> Text:
        text = Text(short(name, room), style)
        text.truncate(room, pad=True)
        return text.append("".join(map(str.rjust, cells, widths)))

    for index, (heading, chosen) in enumerate(sections.items()):
        if index == 0 and len(heading) <= room:
            yield line(heading, header, "bold")
        else:
            if index == 0:
                yield line("", header, "bold")
            yield Text(short(heading, _WIDTH), "bold")
        for pair in chosen:
            name = f" {_name(pair.reference)}"
            if with_machine:
                variant = f" with {pair.model.variant}" if pair.model.variant else ""
                name = f" {short(digest.machine_of(pair), _MACHINE_WIDTH)}{name}{variant}"
            yield line(name, _figures(pair), "" if pair.is_scored else "dim")


def _figures(pair: Pair) -> tuple[str, ...]:
    metric = pair.reference.metric
    values = (wording.quantity(value, metric) for value in (pair.predicted, pair.reference.value))
    return (*values, wording.error(pair), pair.role)


def _name(point: Point) -> str:
    """A point's short name, which omits sync mode and every default parameter but size."""
    _, workload, params = point.experiment
    usual = {"sync"}
    if workload in workloads.names():
        declared = workloads.load(workload).parameters
        usual |= {f"{p.name}={p.default}" for p in declared if p.name != "size"}
    return " ".join([workload, *(w for w in (*params.split(), point.mte) if w not in usual)])


def _leftovers(comparison: Comparison) -> Iterator[str]:
    if len(comparison.unmatched) > _MAX_UNMATCHED:
        counts = Counter(item.why for item in comparison.unmatched)
        yield "Unmatched: " + ", ".join(f"{n:,} {why}" for why, n in counts.items()) + "."
        return
    for item in comparison.unmatched:
        yield f"Unmatched: {item.point.experiment} mte={item.point.mte}: {item.why}"


def _details(comparison: Comparison, max_error: float | None) -> Iterator[str]:
    held, fit, percent = comparison.holdout, comparison.fit, wording.percent
    if outcome := wording.outcome(held, max_error):
        yield outcome
    if held.slowdowns:
        yield (
            f"That is {wording.against_free(held)} assuming that MTE is free: "
            f"{percent(held.mte_is_free_mean_abs_error_pct)}."
        )
        yield (
            f"Median {percent(held.median_abs_error_pct)}, "
            f"worst {percent(held.worst_abs_error_pct)}. Cliffs: {held.cliffs_found} found, "
            f"{held.cliffs_missed} missed, {held.cliffs_invented} invented."
        )
    if len(bands := breakdown.of(comparison.pairs)["by_band"]) > 1:
        errors = (f"{band} {percent(score.mean_abs_error_pct)}" for band, score in bands.items())
        yield f"By the size of the slowdown: {', '.join(errors)}."
    others = {
        "hold-out times": held.baseline_mean_abs_error_pct,
        "fit slowdowns": fit.mean_abs_error_pct,
    }
    if means := [f"{what} {percent(mean)}" for what, mean in others.items() if mean is not None]:
        yield f"Mean error of {', and of '.join(means)}."
    yield from wording.provenance(comparison)
