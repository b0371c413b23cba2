"""A series of experiments on one type of core: what is left to do, the rows, and the progress."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from mtesim.measure import cores, emulation, plan
from mtesim.measure.device import RunError
from mtesim.measure.plan import Experiment
from mtesim.measure.record import Record, Row, plain
from mtesim.measure.survey import Survey
from mtesim.measure.timing import Group, Timer
from mtesim.spec import machines
from mtesim.util import digests
from mtesim.util.errors import SimulatorError, UsageError, say
from mtesim.util.progress import JobCounter
from mtesim.validation import page_sizes

_SAME_CLOCK = 0.01
_MOVED_CLOCK = 0.03


class Session:
    def __init__(self, timer: Timer, survey: Survey, record: Record, machine: str | None) -> None:
        self._timer, self._survey, self._record = timer, survey, record
        self._midr = survey.midrs[timer.cpus[0]]
        self.core_machine = cores.machine(self._midr)
        self._machine = machine or self.core_machine
        self._signs = emulation.signs(survey)
        self._device = {
            "source": f"measure-{survey.identity(timer.device.link.name)}",
            "engine": "emulator" if self._signs else "native",
        }
        self._kernel = {"kernel": plain(survey.shell.get("kernel", ""))}
        self._pages = {"page_kib": str(survey.page_kib or ""), "huge_pages": survey.huge_pages}
        self._core = {"core": cores.name(self._midr), "midr": f"{self._midr:#010x}"}

    def run(self, experiments: Sequence[Experiment]) -> None:
        """Measure what the file lacks. Raise SimulatorError at the end if anything failed."""
        hashes = {binary: digests.of_file(binary) for binary in {e.binary for e in experiments}}
        self._record.require("device", self._device)
        self._record.require("kernel", self._kernel)
        self._record.require("page setting", self._pages)
        self._record.require("core", self._core, {"machine": self._machine})
        for name, compiler, binary in {
            (e.workload.name, e.compiler, e.binary) for e in experiments
        }:
            build = {"workload": name, "compiler": compiler}
            self._record.require(f"build of {name}", {"sha256": hashes[binary]}, build)

        todo = self._announce(experiments)
        installed, failures = set(), []
        counter = JobCounter(len(todo))
        for experiment in todo:
            try:
                if experiment.binary not in installed:
                    self._timer.device.install(experiment.binary, hashes[experiment.binary])
                    installed.add(experiment.binary)
                group = self._timer.measure(experiment)
            except RunError as error:
                group = Group(0, [], [], [str(error)])
            if group.samples:
                self._record.append(self._rows(experiment, group, hashes[experiment.binary]))
            failures += [f"{experiment}: {failure}" for failure in group.failures]
            say(f"{counter.finish_one()} {experiment}: {_outcome(group)}")
        self._warn_of_clock()
        if failures:
            raise SimulatorError("\n  ".join(["these failed, and have no rows:", *failures]))

    def _announce(self, experiments: Sequence[Experiment]) -> list[Experiment]:
        """Describe the device and any omissions, and return the experiments left to measure."""
        cpus, name = self._timer.cpus, self._timer.device.link.name
        say(f"mtesim: {name}, CPU {cpus[0]} ({self._core['core']}), as {self._machine}")
        if self._signs:
            say(f"mtesim: not silicon, so rows get engine=emulator: {'; '.join(self._signs)}")
        if self._survey.page_kib is None:
            say(f"mtesim: warning: {name} does not give its page size, so page_kib is left empty")
        page_sizes.warn(self._machine, self._survey.page_kib or math.nan, self._survey.huge_pages)
        possible, left_out = plan.possible(experiments, len(cpus), self._lacking_modes())
        if not possible:
            raise UsageError(f"there is nothing to measure after {'; '.join(left_out)}")
        for line in left_out:
            say(f"mtesim: {line}")

        have = {
            (row["workload"], " ".join(row["params"].split()), row["compiler"], row["mte"])
            for row in self._earlier()
        }
        todo = [
            replace(experiment, modes=modes)
            for experiment in possible
            if (modes := tuple(m for m in experiment.modes if (*experiment.key, m) not in have))
        ]
        kept = len(possible) - len(todo)
        say(
            f"mtesim: measuring {len(todo)} of {len(possible)} experiments"
            + (f"; {self._record.path} has the other {kept} already" if kept else "")
        )
        return todo

    def _lacking_modes(self) -> dict[str, str]:
        lacking = {}
        if any(self._survey.cpu_file(c, "mte_tcf_preferred") != "asymm" for c in self._timer.cpus):
            lacking["asymm"] = "the CPUs' mte_tcf_preferred in sysfs does not say asymm"
        for name in sorted({self._machine, self.core_machine} & set(machines.names())):
            for mode in {"async", "asymm"} - set(machines.load(name).modes):
                lacking[mode] = f"{name} lacks it"
        return lacking

    def _earlier(self) -> list[Row]:
        return [row for row in self._record.rows if row["machine"] == self._machine]

    def _rows(self, experiment: Experiment, group: Group, digest: str) -> list[Row]:
        if not self._signs and any(sample.engine != "native" for sample in group.samples):
            raise UsageError(f"{experiment} found an emulator where the probe found none")
        shared = {
            **self._device,
            **self._kernel,
            **self._pages,
            **self._core,
            **dict(zip(("workload", "params", "compiler"), experiment.key, strict=True)),
            "machine": self._machine,
            "metric": "ns_per_op",
            "ops": str(group.ops),
            "ghz": self._clock(group),
            "cpus": " ".join(map(str, group.cpus)),
            "device": plain(self._survey.model),
            "sha256": digest,
            "time": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        }
        return [
            {
                **shared,
                "mte": sample.mode,
                "value": f"{sample.ns_per_op:g}",
                "rep": str(sample.rep),
                "run_ghz": f"{statistics.mean(sample.clocks):.4f}",
                "cpufreq_khz": plain(sample.cpufreq_khz),
                "governor": plain(sample.governor),
            }
            for sample in group.samples
        ]

    def _clock(self, group: Group) -> str:
        """One figure for the group, since `compare` treats each clock as a separate point."""
        ghz = statistics.median(group.clocks)
        for earlier in dict.fromkeys(row["ghz"] for row in self._earlier()):
            if abs(_number(earlier) / ghz - 1) <= _SAME_CLOCK:
                return earlier
        return f"{ghz:.3g}"

    def _warn_of_clock(self) -> None:
        clocks = [ghz for row in self._earlier() if (ghz := _number(row["run_ghz"]))]
        if moved := _movement(clocks):
            say(f"mtesim: warning: {moved}; fix the frequency, or let the device cool")


def _number(cell: str) -> float:
    """0 for a cell that has been edited into something else."""
    return float(cell) if cell.replace(".", "", 1).isdecimal() else 0


def _movement(clocks: Sequence[float]) -> str:
    if clocks and max(clocks) > min(clocks) * (1 + _MOVED_CLOCK):
        return f"the clock moved between {min(clocks):.2f} and {max(clocks):.2f} GHz"
    return ""


def _outcome(group: Group) -> str:
    modes = list(dict.fromkeys(sample.mode for sample in group.samples))
    parts = [
        f"{mode} {group.median(mode) / group.median('off'):.2f}x"
        if mode != "off" and "off" in modes
        else f"{mode} {group.median(mode):.4g} ns"
        for mode in modes
    ]
    failures = [f"failed: {failure}" for failure in group.failures]
    return "; ".join(filter(None, [", ".join(parts), _movement(group.clocks), *failures]))
