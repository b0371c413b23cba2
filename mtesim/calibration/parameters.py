"""The keys that may be fitted, and the values that are physically sensible for each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mtesim.calibration.cores import Cores, Tunable
from mtesim.spec.machine_keys import KEYS, Value
from mtesim.spec.machines import Machine
from mtesim.util.errors import UsageError, unknown


@dataclass(frozen=True)
class Range:
    """A key whose effect is smooth enough for least squares. Integer bounds make it an integer."""

    key: str
    low: float
    high: float
    counter: str = field(default="", kw_only=True)
    """If this counter is 0 in a run, the key has no effect on that run."""
    needs_scan: bool = False
    """True if the machine's value is 0 or out of bounds, so that a scan must find a start."""

    def nearest(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        return round(value) if isinstance(self.low, int) else float(f"{value:.3g}")


@dataclass(frozen=True)
class Choice:
    """A design, or a quantity with so few values that each must be tried."""

    key: str
    values: tuple[Value, ...]


Parameter = Range | Choice

_DECLARED: tuple[Parameter, ...] = (
    Choice("store_check.in_flight", (0, 1, 2)),
    Choice("forwarding.from_checked_stores", (True, False)),
    Choice("forwarding.reads_line", ("none", "checked", "all")),
    Choice("l2.prefetch_needs_steady_tag", (False, True)),
    Choice("l1d.kib", (32, 64)),
    Choice("l2.kib", (128, 256, 512, 1024, 2048)),
    Choice("core.store_latency_cycles", (1, 2, 3)),
    Choice("core.vector_cycles", (2, 4, 6)),
    Choice("tlb.walkers", (1, 2, 4)),
    Choice("tagstore.cache_kib", (0, 32, 384)),
    Range("core.rob_entries", 16, 640),
    Range("core.load_queue", 4, 192),
    Range("core.store_queue", 4, 128),
    Range("core.int_registers", 64, 640),
    Range("core.vector_fused_cycles", 3, 10),
    Range("core.vector_divide_cycles", 6, 40),
    Range("tlb.walk_cycles", 4, 200),
    Range("l1d.mshrs", 2, 64),
    Range("l1d.prefetch_degree", 1, 16),
    Range("l2.latency_cycles", 8, 32),
    Range("l2.mshrs", 8, 128),
    Range("l2.prefetch_degree", 1, 64),
    Range("l3.latency_ns", 1.0, 120.0),
    Range("l3.latency_cycles", 1, 200),
    Range("l3.far_ns", 1.0, 200.0, counter="system_cache_hits"),
    Range("l3.snoop_ns", 1.0, 120.0),
    Range("dram.latency_ns", 10.0, 500.0, counter="data_dram_reads"),
    Range("governor.unclocked_ns", 1.0, 200.0, counter="data_dram_reads"),
    Range("dram.slow_clock_ns", 50.0, 3000.0),
    Range("store_check.cycles", 0.5, 30.0, counter="store_checks"),
    Range("store_check.vector_cycles", 0.5, 30.0, counter="store_checks"),
    Range("store_check.restart_cycles", 0.5, 30.0, counter="store_checks"),
    Range("store_check.miss_cycles", 0.5, 100.0, counter="store_checks"),
    Range("forwarding.checked_store_cycles", 1, 20, counter="forwards_lost"),
    Range("check_slots.count", 1, 64),
    Range("tagstore.lookup_ns", 1.0, 200.0, counter="data_dram_reads"),
    Range("tagstore.misses_per_channel", 1, 64),
    Range("tagstore.max_misses", 1, 64),
    *(Range(key, 0.01, 4.0) for key in KEYS if key.endswith("rate") and "gzva" not in key),
)
_MARGIN = 2
_KNOWN = ("published", "measured")


def free(machine: Machine, named: Sequence[str], *, same_chip: bool) -> list[Parameter]:
    """The keys to fit: those named, or else all that are not published or measured for the chip."""
    declared = {parameter.key: parameter for parameter in _DECLARED}
    for key in named:
        if key not in declared:
            raise unknown("key that can be fitted", key, declared)
    chosen = [
        parameter
        for key, parameter in declared.items()
        if (key in named if named else not (same_chip and machine.settings[key].basis in _KNOWN))
    ]
    fitting = [_within(machine, parameter) for parameter in chosen]
    # A value of 0 turns a limit or a cost off. Such a key is fitted only if the user names it.
    usable = [
        p
        for p in fitting
        if isinstance(p, Choice) or ((named or machine[p.key]) and p.low < p.high)
    ]
    for key in set(named) - {parameter.key for parameter in usable}:
        raise UsageError(f"{key} cannot move from {machine[key]} in {machine.name}")
    return usable


def free_on_chip(cores: Cores, named: Sequence[str]) -> list[Parameter]:
    """As `free`, for several cores: each core's own keys, and those of their chip once."""
    found = {
        cores.key_for(name, parameter.key): parameter
        for name, machine in cores.machines.items()
        for parameter in free(machine, named, same_chip=name == machine.name.lower())
    }
    return [replace(parameter, key=key) for key, parameter in found.items()]


def fitted(cores: Cores) -> list[Range]:
    """The continuous keys whose values these cores have from a fit."""
    return [
        parameter
        for parameter in free_on_chip(cores, ())
        if isinstance(parameter, Range) and cores.setting(parameter.key).basis == "fitted"
    ]


def allows(machine: Tunable, values: dict[str, Value]) -> bool:
    try:
        machine.override(values)
    except UsageError:
        return False
    return True


def _within(machine: Machine, parameter: Parameter) -> Parameter:
    """The parameter, narrowed to the values that the machine's other keys allow."""
    key = parameter.key
    if isinstance(parameter, Choice):
        return Choice(key, tuple(v for v in parameter.values if allows(machine, {key: v})))
    if not parameter.low <= machine.number(key) <= parameter.high:
        parameter = replace(_widened(machine, parameter), needs_scan=True)
    if not isinstance(parameter.low, int):
        return parameter
    wholes = range(parameter.low, int(parameter.high) + 1)
    allowed = [value for value in wholes if allows(machine, {key: value})]
    return replace(parameter, low=min(allowed, default=1), high=max(allowed, default=1))


def _widened(machine: Machine, parameter: Range) -> Range:
    """Bounds that take in the machine's value, unless it is 0, with a margin if there is room."""
    value = machine.number(parameter.key)
    if not value:
        return parameter
    low, high = min(parameter.low, value / _MARGIN), max(parameter.high, value * _MARGIN)
    if isinstance(parameter.low, int):
        return replace(parameter, low=math.ceil(low), high=int(high))
    low, high = (end if allows(machine, {parameter.key: end}) else value for end in (low, high))
    return replace(parameter, low=low, high=high)
