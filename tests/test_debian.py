"""Making a sysroot, from a repository of the test's own."""

import shutil
import subprocess
from pathlib import Path

import pytest

from mtesim import cli
from mtesim.setup import apt_sources, debian
from mtesim.spec import sysroots
from mtesim.util import digests
from mtesim.util.errors import UsageError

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
        digest = digests.of_file(archive)
        index += f"{control}Filename: {archive.name}\nSize: {archive.stat().st_size}\n"
        index += f"SHA256: {digest}\n\n"
    (folder / "Packages").write_text(index)
    (tmp_path / "sources.list").write_text(f"deb [trusted=yes] copy:{folder} ./\n")
    monkeypatch.setenv(debian.SOURCES_VARIABLE, str(tmp_path / "sources.list"))
    monkeypatch.setattr(sysroots, "FOLDER", tmp_path / "home")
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


@pytest.fixture
def etc(tmp_path, monkeypatch):
    """The /etc/apt of an x86 system that has no sources yet."""
    etc = tmp_path / "etc"
    for folder in (etc / "sources.list.d", tmp_path / "state/lists/partial", tmp_path / "cache"):
        folder.mkdir(parents=True)
    (tmp_path / "state/status").touch()
    (tmp_path / "apt.conf").write_text(
        f'Dir::Etc "{etc}"; Dir::State "{tmp_path}/state"; Dir::Cache "{tmp_path}/cache";\n'
        f'Dir::State::status "{tmp_path}/state/status"; APT::Sandbox::User "root";\n'
        'APT::Architecture "amd64"; APT::Architectures { "amd64"; };\n'
        'Acquire::AllowInsecureRepositories "true"; APT::Get::AllowUnauthenticated "true";\n'
    )
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
    monkeypatch.delenv(debian.SOURCES_VARIABLE)
    monkeypatch.setattr(apt_sources, "_KEYRING", tmp_path / "keyring.gpg")
    return etc


def publish(archive, origin, architecture, index):
    """Give an archive the suite noble, with packages for one architecture."""
    name = f"main/binary-{architecture}/Packages"
    packages = archive / "dists/noble" / name
    packages.parent.mkdir(parents=True)
    packages.write_text(index)
    (archive / "dists/noble/Release").write_text(
        f"Origin: {origin}\nSuite: noble\nDate: Thu, 25 Apr 2024 15:10:33 UTC\nComponents: main\n"
        f"Architectures: {architecture}\n"
        f"SHA256:\n {digests.of_file(packages)} {len(index)} {name}\n"
    )


@pytest.fixture
def mirror(etc, repository, tmp_path, monkeypatch):
    """Makes the system's source an x86 archive of some origin. The ports archive has `tool`."""
    publish(repository, "Ubuntu", "arm64", (repository / "Packages").read_text())
    monkeypatch.setattr(apt_sources, "_PORTS", f"copy:{repository}")

    def use(origin):
        publish(
            tmp_path / "mirror", origin, "amd64", "Package: x\nVersion: 1\nArchitecture: amd64\n"
        )
        (etc / "sources.list").write_text(f"deb copy:{tmp_path}/mirror noble main\n")
        subprocess.run(["apt-get", "update"], check=True, capture_output=True)

    return use


def test_ubuntu_gets_its_packages_from_the_ports_archive(mirror):
    mirror("Ubuntu")
    assert (debian.sysroot(["tool"]) / "lib/to-library").read_text() == "library"


def test_another_distribution_does_not_get_ubuntus_packages(mirror):
    mirror("Debian")
    with pytest.raises(UsageError, match=debian.SOURCES_VARIABLE):
        debian.sysroot(["tool"])


def test_the_users_sources_win_on_ubuntu(mirror, tmp_path, monkeypatch):
    mirror("Ubuntu")
    (tmp_path / "empty.list").touch()
    monkeypatch.setenv(debian.SOURCES_VARIABLE, str(tmp_path / "empty.list"))
    with pytest.raises(UsageError, match="tool"):
        debian.sysroot(["tool"])


ONE_LINE = """deb [arch=amd64] http://de.archive.ubuntu.com/ubuntu/ noble main universe
deb-src http://archive.ubuntu.com/ubuntu noble multiverse
# deb http://archive.ubuntu.com/ubuntu noble-proposed main
deb http://security.ubuntu.com/ubuntu noble-security main universe
deb https://ppa.example/someone/ubuntu other main
"""
DEB822 = """Types: deb
URIs: http://archive.ubuntu.com/ubuntu/
Suites: noble noble-security
Components: main universe

Types: deb
URIs: http://archive.ubuntu.com/ubuntu/
Suites: noble-proposed
Components: main
Enabled: no
"""


@pytest.mark.parametrize(
    ("name", "text"), [("sources.list", ONE_LINE), ("sources.list.d/ubuntu.sources", DEB822)]
)
def test_ports_sources_have_the_systems_suites_and_components(etc, tmp_path, name, text):
    """apt only parses these sources, and fetches nothing from them."""
    (etc / name).write_text(text)
    (tmp_path / "keyring.gpg").touch()
    start = f"deb [signed-by={tmp_path}/keyring.gpg] http://ports.ubuntu.com/ubuntu-ports"
    assert sorted(apt_sources.ubuntu_ports().splitlines()) == [
        f"{start} {suite} {component}"
        for suite in ("noble", "noble-security")
        for component in ("main", "universe")
    ]


@pytest.mark.parametrize("prompt", ["given sources", "system sources", "note", "--debian"])
def test_a_build_remembers_a_failure_until_prompted(
    prompt, etc, repository, tmp_path, monkeypatch, capsys
):
    sources = etc / "sources.list.d/mine.list"
    (tmp_path / "sources.list").rename(sources)
    if prompt == "given sources":
        monkeypatch.setenv(debian.SOURCES_VARIABLE, str(sources := sources.rename(etc / "mine")))
    repository.rename(tmp_path / "away")
    with pytest.raises(UsageError, match="until the apt sources change, or you delete") as failure:
        debian.sysroot_unless_failed(["tool"])
    assert "unpacking" in capsys.readouterr().err

    (tmp_path / "away").rename(repository)
    with pytest.raises(UsageError, match="an earlier build could not fetch arm64 tool"):
        debian.sysroot_unless_failed(["tool"])
    assert capsys.readouterr().err == ""

    note = Path(str(failure.value).rpartition("you delete ")[2])
    assert "apt-get says" in note.read_text()
    if prompt == "note":
        note.unlink()
    elif prompt == "--debian":
        debian.sysroot(["tool"])
    else:
        sources.write_text(f"{sources.read_text()}# edited\n")
    assert (debian.sysroot_unless_failed(["tool"]) / "lib/tool").read_text() == "tool"
    assert not note.exists()
