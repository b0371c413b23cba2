"""An ELF file of a running kernel's code, so that a profile can name the kernel's functions.

Debian's kernels have no symbols but those in /proc/kallsyms, and they patch their code as they
boot. gem5's embedded Python imports this module, so it uses the standard library only.
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

FILE_NAME = "vmlinux"

_CODE = re.compile(r"([0-9a-f]+)-([0-9a-f]+) : Kernel code")
_FUNCTION = re.compile(r"^([0-9a-f]+) [tTwW] ([\w.]+)$", re.MULTILINE)


@dataclass(frozen=True)
class Listing:
    """What workloads/system/boot.sh prints."""

    text: str

    def value_of(self, name: str) -> str:
        """The rest of the line that starts with "Linux" or "CPUs"."""
        found = re.search(rf"^{name} (\S+)$", self.text, re.MULTILINE)
        return found[1] if found else ""

    @property
    def physical(self) -> range:
        """The physical addresses of the kernel's code."""
        found = _CODE.search(self.text)
        return range(int(found[1], 16), int(found[2], 16) + 1) if found else range(0)

    @property
    def functions(self) -> list[tuple[int, str]]:
        return [(int(address, 16), name) for address, name in _FUNCTION.findall(self.text)]


def read(path: Path) -> Listing:
    return Listing(path.read_text(errors="replace"))


def write_elf(path: Path, code: Path, listing: Listing) -> None:
    """`code` has the bytes at `listing.physical`. Without kallsyms, no file is written."""
    functions = listing.functions
    marks = {name: address for address, name in functions if name in ("_text", "_stext")}
    if "_stext" not in marks:
        return
    # The image is aligned to 2 MiB in both spaces, and the code starts at one of those two marks.
    start = marks["_stext"] // (2 << 20) * (2 << 20) + listing.physical.start % (2 << 20)
    inside = range(start, start + len(listing.physical))
    with TemporaryDirectory() as name:
        options, unlinked = Path(name) / "options", Path(name) / "code.o"
        options.write_text(
            "".join(
                f"--add-symbol {function}=.text:{address - start},local,function\n"
                for address, function in functions
                if address in inside
            )
        )
        as_text = ["--rename-section", ".data=.text,alloc,load,readonly,code,contents"]
        _binutils(
            "objcopy", "-I", "binary", "-O", "elf64-littleaarch64", *as_text, "-S", code, unlinked
        )
        _binutils("objcopy", f"@{options}", unlinked)
        _binutils("ld", f"-Ttext={start:#x}", f"--entry={start:#x}", "-o", path, unlinked)


def _binutils(tool: str, *arguments: str | Path) -> None:
    subprocess.run([f"aarch64-linux-gnu-{tool}", *arguments], check=True)
