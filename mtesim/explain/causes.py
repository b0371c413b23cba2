"""Each cause's share of an overhead: what the program gains when that mechanism is taken away."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mtesim.engines import overhead
from mtesim.engines.results import Result
from mtesim.spec.machine_keys import KEYS, as_text
from mtesim.spec.machines import Machine
from mtesim.spec.runs import Run

EXTRA_INSTRUCTIONS = "extra instructions"
TAG_TRAFFIC = "tag traffic"
_SAME_INSTRUCTIONS = 1e-4

Simulate = Callable[[Run, str], Result]
"""Makes a run. The second argument names the run in messages and folders."""


@dataclass(frozen=True)
class Mechanism:
    name: str
    without: Mapping[str, str]
    """The settings that remove the mechanism."""
    signs: tuple[str, ...]
    """If these counters are all 0, the mechanism cost nothing and needs no run."""
    after: str | None = None
    """A mechanism that is part of this one, and so is taken away first."""


def mechanisms(machine: Machine) -> list[Mechanism]:
    forwarding = {
        "forwarding.from_checked_stores": "true",
        "forwarding.checked_load_cycles": "0",
        "forwarding.match_tags": "false",
        "forwarding.across_tag_stores": "true",
    }
    waits_for_tags = machine["forwarding.reads_line"] == "checked"
    rates = {key: "0" for key in KEYS if key.startswith("tag_ops.") and key.endswith("_rate")}
    return [
        Mechanism("serialisation", {"store_check.in_flight": "0"}, ("serialised_checks",)),
        Mechanism(
            "store checks",
            {"store_check.blocks_commit": "false"},
            ("store_checks",),
            "serialisation",
        ),
        Mechanism(
            "lost forwarding",
            forwarding | ({"forwarding.reads_line": "none"} if waits_for_tags else {}),
            ("forwards_lost", *(["checked_loads"] if waits_for_tags else [])),
        ),
        Mechanism("check slots", {"check_slots.count": "0"}, ("check_slot_waits",)),
        Mechanism(
            TAG_TRAFFIC,
            {"tagstore.timing": "false"},
            ("tag_dram_reads", "tag_cache_hits", "rmw_dram_reads"),
        ),
        Mechanism(
            "lost prefetching", {"l2.prefetch_needs_steady_tag": "false"}, ("prefetches_stopped",)
        ),
        Mechanism("tag instruction rates", rates, ("tag_op_stall_cycles",)),
    ]


@dataclass(frozen=True)
class Cause:
    """One cause of an overhead. The cost is a signed sum of several runs' cycles."""

    name: str
    terms: tuple[tuple[int, Result], ...] = ()
    keys: Mapping[str, str] | None = None

    @property
    def cycles(self) -> int:
        return sum(sign * result.cycles for sign, result in self.terms)


def find(run: Run, result: Result, baseline: Result, simulate: Simulate) -> list[Cause]:
    """Rerun without each mechanism in turn. `result` is that of `run` with --overhead."""
    against_off = bool(result.overhead and result.overhead.baseline == overhead.MTE_OFF)
    off = run.with_mode("off")
    causes = [Cause(EXTRA_INSTRUCTIONS)]
    if against_off and abs(result.instructions / baseline.instructions - 1) > _SAME_INSTRUCTIONS:
        tagged = simulate(run.without_timing(), "untimed")
        plain = simulate(off.without_timing(), "untimed baseline")
        causes = [Cause(EXTRA_INSTRUCTIONS, ((1, tagged), (-1, plain)))]

    # Where its output goes can change what a program does, and a store can change the windows.
    if not run.workload or run.sample_error:
        result = simulate(run, "unchanged")
    reached: dict[str | None, tuple[Run, Result]] = {None: (run, result)}
    for mechanism in mechanisms(run.machine()):
        start, before = reached[mechanism.after]
        lacking = start.with_keys(mechanism.without)
        keys = _differences(start.machine(), lacking.machine())
        if not keys or not any(before.counters[name] for name in mechanism.signs):
            reached[mechanism.name] = start, before
            causes.append(Cause(mechanism.name))
            continue
        after = simulate(lacking, f"no {mechanism.name}")
        reached[mechanism.name] = lacking, after
        terms = [(1, before), (-1, after)]
        # Where tags share the ECC bits, an untagged program pays for them too.
        if mechanism.name == TAG_TRAFFIC and against_off and baseline.counters["rmw_dram_reads"]:
            spared = simulate(off.with_keys(mechanism.without), f"baseline with no {TAG_TRAFFIC}")
            terms += [(-1, baseline), (1, spared)]
        causes.append(Cause(mechanism.name, tuple(terms), keys))
    return causes


def _differences(machine: Machine, other: Machine) -> dict[str, str]:
    return {key: as_text(other[key]) for key in KEYS if other[key] != machine[key]}
