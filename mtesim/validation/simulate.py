"""Simulating the points that were measured on silicon."""

import functools
import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mtesim.batch import Batch
from mtesim.engines.results import Result
from mtesim.spec import machines, runs, workloads
from mtesim.util.errors import UsageError, say, unknown
from mtesim.validation import measurements, programs, suites
from mtesim.validation.experiments import Experiment, has_baseline
from mtesim.validation.programs import Program

FILE_NAME = "simulated.csv"
_WRITE_EVERY_SECONDS = 5


@dataclass(frozen=True)
class Selection:
    """Which hardware rows to simulate. An empty list means all."""

    suite: str
    machine_files: Sequence[str] = ()
    workloads: Sequence[str] = ()
    plugins: tuple[str, ...] = ()
    chip: str = ""
    """The name, in the rows, that the only machine file stands for."""

    def files_by_machine(self) -> dict[str, str]:
        return {
            self.chip or machines.load(file, self.plugins).name.lower(): file
            for file in self.machine_files
        }


@dataclass(frozen=True, order=True)
class Point:
    """One simulation, at the clock at which silicon was measured."""

    machine_file: str
    workload: str
    params: str
    ghz: float
    mte: str
    compiler: str
    program: Program = field(default_factory=Program)
    chip: str = ""
    """The machine's name in the measurements, if it is not the file's."""

    @property
    def machine(self) -> str:
        return self.chip or Path(self.machine_file).stem

    @property
    def name(self) -> str:
        experiment = f"{self.machine} {self.workload} {self.params}"
        return f"{experiment} {self.ghz:g}GHz {self.compiler} {self.mte}"

    def run(self) -> runs.Run:
        if self.program.program:
            guest = self.program.run()
        else:
            guest = runs.Run(self.workload, tuple(self.params.split()), compiler=self.compiler)
        clock = {"core.ghz": str(self.ghz)}
        return replace(guest, machine_file=self.machine_file, overrides=clock, mte=self.mte)

    def cycles_per_op(self, result: Result) -> float:
        if self.program.program:
            return result.cycles / self.program.operations()
        return result.cycles_per_op or 0


def compiler_for(measured: str) -> str:
    """The build of a workload that reproduces a row with this `compiler`."""
    return measured if measured in workloads.COMPILERS else workloads.COMPILERS[0]


def inputs_of(todo: Mapping[str, Point]) -> dict[str, Path]:
    """The standard input of each of these runs that has one."""
    return {name: path for name, point in todo.items() if (path := point.program.input())}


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


def runnable(hardware: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """A user's rows, without those that cannot be simulated."""
    files, own = selection.files_by_machine(), programs.of(hardware)
    modes = {}
    for chip in hardware["machine"].unique():
        if chip not in files and chip not in machines.names():
            raise UsageError(
                f"no machine is named {chip!r}: give --machine a file of that name, "
                "or, if the rows have no other chip, any machine"
            )
        modes[chip] = ["off", *machines.load(files.get(chip, chip), selection.plugins).modes]
    can_run = functools.cache(lambda *names: programs.can_run(Experiment(*names), own))
    tests: dict[str, Callable[[Any], bool]] = {
        "that no workload or program reproduces": lambda row: can_run(
            row.machine, row.workload, row.params
        ),
        "in a mode that the machine lacks": lambda row: row.mte in modes[row.machine],
    }
    for why, passes in tests.items():
        kept = np.array([passes(row) for row in hardware.itertuples()])
        if not kept.all():
            first = hardware[~kept].iloc[0]
            which = f"rows {why}, such as {first['file']}:{first['line']}"
            if not kept.any():
                raise UsageError(f"there are only {which}")
            say(f"mtesim: leaving out {np.sum(~kept)} {which}")
        hardware = hardware[kept]
    return hardware


def points(hardware: pd.DataFrame, selection: Selection) -> list[Point]:
    """The points of these rows, each with its baseline."""
    files, own = selection.files_by_machine(), programs.of(hardware)
    chosen = set()
    for row in hardware.to_dict("records"):
        chip, workload, params = experiment = Experiment(
            *(row[name] for name in Experiment._fields)
        )
        file = files.get(chip, chip)
        ghz = row["ghz"]
        if math.isnan(ghz):
            ghz = machines.load(file, selection.plugins).number("core.ghz")
        point = Point(
            file,
            workload,
            params,
            ghz,
            row["mte"],
            compiler_for(row["compiler"]),
            own.get(experiment, Program()),
            selection.chip,
        )
        chosen |= {point, replace(point, mte="off")} if has_baseline(workload) else {point}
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
    cycles = {point: point.cycles_per_op(result) for point, result in done.items()}
    return write(path, cycles, next((result.engine for result in done.values()), ""))


def write(path: Path, done: Mapping[Point, float], engine: str) -> int:
    """Write runs' cycles an operation, and return how many rows that made.

    A point whose baseline has yet to finish is left out, so that the file always compares.
    """
    table = [
        {
            "machine": point.machine,
            "workload": point.workload,
            "params": point.params,
            "mte": point.mte,
            "metric": "cycles_per_op",
            "value": round(cycles, 5),
            "engine": engine,
            "ghz": point.ghz,
            "compiler": point.compiler,
        }
        for point, cycles in sorted(done.items())
        if replace(point, mte="off") in done or not has_baseline(point.workload)
    ]
    if table:
        measurements.write(path, table)
    else:
        with suppress(OSError):  # The batch says why a folder cannot be written.
            path.unlink()
    return len(table)
