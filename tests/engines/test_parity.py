"""A program that uses no tags cannot tell the extension from stock gem5."""

import json

import pytest

from mtesim.util.paths import ROOT

pytestmark = pytest.mark.engine("gem5")

# The mechanisms that gem5 lacks and that apply to untagged code too.
SWITCHED_OFF = {
    "core.refinements": "false",
    "core.load_rate": 0,
    "core.store_rate": 0,
    "tlb.timing": "false",
    "l2.prefetch_degree": 0,
    "dram.scatter_pages": "false",
    "dram.slow_clock_ns": 0,
    "governor.votes": "none",
    "l3.near_ways": 0,
    "forwarding.enabled": "true",
    "forwarding.reads_line": "none",
    **{f"kernel.{cause}_cycles": 0 for cause in ("call", "mapping", "page_fault", "signal")},
}
PLAIN = ["--mte=off", "--tagstore=sequestered"]
PLAIN += [f"--set={key}={value}" for key, value in SWITCHED_OFF.items()]
# Small caches, so that fills and write-backs crowd through the tag controller.
CRAMPED = ["--set=l2.kib=64", "--set=l3.kib=64", "--set=l3.ways=16", "--set=dram.channels=1"]


@pytest.mark.sampled(5)
@pytest.mark.parametrize("caches", [[], CRAMPED], ids=["own-caches", "cramped"])
@pytest.mark.parametrize("machine", ["ampereone", "pixel8-a715", "pixel8-x3"])
def test_it_takes_exactly_as_many_cycles(simulate, guest, machine, caches):
    words = [*PLAIN, *caches, f"--machine={machine}", "--", guest("bare_mix")]
    stock = simulate(*words, config=ROOT / "benchmarks" / "stock_system.py")
    theirs = json.loads((stock.folder / "stock.json").read_text())
    ours = simulate(*words, status=theirs["exit"]).result
    assert ours.cycles == theirs["cycles"] > 0
