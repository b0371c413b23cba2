"""Three ways to reach a device's shell: ssh, adb, or this machine's own."""

import re
import shlex
import shutil
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, NamedTuple

from mtesim.util.errors import UsageError

_MARK = "mtesim-reply"
_REPLY = re.compile(rf"{_MARK}\n(.*)\n{_MARK} ([0-9]+)$", re.DOTALL | re.MULTILINE)
_NOTHING = Path("/dev/null")


class LinkError(Exception):
    """The device could not be reached, or stopped answering."""


class LinkTimeoutError(LinkError):
    """Either the link or the command has hung."""


class Reply(NamedTuple):
    status: int
    text: str  # standard output and standard error

    @property
    def ending(self) -> str:
        """The last lines on one line, for a message."""
        lines = [" ".join(line.split()) for line in self.text.splitlines() if line.strip()]
        return "".join(filter(str.isprintable, " ".join(lines[-4:]))) or f"status {self.status}"


class Link(ABC):
    advice: ClassVar[dict[str, str]] = {}
    """Advice for the user, keyed by a phrase in the client's error message."""

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def _command(self, line: str) -> list[str]:
        """What to run here so that the device's shell runs `line`."""

    def run(self, script: str, timeout: float, stdin: Path = _NOTHING) -> Reply:
        """Run a POSIX shell script on the device."""
        # The status travels in the text. ssh and adb mix their own statuses with the command's, and
        # adb without its shell protocol gives 0 whatever happened. The marks also cut off banners.
        marked = f"echo {_MARK}; ({script}) 2>&1; s=$?; echo; echo {_MARK} $s"
        reply = _call(self._command(shlex.join(["sh", "-c", marked])), timeout, stdin)
        if match := _REPLY.search(reply.text):
            return Reply(int(match[2]), match[1])
        if _MARK in reply.text:
            raise LinkError("the connection closed in the middle of a command")
        raise self._error(reply)

    def copy(self, source: Path, target: str, timeout: float) -> None:
        reply = self.run(f"cat >{shlex.quote(target)}", timeout, source)
        if reply.status != 0:
            raise self._error(reply)

    def close(self) -> None:  # noqa: B027
        """Let go of any connection."""

    def _error(self, reply: Reply) -> LinkError:
        advice = [f" ({what})" for phrase, what in self.advice.items() if phrase in reply.text]
        return LinkError("".join([reply.ending, *advice[:1]]))


class Local(Link):
    def __init__(self) -> None:
        super().__init__("this machine")

    def _command(self, line: str) -> list[str]:
        return ["sh", "-c", line]


class Ssh(Link):
    """All commands share one connection."""

    advice: ClassVar[dict[str, str]] = {
        "Permission denied (": "no password is asked for, so use a key or an agent",
        "Host key verification failed": "connect once with ssh itself, to check the host's key",
    }

    def __init__(self, host: str, options: Sequence[str], config: Path | None) -> None:
        super().__init__(_checked("ssh", "host", host, "openssh-client"))
        # Not in $TMPDIR, which may be too long for a socket's name.
        self._folder = tempfile.TemporaryDirectory(prefix="mtesim-", dir="/tmp")
        self._socket = f"ControlPath={self._folder.name}/ssh"
        settings = [  # ssh keeps the first value that it is given.
            "BatchMode=yes",
            *options,
            self._socket,
            "ControlMaster=auto",
            "ControlPersist=30",
            "ConnectTimeout=20",
            "ServerAliveInterval=15",
            "RemoteCommand=none",
        ]
        self._options = [f"-o{setting}" for setting in settings]
        self._options += ["-F", str(config)] if config else []

    def _command(self, line: str) -> list[str]:
        return ["ssh", "-T", *self._options, "--", self.name, line]

    def close(self) -> None:
        # Our socket comes first, so that a connection of the user's own is left open.
        command = ["ssh", f"-o{self._socket}", *self._options, "-O", "exit", "--", self.name]
        with self._folder, suppress(LinkError):
            _call(command, timeout=5)


class Adb(Link):
    advice: ClassVar[dict[str, str]] = {
        "unauthorized": "unlock the device and allow USB debugging",
        "offline": "reconnect it, or try `adb reconnect offline`",
        "' not found": "`adb devices` lists the serials",
    }

    def __init__(self, serial: str) -> None:
        super().__init__(_checked("adb", "serial", serial, "adb"))

    def _command(self, line: str) -> list[str]:
        return ["adb", "-s", self.name, "shell", line]

    def copy(self, source: Path, target: str, timeout: float) -> None:
        reply = _call(["adb", "-s", self.name, "push", str(source), target], timeout)
        if reply.status != 0:
            raise self._error(reply)


def _checked(program: str, what: str, name: str, package: str) -> str:
    if not re.fullmatch(r"[^-\s].*", name) or not name.isprintable():
        raise UsageError(f"--{program} {name!r}: expected a {what}, which cannot begin with '-'")
    if not shutil.which(program):
        raise UsageError(f"{program} is not installed (Debian: {package})")
    return name


def _call(command: Sequence[str], timeout: float, stdin: Path = _NOTHING) -> Reply:
    # Output goes to a file, since a daemon that the client starts could hold a pipe open. In a
    # new session the client cannot prompt on the terminal, and survives Ctrl-C to clean up.
    with tempfile.TemporaryFile() as output, stdin.open("rb") as source:
        try:
            status = subprocess.run(
                command,
                stdin=source,
                stdout=output,
                stderr=output,
                timeout=timeout,
                start_new_session=True,
            ).returncode
        except subprocess.TimeoutExpired:
            raise LinkTimeoutError(f"no answer in {timeout:g} s") from None
        output.seek(0)
        return Reply(status, output.read().decode(errors="replace").replace("\r", ""))
