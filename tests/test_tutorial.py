"""The tutorial's commands print what it shows, and its code is the example's."""

import re
import shlex
import subprocess
import sys

import pytest

from mtesim.util.paths import ROOT

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text()


def blocks(language):
    found = re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("block", blocks("console"), ids=lambda block: block.split()[9])
def test_a_command_prints_what_is_shown(block, tmp_path):
    command, *shown = block.splitlines()
    words = [sys.executable, "-m", "mtesim", *shlex.split(command)[2:], f"--out={tmp_path}"]
    printed = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    for line, expected in zip(printed.splitlines()[: len(shown)], shown, strict=True):
        for word, wanted in zip(line.split(), expected.split(), strict=True):
            # Another compiler's workloads take a slightly different number of cycles.
            if re.fullmatch(r"[\d,]+|[\d.]+x", wanted):
                assert number(word) == pytest.approx(number(wanted), rel=0.02)
            else:
                assert word == wanted


def number(word):
    return float(word.replace(",", "").removesuffix("x"))


def test_its_code_is_the_examples():
    example = "".join((ROOT / "examples" / "pc_tag_prefetcher.cc").read_text().split())
    assert [block for block in blocks("cpp") if "".join(block.split()) not in example] == []
