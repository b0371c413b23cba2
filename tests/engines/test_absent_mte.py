"""MTE that is on but checks nothing looks free, so a run must say when that is so, and why."""

import shutil
import subprocess
from pathlib import Path

import pytest

from mtesim.setup import toolchain
from mtesim.spec import libc
from mtesim.util.paths import BUILD, ROOT

CROSS = Path("/usr/aarch64-linux-gnu")


def without_tagging(source, copy):
    """As in glibc 2.44, the tunable is unknown."""
    image = source.read_bytes()
    assert b"glibc.mem.tagging\0" in image
    copy.write_bytes(image.replace(b"glibc.mem.tagging\0", b"glibc.mem.removed\0"))
    return copy


def test_a_program_with_its_own_allocator(surroundings):
    (warning,) = surroundings("", "own-allocator").result.warnings
    assert "under 1% of the instructions were tag-checked" in warning
    assert "may have its own allocator" in warning


def test_tags_stored_to_untagged_pages(surroundings):
    outcome = surroundings("--mte=off", "tag-stack")
    assert outcome.result.counters["dropped_tag_stores"] == 1
    assert "not mapped with PROT_MTE" in outcome.stderr


@pytest.mark.engine("quick")
def test_a_tunable_of_the_users_own(surroundings):
    outcome = surroundings("--env=GLIBC_TUNABLES=glibc.mem.tagging=0", "file")
    assert "GLIBC_TUNABLES that you gave turns heap tagging off" in outcome.stderr


def test_a_static_program_whose_glibc_cannot_tag(simulate, guest, tmp_path):
    program = without_tagging(guest("ordinary"), tmp_path / "ordinary")
    (warning,) = simulate("--", program, "allocate", "20").result.warnings
    assert "no access was tag-checked" in warning
    assert "its C library cannot tag its heap" in warning


def test_a_dynamic_one_gets_our_allocator_with_a_note(simulate, tmp_path):
    (tmp_path / "lib").mkdir()
    shutil.copy(CROSS / "lib/libc.so.6", tmp_path / "lib")
    linker = "lib/ld-linux-aarch64.so.1"
    without_tagging(CROSS / linker, tmp_path / linker)
    program = tmp_path / "ordinary"
    subprocess.run([toolchain.GCC, ROOT / "tests/guests/ordinary.c", "-o", program], check=True)
    outcome = simulate(f"--sysroot={tmp_path}", "--", program, "use-after-free", status=139)
    assert "synchronous tag check fault" in outcome.stderr
    assert "so the program got mtesim's allocator" in outcome.result.warnings[0]


@pytest.mark.sampled(3)
@pytest.mark.parametrize(
    "words",
    ["malloc-free ops=200", "array-list length=50 ops=500", "analogs kernel=malloc-free ops=200"],
)
def test_a_workload_built_for_such_a_glibc_proves_that_its_heap_is_checked(
    simulate, tmp_path, words
):
    name, *keys = words.split()
    program = without_tagging(BUILD / "tests" / "our-heap" / name, tmp_path / name)
    assert not libc.file_tags_heap(program)
    for mode in ("sync", "off"):
        count = simulate("--mte=off", "--", program, *keys, f"mte={mode}").result.counters
        assert bool(count["checked_loads"] + count["checked_stores"]) == (mode == "sync")


def test_nor_does_tag_buffer_need_glibcs_routine(simulate):
    program = BUILD / "tests" / "our-heap" / "tag-buffer"
    count = simulate("--mte=off", "--", program, "method=glibc", "ops=640").result.counters
    assert 640 <= count["tag_stores"] < 700


@pytest.mark.engine("quick")
def test_a_heap_policy_that_uses_no_tags(simulate, tmp_path):
    program = tmp_path / "ordinary"
    subprocess.run([toolchain.GCC, ROOT / "tests/guests/ordinary.c", "-o", program], check=True)
    (warning,) = simulate("--heap=minesweeper", "--", program, "allocate", "20").result.warnings
    assert warning.endswith("the heap policy minesweeper uses no tags")
