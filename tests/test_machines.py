"""Machine files."""

import re

import pytest

from mtesim.spec import machines
from mtesim.spec.machine_keys import KEYS, REFINEMENTS
from mtesim.util.errors import UsageError
from mtesim.util.paths import MODEL, ROOT


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, **encoding):
        (tmp_path / "mine.toml").write_text(text, **encoding)
        return machines.load(str(tmp_path / "mine.toml"))

    return write_and_load


@pytest.mark.parametrize("name", machines.names())
def test_a_bundled_machine_gives_a_source_for_all_that_it_does_not_assume(name):
    settings = machines.load(name).settings
    assert list(settings) == list(KEYS)
    assert [key for key, s in settings.items() if s.basis != "assumed" and not s.source] == []


def test_a_file_states_only_what_differs(load):
    machine = load('extends = "ampereone"\n[tagstore]\ncache_kib = { value = 8, fitted = "x" }')
    assert (machine.name, machine["tagstore.kind"]) == ("mine", "ecc")
    assert machine.settings["tagstore.cache_kib"] == machines.Setting(8, "fitted", "x")


def test_a_machine_is_uncalibrated_like_the_one_it_extends_until_it_says_not(load):
    assert set(machines.names()) - set(machines.calibrated_names()) == {"apple-m5"}
    assert load('extends = "apple-m5"').to_json()["uncalibrated"]
    assert not load('extends = "apple-m5"\nuncalibrated = false').uncalibrated
    with pytest.raises(UsageError, match="true or false"):
        load('extends = "apple-m5"\nuncalibrated = "no"')


def test_a_file_extends_one_beside_it(load, tmp_path):
    (tmp_path / "base.toml").write_text('extends = "pixel8-x3"\ncore.ghz = 1\nl2.ways = 4')
    machine = load('extends = "base.toml"\n"core.ghz" = 3')
    assert (machine["core.ghz"], machine["l2.ways"]) == (3, 4)


def test_a_file_saved_on_windows_reads_the_same(load):
    text = 'extends = "pixel8-x3"\n[core]\nghz = 1.5\n'
    assert load(text, encoding="utf-8-sig", newline="\r\n")["core.ghz"] == 1.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "pixel8-x4"', "mine.toml: unknown machine 'pixel8-x4'; did you mean"),
        ('extend = "ampereone"', "did you mean 'extends'"),
        ('extends = "mine.toml"', "extends itself"),
        ('extends = "gone.toml"', "cannot read the machine file"),
        ("[core]\nghz = 1", "has no core.rename_width"),
        ("[core\n", "not valid TOML"),
        ("format = 3", "format 3"),
        ("[core]\ngz = 1", "did you mean 'core.ghz'"),
        ("[core]\nghz = { valu = 1 }", "did you mean 'value'"),
        ('[core]\nghz = { measured = "x" }', "needs a value"),
        ("[core]\nghz = true", "core.ghz must be a number"),
        ("[core]\nghz = nan", "core.ghz must be a number"),
        ("[l2]\nways = 1.5", "must be a whole number"),
        ('[mte]\nmodes = ["sync", "asym"]', "did you mean 'asymm'"),
        ('extends = "ampereone"\nl2.kib = 768', "power of two"),
        ('extends = "ampereone"\nl2.mshrs = 4', "more than l1d.mshrs"),
        ('extends = "ampereone"\ncore.load_pipes = 0', "cannot both be 0"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(load, text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        load(text)


def test_core_refinements_sets_each_refinement_that_is_not_named_beside_it(load):
    machine = load('extends = "ampereone"\nrefinements.bti = true\ncore.refinements = false')
    assert [key for key in REFINEMENTS if machine[key]] == ["refinements.bti"]
    restored = machine.override({"core.refinements": True})
    assert all(restored[key] for key in REFINEMENTS)
    assert not restored.override({"refinements.bti": False})["core.refinements"]


def test_the_extension_reads_every_refinement():
    source = (ROOT / "gem5-ext" / "isa" / "refinements.hh").read_text()
    assert [f"refinements.{name}" for name in re.findall(r'{"(\w+)", &', source)] == [*REFINEMENTS]


def test_the_model_reads_only_keys_that_exist():
    sources = "".join(path.read_text() for path in MODEL.rglob("*.[ch][ch]"))
    read = set(re.findall(r'\.(?:flag|count|number|text|lists)\(\s*"(\w+\.\w+)"', sources))
    assert len(read) > 15
    assert read <= {*KEYS, "run.processes"}


def test_the_manual_has_every_counter_and_mte_key():
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    counters = re.findall(r'X\((\w+), "', (MODEL / "util/counters.hh").read_text())
    sections = ("mte", "store_check", "check_slots", "forwarding", "tagstore", "mesh", "far", "dma")
    sections += ("proposal",)
    keys = [key for key in KEYS if key.partition(".")[0] in sections]
    assert [name for name in counters + keys if f"`{name}`" not in manual] == []
