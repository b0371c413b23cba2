"""The shared libraries that programs need from a sysroot."""

from collections.abc import Iterable
from pathlib import Path

_FOLDERS = ("usr/lib/aarch64-linux-gnu", "usr/lib", "lib")


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def needed_by(files: Iterable[Path], root: Path) -> list[Path]:
    """Those that `root` has, and those that they need in turn. Each may be a link."""
    found: dict[str, Path | None] = {}
    waiting = list(files)
    while waiting:
        for name in _names_in(waiting.pop()):
            if name not in found:
                places = (root / folder / name for folder in _FOLDERS)
                found[name] = library = next(filter(Path.is_file, places), None)
                waiting += filter(None, [library])
    return sorted(filter(None, found.values()))


def _names_in(path: Path) -> list[str]:
    from elftools.common.exceptions import ELFError
    from elftools.elf.dynamic import DynamicSection
    from elftools.elf.elffile import ELFFile

    with path.open("rb") as file:
        try:
            sections = [s for s in ELFFile(file).iter_sections() if isinstance(s, DynamicSection)]
            return [
                vars(tag)["needed"]
                for section in sections
                for tag in section.iter_tags("DT_NEEDED")
            ]
        except ELFError:
            return []
