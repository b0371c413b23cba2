"""What a machine's tag store costs in space. The store itself says, so a plug-in's can too.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import subprocess
from typing import NamedTuple

from mtesim.setup import plugin_build
from mtesim.spec.machines import Machine
from mtesim.util.errors import UsageError


class Capacity(NamedTuple):
    tag_cache_kib: int
    tag_memory_percent: float
    """The share of all memory that programs cannot use."""


def of(machine: Machine) -> Capacity:
    """The program that builds the store is built with either engine."""
    done = subprocess.run(
        [plugin_build.STORE_DESCRIBER, *machine.assignments()],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode != 0:
        raise UsageError(f"the tag store cannot be built: {done.stderr.strip() or 'it crashed'}")
    share, has_cache = done.stdout.rpartition("\0")[2].split()[:2]
    cache_kib = int(has_cache) * machine.count("tagstore.cache_kib")
    return Capacity(cache_kib, round(100 * float(share), 4))
