"""Programs that are pinned to one version, and so come from conda-forge."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from mtesim.util import locks
from mtesim.util.errors import UsageError, say
from mtesim.util.paths import TOOLS

_CHANNEL = "conda-forge"


@dataclass(frozen=True)
class Tool:
    name: str
    package: str
    version: str
    program: str
    size: str

    @property
    def variable(self) -> str:
        """The environment variable with which a user names another copy of the program."""
        return f"MTESIM_{self.name.upper()}"

    def find(self) -> Path | None:
        """The program that its variable names, or else the one that `ensure` has installed."""
        if given := os.environ.get(self.variable):
            if not (found := shutil.which(given)):
                raise UsageError(f"{self.variable} is {given}, which is not a program")
            return Path(found).resolve()
        return self._binary if self._complete.exists() and self._binary.exists() else None

    def ensure(self) -> Path:
        """Install the tool if need be, reusing packages that an earlier attempt downloaded."""
        if found := self.find():
            return found
        with locks.held(TOOLS / "lock"):
            if found := self.find():
                return found
            program = client()
            say(
                f"mtesim: installing {self.name} {self.version} from {_CHANNEL} in {self._prefix}, "
                f"with {program or 'py-rattler'} (about {self.size})"
            )
            shutil.rmtree(self._prefix, ignore_errors=True)
            problem = self._install_with(program) if program else self._install_with_rattler()
            if problem or not self._binary.exists():
                raise UsageError(
                    f"{self.name} could not be installed: "
                    f"{problem or 'the package has no such program'}\n"
                    f"  Run this again, or install {self.package}={self.version} from {_CHANNEL} "
                    f"in any conda environment and set {self.variable} to its bin/{self.program}."
                )
            self._complete.touch()
        return self._binary

    @property
    def _prefix(self) -> Path:
        return TOOLS / f"{self.name.lower()}-{self.version}"

    @property
    def _binary(self) -> Path:
        return self._prefix / "bin" / self.program

    @property
    def _complete(self) -> Path:
        """A marker file, written last, so that an interrupted installation does not count."""
        return self._prefix / "complete"

    def _install_with(self, program: str) -> str | None:
        """Return what went wrong, if anything did."""
        command = [program, "create", "--yes", "--prefix", str(self._prefix), "--override-channels"]
        command += ["--channel", _CHANNEL, f"{self.package}={self.version}"]
        if not sys.stderr.isatty():
            command.append("--quiet")
        status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr)
        return f"{program} ended with status {status}" if status else None

    def _install_with_rattler(self) -> str | None:
        import asyncio  # Importing it is slow, and every run imports this module.

        async def install() -> None:
            import rattler

            records = await rattler.solve(
                [_CHANNEL],
                [f"{self.package} =={self.version}"],
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            await rattler.install(records, self._prefix, show_progress=sys.stderr.isatty())

        try:
            asyncio.run(install())
        except Exception as error:  # py-rattler's errors have no common base class.
            return f"py-rattler says: {error}"
        return None


def client() -> str | None:
    """The conda client that is already there, if one is."""
    names = (
        os.environ.get("MAMBA_EXE"),
        "micromamba",
        "mamba",
        os.environ.get("CONDA_EXE"),
        "conda",
    )
    return next(filter(None, map(shutil.which, filter(None, names))), None)
