"""What a machine file of format 1 meant, where later machines have more keys.

In format 1 a memory's times were those that one core saw. Now they are those at the chip's highest
memory clock, and each core adds its own path to the L3. So a file of format 1 that gives such a
time turns off what would be added to it. Likewise, its L3 had no system cache in it, and its DC
GVA had one rate at any address.
"""

from collections.abc import Mapping

from mtesim.spec.machine_keys import Value, as_text

_CLOCKED = ("dram.latency_ns", "tagstore.lookup_ns")


def implied_by_format_1(
    own: Mapping[str, Value], inherited: Mapping[str, Value]
) -> dict[str, Value]:
    """The values that keep the meaning of a file's `own` values."""
    implied: dict[str, Value] = {}
    if "l3.latency_ns" in own and inherited.get("l3.latency_cycles"):
        implied["l3.latency_cycles"] = 0
    if inherited.get("governor.votes") and own.keys() & {*_CLOCKED, "dram.slow_clock_ns"}:
        ratio = _slowing({**inherited, **own})
        implied |= {key: min(round(_number(inherited[key]) * ratio), 1000) for key in _CLOCKED}
        implied |= {"governor.votes": [], "governor.counts_checks": False}
    if inherited.get("l3.near_ways") and own.keys() & {"l3.kib", "l3.ways", "l3.latency_ns"}:
        implied["l3.near_ways"] = 0
    if "tag_ops.dc_gva_rate" in own and inherited.get("tag_ops.dc_new_line_rate"):
        implied["tag_ops.dc_new_line_rate"] = 0
    return implied


def _slowing(values: Mapping[str, Value]) -> float:
    """The highest memory clock over the one that the core votes for."""
    rows = [tuple(map(int, row.split(":"))) for row in as_text(values["governor.votes"]).split(",")]
    core_mhz = round(1000 * _number(values["core.ghz"]))
    vote = next((vote for mhz, vote in rows if mhz >= core_mhz), rows[-1][1])
    return _number(values["governor.highest_mhz"]) / vote


def _number(value: Value) -> float:
    return float(as_text(value))
