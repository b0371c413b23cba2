"""Linux's own MTE selftests, built from Debian's source package and run in a booted guest."""

import subprocess

import pytest
from tiers import thorough

from mtesim.setup import apt, debian13, toolchain

pytestmark = thorough
CASES = {
    "buffer_fill": 20,
    "tags_inclusion": 4,
    "child_memory": 12,
    "mmap_options": 22,
    "user_mem": 64,
    "prctl": 5,
}
# gem5 times one program on O3 and one on Minor, and runs the others on its atomic core.
TIMED_IN_GEM5 = {"buffer_fill": "--machine=ampereone", "tags_inclusion": "--machine=pixel8-a510"}
SOURCE = "linux-source-6.12"


def unpack_selftests(source, folder):
    apt.unpack(source.download([SOURCE], dependencies=False), folder)
    archive = folder / f"usr/src/{SOURCE}.tar.xz"
    wanted = ["*/selftests/arm64/mte", "*/selftests/kselftest.h", "*/tools/include"]
    options = ["--strip-components=1", "--wildcards", "-C", folder]
    subprocess.run(["tar", "-xf", archive, *options, *wanted], check=True)
    archive.unlink()


@pytest.mark.parametrize("name", CASES)
def test_every_case_passes(simulate, engine, tmp_path, name):
    tools = debian13.folder("mte-selftests", "Linux's MTE selftests", unpack_selftests) / "tools"
    flags = ["-static", "-O1", "-pthread", "-march=armv8.5-a+memtag", "-D_GNU_SOURCE"]
    includes = ["-I../..", f"-I{tools}/include"]
    sources = [f"check_{name}.c", "mte_common_util.c", "mte_helper.S"]
    subprocess.run(
        [toolchain.GCC, *flags, *includes, *sources, "-o", tmp_path / name],
        cwd=tools / "testing/selftests/arm64/mte",
        check=True,
    )
    speed = "--sample" if engine == "quick" else TIMED_IN_GEM5.get(name, "--skip-insts=1T")
    done = simulate("--kernel=6.12", "--mte=off", speed, "--", tmp_path / name)
    assert f"# Totals: pass:{CASES[name]} fail:0 xfail:0 xpass:0 skip:0 error:0" in done.stdout
