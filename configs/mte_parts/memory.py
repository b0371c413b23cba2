"""Caches and DRAM for a machine."""

from collections.abc import Sequence
from typing import Any

from m5 import objects

from mtesim.spec.machines import Machine

UNCORE_GHZ = 2
_INTERLEAVE_BITS = 8
_DATA_PER_TAG = 32
_LINES_PER_KIB = 16
_DRAM = {
    "lpddr5-6400": "LPDDR5_6400_1x16_BG_BL32",
    "ddr5-4400": "DDR5_4400_4x8",
    "ddr5-6400": "DDR5_6400_4x8",
    "ddr4-2400": "DDR4_2400_8x8",
}
# What gem5 adds to a cache's own latency, on the way there and back.
_L2_OVERHEAD_CYCLES = 3
_L3_OVERHEAD_CYCLES = 3


def _own_ways(machine: Machine, level: str) -> int:
    """The L3's other ways are the tag controller's: see model/uarch/system_cache.hh."""
    ways = machine.count(f"{level}.ways")
    return min(machine.count("l3.near_ways") or ways, ways) if level == "l3" else ways


def _cache(machine: Machine, level: str, latency: int = 1, **parameters: Any) -> Any:
    """A cache in which a hit takes `latency` cycles, and a miss learns of it as late."""
    degree = machine.count("l1d.prefetch_degree") if level == "l1d" else 0
    if degree:
        parameters["prefetcher"] = objects.StridePrefetcher(degree=degree, prefetch_on_pf_hit=True)
    # See gem5-ext/cpu/waiting_misses.hh.
    spare_mshrs = 1 if level == "l1d" and machine["refinements.hits_under_full_mshrs"] else 0
    all_ways = machine.count(f"{level}.ways")
    ways = _own_ways(machine, level)
    return objects.Cache(
        size=f"{machine.count(f'{level}.kib') * 1024 * ways // all_ways}B",
        assoc=ways,
        mshrs=machine.count(f"{level}.mshrs") + spare_mshrs,
        write_buffers=machine.count(f"{level}.mshrs"),
        tgts_per_mshr=32,
        tag_latency=latency,
        data_latency=latency,
        response_latency=1,
        **parameters,
    )


def _cache_kib(machine: Machine, cpus: int) -> int:
    private = sum(machine.count(f"{level}.kib") for level in ("l1i", "l1d", "l2"))
    return cpus * private + machine.count("l3.kib")


def warming_parameters(cpus: Sequence[Any], l3: Any, machine: Machine) -> dict[str, Any]:
    """The exact accesses are enough to fill all but the largest cache, the tag cache included."""
    largest, other = sorted(("l2", "l3"), key=lambda level: -machine.count(f"{level}.kib"))
    smaller_kib = len(cpus) * sum(machine.count(f"{c}.kib") for c in ("l1i", "l1d", other))
    tagged_kib = _DATA_PER_TAG * machine.count("tagstore.cache_kib")
    # A system cache sees only the L3's misses, so it takes about twice the accesses to fill.
    is_split = _own_ways(machine, "l3") < machine.count("l3.ways")
    behind_kib = 2 * machine.count("l3.kib") if is_split else 0
    ways = machine.count(f"{largest}.ways")
    private = [getattr(cpu, level) for level in ("l2", "l1d", "l1i") for cpu in cpus]
    return {
        "caches": [l3, *private],
        "exact_accesses": 2 * max(smaller_kib, tagged_kib, behind_kib) * _LINES_PER_KIB,
        "sets": machine.count(f"{largest}.kib") * _LINES_PER_KIB // ways,
        "ways": ways,
    }


def _crossbar(kind: Any, machine: Machine, cpus: int, **parameters: Any) -> Any:
    """A coherent crossbar that moves a line a cycle, and can track every cache above it."""
    capacity = 2 * _cache_kib(machine, cpus)
    return kind(
        width=64,
        frontend_latency=1,
        forward_latency=0,
        response_latency=1,
        snoop_filter=objects.SnoopFilter(lookup_latency=0, max_capacity=f"{capacity}KiB"),
        max_routing_table_size=1 << 16,
        **parameters,
    )


def attach_private_caches(cpu: Any, machine: Machine, shared_bus: Any) -> None:
    """Give a CPU its L1s and its L2, which run on its clock. Its own ports are left open."""
    l2_latency = machine.count("l2.latency_cycles") - machine.count("l1d.latency_cycles")
    cpu.l1i = _cache(machine, "l1i", is_read_only=True)
    cpu.l1d = _cache(machine, "l1d")
    cpu.l2_bus = _crossbar(objects.L2XBar, machine, 1)
    cpu.l2 = _cache(machine, "l2", l2_latency - _L2_OVERHEAD_CYCLES)
    cpu.l1i.mem_side = cpu.l2_bus.cpu_side_ports
    cpu.l1d.mem_side = cpu.l2_bus.cpu_side_ports
    cpu.l2.cpu_side = cpu.l2_bus.mem_side_ports
    cpu.l2.mem_side = shared_bus.cpu_side_ports


