"""A whole system for a run: cores, memory, and the guest's process."""

import atexit
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import _m5.loader
import m5
from m5 import objects

from mte_parts import core, memory, minor, quiet
from mtesim.engines import guest_view
from mtesim.engines.gem5 import launch
from mtesim.engines.guest_view import View
from mtesim.setup import extension
from mtesim.spec.machines import Machine
from mtesim.spec.programs import Program
from mtesim.spec.runs import Run

# The guest's time must not depend on which machine's run made its checkpoint.
CHECKPOINT_PERIOD = 400


@dataclass(frozen=True)
class Host:
    """Where the guest meets the machine that simulates it."""

    folder: Path
    stdout_fd: int = 1
    stdin_log: Path | None = None


def clocked(kind: Any, period: int) -> Any:
    """A System of the given class, with nothing but its clocks."""
    system = kind(mem_mode="timing", mmap_using_noreserve=True)
    volts = system.voltage_domain = objects.VoltageDomain()
    system.clk_domain = objects.SrcClockDomain(
        clock=f"{memory.UNCORE_GHZ}GHz", voltage_domain=volts
    )
    system.core_clock = objects.SrcClockDomain(clock=f"{period}ps", voltage_domain=volts)
    return system


def _bare(run: Run, view: View, executable: Path, period: int) -> Any:
    """Clocks and a process."""
    system = clocked(objects.System, period)
    system.process = process_of(run, view, executable)
    return system


def process_of(run: Run, view: View, executable: Path) -> Any:
    return objects.Process(
        executable=str(executable),
        cmd=view.argv,
        env=run.environment(),
        cwd=str(Path.cwd()),
        release="6.12.0",
    )


def skeleton(run: Run, machine: Machine, executable: Path, view: View | None = None) -> Any:
    """All that needs nothing of ours. `membus` is not yet connected to `dram_bus`."""
    view = view or guest_view.of(run, launch.program_of(run), launch.ENGINE)
    system = _bare(run, view, executable, core_period(machine))
    memory.attach_shared_cache(system, machine, run.cpus)
    memory.attach_dram(system, machine)
    return system


def core_period(machine: Machine) -> int:
    """In ticks, which are picoseconds."""
    return round(1000 / machine.number("core.ghz"))


def make_cpu(system: Any, kind: Any, index: int, **parameters: Any) -> Any:
    if isinstance(system, objects.ArmSystem):
        # With the MIDR of Arm's architectural model, Linux works around no real core's errata.
        parameters["isa"] = [extension.load().MteISA(midr=0x410FD0F0)]
    else:
        process = system.processes[index] if hasattr(system, "processes") else system.process
        parameters |= {"isa": [extension.isa()], "workload": process}
    cpu = kind(cpu_id=index, clk_domain=system.core_clock, **parameters)
    cpu.createThreads()
    return cpu


def connect(system: Any, running: Any, machine: Machine) -> None:
    """Plug in a CPU that runs from the start. The caches are always named after the timed core."""
    memory.connect(running, system.cpu[int(running.cpu_id)], machine, system.l3_bus)


def _add_mte(system: Any, run: Run, machine: Machine, dram: Any) -> None:
    mte = extension.load()
    system.mte = mte.MteSystem(
        settings=machine.assignments() + [f"run.processes={run.cores}"] * run.is_rate,
        drams=[controller.dram for controller in getattr(system, "mem_ctrls", ())],
        profile=run.profile,
        native_m5ops=False,
        booted_cpus=run.cpus if run.kernel else 0,
    )
    system.tag_controller = mte.MteTagController(
        cpu_side=system.membus.mem_side_ports, mem_side=dram
    )


def emulation(run: Run, view: View, host: Host) -> Any:
    """The system's workload."""
    if view.sysroot:
        _m5.loader.setInterpDir(view.sysroot)
    return extension.load().MteLinux(
        sysroot=view.sysroot,
        mounts=view.mounts,
        guest_executable=view.executable,
        guest_cwd=view.working_folder,
        seed=run.seed,
        stack_mode=run.stack_mode,
        stdout_fd=host.stdout_fd,
        stdin_log=str(host.stdin_log or ""),
        remote_gdb_port=0,
    )


def timed_core(machine: Machine) -> tuple[Any, dict[str, Any]]:
    """The class of the machine's CPU, and its arguments."""
    if machine["core.in_order"]:
        return extension.load().MteMinorCPU, minor.parameters(machine)
    return extension.load().MteO3CPU, core.o3_parameters(machine)


