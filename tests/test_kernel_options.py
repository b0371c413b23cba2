"""What --kernel and its companions accept, and which files a booted guest gets. Nothing boots."""

import gzip
import os
import struct

import pytest

from mtesim.engines.gem5 import launch as gem5_launch
from mtesim.engines.linux import guest_files
from mtesim.engines.quick import launch as quick_launch
from mtesim.setup import kernel_install
from mtesim.spec import runs, settings
from mtesim.util.arguments import Parser
from mtesim.util.errors import UsageError

PACKAGES = [
    "linux-image-6.1.0-9-cloud-arm64",
    "linux-image-6.1.0-47-cloud-arm64",
    "linux-image-6.12.9+deb13-cloud-arm64",
    "linux-image-6.12.117+deb13-cloud-arm64",
    "linux-image-6.12.118+deb13-cloud-arm64-dbg",
    "linux-image-6.12.118+deb13-arm64",
    "linux-image-6.19.6+deb13-cloud-arm64",
    "linux-binary-6.19.6+deb13-cloud-arm64",
    "linux-image-cloud-arm64",
]
CWD = guest_files.WORKING_FOLDER
IMAGE = bytes(56) + b"ARM\x64" + bytes(100)


def in_efi_stub(image):
    payload = gzip.compress(image)
    return (b"MZ\0\0zimg" + struct.pack("<II", 64, len(payload))).ljust(64) + payload + b"rest"


def parse(*words):
    parser = Parser(prog="mtesim")
    runs.add_options(parser)
    return runs.parse(parser, words)[0]


@pytest.mark.parametrize(
    ("version", "package"),
    [("6.1", PACKAGES[1]), ("6.12", PACKAGES[3]), ("6.12.9", PACKAGES[2]), ("6.19", PACKAGES[7])],
)
def test_a_version_gives_its_newest_cloud_kernel(version, package):
    assert kernel_install.package_of(version, PACKAGES) == package


@pytest.mark.parametrize(
    ("version", "offered"), [("5.4", "6.1, 6.12, 6.19"), ("6.12.5", "6.12.117")]
)
def test_a_missing_version_is_refused_with_those_that_exist(version, offered):
    with pytest.raises(UsageError, match=f"no kernel {version}; it has {offered}"):
        kernel_install.package_of(version, PACKAGES)


@pytest.mark.parametrize("typed", ["6.12", "v6.12", " V6.12 "])
def test_a_version_may_be_typed_as_a_tag(typed):
    assert parse(f"--kernel={typed}").kernel == "6.12"


@pytest.mark.parametrize(
    ("content", "message"), [(b"", "not an arm64 kernel"), (b"\x7fELF", "an ELF file; give")]
)
def test_a_file_that_is_no_kernel_is_refused(tmp_path, content, message):
    (tmp_path / "Image").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        kernel_install.image(str(tmp_path / "Image"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--kernel=latest"], "neither a version, such as 6.12, nor a file"),
        (["--tcma1=set", "gemm"], "need --kernel"),
        (["--copy=.", "gemm"], "need --kernel"),
        (["--tcma1=on", "futex"], "unknown state of TCMA1"),
    ],
)
def test_bad_options_are_refused(words, message):
    with pytest.raises(UsageError, match=message):
        parse(*words)


def test_a_version_that_a_study_gives_as_a_number_is_refused():
    with pytest.raises(UsageError, match="in quotes"):
        settings.run_of({"kernel": 6.10})


@pytest.mark.parametrize("options", [[], ["--kernel=6.1"]])
def test_a_workloads_own_parameter_kernel_is_not_taken_for_the_option(options):
    run = parse(*options, "tracer", "kernel=sign")
    again = settings.run_of(settings.of_run(run))
    assert (again.kernel, again.parameters()["kernel"]) == (run.kernel, "sign")


def test_a_scheme_that_needs_a_module_boots_a_kernel():
    assert [parse("tracer", f"scheme={s}").kernel for s in ("tags", "module")] == [None, "6.12"]


@pytest.mark.parametrize("wrap", [bytes, gzip.compress, in_efi_stub])
def test_a_kernel_may_be_compressed(tmp_path, wrap):
    (tmp_path / "Image").write_bytes(wrap(IMAGE))
    assert kernel_install.uncompressed(tmp_path / "Image") == IMAGE


@pytest.mark.parametrize(
    "content", [gzip.compress(IMAGE)[:-9], gzip.compress(b"text"), b"MZ..zimg"]
)
def test_a_damaged_kernel_is_refused(tmp_path, content):
    (tmp_path / "Image").write_bytes(content)
    with pytest.raises(UsageError, match="is damaged"):
        kernel_install.uncompressed(tmp_path / "Image")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "is not a file"),
        (b"", [], "not a raw disk image"),
        (bytes(1000), [], "whole sectors"),
        (b"QFI\xfb".ljust(512), [], "qcow2 image: convert it"),
        (gzip.compress(bytes(512)), [], "compressed with gzip"),
        (bytes(512), ["--debian=bzip2"], "cannot go with --debian"),
    ],
)
def test_a_disk_that_cannot_serve_is_refused(tmp_path, content, options, message):
    if content is not None:
        (tmp_path / "disk").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        parse(f"--disk={tmp_path / 'disk'}", *options, "--", "ls")


def test_each_engine_names_what_only_the_other_does(tmp_path):
    (tmp_path / "disk").write_bytes(bytes(512))
    with pytest.raises(UsageError, match="only gem5 takes --disk"):
        quick_launch.check(parse(f"--disk={tmp_path / 'disk'}", "--", "ls"))
    with pytest.raises(UsageError, match="only the quick engine samples"):
        gem5_launch.check(parse("--sample", "futex"))


def test_a_server_boots_a_kernel_and_may_have_fewer_cpus_than_threads():
    run = parse("--cpus=2", "memcached", "threads=4")
    assert (run.kernel, run.cpus) == ("6.12", 2)
    assert "GLIBC_TUNABLES=glibc.mem.tagging=3" in run.environment()


def test_the_kernels_options_survive_a_command_line_and_a_study():
    run = parse("--kernel=6.1", "--tcma1=set", "--kernel-args=a b", "--copy=x", "--", "ls")
    assert parse(*run.arguments()) == run == settings.run_of(settings.of_run(run))


def test_the_guest_gets_the_files_that_the_command_names(tmp_path, monkeypatch):
    (tmp_path / "work/folder").mkdir(parents=True)
    for name in ("work/in", "work/table", "work/unnamed", "above"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path / "work")
    words = ["in", "--data=table", "../above", "folder", "/etc/passwd", "/", "x" * 5000]
    files = guest_files.of(parse("--kernel=6.12", "--", "/bin/sh", *words))
    assert set(files.copied) == {f"{CWD}/in", f"{CWD}/table", f"{os.path.dirname(CWD)}/above"}  # noqa: PTH120


def test_files_that_cannot_fit_are_refused_before_they_are_read(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(1 << 40)
    with pytest.raises(UsageError, match="must fit its memory"):
        guest_files.of(parse("--kernel=6.12", f"--copy={tmp_path}", "--", "ls"))


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), (b"#!/bin/sh\r\nls\r\n", "Windows line endings"), (b"\0\1", "ELF")],
)
def test_a_program_that_cannot_run_is_refused(tmp_path, content, message):
    if content:
        (tmp_path / "job").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        guest_files.of(parse("--kernel=6.12", "--", str(tmp_path / "job")))
