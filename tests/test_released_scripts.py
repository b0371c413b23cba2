"""Commands and scripts that were written for release abea864 still work."""

import importlib
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from tiers import THOROUGH

from mtesim import aliases, cli
from mtesim.engines import selection
from mtesim.measure import links
from mtesim.util.paths import ROOT

RELEASED = Path(__file__).parent / "released" / "abea864"
SLOW = (
    "mtesim sweep defences",
    "mtesim compare validation/simulated/quick.csv validation/hardware --out out",
)


def lines(name):
    return (RELEASED / name).read_text().splitlines()


class Accepted(Exception):
    """A command has checked its arguments, and is about to simulate or to reach a device."""


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """A working folder with the files that the manual's commands name."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "validation").symlink_to(ROOT / "validation")
    (tmp_path / "out").mkdir()
    for name in ("simulated.csv", "hardware.csv"):
        shutil.copy(RELEASED / name, tmp_path / "out")
    shutil.copy(RELEASED / "machine.toml", tmp_path)


@pytest.mark.parametrize("line", lines("commands.txt"))
def test_a_command_of_the_manual_is_accepted(line, users_folder, monkeypatch):
    if line in SLOW and not THOROUGH:
        pytest.skip("it runs with MTESIM_THOROUGH=1")

    def stop(*_):
        raise Accepted

    monkeypatch.setattr(selection, "ready", stop)
    monkeypatch.setattr(links, "Adb", stop)
    monkeypatch.setattr(links, "Ssh", stop)
    _, *words = shlex.split(line)
    if words[0] != "calibrate":
        shutil.copy(
            RELEASED / ("study.toml" if words[0] == "sweep" else "machine.toml"), "mine.toml"
        )
    if words[0] == "compare":
        assert cli.main(words) == 0
    else:
        with pytest.raises(Accepted):
            cli.main(words)


@pytest.mark.parametrize("line", lines("options.txt"), ids=lambda line: line.split()[0])
def test_a_command_keeps_its_options(line, capsys):
    command, *options = line.split()
    with suppress(SystemExit):
        cli.main([command, "--help"])
    assert set(options) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


def test_the_manuals_python_example_runs(users_folder):
    found = runpy.run_path(str(RELEASED / "api.py"))
    assert (found["regions"].cycles.sum() > 0, found["regions"].attrs["exit"]) == (True, 0)
    assert list(found["points"].query("role == 'point'").status) == ["ok"] * 3
    assert found["errors"].attrs["holdout"]["mean_abs_error_pct"] > 0


def test_every_module_still_imports_and_no_alias_is_superfluous():
    for name in lines("modules.txt"):
        importlib.import_module(name)
    assert {f"mtesim.{name}" for name in aliases.PATHS} <= set(lines("modules.txt"))


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("mtesim", "mtesim.spec", "machines"),
        ("mtesim.batch", "mtesim.batch.runner", "Batch"),
        ("mtesim.commands.run", "mtesim.cli.run", "main"),
        ("mtesim.debian", "mtesim.setup.debian", "sysroot"),
        ("mtesim.debian", "mtesim.spec.sysroots", "folder_of"),
        ("mtesim.engines", "mtesim.engines.interface", "Engine"),
        ("mtesim.engines", "mtesim.engines.selection", "ready"),
        ("mtesim.errors", "mtesim", "UsageError"),
        ("mtesim.gem5", "mtesim.setup", "extension"),
        ("mtesim.runs", "mtesim.spec.runs", "Run"),
        ("mtesim.validation.plot", "mtesim.report", "canvas"),
    ],
)
def test_an_old_path_gives_the_same_object(old, new, name):
    found = {}
    exec(f"from {old} import {name} as then\nfrom {new} import {name} as now", found)
    assert found["then"] is found["now"]


def test_old_paths_need_only_the_standard_library_as_in_gem5():
    code = (
        "from mtesim import engines, machines; from mtesim.gem5 import extension\n"
        "import mtesim.results; print(mtesim.results.FILE_NAME, extension.load.__name__)"
    )
    printed = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=ROOT, text=True)
    assert printed == "result.json load\n"
