"""Simulating the points that were measured on silicon."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mtesim import machines, runs
from mtesim.batch import Batch
from mtesim.errors import UsageError, unknown
from mtesim.validation import measurements

FILE_NAME = "simulated.csv"


@dataclass(frozen=True)
class Selection:
    """Which hardware rows to simulate. An empty list means all."""

    suite: str
    machine_files: Sequence[str] = ()
    workloads: Sequence[str] = ()


@dataclass(frozen=True, order=True)
class Point:
    """One simulation, at the clock at which silicon was measured."""

    machine_file: str
    workload: str
    params: str
    ghz: float
    mte: str

    @property
    def machine(self) -> str:
        return Path(self.machine_file).stem

    @property
    def name(self) -> str:
        return f"{self.machine} {self.workload} {self.params} {self.ghz:g}GHz {self.mte}"

    def run(self) -> runs.Run:
        return runs.Run(
            workload=self.workload,
            words=tuple(self.params.split()),
            machine_file=self.machine_file,
            overrides={"core.ghz": str(self.ghz)},
            mte=self.mte,
        )


def points(hardware: pd.DataFrame, selection: Selection) -> list[Point]:
    """The selected rows' points, each with its baseline."""
    files = {machines.load(file).name: file for file in selection.machine_files}
    for column, wanted in (("machine", files), ("workload", selection.workloads)):
        measured = sorted(set(hardware[column]))
        for name in wanted:
            if name not in measured:
                raise unknown(f"measured {column}", name, measured)
        if wanted:
            hardware = hardware[hardware[column].isin(list(wanted))]
    if selection.suite != "full":
        hardware = hardware[hardware["suite"] == selection.suite]
    if hardware.empty:
        raise UsageError(f"the {selection.suite} suite has no such point; try --suite full")

    chosen = set()
    for row in hardware.to_dict("records"):
        file = files.get(row["machine"], row["machine"])
        ghz = machines.load(file).number("core.ghz") if math.isnan(row["ghz"]) else row["ghz"]
        for mode in ("off", row["mte"]):
            chosen.add(Point(file, row["workload"], row["params"], ghz, mode))
    return sorted(chosen)


def record(batch: Batch, todo: Sequence[Point], path: Path) -> int:
    """Run the points' batch, and rewrite their CSV as each finishes. Return how many did."""
    with suppress(OSError):  # The batch says why a folder cannot be written.
        path.unlink()
    by_name = {point.name: point for point in todo}
    rows: dict[Point, dict[str, object]] = {}
    for name, result in batch:
        point = by_name[name]
        rows[point] = {
            "machine": point.machine,
            "workload": point.workload,
            "params": point.params,
            "mte": point.mte,
            "metric": "cycles_per_op",
            "value": round(result.cycles_per_op or 0, 5),
            "engine": result.engine,
            "ghz": point.ghz,
        }
        measurements.write(path, (rows[key] for key in sorted(rows)))
    return len(rows)
