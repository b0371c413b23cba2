"""The user's own programs, as measurement rows describe them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mtesim.spec import settings, workloads
from mtesim.spec.runs import Run
from mtesim.util.errors import UsageError
from mtesim.validation import numerals
from mtesim.validation.experiments import Experiment


class Program(NamedTuple):
    """The cells of the columns of these names. With no `program`, a row is of a workload."""

    program: str = ""
    stdin: str = ""
    sysroot: str = ""
    debian: str = ""
    heap: str = ""
    cpus: str = ""
    ops: str = ""

    def as_settings(self) -> dict[str, str]:
        return {name: cell for name, cell in self._asdict().items() if cell and name != "ops"}

    def run(self) -> Run:
        return settings.run_of(self.as_settings())

    def input(self) -> Path | None:
        return settings.stdin_of(self.as_settings())

    def operations(self) -> float:
        try:
            return numerals.positive(self.ops or "1", {".", ","})  # 1.000 may be a thousand.
        except UsageError as error:
            raise UsageError(f"ops {error}") from None


Programs = Mapping[Experiment, Program]


def of(table: pd.DataFrame) -> Programs:
    """Each experiment that has a `program` cell. Its rows may leave cells empty, but not differ."""
    if "program" not in table:
        return {}
    found = {}
    table = table.reindex(
        columns=[*Experiment._fields, *Program._fields, "file", "line"], fill_value=""
    )
    named = table["workload"].isin(table["workload"][table["program"] != ""])
    for _, rows in table[named].groupby(list(Experiment._fields), sort=False):
        first = rows.iloc[0]
        experiment = Experiment(*first[list(Experiment._fields)])
        try:
            if (rows["program"] != "").any():
                found[experiment] = _program(experiment, rows)
        except UsageError as error:
            raise UsageError(f"{first['file']}:{first['line']}: {experiment}: {error}") from None
    return found


def can_run(experiment: Experiment, programs: Programs) -> bool:
    """Whether a bundled workload, or one of these programs, reproduces the experiment."""
    try:
        if experiment not in programs:
            workloads.load(experiment.workload).parse(experiment.params.split())
            return experiment.workload in workloads.names()  # A server has no silicon twin.
    except UsageError:
        return False
    return True


def _program(experiment: Experiment, rows: pd.DataFrame) -> Program:
    if experiment.workload in workloads.names():
        raise UsageError("a program needs a workload name that is not a bundled workload's")
    cells = {}
    for name in Program._fields:
        given = sorted(set(rows[name]) - {""})
        if len(given) > 1:
            raise UsageError(f"its rows give two values of {name}: {given[0]!r} and {given[1]!r}")
        cells[name] = "".join(given)
    cells["cpus"] = re.sub(r"[.,]0+$", "", cells["cpus"])  # pandas saves a sparse column as 2.0.
    program = Program(**cells)
    program.run()
    program.input()
    program.operations()
    return program
