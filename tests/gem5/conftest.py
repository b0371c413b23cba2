"""Running the real thing. Every test here is skipped where gem5 is absent."""

import itertools
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from mtesim import results
from mtesim.errors import UsageError
from mtesim.gem5 import extension, install, launch
from mtesim.paths import BUILD


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    folder: Path

    @property
    def result(self):
        return results.read(self.folder)


@pytest.fixture(scope="session", autouse=True)
def gem5():
    try:
        binary = install.find().binary
    except UsageError as error:
        pytest.skip(f"needs gem5: {error}")
    assert extension.fits(binary), "the extension is not built for this gem5: run scons . tests"
    return binary


@pytest.fixture(scope="session")
def guest():
    return lambda name: BUILD / "tests" / "guests" / name


@pytest.fixture(scope="session")
def simulate(gem5, tmp_path_factory):
    """Run configs/mte_o3.py. Unless `status` says otherwise, the guest must exit with 0."""
    serial = itertools.count()

    def run(*words, status=0, config=launch.CONFIG, **options):
        folder = tmp_path_factory.mktemp(f"run{next(serial)}-")
        options.setdefault("input", "")
        command = [gem5, "-q", "--listener-mode=off", "-d", folder, config, *words]
        done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr, folder)

    return run


@pytest.fixture(scope="session")
def measure(simulate):
    """The result of a workload's command line, simulated once however often it is asked for."""
    known = {}

    def run(line):
        if line not in known:
            known[line] = simulate(*line.split()).result
        return known[line]

    return run
