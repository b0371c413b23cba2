"""A scratch folder on a device, and running our programs in it."""

import shlex
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mtesim.measure.links import Link, LinkError, LinkTimeoutError, Reply
from mtesim.util.errors import UsageError, say
from mtesim.util.paths import BUILD

PROBE = BUILD / "workloads" / "probe" / "probe"
_BRIEF_SECONDS = 30
_CANNOT_EXECUTE = 126
_KILLED = 128

# Android's adb shell and Termux both set TMPDIR, and neither need have /tmp.
_PARENTS = '"$TMPDIR" /data/local/tmp /tmp "$HOME"'
# Closing a link does not kill the remote program. Checking the process's working directory
# guards against a reused PID.
_STOP = 'p=$(cat "$d/pid" 2>/dev/null) && [ "/proc/$p/cwd" -ef "$d" ] && kill "$p"'
_REMOVE = f'if [ -O "$d" ]; then {_STOP}; rm -rf "$d"; fi'


class RunError(Exception):
    """A program failed on a device that still answers."""


@dataclass
class Device:
    link: Link
    runner: Sequence[str]
    """Words to put before each of our programs."""
    timeout: float
    folder: str = ""

    def ask(self, script: str) -> Reply:
        """Run a brief script, with a short timeout."""
        return self.link.run(script, min(self.timeout, _BRIEF_SECONDS))

    @contextmanager
    def scratch(self, name: str, parent: str | None) -> Iterator[None]:
        """Make the folder, in place of any that a dropped link left behind, and remove it after."""
        reply = self.ask(
            f"for t in {shlex.quote(parent) if parent else _PARENTS}; do "
            f'[ -d "$t" ] || continue; d="$t"/{shlex.quote(name)}; {_REMOVE}; '
            'mkdir -m 700 "$d" && cd "$d" && pwd && exit; done; exit 1'
        )
        if reply.status != 0:
            raise UsageError(
                f"cannot make a folder in {parent or 'the usual places'} on {self.link.name}: "
                f"{reply.ending if reply.text.strip() else 'there is no such folder'}; "
                "name another with --device-dir"
            )
        self.folder = reply.text.splitlines()[-1]
        try:
            yield
        finally:
            try:
                removed = self._in_folder(_REMOVE).status == 0
            except LinkError:
                removed = False
            if not removed:
                say(
                    f"mtesim: {self.folder} is still on {self.link.name}; "
                    "the same command will remove it"
                )

    def install(self, binary: Path, digest: str) -> None:
        """Copy a program over, and check that what arrived has this SHA-256."""
        target = f"{self.folder}/{_name(binary)}"
        self.link.copy(binary, target, self.timeout)
        reply = self.ask(f"chmod 700 {shlex.quote(target)} && sha256sum <{shlex.quote(target)}")
        if reply.status != 0 or digest not in reply.text.split():
            raise RunError(f"the copy of {binary.name} failed its SHA-256 check: {reply.ending}")

    def execute(self, *programs: tuple[Path, Sequence[object]], then: str = ":") -> str:
        """Run installed programs in turn, and then a script. Return all that they print."""
        lines = [
            shlex.join(["go", *self.runner, f"./{_name(binary)}", *map(str, arguments)])
            for binary, arguments in programs
        ]
        steps = " && ".join([f"cd {shlex.quote(self.folder)}", *lines, f"{{ {then}; true; }}"])
        try:
            reply = self.link.run(
                f'go() {{ "$@" & echo $! >pid; wait $!; }}; {steps}', self.timeout
            )
        except LinkTimeoutError:
            self._in_folder(_STOP)  # This fails too, if it is the link that has hung.
            raise RunError(f"stopped after {self.timeout:g} s (see --timeout)") from None
        if reply.status != 0:
            raise RunError(_explain(reply))
        return reply.text

    def _in_folder(self, script: str) -> Reply:
        return self.ask(f"d={shlex.quote(self.folder)}; {script}")


def _name(binary: Path) -> str:
    """The folder's name tells one compiler's build from another's."""
    return f"{binary.parent.name}.{binary.name}"


def _explain(reply: Reply) -> str:
    lines = [line for line in reply.text.splitlines() if not line.startswith("ghz:")]
    ending = Reply(reply.status, "\n".join(lines)).ending
    if reply.status == _CANNOT_EXECUTE:
        return f"{ending} (if the folder is mounted noexec, name another with --device-dir)"
    if reply.status - _KILLED in signal.valid_signals():
        return f"killed by signal {reply.status - _KILLED}: {ending}"
    return ending
