"""Reduces measurement rows to points: one time or one slowdown for each experiment and mode."""

import itertools
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mtesim.util.errors import UsageError
from mtesim.validation.experiments import Experiment, has_baseline

__all__ = ["SILICON_ENGINES", "Experiment", "Point", "reduce"]

# Any other engine is taken for a simulator or an emulator.
SILICON_ENGINES = ("", "native", "silicon", "hardware")

_TRAITS = ("source", "page_kib", "huge_pages", "compiler", "ghz", "role")
"""What a time should share with its baseline, the most important first."""
_COLUMNS = [*Experiment._fields, *_TRAITS, "mte", "metric", "engine", "variant", "reason"]
_COLUMNS += ["value", "spread_low", "spread_high", "file", "line"]

Indices = NDArray[np.intp]


# Never changed, but a frozen class takes five times as long to build.
@dataclass(slots=True, unsafe_hash=True)
class Point:
    """The median of repeated rows, with their spread."""

    experiment: Experiment
    mte: str
    metric: str
    value: float
    low: float
    high: float
    ghz: float | None
    engine: str
    variant: str
    source: str
    role: str
    reason: str
    where: str  # FILE:LINE of its first row
    compiler: str = ""

    @property
    def is_silicon(self) -> bool:
        return self.engine in SILICON_ENGINES

    def time_in(self, metric: str, ghz: float | None) -> float | None:
        """This time in another unit, by its own clock or else `ghz`. None if neither is known."""
        if metric == self.metric:
            return self.value
        clock = self.ghz or ghz
        if clock is None:
            return None
        return self.value * clock if metric == "cycles_per_op" else self.value / clock


def reduce(table: pd.DataFrame) -> list[Point]:
    """A time for each `off` measurement in `table`, and a slowdown for each other mode.

    A workload that has no baseline keeps its times in every mode.
    """
    trivial = (table["mte"] == "off") & (table["metric"] == "slowdown")
    if (wrong := trivial & (table["value"] != 1)).any():
        raise UsageError(f"{_where(table[wrong].iloc[0])}: the slowdown of mte=off can only be 1")
    rows = table[_COLUMNS].take(np.flatnonzero(~trivial))
    rows.index = pd.RangeIndex(len(rows))
    if rows.empty:
        return []
    rows["experiment"] = _numbered(rows, Experiment._fields)
    rows["timed"] = rows["workload"].isin(
        [name for name in rows["workload"].unique() if not has_baseline(name)]
    )
    for name in ("source", "variant"):
        rows[name] = _first_spelling(rows[name])
    rows = _medians(rows)
    _divide_by_baselines(rows)
    return _as_points(rows)


def _numbered(table: pd.DataFrame, columns: Sequence[str]) -> Indices:
    """Number the distinct combinations of these columns, in order of appearance."""
    numbers = np.zeros(len(table), np.intp)
    for name in columns:
        codes, values = pd.factorize(table[name].to_numpy())
        if codes.min() < codes.max():
            numbers, _ = pd.factorize(numbers * (len(values) + 1) + codes + 1)  # NaN's code is -1
    return numbers


def _firsts(numbers: Indices) -> Indices:
    return np.unique(numbers, return_index=True)[1]


def _first_spelling(labels: "pd.Series[str]") -> NDArray[Any]:
    """Labels that differ only in letter case, or in how accents are composed, are the same."""
    codes, texts = pd.factorize(labels.to_numpy())
    first: dict[str, str] = {}
    spellings = [first.setdefault(unicodedata.normalize("NFC", t).lower(), t) for t in texts]
    return np.array(spellings, object)[codes]


