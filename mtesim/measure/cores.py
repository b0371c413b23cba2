"""Naming a core from its MIDR. The part numbers are those of Linux's cputype.h and of lscpu."""

QEMU = (0x00, 0x051)  # `-cpu max`: the implementer reserved for software, and "Q"

_NAMES = {
    QEMU: "QEMU max",
    (0x41, 0xD46): "Cortex-A510",
    (0x41, 0xD47): "Cortex-A710",
    (0x41, 0xD48): "Cortex-X2",
    (0x41, 0xD49): "Neoverse-N2",
    (0x41, 0xD4D): "Cortex-A715",
    (0x41, 0xD4E): "Cortex-X3",
    (0x41, 0xD4F): "Neoverse-V2",
    (0x41, 0xD80): "Cortex-A520",
    (0x41, 0xD81): "Cortex-A720",
    (0x41, 0xD82): "Cortex-X4",
    (0x41, 0xD84): "Neoverse-V3",
    (0x41, 0xD85): "Cortex-X925",
    (0x41, 0xD87): "Cortex-A725",
    (0x41, 0xD8A): "C1-Nano",
    (0x41, 0xD8B): "C1-Pro",
    (0x41, 0xD8C): "C1-Ultra",
    (0x41, 0xD8E): "Neoverse-N3",
    (0xC0, 0xAC3): "AmpereOne",
    (0xC0, 0xAC4): "AmpereOne",
}
_MACHINES = {
    "Cortex-X3": "pixel8-x3",
    "Cortex-A715": "pixel8-a715",
    "Cortex-A510": "pixel8-a510",
    "Cortex-X4": "pixel9-x4",
    "Cortex-A720": "pixel9-a720",
    "Cortex-A520": "pixel9-a520",
    "AmpereOne": "ampereone",
}


def kind(midr: int) -> tuple[int, int]:
    """The implementer and the part, without the revision."""
    return midr >> 24 & 0xFF, midr >> 4 & 0xFFF


def name(midr: int) -> str:
    implementer, part = kind(midr)
    return _NAMES.get((implementer, part), f"core {implementer:02x}-{part:03x}")


def machine(midr: int) -> str:
    """Our machine with this core, or else a label made from the core's name."""
    return _MACHINES.get(name(midr), name(midr).lower().replace(" ", "-"))
