"""DRAM's commands and energy, against gem5's DRAMPower, and the memory that tags take."""

import json
import re
from collections import Counter

import pytest

SMALL = "--machine=ampereone --set=l2.kib=128 --set=l3.kib=256 --set=dram.channels=2"
STREAM, WRITES = "sequential size=1MiB ops=60000", "random-write size=1MiB ops=6000"
STATISTICS = {
    "activate": ("actEnergy", "preEnergy"),
    "read": ("readEnergy",),
    "write": ("writeEnergy",),
    "refresh": ("refreshEnergy",),
    "background": ("actBackEnergy", "preBackEnergy"),
    "total": ("totalEnergy",),
}


def drampower(folder):
    """Microjoules by cause, summed over ranks."""
    picojoules = Counter()
    for name, value in re.findall(
        r"\.rank\d+\.(\w+Energy) +(\S+)", (folder / "stats.txt").read_text()
    ):
        picojoules[name] += float(value)
    return {cause: sum(picojoules[n] for n in names) / 1e6 for cause, names in STATISTICS.items()}


@pytest.mark.engine("gem5")
@pytest.mark.sampled(6)
@pytest.mark.parametrize("workload", [WRITES, STREAM])
@pytest.mark.parametrize("standard", ["ddr5-4400", "ddr5-6400", "ddr4-2400"])
def test_both_engines_energies_are_drampowers(simulate, standard, workload):
    words = f"{SMALL} --set=dram.standard={standard} {workload}".split()
    made = simulate(*words)
    ours, theirs = made.result.dram_energy_uj, drampower(made.folder)
    for cause in ("activate", "read", "write", "refresh"):
        assert ours[cause] == pytest.approx(theirs[cause], abs=0.01 * theirs["total"])
    # gem5 calls a rank active until a precharge ends, and DRAMPower only until it begins.
    assert ours["background"] == pytest.approx(theirs["background"], rel=0.12)
    quick = simulate(*words, engine="quick").result.dram_energy_uj
    assert quick["total"] == pytest.approx(theirs["total"], rel=0.2)


def test_sequestered_tags_cost_commands_and_a_thirty_second_of_memory(remembered):
    line = f"{SMALL} --set=tagstore.cache_kib=1 {WRITES}".split()
    ecc, apart = (remembered(*line, f"--tagstore={kind}") for kind in ("ecc", "sequestered"))
    assert (ecc.result.tag_memory_percent, apart.result.tag_memory_percent) == (0, 3.125)
    assert "3.12% of memory is reserved for tags" in apart.stderr
    for made in (ecc, apart):
        count = made.result.counters
        reads = count["data_dram_reads"] + count["tag_dram_reads"]
        assert count["dram_read_bursts"] == pytest.approx(reads, rel=0.05)
        assert 0 < count["dram_activates"] <= count["dram_read_bursts"] + count["dram_write_bursts"]
    stored = json.loads((apart.folder / "result.json").read_text())["dram"]["energy_uj"]
    assert stored["read"] > 1.7 * ecc.result.dram_energy_uj["read"]


@pytest.mark.engine("quick")
def test_a_phones_memory_has_commands_but_no_known_currents(measure):
    result = measure("random-read size=16MiB ops=500")
    assert (result.counters["dram_activates"] > 0, result.dram_energy_uj) == (True, None)
