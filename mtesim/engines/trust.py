"""How far a simulated slowdown can be trusted: the machine's record, and what we only infer.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from mtesim.engines.results import Result
from mtesim.spec.bands import BANDS, band_of
from mtesim.util.paths import SIMULATED

FORMAT = 1
RECORD = SIMULATED / "errors.json"
"""Cross-validated errors: each machine's by the *simulated* slowdown, and all scores."""

_FEWEST_POINTS = 5
_LARGE_SHARE = 0.1
_NO_WHAT_IFS = ("core.ghz", "dram.scatter_seed", "mte.preferred_mode", "mte.timing")


@dataclass(frozen=True)
class Inference:
    """A mechanism that no vendor describes. docs/model.md gives the evidence."""

    name: str
    keys: tuple[str, ...]
    """The mechanism is on if the first of these is not 0 or false."""
    stall_counter: str = ""


INFERENCES = (
    Inference("longer checks", ("store_check.vector_cycles", "store_check.restart_cycles")),
    Inference("replayed checks", ("store_check.miss_cycles",), "store_check_stall_cycles"),
    Inference("late forwarding to checked loads", ("forwarding.checked_load_cycles",)),
    Inference("check slots", ("check_slots.count",), "check_slot_stall_cycles"),
    Inference("forwarded loads that wait for their line", ("forwarding.reads_line",)),
    Inference(
        "the forwarding flaw",
        (
            "forwarding.alias_bits",
            "forwarding.from_checked_stores",
            "forwarding.checked_store_cycles",
        ),
        "forwarding_stall_cycles",
    ),
    Inference("prefetching that stops at a changing tag", ("l2.prefetch_needs_steady_tag",)),
    Inference(
        "the memory governor",
        ("governor.counts_checks", "governor.unclocked_ns", "dram.slow_clock_ns"),
    ),
    Inference("a system cache without tags", ("l3.near_ways", "l3.far_ns")),
    Inference(
        "the tag store's MSHRs",
        ("tagstore.misses_per_channel", "tagstore.max_misses"),
        "tag_miss_stall_cycles",
    ),
)


@cache
def _document() -> dict[str, Any]:
    return dict(json.loads(RECORD.read_text()))


def _record() -> dict[str, Any]:
    return dict(_document()["machines"])


def scores() -> dict[str, Any]:
    """The scores of all the bundled machines, in the form of summary.json."""
    return dict(_document()["scores"])


def record_of(machine: str, slowdown: float) -> str:
    """The errors of like predictions for `machine`, which is a bundled name or else a file."""
    if not (bands := _record().get(machine)):
        return "unknown for this machine; `mtesim validate --hardware` measures it"
    band = band_of(slowdown)
    scope, score = f"predictions {BANDS[band]}", bands.get(band)
    if not score or score["points"] < _FEWEST_POINTS:
        scope, score = "predictions of any size", bands["all"]
    return (
        f"{score['points']} cross-validated {scope} on {machine} were {score['mean_pct']:.0f}% "
        f"from silicon on average, and {score['worst_pct']:.0f}% at worst"
    )


def record_for(result: Result, slowdown: float) -> str:
    """As `record_of`, for the machine that a run started from."""
    given = next((o for o in result.options if o.startswith("--machine=")), "")
    record = record_of(given.removeprefix("--machine="), slowdown)
    is_changed = _changed_keys(result) or result.machine.get("plugins")
    return f"{record}; this changed machine was never measured" if is_changed else record


def doubts(result: Result) -> Iterator[str]:
    """The inferred mechanisms that a what-if changes, or spends much of its time in."""
    if not (changed := _changed_keys(result)):
        return
    for inference in INFERENCES:
        section, name = inference.keys[0].split(".")
        stalls = result.counters[inference.stall_counter]
        is_busy = result.machine[section].get(name) and stalls > _LARGE_SHARE * result.cycles
        if is_busy or changed.intersection(inference.keys):
            yield (
                f"this what-if leans on {inference.name}, which is our inference or assumption "
                "and not a documented mechanism (see docs/model.md)"
            )


def _changed_keys(result: Result) -> set[str]:
    bases = result.machine["provenance"]
    return {key for key in bases if bases[key]["basis"] == "set" and key not in _NO_WHAT_IFS}
