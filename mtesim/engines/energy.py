"""DRAM's energy, from the commands that it was given, by the method of DRAMPower.

Each command costs its datasheet current above the standby current, for as long as it lasts. The
currents and times are those of the gem5 presets that configs/mte_parts/memory.py names.
gem5's embedded Python imports this module, so it uses the standard library only.
"""

from collections.abc import Mapping
from typing import NamedTuple


class _Supply(NamedTuple):
    """One voltage of a device, and JEDEC's currents from it, in milliamperes."""

    volts: float
    idd0: float
    idd2n: float
    idd3n: float
    idd4r: float
    idd4w: float
    idd5: float


class _Part(NamedTuple):
    """One channel. Its times are in nanoseconds."""

    ranks: int
    devices_a_rank: int
    burst: float
    ras: float
    rp: float
    rfc: float
    refi: float
    supplies: tuple[_Supply, ...]


_DDR5 = (_Supply(1.1, 122, 92, 142, 530, 479, 277),)
_DDR4 = (_Supply(1.2, 48, 34, 43, 135, 123, 250), _Supply(2.5, 3, 0, 3, 0, 0, 0))
_PARTS = {
    "ddr5-4400": _Part(1, 4, 3.632, 32, 14.545, 295, 3900, _DDR5),
    "ddr5-6400": _Part(1, 4, 2.496, 32, 14.375, 295, 3900, _DDR5),
    "ddr4-2400": _Part(2, 8, 3.332, 32, 14.16, 350, 7800, _DDR4),
}
"""gem5 has no currents for LPDDR5."""


def microjoules(
    standard: str, channels: int, nanoseconds: float, counters: Mapping[str, int]
) -> dict[str, float] | None:
    """The energy by cause, with its "total". None if the currents or the commands are unknown."""
    part = _PARTS.get(standard)
    if not part or "dram_activates" not in counters:
        return None
    rank_ns = nanoseconds * channels * part.ranks
    refreshes = rank_ns / part.refi
    active_ns = min(counters["dram_active_ns"] + refreshes * (part.rfc - part.rp), rank_ns)

    def picocoulombs(s: _Supply) -> dict[str, float]:
        row = (s.idd0 - s.idd3n) * part.ras + (s.idd0 - s.idd2n) * part.rp
        return {
            "activate": counters["dram_activates"] * row,
            "read": counters["dram_read_bursts"] * (s.idd4r - s.idd3n) * part.burst,
            "write": counters["dram_write_bursts"] * (s.idd4w - s.idd3n) * part.burst,
            "refresh": refreshes * (s.idd5 - s.idd3n) * part.rfc,
            "background": active_ns * s.idd3n + (rank_ns - active_ns) * s.idd2n,
        }

    energy: dict[str, float] = {}
    for supply in part.supplies:
        for cause, charge in picocoulombs(supply).items():
            energy[cause] = energy.get(cause, 0) + charge * supply.volts * part.devices_a_rank / 1e6
    return energy | {"total": sum(energy.values())}
