"""What `mtesim measure` decides, on made-up descriptions of devices that we do not have."""

import platform
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from mtesim import cli
from mtesim.measure import cores, emulation, plan, record, survey
from mtesim.measure.device import PROBE
from mtesim.measure.session import Session
from mtesim.measure.survey import CPU_FOLDER, MIDR_FILE, Survey
from mtesim.measure.timing import Timer
from mtesim.spec import workloads
from mtesim.util.errors import UsageError
from mtesim.util.paths import HARDWARE
from mtesim.validation import measurements, points

A510, A715, X3, AMPEREONE = 0x411FD461, 0x411FD4D0, 0x411FD4E0, 0xC00FAC40
PIXEL = [(A510, 182)] * 4 + [(A715, 725)] * 4 + [(X3, 1024)]


def described(cpus=PIXEL, shell=(), probe=()):
    by_shell = {"architecture": "aarch64", "features": "Features : fp mte", "seccomp": "Seccomp: 0"}
    by_probe = {"mte": "1", "seccomp": "1"}
    for cpu, (midr, capacity) in enumerate(cpus):
        by_probe[f"cpu{cpu}"] = hex(midr)
        by_shell[f"{CPU_FOLDER}{cpu}/{MIDR_FILE}"] = f"{midr:#018x}"
        by_shell[f"{CPU_FOLDER}{cpu}/cpu_capacity"] = str(capacity)
    return Survey(by_shell | dict(shell), by_probe | dict(probe))


class Scripted:
    """A device on which an operation takes 2 ns, or 6 ns with MTE, at the given clocks in turn."""

    link = SimpleNamespace(name="scripted")

    def __init__(self, clocks):
        self.clocks = iter(clocks)

    def install(self, binary, digest):
        pass

    def execute(self, *programs, then=""):
        [words] = (words for binary, words in programs if binary != PROBE)
        ns = 2 if "mte=off" in words else 6
        table = f"machine,workload,metric,value,engine\nm,w,ns_per_op,{ns},native\n"
        if not then:
            return table
        ghz, cpufreq = next(self.clocks), f"{CPU_FOLDER}8/cpufreq/scaling_"
        files = f"{cpufreq}cur_freq:2914000\n{cpufreq}governor:performance\n"
        return f"ghz:{ghz:.4f}\n{table}ghz:{ghz:.4f}\n{files}"


def session(path, found, clocks, *adds, modes=("sync",)):
    workload = workloads.load("store-loop")
    if not workload.binary.exists():
        pytest.skip("the workloads are not built")
    timer = Timer(Scripted(clocks), found.choose_cpus([]), repeats=2, seconds=0.2)
    with record.opened(path) as file:
        experiments = [plan.one(workload, [f"adds={n}"], None, modes) for n in adds]
        Session(timer, found, file, None).run(experiments)
        return file.rows


def test_a_jittering_clock_gives_one_point_for_each_mode(tmp_path, capsys):
    found = described(shell={"ro.product.model": "=1+\x1b1"})
    clocks = [2.911, 2.915, 2.909, 2.913, 2.92, 2.921, 2.918, 2.92]
    rows = session(tmp_path / "h.csv", found, clocks, 0, 1)
    columns = ("machine", "engine", "ghz", "ops", "cpus", "governor", "cpufreq_khz", "device")
    assert {tuple(row[name] for name in columns) for row in rows} == {
        ("pixel8-x3", "native", "2.91", "100000000", "8", "performance", "2914000", "1+1")
    }
    reduced = points.reduce(measurements.read([tmp_path / "h.csv"]))
    assert sorted(point.value for point in reduced) == [2, 2, 3, 3]
    assert all(point.is_silicon for point in reduced)
    assert "clock moved" not in capsys.readouterr().err


def test_a_clock_that_moves_is_recorded_and_warned_of(tmp_path, capsys):
    rows = session(tmp_path / "h.csv", described(), [2.9, 2.9, 2.9, 2.4] + [2.4] * 4, 0, 1)
    assert [row["ghz"] for row in rows] == ["2.9"] * 4 + ["2.4"] * 4
    assert rows[3]["run_ghz"] == "2.4000"
    assert capsys.readouterr().err.count("the clock moved between 2.40 and 2.90 GHz") == 2


def test_modes_that_a_machine_lacks_are_left_out(tmp_path, capsys):
    found = described([(AMPEREONE, 1024)] * 2)
    rows = session(tmp_path / "h.csv", found, [3] * 4, 0, modes=("sync", "async"))
    assert {(row["machine"], row["mte"]) for row in rows} == {
        ("ampereone", "off"),
        ("ampereone", "sync"),
    }
    assert "leaving out mte=async, as ampereone lacks it" in capsys.readouterr().err
    with pytest.raises(UsageError, match=r"nothing to measure .* mte_tcf_preferred"):
        session(tmp_path / "other.csv", described(), [], 0, modes=("asymm",))


