#!/usr/bin/env python3
"""Run the formatters' checks, the linters and the type checker. scripts/test sets them up."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "site_scons")]

import extension_build
import guest_build
import quick_build
import units

from mtesim.setup import gem5_install, kernel_modules
from mtesim.spec import kernels, workloads
from mtesim.util.errors import UsageError

HOST = ["-std=c++17", "-I.", "-Wall"]
GUEST = ["--target=aarch64-linux-gnu", "-march=armv8.5-a+memtag", "-Iworkloads", "-Wall"]


def files(pattern: str, *folders: str) -> list[str]:
    return sorted(str(path) for folder in folders for path in Path(folder).rglob(pattern))


def tidy_together(sources: list[str], flags: list[str], scratch: Path) -> list[str]:
    unit = scratch / sources[0].replace("/", "-")
    unit.write_text(units.text(map(Path, sources)))
    return ["clang-tidy", "--quiet", "--config-file=.clang-tidy", str(unit), "--", *flags]


def commands(scratch: Path) -> Iterator[list[str]]:
    try:
        flags = ["-Igem5-ext", *HOST, *extension_build.compiler_flags(gem5_install.find())]
    except UsageError:
        print("lint: skipping clang-tidy on the files that include gem5's headers")
    else:
        parts = extension_build.parts()
        for paths in (parts["se"], parts["isa"] + parts["fs"], parts["cpu"] + parts["mem"]):
            yield tidy_together(list(map(str, paths)), flags, scratch)
        yield ["clang-tidy", "--quiet", str(extension_build.MODULE), "--", *flags]
    quick = [*HOST, *quick_build.compiler_flags()]
    calls = files("*.cc", "quicksim/frontend/user/linux")
    yield tidy_together(calls, quick, scratch)
    common = sorted(map(str, Path("quicksim/frontend").glob("*.cc")))
    yield tidy_together([*common, *files("*.cc", "quicksim/frontend/system")], quick, scratch)
    for folder in ("frontend/user", "frontend/decode", "timing", "sampling", "replay", "lender"):
        sources = [path for path in files("*.cc", f"quicksim/{folder}") if path not in calls]
        yield tidy_together(sources, quick, scratch)
    yield tidy_together(files("*.cc", "tests/quicksim"), quick, scratch)
    yield tidy_together(files("*.cc", "tests/model"), HOST, scratch)
    # The rest may define the same private names, so cannot be read as one file.
    apart = files("*.cc", "model", "examples", "tests/plugins")
    for folder in ("arch", "checks", "linux", "system", "util"):
        sources = files("*.cc", f"model/{folder}")
        apart = [path for path in apart if path not in sources]
        yield tidy_together(sources, HOST, scratch)
    yield ["clang-tidy", "--quiet", *apart, "--", *HOST]
    modules = files("*.c", "workloads/modules")
    in_kernel = [GUEST[0], *kernel_modules.compiler_flags(kernels.DEFAULT, "module")]
    yield ["clang-tidy", "--quiet", *modules, "--", *in_kernel]
    guests = [
        path for path in files("*.c", "workloads", "tests", "quicksim") if path not in modules
    ]
    flags = [*GUEST, *guest_build.wasm_flags()]
    for workload in map(workloads.load, workloads.names()):
        if (includes := guest_build.library_flags(workload)) is None:
            guests.remove(str(workload.source.relative_to(ROOT)))
        flags += includes or []
    yield ["clang-tidy", "--quiet", *guests, "--", *flags]

    c_family = [
        f
        for p in ("*.[ch]", "*.cc", "*.hh")
        for f in files(p, "model", "gem5-ext", "quicksim", "workloads", "tests", "examples")
    ]
    yield ["clang-format", "--dry-run", "--Werror", *c_family]
    yield ["ruff", "check", "--quiet"]
    yield ["ruff", "format", "--check", "--quiet"]
    yield ["mypy"]
    yield ["lint-imports", "--no-cache"]


def passes(command: list[str]) -> bool:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(f"lint: {command[0]} failed\n{done.stdout}", flush=True)
    return done.returncode == 0


def main() -> int:
    os.chdir(ROOT)
    os.environ["PATH"] = f"{ROOT / '.venv/bin'}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(passes, commands(Path(scratch))))
    print(f"lint: {sum(outcomes)} of {len(outcomes)} checks passed")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
