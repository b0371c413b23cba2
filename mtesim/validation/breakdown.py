"""The error of the hold-out slowdowns by band, by machine and by workload."""

import heapq
from collections.abc import Callable, Sequence

from mtesim.spec.bands import BANDS, band_of
from mtesim.validation import digest, scoring
from mtesim.validation.scoring import Pair, Score

_MOST_GROUPS = 100


def of(pairs: Sequence[Pair]) -> dict[str, dict[str, Score]]:
    """For each way to group the points, each group's score. A band is that of the reference."""
    held = held_out(pairs)
    bands = _scores(held, lambda pair: band_of(pair.reference.value))
    return {
        "by_band": {band: bands[band] for band in BANDS if band in bands},
        "by_machine": _scores(held, digest.machine_of),
        "by_workload": _scores(held, lambda pair: pair.reference.experiment.workload),
    }


def as_dicts(pairs: Sequence[Pair]) -> dict[str, dict[str, dict[str, object]]]:
    """As `of`, for JSON. A group has only slowdowns, so its score leaves out the times."""
    return {
        grouping: {
            name: {key: value for key, value in vars(score).items() if "baseline" not in key}
            for name, score in scores.items()
        }
        for grouping, scores in of(pairs).items()
    }


def held_out(pairs: Sequence[Pair]) -> list[Pair]:
    return [pair for pair in pairs if pair.is_slowdown and pair.role == "holdout"]


def _scores(held: Sequence[Pair], key: Callable[[Pair], str]) -> dict[str, Score]:
    groups = digest.grouped(held, key)
    largest = heapq.nlargest(_MOST_GROUPS, groups, key=lambda name: len(groups[name]))
    return {name: scoring.score_role(groups[name], "holdout") for name in sorted(largest)}
