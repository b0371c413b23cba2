"""The comparison as files: report.html for people and summary.json for programs."""

import dataclasses
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TextIO, TypeVar

from mtesim.engines import trust
from mtesim.report import canvas, figure_files, pages
from mtesim.spec.bands import BANDS
from mtesim.validation import agreement, breakdown, digest, instructions, misses, wording
from mtesim.validation.plot import diagonal, heatmaps, kernels, sweeps
from mtesim.validation.scoring import CLIFF, Comparison, Pair, Unmatched

SUMMARY_FORMAT = 1
_WORST = 15
_BATCH = 500

_Item = TypeVar("_Item")


def write_html(
    path: Path, comparison: Comparison, max_error: float | None, inputs: Sequence[Path]
) -> None:
    """Write one page that needs no other file, and its figures as PDFs in a folder beside it."""
    own = path.with_name(agreement.FILE_NAME)
    engines = agreement.read(own if own.exists() else agreement.RECORDED)
    pairs, reference = comparison.pairs, comparison.reference_name
    limits = digest.limits(pairs)
    slowdowns = [pair for pair in pairs if pair.is_slowdown]
    times = [pair for pair in pairs if not pair.is_slowdown]
    worst_slowdowns, worst_times = (digest.worst(part, limits.rows) for part in (slowdowns, times))
    listed = pairs
    if len(pairs) > limits.rows:
        listed = digest.worst([*worst_slowdowns, *worst_times], limits.rows)
    _render(
        path,
        "report.html.j2",
        **_figures(path.with_name(figure_files.FOLDER), slowdowns, times, reference, limits),
        comparison=comparison,
        reference=reference,
        max_error=max_error,
        breakdown=breakdown.of(pairs),
        cross_validated=_cross_validated(pairs),
        bands=BANDS,
        machines=digest.by_machine(pairs, limits.machines),
        instructions=instructions.table(pairs, limits.machines),
        worst_slowdowns=worst_slowdowns[:_WORST],
        misses=misses.by_cause(listed),
        worst_times=worst_times[:_WORST],
        listed=sorted(listed, key=digest.natural_order),
        suspects=[pair for pair in pairs if pair.reference.role == "suspect"],
        max_rows=limits.rows,
        inputs=[file.name for file in inputs],
        agreement=engines,
        recorded=not own.exists(),
    )


def _cross_validated(pairs: Sequence[Pair]) -> dict[str, object] | None:
    """The bundled machines' recorded scores, if the comparison is of any of them."""
    scores = trust.scores()
    return (
        scores if any(digest.machine_of(pair) in scores["by_machine"] for pair in pairs) else None
    )


def _figures(
    folder: Path, slowdowns: list[Pair], times: list[Pair], reference: str, limits: digest.Limits
) -> dict[str, object]:
    figure_files.clear(folder)
    plotted_times = [] if slowdowns and limits.is_sample else times
    with canvas.style(limits.is_sample):
        swept, sweep_note = sweeps.draw([*slowdowns, *times], reference, limits.panels)
        maps, map_note = heatmaps.draw(slowdowns, reference, limits)
        drawings = {
            "scatter": diagonal.draw("slowdowns", slowdowns, reference, limits.markers),
            "sweeps": swept,
            "heat_maps": maps,
            "kernels": kernels.draw(slowdowns, reference, limits),
            "times": diagonal.draw("times", plotted_times, reference, limits.markers),
        }
        images = {
            section: [figure_files.save(drawing, folder) for drawing in drawn]
            for section, drawn in drawings.items()
        }
    return {"images": images, "sweep_note": sweep_note, "map_note": map_note}


def write_engines_html(path: Path, found: agreement.Agreement) -> None:
    """Write the comparison of the engines as a page of its own."""
    _render(path, "crosscheck.html.j2", agreement=found, recorded=False)


def _render(path: Path, template: str, **values: object) -> None:
    shared = {
        "wording": wording,
        "cliff": CLIFF,
        "tolerance": misses.TOLERANCE_PCT,
        "negligible": agreement.NEGLIGIBLE_PER_OP,
    }
    pages.write(path, template, shared, **values)


def write_summary(path: Path, comparison: Comparison, max_error: float | None) -> None:
    """Write the hold-out score at the top level, then the fit score and a line for each point."""
    judged = max_error is not None and comparison.holdout.slowdowns > 0
    scores = {
        "format": SUMMARY_FORMAT,
        **dataclasses.asdict(comparison.holdout),
        "max_error_pct": max_error,
        "passed": not comparison.holdout.exceeds(max_error or 0) if judged else None,
        "engines": wording.engines(comparison),
        "reference_is_silicon": not comparison.emulators,
        "fit": dataclasses.asdict(comparison.fit),
        **breakdown.as_dicts(comparison.pairs),
        "cross_validated": _cross_validated(comparison.pairs),
    }
    with path.open("w", encoding="utf-8") as file:
        file.write(json.dumps(scores, indent=1).removesuffix("\n}"))
        _write_list(file, "points", comparison.pairs, describe_pair)
        _write_list(file, "unmatched", comparison.unmatched, _describe_unmatched)
        file.write("\n}\n")


def _write_list(
    file: TextIO, key: str, items: Sequence[_Item], describe: Callable[[_Item], dict[str, object]]
) -> None:
    """In batches and without `indent`, which would turn json's C encoder off."""
    file.write(f',\n "{key}": [')
    for start in range(0, len(items), _BATCH):
        batch = json.dumps(list(map(describe, items[start : start + _BATCH])), check_circular=False)
        # A quote inside a string is escaped, so this matches only between items.
        lines = batch[1:-1].replace(', {"machine":', ',\n  {"machine":')
        file.write(f"{',' if start else ''}\n  {lines}")
    file.write("\n ]")


def describe_pair(pair: Pair) -> dict[str, object]:
    point = pair.reference
    machine, workload, params = point.experiment
    return {
        "machine": machine,
        "workload": workload,
        "params": params,
        "mte": point.mte,
        "metric": point.metric,
        "model": pair.predicted,
        "reference": point.value,
        "error_pct": pair.error_pct,
        "role": pair.role,
        "variant": pair.model.variant,
        "source": point.source,
        "reference_engine": point.engine,
        "compiler": point.compiler,
    }


def _describe_unmatched(item: Unmatched) -> dict[str, object]:
    point = item.point
    return {**point.experiment._asdict(), "mte": point.mte, "metric": point.metric, "why": item.why}
