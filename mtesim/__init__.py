"""A timing model of Arm's Memory Tagging Extension. `run`, `sweep` and `compare` are its API.

gem5's embedded Python imports this package too, and has the standard library only. So the API is
imported when it is first used, and what gem5 needs may use no other package.
"""

import importlib
import sys
from typing import TYPE_CHECKING

from mtesim import aliases
from mtesim.util.version import __version__ as __version__

if TYPE_CHECKING:
    from mtesim.api import (
        ResultWarning,
        SimulatorError,
        UsageError,
        compare,
        read_sweep,
        run,
        sweep,
    )

__all__ = ["ResultWarning", "SimulatorError", "UsageError", "compare", "read_sweep", "run", "sweep"]

sys.meta_path.append(aliases.Finder())


def __getattr__(name: str) -> object:
    if name in aliases.PATHS:
        return importlib.import_module(f"{__name__}.{name}")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("mtesim.api"), name)
