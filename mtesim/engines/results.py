"""result.json: what a run measured, and everything needed to tell what was run."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from mtesim.engines import energy
from mtesim.util import atomic
from mtesim.util.errors import UsageError

FORMAT = 1
FILE_NAME = "result.json"
LOG_NAME = "log.txt"
FILES_NAME = "files.tar"
"""What a program under a kernel wrote in its working folder, if anything."""


_LINE_BYTES = 64
_DRAM_ACCESSES = ("data_dram_reads", "data_dram_writes", "tag_dram_reads", "tag_dram_writes")
Interval = tuple[int, int]
"""The ends of a 95% confidence interval."""


@dataclass(frozen=True)
class Sampling:
    """How sure the totals of a sampled region or run are."""

    windows: int
    timed_instructions: int
    cycles: Interval
    counters: dict[str, Interval]
    error_percent: float
    """Half the width of the interval of `cycles`, in percent of the estimate."""
    target_percent: float
    target_met: bool
    checks_skipped: bool
    """Whether some accesses between windows ran with no tag check."""


@dataclass(frozen=True)
class Region:
    """One measured stretch of the program. Instructions and counters are summed over CPUs."""

    cycles: int
    instructions: int
    counters: dict[str, int]
    sampling: Sampling | None = None
    """If this is set, the cycles and counters are estimates of the whole region's."""


@dataclass(frozen=True)
class Ending:
    """Why the run stopped: `cause` is "exit", "signal", "max-insts" or "interrupted"."""

    cause: str
    signal: int | None = None
    code: int | None = None
    reason: str | None = None
    pc: int | None = None
    symbol: str | None = None
    address: int | None = None
    pointer_tag: int | None = None
    memory_tag: int | None = None
    word: int | None = None
    """For SIGILL, the instruction."""


@dataclass(frozen=True)
class Overhead:
    """`baseline` is "mte-off" or, for a program that tags its own memory, "timing-off"."""

    baseline: str
    baseline_cycles: int
    slowdown: float
    interval: tuple[float, float] | None = None
    """The 95% confidence interval of a sampled slowdown."""


@dataclass(frozen=True)
class Repeat:
    """One of the runs of --repeat. `slowdown` is None without --overhead."""

    seed: int
    layout: int
    cycles: int
    slowdown: float | None


@dataclass(frozen=True)
class Share:
    """What the cores did for the processes of one name, in user mode or in the kernel."""

    process: str
    in_kernel: bool
    cycles: int
    instructions: int
    counters: dict[str, int]
    """Those of the cores' counters that are not 0. The memory system's have no owner."""


@dataclass(frozen=True)
class ThreadShare:
    """What one thread did on one CPU, in syscall emulation."""

    thread: int
    name: str
    cpu: int
    cycles: int
    instructions: int
    counters: dict[str, int]
    """Those of the core's counters that are not 0. The memory system's have no owner."""


@dataclass(frozen=True)
class System:
    """What only a run under a kernel has. Shares are summed over CPUs and regions."""

    cpus: int
    shares: list[Share]
    mean_skew_cycles: int
    most_skew_cycles: int
    """How long before its commit an instruction executed, and so could be seen by other cores."""
    metrics: dict[str, float] = field(default_factory=dict)
    """What a server workload measured of itself, in simulated time."""

    def total(self, *, in_kernel: bool) -> Counter[str]:
        """The counters of one mode, with "cycles", "instructions" and "checked" among them."""
        total: Counter[str] = Counter()
        for share in self.shares:
            if share.in_kernel == in_kernel:
                total.update(share.counters, cycles=share.cycles, instructions=share.instructions)
        total["checked"] = total["checked_loads"] + total["checked_stores"]
        return total


@dataclass(frozen=True)
class RateProgram:
    """One program of a rate run. Its figures are the mean of its copies, summed over regions."""

    name: str
    command: list[str]
    mte: str
    copies: int
    cycles: int
    instructions: int
    counters: dict[str, int]
    """Those that are not 0. In gem5 they are the core's alone."""
    error_percent: float | None = None
    """Half the width of the interval of sampled `cycles`."""
    baseline_cycles: int | None = None
    slowdown: float | None = None


