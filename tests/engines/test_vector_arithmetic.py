"""Every form of vector and floating-point instruction that is advertised gives QEMU's result."""

import random
import re
import subprocess
from collections import defaultdict

import pytest
from tiers import THOROUGH

from mtesim.setup import quick_install

FEATURES = "+v8.6a,+fullfp16,+fp16fml,+aes,+sha3,+sm4,+sve2-aes,+sve2-bitperm,+sve2-sha3,+sve2-sm4"
# Bits 31:25 of the words in each group.
GROUPS = {
    "sve": [top << 4 | 2 for top in range(4)],
    "sve-memory": [top << 4 | 2 for top in range(4, 8)],
    "simd": [top << 3 | 7 for top in range(16)],
}
SIGILL = "4"
_NUMBERS = re.compile(
    r"(?<![.\d])-?(0x[0-9a-f]+|\d+(\.\d+)?)|\b(vl\d+|pow2|mul[34]|all|p(ld|st)\w+)"
)


def forms_of(group):
    """Instructions by their text without its numbers, from every value of bits 31:10."""
    rng = random.Random(group)
    words = [
        top << 25 | middle << 10 | low
        for top in GROUPS[group]
        for middle in range(1 << 15)
        # Some SVE forms need zeros among their low bits.
        for low in {rng.getrandbits(10), *([rng.getrandbits(4)] if group == "sve" else [])}
    ]
    listing = subprocess.run(
        ["llvm-mc-19", "-triple=aarch64", f"-mattr={FEATURES}", "--disassemble", "--show-encoding"],
        input="\n".join(" ".join(map(hex, word.to_bytes(4, "little"))) for word in words),
        capture_output=True,
        text=True,
    ).stdout
    forms = defaultdict(list)
    for text, encoding in re.findall(r"^\s*(.*?)\s*//.*encoding: \[(.*)\]", listing, re.MULTILINE):
        if not re.search(r"\bsp\b", text):
            word = bytes(int(byte, 16) for byte in encoding.split(","))
            forms[_NUMBERS.sub("", text)].append((word, " ".join(text.split())))
    return forms.values(), rng


def compare(simulate, guest, tmp_path, group, each, *options):
    forms, rng = forms_of(group)
    chosen = [pair for form in forms for pair in rng.sample(form, min(each, len(form)))]
    assert len(chosen) > 500
    (tmp_path / "words").write_bytes(b"".join(word for word, _ in chosen))
    command = [quick_install.QEMU.find(), "-cpu", quick_install.CPU, guest("vector_words")]
    with (tmp_path / "words").open() as words:
        expected = subprocess.check_output(command, stdin=words, text=True).split()
    with (tmp_path / "words").open() as words:
        found = simulate("--mte=off", *options, "--", guest("vector_words"), stdin=words).stdout
    outcomes = zip(chosen, expected, found.split(), strict=True)
    assert [text for (_, text), right, given in outcomes if right != given or given == SIGILL] == []


@pytest.mark.engine("gem5")
@pytest.mark.parametrize("group", GROUPS)
def test_the_atomic_core_agrees_with_qemu(simulate, guest, tmp_path, group):
    compare(simulate, guest, tmp_path, group, 20 if THOROUGH else 2, f"--skip-insts={10**12}")


@pytest.mark.slow_in_gem5
@pytest.mark.parametrize("machine", ["pixel8-x3", "pixel9-a520"])
def test_timed_loads_and_stores_agree_with_qemu(simulate, guest, tmp_path, machine):
    compare(simulate, guest, tmp_path, "sve-memory", 1, f"--machine={machine}")


@pytest.mark.engine("gem5")
@pytest.mark.slow_in_gem5
@pytest.mark.parametrize("group", ["sve", "simd"])
def test_o3_renames_every_operand(simulate, guest, tmp_path, group):
    compare(simulate, guest, tmp_path, group, 1)
