"""Finding the file that a booted guest's code came from.

A process may have ended long before the run does, so its mappings cannot be asked for. Instead the
engine keeps the pages that were executed, and a page is looked up by its contents.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from mtesim.engines.linux import libraries
from mtesim.util import elf

_PAGE_BYTES = 4096
_KERNEL_BIT = 1 << 55


@dataclass(frozen=True)
class Page:
    address: int
    """Its virtual address, in one of the processes that executed it."""
    content: bytes


class CodePages:
    def __init__(self, pages: Mapping[int, Page], files: Iterable[Path], kernel: Path) -> None:
        """`pages` is by physical address. `files` are those that the guest was given."""
        self._pages, self._kernel = pages, kernel
        wanted = {page.content for page in pages.values() if not page.address & _KERNEL_BIT}
        self._origins: dict[bytes, tuple[Path, int]] = {}
        for path in files:
            if len(self._origins) < len(wanted) and path.is_file() and libraries.is_elf(path):
                image = path.read_bytes()
                for offset in range(0, len(image), _PAGE_BYTES):
                    content = image[offset : offset + _PAGE_BYTES].ljust(_PAGE_BYTES, b"\0")
                    if content in wanted:
                        self._origins.setdefault(content, (path.resolve(), offset))

    def place_of(self, physical: int) -> tuple[str, int]:
        """The ELF file, or "" for code that has none; and the virtual address in that file."""
        within = physical % _PAGE_BYTES
        if not (page := self._pages.get(physical - within)):
            return "", within
        if page.address & _KERNEL_BIT:
            return str(self._kernel), page.address + within
        if origin := self._origins.get(page.content):
            address = elf.read(origin[0]).address_at(origin[1] + within)
            if address is not None:
                return str(origin[0]), address
        return "", page.address + within

    def symbol_at(self, physical: int) -> str | None:
        """As `name+0x10`."""
        file, address = self.place_of(physical)
        found = elf.read(Path(file)).function_at(address)
        return f"{found[0]}+{found[1]:#x}" if found else None

    def profile(self, cycles: Mapping[int, int]) -> dict[str, dict[str, int]]:
        """From cycles by physical address, a result's `profile`."""
        by_file: dict[str, dict[str, int]] = {}
        for physical, count in sorted(cycles.items()):
            file, address = self.place_of(physical)
            places = by_file.setdefault(file, {})
            places[hex(address)] = places.get(hex(address), 0) + count
        return by_file
