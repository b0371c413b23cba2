"""How a run ended, from the plugin's report and from QEMU's own exit status."""

import signal
from collections.abc import Mapping
from pathlib import Path

from mtesim.errors import INTERRUPTED_STATUS
from mtesim.results import Ending

_DETAILS = ("signal", "code", "pc", "address", "pointer_tag", "memory_tag")
_FIRST_REAL_TIME_SIGNAL = 32


def interpret(fields: Mapping[str, str], qemu_status: int, interrupted: bool) -> tuple[int, Ending]:
    """The run's exit status, and its cause."""
    cause, status = fields["cause"], int(fields["status"])
    details = {name: int(fields[name]) for name in _DETAILS if name in fields}
    if cause == "emulator":
        if interrupted and qemu_status == -signal.SIGINT:
            return INTERRUPTED_STATUS, Ending("interrupted")
        # QEMU renumbers the real-time signals.
        if -qemu_status != details["signal"] and not (
            min(-qemu_status, details["signal"]) >= _FIRST_REAL_TIME_SIGNAL
        ):
            details = {"signal": -qemu_status, "pc": details["pc"]}
        cause, status = "signal", 128 + details["signal"]
    symbol = _symbol_at(Path(fields["file"]), int(fields["offset"])) if "file" in fields else None
    return status, Ending(cause, reason=fields.get("reason"), symbol=symbol, **details)


def _symbol_at(path: Path, offset: int) -> str | None:
    """The function that has this byte of a program or a library, as `name+0x10`."""
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile
    from elftools.elf.sections import SymbolTableSection

    try:
        with path.open("rb") as file:
            elf = ELFFile(file)
            addresses = [
                segment["p_vaddr"] + offset - segment["p_offset"]
                for segment in elf.iter_segments("PT_LOAD")
                if 0 <= offset - segment["p_offset"] < segment["p_filesz"]
            ]
            # Code written in assembly often gives no size, and so runs on to the next symbol.
            before = [
                (address - symbol["st_value"], symbol["st_size"], symbol.name)
                for address in addresses
                for section in elf.iter_sections()
                if isinstance(section, SymbolTableSection)
                for symbol in section.iter_symbols()
                if 0 < symbol["st_value"] <= address and symbol.name[:1] not in ("", "$")
            ]
    except (OSError, ELFError):
        return None
    if not before:
        return None
    distance, size, name = min(before, key=lambda found: (found[0], -found[1], len(found[2])))
    return f"{name}+{distance:#x}" if distance < size or size == 0 else None
