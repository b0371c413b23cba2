"""The compilers of guest programs."""

import os
import subprocess
from pathlib import Path

from mtesim.setup.conda import Tool
from mtesim.spec import libc

GCC = "aarch64-linux-gnu-gcc"
CLANG = os.environ.get("CLANG") or "clang-19"
# wasm2c is pinned, because its generated code and its runtime both vary with the version.
WASM2C = Tool("wasm2c", "wabt", "1.0.40", "wasm2c", "60 MB")


def gcc_version() -> str:
    return subprocess.check_output([GCC, "-dumpfullversion"], text=True).strip()


def clang_version() -> str:
    return subprocess.check_output([CLANG, "-dumpversion"], text=True).strip()


def libc_tags_heap() -> bool:
    """Whether the C library with which static programs are linked can tag its heap."""
    archive = subprocess.check_output([GCC, "-print-file-name=libc.a"], text=True).strip()
    return libc.file_tags_heap(Path(archive))
