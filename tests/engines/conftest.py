"""Running the real thing, in each engine. gem5's half is skipped where gem5 is absent.

A test or a module marked `engine("NAME")` runs in that engine alone. Of a test marked `sampled(N)`,
gem5 runs one case in N, and of one marked `slow_in_gem5` none, unless MTESIM_THOROUGH is set.
"""

import itertools
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
from tiers import THOROUGH

from mtesim.engines import results, selection
from mtesim.engines.gem5 import launch
from mtesim.setup import extension, gem5_install
from mtesim.spec.runs import Run
from mtesim.util.errors import UsageError
from mtesim.util.paths import BUILD


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    folder: Path

    @property
    def result(self):
        return results.read(self.folder)


def pytest_generate_tests(metafunc):
    marker = metafunc.definition.get_closest_marker("engine")
    metafunc.parametrize("engine_name", marker.args if marker else selection.NAMES)


def pytest_collection_modifyitems(items):
    if THOROUGH:
        return
    seen = Counter()
    for item in items:
        is_left_out = bool(item.get_closest_marker("slow_in_gem5"))
        marker = item.get_closest_marker("sampled")
        if not (marker or is_left_out) or item.callspec.params["engine_name"] != "gem5":
            continue
        if marker:
            is_left_out |= seen[item.function, marker.args] % marker.args[0] != 0
            seen[item.function, marker.args] += 1
        if is_left_out:
            item.add_marker(pytest.mark.skip(reason="gem5 runs it with MTESIM_THOROUGH=1"))


@pytest.fixture(scope="session")
def gem5():
    try:
        binary = gem5_install.find().binary
    except UsageError as error:
        pytest.skip(f"needs gem5: {error}")
    assert extension.fits(binary), "the extension is not built for this gem5: run scons . tests"
    return binary


@pytest.fixture(autouse=True)
def engine(request, engine_name):
    if engine_name == "gem5":
        request.getfixturevalue("gem5")
    return engine_name


@pytest.fixture(scope="session")
def guest():
    return lambda name: BUILD / "tests" / "guests" / name


@pytest.fixture
def surroundings(simulate, guest):
    """Run guests/surroundings.c: `surroundings("OPTIONS", ARG, ...)`."""
    return lambda options, *words, **kw: simulate(
        *options.split(), "--", guest("surroundings"), *words, **kw
    )


_serial = itertools.count()


@pytest.fixture
def simulate(engine, tmp_path_factory):
    """Run the engine's command. Unless `status` says otherwise, the guest must exit with 0."""

    def run(*words, status=0, config=launch.CONFIG, engine=engine, folder=None, **options):
        folder = folder or tmp_path_factory.mktemp(f"run{next(_serial)}-")
        if "stdin" not in options:
            options.setdefault("input", "")
        if engine == "gem5":
            command = [
                gem5_install.find().binary,
                "-q",
                "--listener-mode=off",
                "-d",
                folder,
                config,
            ]
        else:
            command = [sys.executable, "-m", "mtesim", "run", "--engine=quick", "--out", folder]
        done = subprocess.run(
            [*command, *words], capture_output=True, text=True, timeout=900, **options
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr, folder)

    return run


@pytest.fixture
def run_workload(engine, tmp_path):
    """From this process, which spares the quick engine a start of Python. Gives the output too."""

    def run(name, words, **options):
        result = selection.ready(engine).simulate(Run(name, words, **options), tmp_path)
        return result, (tmp_path / results.LOG_NAME).read_text()

    return run


_known = {}


@pytest.fixture
def remembered(engine, simulate):
    """Like `simulate`, but a command line is run once however often it is asked for."""

    def run(*words):
        if (engine, words) not in _known:
            _known[engine, words] = simulate(*words)
        return _known[engine, words]

    return run


@pytest.fixture
def measure(remembered):
    """The result of a workload's command line."""
    return lambda line: remembered(*line.split()).result