@dataclass(frozen=True)
class Result:
    engine: str
    machine: dict[str, Any]
    mte: str
    exit: int
    ending: Ending
    regions: list[Region]
    versions: dict[str, str]
    command: list[str]
    options: list[str]
    workload: str | None = None
    parameters: dict[str, str] = field(default_factory=dict)
    pages_tagged: int = 0
    peak_pages: int = 0
    host_seconds: float = 0.0
    overhead: Overhead | None = None
    profile: dict[str, dict[str, int]] | None = None
    """Cycles by ELF file, and then by virtual address in that file, in hexadecimal."""
    warnings: list[str] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)
    """The files that the guest read or looked for, each with its state at the time."""
    refused_calls: list[str] = field(default_factory=list)
    output_checksum: str = ""
    input_lost: bool = False
    """Whether some piped input could not be kept for the baseline."""
    sampling: Sampling | None = None
    system: System | None = None
    threads: list[ThreadShare] = field(default_factory=list)
    """Summed over regions. Empty for a sampled run, and for one thread that kept to one CPU."""
    programs: list[RateProgram] = field(default_factory=list)
    """Empty unless this is a rate run, whose regions each last until their last process is done."""
    tag_memory_percent: float | None = None
    """The share of all memory that the tag store takes from programs."""

    def by_thread(self) -> dict[int, Counter[str]]:
        """Each thread's counters, with "cycles" and "instructions" among them."""
        return _summed((share.thread, share) for share in self.threads)

    def by_cpu(self) -> dict[int, Counter[str]]:
        return _summed((share.cpu, share) for share in self.threads)

    @property
    def cycles(self) -> int:
        return sum(region.cycles for region in self.regions)

    @property
    def instructions(self) -> int:
        return sum(region.instructions for region in self.regions)

    @property
    def counters(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for region in self.regions:
            total.update(region.counters)
        return total

    @property
    def dram_gb_per_second(self) -> float:
        """Reads and writes, of data and of tags."""
        lines = sum(self.counters[name] for name in _DRAM_ACCESSES)
        return float(_LINE_BYTES * lines * self.machine["core"]["ghz"] / max(self.cycles, 1))

    @property
    def dram_latency_ns(self) -> float:
        """The mean, from a read's issue to its data. It is 0 if there was no read."""
        count = self.counters
        return count["dram_read_ns"] / max(count["data_dram_reads"] + count["tag_dram_reads"], 1)

    @property
    def dram_energy_uj(self) -> dict[str, float] | None:
        """By cause, and in "total". None for a kind of DRAM whose currents are unknown."""
        dram, nanoseconds = self.machine["dram"], self.cycles / self.machine["core"]["ghz"]
        return energy.microjoules(dram["standard"], dram["channels"], nanoseconds, self.counters)

    @property
    def is_cut(self) -> bool:
        """Whether --skip-insts or --max-insts may have left part of the program unmeasured."""
        bounded = any(option.startswith("--max-insts") for option in self.options)
        return bounded or "--skip-insts=0" not in self.options

    @property
    def cycles_per_op(self) -> float | None:
        """None unless a workload ran to its end with every operation measured."""
        if not self.workload or not self.regions or self.is_cut or len(self.programs) > 1:
            return None
        return self.cycles / len(self.regions) / int(self.parameters["ops"])

    def write(self, folder: Path) -> None:
        dram = {"gb_per_second": self.dram_gb_per_second, "latency_ns": self.dram_latency_ns}
        fields = asdict(self, dict_factory=_as_stored)
        if "dram_read_ns" in self.counters:
            fields["dram"] = {name: round(value, 3) for name, value in dram.items()}
            if joules := self.dram_energy_uj:
                fields["dram"]["energy_uj"] = {name: round(n, 4) for name, n in joules.items()}
        write_json(folder / FILE_NAME, FORMAT, fields)


def _summed(shares: Iterable[tuple[int, ThreadShare]]) -> dict[int, Counter[str]]:
    totals: dict[int, Counter[str]] = {}
    for key, share in shares:
        total = totals.setdefault(key, Counter())
        total.update(share.counters, cycles=share.cycles, instructions=share.instructions)
    return dict(sorted(totals.items()))


def _as_stored(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """A result has the entries about sampling, a kernel, threads and so on only if they apply."""
    optional = ("sampling", "interval", "system", "threads", "programs", "word")
    return {name: value for name, value in fields if value or name not in optional}


def write_json(path: Path, version: int, fields: dict[str, Any]) -> None:
    atomic.write_text(path, json.dumps({"format": version, **fields}, indent=2) + "\n")


def prepare(folder: Path) -> None:
    """Make a run's folder, and delete any older result that could be mistaken for the new one."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / FILE_NAME).unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write results in {folder}: {error.strerror}") from None


def read(folder: Path) -> Result:
    """Read the result in a run's folder."""
    path = folder / FILE_NAME
    try:
        fields = json.loads(path.read_text(encoding="utf-8"))
        if (version := fields.pop("format")) != FORMAT:
            raise UsageError(f"{path} has format {version}, which this mtesim does not read")
        fields.pop("dram", None)  # It follows from the counters.
        fields["ending"] = Ending(**fields["ending"])
        fields["regions"] = [Region(**_with_sampling(region)) for region in fields["regions"]]
        if overhead := fields["overhead"]:
            interval = overhead.pop("interval", None)
            fields["overhead"] = Overhead(**overhead, interval=interval and tuple(interval))
        fields["repeats"] = [Repeat(**repeat) for repeat in fields.get("repeats", ())]
        fields["threads"] = [ThreadShare(**share) for share in fields.get("threads", ())]
        fields["programs"] = [RateProgram(**each) for each in fields.get("programs", ())]
        if system := fields.get("system"):
            shares = [Share(**share) for share in system["shares"]]
            fields["system"] = System(**system | {"shares": shares})
        return Result(**_with_sampling(fields))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UsageError(f"{path} is not a result file: {error}") from None


def _with_sampling(fields: dict[str, Any]) -> dict[str, Any]:
    if not (stored := fields.get("sampling")):
        return fields
    counters = {name: tuple(ends) for name, ends in stored["counters"].items()}
    intervals = {"cycles": tuple(stored["cycles"]), "counters": counters}
    return fields | {"sampling": Sampling(**stored | intervals)}