def test_a_trial_does_not_lengthen_malloc_past_its_memory():
    experiment = plan.one(workloads.load("malloc-free"), ["phase=malloc", "size=4KiB"], None, [])
    group = Timer(Scripted([3, 3]), [8], repeats=1, seconds=0.2).measure(experiment)
    assert 200 << 20 < group.ops * 4096 <= 256 << 20


def test_the_fastest_cpus_are_the_default_and_types_do_not_mix():
    assert described().choose_cpus([]) == [8]
    assert described(PIXEL[7::-1]).choose_cpus([]) == [3, 2, 1, 0]
    assert described().choose_cpus([4, 5]) == [4, 5]
    with pytest.raises(UsageError, match=r"one type.* 4,5,6,7 \(Cortex-A715\)"):
        described().choose_cpus([7, 8])
    with pytest.raises(UsageError, match="cannot run on CPU 9"):
        described().choose_cpus([9])


def test_threads_need_as_many_cpus():
    cas = [plan.one(workloads.load("cas"), [f"threads={n}"], None, []) for n in (1, 2, 3, 4)]
    kept, [line] = plan.possible(cas, 2, {})
    assert [experiment.threads for experiment in kept] == [1, 2]
    assert line.startswith("leaving out cas with more threads than the 2 chosen CPUs")


def test_a_new_core_is_named_after_itself():
    assert [cores.machine(midr) for midr in (A715, 0x410FD851, 0x510F0020)] == [
        "pixel8-a715",
        "cortex-x925",
        "core-51-002",
    ]


@pytest.mark.parametrize(
    "change",
    [
        {"shell": {"architecture": "x86_64"}},
        {"shell": {"features": "Features : fp"}},
        {"shell": {"ro.kernel.qemu": "1"}},
        {"shell": {"ro.boot.qemu": "1"}},
        {"shell": {"ro.hardware": "cutf_cvm"}},
        {"shell": {"board": "linux,dummy-virt"}},
        {"shell": {"vendor": "QEMU"}},
        {"probe": {"cpu8": "0x410fd493"}},
        {"probe": {"seccomp": "0"}},
        {"cpus": [(0x000F0510, 1024)]},
    ],
    ids=str,
)
def test_any_one_sign_gives_an_emulator_away(change):
    assert emulation.signs(described(shell={"ro.kernel.qemu": "0"})) == []
    assert len(emulation.signs(described(**change))) == 1


AARCH32 = "Features : half thumb fastmult vfp edsp neon vfpv3 tls vfpv4 idiva idivt lpae aes crc32"


@pytest.mark.parametrize("architecture", ["armv8l", "aarch64"])
def test_a_32_bit_shell_is_no_sign_and_hides_none(tmp_path, architecture):
    shell = {"architecture": architecture, "features": AARCH32}
    rows = session(tmp_path / "h.csv", described(shell=shell), [3] * 4, 0)
    assert {row["engine"] for row in rows} == {"native"}
    assert emulation.signs(described(shell=shell | {"ro.boot.qemu": "1"})) == [
        "ro.boot.qemu is set"
    ]
    assert len(emulation.signs(described(shell=shell, probe={"seccomp": "0"}))) == 1


def with_pages(kib, huge="always [madvise] never"):
    return described(shell={"page-bytes": str(kib * 1024), "huge-pages": huge})


@pytest.mark.parametrize(
    ("found", "cells", "warning"),
    [
        (with_pages(4), ("4", "madvise"), None),
        (with_pages(16), ("16", "madvise"), "with 16 KiB pages, but the model simulates 4 KiB"),
        (with_pages(4, "[always] never"), ("4", "always"), "transparent huge pages always on"),
        (described(shell={"mapping-page": "KernelPageSize:   64 kB"}), ("64", ""), "with 64 KiB"),
    ],
)
def test_pages_are_recorded_and_others_than_the_models_are_warned_of(
    tmp_path, capsys, found, cells, warning
):
    path = tmp_path / "h.csv"
    rows = session(path, found, [3] * 4, 0)
    assert {(row["page_kib"], row["huge_pages"]) for row in rows} == {cells}
    by_measure = capsys.readouterr().err
    assert cli.main(["compare", str(path), str(path)]) == 0
    by_compare = capsys.readouterr().err
    cli.main(["calibrate", str(path), "--machine=pixel8-x3", "--key=?", f"--out={path}.toml"])
    for said in (by_measure, by_compare, capsys.readouterr().err):
        assert said.count(warning or "warning") == bool(warning)