def _medians(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each set of repeats, which may give their result in several metrics."""
    repeats = _numbered(rows, ["experiment", "mte", "engine", "variant", *_TRAITS])
    found = rows.take(_firsts(repeats))
    found.index = pd.RangeIndex(len(found))
    slowdown, cycles, ns = (
        rows["value"].where(rows["metric"] == metric).groupby(repeats).median()
        for metric in ("slowdown", "cycles_per_op", "ns_per_op")
    )
    time = cycles.fillna(ns)
    as_time = time.notna() & (slowdown.isna() | found["timed"])
    metrics = np.array(["slowdown", "cycles_per_op", "ns_per_op"], object)
    found["metric"] = metrics[np.where(as_time, np.where(cycles.notna(), 1, 2), 0)]
    found["value"] = time.where(as_time, slowdown)
    found["ghz"] = found["ghz"].fillna((cycles / ns).round(3).replace(0, np.nan))

    used = rows["metric"] == found["metric"].to_numpy()[repeats]
    found["low"] = rows["spread_low"].fillna(rows["value"]).where(used).groupby(repeats).min()
    found["high"] = rows["spread_high"].fillna(rows["value"]).where(used).groupby(repeats).max()
    return found


def _divide_by_baselines(found: pd.DataFrame) -> None:
    """Turn the times with MTE on into slowdowns."""
    wanted = (found["mte"] != "off") & (found["metric"] != "slowdown") & ~found["timed"]
    if not wanted.any():
        return
    times = found[wanted]
    baselines = found.iloc[_baselines(found, np.flatnonzero(wanted))].set_axis(times.index)

    ghz = baselines["ghz"].fillna(times["ghz"])
    scale = ghz.where(times["metric"] == "cycles_per_op", 1 / ghz)
    scale = scale.where(times["metric"] != baselines["metric"], 1)
    if scale.isna().any():
        time, baseline = (table[scale.isna()].iloc[0] for table in (times, baselines))
        raise UsageError(
            f"{_where(time)}: this is {time['metric']} but its baseline at {_where(baseline)} is "
            f"{baseline['metric']}; add a ghz column"
        )
    found.loc[wanted, "metric"] = "slowdown"
    for ours, theirs in (("value", "value"), ("low", "high"), ("high", "low")):
        found.loc[wanted, ours] = times[ours] / (baselines[theirs] * scale)
    doubtful = baselines[(baselines["role"] == "suspect") & (times["role"] != "suspect")]
    for name in ("role", "reason"):
        found.loc[doubtful.index, name] = doubtful[name]


def _baselines(found: pd.DataFrame, times: Indices) -> Indices:
    """For each time, the `off` time taken most like it. A what-if may share the plain machine's."""
    off = np.flatnonzero(found["mte"] == "off")
    keys = pd.DataFrame({name: _numbered(found, [name]) for name in ("variant", *_TRAITS)})
    keys["run"] = _numbered(found, ["experiment", "engine"])
    own = _numbered(keys, ["run", "variant"])
    plain = found["variant"].to_numpy() == ""
    keys.loc[plain | ~np.isin(own, own[off]), "variant"] = -1

    chosen = np.full(len(found), -1)
    traits = [name for name in _TRAITS if keys[name].any()]
    for shared in itertools.product((True, False), repeat=len(traits)):
        alike = _numbered(keys, ["run", "variant", *itertools.compress(traits, shared)])
        waiting = times[chosen[times] < 0]
        counts = np.bincount(alike[off], minlength=len(found))[alike[waiting]]
        if (counts > 1).any():
            time = waiting[counts > 1][0]
            first, second = (_where(found.iloc[i]) for i in off[alike[off] == alike[time]][:2])
            raise UsageError(
                f"{_where(found.iloc[time])}: its baseline could be {first} or {second}; "
                "give it the source, compiler and ghz of one of them"
            )
        only = np.full(len(found), -1)
        only[alike[off]] = off
        chosen[waiting] = only[alike[waiting]]
        if counts.all():
            return chosen[times]
    row = found.iloc[times[chosen[times] < 0][0]]
    raise UsageError(
        f"{_where(row)}: {Experiment(row['machine'], row['workload'], row['params'])} has a time "
        f"for mte={row['mte']} but none for mte=off; add that baseline, or give a slowdown"
    )


def _as_points(found: pd.DataFrame) -> list[Point]:
    def columns(table: pd.DataFrame, *names: str) -> list[list[Any]]:
        return [table[name].tolist() for name in names]

    numbers = found["experiment"].to_numpy()
    distinct = found[list(Experiment._fields)].iloc[_firsts(numbers)]
    experiments = list(map(Experiment, *columns(distinct, *Experiment._fields)))
    codes, clocks = pd.factorize(found["ghz"].to_numpy())
    return list(
        map(
            Point,
            map(experiments.__getitem__, numbers.tolist()),
            *columns(found, "mte", "metric", "value", "low", "high"),
            np.array([*clocks.tolist(), None], object)[codes].tolist(),  # NaN's code is -1
            *columns(found, "engine", "variant", "source", "role", "reason"),
            map("{}:{}".format, *columns(found, "file", "line")),
            *columns(found, "compiler"),
        )
    )


def _where(row: "pd.Series[Any]") -> str:
    return f"{row['file']}:{row['line']}"
