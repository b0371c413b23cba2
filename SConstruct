"""Builds mtesim's own code. gem5 is a prerequisite, which this neither builds nor changes.

scons            the workloads, and each engine whose prerequisite is there
scons extension  the gem5 extension, which needs a built gem5
scons quick      the quick engine's plugin, which needs LLVM
scons system     what --kernel needs: the quick engine's other plugin, and the guest's programs
scons workloads  needs only a cross compiler
scons tests      the unit tests, and the guest programs that the tests run
scons plugin-tools  what a plug-in is compiled against, and the program that reads its keys

VERBOSE=1 prints each command in place of one line of progress.
"""

import os
import sys
from pathlib import Path

from SCons.Script import (
    ARGUMENTS,
    COMMAND_LINE_TARGETS,
    Alias,
    Default,
    Dir,
    Environment,
    SetOption,
)

sys.path.insert(0, Dir("#").abspath)

import extension_build
import guest_build
import model_build
import progress
import quick_build
import system_build
import units

from mtesim.setup import gem5_install
from mtesim.util.errors import UsageError

SetOption("num_jobs", len(os.sched_getaffinity(0)))
WARNINGS = ["-Wall"]

host = Environment(
    ENV=os.environ,
    CXX=os.environ.get("CXX", "g++"),
    CCFLAGS=["-O2", *WARNINGS],
    CXXFLAGS=["-std=c++17"],
    CPPPATH=["#", f"#{model_build.INCLUDE}"],
)
if not ARGUMENTS.get("VERBOSE"):
    progress.show(host)
Path("build").mkdir(exist_ok=True)
host.SConsignFile("build/sconsign")


def unavailable(name, why):
    """A target that fails with one line, so that the others can still be built."""

    def refuse(target, source, env):
        print(f"mtesim: {why}", file=sys.stderr, flush=True)
        os._exit(2)

    return host.AlwaysBuild(Alias(name, [], host.Action(refuse, None)))


for target, programs in (
    ("workloads", guest_build.workload_programs),
    ("tests", guest_build.test_programs),
    ("system", system_build.programs),
):
    try:
        Alias(target, programs(host))
    except UsageError as error:
        unavailable(target, error)

model_build.flat_headers(host)
model = model_build.objects(host, "build/objects")
plugin_tools = Alias("plugin-tools", model_build.plugin_tools(host, model))
Alias("tests", plugin_tools)
cases = host.Object(units.of_folder(host, Path("tests/model")), CCFLAGS=["-O0", *WARNINGS])
unit_tests = [cases, *model]
Alias(
    "tests", host.Program("build/tests/model_tests", unit_tests, LIBS=["gtest", "gtest_main", "dl"])
)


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
    return [plugin, plugin_tools]


Default("workloads")
engine(
    "extension",
    lambda: [extension_build.build(host, gem5_install.find(), model), plugin_tools],
    "GEM5" in os.environ,
)
engine("quick", quick_plugin)
