"""--disk: a user's own root file system, in gem5."""

import shutil
import struct
import subprocess

import pytest

from mtesim.util import digests
from mtesim.util.errors import USAGE_STATUS

pytestmark = [pytest.mark.engine("gem5"), pytest.mark.slow_in_gem5]
MIB = 1 << 20


def file_system(tree, image):
    subprocess.run(["/sbin/mke2fs", "-q", "-t", "ext4", "-d", tree, image, "32M"], check=True)
    return image.read_bytes()


def with_partitions(*contents):
    """A disk with an MBR, and a partition for each file system."""
    table, start = b"", MIB
    for content in contents:
        table += struct.pack("<4xB3xII", 0x83, start // 512, len(content) // 512)
        start += len(content)
    return (bytes(446) + table.ljust(64, b"\0") + b"\x55\xaa").ljust(MIB, b"\0") + b"".join(
        contents
    )


def test_a_program_runs_from_the_partition_that_has_programs(simulate, guest, tmp_path):
    for folder in ("boot", "root/usr/bin", "root/home"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(guest("overflow"), tmp_path / "root/usr/bin")
    (tmp_path / "root/home/note").write_text("on the disk\n")
    (tmp_path / "mine").write_text("from the host\n")
    disk = tmp_path / "my, 100% disk"
    parts = (file_system(tmp_path / name, tmp_path / f"{name}.img") for name in ("boot", "root"))
    disk.write_bytes(with_partitions(*parts))
    before = digests.of_file(disk)

    script = 'cat /home/note "$0"; echo changed >/home/note; sync; exec overflow'
    done = simulate(f"--disk={disk}", "--", "sh", "-c", script, "mine", cwd=tmp_path, status=139)
    assert done.stdout.startswith("on the disk\nfrom the host\n")
    assert done.result.counters["sync_tag_faults"] == 1
    assert done.result.inputs[str(disk)] == digests.of_file(disk) == before


def test_a_disk_with_no_file_system_is_named(simulate, tmp_path):
    (tmp_path / "disk").write_bytes(bytes(MIB))
    done = simulate(f"--disk={tmp_path / 'disk'}", "--", "ls", status=USAGE_STATUS)
    assert "the disk has no file system with /bin or /usr" in done.stderr
