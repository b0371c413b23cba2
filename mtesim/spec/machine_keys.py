"""The keys of a machine file: what each means, and which values it takes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from mtesim.util.errors import UsageError, unknown
from mtesim.util.paths import MODEL

Value = bool | int | float | str | list[str]

MODES = ("sync", "async", "asymm")
DRAM_STANDARDS = ("lpddr5-6400", "ddr5-4400", "ddr5-6400", "ddr4-2400")
_SLOWEST_RATE, _FASTEST_RATE = 1e-6, 16


@dataclass(frozen=True)
class Key:
    """`convert` takes a value from TOML or text from the command line, or raises UsageError."""

    help: str
    convert: Callable[[str, object], Value]


def _flag(help_text: str) -> Key:
    def convert(name: str, value: object) -> bool:
        if isinstance(value, bool):
            return value
        text = str(value).lower()
        if text not in ("true", "false"):
            raise unknown(f"{name} value", str(value), ("true", "false"))
        return text == "true"

    return Key(help_text, convert)


def _as_number(value: object) -> float:
    try:
        return math.nan if isinstance(value, bool) else float(str(value))
    except ValueError:
        return math.nan


def _number(low: float, high: float, help_text: str) -> Key:
    def convert(name: str, value: object) -> float:
        if not low <= _as_number(value) <= high:
            raise UsageError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
        return _as_number(value)

    return Key(help_text, convert)


def _rate(help_text: str) -> Key:
    """So many a cycle, where 0 stands for no limit."""

    def convert(name: str, value: object) -> float:
        rate = _as_number(value)
        # A rate too small for a float must not become "no limit".
        is_zero = rate == 0 and Decimal(str(value)) == 0
        if not is_zero and not _SLOWEST_RATE <= rate <= _FASTEST_RATE:
            raise UsageError(
                f"{name} must be a number from {_SLOWEST_RATE:f} to {_FASTEST_RATE} a cycle, "
                f"or 0 for no limit, not {value!r}"
            )
        return rate

    return Key(help_text, convert)


def _count(low: int, high: int, help_text: str) -> Key:
    def convert(name: str, value: object) -> int:
        number = _as_number(value)
        if not (low <= number <= high and number.is_integer()):
            raise UsageError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
        return int(number)

    return Key(help_text, convert)


def _choice(choices: tuple[str, ...], help_text: str) -> Key:
    def convert(name: str, value: object) -> str:
        if value not in choices:
            raise unknown(f"{name} value", str(value), choices)
        return str(value)

    return Key(f"{help_text} ({', '.join(choices)})", convert)


def _modes(name: str, value: object) -> list[str]:
    given = value if isinstance(value, list) else [m.strip() for m in str(value).split(",")]
    for mode in given:
        if mode not in MODES:
            raise unknown(f"mode in {name}", str(mode), MODES)
    if "sync" not in given:
        raise UsageError(f"{name} must include sync, which every MTE core has")
    return [mode for mode in MODES if mode in given]


def _policies(folder: str) -> tuple[str, ...]:
    """A policy is one source file, and is named after it."""
    return tuple(sorted(path.stem for path in (MODEL / "tagstore" / folder).glob("*.cc")))


TAG_STORES = _policies("designs")


def _cache(level: str) -> dict[str, Key]:
    return {
        f"{level}.kib": _count(1, 1 << 20, "Capacity"),
        f"{level}.ways": _count(1, 64, "Associativity"),
        f"{level}.mshrs": _count(2, 256, "Misses in flight"),
    }


_WIDEST = 12  # A limit that is compiled into gem5.
_TAG_OPS = ("irg", "ldg", "stg", "st2g", "stzg", "stz2g", "stgp", "dc_gva", "dc_gzva")

KEYS: dict[str, Key] = {
    "core.ghz": _number(0.1, 10, "Clock"),
    "core.rename_width": _count(1, _WIDEST, "Decoded, renamed and committed a cycle"),
    "core.issue_width": _count(1, _WIDEST, "Issued a cycle"),
    "core.front_end_cycles": _count(1, 16, "From fetch to decode; lengthens a misprediction"),
    "core.taken_branch_cycles": _count(1, 4, "From one taken branch to the next, at the least"),
    "core.rob_entries": _count(16, 1024, "Reorder buffer"),
    "core.issue_queue": _count(16, 1024, "Instructions waiting to issue, in all"),
    "core.load_queue": _count(4, 512, "Load queue"),
    "core.store_queue": _count(4, 512, "Store queue, with the stores that have committed"),
    "core.int_registers": _count(64, 2048, "Physical integer registers"),
    "core.vector_registers": _count(64, 512, "Physical vector registers"),
    "core.int_pipes": _count(1, 16, "Simple integer and branch pipes"),
    "core.multiply_pipes": _count(1, 8, "Integer multiply and divide pipes"),
    "core.vector_pipes": _count(1, 8, "Floating-point and vector pipes"),
    "core.load_pipes": _count(0, 8, "Pipes for loads alone"),
    "core.load_store_pipes": _count(0, 8, "Pipes for either"),
    "core.store_pipes": _count(0, 8, "Pipes for stores alone"),
    "core.store_latency_cycles": _count(1, 16, "From a store's issue until it can forward"),
    "core.load_rate": _rate("Loads a cycle, sustained; 0: all that the pipes allow"),
    "core.store_rate": _rate("Stores a cycle, likewise"),
    "core.store_barrier_cycles": _count(0, 64, "What DMB ST adds between two stores' writes"),
    "core.vector_load_cycles": _count(0, 16, "What a floating-point or vector load adds"),
    "core.vector_store_cycles": _count(0, 16, "What such a store adds before it can forward"),
    "core.multiply_cycles": _count(1, 64, "Latency of an integer multiply"),
    "core.divide_cycles": _count(1, 64, "Of an integer divide, which is not pipelined"),
    "core.vector_cycles": _count(1, 64, "Of a simple floating-point or vector operation"),
    "core.vector_multiply_cycles": _count(1, 64, "Of a floating-point multiply or conversion"),
    "core.vector_fused_cycles": _count(1, 64, "Of a multiply-add, integer multiply or reduction"),
    "core.vector_divide_cycles": _count(1, 64, "Of a divide or square root; not pipelined"),
    "core.in_order": _flag("Issue in program order"),
    "core.refinements": _flag("Correct gem5 where it departs from real cores and from Linux"),
    "tlb.timing": _flag("False: translation is free"),
    "tlb.instruction_entries": _count(1, 256, "First level, fully associative"),
    "tlb.data_entries": _count(1, 256, "First level, fully associative"),
    "tlb.l2_entries": _count(1, 1 << 16, "Second level, for both"),
    "tlb.l2_ways": _count(1, 64, "Its associativity"),
    "tlb.l2_cycles": _count(1, 100, "What a hit there adds to an access"),
    "tlb.walk_cycles": _count(1, 1000, "What a walk takes besides its reads"),
    "tlb.walkers": _count(1, 64, "Page table walks in flight"),
    **_cache("l1i"),
    **_cache("l1d"),
    "l1d.latency_cycles": _count(2, 32, "Load to use"),
    "l1d.prefetch_degree": _count(0, 32, "Strides fetched ahead, within a page; 0 for none"),
    **_cache("l2"),
    "l2.latency_cycles": _count(8, 200, "Load to use"),
    "l2.prefetch_degree": _count(0, 64, "Strides fetched ahead, across pages; 0 for none"),
    "l2.prefetch_needs_steady_tag": _flag("A stream whose pointer tag changes stays in its page"),
    **_cache("l3"),
    "l3.latency_ns": _number(1, 500, "What a hit adds to the L2's latency"),
    "l3.snoop_ns": _number(0, 500, "What a line from another core adds instead"),
    "dram.standard": _choice(DRAM_STANDARDS, "Timings"),
    "dram.channels": _count(1, 64, "Independent channels or subchannels"),
    "dram.size_mib": _count(64, 1 << 18, "Capacity, with any reserved tag region"),
    "dram.latency_ns": _number(0, 1000, "Interconnect and controller, beyond the DRAM's timings"),
    "dram.slow_clock_ns": _number(0, 5000, "Added while the core seldom stalls on memory"),
    "dram.scatter_pages": _flag("False: pages get consecutive frames, as after a boot"),
    "dram.scatter_seed": _count(0, 10**6, "Chooses among the orders of scattered frames"),
    "kernel.call_cycles": _count(0, 10**6, "What a system call takes; no kernel code runs"),
    "kernel.mapping_cycles": _count(0, 10**6, "Added for one such as mmap, mprotect or madvise"),
    "kernel.page_fault_cycles": _count(0, 10**6, "What the first touch of a page takes"),
    "kernel.signal_cycles": _count(0, 10**6, "From a fault or a signal to its handler"),
    "mte.modes": Key(f"The modes that the core has ({', '.join(MODES)})", _modes),
    "mte.preferred_mode": _choice(MODES, "For a thread that asks for both sync and async"),
    "mte.timing": _flag("False keeps MTE's behaviour and takes away all its costs"),
    "mte.checks_without_faults": _flag("Tagged pages cost as in sync mode even with faults off"),
    "load_check.rate": _rate("Checked loads a cycle; 0: no limit"),
    "store_check.blocks_commit": _flag("In sync mode a store reads its tags before it commits"),
    "store_check.cycles": _number(0, 1000, "From the tags' arrival to the end of the check"),
    "store_check.vector_cycles": _number(0, 1000, "Added for a floating-point or vector store"),
    "store_check.restart_cycles": _number(0, 1000, "Added if an unchecked store came just before"),
    "store_check.rate": _rate("Checks begun a cycle; 0: no limit"),
    "store_check.in_flight": _count(0, 1024, "Checks at once: 1 serialises, 0 is unlimited"),
    "store_check.uses_load_port": _flag("A store's tag read needs a port that loads left free"),
    "check_slots.count": _count(0, 1024, "Lines whose tags checks may wait for; 0 is unlimited"),
    "forwarding.enabled": _flag("False: a load always waits for a store that it reads to drain"),
    "forwarding.reads_line": _choice(
        ("none", "checked", "all"), "Forwarded loads that need their line before they commit"
    ),
    "forwarding.match_tags": _flag("A checked load forwards only from an equal pointer tag"),
    "forwarding.across_tag_stores": _flag("A checked load may pass a tag store to its granule"),
    "forwarding.from_checked_stores": _flag("False: a load waits until such a store has drained"),
    "forwarding.alias_bits": _count(0, 56, "Then, low address bits compared; 0 is all of them"),
    "tag_ops.irg_latency_cycles": _count(1, 64, "IRG's latency"),
    **{
        f"tag_ops.{op}_rate": _rate(f"{op.upper().replace('_', ' ')} a cycle; 0: no limit")
        for op in _TAG_OPS
    },
    "tagstore.kind": _choice(TAG_STORES, "Where tags are kept"),
    "tagstore.platform_mte": _flag("False: firmware has left MTE off, so memory keeps no tags"),
    "tagstore.timing": _flag("False: tags cost nothing in memory, and all the same in the core"),
    "tagstore.tag_only_fills": _flag("A miss by LDG, STG, ST2G or DC GVA fetches no data"),
    "tagstore.ecc_always_rmw": _flag("ECC: any write-back with a clean half reads its line first"),
    "tagstore.misses_per_channel": _count(1, 1024, "Tag cache misses, or ECC updates, in flight"),
    "tagstore.max_misses": _count(0, 1 << 16, "A total in place of that; 0 follows the channels"),
    "tagstore.cache_kib": _count(0, 1 << 16, "The sequestered store's tag cache; 0 for none"),
    "tagstore.cache_ways": _count(1, 64, "Its associativity"),
    "tagstore.replacement": _choice(_policies("replacement"), "Its replacement policy"),
    "tagstore.lookup_ns": _number(0, 1000, "To reach it and look up, hit or miss"),
}


def convert(name: str, value: object) -> Value:
    """Check a key and its value."""
    if name not in KEYS:
        raise unknown("machine key", name, KEYS)
    return KEYS[name].convert(name, value)


def as_text(value: object) -> str:
    """A value as `--set` takes it and as the C++ model reads it."""
    if isinstance(value, list | tuple):
        return ",".join(map(as_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
