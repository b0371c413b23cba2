"""The keys of a machine file: what each means, and which values it takes."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from mtesim.spec import plugins
from mtesim.util.errors import UsageError, unknown
from mtesim.util.paths import MODEL

Value = bool | int | float | str | list[str]

MOST_WAYS, MOST_CORES = 64, 256
MODES = ("sync", "async", "asymm")
FEATURES = ("sve", "sve2")
"""The architectural features that not every machine has."""
DRAM_STANDARDS = ("lpddr5-6400", "ddr5-4400", "ddr5-6400", "ddr4-2400")
_SLOWEST_RATE, _FASTEST_RATE = 1e-6, 16


@dataclass(frozen=True)
class Key:
    """`convert` takes a value from TOML or text from the command line, or raises UsageError."""

    help: str
    convert: Callable[[str, object], Value]
    choices: tuple[str, ...] = ()


def flag(help_text: str) -> Key:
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


def number(low: float, high: float, help_text: str) -> Key:
    def convert(name: str, value: object) -> float:
        if not low <= _as_number(value) <= high:
            raise UsageError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
        return _as_number(value)

    return Key(help_text, convert)


def _or_zero(key: Key) -> Key:
    return Key(key.help, lambda name, v: 0.0 if _as_number(v) == 0 else key.convert(name, v))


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


def count(low: int, high: int, help_text: str) -> Key:
    def convert(name: str, value: object) -> int:
        given = _as_number(value)
        if not (low <= given <= high and given.is_integer()):
            raise UsageError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
        return int(given)

    return Key(help_text, convert)


def choice(choices: tuple[str, ...], help_text: str) -> Key:
    def convert(name: str, value: object) -> str:
        if value not in choices:
            raise unknown(f"{name} value", str(value), choices)
        return str(value)

    return Key(f"{help_text} ({', '.join(choices)})", convert, choices)


def with_choices(key: Key, more: Sequence[str]) -> Key:
    return choice((*key.choices, *more), key.help.rpartition(" (")[0])


def _modes(name: str, value: object) -> list[str]:
    given = value if isinstance(value, list) else [m.strip() for m in str(value).split(",")]
    for mode in given:
        if mode not in MODES:
            raise unknown(f"mode in {name}", str(mode), MODES)
    if "sync" not in given:
        raise UsageError(f"{name} must include sync, which every MTE core has")
    return [mode for mode in MODES if mode in given]


def _features(name: str, value: object) -> list[str]:
    given = value if isinstance(value, list) else str(value).split(",")
    names = [text for item in given if (text := str(item).strip().lower()) not in ("", "none")]
    for feature in names:
        if feature not in FEATURES:
            raise unknown(f"feature in {name}", feature, FEATURES)
    if names and set(names) != set(FEATURES):
        raise UsageError(f"{name} must have both sve and sve2, or neither")
    return [feature for feature in FEATURES if feature in names]


def _votes(name: str, value: object) -> list[str]:
    given = value if isinstance(value, list) else str(value).split(",")
    rows = [text for row in given if (text := str(row).replace(" ", "")) not in ("", "none")]
    for row in rows:
        if not re.fullmatch(r"[1-9][0-9]{0,5}:[1-9][0-9]{0,5}", row):
            raise UsageError(f"{name} must be pairs of MHz, such as 2130:3744, not {row!r}")
    return sorted(rows, key=lambda row: int(row.partition(":")[0]))


TAG_STORES = plugins.built_in_policies(MODEL / "tagstore/designs", plugins.OLD_MODEL / "tagstores")
_REPLACEMENTS = plugins.built_in_policies(
    MODEL / "tagstore/replacement", plugins.OLD_MODEL / "replacement"
)


def _cache(level: str) -> dict[str, Key]:
    return {
        f"{level}.kib": count(1, 1 << 20, "Capacity"),
        f"{level}.ways": count(1, MOST_WAYS, "Associativity"),
        f"{level}.mshrs": count(2, 8192 if level == "l3" else 256, "Misses in flight"),
    }


_WIDEST = 12  # A limit that is compiled into gem5.
_TAG_OPS = ("irg", "ldg", "stg", "st2g", "stzg", "stz2g", "stgp", "dc_gva", "dc_gzva")

PROPOSALS = {
    "proposal.async_pc": "an asynchronous fault's signal names the instruction",
    "proposal.async_interrupt": "an asynchronous fault interrupts its thread",
    "proposal.mismatch_log": "a process may have asynchronous mismatches logged",
    "proposal.synchronised_tags": "a tag store is ordered before later loads, with no DMB",
}
"""Changes to the architecture, which a program can see."""

GUEST_VISIBLE = (
    *("mte.preferred_mode", "dram.size_mib", "dram.scatter_pages", "dram.scatter_seed"),
    *("core.features", "kernel.slice_us", *PROPOSALS),
)
"""Besides mte.modes, the keys that can change how a guest executes in either engine."""
REFINEMENTS = {
    "refinements.register_reads": "reading TPIDR_EL0 or DCZID_EL0 does not drain the pipeline",
    "refinements.bti": "BTI does not drain the pipeline",
    "refinements.frame_reuse": "freed page frames are reused",
    "refinements.early_loads": "a load that issues before its store trains the store sets",
    "refinements.store_addresses": "a load waits for stores by address, and not by store sets",
    "refinements.forwarding_from_misses": "a store forwards until it has its line",
    "refinements.hits_under_full_mshrs": "the L1 serves hits while every MSHR is busy",
    "refinements.store_fences": "DMB ST orders stores without draining the pipeline",
    "refinements.vector_accesses": "every vector load and store has vector latency",
}
"""The corrections to gem5, where it differs from real cores and from Linux."""

KEYS: dict[str, Key] = {
    "core.ghz": number(0.1, 10, "Clock"),
    "core.count": count(1, MOST_CORES, "How many such cores the chip has"),
    "core.features": Key("sve,sve2 for vectors of 128 bits, or none", _features),
    "core.rename_width": count(1, _WIDEST, "Decoded, renamed and committed a cycle"),
    "core.issue_width": count(1, _WIDEST, "Issued a cycle"),
    "core.front_end_cycles": count(1, 16, "From fetch to decode; lengthens a misprediction"),
    "core.taken_branch_cycles": count(1, 4, "From one taken branch to the next, at the least"),
    "core.rob_entries": count(16, 1024, "Reorder buffer"),
    "core.issue_queue": count(16, 1024, "Instructions waiting to issue, in all"),
    "core.load_queue": count(4, 512, "Load queue"),
    "core.store_queue": count(4, 512, "Store queue, with the stores that have committed"),
    "core.int_registers": count(64, 2048, "Physical integer registers"),
    "core.vector_registers": count(64, 512, "Physical vector registers"),
    "core.int_pipes": count(1, 16, "Simple integer and branch pipes"),
    "core.multiply_pipes": count(1, 8, "Integer multiply and divide pipes"),
    "core.vector_pipes": count(1, 8, "Floating-point and vector pipes"),
    "core.load_pipes": count(0, 8, "Pipes for loads alone"),
    "core.load_store_pipes": count(0, 8, "Pipes for both loads and stores"),
    "core.store_pipes": count(0, 8, "Pipes for stores alone"),
    "core.store_latency_cycles": count(1, 16, "From a store's issue until it can forward"),
    "core.load_rate": _rate("Loads a cycle, sustained; 0: all that the pipes allow"),
    "core.store_rate": _rate("Stores a cycle, sustained; 0: all that the pipes allow"),
    "core.store_barrier_cycles": count(0, 64, "What DMB ST adds between two stores' writes"),
    "core.vector_load_cycles": count(0, 16, "What a floating-point or vector load adds"),
    "core.vector_store_cycles": count(0, 16, "What a vector store adds before it can forward"),
    "core.multiply_cycles": count(1, 64, "Latency of an integer multiply"),
    "core.divide_cycles": count(1, 64, "Latency of an integer divide, which is not pipelined"),
    "core.vector_cycles": count(1, 64, "Latency of a simple floating-point or vector operation"),
    "core.vector_multiply_cycles": count(1, 64, "Latency of an FP multiply or conversion"),
    "core.vector_fused_cycles": count(1, 64, "Latency of a vector multiply-add or reduction"),
    "core.vector_divide_cycles": count(1, 64, "Latency of an unpipelined FP divide or square root"),
    "core.in_order": flag("Issue in program order"),
    "core.refinements": flag("Sets every key in refinements; reads as true if they all are"),
    **{key: flag(f"gem5: {what}") for key, what in REFINEMENTS.items()},
    "tlb.timing": flag("False: translation is free"),
    "tlb.instruction_entries": count(1, 256, "First level, fully associative"),
    "tlb.data_entries": count(1, 256, "First level, fully associative"),
    "tlb.l2_entries": count(1, 1 << 16, "Second level, for both"),
    "tlb.l2_ways": count(1, MOST_WAYS, "Associativity of the second level"),
    "tlb.l2_cycles": count(1, 100, "What a second-level hit adds to an access"),
    "tlb.walk_cycles": count(1, 1000, "What a walk takes besides its reads"),
    "tlb.walkers": count(1, 64, "Page table walks in flight"),
    **_cache("l1i"),
    **_cache("l1d"),
    "l1d.latency_cycles": count(2, 32, "Load to use"),
    "l1d.prefetch_degree": count(0, 32, "Strides fetched ahead, within a page; 0 for none"),
    **_cache("l2"),
    "l2.latency_cycles": count(8, 200, "Load to use"),
    "l2.prefetch_degree": count(0, 64, "Strides fetched ahead, across pages; 0 for none"),
    "l2.prefetch_needs_steady_tag": flag("A stream whose pointer tag changes stays in its page"),
    **_cache("l3"),
    "l3.latency_ns": number(1, 500, "What a hit adds to the L2's latency"),
    "l3.latency_cycles": count(0, 1000, "Added to that, at the core's clock: the path to the L3"),
    "l3.near_ways": count(0, 64, "Any other ways are a system cache, with no tags; 0: all"),
    "l3.far_ns": number(0, 500, "What a hit in that system cache adds to the L3's latency"),
    "l3.snoop_ns": number(0, 500, "What a line from another core adds instead"),
    "mesh.tags": choice(
        ("as-stored", "carried", "separate"), "How tags travel between the L2s and the L3"
    ),
    "mesh.homes": count(1, 1024, "Home nodes, which share the mesh's transactions by address"),
    "mesh.transaction_ns": number(0, 100, "How long one occupies its home; 0: no limit"),
    "dram.standard": choice(DRAM_STANDARDS, "Timings"),
    "dram.channels": count(1, 64, "Independent channels or subchannels"),
    "dram.size_mib": count(64, 1 << 18, "Capacity, with any reserved tag region"),
    "dram.latency_ns": number(0, 1000, "Interconnect and controller, beyond the DRAM's timings"),
    "dram.slow_clock_ns": number(0, 5000, "Added while the cores seldom miss the L3"),
    "dram.scatter_pages": flag("False: pages get consecutive frames, as after a boot"),
    "dram.scatter_seed": count(0, 10**6, "Chooses among the orders of scattered frames"),
    "governor.votes": Key("CORE_MHZ:MEMORY_MHZ pairs; none for a fixed memory clock", _votes),
    "governor.lowest_mhz": number(1, 10**5, "The memory clock when nothing asks for more"),
    "governor.highest_mhz": number(1, 10**5, "The clock at which dram and tagstore times hold"),
    "governor.instructions_per_miss": number(1, 10**6, "A core votes if it misses this often"),
    "governor.counts_checks": flag("A store's tag read counts as such a miss"),
    "governor.busy_gbps": number(0.01, 10**4, "The traffic that brings the highest clock"),
    "governor.unclocked_ns": number(0, 1000, "The part of a read that no clock slows"),
    "kernel.call_cycles": count(0, 10**6, "What a system call takes; no kernel code runs"),
    "kernel.mapping_cycles": count(0, 10**6, "Added for calls such as mmap, mprotect and madvise"),
    "kernel.page_fault_cycles": count(0, 10**6, "What the first touch of a page takes"),
    "kernel.signal_cycles": count(0, 10**6, "From a fault or a signal to its handler"),
    "kernel.switch_cycles": count(0, 10**6, "Added when a CPU goes from one thread to another"),
    "kernel.slice_us": count(1, 10**6, "How long a thread keeps a CPU that another wants"),
    "mte.modes": Key(f"The modes that the core has ({', '.join(MODES)})", _modes),
    "mte.preferred_mode": choice(MODES, "For a thread that asks for both sync and async"),
    "mte.timing": flag("False keeps MTE's behaviour and takes away all its costs"),
    "mte.checks_without_faults": flag("Tagged pages cost as in sync mode even with faults off"),
    "load_check.rate": _rate("Checked loads a cycle; 0: no limit"),
    "store_check.blocks_commit": flag("In sync mode a store reads its tags before it commits"),
    "store_check.cycles": number(0, 1000, "From the tags' arrival to the end of the check"),
    "store_check.vector_cycles": number(0, 1000, "Added for a floating-point or vector store"),
    "store_check.restart_cycles": number(0, 1000, "Added if an unchecked store came just before"),
    "store_check.miss_cycles": number(
        0, 1000, "The most that a replay adds after a tag read's miss"
    ),
    "store_check.rate": _rate("Checks begun a cycle; 0: no limit"),
    "store_check.in_flight": count(0, 1024, "Checks at once: 1 serialises, 0 is unlimited"),
    "store_check.uses_load_port": flag("A store's tag read needs a port that loads left free"),
    "check_slots.count": count(0, 1024, "Lines whose tags checks may wait for; 0 is unlimited"),
    "forwarding.enabled": flag("False: a load always waits for a store that it reads to drain"),
    "forwarding.loads_per_cycle": count(0, 8, "Out of order: loads forwarded a cycle; 0: no limit"),
    "forwarding.reads_line": choice(
        ("none", "checked", "all"), "Forwarded loads that need their line before they commit"
    ),
    "forwarding.match_tags": flag("A checked load forwards only from an equal pointer tag"),
    "forwarding.across_tag_stores": flag("A checked load may pass a tag store to its granule"),
    "forwarding.from_checked_stores": flag("False: a load that needs a checked store is held"),
    "forwarding.checked_store_cycles": count(
        0, 64, "How long that hold outlasts the store's data; 0: until the store drains"
    ),
    "forwarding.checked_load_cycles": count(0, 64, "Added to forward to a precisely checked load"),
    "forwarding.alias_bits": count(
        0, 56, "Low address bits compared with a checked store's; 0: all"
    ),
    "tag_ops.irg_latency_cycles": count(1, 64, "IRG's latency"),
    **{
        f"tag_ops.{op}_rate": _rate(f"{op.upper().replace('_', ' ')} a cycle; 0: no limit")
        for op in _TAG_OPS
    },
    "tag_ops.dc_new_line_rate": _rate(
        "DC GVAs or GZVAs a cycle, each at another line than the last; 0: as at one line"
    ),
    "tagstore.kind": choice(TAG_STORES, "Where tags are kept"),
    "tagstore.platform_mte": flag("False: firmware has left MTE off, so memory keeps no tags"),
    "tagstore.timing": flag("False: tags cost nothing in memory, and all the same in the core"),
    "tagstore.tag_only_fills": flag("A miss by LDG, STG, ST2G or DC GVA fetches no data"),
    "tagstore.ecc_always_rmw": flag("ECC: any write-back with a clean half reads its line first"),
    "tagstore.misses_per_channel": count(1, 1024, "Tag cache misses, or ECC updates, in flight"),
    "tagstore.max_misses": count(
        0, 1 << 16, "The tag store's MSHRs in all; 0 follows the channels"
    ),
    "tagstore.cache_kib": count(0, 1 << 16, "A sequestered store's tag cache; 0 for none"),
    "tagstore.cache_ways": count(1, MOST_WAYS, "Associativity of the tag cache"),
    "tagstore.replacement": choice(_REPLACEMENTS, "The tag cache's replacement policy"),
    "tagstore.lookup_ns": number(0, 1000, "Latency of the tag cache, hit or miss"),
    "tagstore.prefetch_lines": count(1, 64, "Lines of tags that the prefetching store runs ahead"),
    "far.share": number(0, 1, "The fraction of pages that are in far (CXL) memory"),
    "far.latency_ns": number(0, 10**4, "A read of far memory, in place of DRAM's whole time"),
    "far.gbps": number(0.1, 10**4, "The link's bandwidth each way, in GB/s"),
    "far.holds_tags": flag("False: far pages' tags are sequestered in local DRAM"),
    "dma.gbps": _or_zero(number(0.01, 10**3, "How fast a device writes, in GB/s; 0 for none")),
    "dma.preserves_tags": flag("False: the IOMMU knows that the device's buffer has no tags"),
    **{key: flag(f"A proposal, in no real core: {what}") for key, what in PROPOSALS.items()},
}


_CHIP_SECTIONS = ("l3", "mesh", "dram", "governor", "tagstore", "far", "dma")
_OF_EACH_CORE = (
    *("l3.latency_cycles", "l3.snoop_ns"),
    *("governor.votes", "governor.instructions_per_miss", "governor.counts_checks"),
)


def is_of_chip(key: str) -> bool:
    """Whether a key describes the memory system, which is the same for all a chip's cores."""
    return key.partition(".")[0] in _CHIP_SECTIONS and key not in _OF_EACH_CORE


def convert(name: str, value: object, keys: Mapping[str, Key] = KEYS) -> Value:
    """Check a key and its value."""
    if name not in keys:
        refusal = unknown("machine key", name, keys)
        known_section = any(key.startswith(name.partition(".")[0] + ".") for key in keys)
        raise refusal if known_section else UsageError(f"{refusal} A plug-in's key needs --plugin.")
    return keys[name].convert(name, value)


def as_text(value: object) -> str:
    """A value as `--set` takes it and as the C++ model reads it."""
    if isinstance(value, list | tuple):
        return ",".join(map(as_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
