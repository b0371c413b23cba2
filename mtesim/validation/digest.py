"""What the report and the terminal pick out of a comparison too large to show whole."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from mtesim.spec import workloads
from mtesim.validation import scoring
from mtesim.validation.scoring import CLIFF, Pair, Score

_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Limits:
    """The most that a page shows, which bounds its size and the time that it takes to draw."""

    rows: int
    markers: int
    panels: int
    heat_maps: int
    figure_rows: int
    machines: int
    is_sample: bool = False


_WHOLE = Limits(rows=2500, markers=3000, panels=60, heat_maps=7, figure_rows=50, machines=12)
_SAMPLE = Limits(
    rows=200, markers=1000, panels=2, heat_maps=1, figure_rows=10, machines=7, is_sample=True
)
_LARGE = 10_000


def limits(pairs: Sequence[Pair]) -> Limits:
    return _WHOLE if len(pairs) <= _LARGE else _SAMPLE


class MachineScore(NamedTuple):
    machine: str
    holdout: Score
    fit: Score


def grouped(pairs: Iterable[Pair], key: Callable[[Pair], _Key]) -> dict[_Key, list[Pair]]:
    groups: dict[_Key, list[Pair]] = defaultdict(list)
    for pair in pairs:
        groups[key(pair)].append(pair)
    return groups


def machine_of(pair: Pair) -> str:
    return pair.reference.experiment.machine


def parameters(pair: Pair) -> dict[str, str]:
    words = (word.partition("=") for word in pair.reference.experiment.params.split())
    return {key: value for key, _, value in words}


def natural_order(pair: Pair) -> tuple[object, ...]:
    """A sort key that puts size=64KiB before size=2MiB, and a baseline before its slowdowns."""
    point = pair.reference
    params = [(k, workloads.parse_size(v) or 0, v) for k, v in parameters(pair).items()]
    return (*point.experiment[:2], params, point.source, point.mte != "off", point.mte)


def by_machine(pairs: Sequence[Pair], limit: int) -> tuple[list[MachineScore], int]:
    """The scores of the machines with the most points, and how many machines that leaves out."""
    groups = grouped(pairs, machine_of)
    names = sorted(heapq.nlargest(limit, groups, key=lambda name: len(groups[name])))
    scores = [
        MachineScore(name, *(scoring.score_role(groups[name], r) for r in ("holdout", "fit")))
        for name in names
    ]
    return scores, len(groups) - len(names)


def worst(pairs: Iterable[Pair], limit: int) -> list[Pair]:
    """The largest errors, worst first. Points that count towards no score come last."""
    return heapq.nlargest(limit, pairs, key=lambda pair: (pair.is_scored, abs(pair.error_pct)))


def cliffs(slowdowns: Iterable[Pair], limit: int) -> list[Pair]:
    """The tallest measured cliffs: each workload's tallest, before any on a second machine."""
    tallest: dict[tuple[str, str], Pair] = {}
    steep = (pair for pair in slowdowns if pair.reference.value >= CLIFF and pair.is_scored)
    for pair in sorted(steep, key=lambda pair: -pair.reference.value):
        tallest.setdefault((machine_of(pair), pair.reference.experiment.workload), pair)
    workloads = grouped(tallest.values(), lambda pair: pair.reference.experiment.workload)
    ranked = [(rank, pair) for group in workloads.values() for rank, pair in enumerate(group)]
    ranked.sort(key=lambda item: (item[0], -item[1].reference.value))
    return sorted((pair for _, pair in ranked[:limit]), key=lambda pair: -pair.reference.value)