def test_two_page_sizes_are_never_repeats_of_each_other(tmp_path):
    paths = [tmp_path / "4.csv", tmp_path / "16.csv"]
    session(paths[0], with_pages(4), [3] * 4, 0)
    with pytest.raises(UsageError, match="page_kib is '4' there, and '16' now"):
        session(paths[0], with_pages(16), [3] * 4, 1)
    session(paths[1], with_pages(16), [3] * 4, 0)
    paths[1].write_text(paths[1].read_text().replace("off,ns_per_op,2,", "off,ns_per_op,1,"))
    found = points.reduce(measurements.read(paths))
    assert sorted(point.value for point in found if point.mte == "sync") == [3, 6]


def test_a_file_without_the_page_columns_is_read_whole_and_resumed(tmp_path):
    path = tmp_path / "h.csv"
    session(path, with_pages(16), [3] * 4, 0)
    old = path.read_text().replace(",page_kib,huge_pages", "").replace(",16,madvise", "")
    path.write_text(old)
    assert len(session(path, with_pages(16), [3] * 4, 0, 1)) == 8
    assert len(session(path, with_pages(16), [3] * 4, 0, 1, 2)) == 12
    assert path.read_text().startswith(old)
    assert path.read_text().count("machine,workload") == 2
    assert list(measurements.read([path]).page_kib.fillna(0)) == [0] * 4 + [16] * 8


def test_utf_8_rows_are_not_added_to_a_file_in_another_encoding(tmp_path):
    path, found = tmp_path / "h.csv", described(shell={"ro.product.model": "Müller"})
    session(path, found, [3] * 4, 0)
    path.write_bytes(saved := path.read_text(encoding="utf-8").encode("cp1252"))
    with pytest.raises(UsageError, match="is not UTF-8"):
        session(path, found, [3] * 4, 1)
    assert path.read_bytes() == saved


def test_qemu_is_found_by_its_behaviour_when_all_else_is_disguised():
    if not (qemu := shutil.which("qemu-aarch64")) or not PROBE.exists():
        pytest.skip("this needs qemu-aarch64 and the probe")
    text = subprocess.check_output([qemu, "-cpu", "max", PROBE], text=True)
    disguised = described(probe={"seccomp": survey.fields(text)["seccomp"]})
    assert emulation.signs(disguised) == ["its kernel has seccomp but a program is told otherwise"]


def test_the_full_suite_has_every_hardware_row_once():
    table = measurements.read(sorted(HARDWARE.glob("*.csv")))
    full = plan.suite("full", [], [], None, [])
    planned = {
        (e.workload.name, measurements.canonical_params(*e.key[:2]), e.compiler, mode)
        for e in full
        for mode in ("off", *e.modes)
    }
    assert len({e.key for e in full}) == len(full)
    for row in table.to_dict("records"):
        assert (row["workload"], row["params"], row.get("compiler") or "gcc", row["mte"]) in planned
    assert {e.key for e in plan.suite("headline", [], [], None, [])} < {e.key for e in full}
    only = plan.suite("full", ["store-loop"], ["ops=7"], "clang", ["async"])
    assert {(e.workload.name, e.ops, e.compiler, e.modes) for e in only} == {
        ("store-loop", 7, "clang", ("async",))
    }


def test_a_file_has_one_writer_and_survives_an_editor(tmp_path):
    path = tmp_path / "h.csv"
    session(path, described(), [3] * 4, 0)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert len(session(path, described(), [3] * 4, 0, 1)) == 8
    assert len(measurements.read([path])) == 8
    with record.opened(path), pytest.raises(UsageError, match="is writing"), record.opened(path):
        pass


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "give one of --adb"),
        ("--local --adb pixel", "give one of --adb"),
        ("--ssh=-V", "cannot begin with '-'"),
        ("--adb=-d", "cannot begin with '-'"),
        ("--local --ssh-option Port=1", "need --ssh"),
        ("--local --machine =1+1", "begins with a letter or a digit"),
        ("--local --cpus 7-4", "expected CPUs such as"),
        ("--local --seconds nan", "expected seconds"),
        ("--local --mte synk", "did you mean 'sync'"),
        ("--local --workload store-lop", "did you mean 'store-loop'"),
        ("--local --suite full store-loop", "takes no --suite"),
        ("--local adds=2", "name a workload"),
        ("--local store-loop reps=2", "--repeats"),
        ("--local store-loop engine=native", "unknown store-loop parameter 'engine'"),
        ("--local --output .", "expected a file"),
    ],
)
def test_bad_arguments_are_refused(words, message, phone, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert cli.main(["measure", *words.split()]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.skipif(platform.machine() == "aarch64", reason="this machine is AArch64")
def test_another_architecture_is_refused(tmp_path, capsys):
    assert cli.main(["measure", "--local", "--output", str(tmp_path / "h.csv")]) == 2
    assert f"this machine is {platform.machine()}, not AArch64" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
