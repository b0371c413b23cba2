"""The wheel, installed away from the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from tiers import thorough

from mtesim import read_sweep
from mtesim.setup import gem5_install, quick_install, toolchain
from mtesim.spec import machines
from mtesim.util.errors import UsageError
from mtesim.util.paths import BUILD, ROOT


def installed(source, folder):
    """Its command line, with the tests' own Python packages and tools."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, f"--target={folder / 'site'}", source], check=True)
    env = os.environ | {"PYTHONPATH": str(folder / "site"), "MTESIM_HOME": str(folder / "home")}
    env |= {tool.variable: str(tool.ensure()) for tool in (quick_install.QEMU, toolchain.WASM2C)}

    def run(*words, **more):
        command = [sys.executable, "-m", "mtesim", *map(str, words)]
        return subprocess.run(command, cwd=folder, env=env | more, capture_output=True, text=True)

    return run


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}"]
    subprocess.run(build, cwd=ROOT, check=True)
    return folder, installed(next(folder.glob("*.whl")), folder)


def test_it_has_every_source_and_its_data(from_wheel):
    folder, mtesim = from_wheel
    listed = mtesim("list", "machines")
    assert all(name in listed.stdout for name in machines.names()), listed.stderr
    (workspace,) = (folder / "home").iterdir()
    for name in ("configs", "gem5-ext", "model", "quicksim", "site_scons", "studies", "workloads"):
        ours = {p.relative_to(ROOT) for p in (ROOT / name).rglob("*.*") if p.suffix != ".pyc"}
        assert [path for path in ours if not (workspace / path).exists()] == []
    assert (workspace / "SConstruct").is_file()
    assert (workspace / "validation" / "hardware" / "ampereone.csv").is_file()


def test_a_home_that_cannot_be_written_is_named(from_wheel):
    folder, mtesim = from_wheel
    (folder / "file").touch()
    done = mtesim("list", "machines", MTESIM_HOME=str(folder / "file"))
    assert (done.returncode, "set MTESIM_HOME" in done.stderr) == (2, True)


def validates(mtesim, folder, **variables):
    words = ["validate", "--engine=quick", "--machine=pixel8-x3", "--workload=store-loop"]
    done = mtesim(*words, **variables)
    assert done.returncode == 0, done.stderr
    return json.loads((folder / "out" / "summary.json").read_text())["mean_abs_error_pct"] < 10


@thorough
def test_it_validates_and_takes_the_tutorials_policy(from_wheel):
    folder, mtesim = from_wheel
    assert mtesim("list", "machines").returncode == 0
    (workspace,) = (folder / "home").iterdir()
    # The first release's tutorial, and a plug-in that is put among the model's own files.
    shutil.copy(ROOT / "tests/released/abea864/mru.cc", workspace / "gem5-ext/model/replacement")
    shutil.copy(workspace / "examples/pc_tag_prefetcher.cc", workspace / "model/tagstore")
    assert validates(mtesim, folder)

    words = [
        "tag-traffic",
        "size=2MiB",
        "--set=tagstore.cache_kib=32",
        "--vary=tagstore.replacement=lru,mru",
    ]
    assert mtesim("sweep", "--engine=quick", *words).returncode == 0
    lru, mru = read_sweep(folder / "out" / "sweep").query("mte == 'sync'").tag_dram_reads
    assert mru < 0.8 * lru
    assert "pc_prefetch.degree" in mtesim("list", "keys").stdout


@thorough
@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_it_validates_when_installed_from_git(tmp_path, compiler):
    assert validates(installed(f"git+{ROOT.as_uri()}", tmp_path), tmp_path, CXX=compiler)


@thorough
@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_the_standard_library_example_runs_whichever_compiler_built_gem5(from_wheel, compiler):
    try:
        gem5_install.find()
    except UsageError as error:
        pytest.skip(str(error))
    folder, mtesim = from_wheel
    script = shutil.copy(ROOT / "examples/stdlib_machine.py", folder)
    words = [script, "pixel8-x3", BUILD / "tests/guests/annotated", "b.e"]
    done = mtesim("gem5", *words, CXX=compiler, MTESIM_HOME=str(folder / compiler))
    assert done.returncode == 3, done.stderr
    assert json.loads(done.stdout.splitlines()[-1])["counters"]["checked_stores"] == 20000
