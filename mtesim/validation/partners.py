"""Chooses the simulated points to compare with a reference point."""

import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from mtesim.spec.workloads import COMPILERS
from mtesim.util.errors import UsageError
from mtesim.validation.points import Experiment, Point

_Key = TypeVar("_Key")


class Runs:
    """The model's points, by experiment and mode."""

    def __init__(self, model: Iterable[Point]) -> None:
        self._runs = _grouped(model, lambda point: (point.experiment, point.mte))
        self._variants: dict[tuple[Experiment, str], dict[str, _Builds]] = {}

    def partners(self, reference: Point) -> Sequence[Point]:
        """The best run of each variant, or of the reference's own if it is a what-if."""
        key = (reference.experiment, reference.mte)
        runs = self._runs.get(key, ())
        if not runs or (len(runs) == 1 and not reference.variant):
            return runs
        if key not in self._variants:
            by_variant = _grouped(runs, lambda point: point.variant.lower())
            self._variants[key] = {name: _Builds(group) for name, group in by_variant.items()}
        variants = self._variants[key]
        if not reference.variant:
            return [builds.nearest(reference) for builds in variants.values()]
        own = variants.get(reference.variant.lower())
        return [own.nearest(reference)] if own else []


class _Builds:
    """The runs of one experiment, mode and variant, in order of clock."""

    __slots__ = ("_all", "_by_compiler")

    def __init__(self, runs: Sequence[Point]) -> None:
        self._all = sorted(runs, key=_clock)
        self._by_compiler = _grouped(self._all, lambda point: point.compiler)

    def nearest(self, reference: Point) -> Point:
        """The run with the reference's compiler (or none, or the default), nearest in clock."""
        find = self._by_compiler.get
        runs = find(reference.compiler) or find("") or find(COMPILERS[0]) or self._all
        if len(runs) == 1:
            return runs[0]
        index = bisect.bisect_left(runs, _nearest_clock(runs, reference.ghz), key=_clock)
        best = runs[index]
        if index + 1 < len(runs) and runs[index + 1].ghz == best.ghz:
            raise UsageError(
                f"{runs[index + 1].where}: {best.experiment} mte={best.mte} is also at "
                f"{best.where} with another engine, compiler, source or role; "
                "compare one set of simulated results at a time"
            )
        return best


def _nearest_clock(runs: Sequence[Point], ghz: float | None) -> float:
    """With no clock given, take a run that has none, or assume an unpinned core: the fastest."""
    if ghz is None:
        return _clock(runs[0]) and _clock(runs[-1])
    above = bisect.bisect_left(runs, ghz, key=_clock)
    clocks = [run.ghz for run in runs[max(above - 1, 0) : above + 1] if run.ghz]
    return min(clocks, key=lambda clock: abs(clock - ghz), default=0)


def _clock(point: Point) -> float:
    return point.ghz or 0


def _grouped(points: Iterable[Point], key: Callable[[Point], _Key]) -> dict[_Key, list[Point]]:
    groups = defaultdict(list)
    for point in points:
        groups[key(point)].append(point)
    return groups
