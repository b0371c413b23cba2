"""The bundled machines' cross-validated errors, which reports and `--overhead` quote."""

import json
import statistics
from collections.abc import Sequence
from dataclasses import replace

from mtesim.engines import trust
from mtesim.spec.bands import band_of
from mtesim.util.paths import HARDWARE, SIMULATED
from mtesim.validation import breakdown, digest, measurements, points, scoring
from mtesim.validation.scoring import Comparison, Pair

PREDICTIONS = SIMULATED / "cross-validated.csv"


def compared() -> Comparison:
    """The recorded predictions beside silicon. Each was made without its point, so is held out."""
    measured = points.reduce(measurements.read(sorted(HARDWARE.glob("*.csv"))))
    held = [replace(point, role="holdout") for point in measured if point.role != "suspect"]
    return scoring.score(points.reduce(measurements.read([PREDICTIONS])), held)


def as_json(comparison: Comparison) -> str:
    """A user knows only the simulated slowdown, so the bands under "machines" are the model's."""
    machines = {}
    slowdowns = breakdown.held_out(comparison.pairs)
    for machine, its in digest.grouped(slowdowns, digest.machine_of).items():
        bands = {"all": its, **digest.grouped(its, lambda pair: band_of(pair.predicted))}
        machines[machine] = {band: _errors(group) for band, group in bands.items()}
    scores = {**vars(comparison.holdout), **breakdown.as_dicts(comparison.pairs)}
    document = {"format": trust.FORMAT, "machines": machines, "scores": _rounded(scores)}
    return json.dumps(document, indent=1) + "\n"


def _errors(pairs: Sequence[Pair]) -> dict[str, float]:
    errors = [abs(pair.error_pct) for pair in pairs]
    return {
        "points": len(errors),
        "mean_pct": round(statistics.fmean(errors), 1),
        "worst_pct": round(max(errors), 1),
    }


def _rounded(value: object) -> object:
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    return round(value, 2) if isinstance(value, float) else value
