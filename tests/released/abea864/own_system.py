"""mtesim's objects in a gem5 configuration of your own: gem5's default O3 core, with MTE.

build/ARM/gem5.opt examples/own_system.py PROGRAM [ARG ...]
"""

import sys
from pathlib import Path

import m5
from m5 import objects

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # The folder that has mtesim.

from mtesim import machines
from mtesim.gem5 import extension

MEMORY_MIB = 512
mte = extension.load()


def cache(size: str, latency: int) -> objects.Cache:
    latencies = dict.fromkeys(("tag_latency", "data_latency", "response_latency"), latency)
    return objects.Cache(size=size, assoc=8, mshrs=16, tgts_per_mshr=16, **latencies)


system = objects.System(mem_mode="timing", mem_ranges=[objects.AddrRange(f"{MEMORY_MIB}MiB")])
system.clk_domain = objects.SrcClockDomain(clock="2GHz", voltage_domain=objects.VoltageDomain())

# A machine file gives MTE's policies. The sizes of your core and caches are your own.
machine = machines.load("pixel8-x3").override({"dram.size_mib": MEMORY_MIB})
system.mte = mte.MteSystem(settings=machine.assignments())
system.workload = mte.MteLinux(remote_gdb_port=0)

process = objects.Process(
    executable=sys.argv[1], cmd=sys.argv[1:], env=["GLIBC_TUNABLES=glibc.mem.tagging=3"]
)
system.cpu = mte.MteO3CPU(cpu_id=0, workload=process, isa=[extension.isa()])
system.cpu.createThreads()
system.cpu.createInterruptController()
system.cpu.addTwoLevelCacheHierarchy(cache("32KiB", 1), cache("32KiB", 1), cache("1MiB", 10))
system.membus = objects.SystemXBar()
system.cpu.connectBus(system.membus)
system.system_port = system.membus.cpu_side_ports

# The tag controller goes between the point of coherence and DRAM.
system.dram = objects.MemCtrl(dram=objects.DDR4_2400_8x8(range=system.mem_ranges[0]))
system.tag_controller = mte.MteTagController(
    cpu_side=system.membus.mem_side_ports, mem_side=system.dram.port
)

objects.Root(full_system=False, system=system)
m5.instantiate()
while not (ending := system.workload.ending()):  # A region's marker also stops simulate().
    if m5.simulate().getCause() == "user interrupt received":
        sys.exit(130)
for name, count in system.mte.counterValues().items():
    print(name, count)
sys.exit(int(ending["status"]))
