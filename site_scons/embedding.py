"""Workloads that run others: each choice of their `kernel` is compiled again, under new names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from SCons.Action import Action

from mtesim.spec import workloads
from mtesim.spec.workloads import Workload

_MODULE_SYMBOLS = (
    "wasm2c_{}_instantiate",
    "wasm2c_{}_free",
    "wasm2c_{}_get_func_type",
    "w2c_{}_memory",
    "w2c_{}_row",
)
# The kernels do not recurse, so the depth of calls need not be counted.
_BOUNDS_CHECKS = (
    "-DWASM_RT_MEMCHECK_BOUNDS_CHECK=1",
    "-DWASM_RT_NONCONFORMING_UNCHECKED_STACK_EXHAUSTION=1",
)
_PRETENDING = ("-Dmalloc=pretending_malloc", "-Dfree=pretending_free")
_ACCESS = re.compile(r"\s*(?:ld|st)(?:u?r(?:s?[bhw])?|n?p|psw|[1-4]r?)\s[^\[]*\[(\w+)(.*?)\]")


def objects(
    env: Any, host: Workload, wasm: Mapping[str, Any], wasm_flags: Sequence[str]
) -> Iterator[Any]:
    """`wasm` has the C that wasm2c has made of each numeric kernel."""
    if host.name not in ("colorguard", "analogs"):
        return
    for kernel in map(workloads.load, host.choices("kernel")):
        name = kernel.name.replace("-", "_")
        stem = f"{env['OBJECTS']}/{host.name}/{name}"
        if host.name == "analogs":
            yield from _with_stand_ins(env, kernel, name, stem)
            continue
        own = [f"-Dkernel_row={name}_row", "-Drun_kernel=run_in_sandboxes"]
        yield env.Object(f"{stem}.o", str(kernel.source), CFLAGS=[*_flags(kernel, name), *own])
        for suffix, checks in (("", ()), ("_checked", _BOUNDS_CHECKS)):
            renamed = [f"-D{s.format('kernel')}={s.format(name + suffix)}" for s in _MODULE_SYMBOLS]
            flags = [f"-O{kernel.optimisation}", "-w", "-ffunction-sections", *checks, *renamed]
            yield env.Object(
                f"{stem}{suffix}_wasm.o", wasm[kernel.name], CFLAGS=[*flags, *wasm_flags]
            )


def _flags(kernel: Workload, name: str) -> list[str]:
    return [f"-O{kernel.optimisation}", *kernel.flags, "-DEMBEDDED", f"-Drun_workload={name}_run"]


def _with_stand_ins(env: Any, kernel: Workload, name: str, stem: str) -> Iterator[Any]:
    def compiled(target: str, variant: str, *flags: str) -> Any:
        return env.Object(
            target, str(kernel.source), CFLAGS=[*_flags(kernel, name + variant), *flags]
        )

    def rewrite(target: Sequence[Any], source: Sequence[Any], env: Any) -> None:
        Path(str(target[0])).write_text(with_dummy_loads(Path(str(source[0])).read_text()))

    yield compiled(f"{stem}.o", "")
    yield compiled(f"{stem}_hakc.o", "_hakc", *_PRETENDING)
    assembly = compiled(f"{stem}_sfitag.in.s", "_sfitag", *_PRETENDING, "-S")
    rewritten = env.Command(f"{stem}_sfitag.s", assembly, Action(rewrite, "rewrite $TARGET"))
    assemble = "$CC $CCFLAGS -w -c -o $TARGET $SOURCE"
    yield env.Command(f"{stem}_sfitag.o", rewritten, assemble)


def with_dummy_loads(assembly: str) -> str:
    """Before each access, since it may overwrite its base: a load of the same address.

    Where no plain load can spell that address, it is of the stack's top instead.
    """
    lines = []
    for line in assembly.splitlines():
        if access := _ACCESS.match(line):
            lines.append(f"\t{_load_of(access[1], access[2])}")
        lines.append(line)
    return "\n".join(lines) + "\n"


def _load_of(base: str, rest: str) -> str:
    if offset := re.fullmatch(r"(?:, *#?(-?\d+))?", rest):
        number = int(offset[1] or 0)
        if -256 <= number < 4096:
            return f"{'ldurb' if number < 0 else 'ldrb'} wzr, [{base}, #{number}]"
    elif index := re.fullmatch(r", *[xw]\d+(?:, *[a-z]+(?: +#?([0-3]))?)?", rest):
        load = ("ldrb wzr", "ldrh wzr", "ldr wzr", "ldr xzr")[int(index[1] or 0)]
        return f"{load}, [{base}{rest}]"
    return "ldrb wzr, [sp]"
