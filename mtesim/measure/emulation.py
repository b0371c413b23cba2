"""Signs that a device is not silicon. An emulator can hide some, so one sign is enough."""

from collections.abc import Iterator

from mtesim.measure import cores
from mtesim.measure.survey import AARCH32_SHELL, ARM_SHELLS, MIDR_FILE, Survey

_VIRTUAL_BOARDS = ("dummy-virt", "qemu", "sbsa-ref", "arm,fvp", "arm,foundation", "arm,vexpress")
_VIRTUAL_ANDROIDS = ("goldfish", "ranchu", "cutf_cvm")


def signs(survey: Survey) -> list[str]:
    return [*_emulated_program(survey), *_emulated_system(survey)]


def _emulated_program(survey: Survey) -> Iterator[str]:
    """Signs of user-mode emulation: our programs and the kernel describe different machines."""
    shell = survey.shell
    if (architecture := shell.get("architecture")) not in ARM_SHELLS:
        yield f"its shell runs on {architecture}"
    for cpu, midr in survey.midrs.items():
        kernels = survey.cpu_file(cpu, MIDR_FILE)
        if kernels and int(kernels, 16) != midr:
            yield "a program reads another MIDR than sysfs gives"
            break
    # Linux shows a 32-bit process only AArch32's features, which include Thumb and never MTE.
    features = shell.get("features", "").split()
    is_aarch32 = architecture == AARCH32_SHELL or "thumb" in features
    if features and not is_aarch32 and "mte" not in features:
        yield "a program has MTE but /proc/cpuinfo does not"
    # qemu-user refuses this call whichever CPU it imitates, even where the shell is emulated too.
    if "seccomp" in shell and survey.probe.get("seccomp") == "0":
        yield "its kernel has seccomp but a program is told otherwise"


def _emulated_system(survey: Survey) -> Iterator[str]:
    shell = survey.shell
    if cores.QEMU in map(cores.kind, survey.midrs.values()):
        yield "its MIDR is QEMU's"
    for name in ("ro.kernel.qemu", "ro.boot.qemu"):
        if shell.get(name, "0") != "0":
            yield f"{name} is set"
    if shell.get("ro.hardware") in _VIRTUAL_ANDROIDS:
        yield f"ro.hardware is {shell['ro.hardware']}"
    if any(board in shell.get("board", "") for board in _VIRTUAL_BOARDS):
        yield "its device tree is a virtual board's"
    if "qemu" in f"{shell.get('vendor', '')} {shell.get('product', '')}".lower():
        yield "its DMI tables are QEMU's"
