"""The least hardware on which Linux boots, and the device tree that describes it.

RAM starts at address 0, as in syscall emulation. The devices lie far above it, on a bus that only
the workload reaches: see gem5-ext/fs/booted_linux.hh.
"""

import os
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from m5 import objects
from m5.util import fdthelper

from mte_parts import system as systems
from mtesim.engines.gem5.booted_job import BootedJob
from mtesim.setup import extension
from mtesim.spec.runs import Run
from mtesim.util.errors import UsageError

_DEVICES = 1 << 44
_UART, _DISTRIBUTOR, _REDISTRIBUTORS = _DEVICES, _DEVICES + (1 << 20), _DEVICES + (2 << 20)
_DISK, _PAGE_BYTES, _REDISTRIBUTOR_BYTES = _DEVICES + 0x1000, 0x1000, 0x20000
_FIRST_PPI, _FIRST_SPI, _UART_SPI, _DISK_SPI, _MAINTENANCE_PPI = 16, 32, 33, 34, 25
# The first four are in the order of the device tree's binding.
_TIMER_PPIS = {
    "el3_phys": 29,
    "el1_phys": 30,
    "el1_virt": 27,
    "el2_ns_phys": 26,
    "el2_ns_virt": 28,
    "el2_s_phys": 20,
    "el2_s_virt": 19,
}
_TIMER_HZ, _UART_HZ = 10**9, 24 * 10**6
_GIC_HANDLE, _CLOCK_HANDLE = 1, 2
_DEVICE_TREE, _KERNEL_ALIGNMENT = 1 << 20, 2 << 20

_Properties = Mapping[str, str | bytes | Sequence[int]]


def make(period: int, disk: str | None, **workload: Any) -> Any:
    """A system with the devices, and as yet no cores or memory."""
    system = systems.clocked(objects.ArmSystem, period)
    system.release = extension.release("PAN", "TLBIRANGE")
    system.phys_addr_range_64, system.have_large_asid_64 = 48, True
    bus = system.device_bus = objects.IOXBar()
    system.workload = extension.load().MteBootedLinux(
        devices=bus.cpu_side_ports, remote_gdb_port=0, **workload
    )
    system.platform = objects.RealView()
    system.gic = objects.Gicv3(
        dist_addr=_DISTRIBUTOR,
        redist_addr=_REDISTRIBUTORS,
        it_lines=2 * _FIRST_SPI,
        maint_int=objects.ArmPPI(num=_MAINTENANCE_PPI),
        pio=bus.mem_side_ports,
    )
    system.counter = objects.SystemCounter(freqs=[_TIMER_HZ])
    system.timer = objects.GenericTimer(
        cntfrq=_TIMER_HZ, **{f"int_{n}": objects.ArmPPI(num=i) for n, i in _TIMER_PPIS.items()}
    )
    system.terminal = objects.Terminal()
    system.uart = objects.Pl011(
        pio_addr=_UART, interrupt=objects.ArmSPI(num=_UART_SPI), pio=bus.mem_side_ports
    )
    if disk:
        # Writes stay in memory, and the image is only read.
        image = objects.CowDiskImage(child=objects.RawDiskImage(image_file=disk, read_only=True))
        system.disk = objects.MmioVirtIO(
            pio_addr=_DISK,
            interrupt=objects.ArmSPI(num=_DISK_SPI),
            vio=objects.VirtIOBlock(image=image),
            pio=bus.mem_side_ports,
        )
    return system


def devices_with_state(system: Any) -> list[Any]:
    """Not the disk, which the guest resets in each run."""
    return [system.gic, system.counter, system.timer, system.uart]


