"""Where the project's sources and build products are."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
MACHINES = ROOT / "configs" / "machines"
WORKLOADS = ROOT / "workloads"
STUDIES = ROOT / "studies"
HARDWARE = ROOT / "validation" / "hardware"
SIMULATED = ROOT / "validation" / "simulated"
EXTENSION = ROOT / "gem5-ext"
QUICKSIM = ROOT / "quicksim"
