"""Compiling quicksim/ into a plugin for QEMU, which needs LLVM's MC layer and no part of QEMU."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import units

from mtesim.errors import UsageError
from mtesim.quick import install

_LLVM_PARTS = ("aarch64disassembler", "aarch64desc", "aarch64info")
_SOURCES = Path("quicksim")
# What can be tested without an emulator.
_SELF_CONTAINED = ("base", "core", "isa", "mem")


def _ask_llvm(*arguments: str) -> list[str]:
    program = shutil.which(install.LLVM_CONFIG)
    if not program:
        raise UsageError(f"the quick engine needs {install.LLVM_CONFIG} (Debian: llvm-19-dev)")
    return subprocess.check_output([program, *arguments], text=True).split()


def compiler_flags() -> list[str]:
    return [f"-isystem{_ask_llvm('--includedir')[0]}"]


def build(env: Any) -> tuple[Any, Any]:
    """The plugin, and the program of its unit tests."""
    env = env.Clone()
    # Optimising across files, the model's too, matters in the inner loops.
    speed = [
        "-O3",
        "-fno-tree-vectorize",
        "-flto",
        "-flto-partition=one",
        "-fvisibility=hidden",
        "-fno-plt",
        "-fno-stack-protector",
        "--param=inline-unit-growth=300",
        "-finline-limit=600",
    ]
    env.Append(
        CXXFLAGS=compiler_flags(),
        CPPPATH=["#"],
        CCFLAGS=speed,
        LINKFLAGS=[*speed, "-pthread", "-Wl,--gc-sections", "-Wl,--exclude-libs,ALL"],
        LIBPATH=_ask_llvm("--libdir"),
        LIBS=[name[2:] for name in _ask_llvm("--link-static", "--libs", *_LLVM_PARTS)],
    )

    def objects(*folders: Path) -> list[Any]:
        return [env.SharedObject(units.of_folder(env, folder)) for folder in folders]

    model = sorted(Path("gem5-ext/model").rglob("*.cc"))
    tested = [_SOURCES / name for name in _SELF_CONTAINED]
    rest = [path for path in sorted(_SOURCES.glob("*")) if path.is_dir() and path not in tested]
    shared = [env.SharedObject(f"build/quick/{path}.os", str(path)) for path in model]
    shared += objects(*tested)
    plugin = env.SharedLibrary(str(install.PLUGIN), [*shared, *objects(*rest)], SHLIBPREFIX="")

    cases = env.Object(units.of_folder(env, Path("tests/quicksim")), CCFLAGS=["-O0", "-Wall"])
    libraries = [*env["LIBS"], "gtest", "gtest_main"]
    return plugin, env.Program("build/tests/quicksim_tests", [*cases, *shared], LIBS=libraries)
