"""What an engine predicts for some measured points, as a machine's values change."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtesim.batch import Batch
from mtesim.calibration.cores import Cores
from mtesim.engines.interface import Engine
from mtesim.spec.machine_keys import Value, as_text
from mtesim.spec.runs import Run
from mtesim.util import digests
from mtesim.validation import simulate
from mtesim.validation.points import Point
from mtesim.validation.programs import Program, Programs

Values = Mapping[str, Value]
Vector = NDArray[np.float64]

_RARE = 2e-5
"""Events a cycle. So few cannot move a run's time by as much as a fit notices."""


class Model:
    """The model works in logarithms, where a point's error is linear in its runs' cycles."""

    def __init__(
        self,
        engine: Engine,
        machine_file: str | Cores,
        targets: Sequence[Point],
        folder: Path,
        jobs: int,
        options: Mapping[str, Any] | None = None,
        programs: Programs | None = None,
    ) -> None:
        """A single file stands for any target's machine. `options` are set in every `Run`."""
        self._options, self._programs = options or {}, programs or {}
        self.targets = targets
        self._engine, self._folder, self._jobs = engine, folder, jobs
        self._cores = (
            Cores.load({"": machine_file}) if isinstance(machine_file, str) else machine_file
        )
        self._names = {file: name for name, file in self._cores.files.items()}
        self._counters: dict[int, Mapping[str, float]] = {}

        terms = [self._terms(target) for target in targets]
        self.runs = sorted({run for signs, _ in terms for run in signs})
        self.signs = np.array([[signs.get(run, 0) for run in self.runs] for signs, _ in terms])
        self._measured = np.log([measured for _, measured in terms])

    def errors(self, log_cycles: Vector) -> Vector:
        """log(model / measured) for each target."""
        return np.asarray(self.signs @ log_cycles - self._measured)

    def may_depend_on(self, key: str, counter: str) -> list[int]:
        """The runs that `key` applies to, less any in which `counter` has been 0 or nearly so."""
        return [
            index
            for index, run in enumerate(self.runs)
            if self._cores.values_for(self._names[run.machine_file], {key: 0})
            and not (counter and self._counters.get(index, {}).get(counter, 1) < _RARE)
        ]

    def cycles(self, values: Values) -> Vector:
        """The logarithm of each run's cycles an operation."""
        return self.cycles_of_each([(values, range(len(self.runs)))])[0]

    def cycles_of_each(self, trials: Sequence[tuple[Values, Collection[int]]]) -> list[Vector]:
        """Like `cycles`, for several machines in one batch. A run that is not listed is NaN."""
        runs: dict[str, Run] = {}
        points: dict[str, simulate.Point] = {}
        indexes: dict[str, int] = {}
        names: list[dict[int, str]] = []
        for values, wanted in trials:
            changes = {file: self._changes(name, values) for file, name in self._names.items()}
            names.append({})
            for index in wanted:
                point = self.runs[index]
                changed = changes[point.machine_file]
                suffix = digests.of_words([f"{key}={text}" for key, text in changed.items()])[:12]
                name = names[-1][index] = f"{point.name} {suffix}"
                points[name], indexes[name], run = point, index, point.run()
                runs[name] = replace(run, overrides=run.overrides | changed, **self._options)

        batch = Batch(
            self._engine,
            runs,
            self._folder,
            self._jobs,
            stdin=simulate.inputs_of(points),
            terse=True,
            keeps_recordings=True,
        )
        cycles = {}
        for name, result in batch:
            cycles[name] = math.log(points[name].cycles_per_op(result) or math.nan)
            rates = {counter: n / result.cycles for counter, n in result.counters.items()}
            self._counters[indexes[name]] = rates
        batch.raise_failures()
        return [
            np.array([cycles[its[i]] if i in its else math.nan for i in range(len(self.runs))])
            for its in names
        ]

    def _changes(self, name: str, values: Values) -> dict[str, str]:
        machine, its = self._cores.machines[name], self._cores.values_for(name, values)
        return {key: as_text(its[key]) for key in sorted(its) if its[key] != machine[key]}

    def _terms(self, target: Point) -> tuple[dict[simulate.Point, int], float]:
        """The sign of each run in the prediction, and the measured value in the same unit."""
        files = self._cores.files
        name = target.experiment.machine if len(files) > 1 else next(iter(files))
        machine_file = files[name]
        ghz = target.ghz or self._cores.machines[name].number("core.ghz")
        compiler = simulate.compiler_for(target.compiler)
        program = self._programs.get(target.experiment, Program())
        _, workload, params = target.experiment
        run = simulate.Point(machine_file, workload, params, ghz, target.mte, compiler, program)
        if target.metric == "slowdown":
            return {run: 1, replace(run, mte="off"): -1}, target.value
        return {run: 1}, target.value * (ghz if target.metric == "ns_per_op" else 1)
