"""The system's packages, by way of scripts/setup-system, which also runs before Python exists."""

import subprocess
import sys
from collections.abc import Sequence

from mtesim.util.errors import UsageError
from mtesim.util.paths import ROOT

_SCRIPT = ("sh", str(ROOT / "scripts" / "setup-system"))


def missing(groups: Sequence[str]) -> list[str]:
    return subprocess.check_output([*_SCRIPT, "--list", *groups], text=True).split()


def install(groups: Sequence[str]) -> None:
    if subprocess.call([*_SCRIPT, *groups], stdout=sys.stderr) != 0:
        raise UsageError("packages are missing, so nothing was built")
