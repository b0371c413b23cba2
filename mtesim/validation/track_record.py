"""Makes the record of errors that mtesim/engines/trust.py quotes beside a slowdown."""

import json
import statistics
from collections.abc import Sequence

from mtesim.engines import trust
from mtesim.spec.bands import band_of
from mtesim.validation import breakdown, digest
from mtesim.validation.scoring import Pair


def as_json(pairs: Sequence[Pair]) -> str:
    """A user knows only the simulated slowdown, so the bands here are the model's."""
    machines = {}
    for machine, its in digest.grouped(breakdown.held_out(pairs), digest.machine_of).items():
        bands = {"all": its, **digest.grouped(its, lambda pair: band_of(pair.predicted))}
        machines[machine] = {band: _errors(group) for band, group in bands.items()}
    document = {"format": trust.FORMAT, "machines": machines}
    return json.dumps(document, indent=1, sort_keys=True) + "\n"


def _errors(pairs: Sequence[Pair]) -> dict[str, float]:
    errors = [abs(pair.error_pct) for pair in pairs]
    return {
        "points": len(errors),
        "mean_pct": round(statistics.fmean(errors), 1),
        "worst_pct": round(max(errors), 1),
    }
