"""Timing one experiment: a trial for its length, then its baseline and its modes in turn."""

import csv
import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from mtesim.measure.device import PROBE, Device, RunError
from mtesim.measure.plan import Experiment
from mtesim.measure.survey import CPU_FOLDER, fields

_MAX_GROWTH = 1000
_MAX_WARM_MS = 100


@dataclass(frozen=True)
class Sample:
    """One run."""

    mode: str
    rep: int
    ns_per_op: float
    engine: str
    clocks: Sequence[float]
    """In GHz, just before and just after."""
    governor: str
    cpufreq_khz: str


@dataclass(frozen=True)
class Group:
    """An experiment's runs. `samples` is empty unless a mode with MTE finished."""

    ops: int
    cpus: Sequence[int]
    samples: Sequence[Sample]
    failures: Sequence[str]

    @property
    def clocks(self) -> list[float]:
        return [ghz for sample in self.samples for ghz in sample.clocks]

    def median(self, mode: str) -> float:
        return statistics.median(s.ns_per_op for s in self.samples if s.mode == mode)


@dataclass(frozen=True)
class Timer:
    device: Device
    cpus: Sequence[int]
    repeats: int
    seconds: float

    def measure(self, experiment: Experiment) -> Group:
        """A mode that fails is dropped. Raise RunError if the baseline or the trial fails."""
        modes = ["off"] * experiment.workload.has_baseline + list(experiment.modes)
        ops = experiment.ops or self._choose_ops(experiment, modes[0])
        samples = []
        failures: dict[str, str] = {}
        for rep in range(1, self.repeats + 1):
            # Each repeat reverses the last one's order, so a steady drift favours no mode.
            for mode in modes if rep % 2 else reversed(modes):
                if mode in failures or failures.keys() == set(experiment.modes):
                    continue
                try:
                    samples.append(self._sample(experiment, mode, ops, rep))
                except RunError as error:
                    if mode == "off":
                        raise
                    failures[mode] = f"mte={mode}: {error}"
        kept = [sample for sample in samples if sample.mode not in failures]
        if all(sample.mode == "off" for sample in kept):
            kept = []
        return Group(ops, self.cpus[: experiment.threads], kept, list(failures.values()))

    def _choose_ops(self, experiment: Experiment, mode: str) -> int:
        """Lengthen a trial until it is a tenth of the target, and scale from there."""
        ops, target = experiment.workload.simulated_ops, self.seconds * 1e9
        most = experiment.max_ops
        while True:
            text = self.device.execute((experiment.binary, self._words(experiment, mode, ops)))
            ns = _result(text)[0] * ops
            if ns >= target / 10 or ops >= most:
                return min(math.ceil(ops * max(1, target / max(ns, 1))), most)
            ops = min(math.ceil(ops * min(_MAX_GROWTH, target / 5 / max(ns, 1))), most)

    def _sample(self, experiment: Experiment, mode: str, ops: int, rep: int) -> Sample:
        cpu = self.cpus[0]
        cpufreq = f"{CPU_FOLDER}{cpu}/cpufreq/scaling_"
        text = self.device.execute(
            # The first reading also gives a governor time to raise the clock.
            (PROBE, [cpu, min(_MAX_WARM_MS, round(self.seconds * 500))]),
            (experiment.binary, self._words(experiment, mode, ops)),
            (PROBE, [cpu, 0]),
            then=f"grep -s . {cpufreq}cur_freq {cpufreq}governor",
        )
        ns_per_op, engine = _result(text)
        clocks = [float(ghz) for ghz in re.findall(r"^ghz:([0-9]+\.[0-9]+)$", text, re.MULTILINE)]
        if ns_per_op == 0 or not clocks or not all(clocks):
            raise RunError(f"the device's timer is too coarse for ops={ops}")
        files = fields(text)
        governor, khz = (files.get(cpufreq + name, "") for name in ("governor", "cur_freq"))
        return Sample(mode, rep, ns_per_op, engine, clocks, governor, khz)

    def _words(self, experiment: Experiment, mode: str, ops: int) -> list[str]:
        cpus = ",".join(map(str, self.cpus[: experiment.threads]))
        return [*experiment.words, f"mte={mode}", f"ops={ops}", f"cpus={cpus}"]


def _result(text: str) -> tuple[float, str]:
    """The time and the engine in a workload's output."""
    table = text[max(0, text.find("machine,workload,")) :]
    for row in csv.DictReader(table.splitlines()):
        if row.get("metric") == "ns_per_op" and re.fullmatch(
            r"[0-9]+(\.[0-9]+)?(e[+-][0-9]+)?", row.get("value") or ""
        ):
            return float(row["value"]), row.get("engine") or ""
    raise RunError("it printed no time")
