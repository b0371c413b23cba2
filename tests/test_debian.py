"""Making a sysroot, from a repository of the test's own."""

import shutil
import subprocess

import pytest

from mtesim import cli, debian
from mtesim.errors import UsageError

pytestmark = pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt-get")


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    folder, index = tmp_path / "repository", ""
    folder.mkdir()
    for name, more in (("tool", "Depends: library\n"), ("library", "")):
        tree = tmp_path / name
        (tree / "DEBIAN").mkdir(parents=True, mode=0o755)
        (tree / "usr/lib").mkdir(parents=True)
        (tree / "usr/lib" / name).write_text(name)
        (tree / "usr/lib" / f"to-{name}").symlink_to(f"/usr/lib/{name}")
        control = f"Package: {name}\nVersion: 1\nArchitecture: arm64\nDescription: -\n{more}"
        (tree / "DEBIAN/control").write_text(control)
        archive = folder / f"{name}.deb"
        subprocess.run(["dpkg-deb", "--build", tree, archive], check=True, capture_output=True)
        digest = debian.digests.of_file(archive)
        index += f"{control}Filename: {archive.name}\nSize: {archive.stat().st_size}\n"
        index += f"SHA256: {digest}\n\n"
    (folder / "Packages").write_text(index)
    (tmp_path / "sources.list").write_text(f"deb [trusted=yes] copy:{folder} ./\n")
    monkeypatch.setenv(debian.SOURCES_VARIABLE, str(tmp_path / "sources.list"))
    monkeypatch.setattr(debian, "_HOME", tmp_path / "home")
    return folder


def test_it_has_the_dependencies_and_its_links_stay_inside(repository):
    root = debian.sysroot(["tool"])
    assert (root / "lib/to-library").read_text() == "library"
    assert (root / debian.MANIFEST).read_text().count("\t1\n") == 2
    shutil.rmtree(repository)
    assert debian.sysroot(["tool"]) == root


def test_a_missing_package_is_named_and_leaves_nothing(tmp_path):
    with pytest.raises(UsageError, match=f"(?s)absent.*{debian.SOURCES_VARIABLE}"):
        debian.sysroot(["absent"])
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["lock"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--debian=-oops", "not the name of a Debian package"),
        ("--debian=tool,", "not the name of a Debian package"),
        ("--debian=tool --sysroot=.", "cannot be given too"),
        ("--debian=tool", "cannot read the program /usr/bin/absent"),
    ],
)
def test_a_mistake_is_refused(words, message, capsys):
    assert cli.main(["run", "--engine=quick", *words.split(), "--", "/usr/bin/absent"]) == 2
    assert message in capsys.readouterr().err
