#!/usr/bin/env python3
"""Regenerate the manual's tables of results from the recordings. Nothing is simulated.

A page asks for a table with a pair of Cog markers, and Cog replaces the text between them:

    <!-- [[[cog show(studies.modes()) ]]] -->
    <!-- [[[end]]] -->

The functions that make the tables are in result_tables/.
"""

import argparse
import sys
from pathlib import Path

from cogapp import Cog

from mtesim.util.paths import ROOT

PAGES = [ROOT / "README.md", ROOT / "validation/hardware/README.md", *ROOT.glob("docs/*.md")]

# Cog runs this before each marker's code. Blank lines set a table apart from its markers.
PROLOGUE = r"""
from result_tables import accuracy, datacentre, defences, proposals, reliability, rivals, studies
def show(text): cog.outl(f"\n{text}\n")
"""


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pages", nargs="*", type=Path, default=PAGES, help="default: all")
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if a table is out of date"
    )
    args = parser.parse_args()
    action = ["--check", "--diff"] if args.check else ["-r"]
    options = [*action, "--verbosity=1", "-n", "utf-8", "-p", PROLOGUE]
    return 1 if Cog().main(["cog", *options, *map(str, args.pages)]) else 0


if __name__ == "__main__":
    sys.exit(main())
