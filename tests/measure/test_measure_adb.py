"""`mtesim measure` through a stand-in for adb, and what it does when things go wrong."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from mtesim.spec import workloads
from mtesim.validation import measurements, points

ADB = ("--adb", "pixel")
ONE = (*ADB, "--repeats", "1", "store-loop", "ops=5000")


@pytest.mark.parametrize("protocol", ["shell", "legacy"])
def test_a_failing_mode_is_reported_and_the_rest_is_kept(bench, phone, protocol):
    (phone / protocol).touch()
    (phone / "properties" / "ro.boot.qemu").write_text("1")
    bench.behave("mte=async", "echo wrong result >&2; exit 1")
    status, said = bench.measure(*ADB)
    assert status == 70
    assert "mte=async: wrong result\n" in said
    assert "ro.boot.qemu is set" in said
    assert bench.measured() == {
        (name, mode) for name in ("store-loop", "random-write") for mode in ("off", "sync")
    }
    assert {(row["device"], row["engine"]) for row in bench.rows()} == {("Pixel 8", "emulator")}
    assert b"\r" not in bench.output.read_bytes()
    assert not list((phone / "tmp").iterdir())

    bench.behave()
    assert bench.measure(*ADB)[0] == 0
    assert [row["mte"] for row in bench.rows()[8:]] == ["off", "async", "async", "off"]
    reduced = points.reduce(measurements.read([bench.output]))
    assert sum(point.metric == "slowdown" for point in reduced) == 3


@pytest.mark.parametrize(
    ("serial", "state", "message"),
    [
        ("pixel", "unauthorized", "allow USB debugging"),
        ("pixel", "offline", "device offline (reconnect it"),
        ("other", "device", "device 'other' not found (`adb devices` lists"),
        ("pixel", "hung", "no answer in 0.5 s"),
    ],
)
def test_an_unreachable_device_is_explained(bench, phone, serial, state, message):
    (phone / "state").write_text(state)
    status, said = bench.measure("--adb", serial, "--timeout", 0.5 if state == "hung" else 60)
    assert (status, message in said) == (2, True), said
    assert not bench.output.exists()


@pytest.mark.parametrize(
    ("fault", "message"), [("read-only", "Permission denied"), ("corrupt", "SHA-256 check")]
)
def test_a_bad_push_runs_nothing(bench, phone, fault, message):
    (phone / fault).touch()
    status, said = bench.measure(*ONE)
    assert (status != 0, message in said) == (True, True), said
    assert not bench.log.exists()
    assert not list((phone / "tmp").iterdir())


def test_a_hung_workload_is_stopped_and_the_next_one_runs(bench, phone):
    bench.hang_on("store-loop")
    status, said = bench.measure(*ADB, "--timeout", "3", "--repeats", "1")
    assert (status, "stopped after 3 s" in said) == (70, True), said
    assert bench.measured() == {("random-write", "off"), ("random-write", "sync")}
    assert not bench.still_hanging()


def test_being_terminated_keeps_whole_groups_and_cleans_up(bench, phone):
    def terminate():
        bench.wait_for(bench.held.exists)
        os.kill(os.getpid(), signal.SIGTERM)

    bench.hang_on("random-write*mte=sync")
    with ThreadPoolExecutor() as pool:
        pool.submit(terminate)
        assert bench.measure(*ADB, "--repeats", "1")[0] == 130
    assert {row["workload"] for row in bench.rows()} == {"store-loop"}
    assert not bench.still_hanging()
    assert not list((phone / "tmp").iterdir())


def test_nothing_is_mixed_into_a_file(bench, phone):
    assert bench.measure(*ONE)[0] == 0
    ours, row = bench.output.read_text(), bench.rows()[0]
    for text, message in [
        (ours.replace(row["sha256"], "ab" * 32), "another build of store-loop"),
        (ours.replace(row["kernel"], "4.4"), "another kernel"),
        (ours.replace(row["midr"], "0x411fd4e0"), "another core"),
        (ours.replace("emulator", "native"), "another device"),
        (ours.replace(",", ";"), "is not as `mtesim measure` writes it"),
        (ours[:-30], "hardware.csv:3: this is not a whole row"),
    ]:
        bench.output.write_text(text)
        status, said = bench.measure(*ONE, "adds=1")
        assert (status, message in said) == (2, True), said
        assert bench.output.read_text() == text

    bench.output.write_text(ours)
    (phone / "properties" / "ro.serialno").write_text("SECOND")
    assert "another device" in bench.measure(*ONE)[1]
    assert bench.output.read_text() == ours


def test_a_workload_without_a_baseline_gets_only_times(bench, phone):
    name = next(name for name in workloads.names() if not workloads.load(name).has_baseline)
    status, said = bench.measure(*ADB, name)
    assert status == 0, said
    assert bench.measured() == {(name, "sync")}
    [point] = points.reduce(measurements.read([bench.output]))
    assert point.metric == "ns_per_op"


@pytest.mark.parametrize("has_getconf", [True, False])
def test_the_shell_is_asked_for_the_page_size(bench, phone, has_getconf):
    if has_getconf:
        (phone / "bin" / "getconf").write_text('#!/bin/sh\n[ "$1" = PAGESIZE ] && echo 16384\n')
        (phone / "bin" / "getconf").chmod(0o755)
    status, said = bench.measure(*ONE)
    assert status == 0, said
    kib = 16 if has_getconf else os.sysconf("SC_PAGESIZE") // 1024
    assert {row["page_kib"] for row in bench.rows()} == {str(kib)}
