"""The defences and the drop-in heap, on kernels whose pages are larger than 4 KiB.

QEMU's -p tells a program of larger pages, but still accepts an address that is aligned only to
4 KiB. So these tests read the system calls, and refuse what such a kernel would.
"""

import re
import shutil
import subprocess

import pytest
from workload_cases import built, small

from mtesim.spec import heaps, workloads
from mtesim.util.paths import ROOT

QEMU = shutil.which("qemu-aarch64")
pytestmark = pytest.mark.parametrize("page", [16384, 65536])


def emulate(page, binary, *words, options=()):
    """The program's output. All that it maps, protects or gives back must start a page."""
    if not QEMU or not binary.exists():
        pytest.skip("this needs qemu-aarch64 and the workloads")
    if not re.search(r"^-p .*set the host page size", subprocess.getoutput(f"{QEMU} -h"), re.M):
        pytest.skip("this QEMU cannot change the page size")
    command = [QEMU, "-cpu", "max,sve=off", "-p", str(page), "-strace", *options, binary, *words]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr[-1000:]
    calls = re.findall(r"\b(mprotect|mmap|munmap|madvise)\((0x[0-9a-f]+)", done.stderr)
    assert calls
    assert [call for call in calls if int(call[1], 16) % page] == []
    return done.stdout


@pytest.mark.parametrize("compiler", workloads.COMPILERS)
@pytest.mark.parametrize(
    "command",
    [
        "tracer scheme=tags",
        "tracer scheme=pages",
        "allocator-policy scheme=tag-lazy kernel=buffers",
        "minesweeper kernel=buffers",
        "tag-cfi scheme=tagged-tables",
        "colorguard",
        "buflock",
    ],
)
def test_a_defence_runs(page, command, compiler):
    name, *words = command.split()
    binary = workloads.load(built(name)).binary_by(compiler)
    assert ",sync,ns_per_op," in emulate(page, binary, *small(name), *words, "ops=128")


@pytest.fixture(scope="module")
def heap_user(tmp_path_factory):
    program = tmp_path_factory.mktemp("pages") / "heap_pages"
    if heaps.OBJECT.exists():
        sources = [ROOT / "tests/guests/heap_pages.c", heaps.OBJECT]
        subprocess.run(["aarch64-linux-gnu-gcc", "-static", *sources, "-o", program], check=True)
    return program


@pytest.mark.parametrize("policy", ["unprotected", "minesweeper"])
def test_the_heap_aligns_to_pages_and_guards_large_blocks(page, heap_user, policy):
    output = emulate(page, heap_user, options=["-E", f"MTESIM_HEAP={policy}"])
    assert output == f"page={page} aligned=1 guarded=1\n"
