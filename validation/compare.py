#!/usr/bin/env python3
"""`mtesim compare` as a script that runs from any folder, with or without the packages set up."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ("jinja2", "matplotlib", "pandas", "rich")

if __name__ == "__main__":
    if not all(find_spec(package) for package in PACKAGES):
        launcher = ROOT / "scripts" / "mtesim"
        os.execv(launcher, [str(launcher), "compare", *sys.argv[1:]])
    sys.path.insert(0, str(ROOT))
    from mtesim.validation.compare import main

    sys.exit(main())
