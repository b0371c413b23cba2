"""Names and instructions for the addresses in a program or a library."""

import bisect
from dataclasses import dataclass, field
from pathlib import Path

from mtesim.util import file_cache

_INSTRUCTION_BYTES = 4


@dataclass(frozen=True)
class _Segment:
    address: int
    offset: int
    size: int


@dataclass(frozen=True)
class Elf:
    """An ELF file's contents. An unreadable file has no segments and no symbols."""

    image: bytes = b""
    segments: list[_Segment] = field(default_factory=list)
    symbols: list[tuple[int, int, str]] = field(default_factory=list)
    """Address, size and name, in order, with the best name for an address last."""

    def address_at(self, offset: int) -> int | None:
        """The virtual address at which a file offset is loaded, before any relocation."""
        found = (s for s in self.segments if 0 <= offset - s.offset < s.size)
        return next((s.address + offset - s.offset for s in found), None)

    def function_at(self, address: int) -> tuple[str, int] | None:
        """The name of the function that contains the address, and the offset within it."""
        before = bisect.bisect_right(self.symbols, address, key=lambda symbol: symbol[0])
        if not before:
            return None
        start, size, name = self.symbols[before - 1]
        # Code written in assembly often gives no size, and so runs on to the next symbol.
        return (name, address - start) if address - start < size or size == 0 else None

    def instruction_at(self, address: int) -> str:
        import capstone

        decoder = capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)
        for segment in self.segments:
            if 0 <= address - segment.address < segment.size:
                at = segment.offset + address - segment.address
                word = self.image[at : at + _INSTRUCTION_BYTES]
                for *_, mnemonic, operands in decoder.disasm_lite(word, address):
                    return f"{mnemonic} {operands}".strip()
        return ""


@file_cache.until_changed
def _read(path: Path) -> Elf:
    from elftools.elf.elffile import ELFFile
    from elftools.elf.sections import SymbolTableSection

    with path.open("rb") as file:
        elf = ELFFile(file)
        segments = [
            _Segment(segment["p_vaddr"], segment["p_offset"], segment["p_filesz"])
            for segment in elf.iter_segments("PT_LOAD")
        ]
        symbols = [
            (symbol["st_value"], symbol["st_size"], symbol.name)
            for section in elf.iter_sections()
            if isinstance(section, SymbolTableSection)
            for symbol in section.iter_symbols()
            if symbol["st_value"] and symbol.name[:1] not in ("", "$")
        ]
    return Elf(path.read_bytes(), segments, sorted(symbols, key=lambda s: (*s[:2], -len(s[2]))))


def read(path: Path) -> Elf:
    from elftools.common.exceptions import ELFError

    try:
        return _read(path)
    except (OSError, ELFError):
        return Elf()
