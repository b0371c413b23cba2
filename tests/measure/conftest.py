"""Devices to measure: QEMU behind a real sshd on loopback, or behind a stand-in for adb."""

import csv
import getpass
import os
import shlex
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from mtesim import cli
from mtesim.measure import plan
from mtesim.measure.device import PROBE
from mtesim.setup import building, packages
from mtesim.spec import workloads

SUITE = """machine,workload,params,mte,metric,value,suite
pixel8-x3,store-loop,adds=2,sync,slowdown,7,headline
pixel8-x3,store-loop,adds=2,async,slowdown,1,headline
ampereone,store-loop,adds=2,sync,slowdown,1,headline
ampereone,random-write,size=32KiB,sync,slowdown,1,headline
ampereone,pointer-chase,size=32KiB,sync,slowdown,1,full
"""
TOOLS = ("cat", "chmod", "grep", "mkdir", "rm", "sha256sum", "sleep", "tr", "uname")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Bench:
    """`mtesim measure` with short regions, and a runner that can misbehave on one workload."""

    wait_for = staticmethod(wait_for)

    def __init__(self, folder, qemu, capfd):
        self.folder, self.qemu, self.capfd = folder, qemu, capfd
        self.output = folder / "hardware.csv"
        self.script = folder / "the runner's script"
        self.log, self.held = folder / "runs", folder / "held"
        self.behave()

    def behave(self, pattern="never", action=":", cpu="max"):
        self.script.write_text(
            f'#!/bin/sh\necho "$*" >>{self.log}\n'
            f'case "$*" in *{pattern}*) {action} ;; esac\nexec {self.qemu} -cpu {cpu} "$@"\n'
        )
        self.script.chmod(0o755)

    def hang_on(self, pattern):
        self.behave(
            pattern,
            f"echo $$ >{self.held}.new; /bin/mv {self.held}.new {self.held}; exec sleep 100",
        )

    def still_hanging(self):
        return Path(f"/proc/{int(self.held.read_text())}/cwd").exists()

    def arguments(self, *words):
        quick = ["--seconds", "0.002", "--repeats", "2", "--output", self.output]
        return ["measure", "--runner", shlex.quote(str(self.script)), *map(str, [*quick, *words])]

    def measure(self, *words):
        status = cli.main(self.arguments(*words))
        return status, self.capfd.readouterr().err

    def rows(self):
        with self.output.open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def measured(self):
        return {(row["workload"], row["mte"]) for row in self.rows()}


@pytest.fixture
def bench(tmp_path, monkeypatch, capfd):
    if not (qemu := shutil.which("qemu-aarch64")):
        pytest.skip("qemu-aarch64 is not installed")
    if not PROBE.exists() or not workloads.load("store-loop").binary.exists():
        pytest.skip("the workloads are not built")
    monkeypatch.setattr(building, "scons", lambda targets: 0)
    monkeypatch.setattr(packages, "install", lambda groups: None)
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite" / "points.csv").write_text(SUITE)
    monkeypatch.setattr(plan, "HARDWARE", tmp_path / "suite")
    return Bench(tmp_path, qemu, capfd)


class Sshd:
    """A server, and a client's configuration, that share nothing with the user's own."""

    def __init__(self, program, folder):
        self.program, self.folder = program, folder
        self.tmp, self.log = folder / "tmp", folder / "log"
        self.tmp.mkdir(parents=True)
        for key in ("host", "user", "stranger"):
            command = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key]
            subprocess.run(command, check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (folder / "server").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nPermitUserRC no\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\n"
            f"SetEnv TMPDIR={self.tmp} HOME={folder}\n"
        )
        (folder / ".bashrc").write_text("printf 'Welcome! 0'\n")
        (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
        (folder / "client").write_text(
            f"HostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}\n"
            f"IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {folder}/known\n"
            "KexAlgorithms curve25519-sha256\n"
        )

    def options(self, key="user"):
        identity = f"IdentityFile={self.folder / key}"
        return ["--ssh", "board", "--ssh-config", self.folder / "client", "--ssh-option", identity]

    def start(self):
        self.log.write_text("")
        command = [self.program, "-D", "-f", self.folder / "server", "-E", self.log]
        self.process = subprocess.Popen(command)
        wait_for(lambda: "listening" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()

    def kill(self):
        """End the server and its connections, but not the commands that they started."""
        servers = [self.process.pid] if self.process.poll() is None else []
        for pid in servers:
            with suppress(OSError):
                for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
                    if Path(f"/proc/{child}/comm").read_text().startswith("sshd"):
                        servers.append(int(child))
        for pid in servers:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.wait()


@pytest.fixture
def sshd(tmp_path):
    program = shutil.which("sshd") or shutil.which("/usr/sbin/sshd")
    if not program or not shutil.which("ssh"):
        pytest.skip("openssh-server and openssh-client are not both installed")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)  # Its service would make this.
    server = Sshd(program, tmp_path / "ssh")
    server.start()
    yield server
    server.kill()


@pytest.fixture
def phone(tmp_path, monkeypatch):
    """The stand-in's device, with Android's own shell and tools where they are installed."""
    folder = tmp_path / "phone"
    for name in ("bin", "tmp", "properties"):
        (folder / name).mkdir(parents=True)
    (folder / "bin" / "sh").symlink_to(shutil.which("mksh") or "/bin/sh")
    for tool in TOOLS:
        toybox = tool != "tr" and shutil.which("toybox")  # Only Android's build has tr.
        (folder / "bin" / tool).symlink_to(toybox or shutil.which(tool))
    (folder / "bin" / "getprop").write_text(f'#!/bin/sh\ncat {folder}/properties/"$1"\n')
    (folder / "bin" / "getprop").chmod(0o755)
    (folder / "properties" / "ro.product.model").write_text("Pixel 8\n")
    (folder / "properties" / "ro.serialno").write_text("FIRST\n")
    (folder / "state").write_text("device")
    assert os.access(Path(__file__).with_name("adb"), os.X_OK)
    monkeypatch.setenv("PHONE", str(folder))
    monkeypatch.setenv("PATH", f"{Path(__file__).parent}:{os.environ['PATH']}")
    return folder
