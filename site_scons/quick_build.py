"""Compiling quicksim/ into plugins for QEMU, which need LLVM's MC layer and no part of QEMU."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import guest_build
import model_build
import units

from mtesim.setup import quick_install
from mtesim.util.errors import UsageError

_LLVM_PARTS = ("aarch64disassembler", "aarch64desc", "aarch64info")
_SOURCES = Path("quicksim")
# Each folder is one translation unit, without its subfolders. The first five need no emulator.
SELF_CONTAINED = ("timing", "timing/core", "timing/mem", "frontend/decode", "sampling")
REPLAY = "replay"
LENDER = "lender"
STEPPER = _SOURCES / LENDER / "stepper.c"
FRONT_END = "frontend"
SYSTEM = ("frontend/system", "frontend/system/qemu")
USER_MODE = ("frontend/user", "frontend/user/linux", "frontend/user/qemu")


def _ask_llvm(*arguments: str) -> list[str]:
    program = shutil.which(quick_install.LLVM_CONFIG)
    if not program:
        raise UsageError(
            f"the quick engine needs {quick_install.LLVM_CONFIG} (Debian: llvm-19-dev)"
        )
    return subprocess.check_output([program, *arguments], text=True).split()


def compiler_flags() -> list[str]:
    return [f"-isystem{_ask_llvm('--includedir')[0]}"]


def build(host: Any) -> tuple[Any, Any]:
    """The plugin, the program that times recordings and gem5's lender; and their unit tests."""
    env = host.Clone()
    # Optimising across files, the model's too, matters in the inner loops.
    speed = [
        "-O3",
        "-fno-tree-vectorize",
        "-flto",
        "-fvisibility=hidden",
        "-fno-plt",
        "-fno-stack-protector",
    ]
    if "clang" not in subprocess.check_output([env["CXX"], "--version"], text=True):
        speed += ["-flto-partition=one", "--param=inline-unit-growth=300", "-finline-limit=600"]
    env.Append(
        CXXFLAGS=compiler_flags(),
        CCFLAGS=speed,
        LINKFLAGS=[*speed, "-pthread", "-Wl,--gc-sections", "-Wl,--exclude-libs,ALL"],
        LIBPATH=_ask_llvm("--libdir"),
        LIBS=[name[2:] for name in _ask_llvm("--link-static", "--libs", *_LLVM_PARTS)],
    )

    def objects(*folders: str) -> list[Any]:
        return [env.SharedObject(units.of_folder(env, _SOURCES / name)) for name in folders]

    shared = model_build.objects(env, "build/quick")
    shared += objects(*SELF_CONTAINED)
    front_end = objects(FRONT_END)
    plugin, system_plugin = (
        env.SharedLibrary(str(path), [*shared, *front_end, *objects(*folders)], SHLIBPREFIX="")
        for path, folders in (
            (quick_install.PLUGIN, USER_MODE),
            (quick_install.SYSTEM_PLUGIN, SYSTEM),
        )
    )
    env.Alias("system", system_plugin)

    replay = env.Program(str(quick_install.REPLAY), [*shared, *objects(REPLAY)])

    guest = guest_build.for_guest(host)
    lender = [
        env.SharedLibrary(str(quick_install.LENDER), [*shared, *objects(LENDER)], SHLIBPREFIX=""),
        guest.Program(str(quick_install.STEPPER), guest_build.compiled(guest, STEPPER, "-O1")),
    ]
    env.Alias("lender", lender)
    cases = env.Object(units.of_folder(env, Path("tests/quicksim")), CCFLAGS=["-O0", "-Wall"])
    libraries = [*env["LIBS"], "gtest", "gtest_main"]
    return [plugin, replay, lender], env.Program(
        "build/tests/quicksim_tests", [*cases, *shared], LIBS=libraries
    )
