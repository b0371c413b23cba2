"""The words and numbers that the terminal, the page and its figures share."""

from collections.abc import Sequence

from mtesim.report.labels import short
from mtesim.spec import workloads
from mtesim.validation.scoring import CLIFF, Comparison, Pair, Score

ROLES = {"holdout": "hold-out", "fit": "fit", "suspect": "suspect", "what-if": "what-if"}
METRICS = {
    "slowdown": "slowdown",
    "ns_per_op": "ns an operation",
    "cycles_per_op": "cycles an operation",
}
_UNITS = {"slowdown": "x", "cycles_per_op": " cyc", "ns_per_op": " ns"}
_ENGINES = {"quick": "the quick engine"}
_MAX_NAMES = 4


def number(value: float) -> str:
    if not 0.01 <= value < 1e6:
        return f"{value:.2g}"
    return f"{value:.{2 if value < 100 else 0}f}"


def quantity(value: float, metric: str) -> str:
    """A slowdown or a time, with its unit."""
    return number(value) + _UNITS[metric]


def size(total: int) -> str:
    text = workloads.format_size(total)
    return text if text.endswith("B") else f"{text}B"


def percent(error: float | None, sign: str = "") -> str:
    if error is None:
        return "-"
    return f"{round(error, 1) + 0:{sign}{'.1f' if error < 1e6 else '.2g'}}%"


def error(pair: Pair) -> str:
    """The signed error, in brackets if it counts towards no score."""
    text = percent(pair.error_pct, "+")
    return text if pair.is_scored else f"({text})"


def count(total: int, noun: str) -> str:
    return f"{total:,} {noun}{'' if total == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(short(name, 40) for name in names[:_MAX_NAMES])
    return shown if len(names) <= _MAX_NAMES else f"{shown} and {len(names) - _MAX_NAMES:,} more"


def origin(pair: Pair) -> str:
    """What tells apart two measurements of one thing."""
    point = pair.reference
    build = ", ".join(filter(None, (point.compiler, "" if point.is_silicon else point.engine)))
    return f"{point.source} ({build})" if point.source and build else point.source or build


def remarks(pair: Pair) -> list[str]:
    """What a reader must know before trusting this pair."""
    notes = []
    if pair.model.variant:
        notes.append(f"with {pair.model.variant}")
    if not pair.reference.is_silicon:
        notes.append(f"reference is {pair.reference.engine}")
    if pair.clocks_differ:
        notes.append(f"simulated at {pair.model.ghz:g} GHz, not {pair.reference.ghz:g}")
    return notes


def cliff(pair: Pair) -> str:
    """A label for a cliff that only the model, or only the reference, has."""
    ours, theirs = pair.predicted >= CLIFF, pair.reference.value >= CLIFF
    if ours == theirs or not (pair.is_slowdown and pair.is_scored):
        return ""
    return "cliff invented" if ours else "cliff missed"


def engines(comparison: Comparison) -> list[str]:
    return sorted({pair.model.engine for pair in comparison.pairs} - {""})


def provenance(comparison: Comparison) -> list[str]:
    """Where the two sides' figures came from."""
    names = [_ENGINES.get(name, name) for name in engines(comparison)]
    lines = [
        f"The model's figures were made by {listed(names)}."
        if names
        else "The model's file does not say which engine made its figures."
    ]
    if emulators := comparison.emulators:
        lines.append(f"Reference rows from {listed(emulators)} are not silicon.")
    return lines


def headline(held: Score, reference: str) -> str:
    if not held.slowdowns:
        return "No hold-out slowdown was compared, so there is no headline error."
    return (
        f"Mean slowdown error against {reference}: {percent(held.mean_abs_error_pct)} "
        f"on {count(held.slowdowns, 'hold-out point')}."
    )


def outcome(held: Score, max_error: float | None) -> str:
    """PASS or FAIL against --max-error. Empty without a limit or without hold-out points."""
    if max_error is None or not held.slowdowns:
        return ""
    result = "FAIL: over" if held.exceeds(max_error) else "PASS: within"
    return f"{result} the limit of {max_error:g}%."


def against_free(held: Score) -> str:
    """How the model compares with assuming that MTE is free, at the printed precision."""
    ours = round(held.mean_abs_error_pct or 0, 1)
    free = round(held.mte_is_free_mean_abs_error_pct or 0, 1)
    if ours >= free:
        return "worse than" if ours > free else "no better than"
    return "better than" if ours < 0.9 * free else "little better than"
