"""Choosing the windows that gem5 times, from the quick engine's timeline of a region.

The timeline's stretches are grouped into phases of like CPI. Each phase is cut, in order of time,
into strata of equal length, and each stratum gets one window at a random place. The quick engine
decides only where the windows go: none of its cycles enter gem5's estimate.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import itertools
import json
import math
import random
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from mtesim.engines import results
from mtesim.engines.estimates import WARMING_ALLOWANCE
from mtesim.engines.timeline import Stretch

FORMAT = 1
FILE_NAME = "plan.json"

SHORTEST_SAMPLED = 3_000_000
"""Starting gem5 for each of a shorter region's windows would cost more than timing it whole."""
_INSTRUCTIONS_PER_WINDOW = 400_000
_SHORTEST_WINDOW, _LONGEST_WINDOW, _WINDOW_SHARE = 50_000, 200_000, 1 / 200
_FEWEST_WINDOWS = 8
_MOST_WINDOWS_AT_ONE_PERCENT = 200
_MOST_PHASES, _WINDOWS_PER_PHASE = 6, 4
_PLACING_ATTEMPTS = 20

Span = tuple[int, int]
"""A range of a region's instructions, counted from the region's beginning."""


@dataclass(frozen=True)
class Window:
    """Instructions that gem5 runs in detail: first `warm_up` untimed, and then `length` timed."""

    start: int
    warm_up: int
    length: int | None
    """None stands for the rest of the region."""


@dataclass(frozen=True)
class Stratum:
    phase: int
    spans: list[Span]
    window: Window | None
    """None if other windows left no room."""


@dataclass(frozen=True)
class RegionPlan:
    instructions: int
    """The quick engine's count, from which gem5's differs a little."""
    head: Window
    """The region's beginning, which is unlike the rest, and so stands only for itself."""
    strata: list[Stratum]
    """In order of phase, and then of time."""

    @property
    def windows(self) -> list[Window]:
        """In order of time."""
        placed = [stratum.window for stratum in self.strata if stratum.window]
        return [self.head, *sorted(placed, key=lambda window: window.start)]


def whole(instructions: int = 0) -> RegionPlan:
    return RegionPlan(instructions, Window(0, 0, None), [])