def connect(running: Any, owner: Any, machine: Machine, shared_bus: Any) -> None:
    """Plug in a CPU that runs from the start. Its caches are named after the core `owner`."""
    attach_private_caches(owner, machine, shared_bus)
    running.createInterruptController()
    running.icache_port = owner.l1i.cpu_side
    running.dcache_port = owner.l1d.cpu_side
    # Our MMU does not use gem5's walkers, but a switch of CPUs hands these ports over.
    running.mmu.connectWalkerPorts(owner.l2_bus.cpu_side_ports, owner.l2_bus.cpu_side_ports)


def miss_counter(mte: Any, cpus: Sequence[Any], l3: Any) -> Any:
    levels = {level: [getattr(cpu, level) for cpu in cpus] for level in ("l1i", "l1d", "l2")}
    return mte.MteMissCounter(l3=[l3], **levels)


def extend_private_caches(mte: Any, cpu: Any, machine: Machine, cpus: int) -> None:
    """Add what needs the extension `mte`: the TLB, the L2's prefetcher, the mesh and snoops."""
    cpu.l2_agent = mte.MteL2Agent(cpu_id=cpu.cpu_id, l1d=cpu.l1d, port=cpu.l2_bus.cpu_side_ports)
    cpu.mesh_port = mte.MteMeshPort()
    cpu.l2.mem_side.splice(cpu.mesh_port.cpu_side, cpu.mesh_port.mem_side)
    if cpus > 1:
        # Already paid: the shared crossbar both ways, and the supplier's lookup.
        lookup_ns = int(cpu.l2.tag_latency) / machine.number("core.ghz")
        delay_ns = max(0.0, machine.number("l3.snoop_ns") - 2 / UNCORE_GHZ - lookup_ns)
        cpu.snoop_delay = mte.MteSnoopDelay(delay=f"{round(delay_ns * 1000)}ps")
        cpu.l2.mem_side.splice(cpu.snoop_delay.cpu_side, cpu.snoop_delay.mem_side)


def attach_shared_cache(system: Any, machine: Machine, cpus: int) -> None:
    make_shared_cache(system, machine, cpus)
    system.system_port = system.membus.cpu_side_ports


def make_shared_cache(system: Any, machine: Machine, cpus: int) -> None:
    """Make `system.l3_bus`, the L3, and `system.membus`, which is the point of coherence."""
    path_ns = machine.count("l3.latency_cycles") / machine.number("core.ghz")
    latency = round((machine.number("l3.latency_ns") + path_ns) * UNCORE_GHZ) - _L3_OVERHEAD_CYCLES
    system.l3_bus = _crossbar(objects.L2XBar, machine, cpus, point_of_unification=False)
    system.l3 = _cache(machine, "l3", max(1, latency))
    system.membus = _crossbar(objects.SystemXBar, machine, cpus)
    system.l3.cpu_side = system.l3_bus.mem_side_ports
    system.l3.mem_side = system.membus.cpu_side_ports


def dram_bus() -> Any:
    """For between the tag controller and any number of DRAM controllers."""
    return objects.NoncoherentXBar(
        width=64, frontend_latency=1, forward_latency=0, response_latency=1
    )


def dram_controllers(machine: Machine, parts: int = 1) -> list[Any]:
    """One for each channel, with its port left open. Memory is `parts` times the machine's."""
    size, channels = parts * machine.count("dram.size_mib") << 20, machine.count("dram.channels")
    channel_bits = channels.bit_length() - 1
    # The bits that only a rate run has keep copies in step on different channels.
    process_bit, process_bits = size // parts, size - size // parts
    masks = [
        1 << (_INTERLEAVE_BITS + bit) | process_bit << bit & process_bits
        for bit in range(channel_bits)
    ]
    controllers = []
    for channel in range(channels):
        dram = getattr(objects, _DRAM[str(machine["dram.standard"])])()
        devices = int(dram.devices_per_rank) * int(dram.ranks_per_channel)
        dram.device_size = f"{size // channels // devices}B"
        dram.addr_mapping = "RoCoRaBaCh"
        dram.range = objects.AddrRange(0, size=size, masks=masks, intlvMatch=channel)
        controllers.append(
            objects.MemCtrl(
                dram=dram,
                static_frontend_latency="0ns",
                static_backend_latency=f"{machine.number('dram.latency_ns')}ns",
            )
        )
    return controllers


def attach_dram(system: Any, machine: Machine, parts: int = 1) -> None:
    """Make the DRAM controllers, behind `system.dram_bus`."""
    system.mem_ranges = [objects.AddrRange(parts * machine.count("dram.size_mib") << 20)]
    system.dram_bus = dram_bus()
    system.mem_ctrls = dram_controllers(machine, parts)
    for controller in system.mem_ctrls:
        controller.port = system.dram_bus.mem_side_ports
