"""The words and numbers that the terminal and the HTML report share."""

from collections.abc import Sequence

from mtesim.validation.scoring import Comparison, Pair

_UNITS = {"slowdown": "x", "cycles_per_op": " cyc", "ns_per_op": " ns"}


def quantity(value: float, metric: str) -> str:
    """A slowdown or a time, with its unit."""
    return f"{value:.{2 if value < 100 else 0}f}{_UNITS[metric]}"


def percent(error: float | None) -> str:
    return "-" if error is None else f"{error:.1f}%"


def error(pair: Pair) -> str:
    """The signed error, in brackets if it counts towards no score."""
    text = f"{round(pair.error_pct, 1) + 0:+.1f}%"
    return text if pair.is_scored else f"({text})"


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


def worst(pairs: Sequence[Pair], limit: int) -> list[Pair]:
    """At most `limit` pairs in their own order: scored ones first, then the largest errors."""
    ranked = sorted(
        range(len(pairs)), key=lambda i: (not pairs[i].is_scored, -abs(pairs[i].error_pct))
    )
    return [pairs[i] for i in sorted(ranked[:limit])]


def verdict(comparison: Comparison, max_error: float | None) -> list[str]:
    """The outcome in a few sentences, the headline first."""
    held, fit = comparison.holdout, comparison.fit
    if held.mean_abs_error_pct is None:
        lines = ["No hold-out slowdown was compared, so there is no headline error."]
    else:
        lines = [
            f"Mean slowdown error against {comparison.reference_name}: "
            f"{percent(held.mean_abs_error_pct)} on {_count(held.slowdowns, 'hold-out point')}.",
            f"Median {percent(held.median_abs_error_pct)}, "
            f"worst {percent(held.worst_abs_error_pct)}; assuming that MTE is free would give "
            f"a mean of {percent(held.mte_is_free_mean_abs_error_pct)}.",
            f"Hold-out cliffs: {held.cliffs_found} found, {held.cliffs_missed} missed, "
            f"{held.cliffs_invented} invented.",
        ]
        if max_error is not None:
            outcome = "FAIL: over" if held.exceeds(max_error) else "PASS: within"
            lines[0] += f" {outcome} the limit of {max_error:g}%."
    if held.baselines:
        lines.append(
            f"Mean baseline error: {percent(held.baseline_mean_abs_error_pct)} "
            f"on {_count(held.baselines, 'hold-out point')}."
        )
    if fit.slowdowns:
        lines.append(
            f"Mean slowdown error on {_count(fit.slowdowns, 'fit point')}: "
            f"{percent(fit.mean_abs_error_pct)}."
        )
    if comparison.emulators:
        lines.append(f"Reference rows from {', '.join(comparison.emulators)} are not silicon.")
    return lines


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