def choose(stretches: Sequence[Stretch], error_percent: float, seed: int) -> RegionPlan:
    stretches = [stretch for stretch in stretches if stretch.instructions]
    ends = list(itertools.accumulate(stretch.instructions for stretch in stretches))
    total = ends[-1] if ends else 0
    if total < SHORTEST_SAMPLED:
        return whole(total)
    length = min(max(round(total * _WINDOW_SHARE), _SHORTEST_WINDOW), _LONGEST_WINDOW)
    head = Window(0, 0, 2 * length)

    # A stretch's CPI is noisy. A median of its neighbours' is less so, and keeps a phase's edges.
    cpis = [max(stretch.cycles, 1) / stretch.instructions for stretch in stretches]
    reach = length * len(stretches) // (2 * total)
    as_a_window_sees = [statistics.fmean(near) for near in _neighbourhoods(cpis, reach)]
    levels = [math.log(statistics.median(near)) for near in _neighbourhoods(cpis, max(reach, 2))]

    most = min(total // _INSTRUCTIONS_PER_WINDOW, _MOST_WINDOWS_AT_ONE_PERCENT / error_percent)
    most = max(round(most), _FEWEST_WINDOWS)
    phases = _clusters(levels, min(_MOST_PHASES, most // _WINDOWS_PER_PHASE))
    count = min(_windows_needed(phases, as_a_window_sees, error_percent), most)

    spans = [(max(start, 2 * length), end) for start, end in itertools.pairwise([0, *ends])]
    cycles = [sum(cpis[i] * stretches[i].instructions for i in phase) for phase in phases]
    placer = _Placer(total, length, random.Random(seed))
    strata = []
    for number, phase in enumerate(phases):
        its_spans = _joined([spans[i] for i in phase if spans[i][0] < spans[i][1]])
        # A phase needs two windows to show its variance.
        parts = max(2, round(count * cycles[number] / sum(cycles)))
        strata += [Stratum(number, part, placer.place(part)) for part in _cut(its_spans, parts)]
    return RegionPlan(total, head, strata)


def write(folder: Path, regions: Sequence[RegionPlan]) -> None:
    results.write_json(folder / FILE_NAME, FORMAT, {"regions": list(map(asdict, regions))})


def read(folder: Path) -> list[RegionPlan]:
    return [
        RegionPlan(
            region["instructions"],
            Window(**region["head"]),
            [
                Stratum(
                    stratum["phase"],
                    [(start, end) for start, end in stratum["spans"]],
                    stratum["window"] and Window(**stratum["window"]),
                )
                for stratum in region["strata"]
            ],
        )
        for region in json.loads((folder / FILE_NAME).read_text(encoding="utf-8"))["regions"]
    ]


def _neighbourhoods(values: Sequence[float], reach: int) -> list[Sequence[float]]:
    return [values[max(0, i - reach) : i + reach + 1] for i in range(len(values))]


def _clusters(values: Sequence[float], most: int) -> list[list[int]]:
    """The indices of the values in each cluster, by k-means. The lowest cluster comes first."""
    low, high = min(values), max(values)
    centres = [low + (high - low) * (i + 0.5) / most for i in range(most)]
    clusters: list[list[int]] = []
    for _ in range(20):
        clusters = [[] for _ in centres]
        for index, value in enumerate(values):
            distances = [abs(value - centre) for centre in centres]
            clusters[distances.index(min(distances))].append(index)
        clusters = [cluster for cluster in clusters if cluster]
        centres = [statistics.fmean(values[i] for i in cluster) for cluster in clusters]
    return clusters


def _windows_needed(phases: Sequence[Sequence[int]], cpis: Sequence[float], percent: float) -> int:
    """How many windows would reach the target if gem5's CPI varied as the quick engine's does."""
    spread = sum(len(phase) * statistics.pstdev(cpis[i] for i in phase) for phase in phases)
    margin = max(percent / 100 - WARMING_ALLOWANCE, percent / 400)
    return max(_FEWEST_WINDOWS, math.ceil((2 * spread / sum(cpis) / margin) ** 2))


def _joined(spans: Sequence[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in spans:
        touches = joined and joined[-1][1] == start
        joined.append((joined.pop()[0] if touches else start, end))
    return joined


def _size(spans: Sequence[Span]) -> int:
    return sum(end - start for start, end in spans)


def _slice(spans: Sequence[Span], first: int, last: int) -> list[Span]:
    """Instructions `first` to `last` of the spans, as if the spans lay end to end."""
    found, before = [], 0
    for start, end in spans:
        low, high = max(start, start + first - before), min(end, start + last - before)
        if low < high:
            found.append((low, high))
        before += end - start
    return found


def _cut(spans: Sequence[Span], count: int) -> list[list[Span]]:
    cuts = [_size(spans) * i // count for i in range(count + 1)]
    return [_slice(spans, first, last) for first, last in itertools.pairwise(cuts) if first < last]


class _Placer:
    """Places windows that do not overlap, since the fast-forward records one at a time."""

    def __init__(self, total: int, length: int, generator: random.Random) -> None:
        self._total, self._length, self._generator = total, length, generator
        self._starts = [0]

    def place(self, spans: Sequence[Span]) -> Window | None:
        length = self._length
        for _ in range(_PLACING_ATTEMPTS):
            index = self._generator.randrange(_size(spans))
            middle = _slice(spans, index, index + 1)[0][0]
            start = min(middle - length // 2, self._total - length) - length
            if start > 0 and all(abs(start - other) >= 2 * length for other in self._starts):
                self._starts.append(start)
                return Window(start, length, length)
        return None
