"""Building plug-ins, their keys, and what is wrong with bad ones."""

import re
import shutil

import pytest

import mtesim
from mtesim import cli
from mtesim.setup import building
from mtesim.spec import machines, plugins
from mtesim.util.errors import UsageError
from mtesim.util.paths import ROOT

FILTER = str(ROOT / "examples" / "check_filter.cc")
RULE = """
struct Rule : CheckRule { explicit Rule(const CheckRuleContext &) {} };
[[maybe_unused]] static const bool added = CheckRules::add<Rule>("mine");
"""


@pytest.fixture
def build(tmp_path):
    def write_and_build(text, name="mine.cc", **encoding):
        source = f'#include "model/plugin.hh"\nusing namespace mtesim::model;\n{text}'
        (tmp_path / name).write_text(source, **encoding)
        building.ensure_mechanisms([str(tmp_path / name)])
        return str(tmp_path / name)

    return write_and_build


@pytest.fixture(scope="module")
def check_filter():
    building.ensure_mechanisms([FILTER])
    return FILTER


def test_its_key_is_listed_with_its_default_and_help(capsys):
    assert cli.main(["list", "keys", "--plugin", FILTER]) == 0
    assert re.search(r"check_filter.entries +4 +assumed +Recently checked", capsys.readouterr().out)


def test_its_key_is_checked_like_any_other(check_filter, tmp_path):
    (tmp_path / "m.toml").write_text('extends = "ampereone"\ncheck_filter.entries = 9')
    machine = machines.load(str(tmp_path / "m.toml"), [check_filter])
    assert machine["check_filter.entries"] == 9
    with pytest.raises(UsageError, match="from 0 to 64, not 65"):
        machine.override({"check_filter.entries": 65})
    with pytest.raises(UsageError, match=r"did you mean 'check_filter\.entries'"):
        machine.override({"check_filter.entrys": 1})
    with pytest.raises(UsageError, match="needs --plugin"):
        machines.load(str(tmp_path / "m.toml"))


def test_it_is_built_again_when_it_or_its_header_changes(build, tmp_path, capfd):
    header = tmp_path / "my default #1 $x.hh"
    header.write_text("constexpr unsigned Default = 1;")
    key = 'const CountKey K("my.key", Default, {0, 9}, "Größe");'
    text = f'#include "{header.name}"\n{key}{RULE}'
    source = build(text, "it's $(mine).cpp", encoding="utf-8-sig", newline="\r\n")
    building.ensure_mechanisms([source])
    assert capfd.readouterr().err.count("building the plug-in") == 1
    first = machines.load("ampereone", [source])

    header.write_text("constexpr unsigned Default = 2;")
    building.ensure_mechanisms([source])
    second = machines.load("ampereone", [source])
    assert (first["my.key"], second["my.key"], second.plugins[0].keys[0].help) == (1, 2, "Größe")
    assert first.plugins[0].library != second.plugins[0].library


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("int x = ;", "does not compile"),
        ("", "adds no mechanism"),
        (f'const Counter C("tag_loads", "");{RULE}', "already a counter called tag_loads"),
        (f'const Counter C("cycles", "");{RULE}', "a column of results"),
        (f'const Counter C("a b", "");{RULE}', "unlike 'a b'"),
        (f'const FlagKey K("mte.timing", true, "");{RULE}', "mtesim already has a key"),
        (f'const FlagKey K("nodot", true, "");{RULE}', "section.name"),
        (f'const FlagKey K("run.seed", true, "");{RULE}', "run is reserved"),
        (f'const CountKey K("a.b", 5, {{0, 4}}, "");{RULE}', "the default is not allowed"),
        (f"#include <cstdlib>\nint x = (std::abort(), 0);{RULE}", "does not load"),
        ('bool b = TagStores::add<TagStore>("ecc");', "already has a tag store called ecc"),
    ],
)
def test_a_bad_one_is_refused_with_the_cause(build, text, message):
    with pytest.raises(UsageError, match=f"mine.cc.*{re.escape(message)}"):
        build(text)


def test_two_that_clash_are_refused(check_filter, tmp_path):
    copy = shutil.copy(check_filter, tmp_path)
    with pytest.raises(UsageError, match=r"check_filter\.cc already has a check rule"):
        mtesim.run("store-loop", engine="quick", plugin=[check_filter, copy])


def test_a_missing_file_is_named(capsys):
    assert cli.main(["run", "--plugin=absent.cc"]) == 2
    assert "the plug-in absent.cc is not a file" in capsys.readouterr().err


def test_a_damaged_manifest_is_built_again(build):
    source = build(RULE)
    (plugins.folder_of(plugins.with_bundled([source])[-1]) / plugins.MANIFEST).write_text("[")
    building.ensure_mechanisms([source])
    assert plugins.load([source])[-1].mechanisms == {"check rule": ["mine"]}


def test_a_sweep_compares_it_with_none_and_has_its_counter(check_filter):
    vary = {"plugin": ["none", check_filter]}
    rows = mtesim.sweep("store-loop ops=1000", vary, engine="quick").query("mte == 'sync'")
    plain, filtered = rows.to_dict("records")
    assert filtered["filtered_checks"] == 999
    assert filtered["common_slowdown"] < plain["common_slowdown"] / 4


def test_a_study_finds_it_beside_itself_and_varies_its_key(tmp_path):
    shutil.copy(FILTER, tmp_path / "mine.cc")
    (tmp_path / "s.toml").write_text(
        '[run]\nworkload = "store-loop ops=1000"\nplugin = "mine.cc"\n'
        "[vary]\ncheck_filter.entries = [0, 1]"
    )
    rows = mtesim.sweep(tmp_path / "s.toml", engine="quick").query("mte == 'sync'")
    assert list(rows.filtered_checks) == [0, 999]
    assert rows.common_baseline_cycles.nunique() == 1
