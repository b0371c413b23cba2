"""The C++ unit tests, and the rules that keep the parts apart."""

import re
import subprocess

import pytest

from mtesim.util.paths import BUILD, EXTENSION, MODEL, QUICKSIM


@pytest.mark.parametrize("program", ["model_tests", "quicksim_tests"])
def test_the_unit_tests_pass(program):
    done = subprocess.run([BUILD / "tests" / program], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert re.search(r"PASSED  \] [1-9]", done.stdout)


def includes(folder):
    sources = folder.rglob("*.[ch][ch]")
    return {name for path in sources for name in re.findall(r'#include "(.*)"', path.read_text())}


def test_the_model_includes_nothing_of_gem5s():
    assert {name.partition("/")[0] for name in includes(MODEL)} == {"model"}


def test_the_quick_engines_timing_knows_no_front_end():
    used = includes(QUICKSIM / "timing")
    assert used and all(name.startswith(("model/", "quicksim/timing/")) for name in used)


def test_the_quick_engine_knows_of_qemu_in_one_folder():
    users = {p.parent.name for p in QUICKSIM.rglob("*.[ch][ch]") if "qemu/" in p.read_text()}
    assert users == {"qemu"}


def test_the_instruction_set_knows_nothing_of_syscall_emulation():
    assert not [
        name for name in includes(EXTENSION / "isa") if name.startswith(("se/", "sim/process"))
    ]
