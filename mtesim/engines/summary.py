"""A result in words, for the terminal."""

import signal
import statistics
from collections.abc import Sequence
from pathlib import Path

from mtesim.engines import rate, system_summary, thread_shares, trust
from mtesim.engines.results import FILE_NAME, FILES_NAME, Ending, Result

_SEGV_CODES = {
    1: "no mapping",
    2: "no permission",
    8: "asynchronous tag check fault",
    9: "synchronous tag check fault",
}

_CACHES = ("l1i", "l1d", "l2", "l3")
# For each mechanism: its name, the counter of its events, their name, and its stall counter.
_STALLS = (
    ("store checks", "store_checks", "checks", "store_check_stall_cycles"),
    ("serialisation", "serialised_checks", "checks", "serialisation_stall_cycles"),
    ("check slots", "check_slot_waits", "waits", "check_slot_stall_cycles"),
    ("lost forwarding", "forwards_lost", "loads", "forwarding_stall_cycles"),
    ("L1 read ports", "port_waits", "waits", "port_stall_cycles"),
    ("tag instructions", "tag_stores", "tag stores", "tag_op_stall_cycles"),
    ("tag store MSHRs", "tag_miss_waits", "waits", "tag_miss_stall_cycles"),
)


def describe_death(ending: Ending) -> str:
    """What killed the guest, and where."""
    number = ending.signal or 0
    known = number in tuple(signal.Signals)
    text = f"killed by {signal.Signals(number).name if known else f'signal {number}'}"
    detail = ending.reason or (number == signal.SIGSEGV and _SEGV_CODES.get(ending.code or 0))
    if detail:
        text += f" ({detail})"
    if ending.pc is not None:
        text += f" at pc {ending.pc:#x}" + (f" <{ending.symbol}>" if ending.symbol else "")
    if ending.address is not None and ending.address != ending.pc:
        text += f": address {ending.address:#x}"
    if ending.pointer_tag is not None:
        text += f", pointer tag {ending.pointer_tag:#x}"
    if ending.memory_tag is not None:
        text += f", memory tag {ending.memory_tag:#x}"
    return text


def render(result: Result, folder: Path | None) -> str:
    """The summary that follows a run, whose result has been written in `folder`."""
    what = result.workload or Path(result.command[0]).name
    keys = "".join(f" {key}={value}" for key, value in result.parameters.items())
    linux = f", Linux {result.versions['linux']}" if result.system else ""
    if result.programs:
        keys += f", in a rate run of {sum(each.copies for each in result.programs)} processes,"
    marked = " (uncalibrated)" if result.machine.get("uncalibrated") else ""
    lines = [
        f"mtesim: {what}{keys} on {result.machine['name']}{marked}{linux}, MTE {result.mte}, "
        f"{result.machine['tagstore']['kind']} tags (simulated by {result.engine})"
    ]
    rows = _measurements(result) + ([("results", str(folder / FILE_NAME))] if folder else [])
    if folder and result.system and (folder / FILES_NAME).exists():
        rows.append(("files written", str(folder / FILES_NAME)))
    lines += [f"  {name:<17}{text}" for name, text in rows]
    lines += [f"mtesim: {note}" for note in _notes(result)]
    lines += [f"mtesim: warning: {warning}" for warning in result.warnings]
    return "\n".join(lines)


