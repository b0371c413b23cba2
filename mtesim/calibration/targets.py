"""The measurements that a fit aims at."""

import itertools
import random
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from mtesim.spec import workloads
from mtesim.util.errors import UsageError, say
from mtesim.util.paths import HARDWARE
from mtesim.validation import measurements, points, programs
from mtesim.validation.points import Experiment, Point
from mtesim.validation.scoring import CLIFF


def of_chip(table: pd.DataFrame, chip: str) -> list[Point]:
    """The chip's points that are not suspect, and that a workload or a program reproduces."""
    table = table[(table["machine"] == chip) & (table["variant"] == "")]
    if not (table["role"] == "fit").any():
        say("mtesim: no row has the role fit, so the experiments are split as the bundled ones are")
        table = _split_as_bundled(table)
    found = [point for point in points.reduce(table) if point.role != "suspect"]
    own = programs.of(table)
    usable = [point for point in found if programs.can_run(point.experiment, own)]
    if len(usable) < len(found):
        example = next(point for point in found if not programs.can_run(point.experiment, own))
        say(
            f"mtesim: leaving out {len(found) - len(usable)} points that no workload reproduces, "
            f"such as {example.where}"
        )
    if not any(point.role == "fit" for point in usable):
        raise UsageError(f"{chip} has no fit point that a workload reproduces")
    return usable


def sample(candidates: Sequence[Point], limit: int, seed: int) -> list[Point]:
    """The points of at most `limit` experiments, taken in turn from each kind."""
    by_experiment: dict[Experiment, list[Point]] = defaultdict(list)
    for point in candidates:
        by_experiment[point.experiment].append(point)

    kinds: dict[tuple[bool, str], list[list[Point]]] = defaultdict(list)
    for experiment, its in sorted(by_experiment.items()):
        has_cliff = any(point.metric == "slowdown" and point.value >= CLIFF for point in its)
        name = experiment.workload
        is_numeric = name in workloads.names() and workloads.load(name).is_numeric
        kinds[not has_cliff, "numeric" if is_numeric else name].append(its)
    for kind in kinds.values():
        random.Random(seed).shuffle(kind)
    turns = itertools.zip_longest(*(kinds[kind] for kind in sorted(kinds)))
    chosen = itertools.islice(filter(None, itertools.chain.from_iterable(turns)), limit)
    return list(itertools.chain.from_iterable(chosen))


def _split_as_bundled(table: pd.DataFrame) -> pd.DataFrame:
    bundled = measurements.read(sorted(HARDWARE.glob("*.csv")))
    held = bundled[bundled["role"] == "holdout"]
    held_out = set(zip(held["workload"], held["params"], strict=True))
    roles = [
        "suspect" if role == "suspect" else "holdout" if (name, params) in held_out else "fit"
        for name, params, role in zip(
            table["workload"], table["params"], table["role"], strict=True
        )
    ]
    return table.assign(role=roles)
