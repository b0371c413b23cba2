"""Setting up, against stand-ins for apt-get, sudo and conda that record what they are asked."""

import shutil
import subprocess

import pytest

from mtesim.setup import conda, quick_install
from mtesim.util.errors import UsageError
from mtesim.util.paths import ROOT


def stand_in(folder, name, body=""):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f'#!/bin/sh\necho {name} "$@" >>"{folder}/calls"\n{body}\n')
    (folder / name).chmod(0o755)


def calls(folder):
    return (folder / "calls").read_text() if (folder / "calls").exists() else ""


@pytest.fixture
def tools(tmp_path):
    """A PATH with nothing of a compiler's on it, for a user who is not root."""
    folder = tmp_path / "bin"
    stand_in(folder, "id", "echo 1000")
    stand_in(folder, "dpkg")
    for name in ("cat", "dirname", "env", "mkdir", "readlink", "rm", "true"):
        (folder / name).symlink_to(shutil.which(name))
    return folder


@pytest.fixture
def set_up(tmp_path, tools):
    (tmp_path / "scripts").mkdir()
    script = shutil.copy(ROOT / "scripts" / "setup-system", tmp_path / "scripts")
    return lambda *words: subprocess.run(
        [script, *words], env={"PATH": str(tools)}, capture_output=True, text=True
    )


def test_it_says_what_it_will_install_and_installs_it(set_up, tools):
    stand_in(tools, "sudo", 'exec "$@"')
    stand_in(tools, "apt-get", "echo apt speaks")
    done = set_up("python", "quick")
    assert done.returncode == 0
    assert done.stderr.index("python3-venv llvm-19-dev") < done.stderr.index("apt speaks")
    assert calls(tools).splitlines()[-1].endswith("python3-venv llvm-19-dev")


@pytest.mark.parametrize("sudo", [None, "exit 1"])
def test_a_user_without_the_right_is_told_what_to_ask_for(set_up, tools, sudo):
    stand_in(tools, "apt-get")
    if sudo:
        stand_in(tools, "sudo", sudo)
    done = set_up("build", "quick")
    assert done.returncode == 2
    packages = "g++ gcc-aarch64-linux-gnu libc6-dev-arm64-cross clang-19 lld-19 llvm-19-dev"
    assert f"apt-get install --no-install-recommends {packages}\n" in done.stderr
    assert "apt-get" not in calls(tools)


def test_another_distribution_is_given_the_list(set_up):
    done = set_up("quick")
    assert done.returncode == 2
    assert "equivalent of these Debian packages: llvm-19-dev" in done.stderr


def test_an_installation_that_was_killed_is_finished(set_up, tools):
    stand_in(tools, "sudo", 'exec "$@"')
    stand_in(tools, "apt-get", '[ "$1" = update ] || kill -9 $PPID')
    assert set_up("python").returncode == -9

    # The half-installed package now looks whole.
    stand_in(tools, "python3")
    stand_in(tools, "apt-get")
    (tools / "calls").unlink()
    assert set_up("python").returncode == 0
    assert "dpkg --configure" in calls(tools)
    assert calls(tools).endswith("python3-venv\n")
    assert set_up("python").stderr == ""


@pytest.fixture
def prefix(monkeypatch, tmp_path, tools):
    folder = tmp_path / "tools" / f"qemu-{quick_install.QEMU.version}"
    monkeypatch.setattr(conda, "TOOLS", folder.parent)
    monkeypatch.setenv("PATH", str(tools))
    for name in ("MTESIM_QEMU", "MAMBA_EXE", "CONDA_EXE"):
        monkeypatch.delenv(name, raising=False)
    return folder


def test_qemu_comes_from_the_client_that_is_there_and_a_broken_attempt_is_redone(prefix, tools):
    unpack = f"mkdir -p {prefix}/bin; : >{prefix}/bin/qemu-execve-aarch64"
    stand_in(tools, "conda", f"{unpack}; : >{prefix}/rubbish; exit 1")
    with pytest.raises(UsageError, match=r"(?s)conda ended with status 1.*MTESIM_QEMU"):
        quick_install.QEMU.ensure()
    assert quick_install.QEMU.find() is None

    stand_in(tools, "conda", unpack)
    assert quick_install.QEMU.ensure() == quick_install.QEMU.ensure() == quick_install.QEMU.find()
    assert sorted(path.name for path in prefix.iterdir()) == ["bin", "complete"]
    assert calls(tools).count("--override-channels --channel conda-forge") == 2
    assert f"qemu-execve-aarch64={quick_install.QEMU.version}" in calls(tools)


def test_without_a_client_it_tries_the_library(prefix, monkeypatch):
    async def refuse(channels, specs, **_):
        raise OSError(f"cannot reach {channels[0]}")

    monkeypatch.setattr("rattler.solve", refuse)
    with pytest.raises(UsageError, match="py-rattler says: cannot reach conda-forge"):
        quick_install.QEMU.ensure()
