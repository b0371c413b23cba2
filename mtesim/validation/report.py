"""The comparison as files: report.html for people and summary.json for programs."""

import base64
import dataclasses
import io
import json
import warnings
from collections.abc import Sequence
from pathlib import Path

import jinja2

from mtesim.validation import agreement, plot, wording
from mtesim.validation.points import Point
from mtesim.validation.scoring import CLIFF, Comparison, Pair

SUMMARY_FORMAT = 1
_MAX_ROWS = 1000


def write_html(
    path: Path, comparison: Comparison, max_error: float | None, inputs: Sequence[Path]
) -> None:
    """Write one page that needs no other file."""
    own = path.with_name(agreement.FILE_NAME)
    _render(
        path,
        "report.html.j2",
        agreement=agreement.read(own if own.exists() else agreement.RECORDED),
        recorded=not own.exists(),
        embedded=True,
        comparison=comparison,
        verdict=wording.verdict(comparison, max_error),
        engines=_engines(comparison),
        slowdowns=[pair for pair in comparison.pairs if pair.is_slowdown],
        baselines=[pair for pair in comparison.pairs if not pair.is_slowdown],
        plot=_plot_as_base64(comparison),
        inputs=[file.name for file in inputs],
        wording=wording,
        cliff=CLIFF,
        max_rows=_MAX_ROWS,
    )


def write_engines_html(path: Path, found: agreement.Agreement) -> None:
    """Write the comparison of the engines as a page of its own."""
    _render(path, "crosscheck.html.j2", agreement=found, recorded=False, embedded=False)


def _render(path: Path, template: str, **values: object) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template).render(
        negligible=agreement.NEGLIGIBLE_PER_OP, **values
    )
    path.write_text(page, encoding="utf-8", errors="replace")


def write_summary(path: Path, comparison: Comparison, max_error: float | None) -> None:
    """Write the hold-out score at the top level, then the fit score and every point."""
    judged = max_error is not None and comparison.holdout.slowdowns > 0
    summary = {
        "format": SUMMARY_FORMAT,
        **dataclasses.asdict(comparison.holdout),
        "max_error_pct": max_error,
        "passed": not comparison.holdout.exceeds(max_error or 0) if judged else None,
        "engines": _engines(comparison),
        "reference_is_silicon": not comparison.emulators,
        "fit": dataclasses.asdict(comparison.fit),
        "points": [_describe_pair(pair) for pair in comparison.pairs],
        "unmatched": [{**_identify(u.point), "why": u.why} for u in comparison.unmatched],
    }
    path.write_text(json.dumps(summary, indent=1) + "\n", encoding="utf-8")


def _engines(comparison: Comparison) -> list[str]:
    return sorted({pair.model.engine for pair in comparison.pairs} - {""})


def _identify(point: Point) -> dict[str, object]:
    return {**point.experiment._asdict(), "mte": point.mte, "metric": point.metric}


def _describe_pair(pair: Pair) -> dict[str, object]:
    return {
        **_identify(pair.reference),
        "model": pair.predicted,
        "reference": pair.reference.value,
        "error_pct": pair.error_pct,
        "role": pair.role,
        "variant": pair.model.variant,
        "source": pair.reference.source,
        "reference_engine": pair.reference.engine,
    }


def _plot_as_base64(comparison: Comparison) -> str:
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables spell such names out
        plot.scatter(comparison).savefig(image, format="png", dpi=150)
    return base64.b64encode(image.getvalue()).decode("ascii")
