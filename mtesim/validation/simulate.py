"""Simulating the points that were measured on silicon."""

import math
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from mtesim.batch import Batch
from mtesim.engines.results import Result
from mtesim.spec import machines, runs, workloads
from mtesim.util.errors import UsageError, unknown
from mtesim.validation import measurements, suites

FILE_NAME = "simulated.csv"
_WRITE_EVERY_SECONDS = 5


@dataclass(frozen=True)
class Selection:
    """Which hardware rows to simulate. An empty list means all."""

    suite: str
    machine_files: Sequence[str] = ()
    workloads: Sequence[str] = ()
    plugins: tuple[str, ...] = ()

    def files_by_machine(self) -> dict[str, str]:
        return {machines.load(file, self.plugins).name: file for file in self.machine_files}


@dataclass(frozen=True, order=True)
class Point:
    """One simulation, at the clock at which silicon was measured."""

    machine_file: str
    workload: str
    params: str
    ghz: float
    mte: str
    compiler: str

    @property
    def machine(self) -> str:
        return Path(self.machine_file).stem

    @property
    def name(self) -> str:
        experiment = f"{self.machine} {self.workload} {self.params}"
        return f"{experiment} {self.ghz:g}GHz {self.compiler} {self.mte}"

    def run(self) -> runs.Run:
        return runs.Run(
            workload=self.workload,
            words=tuple(self.params.split()),
            machine_file=self.machine_file,
            overrides={"core.ghz": str(self.ghz)},
            mte=self.mte,
            compiler=self.compiler,
        )


def rows(hardware: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """The selected rows."""
    files, in_suite = selection.files_by_machine(), suites.rows(hardware, selection.suite)
    for column, wanted in (("machine", files), ("workload", selection.workloads)):
        measured = sorted(set(hardware[column]))
        for name in wanted:
            if name not in measured:
                raise unknown(f"measured {column}", name, measured)
        if wanted:
            hardware = hardware[hardware[column].isin(list(wanted))]
    hardware = hardware[hardware.index.isin(in_suite.index)]
    if hardware.empty:
        raise UsageError(f"the {selection.suite} suite has no such point; try --suite full")
    return hardware


def points(hardware: pd.DataFrame, selection: Selection) -> list[Point]:
    """The points of these rows, each with its baseline."""
    files = selection.files_by_machine()
    chosen = set()
    for row in hardware.to_dict("records"):
        file = files.get(row["machine"], row["machine"])
        ghz = row["ghz"]
        if math.isnan(ghz):
            ghz = machines.load(file, selection.plugins).number("core.ghz")
        compiler = row["compiler"] or workloads.COMPILERS[0]
        baseline = ["off"] if workloads.load(row["workload"]).has_baseline else []
        for mode in (*baseline, row["mte"]):
            chosen.add(Point(file, row["workload"], row["params"], ghz, mode, compiler))
    return sorted(chosen)


def record(batch: Batch, todo: Sequence[Point], path: Path) -> list[Result]:
    """Run the points' batch, and keep their CSV up to date. Return the results, if it has rows."""
    by_name = {point.name: point for point in todo}
    done: dict[Point, Result] = {}
    due = 0.0
    try:
        for name, result in batch:
            done[by_name[name]] = result
            if time.monotonic() >= due:
                _write(path, done)
                due = time.monotonic() + _WRITE_EVERY_SECONDS
    finally:
        written = _write(path, done)
    return list(done.values()) if written else []


def _write(path: Path, done: Mapping[Point, Result]) -> int:
    """Leave out a point whose baseline has yet to finish, so that the file always compares."""
    table = [
        {
            "machine": point.machine,
            "workload": point.workload,
            "params": point.params,
            "mte": point.mte,
            "metric": "cycles_per_op",
            "value": round(result.cycles_per_op or 0, 5),
            "engine": result.engine,
            "ghz": point.ghz,
            "compiler": point.compiler,
        }
        for point, result in sorted(done.items())
        if replace(point, mte="off") in done or not workloads.load(point.workload).has_baseline
    ]
    if table:
        measurements.write(path, table)
    else:
        with suppress(OSError):  # The batch says why a folder cannot be written.
            path.unlink()
    return len(table)
