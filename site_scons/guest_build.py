"""Compiling AArch64 programs: the workloads, by each compiler, and the tests' guests."""

import shutil
from pathlib import Path
from typing import Any

from SCons.Action import Action

from mtesim import toolchain, workloads
from mtesim.errors import UsageError

_MARCH = "-march=armv8.5-a+memtag"
_COMMANDS = {"gcc": toolchain.GCC, "clang": f"{toolchain.CLANG} --target=aarch64-linux-gnu"}
_WASM_FLAGS = "--target=wasm32 -nostdlib -Wall -Iworkloads -Wl,--no-entry"


def _for_guest(host: Any, compiler: str = "gcc") -> Any:
    if not shutil.which(toolchain.GCC):
        raise UsageError(f"install {toolchain.GCC} (Debian: gcc-aarch64-linux-gnu)")
    env = host.Clone(
        CC=_COMMANDS[compiler],
        LINK=toolchain.GCC,
        AR="aarch64-linux-gnu-ar",
        RANLIB="aarch64-linux-gnu-ranlib",
        CCFLAGS=[_MARCH, "-Wall"],
        CPPPATH=["#workloads"],
        LINKFLAGS=["-static"],
    )
    env["OBJECTS"] = f"build/objects/{compiler}"
    return env


def _object(env: Any, source: Path, *flags: str) -> Any:
    return env.Object(f"{env['OBJECTS']}/{source}.o", str(source), CFLAGS=list(flags))


def _wasm2c() -> Path:
    if not shutil.which(toolchain.CLANG):
        raise UsageError(f"the workloads need {toolchain.CLANG} (Debian: clang-19 and lld-19)")
    return toolchain.WASM2C.ensure()


def wasm_flags() -> list[str]:
    """For C that wasm2c makes, or that is linked with it."""
    return [f"-isystem{_wasm2c().parent.parent / 'include'}"]


def _through_wasm(env: Any, workload: workloads.Workload) -> Any:
    """The workload's source after a trip to WebAssembly and back."""
    stem = f"build/objects/wasm/{workload.name}/kernel"
    module = env.Command(
        f"{stem}.wasm",
        str(workload.source),
        Action(
            f"{toolchain.CLANG} {_WASM_FLAGS} -O{workload.optimisation} -o $TARGET $SOURCE",
            "compile $TARGET",
        ),
    )
    env.Depends(module, "workloads/runtime/numeric.h")
    return env.Command(
        [f"{stem}.c", f"{stem}.h"],
        module,
        Action([[str(_wasm2c()), "-n", "kernel", "-o", "$TARGET", "$SOURCE"]], None),
    )[0]


def workload_programs(host: Any) -> list[Any]:
    """Every workload from both compilers, and the probes that `mtesim measure` uses."""
    every = [workloads.load(name) for name in workloads.names()]
    wasm = {w.name: _through_wasm(host, w) for w in every if w.is_numeric}
    programs = []
    for compiler in workloads.COMPILERS:
        env = _for_guest(host, compiler)
        sources = sorted(Path("workloads/runtime").glob("*.c"))
        runtime = env.Library(
            f"{env['OBJECTS']}/runtime", [_object(env, s, "-O2", *wasm_flags()) for s in sources]
        )
        # Dropping what wasm2c's code never calls spares us that part of its runtime.
        link = ["-Wl,--entry=workload_start", "-Wl,--gc-sections"]
        env.Append(LIBS=[runtime, "pthread", "m"], LINKFLAGS=link)
        for workload in every:
            level = f"-O{workload.optimisation}"
            objects = _object(env, workload.source, level)
            if workload.is_numeric:
                objects += env.Object(
                    f"{env['OBJECTS']}/wasm/{workload.name}.o",
                    wasm[workload.name],
                    CFLAGS=[level, "-w", "-ffunction-sections", *wasm_flags()],
                )
            programs += env.Program(str(workload.binary_by(compiler)), objects)

    env = _for_guest(host)
    for source in sorted(Path("workloads/probe").glob("*.c")):
        programs += env.Program(f"build/{source.with_suffix('')}", _object(env, source, "-O2"))
    return programs


def test_programs(host: Any) -> list[Any]:
    env = _for_guest(host)
    programs = []
    harness = Path("tests/conformance/harness.c")
    shared = _object(env, harness, "-O1")
    for source in sorted(set(harness.parent.glob("*.c")) - {harness}):
        objects = [_object(env, source, "-O1"), shared]
        programs += env.Program(f"build/{source.with_suffix('')}", objects, LIBS=["pthread"])
    for source in sorted(Path("tests/guests").glob("*.c")):
        libc_free = source.stem.startswith("bare_")
        flags = ["-static", "-nostdlib"] if libc_free else ["-static", "-pthread"]
        objects = _object(env, source, "-O1", *(["-ffreestanding"] if libc_free else []))
        programs += env.Program(f"build/{source.with_suffix('')}", objects, LINKFLAGS=flags)
    return programs
