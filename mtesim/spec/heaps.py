"""The allocator of workloads/heap/, as something to preload. Standard library only."""

import functools
import re
from collections.abc import Mapping
from typing import NamedTuple

from mtesim.util.paths import BUILD, GUEST_BUILD, WORKLOADS

LIBRARY = BUILD / "heap" / "libmtesim-heap.so"
OBJECT = LIBRARY.with_name("mtesim-heap.o")
"""The allocator as an object file, to link into a static program."""
TAGGING_POLICY = "tag-all"
"""The policy that stands in for glibc's own heap tagging."""

_POLICY = re.compile(r'^HEAP_POLICY\(\w+,\s*\.name = "([^"]+)"([^;]*)', re.MULTILINE)


class _Policy(NamedTuple):
    sweeps: bool
    tags: bool


@functools.cache
def _policies() -> dict[str, _Policy]:
    """A policy sweeps if its file starts the sweeper, and tags if it has a form without tags."""
    texts = (
        path.read_text(encoding="utf-8", errors="replace")
        for path in sorted(WORKLOADS.glob("heap/*.c"))
    )
    return {
        name: _Policy(sweeps="sweep_start(" in text, tags=".without_tags" in fields)
        for text in texts
        for name, fields in _POLICY.findall(text)
    }


def policies() -> list[str]:
    return sorted(_policies())


def uses_tags(policy: str) -> bool:
    return _policies()[policy].tags


def threads(policy: str, env: Mapping[str, str]) -> int:
    """The number of threads in a single-threaded program, counting the policy's sweeper."""
    return 2 if _policies()[policy].sweeps and env.get("MTESIM_SWEEPER") != "inline" else 1


def environment(policy: str, env: Mapping[str, str]) -> dict[str, str]:
    library = f"{GUEST_BUILD}/{LIBRARY.relative_to(BUILD)}"
    preloaded = ":".join(filter(None, [library, env.get("LD_PRELOAD")]))
    return {**env, "LD_PRELOAD": preloaded, "MTESIM_HEAP": policy}
