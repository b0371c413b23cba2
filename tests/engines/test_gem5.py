"""What only gem5 has: its configuration script, its statistics and its build."""

import json
import re
import shutil
import subprocess

import pytest

from mtesim.util.paths import BUILD, ROOT

pytestmark = pytest.mark.engine("gem5")


@pytest.mark.parametrize("store", ["ecc", "sequestered"])
def test_the_default_run_shows_tag_traffic(tmp_path, store):
    command = [BUILD / "ARM/gem5.opt", ROOT / "configs/mte_o3.py", f"--tagstore={store}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "DRAM tags" in done.stderr
    assert "warn" not in done.stderr
    result = json.loads((tmp_path / "m5out/result.json").read_text())
    assert (result["format"], result["engine"], result["exit"]) == (1, "gem5", 0)
    assert result["machine"]["tagstore"]["kind"] == store
    counters = result["regions"][0]["counters"]
    assert counters["checked_loads"] > 0
    for name in ("tag_dram_reads", "tag_dram_writes"):
        assert (counters[name] > 0) == (store == "sequestered")


def test_a_rebuilt_gem5_is_refused_before_anything_loads(gem5, tmp_path):
    rebuilt = tmp_path / "gem5.opt"
    subprocess.run(["cp", "--reflink=auto", gem5, rebuilt], check=True)
    with rebuilt.open("ab") as file:
        file.write(b"\0")
    command = [rebuilt, "-q", "--listener-mode=off", ROOT / "configs/mte_o3.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    rebuilt.unlink()
    assert done.returncode == 2
    assert re.fullmatch(r"mtesim: .*rebuilt.*run scons.*\n", done.stderr)


@pytest.mark.parametrize("folder", ["examples", "tests/released/abea864"])
def test_our_objects_work_in_a_configuration_of_the_users_own(gem5, guest, tmp_path, folder):
    # The script looks for mtesim beside its own folder.
    (tmp_path / "mtesim").symlink_to(ROOT / "mtesim")
    (tmp_path / "examples").mkdir()
    script = shutil.copy(ROOT / folder / "own_system.py", tmp_path / "examples")
    command = [gem5, "-q", script, guest("ordinary")]
    done = subprocess.run(
        [*command, "allocate", "50"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for name in ("serialised_checks", "tag_stores", "tag_dram_reads"):
        assert int(re.search(rf"^{name} (\d+)$", done.stdout, re.MULTILINE)[1]) > 0
    assert subprocess.call([*command, "use-after-free"], cwd=tmp_path) == 139
