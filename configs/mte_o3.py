"""Simulate a program with MTE on gem5's O3 core, or on Minor if the machine is in order.

build/ARM/gem5.opt [-d DIR] configs/mte_o3.py [OPTIONS] [WORKLOAD [KEY=VALUE ...]]
build/ARM/gem5.opt [-d DIR] configs/mte_o3.py [OPTIONS] -- PROGRAM [ARG ...]
"""

import gc
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

if sys.version_info < (3, 11):  # noqa: UP036
    print("mtesim: this gem5 embeds a Python before 3.11: build it with a newer", file=sys.stderr)
    sys.exit(2)
if "m5" not in sys.modules:
    print("mtesim: run this with gem5: build/ARM/gem5.opt configs/mte_o3.py", file=sys.stderr)
    sys.exit(2)

gc.disable()  # Little is ever garbage, and searching gem5's objects for it slows the start.

from mte_parts.simulation import main

from mtesim.util.errors import report_errors

sys.exit(report_errors(lambda: main(sys.argv[1:])))
