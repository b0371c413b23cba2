"""Which experiments to run, and in which modes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mtesim.measure import rivals
from mtesim.spec import workloads
from mtesim.spec.machine_keys import MODES
from mtesim.spec.workloads import COMPILERS, Workload
from mtesim.util.errors import UsageError, unknown
from mtesim.util.paths import HARDWARE
from mtesim.validation import measurements

_MAX_OPS = 10**12
_LIVE_BYTES = 256 << 20
_BLOCK_OVERHEAD_BYTES = 32
_NOT_WORDS = {
    "reps": "use the option --repeats",
    "cpus": "use the option --cpus",
    "seed": "measurements use the default seed",
}


@dataclass(frozen=True)
class Experiment:
    workload: Workload
    params: Mapping[str, str]
    """Every parameter, sorted."""
    compiler: str
    modes: tuple[str, ...]
    """The MTE modes to measure, not counting the baseline."""
    ops: int | None = None

    @property
    def words(self) -> list[str]:
        return [f"{key}={value}" for key, value in self.params.items()]

    @property
    def key(self) -> tuple[str, str, str]:
        """The experiment's cells in the columns workload, params and compiler."""
        return self.workload.name, " ".join(self.words), self.compiler

    @property
    def binary(self) -> Path:
        return self.workload.binary_by(self.compiler)

    @property
    def threads(self) -> int:
        return int(self.params.get("threads", 1))

    @property
    def max_ops(self) -> int:
        """The device's memory limits the length of a workload that never frees its blocks."""
        size = self.workload.block_kept_per_op(self.params)
        return _MAX_OPS if size is None else _LIVE_BYTES // (size + _BLOCK_OVERHEAD_BYTES)

    def __str__(self) -> str:
        compiler = [] if self.compiler == COMPILERS[0] else [f"({self.compiler})"]
        return " ".join([self.workload.name, *self.words, *compiler])


def one(
    workload: Workload, words: Sequence[str], compiler: str | None, modes: Sequence[str]
) -> Experiment:
    for word in words:
        if advice := _NOT_WORDS.get(word.partition("=")[0]):
            raise UsageError(f"{word}: {advice}")
    given = workload.parse(words)
    params = {p.name: given.get(p.name) or p.check(p.default) for p in workload.parameters}
    return Experiment(
        workload,
        dict(sorted(params.items())),
        compiler or COMPILERS[0],
        tuple(mode for mode in MODES if mode in modes) or ("sync",),
        int(given["ops"]) if "ops" in given else None,
    )


def suite(
    name: str, only: Sequence[str], words: Sequence[str], compiler: str | None, modes: Sequence[str]
) -> list[Experiment]:
    """The suite's experiments on any machine. `compiler` and `modes` override the suite's."""
    bundled = {each: workloads.load(each) for each in workloads.names()}
    for wanted in only:
        if wanted not in bundled:
            raise unknown("workload", wanted, bundled)
    measured: dict[tuple[str, str, str], set[str]] = {}
    for workload, params, built_by, mode in _members(name):
        if workload in (only or bundled):
            measured.setdefault((workload, params, compiler or built_by), set()).add(mode)
    for wanted in only:
        if not any(key[0] == wanted for key in measured):
            other = "" if name == "full" else "--suite full, or "
            raise UsageError(f"the {name} suite has no {wanted}; try {other}`measure {wanted}`")
    return [
        one(bundled[workload], [*params.split(), *words], built_by, modes or list(seen))
        for (workload, params, built_by), seen in measured.items()
    ]


def _members(name: str) -> Iterator[tuple[str, str, str, str]]:
    """The workload, params, compiler and mode of each of a suite's points."""
    if name == rivals.SUITE:
        for question in rivals.questions():
            for experiment in question.experiments:
                yield experiment.workload, experiment.params, COMPILERS[0], question.mode
        return
    for row in measurements.read(sorted(HARDWARE.glob("*.csv"))).to_dict("records"):
        if name in ("full", row["suite"]):
            yield row["workload"], row["params"], row.get("compiler") or COMPILERS[0], row["mte"]


def possible(
    experiments: Sequence[Experiment], cpus: int, lacking: Mapping[str, str]
) -> tuple[list[Experiment], list[str]]:
    """What a device can run, and notes on the rest. `lacking` says why each mode is absent."""
    kept = []
    reasons: Counter[str] = Counter()
    for experiment in experiments:
        if experiment.threads > cpus:
            reasons[
                f"{experiment.workload.name} with more threads than the {cpus} chosen "
                f"CPU{'s' * (cpus > 1)} of one type (see --cpus)"
            ] += 1
            continue
        reasons.update(f"mte={m}, as {lacking[m]}" for m in experiment.modes if m in lacking)
        if modes := tuple(mode for mode in experiment.modes if mode not in lacking):
            kept.append(replace(experiment, modes=modes))
    return kept, [
        f"leaving out {reason}: {count} experiment{'s' * (count > 1)}"
        for reason, count in reasons.items()
    ]
