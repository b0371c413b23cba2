"""Module paths of earlier releases, which users' scripts may still import.

An old path gives the very module that replaced it. Where a module was split, the old path gives a
stand-in that looks each name up in the parts.
"""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType


def _moved(old: str, new: str, names: str) -> dict[str, list[str]]:
    return {old + name: [new + name] for name in names.split()}


# Each old path, and the modules that have its names now. All are relative to `mtesim`.
PATHS = {
    **_moved("", "util.", "arguments digests errors locks paths processes toml_files workspace"),
    **_moved("", "spec.", "heaps machine_keys machines programs runs settings workloads"),
    **_moved("", "setup.", "building conda packages toolchain"),
    **_moved("", "engines.", "outputs overhead results summary"),
    **_moved("", "batch.", "cluster jobs"),
    **_moved("", "report.", "pages tables"),
    **_moved("gem5.", "engines.gem5.", "checkpoints engine launch"),
    **_moved("quick.", "engines.quick.", "endings engine job launch progress"),
    **_moved("commands.", "cli.", "batches build calibrate compare crosscheck doctor list"),
    **_moved("commands.", "cli.", "measure run sweep validate"),
    "commands": [],
    "debian": ["setup.debian", "spec.sysroots"],
    "elves": ["util.elf"],
    "engines": ["engines.selection", "engines.interface"],
    "gem5": [],
    "gem5.extension": ["setup.extension"],
    "gem5.install": ["setup.gem5_install"],
    "quick": [],
    "quick.install": ["setup.quick_install"],
    "validation.plot.canvas": ["report.canvas"],
    "validation.plot.files": ["report.figure_files"],
    "validation.saving": ["report.csv_files"],
}
_PREFIX = "mtesim."


def forwarder(module: str) -> Callable[[str], object]:
    """A `__getattr__` for a module whose names have moved to other modules."""

    def find(name: str) -> object:
        # `from package import submodule` asks for the attribute first, and must import no more.
        if not name.startswith("__") and not importlib.util.find_spec(f"{module}.{name}"):
            for part in PATHS[module.removeprefix(_PREFIX)]:
                if hasattr(found := importlib.import_module(_PREFIX + part), name):
                    return getattr(found, name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


class Finder:
    """For the end of `sys.meta_path`, where Python asks only about paths that have no file."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.startswith(_PREFIX) and name.removeprefix(_PREFIX) in PATHS:
            return ModuleSpec(name, _Loader(), is_package=True)  # type: ignore[arg-type]
        return None


class _Loader:
    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        parts = PATHS[module.__name__.removeprefix(_PREFIX)]
        if len(parts) == 1:
            sys.modules[module.__name__] = importlib.import_module(_PREFIX + parts[0])
        else:
            vars(module)["__getattr__"] = forwarder(module.__name__)
