"""The C++ model's own tests, and the rule that keeps it usable by any engine."""

import re
import subprocess

from mtesim.paths import BUILD, EXTENSION


def test_the_unit_tests_pass():
    done = subprocess.run([BUILD / "tests" / "model_tests"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert re.search(r"PASSED  \] [1-9]", done.stdout)


def includes(folder):
    sources = (EXTENSION / folder).rglob("*.[ch][ch]")
    return {name for path in sources for name in re.findall(r'#include "(.*)"', path.read_text())}


def test_the_model_includes_nothing_of_gem5s():
    assert {name.partition("/")[0] for name in includes("model")} == {"model"}


def test_the_instruction_set_knows_nothing_of_syscall_emulation():
    assert not [name for name in includes("isa") if name.startswith(("os/", "sim/process"))]