def _measurements(result: Result) -> list[tuple[str, str]]:
    if not result.cycles:
        return []
    count = result.counters
    regions = f" in {len(result.regions)} regions" if len(result.regions) > 1 else ""
    per_op = f", {result.cycles_per_op:.2f} an operation" if result.cycles_per_op else ""
    margin = f" ± {result.sampling.error_percent:.1f}%" if result.sampling else ""
    rows = [
        ("cycles", f"{result.cycles:,}{margin}{regions}{per_op}"),
        ("instructions", f"{result.instructions:,}, IPC {result.instructions / result.cycles:.2f}"),
        *_sampling(result),
        *rate.rows(result),
        ("checked", f"{count['checked_loads']:,} loads, {count['checked_stores']:,} stores"),
    ]
    misses = ", ".join(f"{level.upper()} {count[f'{level}_misses']:,}" for level in _CACHES)
    rows.append(("cache misses", misses))
    for label, kind in (("DRAM data", "data"), ("DRAM tags", "tag")):
        reads, writes = count[f"{kind}_dram_reads"], count[f"{kind}_dram_writes"]
        rows.append((label, f"{reads:,} reads, {writes:,} writes"))
    if updates := count["rmw_dram_reads"]:
        rows.append(("", f"{updates:,} of the reads began a read-modify-write"))
    if latency := result.dram_latency_ns:
        rows.append(("DRAM", f"{result.dram_gb_per_second:.2f} GB/s, {latency:.0f} ns a read"))
    if latency and (joules := result.dram_energy_uj):
        idle = (joules["background"] + joules["refresh"]) / joules["total"]
        rows.append(("DRAM energy", f"{joules['total']:,.1f} µJ, {idle:.0%} standby and refresh"))
    if percent := result.tag_memory_percent:
        rows.append(("capacity", f"{percent:.3g}% of memory is reserved for tags"))
    if reports := count["async_reports"]:
        delay = f"{count['async_report_ns'] / reports:,.0f} ns late on average"
        rows.append(
            ("async faults", f"{count['async_tag_faults']:,}, in {reports:,} reports {delay}")
        )
    if waited := count["mesh_wait_ns"]:
        sent = count["coherent_reads"] + count["coherent_writes"]
        rows.append(("mesh", f"{sent:,} transactions, {waited:,} ns of queueing"))
    if count["far_reads"] or count["far_writes"]:
        rows.append(("far memory", f"{count['far_reads']:,} reads, {count['far_writes']:,} writes"))
    if lines := count["dma_writes"]:
        rows.append(("device", f"{lines:,} lines written"))
    if hits := count["system_cache_hits"] + count["system_cache_tag_hits"]:
        rows.append(("system cache", f"{hits:,} hits"))
    if lookups := sum(count[f"tag_cache_{kind}"] for kind in ("hits", "misses", "merges")):
        rows.append(("tag cache", f"{count['tag_cache_hits'] / lookups:.0%} of {lookups:,} hit"))
    rows += [
        (name, f"{count[stall]:,} cycles of waiting ({count[events]:,} {noun})")
        for name, events, noun, stall in _STALLS
        if count[stall]
    ]
    if cycles := count["kernel_cycles"]:
        rows.append(("kernel", f"{cycles:,} cycles, as the keys kernel.* say; not simulated"))
    if result.system:
        rows += system_summary.rows(result.system, result.cycles)
    rows += thread_shares.rows(result)
    for plugin in result.machine.get("plugins", ()):
        counts = ", ".join(f"{name} {count[name]:,}" for name in plugin["counters"])
        rows.append(("plug-in", f"{Path(plugin['source']).name}: {counts or 'no counters'}"))
    if overhead := result.overhead:
        against = "MTE off" if overhead.baseline == "mte-off" else "MTE's timing costs off"
        base = f"{overhead.baseline_cycles:,} cycles"
        ends = overhead.interval
        within = f" ({ends[0]:.2f}x to {ends[1]:.2f}x)" if ends else ""
        rows.append(
            ("slowdown", f"{overhead.slowdown:.2f}x{within}, against {base} with {against}")
        )
        if result.programs:
            rows.append(("accuracy", "unknown: no rate run has been checked against silicon"))
        elif result.mte != "off":
            rows.append(("accuracy", trust.record_for(result, overhead.slowdown)))
    if result.repeats:
        cycles_of_each = [repeat.cycles for repeat in result.repeats]
        rows.append(
            (f"{len(result.repeats)} repeats", f"cycles {_spread(cycles_of_each, '{:,.0f}')}")
        )
    if slowdowns := [repeat.slowdown for repeat in result.repeats if repeat.slowdown]:
        rows.append(("", f"slowdown {_spread(slowdowns, '{:.3f}x')}"))
    return rows


def _sampling(result: Result) -> list[tuple[str, str]]:
    if not (sampling := result.sampling):
        return []
    share = 100 * min(sampling.timed_instructions / max(result.instructions, 1), 1)
    timed = f"{sampling.windows:,} windows, {share:.3g}% of the instructions; intervals are 95%"
    unchecked = "no tags were checked between windows; --sample-checks checks them"
    is_telling = sampling.checks_skipped and result.pages_tagged
    return [("sampled", timed), *([("", unchecked)] if is_telling else [])]


def _spread(values: Sequence[float], form: str) -> str:
    mean = statistics.fmean(values)
    middle, low, high = map(form.format, (mean, min(values), max(values)))
    deviation = statistics.stdev(values) / mean
    return f"{middle} on average, from {low} to {high} (standard deviation {deviation:.2%})"


def _notes(result: Result) -> list[str]:
    notes = []
    if not result.regions:
        notes.append("nothing was measured: the program ended before a region began")
    if result.ending.cause == "signal":
        notes.append(describe_death(result.ending))
    elif result.ending.cause == "max-insts":
        notes.append("stopped at --max-insts, before the program ended")
    elif result.ending.cause == "interrupted":
        notes.append("interrupted, before the program ended")
    return notes