def loading(job: BootedJob, run: Run, folder: Path) -> dict[str, Any]:
    """The workload's parameters for a boot, by Linux's Documentation/arch/arm64/booting.rst."""
    with Path(job.image).open("rb") as image:
        offset, size = struct.unpack("<8xQQ", image.read(24))
    kernel = _KERNEL_ALIGNMENT + offset
    start = (kernel + size) // _KERNEL_ALIGNMENT * _KERNEL_ALIGNMENT + _KERNEL_ALIGNMENT
    initramfs = range(start, start + Path(job.initramfs).stat().st_size)
    if initramfs.stop >= job.memory_mib << 20:
        raise UsageError("the kernel does not fit the guest's memory: --set a larger dram.size_mib")
    tree = fdthelper.Fdt()
    tree.add_rootnode(_device_tree(job, run, initramfs))
    (folder / "dtb").write_bytes(tree.to_dtb())
    return {
        "files": [str(folder / "dtb"), job.image, job.initramfs],
        "addresses": [_DEVICE_TREE, kernel, initramfs.start],
        "entry": kernel,
        "device_tree": _DEVICE_TREE,
    }


def _device_tree(job: BootedJob, run: Run, initramfs: range) -> Any:
    chosen: _Properties = {
        "bootargs": job.arguments,
        "linux,initrd-start": _wide(initramfs.start),
        "linux,initrd-end": _wide(initramfs.stop),
        "rng-seed": bytes(range(64)),  # With none, getrandom would wait for entropy.
    }
    cores = [
        _node(f"cpu@{n:x}", {"device_type": "cpu", "reg": [n], "enable-method": "psci"})
        for n in range(run.cpus)
    ]
    gic: _Properties = {
        "compatible": "arm,gic-v3",
        "interrupt-controller": b"",
        "#interrupt-cells": [3],
        "reg": _wide(_DISTRIBUTOR, 0x10000, _REDISTRIBUTORS, run.cpus * _REDISTRIBUTOR_BYTES),
        "phandle": [_GIC_HANDLE],
    }
    clock: _Properties = {
        "compatible": "fixed-clock",
        "#clock-cells": [0],
        "clock-frequency": [_UART_HZ],
        "phandle": [_CLOCK_HANDLE],
    }
    uart: _Properties = {
        "compatible": "arm,pl011\0arm,primecell",
        "reg": _wide(_UART, _PAGE_BYTES),
        "interrupts": _interrupts(_UART_SPI),
        "clocks": [_CLOCK_HANDLE, _CLOCK_HANDLE],
        "clock-names": "uartclk\0apb_pclk",
    }
    disk: _Properties = {
        "compatible": "virtio,mmio",
        "reg": _wide(_DISK, _PAGE_BYTES),
        "interrupts": _interrupts(_DISK_SPI),
        "dma-coherent": b"",
    }
    timers = _interrupts(*list(_TIMER_PPIS.values())[:4])
    return _node(
        "/",
        {"#address-cells": [2], "#size-cells": [2], "interrupt-parent": [_GIC_HANDLE]},
        _node("chosen", chosen),
        _node("memory@0", {"device_type": "memory", "reg": _wide(0, job.memory_mib << 20)}),
        _node("cpus", {"#address-cells": [1], "#size-cells": [0]}, *cores),
        _node("psci", {"compatible": "arm,psci-0.2", "method": "hvc"}),
        _node("timer", {"compatible": "arm,armv8-timer", "interrupts": timers}),
        _node(f"interrupt-controller@{_DISTRIBUTOR:x}", gic),
        _node("clock", clock),
        _node(f"serial@{_UART:x}", uart),
        *([_node(f"virtio@{_DISK:x}", disk)] if run.disk else []),
    )


def _node(name: str, properties: _Properties, *children: Any) -> Any:
    node = fdthelper.FdtNode(name)
    for key, value in properties.items():
        if isinstance(value, str):
            data = os.fsencode(value) + b"\0"
        else:
            data = value if isinstance(value, bytes) else struct.pack(f">{len(value)}I", *value)
        signed = list(memoryview(data).cast("b"))
        node.append(fdthelper.FdtPropertyBytes(key, signed) if data else fdthelper.FdtProperty(key))
    node.appendList(children)
    return node


def _wide(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}Q", *numbers)


def _interrupts(*numbers: int) -> list[int]:
    """Each is its kind, its number within that kind, and "level-sensitive"."""
    return [
        cell
        for n in numbers
        for cell in ((0, n - _FIRST_SPI, 4) if n >= _FIRST_SPI else (1, n - _FIRST_PPI, 4))
    ]
