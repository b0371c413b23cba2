"""A whole system for a run: cores, memory, and the guest's process."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from m5 import objects

from mte_parts import core, memory
from mtesim.gem5 import extension, launch
from mtesim.machines import Machine
from mtesim.programs import Program
from mtesim.runs import Run


@dataclass(frozen=True)
class Host:
    """Where the guest meets the machine that simulates it."""

    folder: Path
    stdout_fd: int = 1
    stdin_log: Path | None = None


def skeleton(run: Run, machine: Machine, executable: Path) -> Any:
    """All that needs nothing of ours. `membus` is not yet connected to `dram_bus`."""
    system = objects.System(mem_mode="timing", mmap_using_noreserve=True)
    volts = system.voltage_domain = objects.VoltageDomain()
    system.clk_domain = objects.SrcClockDomain(
        clock=f"{memory.UNCORE_GHZ}GHz", voltage_domain=volts
    )
    system.core_clock = objects.SrcClockDomain(
        clock=f"{core_period(machine)}ps", voltage_domain=volts
    )
    memory.attach_shared_cache(system, machine, run.cpus)
    memory.attach_dram(system, machine)
    system.process = objects.Process(
        executable=str(executable),
        cmd=run.command(launch.ENGINE),
        env=run.environment(),
        cwd=str(Path.cwd()),
        release="6.12.0",
    )
    return system


def core_period(machine: Machine) -> int:
    """In ticks, which are picoseconds."""
    return round(1000 / machine.number("core.ghz"))


def make_cpu(system: Any, kind: Any, index: int, **parameters: Any) -> Any:
    cpu = kind(
        cpu_id=index,
        clk_domain=system.core_clock,
        workload=system.process,
        isa=[core.isa()],
        **parameters,
    )
    cpu.createThreads()
    return cpu


def connect(system: Any, running: Any, machine: Machine) -> None:
    """Plug in a CPU that runs from the start. The caches are always named after the O3 core."""
    owner = system.cpu[int(running.cpu_id)]
    memory.attach_private_caches(owner, machine, system.l3_bus)
    running.createInterruptController()
    running.icache_port = owner.l1i.cpu_side
    running.dcache_port = owner.l1d.cpu_side
    # Syscall emulation walks no page tables, but a switch of CPUs hands these ports over.
    running.mmu.connectWalkerPorts(owner.l2_bus.cpu_side_ports, owner.l2_bus.cpu_side_ports)


def _describe_cpu(index: int, machine: Machine, host: Host) -> Any:
    """Linux's file that says which mode a CPU prefers."""
    folder = host.folder.resolve() / "sys" / f"cpu{index}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "mte_tcf_preferred").write_text(f"{machine['mte.preferred_mode']}\n")
    guest_folder = f"/sys/devices/system/cpu/{folder.name}"
    return objects.RedirectPath(app_path=guest_folder, host_paths=[str(folder)])


def build(run: Run, machine: Machine, host: Host, program: Program) -> Any:
    """The system with MTE. `cpu` lists its O3 cores, and `fast_cpu` those that fast-forward."""
    mte = extension.load()
    system = skeleton(run, machine, program.loadable(host.folder))
    system.mte = mte.MteSystem(settings=machine.assignments())
    system.tag_controller = mte.MteTagController(
        cpu_side=system.membus.mem_side_ports, mem_side=system.dram_bus.cpu_side_ports
    )
    system.workload = mte.MteLinux(
        seed=run.seed,
        stdout_fd=host.stdout_fd,
        stdin_log=str(host.stdin_log or ""),
        remote_gdb_port=0,
    )
    system.redirect_paths = [_describe_cpu(i, machine, host) for i in range(run.cpus)]

    start_detailed = not program.has_markers and not run.skip_insts
    system.mem_mode = "timing" if start_detailed else "atomic"
    system.cpu = [
        make_cpu(
            system, mte.MteO3CPU, i, switched_out=not start_detailed, **core.o3_parameters(machine)
        )
        for i in range(run.cpus)
    ]
    system.fast_cpu = [
        make_cpu(system, mte.MteAtomicCPU, i, switched_out=start_detailed) for i in range(run.cpus)
    ]
    for cpu in system.cpu if start_detailed else system.fast_cpu:
        connect(system, cpu, machine)
    return system
