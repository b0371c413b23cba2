"""What a device is, as its shell and our probe each see it, and which of its CPUs to use."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mtesim.measure import cores
from mtesim.measure.device import PROBE, Device, RunError
from mtesim.util import digests
from mtesim.util.errors import UsageError

CPU_FOLDER = "/sys/devices/system/cpu/cpu"
MIDR_FILE = "regs/identification/midr_el1"
AARCH32_SHELL = "armv8l"  # What `uname -m` tells a 32-bit shell on a 64-bit kernel.
ARM_SHELLS = ("aarch64", "arm64", AARCH32_SHELL)

_SPEED_FILES = ("cpu_capacity", "cpufreq/cpuinfo_max_freq")
_CPU_FILES = (MIDR_FILE, "mte_tcf_preferred", *_SPEED_FILES)
_PROPERTIES = ("ro.kernel.qemu", "ro.boot.qemu", "ro.hardware", "ro.product.model", "ro.serialno")
_QUESTIONS = {
    "architecture": "uname -m",
    "kernel": "uname -r",
    "host": "uname -n",
    "machine-id": "cat /etc/machine-id",
    "vendor": "cat /sys/class/dmi/id/sys_vendor",
    "product": "cat /sys/class/dmi/id/product_name",
    "board": "tr '\\000' ' ' </proc/device-tree/compatible",
    "features": "grep -m 1 ^Features /proc/cpuinfo",
    "seccomp": "grep ^Seccomp: /proc/self/status",
    "page-bytes": "getconf PAGESIZE",
    "mapping-page": "grep -m 1 ^KernelPageSize: /proc/self/smaps",
    "huge-pages": "cat /sys/kernel/mm/transparent_hugepage/enabled",
    **{name: f"getprop {name}" for name in _PROPERTIES},
}


@dataclass(frozen=True)
class Survey:
    shell: Mapping[str, str]
    """The answers to _QUESTIONS, and each CPU's files by path. What is unknown is absent."""
    probe: Mapping[str, str]

    @property
    def midrs(self) -> dict[int, int]:
        """The MIDR of each CPU to which a program can be pinned."""
        found = ((re.fullmatch("cpu([0-9]+)", key), text) for key, text in self.probe.items())
        return {int(match[1]): int(text, 16) for match, text in found if match}

    @property
    def model(self) -> str:
        return self.shell.get("ro.product.model") or self.shell.get("product", "")

    @property
    def page_kib(self) -> int | None:
        """The size of the kernel's base pages. Not every device has getconf."""
        if (size := self.shell.get("page-bytes", "")).isdecimal():
            return int(size) // 1024 or None
        match = re.search(r"([0-9]+) kB", self.shell.get("mapping-page", ""))
        return int(match[1]) if match else None

    @property
    def huge_pages(self) -> str:
        """When transparent huge pages are used: always, madvise or never. Empty if unknown."""
        match = re.search(r"\[([a-z]+)\]", self.shell.get("huge-pages", ""))
        return match[1] if match else ""

    def cpu_file(self, cpu: int, name: str) -> str:
        return self.shell.get(f"{CPU_FOLDER}{cpu}/{name}", "")

    def identity(self, address: str) -> str:
        """A hash that tells devices apart without publishing a serial number."""
        serial = self.shell.get("ro.serialno") or self.shell.get("machine-id") or address
        text = "\n".join([serial, self.shell.get("host", ""), self.model])
        return hashlib.sha256(text.encode()).hexdigest()[:8]

    def choose_cpus(self, wanted: Sequence[int]) -> list[int]:
        """CPUs of one type, of which the first runs single threads. The default is the fastest."""
        midrs = self.midrs
        if not wanted:
            best = max(midrs, key=lambda cpu: (self._speed(cpu), cpu))
            alike = (cpu for cpu in midrs if midrs[cpu] == midrs[best])
            # Highest first, because CPU 0 takes the most interrupts.
            return sorted((c for c in alike if self._speed(c) == self._speed(best)), reverse=True)
        if missing := [cpu for cpu in wanted if cpu not in midrs]:
            raise UsageError(f"--cpus: cannot run on CPU {missing[0]}; there are {self._types()}")
        if len({cores.kind(midrs[cpu]) for cpu in wanted}) > 1:
            raise UsageError(f"--cpus: they must be of one type; there are {self._types()}")
        return list(wanted)

    def _speed(self, cpu: int) -> list[int]:
        texts = (self.cpu_file(cpu, name) for name in _SPEED_FILES)
        return [int(text) if text.isdecimal() else 0 for text in texts]

    def _types(self) -> str:
        by_name: dict[str, list[str]] = {}
        for cpu, midr in sorted(self.midrs.items()):
            by_name.setdefault(cores.name(midr), []).append(str(cpu))
        return " and ".join(f"{','.join(cpus)} ({name})" for name, cpus in by_name.items())


def fields(text: str) -> dict[str, str]:
    """The KEY:VALUE lines that have a value."""
    pairs = (line.partition(":") for line in text.splitlines())
    return {key: value.strip() for key, _, value in pairs if value.strip()}


def ask_shell(device: Device) -> dict[str, str]:
    """Ask without the runner, which could disguise the answers. Refuse another architecture."""
    questions = [f'echo "{key}:$({command})"' for key, command in _QUESTIONS.items()]
    files = " ".join(f"{CPU_FOLDER}[0-9]*/{name}" for name in _CPU_FILES)
    script = "; ".join(["exec 2>/dev/null", *questions, f"grep . /dev/null {files}"])
    shell = fields(device.ask(script).text)
    architecture = shell.get("architecture", "of an unknown architecture")
    if architecture not in ARM_SHELLS and not device.runner:
        raise UsageError(
            f"{device.link.name} is {architecture}, not AArch64, so it has no MTE to measure"
        )
    return shell


def take(device: Device, shell: Mapping[str, str]) -> Survey:
    """Install and run the probe. Refuse a device without MTE."""
    name = device.link.name
    try:
        device.install(PROBE, digests.of_file(PROBE))
        survey = Survey(shell, fields(device.execute((PROBE, []))))
    except RunError as error:
        raise UsageError(f"cannot run an AArch64 Linux program on {name}: {error}") from None
    if "mte" not in survey.probe:
        raise UsageError(f"the probe printed nothing on {name}; does --runner run its arguments?")
    if survey.probe["mte"] != "1":
        raise UsageError(
            f"{name} has no MTE: its CPU lacks it, or its firmware or kernel has it turned off "
            "(a Pixel has a switch in Developer options)"
        )
    if not survey.midrs:
        raise UsageError(f"{name} does not let a program pin itself to a CPU and read its MIDR")
    return survey
