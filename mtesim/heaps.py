"""The allocator of workloads/heap/, as something to preload. Standard library only."""

import functools
import re
from collections.abc import Mapping

from mtesim.paths import BUILD, GUEST_BUILD, WORKLOADS

LIBRARY = BUILD / "heap" / "libmtesim-heap.so"
OBJECT = LIBRARY.with_name("mtesim-heap.o")
"""The same, for a static program."""
TAGGING_POLICY = "tag-all"
"""The one that stands in for glibc's own heap tagging."""

_POLICY = re.compile(r'^HEAP_POLICY\(\w+,\s*\.name = "([^"]+)"', re.MULTILINE)


@functools.cache
def _sweeps_by_policy() -> dict[str, bool]:
    """A policy sweeps if its file starts the sweeper."""
    texts = (
        path.read_text(encoding="utf-8", errors="replace")
        for path in sorted(WORKLOADS.glob("heap/*.c"))
    )
    return {name: "sweep_start(" in text for text in texts for name in _POLICY.findall(text)}


def policies() -> list[str]:
    return sorted(_sweeps_by_policy())


def threads(policy: str, env: Mapping[str, str]) -> int:
    """Of a program that has only one of its own."""
    return 2 if _sweeps_by_policy()[policy] and env.get("MTESIM_SWEEPER") != "inline" else 1


def environment(policy: str, env: Mapping[str, str]) -> dict[str, str]:
    library = f"{GUEST_BUILD}/{LIBRARY.relative_to(BUILD)}"
    preloaded = ":".join(filter(None, [library, env.get("LD_PRELOAD")]))
    return {**env, "LD_PRELOAD": preloaded, "MTESIM_HEAP": policy}
