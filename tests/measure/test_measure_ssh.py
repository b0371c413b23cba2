"""`mtesim measure` through a real sshd, with QEMU behind it."""

import hashlib
import json
import platform
from concurrent.futures import ThreadPoolExecutor

from mtesim import cli
from mtesim.spec import workloads
from mtesim.validation import measurements, points

LOOP = {("store-loop", mode) for mode in ("off", "sync", "async")}
WRITE = {("random-write", mode) for mode in ("off", "sync")}


def test_a_whole_run_compares_and_is_never_silicon(bench, sshd):
    status, said = bench.measure(*sshd.options(), "--machine", "pixel8-x3")
    assert status == 0, said
    assert "[2/2] random-write size=32KiB: off " in said
    rows = bench.rows()
    assert bench.measured() == LOOP | WRITE
    assert [row["mte"] for row in rows[:6]] == ["off", "sync", "async", "async", "sync", "off"]
    assert len({(row["ops"], row["ghz"]) for row in rows[:6]}) == 1
    for row in rows:
        binary = workloads.load(row["workload"]).binary
        assert row["sha256"] == hashlib.sha256(binary.read_bytes()).hexdigest()
        assert (row["engine"], row["core"]) == ("emulator", "QEMU max")
        assert (row["midr"], row["kernel"]) == ("0x000f0510", platform.release())
    runs = [line for line in bench.log.read_text().splitlines() if "mte=" in line]
    assert all(line.endswith(f" cpus={rows[0]['cpus']}") for line in runs)
    assert not list(sshd.tmp.iterdir())
    assert sshd.log.read_text().count("Accepted publickey") == 1

    reduced = points.reduce(measurements.read([bench.output]))
    assert len(reduced) == 5
    assert not any(point.is_silicon for point in reduced)
    simulated = bench.folder / "simulated.csv"
    simulated.write_text(
        "machine,workload,params,mte,metric,value,engine\n"
        "pixel8-x3,store-loop,adds=2,sync,slowdown,7,quick\n"
    )
    assert cli.main(["compare", str(simulated), str(bench.output)]) == 0
    summary = json.loads((bench.folder / "summary.json").read_text())
    assert (summary["slowdowns"], summary["reference_is_silicon"]) == (1, False)


def test_a_link_killed_part_way_keeps_its_rows_and_resumes(bench, sshd):
    bench.hang_on("random-write*mte=sync")
    with ThreadPoolExecutor() as pool:
        killing = pool.submit(lambda: (bench.wait_for(bench.held.exists), sshd.kill()))
        status, said = bench.measure(*sshd.options())
        killing.result()
    assert status == 70
    assert "the link to board failed" in said
    assert "is still on board" in said
    assert bench.measured() == LOOP
    assert bench.still_hanging()
    before = bench.output.read_bytes()

    bench.behave()
    bench.log.unlink()
    sshd.start()
    status, said = bench.measure(*sshd.options())
    assert status == 0, said
    assert bench.output.read_bytes().startswith(before)
    assert bench.measured() == LOOP | WRITE
    assert len(bench.rows()) == 10
    assert "store-loop" not in bench.log.read_text()
    assert not bench.still_hanging()
    assert not list(sshd.tmp.iterdir())


def test_a_cpu_without_mte_is_refused(bench, sshd):
    bench.behave(cpu="cortex-a72")
    status, said = bench.measure(*sshd.options())
    assert (status, "board has no MTE" in said) == (2, True)
    assert not bench.output.exists()
    assert not list(sshd.tmp.iterdir())


def test_awkward_labels_and_folders_stay_text(bench, sshd):
    label = 'bob\'s "é", $(echo x); `echo y` * \\'
    folder = sshd.tmp / 'it\'s a "$HOME"; `x` *'
    folder.mkdir()
    words = [*sshd.options(), "--machine", label, "--device-dir", folder, "store-loop", "ops=5000"]
    status, said = bench.measure(*words)
    assert status == 0, said
    assert set(measurements.read([bench.output])["machine"]) == {label}
    assert {row["ops"] for row in bench.rows()} == {"5000"}
    assert list(sshd.tmp.rglob("*")) == [folder]
    assert "measuring 0 of 1" in bench.measure(*words)[1]


def test_a_refused_key_is_explained(bench, sshd):
    status, said = bench.measure(*sshd.options(key="stranger"))
    assert status == 2
    assert "cannot reach board" in said
    assert "use a key or an agent" in said
