"""A machine built from gem5's own objects alone, to hold the extension against.

gem5.opt -d DIR benchmarks/stock_system.py [OPTIONS] -- PROGRAM [ARG ...]

It takes the options of configs/mte_o3.py, and writes DIR/stock.json.
"""

import json
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "configs")]

import m5
from m5 import objects
from mte_parts import core
from mte_parts import system as systems

from mtesim.spec import programs, runs
from mtesim.util.arguments import Parser

parser = Parser()
runs.add_options(parser)
run, _ = runs.parse(parser, sys.argv[1:])
machine = run.machine()

executable = programs.inspect(run.executable()).loadable(Path(m5.options.outdir))
system = systems.skeleton(run, machine, executable)
system.membus.mem_side_ports = system.dram_bus.cpu_side_ports
system.workload = objects.ArmEmuLinux(remote_gdb_port=0)
system.cpu = [systems.make_cpu(system, objects.ArmO3CPU, 0, **core.o3_parameters(machine))]
systems.connect(system, system.cpu[0], machine)
objects.Root(full_system=False, system=system)
m5.disableAllListeners()
m5.instantiate()
m5.simulate(0)

started = time.process_time()
status = m5.simulate().getCode()
figures = {
    "exit": status,
    "cycles": m5.curTick() // systems.core_period(machine),
    "host_seconds": time.process_time() - started,
}
(Path(m5.options.outdir) / "stock.json").write_text(json.dumps(figures))
