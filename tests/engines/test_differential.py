"""No timing key changes what a program computes: QEMU and every core give one answer."""

import shutil
import subprocess

import pytest

QEMU = shutil.which("qemu-aarch64")
CRAMPED = (
    "--set=l1d.kib=1 --set=l1d.mshrs=2 --set=l2.kib=8 "
    "--set=l3.kib=16 --set=l3.ways=16 --set=dram.channels=1"
)
SYSTEMS = [
    f"--skip-insts={10**12}",
    "--machine=pixel8-x3",
    "--set=mte.timing=false",
    "--machine=ampereone --set=check_slots.count=1 --set=l3.kib=1024",
    f"--machine=pixel8-a715 {CRAMPED} --set=tagstore.cache_kib=0 --set=tagstore.max_misses=1",
    f"{CRAMPED} --tagstore=ecc --set=tagstore.max_misses=1 --set=forwarding.across_tag_stores=true",
    f"--machine=pixel9-a520 {CRAMPED} --set=check_slots.count=1",
]


@pytest.mark.sampled(2)
@pytest.mark.skipif(not QEMU, reason="qemu-aarch64 is not installed")
@pytest.mark.parametrize(("seed", "options"), list(enumerate(SYSTEMS)))
def test_random_accesses_give_qemus_checksum(simulate, guest, seed, options):
    command = [guest("scramble"), str(seed), "6000"]
    expected = subprocess.check_output([QEMU, "-cpu", "max,sve=off", *command], text=True)
    assert int(expected.split()[2], 16) != 0, "some accesses should have faulted"
    assert simulate("--mte=off", *options.split(), "--", *command).stdout == expected
