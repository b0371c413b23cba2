"""Where the project's sources and build products are."""

from pathlib import Path

from mtesim.util import workspace

_PACKAGE = Path(__file__).resolve().parent.parent
_INSTALLED = (_PACKAGE / workspace.SOURCES_NAME).is_dir()

ROOT = workspace.of(_PACKAGE) if _INSTALLED else _PACKAGE.parent
TOOLS = workspace.home() / "tools" if _INSTALLED else ROOT / ".tools"
BUILD = ROOT / "build"
GUEST_BUILD = "/@built-in/build"
"""The name by which a guest knows BUILD."""
MACHINES = ROOT / "configs" / "machines"
WORKLOADS = ROOT / "workloads"
STUDIES = ROOT / "studies"
HARDWARE = ROOT / "validation" / "hardware"
SIMULATED = ROOT / "validation" / "simulated"
MODEL = ROOT / "model"
EXTENSION = ROOT / "gem5-ext"
QUICKSIM = ROOT / "quicksim"
