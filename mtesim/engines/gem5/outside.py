"""Starting mtesim's own Python from a gem5, whose embedded Python lacks our dependencies.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import os
from pathlib import Path

from mtesim.util.paths import ROOT

CHECKOUT_PYTHON = ROOT / ".venv" / "bin" / "python"


def command(python: Path, module: str) -> list[str]:
    return [str(python), "-P", "-m", module]


def environment() -> dict[str, str]:
    search_path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    return os.environ | {"PYTHONPATH": search_path}
