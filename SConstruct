"""Builds mtesim's own code. gem5 is a prerequisite, which this neither builds nor changes.

scons            the workloads, and each engine whose prerequisite is there
scons extension  the gem5 extension, which needs a built gem5
scons quick      the quick engine's plugin, which needs LLVM
scons workloads  needs only a cross compiler
scons tests      the unit tests, and the guest programs that the tests run
"""

import os
import sys
from pathlib import Path

from SCons.Script import (
    COMMAND_LINE_TARGETS,
    Alias,
    Default,
    Dir,
    Environment,
    SetOption,
)

sys.path.insert(0, Dir("#").abspath)

import extension_build
import quick_build

from mtesim import workloads
from mtesim.errors import UsageError
from mtesim.gem5 import install

SetOption("num_jobs", len(os.sched_getaffinity(0)))
WARNINGS = ["-Wall"]
MESSAGES = {
    **dict.fromkeys(["CCCOMSTR", "CXXCOMSTR", "SHCXXCOMSTR"], "compile $SOURCE"),
    **dict.fromkeys(["LINKCOMSTR", "SHLINKCOMSTR"], "link $TARGET"),
}

host = Environment(
    ENV=os.environ,
    CXX=os.environ.get("CXX", "g++"),
    CCFLAGS=["-O2", *WARNINGS],
    CXXFLAGS=["-std=c++17"],
    CPPPATH=["#gem5-ext"],
    **MESSAGES,
)
guest = Environment(
    ENV=os.environ,
    CC="aarch64-linux-gnu-gcc",
    CCFLAGS=["-march=armv8.5-a+memtag", *WARNINGS],
    LINKFLAGS=["-static"],
    **MESSAGES,
)
Path("build").mkdir(exist_ok=True)
host.SConsignFile("build/sconsign")


def unavailable(name, why):
    """A target that fails with one line, so that the others can still be built."""

    def refuse(target, source, env):
        print(f"mtesim: {why}", file=sys.stderr, flush=True)
        os._exit(2)

    return host.AlwaysBuild(Alias(name, [], host.Action(refuse, None)))


def guest_object(source, *flags):
    return guest.Object(f"build/objects/{source}.o", str(source), CFLAGS=list(flags))


def guest_programs():
    runtime = [guest_object(path, "-O2") for path in sorted(Path("workloads/runtime").glob("*.c"))]
    for workload in map(workloads.load, workloads.names()):
        kernel = guest_object(f"workloads/{workload.name}.c", f"-O{workload.optimisation}")
        Alias("workloads", guest.Program(str(workload.binary), [kernel, *runtime]))

    harness = Path("tests/conformance/harness.c")
    shared = guest_object(harness, "-O1")
    for source in sorted(set(harness.parent.glob("*.c")) - {harness}):
        objects = [guest_object(source, "-O1"), shared]
        Alias("tests", guest.Program(f"build/{source.with_suffix('')}", objects, LIBS=["pthread"]))
    for source in sorted(Path("tests/guests").glob("*.c")):
        libc_free = source.stem.startswith("bare_")
        flags = ["-static", "-nostdlib"] if libc_free else ["-static", "-pthread"]
        objects = guest_object(source, "-O1", *(["-ffreestanding"] if libc_free else []))
        Alias("tests", guest.Program(f"build/{source.with_suffix('')}", objects, LINKFLAGS=flags))


def host_objects(folder):
    sources = sorted(Path(folder).rglob("*.cc"))
    return [host.SharedObject(f"build/objects/{path}.os", str(path)) for path in sources]


guest.Append(CPPPATH=["#workloads"])
if guest.Detect(guest["CC"]):
    guest_programs()
else:
    unavailable("workloads", "install aarch64-linux-gnu-gcc (Debian: gcc-aarch64-linux-gnu)")

model = host_objects("gem5-ext/model")
unit_tests = [*host_objects("tests/model"), *model]
Alias("tests", host.Program("build/tests/model_tests", unit_tests, LIBS=["gtest", "gtest_main"]))


def engine(name, make, asked_for=False):
    """Declare an engine's target. It is a default one if it can be built, or was asked for."""
    try:
        Default(Alias(name, make()))
    except UsageError as error:
        if name in COMMAND_LINE_TARGETS or (asked_for and not COMMAND_LINE_TARGETS):
            Default(host.Depends(unavailable(name, error), Alias("workloads")))
        elif not COMMAND_LINE_TARGETS:
            print(f"mtesim: leaving out the target {name}: {error}")


def quick_plugin():
    plugin, tests = quick_build.build(host)
    Alias("tests", tests)
    return plugin


Default("workloads")
engine(
    "extension", lambda: extension_build.build(host, install.find(), model), "GEM5" in os.environ
)
engine("quick", quick_plugin)
