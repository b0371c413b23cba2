"""Simulating the points that were measured on silicon."""

import math
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from rich.console import Console

from mtesim import machines, runs
from mtesim.errors import SimulatorError, UsageError, unknown
from mtesim.gem5 import launch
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


def _simulate(binary: Path, point: Point, out: Path) -> dict[str, object]:
    folder = out / "runs" / re.sub(r"[^\w.=-]+", "_", point.name)
    result = launch.simulate(binary, point.run(), folder)
    if result.exit != 0 or result.cycles_per_op is None:
        raise SimulatorError(f"it ended with status {result.exit}; see {folder / launch.LOG}")
    return {
        "machine": point.machine,
        "workload": point.workload,
        "params": point.params,
        "mte": point.mte,
        "metric": "cycles_per_op",
        "value": round(result.cycles_per_op, 5),
        "engine": result.engine,
        "ghz": point.ghz,
    }


def simulate_all(binary: Path, todo: Sequence[Point], out: Path, jobs: int) -> list[str]:
    """Write `out/simulated.csv`, as each point finishes. Return a line for each that failed."""
    launch.prepare(out / "runs")
    (out / FILE_NAME).unlink(missing_ok=True)
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    console.print(f"mtesim: simulating {len(todo)} points in gem5, {jobs} at a time")

    rows: dict[Point, dict[str, object]] = {}
    failures = []
    pool = ThreadPoolExecutor(jobs)
    try:
        futures = {pool.submit(_simulate, binary, point, out): point for point in todo}
        for done, future in enumerate(as_completed(futures), 1):
            point = futures[future]
            try:
                rows[point] = future.result()
            except SimulatorError as error:
                failures.append(f"{point.name}: {error}")
                outcome = "failed"
            else:
                measurements.write(out / FILE_NAME, (rows[key] for key in sorted(rows)))
                outcome = f"{rows[point]['value']:.2f} cycles an operation"
            console.print(f"[{done}/{len(todo)}] {point.name}: {outcome}")
    finally:
        pool.shutdown(cancel_futures=True)
    return failures