def build(run: Run, machine: Machine, host: Host, program: Program, restored: bool = False) -> Any:
    """The system with MTE. `cpu` lists its timed cores, and `fast_cpu` those that fast-forward."""
    view = guest_view.of(run, program, launch.ENGINE)
    system = skeleton(run, machine, program.loadable(host.folder), view)
    system.workload = emulation(run, view, host)
    add_cores(system, run, machine, not (program.has_markers or run.skip_insts or restored))
    return system


def add_cores(system: Any, run: Run, machine: Machine, start_detailed: bool) -> None:
    """Give a system that has its shared cache and DRAM the rest of the machine."""
    mte = extension.load()
    _add_mte(system, run, machine, system.dram_bus.cpu_side_ports)
    system.mem_mode = "timing" if start_detailed else "atomic_noncaching"
    cpus = run.cores
    system.cpu = [
        make_cpu(system, kind, i, switched_out=not start_detailed, **parameters)
        for i, (kind, parameters) in enumerate(timed_core(machine) for _ in range(cpus))
    ]
    system.fast_cpu = [
        make_cpu(system, mte.MteAtomicCPU, i, switched_out=start_detailed) for i in range(cpus)
    ]
    for cpu in system.cpu if start_detailed else system.fast_cpu:
        connect(system, cpu, machine)
    for cpu in system.cpu:
        memory.extend_private_caches(mte, cpu, machine, cpus)
    system.miss_counter = memory.miss_counter(mte, system.cpu, system.l3)
    _add_warmer(system, **memory.warming_parameters(system.cpu, system.l3, machine))


def build_for_checkpoint(run: Run, host: Host, program: Program) -> Any:
    view = guest_view.of(run, program, launch.ENGINE)
    system = _bare(run, view, program.loadable(host.folder), CHECKPOINT_PERIOD)
    system.workload = emulation(run, view, host)
    add_fast_cores(system, run)
    return system


def add_fast_cores(system: Any, run: Run) -> None:
    """Atomic cores on plain memory, with nothing of the machine but what its guest can see."""
    mte = extension.load()
    machine = run.machine().override({"mte.timing": False})
    system.mem_mode = "atomic_noncaching"
    system.mem_ranges = [objects.AddrRange(machine.count("dram.size_mib") << 20)]
    system.memory = objects.SimpleMemory(range=system.mem_ranges[0])
    system.membus = objects.SystemXBar()
    ports = system.system_port = system.membus.cpu_side_ports
    _add_mte(system, run, machine, system.memory.port)

    system.fast_cpu = [make_cpu(system, mte.MteAtomicCPU, i) for i in range(run.cpus)]
    for cpu in system.fast_cpu:
        cpu.createInterruptController()
        cpu.icache_port = cpu.dcache_port = ports
        cpu.mmu.connectWalkerPorts(ports, ports)
    _add_warmer(system)


def _add_warmer(system: Any, **parameters: Any) -> None:
    system.warmer = extension.load().MteCacheWarmer(**parameters)
    for cpu in system.fast_cpu:
        cpu.warmer = system.warmer


def instantiate(system: Any, checkpoint: str | None = None) -> Any:
    """Make the C++ objects, and return their root."""
    root = objects.Root(full_system=isinstance(system, objects.ArmSystem), system=system)
    m5.disableAllListeners()
    m5.options.dot_config = ""  # Drawing the system takes longer than a short run.
    with quiet.no_stdout():
        m5.ticks.fixGlobalFrequency()
    with quiet.errors_only():
        m5.instantiate(checkpoint)
    return root


def save(system: Any, folder: Path, more: Sequence[Any] | None = None) -> None:
    """Write a checkpoint of a drained system that has only fast cores.

    `more` is whatever else has state: by default, the process and the log of its accesses.
    """
    cpus = [part for cpu in system.fast_cpu for part in cpu.descendants()]
    root = objects.Root.getInstance()
    saved = [root, system.mte, system.workload, *cpus, *(more or [system.process, system.warmer])]
    with quiet.errors_only(), plainly_named(folder) as name:
        system.workload.checkpoint(name, [part.path() for part in saved])


@contextmanager
def plainly_named(folder: Path) -> Iterator[str]:
    """gem5 takes the name of a checkpoint's folder for a printf format."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}"
    finally:
        os.close(descriptor)


def keeping_folder() -> AbstractContextManager[None]:
    """A guest's chdir moves gem5 too. Come back afterwards, since a run's paths may be relative."""
    return chdir(Path.cwd())


def start() -> None:
    """Start everything up, after which CPUs can be switched."""
    m5.simulate(0)
    atexit.unregister(m5.stats.dump)  # stats.txt is to have one block for each region.
