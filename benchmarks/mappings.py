#!/usr/bin/env python3
"""How an engine's time grows with a program's live mappings. Run `mtesim build tests` first."""

import argparse

import mtesim
from mtesim.util.paths import BUILD

GUEST = BUILD / "tests" / "guests" / "surroundings"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", default="quick")
    engine = parser.parse_args().engine
    for count in (2_000, 20_000):
        run = mtesim.run(program=[GUEST, "map", count], engine=engine, mte="off", skip_insts="1T")
        print(f"{count:>6,} mappings: {run.attrs['host_seconds']:.2f} s of CPU")


if __name__ == "__main__":
    main()
