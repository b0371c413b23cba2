"""What an engine predicts for some measured points, as a machine's values change."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtesim.batch import Batch
from mtesim.engines.interface import Engine
from mtesim.spec import machines
from mtesim.spec.machine_keys import Value, as_text
from mtesim.spec.runs import Run
from mtesim.util import digests
from mtesim.validation import simulate
from mtesim.validation.points import Point
from mtesim.validation.programs import Program, Programs

Values = Mapping[str, Value]
Vector = NDArray[np.float64]


class Model:
    """The model works in logarithms, where a point's error is linear in its runs' cycles."""

    def __init__(
        self,
        engine: Engine,
        machine_file: str,
        targets: Sequence[Point],
        folder: Path,
        jobs: int,
        options: Mapping[str, Any] | None = None,
        programs: Programs | None = None,
    ) -> None:
        """`options` are fields to set in every `Run`."""
        self._options, self._programs = options or {}, programs or {}
        self.targets = targets
        self._engine, self._folder, self._jobs = engine, folder, jobs
        self._machine = machines.load(machine_file)

        terms = [self._terms(machine_file, target) for target in targets]
        self.runs = sorted({run for signs, _ in terms for run in signs})
        self.signs = np.array([[signs.get(run, 0) for run in self.runs] for signs, _ in terms])
        self._measured = np.log([measured for _, measured in terms])

    def errors(self, log_cycles: Vector) -> Vector:
        """log(model / measured) for each target."""
        return np.asarray(self.signs @ log_cycles - self._measured)

    def cycles(self, values: Values) -> Vector:
        """The logarithm of each run's cycles an operation."""
        return self.cycles_of_each([(values, range(len(self.runs)))])[0]

    def cycles_of_each(self, trials: Sequence[tuple[Values, Collection[int]]]) -> list[Vector]:
        """Like `cycles`, for several machines in one batch. A run that is not listed is NaN."""
        runs: dict[str, Run] = {}
        points: dict[str, simulate.Point] = {}
        names = []
        for values, wanted in trials:
            changed = {k: as_text(v) for k, v in sorted(values.items()) if v != self._machine[k]}
            suffix = digests.of_words([f"{key}={text}" for key, text in changed.items()])[:12]
            names.append({index: f"{self.runs[index].name} {suffix}" for index in wanted})
            for index, name in names[-1].items():
                points[name] = self.runs[index]
                run = points[name].run()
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
        cycles = {
            name: math.log(points[name].cycles_per_op(result) or math.nan) for name, result in batch
        }
        batch.raise_failures()
        return [
            np.array([cycles[its[i]] if i in its else math.nan for i in range(len(self.runs))])
            for its in names
        ]

    def _terms(self, machine_file: str, target: Point) -> tuple[dict[simulate.Point, int], float]:
        """The sign of each run in the prediction, and the measured value in the same unit."""
        ghz = target.ghz or self._machine.number("core.ghz")
        compiler = simulate.compiler_for(target.compiler)
        program = self._programs.get(target.experiment, Program())
        _, workload, params = target.experiment
        run = simulate.Point(machine_file, workload, params, ghz, target.mte, compiler, program)
        if target.metric == "slowdown":
            return {run: 1, replace(run, mte="off"): -1}, target.value
        return {run: 1}, target.value * (ghz if target.metric == "ns_per_op" else 1)
